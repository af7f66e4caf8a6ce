//! How a kernel's box of points is cut into tiles.
//!
//! A tile is a rectangle: up to `width` points *across* one axis, in up to `height` lines *down*
//! another, and one point along the rest. No tile straddles a bound of a guard or a `Within`, so
//! each of those is true or false for a whole tile.

use std::ops::{BitOr, Range};

use fusile_ir::MAX_RANK;
use fusile_ir::kernel::{Cuts, pieces};

/// The sides of a tile along which a value varies. It holds one element for each point of those
/// sides, line after line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Span {
    Single = 0,
    Across = 1,
    Down = 2,
    Both = 3,
}

impl Span {
    /// The span with these sides.
    pub fn new(across: bool, down: bool) -> Self {
        [Self::Single, Self::Across, Self::Down, Self::Both]
            [usize::from(across) + 2 * usize::from(down)]
    }

    /// Whether it varies within a line.
    pub fn across(self) -> bool {
        matches!(self, Self::Across | Self::Both)
    }

    /// Whether it varies from line to line.
    pub fn down(self) -> bool {
        matches!(self, Self::Down | Self::Both)
    }

    /// Its width and height in a tile of this width and height.
    #[inline]
    pub fn extents(self, [width, height]: [usize; 2]) -> [usize; 2] {
        [
            if self.across() { width } else { 1 },
            if self.down() { height } else { 1 },
        ]
    }

    /// Its number of elements in a tile of this width and height.
    #[inline]
    pub fn count(self, extents: [usize; 2]) -> usize {
        self.extents(extents).iter().product()
    }
}

impl BitOr for Span {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.across() || other.across(), self.down() || other.down())
    }
}

/// The shape of a kernel's tiles. Pairs give the side across, then the side down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// The axis of each side, if the tile has that side.
    pub axes: [Option<usize>; 2],
    /// The greatest width and height.
    pub extents: [usize; 2],
    /// The unused elements between the lines of a value. With them, a tile of a stencil's operand
    /// lies in its buffer as it would in a register. Steps compute on them too, to no effect.
    pub gap: usize,
}

impl Tiling {
    /// Tiles with no gap between their lines.
    pub fn packed(axes: [Option<usize>; 2], extents: [usize; 2]) -> Self {
        Self {
            axes,
            extents,
            gap: 0,
        }
    }

    /// The strides of a register, in a tile of this width.
    #[inline]
    pub fn register_strides(&self, span: Span, width: usize) -> [isize; 2] {
        let pitch = match span {
            Span::Both => width + self.gap,
            Span::Across => width,
            _ => 1,
        };
        [1, pitch as isize]
    }

    /// The elements in a register, gaps included, in a tile of this width and height.
    #[inline]
    pub fn count(&self, span: Span, extents: [usize; 2]) -> usize {
        match span {
            Span::Both => (extents[0] + self.gap) * extents[1] - self.gap,
            _ => span.count(extents),
        }
    }

    /// The span of a value that varies along the axes whose bits are set.
    pub fn span(&self, varying: u64) -> Span {
        let [across, down] = self
            .axes
            .map(|axis| axis.is_some_and(|axis| varying >> axis & 1 == 1));
        Span::new(across, down)
    }

    /// One bit for the axis of each side of a span.
    pub fn bits(&self, span: Span) -> u64 {
        let sides = self.axes.into_iter().zip([span.across(), span.down()]);
        sides.fold(0, |bits, (axis, on)| {
            bits | axis.map_or(0, |axis| u64::from(on) << axis)
        })
    }

    /// The strides along the two sides, from those along every axis.
    pub fn strides(&self, strides: &[i64]) -> [isize; 2] {
        self.axes
            .map(|axis| axis.map_or(0, |axis| strides[axis] as isize))
    }

    /// The most points that a tile has along an axis.
    pub fn step(&self, axis: usize) -> usize {
        let side = self.axes.iter().position(|&own| own == Some(axis));
        side.map_or(1, |side| self.extents[side])
    }
}

/// The tiles along one axis.
#[derive(Clone, Debug)]
pub struct Axis {
    cuts: Box<[usize]>,
    step: usize,
    tiles: usize,
}

/// How many tiles of at most `step` points lie along an axis.
pub fn count_tiles(cuts: &[usize], step: usize) -> usize {
    pieces(cuts).map(|piece| piece.len().div_ceil(step)).sum()
}

impl Axis {
    /// Tiles of at most `step` points.
    pub fn new(cuts: Cuts, step: usize) -> Self {
        let tiles = count_tiles(&cuts, step);
        Self {
            cuts: cuts[..].into(),
            step,
            tiles,
        }
    }

    /// The number of tiles.
    pub fn tiles(&self) -> usize {
        self.tiles
    }

    /// The number of points.
    pub fn extent(&self) -> usize {
        self.cuts[self.cuts.len() - 1]
    }

    /// The longest tile that starts at `start`. It is empty at the end of the axis.
    #[inline]
    pub fn tile_from(&self, start: usize) -> Range<usize> {
        let cut = self.cuts.iter().find(|&&cut| cut > start);
        start..cut.map_or(start, |&cut| cut.min(start + self.step))
    }

    #[inline]
    fn nth_tile(&self, mut n: usize) -> Range<usize> {
        if n == 0 {
            return self.tile_from(0);
        }
        for piece in pieces(&self.cuts) {
            match n.checked_sub(piece.len().div_ceil(self.step)) {
                Some(later) => n = later,
                None => return self.tile_from(piece.start + n * self.step),
            }
        }
        unreachable!("a tile past the end of its axis")
    }
}

/// Every axis of a kernel. A group of neighbouring axes is walked in C order.
#[derive(Clone, Debug)]
pub struct Grid(pub Vec<Axis>);

/// One tile: its range along each axis.
pub type Tile = [Range<usize>; MAX_RANK];

impl Grid {
    /// The number of tiles of a group of axes.
    pub fn tiles(&self, group: Range<usize>) -> usize {
        self.0[group].iter().map(Axis::tiles).product()
    }

    /// One bit for each axis of a group that has more than one tile.
    pub fn moving(&self, group: Range<usize>) -> u64 {
        group.fold(0, |bits, axis| {
            bits | u64::from(self.0[axis].tiles > 1) << axis
        })
    }

    /// Moves to tile number `n` of a group.
    #[inline]
    pub fn seek(&self, tile: &mut Tile, group: Range<usize>, mut n: usize) {
        for (range, axis) in tile[group.clone()].iter_mut().zip(&self.0[group]).rev() {
            let own = if n < axis.tiles {
                std::mem::take(&mut n)
            } else {
                let own = n % axis.tiles;
                n /= axis.tiles;
                own
            };
            *range = axis.nth_tile(own);
        }
    }

    /// Moves to the next tile of a group, and gives one bit for each axis that may have changed.
    #[inline]
    pub fn advance(&self, tile: &mut Tile, group: Range<usize>) -> u64 {
        let mut changed = 0;
        for axis in group.rev() {
            changed |= 1 << axis;
            tile[axis] = self.0[axis].tile_from(tile[axis].end);
            if !tile[axis].is_empty() {
                break;
            }
            tile[axis] = self.0[axis].tile_from(0);
        }
        changed
    }
}

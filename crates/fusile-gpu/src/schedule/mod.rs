//! How a kernel's points are dealt out to threads.
//!
//! Every schedule has one form. The axes are gathered into three dimensions, each walked as if its
//! axes were one. A group takes a tile of rows, `Across` by `Down`, and its lanes walk `Along` them.

mod border;
mod map;
mod rows;
mod stencil;
mod traffic;

use std::borrow::Cow;
use std::ops::Index;

use fusile_ir::Linear;
use fusile_ir::kernel::{Expr, Kernel};
use smallvec::SmallVec;

use crate::Capabilities;
use crate::scratch::Shares;
use border::Border;
pub use stencil::Neighbour;
use traffic::Traffic;

/// A kernel of at most this many points is bound by latency, and gets the shortest code.
const SMALL: usize = 4096;

/// The most tiles whose totals one thread adds in sequence, which bounds the rounding error.
const TILES_IN_SEQUENCE: usize = 32;

/// How many staged elements make a block.
pub const STAGED_BLOCK: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    /// The outer axes along which neighbouring threads lie.
    Across,
    /// The other outer axes, if tiles have two sides.
    Down,
    /// The inner axes.
    Along,
}

impl Dim {
    pub const ALL: [Dim; 3] = [Self::Across, Self::Down, Self::Along];
}

/// A group's part of one dimension: `unroll` runs, in each of which every thread has `vector`
/// consecutive points. All but `unroll` are powers of two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tiling {
    /// The axes, slowest first. The last one's extent is a multiple of `vector`.
    pub axes: SmallVec<[usize; 4]>,
    pub threads: usize,
    pub vector: usize,
    pub unroll: usize,
}

impl Tiling {
    /// One thread with one point of these axes, of which `fastest` moves to the end.
    fn of(axes: impl IntoIterator<Item = usize>, fastest: Option<usize>) -> Self {
        let mut axes: SmallVec<[usize; 4]> = axes.into_iter().collect();
        axes.sort_by_key(|&axis| Some(axis) == fastest);
        Self {
            axes,
            threads: 1,
            vector: 1,
            unroll: 1,
        }
    }

    /// Gives each thread about `slots` points, in whole vectors.
    fn with_slots(self, vector: usize, slots: usize) -> Self {
        let unroll = (slots / vector).max(1);
        Self {
            vector,
            unroll,
            ..self
        }
    }

    fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The points that one thread has.
    pub fn slots(&self) -> usize {
        self.vector * self.unroll
    }

    /// The points that one group has.
    pub fn span(&self) -> usize {
        self.threads * self.slots()
    }

    /// The points in the whole dimension.
    pub fn count(&self, kernel: &Kernel) -> usize {
        self.axes.iter().map(|&axis| kernel.extents[axis]).product()
    }

    /// How many spans cover the dimension.
    pub fn spans(&self, kernel: &Kernel) -> usize {
        self.count(kernel).div_ceil(self.span())
    }
}

/// How lanes get through their row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Walk {
    /// A loop for each pass, which computes again what it needs of earlier ones.
    Loop,
    /// One span covers the row, which stays in registers from pass to pass.
    Held {
        /// How many of the first runs are inside the row in every lane.
        whole_runs: usize,
    },
    /// Several groups share the only pass.
    Split,
    /// Segments longer than this wait until the whole group can take them, one at a time.
    DeferLonger(usize),
    /// The group computes the elements of all its segments together, and leaves them in local
    /// memory for each segment's thread to combine.
    Staged {
        /// How many elements each thread computes at a time.
        slots: usize,
        /// Whether each [`STAGED_BLOCK`] of them is first combined, for the sake of long segments.
        blocks: bool,
    },
}

/// The part of a launch's shape that is compiled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Schedule {
    pub tilings: [Tiling; 3],
    /// Whether neighbouring threads are lanes of one row, rather than in neighbouring rows.
    pub lanes_adjacent: bool,
    pub walk: Walk,
    /// Whether several groups contribute to the totals.
    pub shares_totals: bool,
    /// For each of [`Kernel::indices`], the dimension along which it moves whole aligned vectors.
    pub wide: Vec<Option<Dim>>,
    /// Whether positions need 64 bits.
    pub long_indices: bool,
    /// For the instructions that load beside others, if any do.
    pub neighbours: Vec<Option<Neighbour>>,
}

/// The part of a launch's shape that is passed as arguments.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub tiles: usize,
    /// How many of those, the first ones, are in the border.
    pub border_tiles: usize,
    /// How many groups share each tile.
    pub splits: usize,
    /// How many groups take different tiles. With totals, each may take several.
    pub takers: usize,
}

impl Index<Dim> for Schedule {
    type Output = Tiling;

    fn index(&self, dim: Dim) -> &Tiling {
        &self.tilings[dim as usize]
    }
}

/// How one kernel is launched.
pub struct Arrangement<'a> {
    /// The kernel, or its interior if it has a border.
    pub kernel: Cow<'a, Kernel>,
    pub border: Option<Border<'a>>,
    pub schedule: Schedule,
    pub grid: Grid,
}

impl<'a> Arrangement<'a> {
    pub fn choose(whole: &'a Kernel, capabilities: &Capabilities) -> Self {
        let mut border = may_have_border(whole, capabilities).then(|| Border::of_guards(whole));
        let stencil = (border.as_mut()).and_then(|border| stencil::schedule(border, capabilities));
        // A stencil keeps even an empty border, so that its code serves every size.
        let border = border.filter(|border| stencil.is_some() || border.points_from(0) > 0);
        let (interior, stencil) = stencil.unzip();
        let interior = interior.or_else(|| border.as_ref().map(Border::interior));
        let kernel = interior.map_or(Cow::Borrowed(whole), Cow::Owned);

        let traffic = Traffic::new(&kernel);
        let mut schedule = stencil.unwrap_or_else(|| match kernel.passes() {
            0 => map::schedule(&traffic, capabilities),
            _ => rows::schedule(&traffic, capabilities),
        });
        let in_border = border.as_ref().map_or(0, |border| border.points_from(0));
        let grid = schedule.grid(&kernel, in_border, capabilities);
        if grid.splits > 1 {
            schedule.walk = Walk::Split;
        }
        schedule.shares_totals = has_totals(&kernel) && grid.takers > 1;
        schedule.wide = traffic.wide_accesses(&schedule);
        schedule.long_indices = needs_long_indices(whole) || needs_long_indices(&kernel);
        Self {
            kernel,
            border,
            schedule,
            grid,
        }
    }
}

impl Schedule {
    /// One point a thread, in the groups that `interior` has.
    pub fn of_border(kernel: &Kernel, interior: &Self) -> Self {
        let points = Tiling::of(0..kernel.outer_rank, None).with_threads(interior.group());
        Self {
            wide: vec![None; kernel.indices().count()],
            long_indices: interior.long_indices,
            ..Self::new(points, Tiling::of([], None), Tiling::of([], None))
        }
    }

    fn new(across: Tiling, down: Tiling, along: Tiling) -> Self {
        Self {
            tilings: [across, down, along],
            lanes_adjacent: true,
            walk: Walk::Loop,
            shares_totals: false,
            wide: Vec::new(),
            long_indices: false,
            neighbours: Vec::new(),
        }
    }

    /// The threads in a group.
    pub fn group(&self) -> usize {
        self.tilings.iter().map(|tiling| tiling.threads).product()
    }

    /// The difference between the numbers of two threads that are neighbours in `dim`.
    pub fn thread_stride(&self, dim: Dim) -> usize {
        let (across, lanes) = (self[Dim::Across].threads, self[Dim::Along].threads);
        match (dim, self.lanes_adjacent) {
            (Dim::Along, true) | (Dim::Across, false) => 1,
            (Dim::Across, true) => lanes,
            (Dim::Along, false) => across,
            (Dim::Down, _) => across * lanes,
        }
    }

    /// The groups in each launch.
    pub fn launches(&self, grid: Grid, capabilities: &Capabilities) -> SmallVec<[usize; 3]> {
        let mut groups = SmallVec::from_elem(grid.takers * grid.splits, 1);
        if !capabilities.hand_off {
            groups.extend((self.walk == Walk::Split).then_some(grid.tiles));
            groups.extend(self.shares_totals.then_some(1));
        }
        groups
    }

    fn grid(&self, kernel: &Kernel, in_border: usize, capabilities: &Capabilities) -> Grid {
        let border_tiles = in_border.div_ceil(self.group());
        let tiles = border_tiles + self[Dim::Across].spans(kernel) * self[Dim::Down].spans(kernel);
        let resident = capabilities.resident_groups();
        let capacity = Shares::new(kernel, capabilities).capacity;
        let splits = if kernel.passes() == 1 && kernel.segments.is_none() {
            // One group adds up a tile's partial results, so more splits than needed cost time.
            let rows = self[Dim::Across].count(kernel);
            let worthwhile = self[Dim::Along].spans(kernel) / 4;
            (resident / 2 / tiles).min(worthwhile).min(capacity / rows)
        } else {
            1
        };
        let takers = if splits > 1 || !has_totals(kernel) {
            tiles
        } else if !capabilities.hand_off && tiles * self.group() <= SMALL {
            // One group is done before a second launch could start.
            1
        } else {
            let wanted = match self.walk {
                // Some tiles take far longer than others, and the device balances groups.
                Walk::DeferLonger(_) | Walk::Staged { blocks: true, .. } => tiles,
                _ => (2 * resident).max(tiles.div_ceil(TILES_IN_SEQUENCE)),
            };
            tiles.div_ceil(tiles.div_ceil(wanted.min(capacity)))
        };
        Grid {
            tiles,
            border_tiles,
            splits: splits.max(1),
            takers,
        }
    }
}

fn may_have_border(kernel: &Kernel, capabilities: &Capabilities) -> bool {
    let points = kernel.extents.iter().map(|&extent| extent as f64);
    // Both parts have numbers of their own, and two short ones fit in each word that was counted.
    let copies = 1 + usize::from(needs_long_indices(kernel));
    let bytes = copies * kernel.argument_bytes() + 40 * kernel.extents.len();
    kernel.inner().is_empty()
        && kernel.passes() == 0
        && points.product::<f64>() > SMALL as f64
        && bytes <= capabilities.argument_bytes
}

fn has_totals(kernel: &Kernel) -> bool {
    let mut code = kernel.code.iter();
    code.any(|instr| matches!(instr.expr, Expr::Total(..)))
}

fn needs_long_indices(kernel: &Kernel) -> bool {
    // Half the range, since loops and tiles count some way past their ends.
    const LIMIT: u128 = 1 << 30;
    let reach = |index: &Linear| {
        let steps = index.strides.iter().zip(&kernel.extents);
        let steps =
            steps.map(|(stride, &extent)| u128::from(stride.unsigned_abs()) * (extent as u128 - 1));
        u128::from(index.offset.unsigned_abs()) + steps.sum::<u128>()
    };
    let count = |extents: &[usize]| extents.iter().map(|&extent| extent as u128).product();
    let lengths = kernel.buffers.iter().map(|buffer| buffer.len as u128);
    let mut sizes = lengths.chain([count(kernel.outer()), count(kernel.inner())]);
    sizes.any(|size| size > LIMIT) || kernel.indices().any(|index| reach(index) >= 2 * LIMIT)
}

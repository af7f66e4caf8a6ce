//! Which of a node's elements each point of a kernel reads.

use std::ops::Range;

use fusile_ir::kernel::{Bound, Region};
use fusile_ir::{Layout, Linear, Shape, Strides};
use smallvec::SmallVec;

/// A range for each axis.
pub(crate) type Ranges = SmallVec<[Range<usize>; 4]>;

/// One index map for each axis of a node.
pub(crate) type Coordinates = SmallVec<[Linear; 4]>;

/// A map from the points of a task's domain to positions in a node. It is only meaningful, and
/// only in range, inside `region`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub index: Linear,
    pub region: Region,
}

impl Access {
    pub fn everywhere(index: Linear) -> Self {
        Self {
            index,
            region: Region::new(),
        }
    }

    /// Every point reads the first element.
    pub fn first(rank: usize) -> Self {
        Self::everywhere(Linear {
            offset: 0,
            strides: Strides::from_elem(0, rank),
        })
    }

    pub fn ranges(&self, domain: &[usize]) -> Ranges {
        let mut ranges: Ranges = domain.iter().map(|&extent| 0..extent).collect();
        for bound in &self.region {
            ranges[bound.axis] = bound.start..bound.end;
        }
        ranges
    }

    /// At most how many different elements it reads.
    pub fn elements(&self, domain: &[usize]) -> f64 {
        let ranges = self.ranges(domain);
        let stepped = ranges
            .iter()
            .zip(&self.index.strides)
            .filter(|(_, stride)| **stride != 0);
        stepped.map(|(range, _)| range.len() as f64).product()
    }

    /// Whether this and `other` may read a common element of a node of this shape.
    pub fn may_meet(&self, other: &Access, domain: &[usize], shape: &[usize]) -> bool {
        let (ours, theirs) = (self.ranges(domain), other.ranges(domain));
        let may_be_equal = |a: &Linear, b: &Linear| {
            let (a_span, b_span) = (a.span(ours.iter().cloned()), b.span(theirs.iter().cloned()));
            let step = a
                .strides
                .iter()
                .chain(&b.strides)
                .fold(0, |step, &stride| gcd(step, stride));
            let in_step = (a.offset - b.offset).checked_rem(step).unwrap_or(0) == 0;
            in_step && a_span.0 <= b_span.1 && b_span.0 <= a_span.1
        };
        let split =
            coordinates(&self.index, &ours, shape).zip(coordinates(&other.index, &theirs, shape));
        may_be_equal(&self.index, &other.index)
            && split.is_none_or(|(a, b)| a.iter().zip(&b).all(|(a, b)| may_be_equal(a, b)))
    }
}

/// The bounds of `ranges` that are tighter than those of `outer`.
pub(crate) fn bounds_within(
    ranges: &[Range<usize>],
    outer: impl Iterator<Item = Range<usize>>,
) -> Region {
    let tighter = ranges
        .iter()
        .zip(outer)
        .enumerate()
        .filter(|(_, (range, outer))| *range != outer);
    tighter
        .map(|(axis, (range, _))| Bound {
            axis,
            start: range.start,
            end: range.end,
        })
        .collect()
}

/// A view without its axes of extent 1.
pub(crate) fn squeezed(shape: &[usize], index: &Linear) -> Layout {
    let axes = shape
        .iter()
        .zip(&index.strides)
        .filter(|(extent, _)| **extent != 1);
    let (shape, strides): (Shape, Strides) =
        axes.map(|(&extent, &stride)| (extent, stride)).unzip();
    Layout {
        shape,
        index: Linear {
            offset: index.offset,
            strides,
        },
    }
}

/// The view of all of a node, without its axes of extent 1.
pub(crate) fn whole(shape: &[usize]) -> Layout {
    let extents: Shape = shape
        .iter()
        .copied()
        .filter(|&extent| extent != 1)
        .collect();
    Layout::contiguous(&extents)
}

/// Splits a position in C order into one index map for each axis of `shape`, if over `ranges` the
/// coordinates are linear: that is, no step carries from one axis into the next.
pub(crate) fn coordinates(
    index: &Linear,
    ranges: &[Range<usize>],
    shape: &[usize],
) -> Option<Coordinates> {
    let unravel = |mut position: i64| {
        let mut point = Strides::from_elem(0, shape.len());
        for (axis, &extent) in shape.iter().enumerate().rev() {
            point[axis] = if axis == 0 {
                position
            } else {
                position.rem_euclid(extent as i64)
            };
            position = position.div_euclid(extent as i64);
        }
        point
    };
    let corner: Shape = ranges.iter().map(|range| range.start).collect();
    let start = index.at(&corner);
    let first = unravel(start);
    let flat = |&offset: &i64| Linear {
        offset,
        strides: Strides::from_elem(0, ranges.len()),
    };
    let mut coordinates: Coordinates = first.iter().map(flat).collect();
    for (axis, (range, stride)) in ranges.iter().zip(&index.strides).enumerate() {
        if range.len() > 1 && *stride != 0 {
            let next = unravel(start + stride);
            for (coordinate, (next, first)) in coordinates.iter_mut().zip(next.iter().zip(&first)) {
                coordinate.strides[axis] = next - first;
                coordinate.offset -= (next - first) * range.start as i64;
            }
        }
    }
    // These maps add up to `index`, and coordinates that are in range are unique.
    let in_range = coordinates.iter().zip(shape).all(|(coordinate, &extent)| {
        let (least, greatest) = coordinate.span(ranges.iter().cloned());
        least >= 0 && greatest < extent as i64
    });
    in_range.then_some(coordinates)
}

/// The one axis along which `index` steps, with its stride. None if there are none or several.
pub(crate) fn only_step(index: &Linear) -> Option<(usize, i64)> {
    let axis = index.axes().trailing_zeros() as usize;
    index
        .axes()
        .is_power_of_two()
        .then(|| (axis, index.strides[axis]))
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

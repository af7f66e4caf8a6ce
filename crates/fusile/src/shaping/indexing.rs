//! Basic indexing: integers, slices, new axes and the ellipsis.

use std::ops::{Range, RangeFrom, RangeFull, RangeTo};

use fusile_ir::{Result, ShapeText, ensure};
use smallvec::SmallVec;

use super::{Axis, UNIT};
use crate::{Array, axes};

/// Python's `start:stop:step`. Negative bounds count from the end, and bounds outside the axis
/// are moved to its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The first position, or the end that the step leaves from.
    pub start: Option<isize>,
    /// The position to stop before, or the end that the step heads for.
    pub stop: Option<isize>,
    /// The distance between positions, which cannot be zero.
    pub step: isize,
}

impl Slice {
    /// `range` with a step: `Slice::stepped(.., -1)` is Python's `::-1`.
    pub fn stepped(range: impl Into<Self>, step: isize) -> Self {
        Self {
            step,
            ..range.into()
        }
    }

    fn between(start: Option<isize>, stop: Option<isize>) -> Self {
        Self {
            start,
            stop,
            step: 1,
        }
    }

    /// The shift to the first element chosen from an axis, and the axis that they form.
    fn apply(self, (extent, stride): Axis) -> Result<(i64, Axis)> {
        ensure!(self.step != 0, Value, "slice step cannot be zero");
        let end = extent as isize;
        let (low, high) = if self.step > 0 {
            (0, end)
        } else {
            (-1, end - 1)
        };
        let place = |bound: isize| (if bound < 0 { bound + end } else { bound }).clamp(low, high);
        let (start, stop) = (self.start.map(place), self.stop.map(place));
        let (first, span) = if self.step > 0 {
            let first = start.unwrap_or(low);
            (first, stop.unwrap_or(high) - first)
        } else {
            let first = start.unwrap_or(high);
            (first, first - stop.unwrap_or(low))
        };
        let count = (span.max(0) as usize).div_ceil(self.step.unsigned_abs());
        Ok(match count {
            0 => (0, (0, 0)),
            1 => (first as i64 * stride, UNIT),
            _ => (first as i64 * stride, (count, stride * self.step as i64)),
        })
    }
}

impl From<RangeFull> for Slice {
    fn from(_: RangeFull) -> Self {
        Self::between(None, None)
    }
}

impl From<Range<isize>> for Slice {
    fn from(range: Range<isize>) -> Self {
        Self::between(Some(range.start), Some(range.end))
    }
}

impl From<RangeFrom<isize>> for Slice {
    fn from(range: RangeFrom<isize>) -> Self {
        Self::between(Some(range.start), None)
    }
}

impl From<RangeTo<isize>> for Slice {
    fn from(range: RangeTo<isize>) -> Self {
        Self::between(None, Some(range.end))
    }
}

/// One entry of an index. [`s!`](crate::s) builds a list of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Index {
    /// One position, counted from the end if negative. Its axis is dropped.
    At(isize),
    /// Evenly spaced positions.
    Slice(Slice),
    /// A new axis of one element: Python's `None`.
    NewAxis,
    /// All of every axis that the other entries leave: Python's `...`.
    Ellipsis,
}

impl From<isize> for Index {
    fn from(position: isize) -> Self {
        Self::At(position)
    }
}

impl<T: Into<Slice>> From<T> for Index {
    fn from(slice: T) -> Self {
        Self::Slice(slice.into())
    }
}

/// An index for [`Array::slice`]: Python's `x[1:-1, 0, ::2, None]` is
/// `x.slice(s![1..-1, 0, ..;2, Index::NewAxis])`.
#[macro_export]
macro_rules! s {
    (@entry $entry:expr) => { $crate::Index::from($entry) };
    (@entry $range:expr; $step:expr) => { $crate::Index::from($crate::Slice::stepped($range, $step)) };
    ($($entry:expr $(; $step:expr)?),* $(,)?) => {
        &[$({
            #[allow(clippy::reversed_empty_ranges)]
            let entry = $crate::s!(@entry $entry $(; $step)?);
            entry
        }),*]
    };
}

impl Array {
    /// The view that NumPy's basic indexing gives. Axes that `index` does not reach are kept.
    ///
    /// # Errors
    /// If a position is out of range, a step is zero, or there are more entries than axes.
    pub fn slice(&self, index: &[Index]) -> Result<Self> {
        let count = |wanted: fn(&Index) -> bool| index.iter().filter(|entry| wanted(entry)).count();
        let indexed = count(|entry| matches!(entry, Index::At(_) | Index::Slice(_)));
        ensure!(
            indexed <= self.ndim(),
            Index,
            "too many indices for an array of shape {}: {indexed} were given",
            ShapeText(self.shape())
        );
        ensure!(
            count(|entry| *entry == Index::Ellipsis) <= 1,
            Index,
            "an index can only have a single ellipsis ('...')"
        );
        let (mut shift, mut next, mut kept) = (0, 0, SmallVec::<[Axis; 8]>::new());
        for &entry in index {
            match entry {
                Index::At(position) => {
                    let (extent, stride) = self.axis(next);
                    let end = extent as isize;
                    ensure!(
                        (-end..end).contains(&position),
                        Index,
                        "index {position} is out of bounds for axis {next} with size {extent}"
                    );
                    shift += position.rem_euclid(end) as i64 * stride;
                    next += 1;
                }
                Index::Slice(slice) => {
                    let (first, axis) = slice.apply(self.axis(next))?;
                    kept.push(axis);
                    shift += first;
                    next += 1;
                }
                Index::NewAxis => kept.push(UNIT),
                Index::Ellipsis => {
                    let skipped = self.ndim() - indexed;
                    kept.extend(self.axes().skip(next).take(skipped));
                    next += skipped;
                }
            }
        }
        self.with_axes(shift, kept.into_iter().chain(self.axes().skip(next)))
    }

    /// The view with `index` applied to one axis.
    pub fn slice_axis(&self, axis: isize, index: impl Into<Index>) -> Result<Self> {
        let axis = axes::resolve("slice_axis", axis, self.ndim())?;
        let mut entries = SmallVec::<[Index; 4]>::from_elem(Index::from(..), axis);
        entries.push(index.into());
        self.slice(&entries)
    }
}

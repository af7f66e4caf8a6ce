//! An index split in two: the view that its basic entries give, and the arrays that pick from it.

use std::ops::Range;

use fusile_ir::{DType, Result, ShapeText, ensure};

use super::indices::{Indices, Pick};
use super::nonzero::flatnonzero;
use super::places::{Picker, Places};
use crate::primitives::common_device;
use crate::{Array, Index};

struct Entry<'a> {
    indices: &'a Indices,
    /// The axes of the view that it picks from.
    axes: Range<usize>,
    /// The first of those in the array that was indexed.
    source_axis: usize,
}

pub(super) struct Resolved<'a> {
    pub view: Array,
    entries: Vec<Entry<'a>>,
    /// How many of the view's other axes come before the picked ones in the result.
    place: usize,
}

impl<'a> Resolved<'a> {
    pub fn new(x: &Array, index: &'a [Pick]) -> Result<Self> {
        let consumed = |pick: &Pick| match pick {
            Pick::Basic(Index::NewAxis | Index::Ellipsis) => 0,
            Pick::Array(mask) if mask.is_mask() => mask.array.ndim(),
            _ => 1,
        };
        let skipped = x.ndim().saturating_sub(index.iter().map(consumed).sum());
        let (mut basic, mut entries) = (Vec::new(), Vec::new());
        let (mut source_axis, mut view_axis) = (0, 0);
        // Beside an array, an integer counts as one too.
        let mut advanced = Vec::new();
        for (position, pick) in index.iter().enumerate() {
            let taken = consumed(pick);
            if matches!(pick, Pick::Array(_) | Pick::Basic(Index::At(_))) {
                advanced.push((position, view_axis));
            }
            let (taken, given) = match pick {
                &Pick::Basic(entry) => {
                    basic.push(entry);
                    match entry {
                        Index::At(_) => (1, 0),
                        Index::Ellipsis => (skipped, skipped),
                        _ => (taken, 1),
                    }
                }
                Pick::Array(indices) => {
                    // A single boolean is a mask over a new axis.
                    basic.extend((taken == 0).then_some(Index::NewAxis));
                    basic.extend(std::iter::repeat_n(Index::from(..), taken));
                    let axes = view_axis..view_axis + taken.max(1);
                    entries.push(Entry {
                        indices,
                        axes,
                        source_axis,
                    });
                    (taken, taken.max(1))
                }
            };
            source_axis += taken;
            view_axis += given;
        }
        let view = x.slice(&basic)?;
        entries.iter().try_for_each(|entry| entry.check(&view))?;
        let place = match (advanced.first(), advanced.last()) {
            (Some(first), Some(last)) if last.0 - first.0 < advanced.len() => first.1,
            _ => 0,
        };
        Ok(Self {
            view,
            entries,
            place,
        })
    }

    /// The only array, with the axes of the view that it covers, if it is a mask whose count takes
    /// their place in the result.
    pub fn lone_mask(&self) -> Option<(&'a Array, Range<usize>)> {
        match &self.entries[..] {
            [Entry { indices, axes, .. }]
                if indices.is_mask() && indices.array.ndim() > 0 && axes.start == self.place =>
            {
                Some((&indices.array, axes.clone()))
            }
            _ => None,
        }
    }

    /// Waits for the count of each mask.
    pub fn places(self) -> Result<Places> {
        let picker = |Entry {
                          indices,
                          axes,
                          source_axis,
                      }: Entry<'_>| {
            let indices = match indices.is_mask() {
                true => positions_of(&indices.array)?,
                false => indices.clone(),
            };
            Ok(Picker {
                indices,
                axes,
                source_axis,
            })
        };
        let pickers = self
            .entries
            .into_iter()
            .map(picker)
            .collect::<Result<_>>()?;
        Places::new(self.view, pickers, self.place)
    }
}

/// The positions, counted in C order, at which `mask` is true.
pub(super) fn positions_of(mask: &Array) -> Result<Indices> {
    Ok(Indices::within(flatnonzero(mask)?, mask.size()).without_repeats())
}

impl Entry<'_> {
    fn check(&self, view: &Array) -> Result<()> {
        let array = &self.indices.array;
        common_device("indexing", [view, array])?;
        let dtype = array.dtype();
        ensure!(
            dtype.is_integer() || dtype == DType::Bool,
            Index,
            "arrays used as indices must be of integer (or boolean) type, not {dtype}"
        );
        let covered = &view.shape()[self.axes.clone()];
        // As in NumPy, an axis of a mask that has no elements fits any extent.
        let fits = |(own, extent): (&usize, &usize)| own == extent || *own == 0;
        ensure!(
            dtype != DType::Bool || array.shape().iter().zip(covered).all(fits),
            Index,
            "boolean index did not match indexed array: the mask has shape {}, but from axis {} \
             the array has shape {}",
            ShapeText(array.shape()),
            self.source_axis,
            ShapeText(covered)
        );
        Ok(())
    }
}

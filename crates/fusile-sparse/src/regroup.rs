//! Sorts a pattern's entries along an axis: the one conversion behind CSR, CSC and transposed
//! products. Positions are sorted on the host. Values stay on their device.

use std::sync::Arc;

use fusile::internal::{gather, on_host_threads};
use fusile::{Array, Result};
use rayon::prelude::*;

use crate::indices::{Indices, zeroed};
use crate::pattern::{Axis, Pattern};
use crate::segments::Segments;

/// A compressed pattern with sorted indices and no duplicates, and how to bring values into it.
pub(crate) struct Regrouping {
    pub(crate) pattern: Arc<Pattern>,
    /// The old entries in their new order.
    order: Array,
    /// The runs of `order` that share a position, if any run is longer than one.
    duplicates: Option<Segments>,
}

/// An entry's index along the new minor axis, then its old place.
type Entry = (usize, usize);

impl Regrouping {
    /// Makes `axis` of `old` the major one.
    pub(crate) fn new(old: &Pattern, axis: Axis) -> Result<Self> {
        let (extents, device) = (axis.first(old.extents), old.minor.device());
        let (mut entries, mut offsets) = bucket(axis.first(old.coordinates()?), extents[0])?;
        on_host_threads(|| sort_buckets(&mut entries, &offsets))?;

        let count = entries.len();
        let mut run_starts = Vec::new();
        let mut start = 0;
        for offset in &mut offsets[1..] {
            let opens_run = |&at: &usize| at == start || entries[at].0 != entries[at - 1].0;
            run_starts.extend((start..*offset).filter(opens_run));
            start = std::mem::replace(offset, run_starts.len());
        }
        let minor = Indices::collect(extents[1], run_starts.iter().map(|&at| entries[at].0))?;
        let offsets = Indices::collect(count, offsets.into_iter())?;
        let duplicates = (run_starts.len() < count).then(|| {
            Segments::new(
                &Indices::collect(count, run_starts.into_iter().chain([count]))?,
                device,
            )
        });
        Ok(Self {
            pattern: Arc::new(Pattern::compressed(extents, offsets, minor, device)?),
            order: Indices::collect(count, entries.iter().map(|entry| entry.1))?.upload(device)?,
            duplicates: duplicates.transpose()?,
        })
    }

    /// The values of the new pattern, from those of the old.
    pub(crate) fn values(&self, old: &Array) -> Result<Array> {
        let sorted = gather(old, &self.order)?;
        match &self.duplicates {
            Some(runs) => runs.sum(&sorted),
            None => Ok(sorted),
        }
    }
}

/// A counting sort by major index. Gives the entries, and the offsets of their buckets.
fn bucket([major, minor]: [Indices; 2], extent: usize) -> Result<(Vec<Entry>, Vec<usize>)> {
    let mut offsets = zeroed::<usize>(extent + 1)?;
    major.iter().for_each(|index| offsets[index + 1] += 1);
    // Each slot now gets the start of the bucket before it, and ends up at that bucket's end.
    let mut start = 0;
    for offset in &mut offsets[1..] {
        start += std::mem::replace(offset, start);
    }
    let mut entries = zeroed(major.len())?;
    for (place, index) in major.iter().enumerate() {
        entries[offsets[index + 1]] = (minor.at(place), place);
        offsets[index + 1] += 1;
    }
    Ok((entries, offsets))
}

fn sort_buckets(entries: &mut [Entry], offsets: &[usize]) {
    const SERIAL: usize = 1 << 14;
    if offsets.len() <= 2 {
        entries.par_sort_unstable();
    } else if entries.len() <= SERIAL {
        let base = offsets[0];
        for ends in offsets.windows(2) {
            entries[ends[0] - base..ends[1] - base].sort_unstable();
        }
    } else {
        let middle = offsets.len() / 2;
        let (low, high) = entries.split_at_mut(offsets[middle] - offsets[0]);
        rayon::join(
            || sort_buckets(low, &offsets[..=middle]),
            || sort_buckets(high, &offsets[middle..]),
        );
    }
}

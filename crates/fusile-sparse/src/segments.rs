//! Runs of neighbouring entries that are summed together: rows, or duplicates.

use fusile::internal::{ReduceOp, segment_reduce};
use fusile::{Array, DType, Device, Result};

use crate::indices::Indices;

pub(crate) struct Segments {
    /// Where each segment starts, then the number of entries.
    pub(crate) offsets: Array,
    longest: usize,
}

impl Segments {
    /// From offsets that rise from 0.
    pub(crate) fn new(offsets: &Indices, device: Device) -> Result<Self> {
        let lengths = offsets
            .iter()
            .zip(offsets.iter().skip(1))
            .map(|(start, end)| end - start);
        Ok(Self {
            offsets: offsets.upload(device)?,
            longest: lengths.max().unwrap_or(0),
        })
    }

    /// The sum of each segment of the leading axis, in the dtype of `values`.
    pub(crate) fn sum(&self, values: &Array) -> Result<Array> {
        let op = match values.dtype() {
            DType::Bool => ReduceOp::Max,
            _ => ReduceOp::Sum,
        };
        segment_reduce(op, values, &self.offsets, self.longest)
    }
}

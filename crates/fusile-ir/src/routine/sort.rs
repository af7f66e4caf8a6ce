//! Sorting.

use super::{First, Routine, Signature, spec};
use crate::DType;

/// The stable rising sort of each of `rows` rows of real keys. NaNs come last and zeros tie.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Sort {
    pub dtype: DType,
    pub rows: usize,
    pub len: usize,
    /// Whether the sorted keys are a result.
    pub keys: bool,
    /// Whether each sorted key's place in its row, as int64, is a result.
    pub order: bool,
    /// The only places, rising, that must hold what a sort puts there, with nothing greater before
    /// them and nothing less after. A device may sort everything all the same.
    pub ranks: Option<Vec<usize>>,
}

impl Sort {
    /// The bits of infinity, if the keys are floats. Greater magnitudes are NaNs.
    pub fn infinity(&self) -> Option<u64> {
        match self.dtype {
            DType::Float16 => Some(0x7c00),
            DType::Float32 => Some(f32::INFINITY.to_bits().into()),
            DType::Float64 => Some(f64::INFINITY.to_bits()),
            _ => None,
        }
    }

    /// The byte of the result's buffer at which the order starts.
    pub fn order_offset(&self) -> usize {
        Routine::Sort(self.clone()).offsets()[usize::from(self.keys)]
    }

    pub(super) fn signature(&self) -> Signature {
        let [keys, order] =
            [self.dtype, DType::Int64].map(|dtype| spec(dtype, self.rows * self.len));
        let results = self
            .keys
            .then_some(keys)
            .into_iter()
            .chain(self.order.then_some(order));
        Signature {
            name: "sort",
            operands: vec![keys],
            results: results.collect(),
            first: First::Read,
        }
    }
}

//! Sorting.

use super::{First, Signature, spec};
use crate::DType;

/// The stable rising sort of each of `rows` rows of real keys. NaNs come last and zeros tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Sort {
    pub dtype: DType,
    pub rows: usize,
    pub len: usize,
    /// Whether the sorted keys are a result.
    pub keys: bool,
    /// Whether each sorted key's place in its row, as int64, is a result.
    pub order: bool,
}

impl Sort {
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

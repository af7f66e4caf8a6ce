//! Dense factorisations.

use super::{First, Signature, spec};
use crate::DType;

/// The Cholesky factors of `batch` matrices, and for each an int32 that is 0 on success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Factor {
    pub dtype: DType,
    pub batch: usize,
    pub n: usize,
}

impl Factor {
    pub(super) fn signature(&self) -> Signature {
        let matrices = spec(self.dtype, self.batch * self.n * self.n);
        let results = vec![matrices, spec(DType::Int32, self.batch)];
        Signature {
            name: "cholesky",
            operands: vec![matrices],
            results,
            first: First::Destroyed,
        }
    }
}

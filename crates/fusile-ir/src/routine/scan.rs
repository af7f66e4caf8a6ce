//! Running reductions.

use super::{First, Signature, spec};
use crate::DType;
use crate::kernel::ReduceOp;

/// The inclusive scan of an `(outer, len, inner)` array along its middle axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Scan {
    pub op: ReduceOp,
    /// The operand's dtype: `dtype`, or bool for a count.
    pub from: DType,
    pub dtype: DType,
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Scan {
    pub(super) fn signature(&self) -> Signature {
        let size = self.outer * self.len * self.inner;
        let (operands, results) = (vec![spec(self.from, size)], vec![spec(self.dtype, size)]);
        Signature {
            name: "scan",
            operands,
            results,
            first: First::Read,
        }
    }
}

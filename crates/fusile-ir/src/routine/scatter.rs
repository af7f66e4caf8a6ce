//! Writes at computed positions.

use super::{First, Signature, spec};
use crate::DType;
use crate::kernel::ReduceOp;

/// Changes a target of `len` elements at `count` positions. One outside the target is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Scatter {
    /// How a value joins the element there. With none it replaces it, and the last one wins.
    pub combine: Option<ReduceOp>,
    pub dtype: DType,
    /// The positions' dtype: int32 or int64.
    pub index: DType,
    pub len: usize,
    pub count: usize,
    /// Whether one value serves every position.
    pub single_value: bool,
}

impl Scatter {
    pub(super) fn signature(&self) -> Signature {
        let target = spec(self.dtype, self.len);
        let values = spec(self.dtype, if self.single_value { 1 } else { self.count });
        let operands = vec![target, spec(self.index, self.count), values];
        Signature {
            name: "scatter",
            operands,
            results: vec![target],
            first: First::Updated,
        }
    }
}

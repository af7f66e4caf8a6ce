//! Writes at computed positions.

use super::{First, Signature, spec};
use crate::DType;
use crate::kernel::ReduceOp;

/// Changes a target of `rows` rows of `width` elements, a row at a time, at `count` positions.
/// A position outside the target is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Scatter {
    /// How a value joins the element there. With none it replaces it, and the last one wins.
    /// The host combines in the same order in every run. A GPU combines in any order, and only
    /// where [`Scatter::is_atomic`] holds.
    pub combine: Option<ReduceOp>,
    pub dtype: DType,
    /// The positions' dtype: int32 or int64.
    pub index: DType,
    pub rows: usize,
    pub width: usize,
    pub count: usize,
    /// Whether one value serves every element.
    pub single_value: bool,
    /// Whether no row is named twice.
    pub distinct: bool,
    /// Whether negative positions count from the end.
    pub wraps: bool,
    /// Whether there is one more operand: a single bool, without which nothing is written.
    pub guarded: bool,
}

impl Scatter {
    /// Whether GPUs combine such values with atomics. The order shows only in sums of floats.
    pub fn is_atomic(op: ReduceOp, dtype: DType) -> bool {
        let is_real = !dtype.is_complex();
        dtype.real().size() >= 4
            && match op {
                ReduceOp::Sum => true,
                ReduceOp::Prod => dtype.is_integer(),
                ReduceOp::Min | ReduceOp::Max => is_real,
            }
    }

    pub(super) fn signature(&self) -> Signature {
        let target = spec(self.dtype, self.rows * self.width);
        let values = match self.single_value {
            true => spec(self.dtype, 1),
            false => spec(self.dtype, self.count * self.width),
        };
        let mut operands = vec![target, spec(self.index, self.count), values];
        operands.extend(self.guarded.then_some(spec(DType::Bool, 1)));
        Signature {
            name: "scatter",
            operands,
            results: vec![target],
            first: First::Updated,
        }
    }
}

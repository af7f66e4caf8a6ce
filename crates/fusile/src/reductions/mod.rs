//! Sums, products, extremes and statistics over any axes.

mod extremes;
mod options;
pub(crate) mod quantiles;
mod skipping_nan;
mod statistics;
mod ufuncs;
pub(crate) mod weighted;

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Kind, Result, Scalar};

pub use self::options::Reduction;
use crate::primitives::{constant, reduce};
use crate::{Array, add, maximum, minimum, multiply, select};

/// About the size of a GPU's or a CPU's largest cache. Past it, a second pass reads memory again.
const LAST_CACHE_BYTES: usize = 32 << 20;

impl Array {
    /// The sum, added in a fixed tree-like order. Booleans and narrow integers widen to 64 bits.
    pub fn sum<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.accumulate(ReduceOp::Sum, &over.into())
    }

    /// The product. Booleans and narrow integers widen to 64 bits.
    pub fn prod<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.accumulate(ReduceOp::Prod, &over.into())
    }

    /// Whether any element is not zero.
    pub fn any<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.sum(over.into().dtype(DType::Bool))
    }

    /// Whether no element is zero.
    pub fn all<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.prod(over.into().dtype(DType::Bool))
    }

    /// How many elements are not zero.
    pub fn count_nonzero<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.astype(DType::Bool)?.sum(over)
    }

    fn accumulate(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let dtype = over.dtype.unwrap_or(match self.dtype().kind() {
            Kind::Bool | Kind::Signed => DType::Int64,
            Kind::Unsigned => DType::UInt64,
            Kind::Float | Kind::Complex => self.dtype(),
        });
        let axes = over.axis_bits(op.name(), self)?;
        let op = match (op, dtype) {
            (ReduceOp::Sum, DType::Bool) => ReduceOp::Max,
            (ReduceOp::Prod, DType::Bool) => ReduceOp::Min,
            _ => op,
        };
        self.astype(dtype)?.fold(op, axes, over)
    }

    /// The reduction in this array's dtype, with the mask and initial value of `over`.
    fn fold(&self, op: ReduceOp, axes: u64, over: &Reduction<'_>) -> Result<Self> {
        let working = accumulator(self.dtype());
        let mut values = self.astype(working)?;
        if let Some(mask) = over.mask_for(self)? {
            values = select(&mask, &values, &values.beside(op.identity(working))?)?;
        }
        let total = match axes {
            0 => values,
            _ => reduce(op, &values, axes, over.keepdims)?,
        };
        let total = match over.initial_for(self)? {
            None => total,
            Some(initial) => combine(op, &initial, &total)?,
        };
        total.astype(self.dtype())
    }

    /// A 0-d array on the same device.
    fn beside(&self, value: Scalar) -> Result<Self> {
        constant(value, &[], self.device())
    }
}

/// The dtype that values of `dtype` are added in.
pub(crate) fn accumulator(dtype: DType) -> DType {
    match dtype {
        DType::Float16 => DType::Float32,
        other => other,
    }
}

/// What `op` makes of two values.
pub fn combine(op: ReduceOp, a: &Array, b: &Array) -> Result<Array> {
    match op {
        ReduceOp::Sum => add(a, b),
        ReduceOp::Prod => multiply(a, b),
        ReduceOp::Min => minimum(a, b),
        ReduceOp::Max => maximum(a, b),
    }
}

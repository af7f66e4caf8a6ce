//! Uniform integers.

use std::ops::Bound;

use fusile_ir::DType::UInt64;
use fusile_ir::{DType, Func, Kind, Number, Result, ensure, error};

use super::Generator;
use super::draw::Draw;
use super::parameter::extremes;
use crate::elementwise::integer_range;
use crate::primitives::map;
use crate::{Array, Operand, greater, greater_equal, less, select};

impl Generator {
    /// Uniform integers of `dtype`, from `low` up to `high`, or to the dtype's greatest.
    ///
    /// # Errors
    /// If a range is empty or beyond `dtype`, or the bounds do not broadcast to `shape`.
    pub fn integers(
        &self,
        low: Operand<'_>,
        high: Bound<Operand<'_>>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        let allowed = match dtype.kind() {
            Kind::Bool => Some(0..=1),
            Kind::Signed | Kind::Unsigned => Some(integer_range(dtype)),
            _ => None,
        };
        let Some((min, max)) = allowed.map(|range| range.into_inner()) else {
            return Err(error!(
                Type,
                "integers: the dtype must be an integer or bool, not {dtype}"
            ));
        };
        let (high, is_included) = match high {
            Bound::Included(high) => (high, true),
            Bound::Excluded(high) => (high, false),
            Bound::Unbounded => (Number::Int(max).into(), true),
        };
        let mut draw = self.draw("integers", &[low, high], shape)?;
        if shape.contains(&0) {
            return crate::zeros(shape, (dtype, draw.device()));
        }
        let start = draw.parameter("low", low, UInt64)?;
        let end = (&draw.parameter("high", high, UInt64)? + is_included)?;
        let (least, greatest) = (whole(extremes(low)?[0]), whole(extremes(high)?[1]));
        let last = greatest.saturating_sub((!is_included).into());
        ensure!(
            least >= min,
            Value,
            "integers: low, {least}, is out of bounds for {dtype}"
        );
        ensure!(
            last <= max,
            Value,
            "integers: high, {greatest}, is out of bounds for {dtype}"
        );
        ensure!(
            least <= last && !is_any_empty(low, high, is_included)?,
            Value,
            "integers: low >= high, so there is no integer to choose"
        );
        let offsets = draw.below(&(&end - &start)?, last - least < 1 << 32)?;
        (&start + &offsets)?.astype(dtype)
    }
}

/// A bound as an integer. A float is rounded toward zero, as in NumPy.
fn whole(number: Number) -> i128 {
    match number {
        Number::Int(value) => value,
        other => other.to_complex().re as i128,
    }
}

/// Whether any element's range is empty, where an array gives each its own.
fn is_any_empty(low: Operand<'_>, high: Operand<'_>, is_included: bool) -> Result<bool> {
    if ![low, high].iter().any(|x| matches!(x, Operand::Array(_))) {
        return Ok(false);
    }
    let is_empty = if is_included {
        greater(low, high)
    } else {
        greater_equal(low, high)
    };
    Ok(is_empty?.any(..)?.item()? == true.into())
}

impl Draw {
    /// Uniform uint64 below `span`, where zero stands for 2^64: the whole part of `span` times a
    /// random fraction. The fraction has at least 32 bits more than `span`, so that no value is
    /// more likely than another by one part in 2^32.
    fn below(&mut self, span: &Array, is_narrow: bool) -> Result<Array> {
        let scaled = |bits: &Array| map(Func::MultiplyHigh, UInt64, &[bits.into(), span.into()]);
        let leading = self.bits()?;
        if is_narrow {
            return scaled(&leading);
        }
        let lower = (&leading * span)?;
        let carry = less(&(&lower + &scaled(&self.bits()?)?)?, &lower)?;
        select(span, &(&scaled(&leading)? + &carry)?, &leading)
    }
}

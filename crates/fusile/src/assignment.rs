//! Writing to arrays and their views.

use fusile_ir::{DType, Number, Result, Scalar, ensure};

use crate::elementwise::checked_scalar;
use crate::primitives::{Input, assign};
use crate::{Array, Operand, full, select};

impl Array {
    /// Writes a number or an array to these elements, like NumPy's `x[...] = value`.
    /// The value is cast and broadcast, and may overlap them. Every view of them sees the write,
    /// and no operation that was recorded earlier does.
    ///
    /// # Errors
    /// If this is a read-only view, the shapes differ, or a number does not fit the dtype.
    pub fn assign<'a>(&self, value: impl Into<Operand<'a>>) -> Result<()> {
        let input = match value.into() {
            Operand::Array(array) => array.into(),
            Operand::Scalar(scalar) => Input::Constant(scalar),
            Operand::Number(number) => Input::Constant(element(number, self.dtype())?),
        };
        assign(self, input)
    }

    /// Like [`Array::assign`], only where `mask` is true.
    pub fn assign_where<'a>(&self, value: impl Into<Operand<'a>>, mask: &Array) -> Result<()> {
        let value = full(self.shape(), value, self)?;
        self.assign(&select(&self.fit_mask(mask)?, &value, self)?)
    }

    /// `mask`, checked to be boolean and broadcast to this array.
    pub(crate) fn fit_mask(&self, mask: &Array) -> Result<Array> {
        let dtype = mask.dtype();
        ensure!(
            dtype == DType::Bool,
            Type,
            "a mask must be bool, not {dtype}"
        );
        mask.broadcast_to(self.shape())
    }
}

/// `number` as an element of `dtype`. Only a fraction or precision may be lost.
pub(crate) fn element(number: Number, dtype: DType) -> Result<Scalar> {
    match number {
        Number::Complex(value) => {
            let fits = dtype.is_complex() || dtype == DType::Bool;
            ensure!(
                fits,
                Type,
                "cannot convert the complex number {value} to {dtype}"
            );
        }
        Number::Float(value) if dtype.is_integer() => {
            ensure!(!value.is_nan(), Value, "cannot convert NaN to {dtype}");
            ensure!(
                value.abs() < 1e20,
                Overflow,
                "{value:e} is out of bounds for {dtype}"
            );
            return checked_scalar(dtype, Number::Int(value as i128));
        }
        _ => {}
    }
    checked_scalar(dtype, number)
}

//! The least and greatest elements, and where they are.
//!
//! NaN wins over every number, and complex numbers are ordered by real part, then imaginary.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Func, Result, Shape, ShapeText, ensure};

use super::{Reduction, combine};
use crate::primitives::{map, positions};
use crate::{Array, bitwise_and, bitwise_or, equal, isnan, select, subtract};

impl Array {
    /// The least element.
    ///
    /// # Errors
    /// If a reduced axis is empty or there is a mask, unless there is an initial value.
    pub fn min<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme(ReduceOp::Min, &over.into())
    }

    /// The greatest element. It fails where [`Array::min`] does.
    pub fn max<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme(ReduceOp::Max, &over.into())
    }

    /// The greatest element minus the least.
    pub fn ptp<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        let over = over.into();
        subtract(&self.max(over.clone())?, &self.min(over)?)
    }

    /// The position of the first least element, counted in C order over the reduced axes.
    ///
    /// # Errors
    /// If a reduced axis is empty.
    pub fn argmin<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.position_of("argmin", ReduceOp::Min, &over.into())
    }

    /// The position of the first greatest element. See [`Array::argmin`].
    pub fn argmax<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.position_of("argmax", ReduceOp::Max, &over.into())
    }

    pub(super) fn extreme(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let name = op.name();
        if over.initial.is_none() {
            self.check_not_empty(name, over)?;
            ensure!(
                over.mask.is_none(),
                Value,
                "{name} has no identity, so a mask needs an initial value"
            );
        }
        if !self.dtype().is_complex() {
            return self.fold(op, over.axis_bits(name, self)?, over);
        }
        let Some(initial) = over.initial_for(self)? else {
            return self.complex_extreme(op, &over.plain());
        };
        let values = match over.mask_for(self)? {
            Some(mask) => select(&mask, self, &initial)?,
            None => self.clone(),
        };
        match over.extent(name, self)? {
            0 => values.sum(over.plain().initial(&initial)),
            _ => combine(op, &initial, &values.complex_extreme(op, &over.plain())?),
        }
    }

    /// Both parts of the element at the extreme's position.
    fn complex_extreme(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let first = self.position_of(op.name(), op, &over.clone().keepdims(true))?;
        let chosen = equal(&self.positions_over(op.name(), over)?, &first)?;
        let pick = |part: Self| select(&chosen, &part, f64::NEG_INFINITY)?.max(over.clone());
        let (real, imag) = (pick(self.real())?, pick(self.imag()?)?);
        map(
            Func::Complex,
            self.dtype(),
            &[(&real).into(), (&imag).into()],
        )
    }

    fn position_of(&self, name: &str, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        ensure!(
            over.mask.is_none() && over.initial.is_none(),
            Value,
            "{name} takes no mask and no initial value"
        );
        self.check_not_empty(name, over)?;
        let is_extreme = |x: &Self| equal(x, &x.extreme(op, &over.plain().keepdims(true))?);
        // Where there is a NaN the extreme is NaN, which nothing equals.
        let found = if self.dtype().is_complex() {
            let nan = isnan(self)?;
            let leads = is_extreme(&select(&nan, f64::NAN, &self.real())?)?;
            let last = self.beside(op.identity(self.dtype().real()))?;
            let wins = is_extreme(&select(&leads, &self.imag()?, &last)?)?;
            bitwise_or(&nan, &bitwise_and(&leads, &wins)?)?
        } else if self.dtype().is_float() {
            bitwise_or(&isnan(self)?, &is_extreme(self)?)?
        } else {
            is_extreme(self)?
        };
        let nowhere = self.beside(ReduceOp::Min.identity(DType::Int64))?;
        select(&found, &self.positions_over(name, over)?, &nowhere)?.min(over.plain())
    }

    /// Each element's position among those that it is reduced with.
    fn positions_over(&self, name: &str, over: &Reduction<'_>) -> Result<Self> {
        let bits = over.axis_bits(name, self)?;
        let extent =
            |(axis, &extent): (usize, &usize)| if bits >> axis & 1 == 1 { extent } else { 1 };
        let shape: Shape = self.shape().iter().enumerate().map(extent).collect();
        positions(&shape, self.device())
    }

    fn check_not_empty(&self, name: &str, over: &Reduction<'_>) -> Result<()> {
        ensure!(
            over.extent(name, self)? > 0,
            Value,
            "{name} has no identity, so it cannot reduce a zero-size axis of shape {}",
            ShapeText(self.shape())
        );
        Ok(())
    }
}

//! Reductions that leave out NaN.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{Kind, Result, ensure};

use super::Reduction;
use crate::{Array, bitwise_and, greater, invert, isnan, select};

impl Array {
    /// [`Array::sum`], with NaN as zero.
    pub fn nansum<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.over_numbers(&over.into(), &|over| self.sum(over))
    }

    /// [`Array::prod`], with NaN as one.
    pub fn nanprod<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.over_numbers(&over.into(), &|over| self.prod(over))
    }

    /// [`Array::mean`] of the elements that are not NaN.
    pub fn nanmean<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.over_numbers(&over.into(), &|over| self.mean(over))
    }

    /// [`Array::var`] of the elements that are not NaN. Of no more than `ddof` it is NaN.
    pub fn nanvar<'a>(&self, over: impl Into<Reduction<'a>>, ddof: f64) -> Result<Self> {
        self.over_numbers(&over.into(), &|over| {
            let variance = self.var(over.clone(), ddof)?;
            match over.mask_for(self)?.filter(|_| ddof > 1.0) {
                Some(mask) => select(
                    &greater(&mask.sum(over.plain())?, ddof)?,
                    &variance,
                    f64::NAN,
                ),
                None => Ok(variance),
            }
        })
    }

    /// The square root of [`Array::nanvar`].
    pub fn nanstd<'a>(&self, over: impl Into<Reduction<'a>>, ddof: f64) -> Result<Self> {
        crate::sqrt(&self.nanvar(over, ddof)?)
    }

    /// [`Array::min`] of the elements that are not NaN, or NaN if there are none.
    pub fn nanmin<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme_number(ReduceOp::Min, &over.into())
    }

    /// [`Array::max`] of the elements that are not NaN, or NaN if there are none.
    pub fn nanmax<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme_number(ReduceOp::Max, &over.into())
    }

    /// [`Array::argmin`] with NaN as infinity.
    ///
    /// # Errors
    /// If all the elements behind a result are NaN. It waits to find that out.
    pub fn nanargmin<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        let over = over.into();
        self.check_has_numbers("nanargmin", &over)?;
        self.with_nan_losing(ReduceOp::Min)?.argmin(over)
    }

    /// [`Array::argmax`] with NaN as minus infinity. See [`Array::nanargmin`].
    pub fn nanargmax<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        let over = over.into();
        self.check_has_numbers("nanargmax", &over)?;
        self.with_nan_losing(ReduceOp::Max)?.argmax(over)
    }

    fn may_hold_nan(&self) -> bool {
        self.dtype().kind() >= Kind::Float
    }

    /// `reduce` with NaN masked out as well.
    fn over_numbers(
        &self,
        over: &Reduction<'_>,
        reduce: &dyn Fn(Reduction<'_>) -> Result<Self>,
    ) -> Result<Self> {
        if !self.may_hold_nan() {
            return reduce(over.clone());
        }
        let mut numbers = invert(&isnan(self)?)?;
        if let Some(mask) = over.mask_for(self)? {
            numbers = bitwise_and(&numbers, &mask)?;
        }
        reduce(over.clone().mask(&numbers))
    }

    fn with_nan_losing(&self, op: ReduceOp) -> Result<Self> {
        match self.may_hold_nan() {
            true => select(&isnan(self)?, op.identity(self.dtype().real()), self),
            false => Ok(self.clone()),
        }
    }

    fn extreme_number(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let extreme = self.with_nan_losing(op)?.extreme(op, over)?;
        match self.may_hold_nan() && over.initial.is_none() {
            true => select(&isnan(self)?.all(over.plain())?, f64::NAN, &extreme),
            false => Ok(extreme),
        }
    }

    fn check_has_numbers(&self, name: &str, over: &Reduction<'_>) -> Result<()> {
        if self.may_hold_nan() && self.size() > 0 {
            let lacks = isnan(self)?.all(over.plain())?.any(..)?.item()?;
            ensure!(
                lacks == false.into(),
                Value,
                "{name}: All-NaN slice encountered"
            );
        }
        Ok(())
    }
}

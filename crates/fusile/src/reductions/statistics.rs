//! Means and spreads. Of no elements they are NaN.

use fusile_ir::{DType, Result, ensure};

use super::{LAST_CACHE_BYTES, Reduction, accumulator};
use crate::engine::is_all_of_a_buffer;
use crate::{Array, add, divide, full, isinf, maximum, multiply, select, sqrt, square, subtract};

/// A large array's variance is measured from the mean of one part in this many.
const SAMPLED_SHARE: usize = 16;

impl Array {
    /// The mean. That of booleans or integers is float64.
    pub fn mean<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        let over = over.into();
        let dtype = over.dtype.unwrap_or(self.inexact_dtype());
        self.average("mean", &over, dtype, 0.0)?.astype(dtype)
    }

    /// The squared distances from the mean, summed and divided by their number less `ddof`.
    pub fn var<'a>(&self, over: impl Into<Reduction<'a>>, ddof: f64) -> Result<Self> {
        let (variance, dtype) = self.variance("var", &over.into(), ddof)?;
        variance.astype(dtype)
    }

    /// The square root of [`Array::var`].
    pub fn std<'a>(&self, over: impl Into<Reduction<'a>>, ddof: f64) -> Result<Self> {
        let (variance, dtype) = self.variance("std", &over.into(), ddof)?;
        sqrt(&variance)?.astype(dtype)
    }

    /// The dtype that statistics and norms of this array are computed in.
    pub(crate) fn inexact_dtype(&self) -> DType {
        match self.dtype() {
            dtype if dtype.is_float() || dtype.is_complex() => dtype,
            _ => DType::Float64,
        }
    }

    /// Each element's squared distance from zero, with no square root on the way.
    pub(crate) fn squared_magnitude(&self) -> Result<Self> {
        match self.dtype().is_complex() {
            true => add(&square(&self.real())?, &square(&self.imag()?)?),
            false => square(self),
        }
    }

    /// The variance before its last rounding, and the dtype to round it to.
    fn variance(&self, name: &str, over: &Reduction<'_>, ddof: f64) -> Result<(Self, DType)> {
        let dtype = over.dtype.unwrap_or(self.inexact_dtype());
        if let Some(sample) = self.sample_for_centre(name, over)? {
            return Ok((self.variance_around(&sample, name, over, ddof)?, dtype));
        }
        let deviations = match over.centre {
            Some(centre) => subtract(self, centre)?,
            None => subtract(
                self,
                &self.average(name, &over.clone().keepdims(true), dtype, 0.0)?,
            )?,
        };
        let squares = deviations.squared_magnitude()?;
        let variance = squares.average(name, over, dtype.real(), ddof)?;
        Ok((variance, over.dtype.unwrap_or(dtype.real())))
    }

    /// The leading part of each reduced set, if reading all of it twice would miss the caches.
    fn sample_for_centre(&self, name: &str, over: &Reduction<'_>) -> Result<Option<Self>> {
        let (axes, shape) = (over.axis_bits(name, self)?, self.shape());
        let is_reduced = |axis: &usize| axes >> axis & 1 == 1;
        let Some(first) = (0..shape.len()).find(is_reduced) else {
            return Ok(None);
        };
        let between_reads = shape[first..].iter().product::<usize>() * self.dtype().size();
        let is_plain = over.dtype.is_none() && over.mask.is_none() && over.centre.is_none();
        let suits = is_plain
            && matches!(self.dtype(), DType::Float32 | DType::Float64)
            && shape[first] >= SAMPLED_SHARE
            && between_reads > LAST_CACHE_BYTES
            && is_all_of_a_buffer(self);
        let end = shape[first].div_ceil(SAMPLED_SHARE) as isize;
        suits
            .then(|| self.slice_axis(first as isize, ..end))
            .transpose()
    }

    /// The variance in one pass, from the distances to the mean of `sample`.
    ///
    /// Whatever the data, that mean is within √15 standard deviations of the true one, so the
    /// correction cancels at most four bits.
    fn variance_around(
        &self,
        sample: &Self,
        name: &str,
        over: &Reduction<'_>,
        ddof: f64,
    ) -> Result<Self> {
        let centre = sample.average(name, &over.clone().keepdims(true), self.dtype(), 0.0)?;
        let distances = subtract(self, &centre)?;
        let (total, squares) = (
            distances.sum(over.plain())?,
            square(&distances)?.sum(over.plain())?,
        );
        let extent = over.extent(name, self)? as f64;
        let correction = multiply(&total, &divide(&total, extent)?)?;
        let corrected = maximum(&subtract(&squares, &correction)?, 0)?;
        // Squares that overflow must not cancel: only an element that is not finite gives NaN.
        let infinite = add(&squares, &subtract(self, self)?.sum(over.plain())?)?;
        let sum = select(&isinf(&squares)?, &infinite, &corrected)?;
        divide(&sum, (extent - ddof).max(0.0))
    }

    /// The sum in `dtype`, over the number of elements less `ddof`, not yet rounded to float16.
    fn average(&self, name: &str, over: &Reduction<'_>, dtype: DType, ddof: f64) -> Result<Self> {
        ensure!(
            over.initial.is_none(),
            Value,
            "{name} takes no initial value"
        );
        let extent = over.extent(name, self)? as f64;
        let total = self.sum(over.clone().dtype(accumulator(dtype)))?;
        let counting = total.inexact_dtype().real();
        let count = match over.mask_for(self)? {
            None => full(&[], (extent - ddof).max(0.0), (counting, self.device()))?,
            Some(mask) => maximum(
                &subtract(&mask.sum(over.plain())?.astype(counting)?, ddof)?,
                0,
            )?,
        };
        divide(&total, &count)
    }
}

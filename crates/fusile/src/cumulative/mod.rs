//! Running reductions.

mod ufuncs;

use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::{Routine, Scan};
use fusile_ir::{DType, Result, Shape, ensure};

use crate::elementwise::{Ufunc, common_dtype};
use crate::primitives::routine;
use crate::reductions::accumulator;
use crate::{
    Array, Operand, absolute, add, axes, concatenate, diff, equal, full, greater, less, remainder,
    select, subtract, zeros,
};

/// The running reduction of `x`, cast to `dtype`, along `axis`. Float16 is added as float32.
pub fn scan(op: ReduceOp, x: &Array, axis: usize, dtype: DType) -> Result<Array> {
    let working = accumulator(dtype);
    let valid = op.accepts(working) || (op == ReduceOp::Sum && dtype.is_complex());
    ensure!(
        valid && axis < x.ndim(),
        Internal,
        "running {} of {x:?} as {dtype}",
        op.name()
    );
    let shape = x.shape();
    if x.size() == 0 || shape[axis] == 1 {
        return x.astype(dtype);
    }
    let values = match Scan::widens(op, x.dtype(), dtype) {
        true => x.clone(),
        false => x.astype(dtype)?.astype(working)?,
    };
    let scan = Scan {
        op,
        from: values.dtype(),
        dtype: working,
        outer: shape[..axis].iter().product(),
        len: shape[axis],
        inner: shape[axis + 1..].iter().product(),
    };
    routine(Routine::Scan(scan), &[&values], &[shape])?[0].astype(dtype)
}

impl Array {
    /// The running sum along `axis`, or with none of the elements in C order, like `numpy.cumsum`.
    /// Booleans and narrow integers widen to 64 bits. Floats add in a fixed order.
    pub fn cumsum(&self, axis: Option<isize>) -> Result<Self> {
        Ufunc::Add.cumulative(self, axis, None, false)
    }

    /// Like [`Array::cumsum`], with products.
    pub fn cumprod(&self, axis: Option<isize>) -> Result<Self> {
        Ufunc::Multiply.cumulative(self, axis, None, false)
    }

    /// The least element so far, like `numpy.minimum.accumulate`.
    pub fn cummin(&self, axis: Option<isize>) -> Result<Self> {
        Ufunc::Minimum.cumulative(self, axis, None, false)
    }

    /// The greatest element so far, like `numpy.maximum.accumulate`.
    pub fn cummax(&self, axis: Option<isize>) -> Result<Self> {
        Ufunc::Maximum.cumulative(self, axis, None, false)
    }
}

impl Ufunc {
    /// [`Ufunc::accumulate`] along `axis`, or with none over all of `x`. A sum or a product
    /// `with_identity` starts from zero or one.
    pub fn cumulative(
        self,
        x: &Array,
        axis: Option<isize>,
        dtype: Option<DType>,
        with_identity: bool,
    ) -> Result<Array> {
        let (x, axis) = x.or_flat(self.name(), axis)?;
        let running = self.accumulate(&x, axis as isize, dtype)?;
        if !with_identity {
            return Ok(running);
        }
        let mut shape = Shape::from_slice(x.shape());
        shape[axis] = 1;
        let identity = full(&shape, self == Self::Multiply, &running)?;
        concatenate(&[&identity, &running], axis as isize)
    }
}

/// `phases` with each jump along `axis` of more than half a `period`, and at least `threshold`,
/// undone by whole periods, like `numpy.unwrap`.
pub fn unwrap<'a>(
    phases: &Array,
    period: impl Into<Operand<'a>>,
    threshold: Option<f64>,
    axis: isize,
) -> Result<Array> {
    let period = period.into();
    axes::resolve("unwrap", axis, phases.ndim())?;
    let steps = diff(phases, 1, axis)?;
    let period = full(
        &[],
        period,
        (common_dtype(&[(&steps).into(), period]), phases.device()),
    )?;
    let half = match period.dtype().is_integer() {
        true => crate::floor_divide(&period, 2)?,
        false => (&period / 2.0)?,
    };
    let least = subtract(&remainder(&add(&steps, &half)?, &period)?, &half)?;
    // A rise of exactly half a period stays a rise.
    let is_tie = (&equal(&add(&least, &period)?, &half)? & &greater(&steps, 0)?)?;
    let corrections = subtract(&select(&is_tie, &half, &least)?, &steps)?;
    let is_small = match threshold {
        Some(threshold) => less(&absolute(&steps)?, threshold)?,
        None => less(&absolute(&steps)?, &(&period / 2.0)?)?,
    };
    let shifts = select(&is_small, &zeros(&[], &period)?, &corrections)?.cumsum(Some(axis))?;
    let result = phases.astype(period.dtype())?;
    let later = result.slice_axis(axis, 1..)?;
    later.assign(&add(&later, &shifts)?)?;
    Ok(result)
}

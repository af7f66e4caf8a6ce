//! Evenly spaced values, rounded as NumPy rounds them.

use fusile_ir::{DType, Kind, Number, Result, Scalar, ensure};

use super::{Storage, full};
use crate::assignment::element;
use crate::elementwise::common_dtype;
use crate::primitives::{constant, positions};
use crate::{Array, Device, Operand, add, divide, equal, floor, multiply, select, subtract};

/// The values from `start` up to but not including `stop`, like `numpy.arange`.
///
/// # Errors
/// If the step is zero, or a bound is complex or not finite.
pub fn arange<'a>(
    start: impl Into<Operand<'a>>,
    stop: impl Into<Operand<'a>>,
    step: impl Into<Operand<'a>>,
    storage: impl Into<Storage>,
) -> Result<Array> {
    let [start, stop, step] = [start.into(), stop.into(), step.into()].map(host_value);
    let (start, stop, step) = (start?, stop?, step?);
    let len = length(start, stop, step)?;
    let second = apply(start, step, i128::saturating_add, |a, b| a + b);
    progression([number(start), number(second)], len, storage.into())
}

/// `count` evenly spaced values from `start` to `stop`, both included, like `numpy.linspace`.
pub fn linspace(start: f64, stop: f64, count: usize, storage: impl Into<Storage>) -> Result<Array> {
    let storage = storage.into();
    let wide = (DType::Float64, storage.device()?);
    let (start, stop) = (full(&[], start, wide)?, full(&[], stop, wide)?);
    Ok(linspace_between(&start, &stop, count, true, storage.dtype)?.0)
}

/// `numpy.linspace` along a new first axis, between floating-point arrays of one dtype.
/// Gives the values as `dtype`, and the step.
pub fn linspace_between(
    start: &Array,
    stop: &Array,
    count: usize,
    endpoint: bool,
    dtype: DType,
) -> Result<(Array, Array)> {
    let span = subtract(stop, start)?;
    let mut column = vec![1; span.ndim() + 1];
    column[0] = count;
    let position = positions(&column, span.device())?;
    let steps_taken = position.astype(span.dtype())?;
    let (offset, step) = match count.saturating_sub(usize::from(endpoint)) as f64 {
        0.0 => (multiply(&steps_taken, &span)?, multiply(&span, f64::NAN)?),
        gaps => {
            let step = divide(&span, gaps)?;
            // A step that underflows to zero is left out: the fraction is taken first.
            let lost = equal(&step, 0)?.any(..)?;
            let divisor = select(&lost, &full(&[], gaps, &span.real())?, 1)?;
            let scale = select(&lost, &span, &step)?;
            (multiply(&divide(&steps_taken, &divisor)?, &scale)?, step)
        }
    };
    let mut values = add(&offset, start)?;
    if endpoint && count > 1 {
        values = select(&equal(&position, count as i64 - 1)?, stop, &values)?;
    }
    if dtype.is_integer() {
        values = floor(&values)?;
    }
    Ok((values.astype(dtype)?, step))
}

/// A bound as a number, with its dtype if it has one.
fn host_value(bound: Operand<'_>) -> Result<Operand<'static>> {
    let value = match bound {
        Operand::Array(array) => array.item()?.into(),
        Operand::Scalar(scalar) => scalar.into(),
        Operand::Number(number) => number.into(),
    };
    ensure!(
        !common_dtype(&[value]).is_complex(),
        Type,
        "arange takes real bounds; use linspace for complex ones"
    );
    Ok(value)
}

fn number(bound: Operand<'_>) -> Number {
    bound.number().unwrap_or(Number::Int(0))
}

fn real(number: Number) -> f64 {
    number.to_complex().re
}

fn rounded(value: f64, dtype: DType) -> f64 {
    real(Scalar::new(dtype, Number::Float(value)).number())
}

/// Arithmetic on two bounds: exact for integers, else as NumPy's scalars would round it.
fn apply(
    a: Operand<'_>,
    b: Operand<'_>,
    exact: fn(i128, i128) -> i128,
    inexact: fn(f64, f64) -> f64,
) -> Operand<'static> {
    match (number(a), number(b)) {
        (Number::Int(a), Number::Int(b)) => Number::Int(exact(a, b)).into(),
        _ => apply_inexact(a, b, inexact),
    }
}

fn apply_inexact(
    a: Operand<'_>,
    b: Operand<'_>,
    function: fn(f64, f64) -> f64,
) -> Operand<'static> {
    let dtype = common_dtype(&[a, b, 1.0.into()]);
    let value = function(
        rounded(real(number(a)), dtype),
        rounded(real(number(b)), dtype),
    );
    match (a, b) {
        (Operand::Number(_), Operand::Number(_)) => value.into(),
        _ => Scalar::new(dtype, Number::Float(value)).into(),
    }
}

fn length(start: Operand<'_>, stop: Operand<'_>, step: Operand<'_>) -> Result<usize> {
    let span = apply(stop, start, i128::saturating_sub, |a, b| a - b);
    let steps = apply_inexact(span, step, |a, b| a / b);
    let [start, stop, step, span, steps] = [start, stop, step, span, steps].map(number).map(real);
    ensure!(
        steps.is_finite(),
        Value,
        "arange: cannot count from {start} to {stop} in steps of {step}"
    );
    // A step so long that the quotient underflows still leaves the start.
    let has_start = span != 0.0 && steps.is_sign_positive();
    Ok((steps.ceil() as usize).max(usize::from(has_start)))
}

/// NumPy rounds the first two values to the dtype, and goes on by their difference.
fn progression(head: [Number; 2], len: usize, storage: Storage) -> Result<Array> {
    let (dtype, device) = (storage.dtype, storage.device()?);
    ensure!(
        dtype != DType::Bool || len <= 2,
        Type,
        "arange: a boolean range cannot have {len} elements"
    );
    let stored = |position: usize| match position < len {
        true => element(head[position], dtype.real()).map(|x| x.number()),
        false => Ok(Number::Int(0)),
    };
    let head = [stored(0)?, stored(1)?];
    let values = match dtype.kind() {
        _ if len < 2 => constant(Scalar::new(dtype, head[0]), &[len], device)?,
        Kind::Float | Kind::Complex => {
            let working = dtype.real().promote(DType::Float32);
            float_progression(head.map(real), len, working, device)?
        }
        _ => {
            let [first, second] = head.map(|number| match number {
                Number::Int(value) => value as i64,
                flag => real(flag) as i64,
            });
            let position = positions(&[len], device)?;
            match (first, second.wrapping_sub(first)) {
                (0, 1) => position,
                (first, step) => add(&multiply(&position, step)?, first)?,
            }
        }
    };
    values.astype(dtype)
}

fn float_progression(head: [f64; 2], len: usize, dtype: DType, device: Device) -> Result<Array> {
    let (first, step) = (head[0], rounded(head[1] - head[0], dtype));
    let position = positions(&[len], device)?;
    let mut values = add(&multiply(&position.astype(dtype)?, step)?, first)?;
    for (at, exact) in (0..).zip(head) {
        if rounded(f64::from(at) * step + first, dtype).to_bits() != exact.to_bits() {
            values = select(&equal(&position, at)?, exact, &values)?;
        }
    }
    Ok(values)
}

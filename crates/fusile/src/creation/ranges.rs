//! Evenly spaced values, rounded as NumPy rounds them.

use fusile_ir::{DType, Kind, Number, Result, Scalar, ensure, error};

use super::{Storage, full};
use crate::assignment::element;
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
    let (start, step) = (value_of(start.into())?, value_of(step.into())?);
    let len = length(start, value_of(stop.into())?, step)?;
    let second = match (start, step) {
        (Number::Int(start), Number::Int(step)) => Number::Int(start.saturating_add(step)),
        _ => Number::Float(real(start) + real(step)),
    };
    progression([start, second], len, storage.into())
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

fn value_of(operand: Operand<'_>) -> Result<Number> {
    Ok(match operand {
        Operand::Array(array) => array.item()?.number(),
        Operand::Scalar(scalar) => scalar.number(),
        Operand::Number(number) => number,
    })
}

fn real(number: Number) -> f64 {
    number.to_complex().re
}

fn length(start: Number, stop: Number, step: Number) -> Result<usize> {
    let is_real = |number: &Number| !matches!(number, Number::Complex(_));
    ensure!(
        [start, stop, step].iter().all(is_real),
        Type,
        "arange takes real bounds; use linspace for complex ones"
    );
    ensure!(real(step) != 0.0, Value, "arange: the step cannot be zero");
    let span = match (start, stop) {
        (Number::Int(start), Number::Int(stop)) => stop.saturating_sub(start) as f64,
        _ => real(stop) - real(start),
    };
    let steps = span / real(step);
    if !steps.is_finite() {
        let (start, stop, step) = (real(start), real(stop), real(step));
        return Err(error!(
            Value,
            "arange: cannot count from {start} to {stop} by {step}"
        ));
    }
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
    let rounded = |position: usize| match position < len {
        true => element(head[position], dtype.real()).map(|x| x.number()),
        false => Ok(Number::Int(0)),
    };
    let head = [rounded(0)?, rounded(1)?];
    let values = match dtype.kind() {
        _ if len < 2 => constant(Scalar::new(dtype, head[0]), &[len], device)?,
        Kind::Float | Kind::Complex => {
            let working = dtype.real().promote(DType::Float32);
            float_progression(head.map(real), len, working, device)?
        }
        _ => {
            let whole = |number| Scalar::new(DType::Int64, number).bytes().try_into();
            let [first, second] = head.map(|number| whole(number).map_or(0, i64::from_le_bytes));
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
    let round = |value| real(Scalar::new(dtype, Number::Float(value)).number());
    let (first, step) = (head[0], round(head[1] - head[0]));
    let position = positions(&[len], device)?;
    let mut values = add(&multiply(&position.astype(dtype)?, step)?, first)?;
    for (at, exact) in (0..).zip(head) {
        if round(f64::from(at) * step + first).to_bits() != exact.to_bits() {
            values = select(&equal(&position, at)?, exact, &values)?;
        }
    }
    Ok(values)
}

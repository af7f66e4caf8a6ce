//! Linear interpolation in a table.

use fusile_ir::{DType, Func, Result, ensure};

use super::searching::{Side, check_vector, searchsorted};
use super::{order, take};
use crate::engine::recorder::unbroken;
use crate::primitives::{gather, map};
use crate::{Array, concatenate, equal, greater, isnan, less, minimum, select};

/// The values at `x` of the straight lines between the points `(xp, fp)`, like `numpy.interp`.
/// `xp` rises. Outside it the value is `left` or `right`, or else that of the nearest point.
///
/// # Errors
/// If `xp` and `fp` are not vectors of one length, or are empty.
pub fn interp(
    x: &Array,
    xp: &Array,
    fp: &Array,
    left: Option<&Array>,
    right: Option<&Array>,
) -> Result<Array> {
    check_table(x, xp, fp)?;
    let dtype = fp.dtype().promote(DType::Float64);
    let (x, xp) = (x.astype(DType::Float64)?, xp.astype(DType::Float64)?);
    let fp = fp.astype(dtype)?;
    let beyond = |given: Option<&Array>, end: isize| match given {
        Some(value) => value.reshape(&[])?.astype(dtype),
        None => fp.slice_axis(0, end),
    };
    unbroken(x.device(), || {
        let start = searchsorted(&xp.slice_axis(0, 1..)?, &x, Side::Right)?;
        let end = minimum(&(&start + 1)?, xp.size() - 1)?;
        let ends = |table: &Array| Ok([gather(table, &start)?, gather(table, &end)?]);
        let xs = ends(&xp)?;
        let mut values = line(&x, &xs, &ends(&fp.real())?)?;
        if dtype.is_complex() {
            let imag = line(&x, &xs, &ends(&fp.imag()?)?)?;
            values = map(Func::Complex, dtype, &[(&values).into(), (&imag).into()])?;
        }
        let below = less(&x, &xp.slice_axis(0, 0)?)?;
        let above = greater(&x, &xp.slice_axis(0, -1)?)?;
        let values = select(&below, &beyond(left, 0)?, &values)?;
        select(&above, &beyond(right, -1)?, &values)
    })
}

/// [`interp`] of a function that repeats every `period`. `xp` may be in any order.
pub fn interp_periodic(x: &Array, xp: &Array, fp: &Array, period: f64) -> Result<Array> {
    ensure!(period != 0.0, Value, "interp: period must not be zero");
    check_table(x, xp, fp)?;
    let period = period.abs();
    let wrap = |x: &Array| &x.astype(DType::Float64)? % period;
    let xp = wrap(xp)?;
    let order = order(&xp, None)?;
    let (xp, fp) = (take(&xp, &order)?, take(fp, &order)?);
    let (last, first) = (
        |x: &Array| x.slice_axis(0, -1..),
        |x: &Array| x.slice_axis(0, ..1),
    );
    let (before, after) = ((&last(&xp)? - period)?, (&first(&xp)? + period)?);
    let xp = concatenate(&[&before, &xp, &after], 0)?;
    let fp = concatenate(&[&last(&fp)?, &fp, &first(&fp)?], 0)?;
    interp(&wrap(x)?, &xp, &fp, None, None)
}

/// The line through two points. Where an end is infinite, it is measured from the other end.
fn line(x: &Array, [x0, x1]: &[Array; 2], [y0, y1]: &[Array; 2]) -> Result<Array> {
    let slope = (&(y1 - y0)? / &(x1 - x0)?)?;
    let from = |x0: &Array, y0: &Array| &(&slope * &(x - x0)?)? + y0;
    let forward = from(x0, y0)?;
    let is_level = (&equal(y0, y1)? & &equal(x, x)?)?;
    let backward = select(&is_level, y0, &from(x1, y1)?)?;
    let between = select(&isnan(&forward)?, &backward, &forward)?;
    select(&equal(x, x0)?, y0, &between)
}

fn check_table(x: &Array, xp: &Array, fp: &Array) -> Result<()> {
    check_vector("interp", xp)?;
    check_vector("interp", fp)?;
    ensure!(
        xp.size() == fp.size() && xp.size() > 0,
        Value,
        "interp: xp and fp must have one length, above zero, but have {} and {}",
        xp.size(),
        fp.size()
    );
    ensure!(
        !x.dtype().is_complex() && !xp.dtype().is_complex(),
        Type,
        "interp: x and xp must be real; only fp may be complex"
    );
    Ok(())
}

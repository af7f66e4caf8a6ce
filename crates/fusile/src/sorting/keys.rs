//! The order that sorts use, as formulas.

use fusile_ir::{DType, Result};

use crate::{Array, equal, greater, greater_equal, isnan, less};

/// Real arrays that order `x`, the least significant first. As in NumPy, complex numbers with NaNs
/// follow all others: those with a NaN imaginary part, then a NaN real part, then both.
pub(super) fn real_keys(x: &Array) -> Result<Vec<Array>> {
    if !x.dtype().is_complex() {
        return Ok(vec![x.clone()]);
    }
    let (real, imag) = (x.real(), x.imag()?);
    let class = (&(&isnan(&real)?.astype(DType::UInt8)? * 2)? + &isnan(&imag)?)?;
    Ok(vec![imag, real, class])
}

/// Whether a sort must put `a` before `b`, which has the same dtype.
pub(super) fn precedes(a: &Array, b: &Array) -> Result<Array> {
    let (a, b) = (real_keys(a)?, real_keys(b)?);
    let refine = |by_the_rest: Array, (a, b): (&Array, &Array)| {
        &real_precedes(a, b)? | &(&by_the_rest & &(!&real_precedes(b, a)?)?)?
    };
    let mut others = a.iter().zip(&b).skip(1);
    others.try_fold(real_precedes(&a[0], &b[0])?, refine)
}

fn real_precedes(a: &Array, b: &Array) -> Result<Array> {
    match a.dtype().is_float() {
        // `a` is a number, and it is not at least `b`.
        true => greater(&equal(a, a)?, &greater_equal(a, b)?),
        false => less(a, b),
    }
}

//! The error function, the normal distribution, and their inverses.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::fits::{ERF, ERFC, ERFINV_CENTRE, ERFINV_FAR, ERFINV_TAIL};
use crate::expand::term::Term;

/// From here on, `erfc` rounds to zero.
const ERFC_VANISHES: f64 = 28.0;

/// `exp(x^2) erfc(x)`, for `x` from 0 to [`ERFC_VANISHES`].
fn scaled_erfc(x: Term<'_>) -> Term<'_> {
    ERFC.at((x - 4.0) / (x + 4.0)) / (1.0 + 2.0 * x)
}

/// `factor * exp(-scale * x^2)`, for `x` below 64 and a power of two as `scale`. A rounded square
/// would cost `x^2` ULP, so `x` is split into a part whose square is exact and a small rest.
fn times_gaussian<'a>(factor: Term<'a>, x: Term<'a>, scale: f64) -> Term<'a> {
    let high = (x * 64.0).rint() * (1.0 / 64.0);
    factor * ((high - x) * (high + x) * scale).exp() * (high * high * -scale).exp()
}

pub(super) fn erf(x: Term<'_>) -> Term<'_> {
    // By 6 the tail is lost beside 1, long before it would be subnormal and slow.
    let size = x.abs().min(6.0);
    let tail = scaled_erfc(size) * (-size * size).exp();
    size.lt(1.0)
        .select(x * ERF.at(x * x), (1.0 - tail).copysign(x))
}

pub(super) fn erfc(x: Term<'_>) -> Term<'_> {
    let size = x.abs().min(ERFC_VANISHES);
    let tail = times_gaussian(scaled_erfc(size), size, 1.0);
    x.eq(0.0).select(1.0, x.lt(0.0).select(2.0 - tail, tail))
}

pub(super) fn ndtr(x: Term<'_>) -> Term<'_> {
    let size = x.abs().min(ERFC_VANISHES * SQRT_2);
    let tail = times_gaussian(0.5 * scaled_erfc(size * FRAC_1_SQRT_2), size, 0.5);
    x.eq(0.0).select(0.5, x.lt(0.0).select(tail, 1.0 - tail))
}

/// `erfinv(x) / x`, given `1 - x^2`. Only that of a probability can be below `exp(-37)`.
fn inverse_ratio(complement: Term<'_>, reaches_far: bool) -> Term<'_> {
    let w = -complement.log();
    let mut tail = ERFINV_TAIL.at(w.log());
    if reaches_far {
        tail = w.lt(37.0).select(tail, ERFINV_FAR.at(w.log()));
    }
    let ratio = w.lt(4.0).select(ERFINV_CENTRE.at(w), tail * w.sqrt());
    complement.eq(0.0).select(f64::INFINITY, ratio)
}

pub(super) fn erfinv(x: Term<'_>) -> Term<'_> {
    x * inverse_ratio((1.0 - x) * (1.0 + x), false)
}

pub(super) fn ndtri(p: Term<'_>) -> Term<'_> {
    (p + p - 1.0) * SQRT_2 * inverse_ratio(4.0 * p * (1.0 - p), true)
}

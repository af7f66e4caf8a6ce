//! Bessel functions: a series in `x^2` near zero, and an asymptotic form beyond.

use super::Fit;
use super::fits::{I0_FAR, I0_NEAR, J0_NEAR, J0_P, J0_Q, J1_NEAR, J1_P, J1_Q};
use crate::expand::term::Term;

const I0_NEAR_END: f64 = 10.0;
const J_NEAR_END: f64 = 6.0;

pub(super) fn i0(x: Term<'_>) -> Term<'_> {
    let (x, square) = (x.abs(), x * x);
    // The exponential overflows a little before the function does.
    let half = (0.5 * x).exp();
    let far = half * (I0_FAR.at(x.recip()) / x.sqrt()) * half;
    x.lt(I0_NEAR_END)
        .select(1.0 + square * I0_NEAR.at(square), far)
}

/// Hankel's form, given `sqrt(2)` times the cosine and sine of its phase.
fn hankel<'a>(x: Term<'a>, [p, q]: [&Fit; 2], cosine: Term<'a>, sine: Term<'a>) -> Term<'a> {
    let v = x.recip() * x.recip();
    (p.at(v) * cosine - q.at(v) * x.recip() * sine) / x.sqrt()
}

pub(super) fn j0(x: Term<'_>) -> Term<'_> {
    let (x, square) = (x.abs(), x * x);
    let far = hankel(x, [&J0_P, &J0_Q], x.cos() + x.sin(), x.sin() - x.cos());
    x.lt(J_NEAR_END)
        .select(1.0 + square * J0_NEAR.at(square), far)
}

pub(super) fn j1(x: Term<'_>) -> Term<'_> {
    let (size, square) = (x.abs(), x * x);
    let (sin, cos) = (size.sin(), size.cos());
    let far = hankel(size, [&J1_P, &J1_Q], sin - cos, -(sin + cos)) * x.signed(1.0);
    size.lt(J_NEAR_END).select(x * J1_NEAR.at(square), far)
}

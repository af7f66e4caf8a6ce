//! The inverse circular and hyperbolic functions.
//!
//! Kahan's formulas ("Branch cuts for complex elementary functions", 1987) build them from
//! `sqrt(1 - z)` and `sqrt(1 + z)`, whose signed zeros put each cut on the right side.

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::Complex;
use crate::expand::term::Term;

/// Beyond this, 1 is lost beside `z` even in float64, and below it no square overflows float32.
const FAR: f64 = (1u64 << 60) as f64;

/// Below this, a square is lost beside 1 even in float64.
const TINY: f64 = 1.0 / (1 << 30) as f64;

impl<'a> Complex<'a> {
    /// `sqrt(1 - z)` and `sqrt(1 + z)`.
    fn roots(self) -> (Self, Self) {
        let Self { re: x, im: y } = self;
        (Self::new(1.0 - x, -y).sqrt(), Self::new(1.0 + x, y).sqrt())
    }

    /// The imaginary part of `asin`, and of `acos` but for its sign.
    fn asin_height(self) -> Term<'a> {
        let (minus, plus) = self.roots();
        let near = (minus.re * plus.im - minus.im * plus.re).asinh();
        let far = (self.log_abs() + LN_2).copysign(self.im);
        self.exceeds(FAR).select(far, near)
    }

    pub(super) fn asin(self) -> Self {
        let (x, (minus, plus)) = (self.re, self.roots());
        let near = minus.re * plus.re - minus.im * plus.im;
        let re = x.atan2(self.exceeds(FAR).select(self.im.abs(), near));
        Self::new(x.eq(0.0).select(x, re), self.asin_height())
    }

    pub(super) fn acos(self) -> Self {
        let (x, (minus, plus)) = (self.re, self.roots());
        let (near, far) = (2.0 * minus.re.atan2(plus.re), self.im.abs().atan2(x));
        let re = self.exceeds(FAR).select(far, near);
        Self::new(x.eq(0.0).select(FRAC_PI_2, re), -self.asin_height())
    }

    pub(super) fn acosh(self) -> Self {
        let acos = self.acos();
        Self::new(acos.im.abs(), acos.re.copysign(self.im))
    }

    pub(super) fn atanh(self) -> Self {
        let (x, y, modulus) = (self.re.abs(), self.im, self.abs());
        let gap = 1.0 - x;
        let usual = 0.25 * (4.0 * x / (gap * gap + y * y)).log1p();
        let at_pole = 0.5 * (LN_2 - y.abs().log());
        let near = Self::new(
            (gap.eq(0.0) & y.abs().lt(TINY)).select(at_pole, usual),
            0.5 * (y + y).atan2(gap * (1.0 + x) - y * y),
        );
        let far = Self::new(
            modulus.is_infinite().select(0.0, x / modulus / modulus),
            (y.is_nan() | modulus.is_nan()).select(f64::NAN, y.signed(FRAC_PI_2)),
        );
        let z = Self::select(self.exceeds(FAR), far, near);
        Self::new(x.eq(0.0).select(x, z.re).copysign(self.re), z.im)
    }
}

//! The exponential, the hyperbolic functions and the logarithm.

use std::f64::consts::{E, LN_2};

use fusile_ir::DType;

use super::Complex;
use crate::expand::term::Term;

/// Beyond this, `tanh` of a real number rounds to 1.
const TANH_SATURATES: f64 = 20.0;

/// Where `base` to the power `x` is about to overflow, its product with a sine need not. This gives
/// an exponent that is smaller there, and the factor that makes up for it.
fn lowered(x: Term<'_>, base: f64) -> (Term<'_>, Term<'_>) {
    // In powers of e. The shift leaves an exponent at which sinh and cosh are exponentials.
    let (limit, shift): (f64, f64) = match x.dtype() {
        DType::Float32 => (88.0, 76.0),
        _ => (709.0, 688.0),
    };
    let shift = (shift / base.ln()).round();
    let is_high = x.gt(limit / base.ln());
    // `E` is rounded, which a high power of it would show.
    let factor = if base == E {
        shift.exp()
    } else {
        base.powf(shift)
    };
    (
        is_high.select(x - shift, x),
        is_high.select(factor, x.constant(1.0)),
    )
}

impl<'a> Complex<'a> {
    /// The imaginary part as an angle. An infinite real part gives zero or infinity whatever the
    /// angle, so there one that has no sine counts as zero.
    fn angle(self) -> Term<'a> {
        let is_lost = self.re.is_infinite().gt(self.im.is_finite());
        is_lost.select(0.0, self.im)
    }

    /// `(along * cos + i * across * sin) * factor` at this number's angle. On the real axis the
    /// result is real, even if `across` is not finite.
    fn rotated(self, along: Term<'a>, across: Term<'a>, factor: Term<'a>) -> Self {
        let im = across * self.angle().sin() * factor;
        Self::new(
            along * self.angle().cos() * factor,
            self.im.eq(0.0).select(self.im, im),
        )
    }

    pub(super) fn exp(self) -> Self {
        let (x, factor) = lowered(self.re, E);
        self.rotated(x.exp(), x.exp(), factor)
    }

    pub(super) fn exp2(self) -> Self {
        let (x, factor) = lowered(self.re, 2.0);
        Self::new(self.re, self.im * LN_2).rotated(x.exp2(), x.exp2(), factor)
    }

    pub(super) fn expm1(self) -> Self {
        let (exp, half_sine) = (self.exp(), (self.im * 0.5).sin());
        let near = self.re.expm1() * self.angle().cos() - 2.0 * half_sine * half_sine;
        // The Array API standard wants a positive zero, as `exp(z) - 1` would give.
        Self::new(
            self.re.abs().lt(1.0).select(near + 0.0, exp.re - 1.0),
            exp.im,
        )
    }

    /// Whether the real part is zero and the angle has no sine: that zero still wins a product.
    fn is_zero_times_nan(self) -> Term<'a> {
        self.re.eq(0.0) & !self.im.is_finite()
    }

    pub(super) fn sinh(self) -> Self {
        let (x, factor) = lowered(self.re.abs(), E);
        let z = self.rotated(x.sinh().copysign(self.re), x.cosh(), factor);
        Self::new(self.is_zero_times_nan().select(self.re, z.re), z.im)
    }

    pub(super) fn cosh(self) -> Self {
        let (x, factor) = lowered(self.re.abs(), E);
        let z = self.rotated(x.cosh(), x.sinh(), factor);
        let im = self.is_zero_times_nan().select(0.0, z.im);
        Self::new(z.re, im * self.re.signed(1.0))
    }

    /// Kahan's formula, whose denominator is a sum of squares and so cannot cancel near a pole.
    pub(super) fn tanh(self) -> Self {
        let (x, tangent) = (self.re, self.angle().tan());
        let secant_squared = 1.0 + tangent * tangent;
        let is_far = x.abs().gt(TANH_SATURATES);
        // Both sides of the fraction are divided by the squared secant, which may be huge.
        let (sinh, sine_cosine) = (x.sinh(), tangent / secant_squared);
        let denominator = secant_squared.recip() + sinh * sinh;
        let near = Self::new(sinh * x.cosh() / denominator, sine_cosine / denominator);
        let one = tangent.is_nan().select(tangent, x.signed(1.0));
        let far = Self::new(one, 4.0 * sine_cosine * (-2.0 * x.abs()).exp());
        let z = Self::select(is_far, far, near);
        Self::new(
            x.eq(0.0).select(x, z.re),
            self.im.eq(0.0).select(self.im, z.im),
        )
    }

    /// The logarithm of the modulus, which is accurate where that is not near 1.
    pub(super) fn log_abs(self) -> Term<'a> {
        let (z, log_factor) = self.rescaled(f64::ln);
        z.abs().log() - log_factor
    }

    /// The logarithm, given `|z|^2 - 1` computed without rounding `|z|`.
    fn log_given(self, excess: Term<'a>) -> Self {
        let is_near_one = excess.gt(-0.5) & excess.lt(3.0);
        let re = is_near_one.select(excess.log1p() * 0.5, self.log_abs());
        Self::new(re, self.im.atan2(self.re))
    }

    pub(super) fn log(self) -> Self {
        let (x, y) = (self.re.abs(), self.im.abs());
        let (larger, smaller) = (x.max(y), x.min(y));
        self.log_given((larger - 1.0) * (larger + 1.0) + smaller * smaller)
    }

    pub(super) fn log1p(self) -> Self {
        let Self { re: x, im: y } = self;
        Self::new(1.0 + x, y).log_given(x * (2.0 + x) + y * y)
    }
}

//! Functions of complex numbers, as formulas on their parts.
//!
//! Arithmetic and order are NumPy's own formulas. The rest are accurate to a few ULP of the
//! result's modulus, and give C99's branch cuts, signed zeros, infinities and NaNs.

mod arithmetic;
mod exponential;
mod inverse;

use std::f64::consts::{LOG2_E, LOG10_E};

use fusile_ir::Func;
use fusile_ir::kernel::{BinaryOp, UnaryOp};

use super::term::Term;

#[derive(Clone, Copy)]
pub(super) struct Complex<'a> {
    pub re: Term<'a>,
    pub im: Term<'a>,
}

impl<'a> From<Term<'a>> for Complex<'a> {
    fn from(z: Term<'a>) -> Self {
        Self::new(z.unary(UnaryOp::Real), z.unary(UnaryOp::Imag))
    }
}

impl<'a> From<Complex<'a>> for Term<'a> {
    fn from(z: Complex<'a>) -> Self {
        z.re.binary(BinaryOp::Complex, z.im)
    }
}

pub(super) fn unary(func: Func, z: Complex<'_>) -> Option<Term<'_>> {
    let result = match func {
        Func::Real => return Some(z.re),
        Func::Imag => return Some(z.im),
        Func::Absolute => return Some(z.abs()),
        Func::IsNan => return Some(z.is_nan()),
        Func::IsInf => return Some(z.re.is_infinite() | z.im.is_infinite()),
        Func::IsFinite => return Some(z.re.is_finite() & z.im.is_finite()),
        Func::Negative => z.map(|part| -part),
        Func::Conjugate => Complex::new(z.re, -z.im),
        Func::Rint => z.map(Term::rint),
        Func::Sign => z.sign(),
        Func::Square => z.square(),
        Func::Reciprocal => z.recip(),
        Func::Sqrt => z.sqrt(),
        Func::Exp => z.exp(),
        Func::Exp2 => z.exp2(),
        Func::Expm1 => z.expm1(),
        Func::Log => z.log(),
        Func::Log2 => z.log().map(|part| part * LOG2_E),
        Func::Log10 => z.log().map(|part| part * LOG10_E),
        Func::Log1p => z.log1p(),
        Func::Sinh => z.sinh(),
        Func::Cosh => z.cosh(),
        Func::Tanh => z.tanh(),
        Func::Arcsin => z.asin(),
        Func::Arccos => z.acos(),
        Func::Arccosh => z.acosh(),
        Func::Arctanh => z.atanh(),
        // Exchanging the parts turns an odd hyperbolic function into its circular one, and back.
        Func::Sin => z.swapped().sinh().swapped(),
        Func::Tan => z.swapped().tanh().swapped(),
        Func::Arcsinh => z.swapped().asin().swapped(),
        Func::Arctan => z.swapped().atanh().swapped(),
        Func::Cos => Complex::new(-z.im, z.re).cosh(),
        _ => return None,
    };
    Some(result.into())
}

pub(super) fn binary<'a>(func: Func, a: Complex<'a>, b: Complex<'a>) -> Option<Term<'a>> {
    let first_if = |condition| Complex::select(condition, a, b).into();
    Some(match func {
        Func::Add => Complex::new(a.re + b.re, a.im + b.im).into(),
        Func::Subtract => Complex::new(a.re - b.re, a.im - b.im).into(),
        Func::Multiply => (a * b).into(),
        Func::Divide => (a / b).into(),
        Func::Power => a.pow(b).into(),
        Func::Equal => a.re.eq(b.re) & a.im.eq(b.im),
        Func::NotEqual => a.re.ne(b.re) | a.im.ne(b.im),
        Func::Less => a.precedes(b, BinaryOp::Lt),
        Func::LessEqual => a.precedes(b, BinaryOp::Le),
        Func::Greater => b.precedes(a, BinaryOp::Lt),
        Func::GreaterEqual => b.precedes(a, BinaryOp::Le),
        Func::Minimum => first_if(a.is_nan() | a.precedes(b, BinaryOp::Le)),
        Func::Maximum => first_if(a.is_nan() | b.precedes(a, BinaryOp::Le)),
        Func::Fmin => first_if(b.is_nan() | a.precedes(b, BinaryOp::Le)),
        Func::Fmax => first_if(b.is_nan() | b.precedes(a, BinaryOp::Le)),
        _ => return None,
    })
}

/// 2^64, which brings any float32 or float64 well away from overflow, or from the subnormals.
const RESCALE: f64 = (1u128 << 64) as f64;

impl<'a> Complex<'a> {
    pub fn new(re: Term<'a>, im: Term<'a>) -> Self {
        Self { re, im }
    }

    pub fn select(condition: Term<'a>, yes: Self, no: Self) -> Self {
        let (re, im) = (
            condition.select(yes.re, no.re),
            condition.select(yes.im, no.im),
        );
        Self::new(re, im)
    }

    /// A literal of this number's dtype.
    fn constant(self, re: f64, im: f64) -> Self {
        Self::new(self.re.constant(re), self.re.constant(im))
    }

    fn map(self, function: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        Self::new(function(self.re), function(self.im))
    }

    fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    fn abs(self) -> Term<'a> {
        self.re.hypot(self.im)
    }

    fn is_zero(self) -> Term<'a> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    fn is_nan(self) -> Term<'a> {
        self.re.is_nan() | self.im.is_nan()
    }

    /// Whether either part is beyond `limit`, even if the other is NaN.
    fn exceeds(self, limit: f64) -> Term<'a> {
        self.re.abs().gt(limit) | self.im.abs().gt(limit)
    }

    /// Ordered by real parts, then by `tie` of imaginary ones. A NaN in any part is unordered.
    fn precedes(self, other: Self, tie: BinaryOp) -> Term<'a> {
        let ordered = !(self.im.is_nan() | other.im.is_nan());
        (self.re.lt(other.re) & ordered) | (self.re.eq(other.re) & self.im.binary(tie, other.im))
    }

    /// The number times a factor that keeps its modulus finite and precise, and `of` that factor.
    fn rescaled(self, of: fn(f64) -> f64) -> (Self, Term<'a>) {
        let (huge, usual) = (self.exceeds(RESCALE), self.exceeds(1.0 / RESCALE));
        let choose = |of: fn(f64) -> f64| {
            let otherwise = usual.select(of(1.0), self.re.constant(of(RESCALE)));
            huge.select(of(1.0 / RESCALE), otherwise)
        };
        let factor = choose(|factor| factor);
        (self.map(|part| part * factor), choose(of))
    }
}

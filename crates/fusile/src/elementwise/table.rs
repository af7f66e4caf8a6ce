//! One line for each ufunc: its name, operands, loops, result and how it is recorded.

use std::f64::consts::PI;

use fusile_ir::{Func, Result};

use super::formulas;
use super::loops::*;
use crate::Array;

/// The dtype of a result, given that of the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gives {
    Same,
    Bool,
    Real,
    Byte,
}

/// What a call records.
#[derive(Clone, Copy)]
pub(super) enum Records {
    /// This function.
    Map(Func),
    /// This function of the operands' truth values.
    Logic(Func),
    /// This comparison, which is exact for integers of any dtype and size.
    Compare(Func),
    /// This function, in float32 if all operands are, and otherwise in float64, as in SciPy.
    Special(Func),
    /// A product with this factor.
    Scale(f64),
    /// What this makes of the operands, in the loop's dtype.
    Formula(fn(&[Array]) -> Result<Array>),
    /// Only the cast to the loop's dtype.
    Nothing,
}

pub(super) struct Row {
    pub name: &'static str,
    pub inputs: usize,
    pub loops: Loops,
    pub gives: Gives,
    pub records: Records,
}

macro_rules! ufuncs {
    ($(mod $module:ident like $reference:literal {$(
        $(#[$doc:meta])*
        $ufunc:ident $name:ident($($operand:ident),*): $loops:ident -> $gives:ident = $records:expr;
    )*})*) => {
        /// One of NumPy's or SciPy's universal functions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Ufunc {
            $($($(#[$doc])* $ufunc,)*)*
        }

        impl Ufunc {
            /// Every ufunc.
            pub const ALL: &[Ufunc] = &[$($(Self::$ufunc,)*)*];

            #[inline]
            pub(super) const fn row(self) -> &'static Row {
                use Records::*;
                const ROWS: &[Row] = &[$($(Row {
                    name: stringify!($name),
                    inputs: [$(stringify!($operand)),*].len(),
                    loops: $loops,
                    gives: Gives::$gives,
                    records: $records,
                },)*)*];
                &ROWS[self as usize]
            }
        }

        $(pub(crate) mod $module {
            use super::Ufunc;
            use crate::{Array, Operand, Result};

            $(
                $(#[$doc])*
                #[doc = concat!("\nLike `", $reference, ".", stringify!($name), "`.\n\n# Errors")]
                /// If it has no loop for the dtypes, or the operands do not go together.
                pub fn $name<'a>($($operand: impl Into<Operand<'a>>),*) -> Result<Array> {
                    Ufunc::$ufunc.call(&[$($operand.into()),*])
                }
            )*
        })*
    };
}

ufuncs! {
    mod functions like "numpy" {
        /// `a + b`.
        Add add(a, b): ANY -> Same = Map(Func::Add);
        /// `a - b`.
        Subtract subtract(a, b): NUMBERS -> Same = Map(Func::Subtract);
        /// `a * b`.
        Multiply multiply(a, b): ANY -> Same = Map(Func::Multiply);
        /// `a / b`, which is float64 for integers.
        Divide divide(a, b): INEXACT -> Same = Map(Func::Divide);
        /// `a / b`, rounded down. An integer divided by zero is zero.
        FloorDivide floor_divide(a, b): REALS -> Same = Map(Func::FloorDivide);
        /// What [`floor_divide`](crate::floor_divide) leaves, with the sign of `b`.
        Remainder remainder(a, b): REALS -> Same = Map(Func::Remainder);
        /// What a division toward zero leaves, with the sign of `a`.
        Fmod fmod(a, b): REALS -> Same = Map(Func::Fmod);
        /// `base` to the power `exponent`.
        Power power(base, exponent): NUMBERS -> Same = Map(Func::Power);
        /// `base` to the power `exponent`, in double precision.
        FloatPower float_power(base, exponent): DOUBLES -> Same = Map(Func::Power);
        /// `-x`.
        Negative negative(x): NUMBERS -> Same = Map(Func::Negative);
        /// `+x`: a copy.
        Positive positive(x): NUMBERS -> Same = Nothing;
        /// The distance from zero.
        Absolute absolute(x): ANY -> Real = Map(Func::Absolute);
        /// The distance from zero, as a float.
        Fabs fabs(x): FLOATS -> Same = Map(Func::Absolute);
        /// `x / |x|`, or zero at zero.
        Sign sign(x): NUMBERS -> Same = Map(Func::Sign);
        /// 0 below zero, `at_zero` there, and 1 above.
        Heaviside heaviside(x, at_zero): FLOATS -> Same = Formula(formulas::step);
        /// The greatest common divisor. It is computed at the call.
        Gcd gcd(a, b): INTEGERS -> Same = Formula(formulas::common_divisor);
        /// The least common multiple. It is computed at the call.
        Lcm lcm(a, b): INTEGERS -> Same = Formula(formulas::common_multiple);
        /// The complex conjugate.
        Conjugate conjugate(x): NUMBERS -> Same = Map(Func::Conjugate);
        /// `x * x`.
        Square square(x): NUMBERS -> Same = Map(Func::Square);
        /// `1 / x`, toward zero for integers.
        Reciprocal reciprocal(x): NUMBERS -> Same = Map(Func::Reciprocal);
        /// The square root.
        Sqrt sqrt(x): INEXACT -> Same = Map(Func::Sqrt);
        /// The cube root.
        Cbrt cbrt(x): FLOATS -> Same = Map(Func::Cbrt);
        /// `sqrt(a * a + b * b)`, without overflow on the way.
        Hypot hypot(a, b): FLOATS -> Same = Map(Func::Hypot);

        /// e to the power `x`.
        Exp exp(x): INEXACT -> Same = Map(Func::Exp);
        /// 2 to the power `x`.
        Exp2 exp2(x): INEXACT -> Same = Map(Func::Exp2);
        /// `exp(x) - 1`, accurate near zero.
        Expm1 expm1(x): INEXACT -> Same = Map(Func::Expm1);
        /// The natural logarithm.
        Log log(x): INEXACT -> Same = Map(Func::Log);
        /// The logarithm to base 2.
        Log2 log2(x): INEXACT -> Same = Map(Func::Log2);
        /// The logarithm to base 10.
        Log10 log10(x): INEXACT -> Same = Map(Func::Log10);
        /// `log(1 + x)`, accurate near zero.
        Log1p log1p(x): INEXACT -> Same = Map(Func::Log1p);
        /// `log(exp(a) + exp(b))`, without overflow on the way.
        LogAddExp logaddexp(a, b): FLOATS -> Same = Map(Func::LogAddExp);
        /// `log2(2 ** a + 2 ** b)`, without overflow on the way.
        LogAddExp2 logaddexp2(a, b): FLOATS -> Same = Formula(formulas::log2_of_sum);

        /// The sine.
        Sin sin(x): INEXACT -> Same = Map(Func::Sin);
        /// The cosine.
        Cos cos(x): INEXACT -> Same = Map(Func::Cos);
        /// The tangent.
        Tan tan(x): INEXACT -> Same = Map(Func::Tan);
        /// The inverse sine.
        Arcsin arcsin(x): INEXACT -> Same = Map(Func::Arcsin);
        /// The inverse cosine.
        Arccos arccos(x): INEXACT -> Same = Map(Func::Arccos);
        /// The inverse tangent.
        Arctan arctan(x): INEXACT -> Same = Map(Func::Arctan);
        /// The angle of the point `(x, y)`.
        Arctan2 arctan2(y, x): FLOATS -> Same = Map(Func::Arctan2);
        /// The hyperbolic sine.
        Sinh sinh(x): INEXACT -> Same = Map(Func::Sinh);
        /// The hyperbolic cosine.
        Cosh cosh(x): INEXACT -> Same = Map(Func::Cosh);
        /// The hyperbolic tangent.
        Tanh tanh(x): INEXACT -> Same = Map(Func::Tanh);
        /// The inverse hyperbolic sine.
        Arcsinh arcsinh(x): INEXACT -> Same = Map(Func::Arcsinh);
        /// The inverse hyperbolic cosine.
        Arccosh arccosh(x): INEXACT -> Same = Map(Func::Arccosh);
        /// The inverse hyperbolic tangent.
        Arctanh arctanh(x): INEXACT -> Same = Map(Func::Arctanh);
        /// Degrees as radians.
        Deg2Rad deg2rad(x): FLOATS -> Same = Scale(PI / 180.0);
        /// Radians as degrees.
        Rad2Deg rad2deg(x): FLOATS -> Same = Scale(180.0 / PI);

        /// The nearest whole number that is not greater.
        Floor floor(x): NOT_COMPLEX -> Same = Map(Func::Floor);
        /// The nearest whole number that is not less.
        Ceil ceil(x): NOT_COMPLEX -> Same = Map(Func::Ceil);
        /// The nearest whole number toward zero.
        Trunc trunc(x): NOT_COMPLEX -> Same = Map(Func::Trunc);
        /// The nearest whole number, with ties to even.
        Rint rint(x): INEXACT -> Same = Map(Func::Rint);
        /// The size of `a` with the sign of `b`.
        CopySign copysign(a, b): FLOATS -> Same = Map(Func::CopySign);
        /// The float next to `a` on the way to `b`.
        NextAfter nextafter(a, b): FLOATS -> Same = Map(Func::NextAfter);
        /// The step to the next float away from zero.
        Spacing spacing(x): FLOATS -> Same = Formula(formulas::gap);
        /// Whether the sign bit is set.
        SignBit signbit(x): FLOATS -> Bool = Map(Func::SignBit);
        /// Whether it is NaN.
        IsNan isnan(x): ANY -> Bool = Map(Func::IsNan);
        /// Whether it is infinite.
        IsInf isinf(x): ANY -> Bool = Map(Func::IsInf);
        /// Whether it is neither infinite nor NaN.
        IsFinite isfinite(x): ANY -> Bool = Map(Func::IsFinite);

        /// The lesser, or NaN if either is.
        Minimum minimum(a, b): ANY -> Same = Map(Func::Minimum);
        /// The greater, or NaN if either is.
        Maximum maximum(a, b): ANY -> Same = Map(Func::Maximum);
        /// The lesser, ignoring a NaN.
        Fmin fmin(a, b): ANY -> Same = Map(Func::Fmin);
        /// The greater, ignoring a NaN.
        Fmax fmax(a, b): ANY -> Same = Map(Func::Fmax);
        /// `a == b`.
        Equal equal(a, b): ANY -> Bool = Compare(Func::Equal);
        /// `a != b`.
        NotEqual not_equal(a, b): ANY -> Bool = Compare(Func::NotEqual);
        /// `a < b`.
        Less less(a, b): ANY -> Bool = Compare(Func::Less);
        /// `a <= b`.
        LessEqual less_equal(a, b): ANY -> Bool = Compare(Func::LessEqual);
        /// `a > b`.
        Greater greater(a, b): ANY -> Bool = Compare(Func::Greater);
        /// `a >= b`.
        GreaterEqual greater_equal(a, b): ANY -> Bool = Compare(Func::GreaterEqual);

        /// Whether neither is zero.
        LogicalAnd logical_and(a, b): ANY -> Bool = Logic(Func::BitwiseAnd);
        /// Whether either is not zero.
        LogicalOr logical_or(a, b): ANY -> Bool = Logic(Func::BitwiseOr);
        /// Whether exactly one is not zero.
        LogicalXor logical_xor(a, b): ANY -> Bool = Logic(Func::BitwiseXor);
        /// Whether it is zero.
        LogicalNot logical_not(x): ANY -> Bool = Logic(Func::Invert);
        /// `a & b`.
        BitwiseAnd bitwise_and(a, b): BITS -> Same = Map(Func::BitwiseAnd);
        /// `a | b`.
        BitwiseOr bitwise_or(a, b): BITS -> Same = Map(Func::BitwiseOr);
        /// `a ^ b`.
        BitwiseXor bitwise_xor(a, b): BITS -> Same = Map(Func::BitwiseXor);
        /// Every bit flipped.
        Invert invert(x): BITS -> Same = Map(Func::Invert);
        /// `x << count`.
        LeftShift left_shift(x, count): INTEGERS -> Same = Map(Func::LeftShift);
        /// `x >> count`.
        RightShift right_shift(x, count): INTEGERS -> Same = Map(Func::RightShift);
        /// How many bits of `|x|` are set, as uint8.
        BitwiseCount bitwise_count(x): INTEGERS -> Byte = Formula(formulas::set_bits);
    }

    mod special like "scipy.special" {
        /// The error function.
        Erf erf(x): WIDE_FLOATS -> Same = Special(Func::Erf);
        /// `1 - erf(x)`, accurate where it is small.
        Erfc erfc(x): WIDE_FLOATS -> Same = Special(Func::Erfc);
        /// The inverse of the error function.
        ErfInv erfinv(x): WIDE_FLOATS -> Same = Special(Func::ErfInv);
        /// The probability that a standard normal value is below `x`.
        Ndtr ndtr(x): WIDE_FLOATS -> Same = Special(Func::Ndtr);
        /// The standard normal value with probability `p` below it.
        Ndtri ndtri(p): WIDE_FLOATS -> Same = Special(Func::Ndtri);
        /// The gamma function.
        Gamma gamma(x): WIDE_FLOATS -> Same = Special(Func::Gamma);
        /// The logarithm of the gamma function's size.
        GammaLn gammaln(x): WIDE_FLOATS -> Same = Special(Func::GammaLn);
        /// The derivative of the logarithm of the gamma function.
        Digamma digamma(x): WIDE_FLOATS -> Same = Special(Func::Digamma);
        /// The logistic function, `1 / (1 + exp(-x))`.
        Expit expit(x): WIDE_FLOATS -> Same = Special(Func::Expit);
        /// `log(p / (1 - p))`.
        Logit logit(p): WIDE_FLOATS -> Same = Special(Func::Logit);
        /// `x * log(y)`, which is zero where `x` is.
        XLogY xlogy(x, y): WIDE_FLOATS -> Same = Special(Func::XLogY);
        /// The modified Bessel function of order 0.
        I0 i0(x): WIDE_FLOATS -> Same = Special(Func::I0);
        /// The Bessel function of the first kind and order 0.
        J0 j0(x): WIDE_FLOATS -> Same = Special(Func::J0);
        /// The Bessel function of the first kind and order 1.
        J1 j1(x): WIDE_FLOATS -> Same = Special(Func::J1);
    }
}

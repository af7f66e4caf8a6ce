//! The arithmetic that devices implement. "Float" here means float32 or float64.
//!
//! `Add`, `Sub`, `Mul`, `Div`, `Recip` and `Sqrt` are correctly rounded and never contracted, and
//! subnormals are kept. Other float functions follow C99 and stay within 4 ULP. A result does not
//! depend on where its element lies in a block. Integers wrap, and nothing traps.

use crate::{DType, Kind, Number, Scalar};

/// A function of one value. Those without a note take and give a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum UnaryOp {
    /// Floats and integers.
    Neg,
    /// Floats and signed integers.
    Abs,
    /// Bitwise on integers, logical on bool.
    Not,
    /// A complex value's real part.
    Real,
    /// A complex value's imaginary part.
    Imag,
    Recip,
    Sqrt,
    Cbrt,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Rint,
}

impl UnaryOp {
    /// The result's dtype, if the operand's is allowed.
    pub fn result(self, operand: DType) -> Option<DType> {
        let allowed = match self {
            Self::Neg => is_float(operand) || operand.is_integer(),
            Self::Abs => is_float(operand) || operand.kind() == Kind::Signed,
            Self::Not => operand.kind() <= Kind::Signed,
            Self::Real | Self::Imag => operand.is_complex(),
            _ => is_float(operand),
        };
        allowed.then_some(operand.real())
    }
}

/// A function of two values of one dtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// Floats and integers.
    Add,
    /// Floats and integers.
    Sub,
    /// Floats and integers.
    Mul,
    /// Floats, and integers toward zero, where `x / 0` is 0 and `MIN / -1` is `MIN`.
    Div,
    /// C's `fmod` and `%`, where the integers `x % 0` and `x % -1` are 0.
    Rem,
    /// Floats and integers. A negative integer exponent gives the exact power, truncated toward
    /// zero, or 0 if the base is 0.
    Pow,
    /// Floats and integers. NaN if either is NaN; either zero if they are zeros of both signs.
    Min,
    /// Like `Min`.
    Max,
    /// Floats.
    Atan2,
    /// Floats.
    Hypot,
    /// Floats.
    CopySign,
    /// Integers and bool.
    And,
    /// Integers and bool.
    Or,
    /// Integers and bool.
    Xor,
    /// Integers. A count that is negative or not below the width gives 0.
    Shl,
    /// Integers. A count that is negative or not below the width gives 0, or -1 from a negative.
    Shr,
    /// Floats, integers and bool, giving bool.
    Eq,
    /// Like `Eq`.
    Ne,
    /// Like `Eq`.
    Lt,
    /// Like `Eq`.
    Le,
    /// Two floats, as the parts of a complex value.
    Complex,
}

impl BinaryOp {
    /// The result's dtype, if the operands' is allowed.
    pub fn result(self, operand: DType) -> Option<DType> {
        use BinaryOp::*;
        let (float, integer) = (is_float(operand), operand.is_integer());
        let boolean = operand == DType::Bool;
        match self {
            Add | Sub | Mul | Div | Rem | Pow | Min | Max => (float || integer).then_some(operand),
            Atan2 | Hypot | CopySign => float.then_some(operand),
            And | Or | Xor => (integer || boolean).then_some(operand),
            Shl | Shr => integer.then_some(operand),
            Eq | Ne | Lt | Le => (float || integer || boolean).then_some(DType::Bool),
            Complex => float.then(|| operand.promote(DType::Complex64)),
        }
    }
}

/// How a reduction combines values. The order is tree-like, so that a float sum is as accurate as
/// NumPy's pairwise one, and the same in every run on a device, whatever the thread count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    /// Floats and integers. In a graph, complex values too.
    Sum,
    /// Floats, integers and complex values.
    Prod,
    /// Floats, where NaN wins, integers, and bool, where it is `all`.
    Min,
    /// Floats, where NaN wins, integers, and bool, where it is `any`.
    Max,
}

impl ReduceOp {
    /// NumPy's name for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Prod => "prod",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    /// Whether a kernel may reduce values of this dtype.
    pub fn accepts(self, dtype: DType) -> bool {
        let special = match self {
            Self::Sum => false,
            Self::Prod => dtype.is_complex(),
            Self::Min | Self::Max => dtype == DType::Bool,
        };
        special || is_float(dtype) || dtype.is_integer()
    }

    /// The result of reducing nothing.
    pub fn identity(self, dtype: DType) -> Scalar {
        let bits = 8 * dtype.size() as u32;
        let number = match (self, dtype.kind()) {
            (Self::Sum, _) | (Self::Max, Kind::Bool | Kind::Unsigned) => Number::Int(0),
            (Self::Prod, _) => Number::Int(1),
            (Self::Min, Kind::Bool | Kind::Unsigned) => Number::Int(-1),
            (Self::Min, Kind::Signed) => Number::Int((1 << (bits - 1)) - 1),
            (Self::Max, Kind::Signed) => Number::Int(-(1 << (bits - 1))),
            (Self::Min, _) => Number::Float(f64::INFINITY),
            (Self::Max, _) => Number::Float(f64::NEG_INFINITY),
        };
        Scalar::new(dtype, number)
    }
}

pub(super) fn is_float(dtype: DType) -> bool {
    matches!(dtype, DType::Float32 | DType::Float64)
}

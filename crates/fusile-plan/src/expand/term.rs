//! A kernel's value with operators and methods, so that formulas read as formulas.

use std::cell::RefCell;
use std::ops;

use fusile_ir::kernel::{BinaryOp, Expr, UnaryOp, Value};
use fusile_ir::{DType, Number};

use crate::code::Code;

/// A value in the code that is being built. Each operation on it adds an instruction.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    code: &'a RefCell<Code>,
    value: Value,
}

/// A second operand: a term, or a number, which takes the first operand's dtype.
pub(super) trait Beside<'a>: Copy {
    fn beside(self, first: Term<'a>) -> Term<'a>;
}

impl<'a> Beside<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Beside<'a> for f64 {
    fn beside(self, first: Term<'a>) -> Term<'a> {
        first.constant(self)
    }
}

impl<'a> Beside<'a> for u64 {
    fn beside(self, first: Term<'a>) -> Term<'a> {
        first.build(|code| code.literal(code.dtype(first.value), Number::Int(self.into())))
    }
}

macro_rules! unary_methods {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.unary(UnaryOp::$op)
        }
    )*};
}

macro_rules! binary_methods {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self, other: impl Beside<'a>) -> Self {
            self.binary(BinaryOp::$op, other.beside(self))
        }
    )*};
}

impl<'a> Term<'a> {
    pub fn new(code: &'a RefCell<Code>, value: Value) -> Self {
        Self { code, value }
    }

    pub fn value(self) -> Value {
        self.value
    }

    pub fn dtype(self) -> DType {
        self.code.borrow().dtype(self.value)
    }

    fn build(self, add: impl FnOnce(&mut Code) -> Value) -> Self {
        Self::new(self.code, add(&mut self.code.borrow_mut()))
    }

    /// Another value in the same code.
    pub fn push(self, dtype: DType, expr: Expr) -> Self {
        self.build(|code| code.push(dtype, expr))
    }

    /// A literal of this term's dtype.
    pub fn constant(self, number: f64) -> Self {
        self.build(|code| code.literal(code.dtype(self.value), Number::Float(number)))
    }

    /// A boolean literal.
    pub fn truth(self, holds: bool) -> Self {
        self.build(|code| code.literal(DType::Bool, Number::Bool(holds)))
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        self.build(|code| code.unary(op, self.value))
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        self.build(|code| code.binary(op, self.value, other.value))
    }

    /// `yes` where this boolean is true, and `no` elsewhere.
    pub fn select(self, yes: impl Beside<'a>, no: Self) -> Self {
        let choice = Expr::Select(self.value, yes.beside(no).value, no.value);
        self.push(no.dtype(), choice)
    }

    unary_methods!(
        abs Abs, recip Recip, sqrt Sqrt, floor Floor, rint Rint, exp Exp, exp2 Exp2, expm1 Expm1,
        log Log, log1p Log1p, sin Sin, cos Cos, tan Tan, sinh Sinh, cosh Cosh, asinh Asinh
    );
    binary_methods!(
        min Min, max Max, pow Pow, atan2 Atan2, hypot Hypot, copysign CopySign, eq Eq, ne Ne, lt Lt, le Le
    );

    pub fn gt(self, other: impl Beside<'a>) -> Self {
        other.beside(self).lt(self)
    }

    pub fn ge(self, other: impl Beside<'a>) -> Self {
        other.beside(self).le(self)
    }

    /// The given size, with the sign of this float.
    pub fn signed(self, size: f64) -> Self {
        self.constant(size).copysign(self)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Beside<'a>> ops::$operator<T> for Term<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(BinaryOp::$op, other.beside(self))
            }
        }

        impl<'a> ops::$operator<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                other.constant(self).binary(BinaryOp::$op, other)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr
);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Neg)
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(UnaryOp::Not)
    }
}

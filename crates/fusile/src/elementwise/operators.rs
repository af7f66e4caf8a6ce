//! Rust's operators on `&Array`. Each gives a `Result`, since shapes and dtypes may not agree:
//! `(&(&a * 2.0)? + &b)?`. `/` and `%` are Python's: true division, and the divisor's sign.

use std::ops;

use super::{Operand, Ufunc};
use crate::{Array, Result};

macro_rules! binary {
    ($($operator:ident $method:ident $ufunc:ident,)*) => {$(
        impl<'a, T: Into<Operand<'a>>> ops::$operator<T> for &'a Array {
            type Output = Result<Array>;

            fn $method(self, other: T) -> Result<Array> {
                Ufunc::$ufunc.call(&[self.into(), other.into()])
            }
        }
        binary!(i64, $operator $method $ufunc);
        binary!(f64, $operator $method $ufunc);
    )*};
    ($number:ty, $operator:ident $method:ident $ufunc:ident) => {
        impl ops::$operator<&Array> for $number {
            type Output = Result<Array>;

            fn $method(self, other: &Array) -> Result<Array> {
                Ufunc::$ufunc.call(&[self.into(), other.into()])
            }
        }
    };
}

binary! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Remainder,
    BitAnd bitand BitwiseAnd,
    BitOr bitor BitwiseOr,
    BitXor bitxor BitwiseXor,
    Shl shl LeftShift,
    Shr shr RightShift,
}

impl ops::Neg for &Array {
    type Output = Result<Array>;

    fn neg(self) -> Result<Array> {
        Ufunc::Negative.call(&[self.into()])
    }
}

impl ops::Not for &Array {
    type Output = Result<Array>;

    fn not(self) -> Result<Array> {
        Ufunc::Invert.call(&[self.into()])
    }
}

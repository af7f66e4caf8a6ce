//! Conversions between any two dtypes, with the results that NumPy gives on x86-64.

use fusile_ir::kernel::Expr;
use fusile_ir::{DType, Kind};

use super::complex::Complex;
use super::term::Term;

/// The least float that is too large for an int64.
const INT64_END: f64 = -(i64::MIN as f64);

impl Term<'_> {
    pub fn cast(self, to: DType) -> Self {
        let from = self.dtype();
        match (from.kind(), to.kind()) {
            _ if from == to => self,
            (Kind::Complex, kind) => {
                let Complex { re, im } = self.into();
                match kind {
                    Kind::Bool => re.cast(to) | im.cast(to),
                    Kind::Complex => Complex::new(re.cast(to.real()), im.cast(to.real())).into(),
                    _ => re.cast(to),
                }
            }
            (_, Kind::Complex) => {
                let re = self.cast(to.real());
                Complex::new(re, re.constant(0.0)).into()
            }
            (_, Kind::Bool) => self.widened().ne(0.0),
            (Kind::Float, Kind::Signed | Kind::Unsigned) => self.widened().truncated(to),
            (Kind::Float, _) => self.converted(to),
            // An integer that float32 rounds is infinite in float16, so nothing rounds twice.
            _ if to == DType::Float16 => self.converted(DType::Float32).converted(to),
            _ => self.converted(to),
        }
    }

    /// The value in a dtype that devices compute in: float32 for float16.
    pub fn widened(self) -> Self {
        match self.dtype() {
            DType::Float16 => self.converted(DType::Float32),
            _ => self,
        }
    }

    /// A float's bits, as a signed integer.
    pub fn bits(self) -> Self {
        self.reinterpreted(match self.dtype() {
            DType::Float16 => DType::Int16,
            DType::Float32 => DType::Int32,
            _ => DType::Int64,
        })
    }

    pub fn reinterpreted(self, to: DType) -> Self {
        self.push(to, Expr::Bitcast(self.value()))
    }

    fn converted(self, to: DType) -> Self {
        self.push(to, Expr::Cast(self.value()))
    }

    /// A float as an integer. It passes through a signed one, so a negative value wraps.
    fn truncated(self, to: DType) -> Self {
        match to {
            DType::UInt64 => {
                // Subtracting 2^64 is exact here, and leaves the bits that the wrap restores.
                let wrapped = self.ge(INT64_END).select(self - 2.0 * INT64_END, self);
                wrapped.converted(DType::Int64).cast(to)
            }
            DType::Int64 | DType::UInt32 => self.converted(DType::Int64).cast(to),
            _ => self.converted(DType::Int32).cast(to),
        }
    }
}

//! Single values on the host.

use half::f16;
use num_complex::Complex;

use crate::{DType, Element, Kind};

/// A number without a dtype, like Python's `bool`, `int`, `float` and `complex`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Number {
    Bool(bool),
    Int(i128),
    Float(f64),
    Complex(Complex<f64>),
}

impl Number {
    /// The nearest complex number.
    pub fn to_complex(self) -> Complex<f64> {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)).into(),
            Self::Int(value) => (value as f64).into(),
            Self::Float(value) => value.into(),
            Self::Complex(value) => value,
        }
    }
}

/// One element of a known dtype. Two are equal when their bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    dtype: DType,
    bytes: [u8; 16],
}

impl Scalar {
    /// Converts as a C cast does: integers wrap, floats round, and imaginary parts are dropped.
    #[inline]
    pub fn new(dtype: DType, number: Number) -> Self {
        if dtype.is_integer() {
            let whole = match number {
                Number::Int(value) => value,
                other => other.to_complex().re as i128,
            };
            return Self::from_bytes(dtype, &whole.to_le_bytes());
        }
        let value = number.to_complex();
        match dtype {
            DType::Bool => Self::from(value.re != 0.0 || value.im != 0.0),
            DType::Float16 => Self::from(nearest_f16(value.re)),
            DType::Float32 => Self::from(value.re as f32),
            DType::Float64 => Self::from(value.re),
            DType::Complex64 => Self::from(Complex::new(value.re as f32, value.im as f32)),
            _ => Self::from(value),
        }
    }

    /// The element at the start of `bytes`.
    ///
    /// # Panics
    /// If `bytes` is shorter than one element.
    #[inline]
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let mut padded = [0; 16];
        padded[..dtype.size()].copy_from_slice(&bytes[..dtype.size()]);
        Self {
            dtype,
            bytes: padded,
        }
    }

    /// The dtype.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The element as it lies in memory.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.dtype.size()]
    }

    /// The exact value.
    pub fn number(&self) -> Number {
        let bits = u128::from_le_bytes(self.bytes);
        let spare = 128 - 8 * self.dtype.size();
        let float = |bits: u128| match self.dtype.real() {
            DType::Float16 => f16::from_bits(bits as u16).to_f64(),
            DType::Float32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        };
        match self.dtype.kind() {
            Kind::Bool => Number::Bool(bits != 0),
            Kind::Unsigned => Number::Int(bits as i128),
            Kind::Signed => Number::Int((bits << spare) as i128 >> spare),
            Kind::Float => Number::Float(float(bits)),
            Kind::Complex => Number::Complex(Complex::new(
                float(bits),
                float(bits >> (4 * self.dtype.size())),
            )),
        }
    }
}

impl<T: Element> From<T> for Scalar {
    #[inline]
    fn from(value: T) -> Self {
        Self::from_bytes(T::DTYPE, bytemuck::bytes_of(&value))
    }
}

/// `f16::from_f64` may round twice. Rounding to an odd float32 first makes the second one exact.
fn nearest_f16(value: f64) -> f16 {
    let near = value as f32;
    let inexact = near.is_finite() && f64::from(near) != value;
    let toward_zero = near.to_bits() - u32::from(inexact && f64::from(near).abs() > value.abs());
    f16::from_f32(f32::from_bits(toward_zero | u32::from(inexact)))
}

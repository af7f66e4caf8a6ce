//! The compiled loops that steps call. They know nothing of kernels or tiles.
//!
//! Most are plain Rust that the compiler vectorises, once for each instruction set, and the one for
//! this processor is chosen when a kernel is prepared. The rest use explicit vectors, from [`pack`].

/// Evaluates `$body` with `$name` as the type listed for `$key`, and `$otherwise` if none is.
macro_rules! with_type {
    ($key:expr, $name:ident in [$($pattern:pat => $type:ty),*], $body:expr, $otherwise:expr) => {
        match $key {
            $($pattern => {
                type $name = $type;
                $body
            })*
            _ => $otherwise,
        }
    };
}

/// `Some($body)` if the dtype belongs to the family, with `$name` as its Rust type.
macro_rules! for_family {
    (float $dtype:expr, $name:ident => $body:expr) => {
        with_type!($dtype, $name in [DType::Float32 => f32, DType::Float64 => f64], Some($body), None)
    };
    // Bool is the integers 0 and 1.
    (integer $dtype:expr, $name:ident => $body:expr) => {
        with_type!($dtype, $name in [
            DType::Int8 => i8, DType::Int16 => i16, DType::Int32 => i32, DType::Int64 => i64,
            DType::UInt8 | DType::Bool => u8, DType::UInt16 => u16, DType::UInt32 => u32,
            DType::UInt64 => u64
        ], Some($body), None)
    };
    // For work that does not depend on what the bits mean.
    (bits $dtype:expr, $name:ident => $body:expr) => {
        with_type!($dtype.size(), $name in [1 => u8, 2 => u16, 4 => u32, 8 => u64], Some($body), None)
    };
    (any $dtype:expr, $name:ident => $body:expr) => {
        with_type!($dtype.size(), $name in [
            1 => u8, 2 => u16, 4 => u32, 8 => u64, 16 => [u64; 2]
        ], Some($body), None)
    };
}

/// A closure that is sure to be inlined, and so to be compiled for its caller's instruction set.
macro_rules! inlined {
    ($($closure:tt)*) => {
        std::convert::identity(#[inline(always)] $($closure)*)
    };
}
pub(crate) use inlined;

pub mod arithmetic;
pub mod cast;
pub mod division;
pub mod extremes;
mod float;
pub mod fold;
pub mod gather;
mod integer;
pub mod lines;
mod map;
pub mod moves;
mod pack;
mod routine;
pub mod search;
pub mod strip;
pub mod tree;

use fusile_ir::DType;
use fusile_ir::kernel::{BinaryOp, UnaryOp};

pub use float::{clip, complex, sin_cos};
pub use map::Lanes;
pub use routine::Routine;

/// The loop for a function of one value of `dtype`.
pub fn unary(op: UnaryOp, dtype: DType) -> Option<Routine<Lanes>> {
    match dtype.real().is_float() {
        true => for_family!(float dtype.real(), T => float::unary::<T>(op))?,
        false => integer::unary(op, dtype),
    }
}

/// The loop for a function of two values of `dtype`, unless it is [`arithmetic`] on floats.
pub fn binary(op: BinaryOp, dtype: DType) -> Option<Routine<Lanes>> {
    match dtype.is_float() {
        true => for_family!(float dtype, T => float::binary::<T>(op))?,
        false => integer::binary(op, dtype),
    }
}

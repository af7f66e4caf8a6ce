//! The loop for each operation on integers and bool.

use fusile_ir::DType;
use fusile_ir::kernel::{BinaryOp, UnaryOp};

use super::Routine;
use super::map::{self, Lanes};
use crate::math::{Real, pick};

pub fn unary(op: UnaryOp, dtype: DType) -> Option<Routine<Lanes>> {
    match op {
        UnaryOp::Not if dtype == DType::Bool => Some(map::unary(|a: u8| a ^ 1)),
        UnaryOp::Not => for_family!(bits dtype, T => map::unary(|a: T| !a)),
        UnaryOp::Neg => for_family!(bits dtype, T => map::unary(T::wrapping_neg)),
        UnaryOp::Abs => {
            for_family!(bits dtype, T => map::unary(|a: T| a.cast_signed().unsigned_abs()))
        }
        _ => None,
    }
}

pub fn binary(op: BinaryOp, dtype: DType) -> Option<Routine<Lanes>> {
    match op {
        BinaryOp::Add => for_family!(bits dtype, T => map::binary(T::wrapping_add)),
        BinaryOp::Sub => for_family!(bits dtype, T => map::binary(T::wrapping_sub)),
        BinaryOp::Mul => for_family!(bits dtype, T => map::binary(T::wrapping_mul)),
        BinaryOp::And => for_family!(bits dtype, T => map::binary(|a: T, b| a & b)),
        BinaryOp::Or => for_family!(bits dtype, T => map::binary(|a: T, b| a | b)),
        BinaryOp::Xor => for_family!(bits dtype, T => map::binary(|a: T, b| a ^ b)),
        BinaryOp::Eq => for_family!(bits dtype, T => map::binary(|a: T, b| a == b)),
        BinaryOp::Ne => for_family!(bits dtype, T => map::binary(|a: T, b| a != b)),
        BinaryOp::Lt => for_family!(integer dtype, T => map::binary(|a: T, b| a < b)),
        BinaryOp::Le => for_family!(integer dtype, T => map::binary(|a: T, b| a <= b)),
        BinaryOp::Min => for_family!(integer dtype, T => map::binary(T::min)),
        BinaryOp::Max => for_family!(integer dtype, T => map::binary(T::max)),
        BinaryOp::Shl => for_family!(bits dtype, T => map::binary(|a: T, count: T| {
            pick(count < T::BITS as T, a.wrapping_shl(count as _), 0)
        })),
        BinaryOp::Shr => for_family!(integer dtype, T => map::binary(|a: T, count: T| {
            let sign = a >> (T::BITS - 1) >> 1;
            pick((0..T::BITS as T).contains(&count), a.wrapping_shr(count as _), sign)
        })),
        BinaryOp::Div => for_family!(integer dtype, T => map::patched_binary(
            inlined!(|a: T, b: T| small_quotient(a as _, b as _) as T),
            |a, b| is_small(a.into()) & is_small(b.into()),
            |a, b| if b == 0 { 0 } else { a.wrapping_div(b) },
        )),
        BinaryOp::Rem => for_family!(integer dtype, T => map::patched_binary(
            inlined!(|a: T, b: T| {
                let quotient = small_quotient(a as _, b as _) as T;
                pick(b == 0, 0, a.wrapping_sub(quotient.wrapping_mul(b)))
            }),
            |a, b| is_small(a.into()) & is_small(b.into()),
            |a, b| a.checked_rem(b).unwrap_or(0),
        )),
        BinaryOp::Pow => for_family!(integer dtype, T => {
            map::serial_binary(|base: T, exponent: T| power(base.into(), exponent.into()) as T)
        }),
        BinaryOp::Atan2 | BinaryOp::Hypot | BinaryOp::CopySign | BinaryOp::Complex => None,
    }
}

/// Whether [`small_quotient`] takes this operand.
#[inline(always)]
fn is_small(value: i128) -> bool {
    (-1 << 50..1 << 50).contains(&value)
}

/// Divides in float64, which has vector instructions and is exact for small operands.
#[inline(always)]
fn small_quotient(a: i64, b: i64) -> i64 {
    let rounder = f64::ROUNDER.to_bits();
    let float = |value: i64| f64::from_bits(rounder.wrapping_add_signed(value)) - f64::ROUNDER;
    let quotient = (float(a) / float(b)).trunc() + f64::ROUNDER;
    pick(b == 0, 0, quotient.to_bits().wrapping_sub(rounder) as i64)
}

/// The low 64 bits of a power, truncated toward zero if the exponent is negative.
#[inline(always)]
fn power(base: i128, exponent: i128) -> u64 {
    if exponent < 0 && base.abs() != 1 {
        return 0;
    }
    let (mut factor, mut remaining, mut product) =
        (base as u64, exponent.unsigned_abs() as u64, 1u64);
    while remaining != 0 {
        product = product.wrapping_mul(pick(remaining & 1 == 1, factor, 1));
        factor = factor.wrapping_mul(factor);
        remaining >>= 1;
    }
    product
}

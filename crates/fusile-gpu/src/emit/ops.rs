//! Arithmetic in C. Operands are names, and each result is assigned to a variable of its dtype.

use fusile_ir::kernel::{BinaryOp, ReduceOp, UnaryOp};
use fusile_ir::{DType, Kind};

use super::types::{CType, literal};

/// The type in which integers of this dtype wrap. Narrower ones would be promoted to `int`.
fn wrapping(dtype: DType) -> &'static str {
    if dtype.size() == 8 { "u64" } else { "u32" }
}

/// The C99 function with an operation's name.
fn function(op: impl std::fmt::Debug) -> String {
    format!("{op:?}").to_lowercase()
}

pub fn unary(op: UnaryOp, dtype: DType, a: &str) -> String {
    let unsigned = wrapping(dtype);
    match op {
        UnaryOp::Neg if dtype.is_float() => format!("-{a}"),
        UnaryOp::Neg => format!("0 - ({unsigned}){a}"),
        UnaryOp::Abs if dtype.is_float() => format!("fabs({a})"),
        UnaryOp::Abs => format!("{a} < 0 ? 0 - ({unsigned}){a} : ({unsigned}){a}"),
        UnaryOp::Not if dtype == DType::Bool => format!("!{a}"),
        UnaryOp::Not => format!("~{a}"),
        UnaryOp::Real => format!("{a}.re"),
        UnaryOp::Imag => format!("{a}.im"),
        UnaryOp::Recip => format!("({})1 / {a}", CType(dtype)),
        _ => format!("{}({a})", function(op)),
    }
}

pub fn binary(op: BinaryOp, dtype: DType, a: &str, b: &str) -> String {
    use BinaryOp::*;
    let (unsigned, bits) = (wrapping(dtype), 8 * dtype.size());
    let (float, signed) = (dtype.is_float(), dtype.kind() == Kind::Signed);
    let infix = |symbol| format!("{a} {symbol} {b}");
    let arithmetic = |symbol| match float {
        true => infix(symbol),
        false => format!("({unsigned}){a} {symbol} ({unsigned}){b}"),
    };
    let count_fits = format!("({unsigned}){b} < {bits}");
    match op {
        Add => arithmetic("+"),
        Sub => arithmetic("-"),
        Mul => arithmetic("*"),
        Div if float => infix("/"),
        Div if signed => {
            format!("{b} == 0 ? 0 : {b} == -1 ? 0 - ({unsigned}){a} : ({unsigned})({a} / {b})")
        }
        Div => format!("{b} == 0 ? 0 : {a} / {b}"),
        Rem if float => format!("fmod({a}, {b})"),
        Rem if signed => format!("{b} == 0 || {b} == -1 ? 0 : {a} % {b}"),
        Rem => format!("{b} == 0 ? 0 : {a} % {b}"),
        Pow if signed => format!("signed_power({a}, {b})"),
        Pow if !float => format!("unsigned_power({a}, {b})"),
        Min if float => format!("FLOAT_MIN({a}, {b})"),
        Max if float => format!("FLOAT_MAX({a}, {b})"),
        Min => format!("{a} < {b} ? {a} : {b}"),
        Max => format!("{a} > {b} ? {a} : {b}"),
        Hypot if dtype == DType::Float64 => format!("hypot_f64({a}, {b})"),
        Pow | Atan2 | Hypot | CopySign => format!("{}({a}, {b})", function(op)),
        And => infix("&"),
        Or => infix("|"),
        Xor => infix("^"),
        Shl => format!("{count_fits} ? ({unsigned}){a} << {b} : 0"),
        Shr if signed => format!("{a} >> ({count_fits} ? {b} : {bits} - 1)"),
        Shr => format!("{count_fits} ? {a} >> {b} : 0"),
        Eq => infix("=="),
        Ne => infix("!="),
        Lt => infix("<"),
        Le => infix("<="),
        Complex => format!("make_{}({a}, {b})", CType(dtype.promote(DType::Complex64))),
    }
}

pub fn combine(op: ReduceOp, dtype: DType, a: &str, b: &str) -> String {
    let op = match op {
        ReduceOp::Prod if dtype.is_complex() => {
            return format!("multiply_{}({a}, {b})", CType(dtype));
        }
        ReduceOp::Sum => BinaryOp::Add,
        ReduceOp::Prod => BinaryOp::Mul,
        ReduceOp::Min => BinaryOp::Min,
        ReduceOp::Max => BinaryOp::Max,
    };
    binary(op, dtype, a, b)
}

pub fn cast(from: DType, to: DType, a: &str) -> String {
    let (source, target) = (CType(from), CType(to));
    if from == DType::Float16 {
        format!("f32_from_f16({a})")
    } else if to == DType::Float16 {
        format!("f16_from_{source}({a})")
    } else if from.is_float() && to.is_integer() {
        let limit = format!("0x1p{}f", 8 * to.size() - 1);
        let least = literal(ReduceOp::Max.identity(to));
        format!("fabs({a}) < {limit} ? ({target}){a} : {least}")
    } else {
        format!("({target}){a}")
    }
}

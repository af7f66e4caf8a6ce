//! Functions of booleans, integers and real floats. Float16 gives a float32 result.

use fusile_ir::kernel::{BinaryOp, UnaryOp};
use fusile_ir::{DType, Func, Kind};

use super::term::Term;

pub(super) fn unary(func: Func, stored: Term<'_>) -> Option<Term<'_>> {
    let x = stored.widened();
    let (kind, is_float) = (x.dtype().kind(), x.dtype().is_float());
    Some(match func {
        Func::Conjugate | Func::Real => stored,
        Func::Imag => x.constant(0.0),
        Func::Absolute if kind <= Kind::Unsigned => x,
        Func::Floor | Func::Ceil | Func::Trunc if !is_float => x,
        Func::IsNan | Func::IsInf | Func::IsFinite if !is_float => x.truth(func == Func::IsFinite),
        Func::IsNan => x.is_nan(),
        Func::IsInf => x.is_infinite(),
        Func::IsFinite => x.is_finite(),
        Func::Sign if kind == Kind::Unsigned => x.min(1.0),
        Func::Sign if kind == Kind::Signed => x.min(1.0).max(-1.0),
        Func::Sign => x.abs().gt(0.0).select(x.signed(1.0), x.abs()),
        Func::SignBit => stored.bits().lt(0.0),
        Func::Square => x * x,
        Func::Reciprocal if !is_float => 1.0 / x,
        _ => x.unary(unary_op(func)?),
    })
}

pub(super) fn binary<'a>(func: Func, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    if func == Func::NextAfter {
        return Some(next_after(a, b));
    }
    let (a, b) = (a.widened(), b.widened());
    Some(match (func, a.dtype().kind()) {
        (Func::Equal, _) => compare(BinaryOp::Eq, a, b),
        (Func::NotEqual, _) => compare(BinaryOp::Ne, a, b),
        (Func::Less, _) => compare(BinaryOp::Lt, a, b),
        (Func::LessEqual, _) => compare(BinaryOp::Le, a, b),
        (Func::Greater, _) => compare(BinaryOp::Lt, b, a),
        (Func::GreaterEqual, _) => compare(BinaryOp::Le, b, a),
        (Func::Add | Func::Maximum | Func::Fmax, Kind::Bool) => a | b,
        (Func::Multiply | Func::Minimum | Func::Fmin, Kind::Bool) => a & b,
        (Func::FloorDivide, Kind::Signed) => a / b - overshoots(a % b, b).cast(a.dtype()),
        (Func::Remainder, Kind::Signed) => overshoots(a % b, b).select(a % b + b, a % b),
        (Func::FloorDivide, Kind::Float) => floor_divide(a, b),
        (Func::Remainder, Kind::Float) => {
            overshoots(a % b, b).select(a % b + b, (a % b).copysign(b))
        }
        (Func::Fmin, Kind::Float) => (a.le(b) | b.is_nan()).select(a, b),
        (Func::Fmax, Kind::Float) => (a.ge(b) | b.is_nan()).select(a, b),
        (Func::LogAddExp, _) => {
            // Equal infinities are no distance apart.
            let distance = a.eq(b).select(0.0, (a - b).abs());
            a.max(b) + (-distance).exp().log1p()
        }
        _ => a.binary(binary_op(func)?, b),
    })
}

/// Whether the division toward zero that left `remainder` rounded up.
fn overshoots<'a>(remainder: Term<'a>, divisor: Term<'a>) -> Term<'a> {
    remainder.ne(0.0) & (remainder.lt(0.0) ^ divisor.lt(0.0))
}

/// Derived from the exact remainder, as in Python: `floor(a / b)` could round to the next integer.
fn floor_divide<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let nearly_whole = (a - a % b) / b - overshoots(a % b, b).cast(a.dtype());
    let below = nearly_whole.floor();
    let whole = (nearly_whole - below).gt(0.5).select(below + 1.0, below);
    b.eq(0.0).select(a / b, whole.copysign(a / b))
}

/// A comparison in one dtype, or an exact one of an int64 with a uint64.
fn compare<'a>(op: BinaryOp, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    if a.dtype() == b.dtype() {
        return a.binary(op, b);
    }
    let signed_first = a.dtype() == DType::Int64;
    let is_negative = if signed_first { a } else { b }.lt(0.0);
    let as_unsigned = a.cast(DType::UInt64).binary(op, b.cast(DType::UInt64));
    match op == BinaryOp::Ne || (op != BinaryOp::Eq && signed_first) {
        true => is_negative | as_unsigned,
        false => !is_negative & as_unsigned,
    }
}

/// Floats of one sign are in the order of their bits, so a neighbour is one step in those.
fn next_after<'a>(from: Term<'a>, toward: Term<'a>) -> Term<'a> {
    let (a, b, bits) = (from.widened(), toward.widened(), from.bits());
    let outward = a.lt(b).eq(a.gt(0.0));
    let sign_bit = -(2f64.powi(8 * from.dtype().size() as i32 - 1));
    let least = (toward.bits() & sign_bit) | 1.0;
    let step = outward.select(bits + 1.0, bits - 1.0);
    let next = a.eq(0.0).select(least, step).reinterpreted(from.dtype());
    (a.lt(b) | a.gt(b)).select(next, a.is_nan().select(from, toward))
}

/// The operation that is `func` on every dtype that [`unary`] leaves to it.
fn unary_op(func: Func) -> Option<UnaryOp> {
    Some(match func {
        Func::Negative => UnaryOp::Neg,
        Func::Absolute => UnaryOp::Abs,
        Func::Invert => UnaryOp::Not,
        Func::Reciprocal => UnaryOp::Recip,
        Func::Sqrt => UnaryOp::Sqrt,
        Func::Cbrt => UnaryOp::Cbrt,
        Func::Exp => UnaryOp::Exp,
        Func::Exp2 => UnaryOp::Exp2,
        Func::Expm1 => UnaryOp::Expm1,
        Func::Log => UnaryOp::Log,
        Func::Log2 => UnaryOp::Log2,
        Func::Log10 => UnaryOp::Log10,
        Func::Log1p => UnaryOp::Log1p,
        Func::Sin => UnaryOp::Sin,
        Func::Cos => UnaryOp::Cos,
        Func::Tan => UnaryOp::Tan,
        Func::Arcsin => UnaryOp::Asin,
        Func::Arccos => UnaryOp::Acos,
        Func::Arctan => UnaryOp::Atan,
        Func::Sinh => UnaryOp::Sinh,
        Func::Cosh => UnaryOp::Cosh,
        Func::Tanh => UnaryOp::Tanh,
        Func::Arcsinh => UnaryOp::Asinh,
        Func::Arccosh => UnaryOp::Acosh,
        Func::Arctanh => UnaryOp::Atanh,
        Func::Floor => UnaryOp::Floor,
        Func::Ceil => UnaryOp::Ceil,
        Func::Trunc => UnaryOp::Trunc,
        Func::Rint => UnaryOp::Rint,
        _ => return None,
    })
}

/// The operation that is `func` on every dtype that [`binary`] leaves to it.
fn binary_op(func: Func) -> Option<BinaryOp> {
    Some(match func {
        Func::Add => BinaryOp::Add,
        Func::Subtract => BinaryOp::Sub,
        Func::Multiply => BinaryOp::Mul,
        Func::Divide | Func::FloorDivide => BinaryOp::Div,
        Func::Fmod | Func::Remainder => BinaryOp::Rem,
        Func::Power => BinaryOp::Pow,
        Func::Minimum | Func::Fmin => BinaryOp::Min,
        Func::Maximum | Func::Fmax => BinaryOp::Max,
        Func::Arctan2 => BinaryOp::Atan2,
        Func::Hypot => BinaryOp::Hypot,
        Func::CopySign => BinaryOp::CopySign,
        Func::BitwiseAnd => BinaryOp::And,
        Func::BitwiseOr => BinaryOp::Or,
        Func::BitwiseXor => BinaryOp::Xor,
        Func::LeftShift => BinaryOp::Shl,
        Func::RightShift => BinaryOp::Shr,
        Func::Complex => BinaryOp::Complex,
        _ => return None,
    })
}

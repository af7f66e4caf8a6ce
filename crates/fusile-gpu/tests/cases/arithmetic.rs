//! Every operation on every dtype that takes it, at every pair of awkward values.

use fusile_ir::kernel::{BinaryOp, Expr, ReduceOp, UnaryOp, Value};
use fusile_ir::{DType, Kind, Number, Scalar};

use super::build::{Case, linear};

pub fn all() -> Vec<Case> {
    let floats = [DType::Float32, DType::Float64];
    let exact = DType::ALL.into_iter().map(exact);
    exact
        .chain(floats.map(rounded))
        .chain([roots(), reductions()])
        .collect()
}

fn awkward(dtype: DType) -> Vec<Scalar> {
    let numbers: Vec<Number> = if dtype.kind() < Kind::Float {
        let top = 1 << (8 * dtype.size() - 1);
        let width = 8 * dtype.size() as i128;
        [0, 1, 2, 3, -1, -2, -7, 100, width - 1, width, top - 1, top]
            .map(Number::Int)
            .into()
    } else {
        let tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        let sizes = [
            0.0,
            0.3,
            1.0,
            2.5,
            7.0,
            tie,
            1e-7,
            1e-40,
            65520.0,
            2f64.powi(31),
            1e19,
            f64::INFINITY,
        ];
        let signed = sizes.into_iter().flat_map(|size| [size, -size]);
        signed.chain([f64::NAN]).map(Number::Float).collect()
    };
    numbers
        .into_iter()
        .map(|number| Scalar::new(dtype, number))
        .collect()
}

/// A case whose points are all pairs of awkward values.
fn pairs(name: &str, dtype: DType) -> (Case, Value, Value) {
    let values = awkward(dtype);
    let mut case = Case::new(&format!("{dtype} {name}"), &[values.len(); 2], &[]);
    let buffer = case.buffer(values);
    let [a, b] = [[1, 0], [0, 1]].map(|strides| case.load(buffer, linear(0, &strides)));
    (case, a, b)
}

fn apply(case: &mut Case, unary: &[UnaryOp], binary: &[BinaryOp], a: Value, b: Value) {
    let dtype = case.dtype(a);
    for &op in unary.iter().filter(|op| op.result(dtype).is_some()) {
        let result = case.unary(op, a);
        case.output(result, case.elements());
    }
    for &op in binary.iter().filter(|op| op.result(dtype).is_some()) {
        let result = case.binary(op, a, b);
        case.output(result, case.elements());
    }
}

/// What must agree to the bit.
fn exact(dtype: DType) -> Case {
    use {BinaryOp::*, UnaryOp::*};
    let (mut case, a, b) = pairs("exact operations", dtype);
    let unary = [
        Neg, Abs, Not, Real, Imag, Recip, Sqrt, Floor, Ceil, Trunc, Rint,
    ];
    let mut binary = vec![
        Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Complex,
    ];
    binary.extend([Pow, Min, Max].into_iter().filter(|_| dtype.is_integer()));
    apply(&mut case, &unary, &binary, a, b);
    let argument = case.scalar(dtype);
    case.output(argument, case.elements());
    case.output(b, case.elements());

    let conversions = DType::ALL
        .into_iter()
        .flat_map(|to| [(to, Expr::Cast(a)), (to, Expr::Bitcast(a))]);
    let literals = awkward(dtype)
        .into_iter()
        .rev()
        .take(4)
        .map(|value| (dtype, Expr::Literal(value)));
    for (to, expr) in conversions.chain(literals) {
        let result = case.push(to, expr);
        if case.kernel.verify().is_ok() {
            case.output(result, case.elements());
        } else {
            case.kernel.code.pop();
        }
    }
    case
}

/// What may differ in the last places, or in the sign of a zero.
fn rounded(dtype: DType) -> Case {
    use {BinaryOp::*, UnaryOp::*};
    let (mut case, a, b) = pairs("functions", dtype);
    let unary = [
        Cbrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh,
        Cosh, Tanh, Asinh, Acosh, Atanh,
    ];
    apply(
        &mut case,
        &unary,
        &[Pow, Min, Max, Atan2, Hypot, CopySign],
        a,
        b,
    );
    case.tolerance = 8.0;
    case
}

/// Roots and reciprocals over all exponents, enough of them for a thread to take a batch.
fn roots() -> Case {
    const COUNT: usize = 1 << 14;
    let mut case = Case::new("roots", &[COUNT], &[]);
    let mut random = fastrand::Rng::with_seed(2);
    let spread =
        (0..COUNT as u32).map(|at| f32::from_bits(at << 18 | random.u32(..1 << 18)).into());
    let buffer = case.buffer(spread.collect());
    let x = case.load(buffer, case.elements());
    let root = case.unary(UnaryOp::Sqrt, x);
    case.output(root, case.elements());
    for operand in [x, root] {
        let inverse = case.unary(UnaryOp::Recip, operand);
        case.output(inverse, case.elements());
    }
    case
}

fn reductions() -> Case {
    use ReduceOp::*;
    let mut case = Case::new("reductions", &[5], &[3]);
    let kinds = [
        (Min, DType::Bool),
        (Max, DType::Int8),
        (Prod, DType::UInt16),
        (Min, DType::UInt64),
        (Max, DType::Float64),
    ];
    for (op, dtype) in kinds {
        let buffer = case.buffer(awkward(dtype).into_iter().rev().cycle().take(15).collect());
        let x = case.load(buffer, case.elements());
        let result = case.reduce(op, x);
        case.output(result, case.rows());
    }
    case
}

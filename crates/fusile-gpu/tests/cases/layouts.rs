//! One case for each schedule, at sizes that leave ragged tiles.

use fusile_ir::DType::{self, *};
use fusile_ir::kernel::BinaryOp::*;
use fusile_ir::kernel::{Expr, ReduceOp, Segments, UnaryOp};
use fusile_ir::{Linear, Scalar};

use super::build::{Case, linear, region};

pub fn maps() -> Vec<Case> {
    let mut cases = vec![
        in_place(&[]),
        in_place(&[5004]),
        formula(Float32, &[257]),
        formula(Float32, &[5124]),
        formula(Float64, &[5001]),
        formula(Int8, &[8208]),
        formula(Float32, &[1558, 3]),
        formula(Float32, &[33, 772]),
        stencil(35, 201),
        periodic(37, 200),
        periodic(41, 131),
        periodic(700, 17),
        formula(Float32, &[3, 131_076]),
        transpose(Float32, 68, 72),
        transpose(Complex64, 67, 69),
        transpose(Int16, 3, 1558),
        odd_views(),
        far_indices(),
    ];
    cases.extend([0, 300, 20_001, 70_000].map(totals));
    cases
}

pub fn rows() -> Vec<Case> {
    vec![
        sums(Float32, &[7], &[33], false),
        sums(Float32, &[3], &[1025], false),
        sums(Float32, &[301], &[20], false),
        sums(Float64, &[41], &[1558], false),
        sums(Float32, &[2], &[40_004], false),
        sums(Int16, &[5, 7], &[9, 31], false),
        sums(Float32, &[132], &[301], true),
        sums(Float64, &[3], &[9001], true),
        sums(Float32, &[9001], &[17], true),
        softmax(5, 100, false),
        softmax(250, 21, false),
        softmax(9, 1028, false),
        softmax(2, 5001, false),
        softmax(1, 33_000, false),
        softmax(44, 301, true),
        pairwise(131),
        crossed_sums(132, 136),
        crossed_sums(131, 133),
        complex_product(Complex64),
        complex_product(Complex128),
    ]
}

pub fn segments() -> Vec<Case> {
    let skewed = |row: usize| match row % 97 {
        3 => 1558,
        4 => 130,
        rest => rest % 3,
    };
    vec![
        sparse_product(Int32, &Vec::from_iter((0..700).map(|row| row % 6)), true),
        sparse_product(Int64, &Vec::from_iter((0..50).map(|row| 3 * row)), true),
        sparse_product(Int32, &Vec::from_iter((0..600).map(skewed)), true),
        sparse_product(Int64, &Vec::from_iter((0..513).map(|row| row % 21)), false),
        sparse_product(Int32, &Vec::from_iter((0..600).map(skewed)), false),
    ]
}

/// `a * scalar + b`, where `b` is broadcast along all axes but the last.
pub fn formula(dtype: DType, shape: &[usize]) -> Case {
    let mut case = Case::new(&format!("{dtype} formula"), shape, &[]);
    let mut last = linear(0, &vec![0; shape.len()]);
    last.strides[shape.len() - 1] = 1;
    let (a, b) = (case.input(dtype, case.elements()), case.input(dtype, last));
    let factor = case.scalar(dtype);
    let product = case.binary(Mul, a, factor);
    let sum = case.binary(Add, product, b);
    case.output(sum, case.elements());
    case
}

fn in_place(shape: &[usize]) -> Case {
    let mut case = Case::new("in place", shape, &[]);
    let x = case.input(Float32, case.elements());
    let (square, negative) = (case.binary(Mul, x, x), case.unary(UnaryOp::Neg, x));
    case.output(square, case.elements());
    case.output(negative, case.elements());
    case.kernel.in_place = true;
    case.aliased = Some((0, 1));
    case
}

pub fn stencil(m: usize, n: usize) -> Case {
    let mut case = Case::new("stencil", &[m, n], &[]);
    let width = n as i64 + 2;
    let grid = case.random_buffer(Float32, (m + 2) * (n + 2));
    let loads = [1, width, width + 2, 2 * width + 1]
        .map(|offset| case.load(grid, linear(offset, &[width, 1])));
    let sum = loads.into_iter().reduce(|a, b| case.binary(Add, a, b));
    case.output(sum.unwrap(), case.elements());
    case
}

/// The sum of a grid rolled both ways along both axes.
pub fn periodic(m: usize, n: usize) -> Case {
    let mut case = Case::new("periodic", &[m, n], &[]);
    let (grid, strides) = (case.random_buffer(Float32, m * n), [n as i64, 1]);
    let rolled = [(0, 1), (0, m - 1), (1, 1), (1, n - 1)].map(|(axis, shift)| {
        let extent = [m, n][axis];
        let from = |start: i64| linear(start * strides[axis], &strides);
        let wrapped = case.load_within(grid, from((extent - shift) as i64), region(axis, 0, shift));
        let moved = case.load_within(grid, from(-(shift as i64)), region(axis, shift, extent));
        let wraps = case.push(Bool, Expr::Within(region(axis, 0, shift)));
        case.push(Float32, Expr::Select(wraps, wrapped, moved))
    });
    let sum = rolled.into_iter().reduce(|a, b| case.binary(Add, a, b));
    case.output(sum.unwrap(), case.elements());
    case
}

pub fn transpose(dtype: DType, m: usize, n: usize) -> Case {
    let mut case = Case::new(&format!("{dtype} transpose"), &[m, n], &[]);
    let x = case.input(dtype, linear(0, &[1, m as i64]));
    case.output(x, case.elements());
    case
}

/// Five axes with negative and zero strides, a gather that strays, and complex values at odd offsets.
fn odd_views() -> Case {
    let mut case = Case::new("odd views", &[3, 2, 5, 7, 23], &[]);
    let z = case.input(Complex64, linear(1001, &[-300, 0, 1, -20, 5]));
    case.output(
        z,
        Linear {
            offset: 3,
            ..case.elements()
        },
    );
    let argument = case.scalar(Complex128);
    case.output(argument, case.elements());
    let position = case.push(Int64, Expr::Index(linear(-9, &[0, 7, -1, 0, 2])));
    let table = case.random_buffer(Float16, 31);
    let gathered = case.push(Float16, Expr::Gather(table, position));
    case.output(gathered, case.elements());
    case
}

/// An index map past 32 bits makes every position long.
fn far_indices() -> Case {
    let mut case = sums(Int64, &[9, 31], &[5, 7], false);
    let far = case.push(Int64, Expr::Index(linear(1 << 40, &[1 << 33, -5, 1, 3])));
    case.output(far, case.elements());
    case.name += " with far indices";
    case
}

pub fn totals(n: usize) -> Case {
    let mut case = Case::new(
        "totals",
        if n == 0 {
            &[]
        } else {
            std::slice::from_ref(&n)
        },
        &[],
    );
    let [a, b] = [(); 2].map(|()| case.input(Float32, case.elements()));
    let (product, less) = (case.binary(Mul, a, b), case.binary(Lt, a, b));
    let count = case.push(Int64, Expr::Cast(less));
    case.total(ReduceOp::Sum, product);
    case.total(ReduceOp::Sum, count);
    case
}

/// The elements in C order, or with the outer axis contiguous.
fn laid_out(case: &Case, by_columns: bool) -> Linear {
    match by_columns {
        true => linear(0, &[1, case.kernel.extents[0] as i64]),
        false => case.elements(),
    }
}

/// Row sums, scaled, and the least of the rows' maxima.
pub fn sums(dtype: DType, outer: &[usize], inner: &[usize], by_columns: bool) -> Case {
    let mut case = Case::new(
        &format!("{dtype} sums, by columns: {by_columns}"),
        outer,
        inner,
    );
    let (x, scale) = (
        case.input(dtype, laid_out(&case, by_columns)),
        case.input(dtype, case.rows()),
    );
    let (sum, most) = (case.reduce(ReduceOp::Sum, x), case.reduce(ReduceOp::Max, x));
    let scaled = case.binary(Mul, sum, scale);
    case.output(scaled, case.rows());
    case.total(ReduceOp::Min, most);
    case
}

pub fn softmax(rows: usize, length: usize, by_columns: bool) -> Case {
    let mut case = Case::new(
        &format!("softmax, by columns: {by_columns}"),
        &[rows],
        &[length],
    );
    let x = case.input(Float32, laid_out(&case, by_columns));
    let most = case.reduce(ReduceOp::Max, x);
    let lowered = case.binary(Sub, x, most);
    let power = case.unary(UnaryOp::Exp, lowered);
    let sum = case.reduce(ReduceOp::Sum, power);
    let share = case.binary(Div, power, sum);
    case.output(share, laid_out(&case, by_columns));
    case
}

/// The row sums of a matrix times the transpose of another.
fn crossed_sums(rows: usize, length: usize) -> Case {
    let mut case = Case::new("crossed sums", &[rows], &[length]);
    let [a, b] = [false, true].map(|by_columns| case.input(Float32, laid_out(&case, by_columns)));
    let product = case.binary(Mul, a, b);
    let sum = case.reduce(ReduceOp::Sum, product);
    case.output(sum, case.rows());
    case
}

pub fn pairwise(n: usize) -> Case {
    let mut case = Case::new("pairwise", &[n], &[n]);
    let (points, mut squared) = (case.random_buffer(Float32, 3 * n), case.scalar(Float32));
    for k in 0..3 {
        let [own, other] = [[3, 0], [0, 3]].map(|strides| case.load(points, linear(k, &strides)));
        let difference = case.binary(Sub, own, other);
        let square = case.binary(Mul, difference, difference);
        squared = case.binary(Add, squared, square);
    }
    let distance = case.unary(UnaryOp::Sqrt, squared);
    let inverse = case.unary(UnaryOp::Recip, distance);
    let sum = case.reduce(ReduceOp::Sum, inverse);
    case.output(sum, case.rows());
    case
}

fn complex_product(dtype: DType) -> Case {
    let mut case = Case::new(&format!("{dtype} product"), &[9], &[601]);
    let z = case.input(
        dtype,
        Linear {
            offset: 1,
            ..case.elements()
        },
    );
    let product = case.reduce(ReduceOp::Prod, z);
    case.output(product, case.rows());
    case.total(ReduceOp::Prod, product);
    case.tolerance = 1000.0;
    case
}

/// `q = A @ p`, with each entry perhaps scaled by its row's `p`, and `p @ q`.
pub fn sparse_product(index: DType, lengths: &[usize], is_scaled: bool) -> Case {
    let (rows, entries) = (lengths.len(), lengths.iter().sum());
    let mut case = Case::new("sparse product", &[rows], &[entries]);
    let number = |n: usize| Scalar::new(index, fusile_ir::Number::Int(n as i128));
    let ends = lengths.iter().scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    let offsets = case.buffer([0].into_iter().chain(ends).map(number).collect());
    case.kernel.segments = Some(Segments {
        buffer: offsets,
        index: case.rows(),
        longest: *lengths.iter().max().unwrap(),
    });
    let near_diagonal = |(row, &length)| (0..length).map(move |k| number((row + 37 * k) % rows));
    let columns = case.buffer(lengths.iter().enumerate().flat_map(near_diagonal).collect());
    let vector = case.random_buffer(Float64, rows);
    let (column, own) = (
        case.load(columns, linear(0, &[0, 1])),
        case.load(vector, case.rows()),
    );
    let (entry, gathered) = (
        case.input(Float64, linear(0, &[0, 1])),
        case.push(Float64, Expr::Gather(vector, column)),
    );
    let scaled = if is_scaled {
        case.binary(Mul, entry, own)
    } else {
        entry
    };
    let term = case.binary(Mul, scaled, gathered);
    let sum = case.reduce(ReduceOp::Sum, term);
    case.output(sum, case.rows());
    let product = case.binary(Mul, sum, own);
    case.total(ReduceOp::Sum, product);
    case
}

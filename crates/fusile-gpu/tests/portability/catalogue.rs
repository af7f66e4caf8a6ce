//! Sets of kernels that are known to reach every template, and the check of their answers.

use std::collections::BTreeMap;

use fusile_gpu::{Capabilities, offline};
use fusile_ir::DType::{self, *};
use fusile_ir::device::{Device, MatMul, MatrixLayout};
use fusile_ir::kernel::{BinaryOp, Expr, ReduceOp, UnaryOp, Value};

use crate::cases::build::{Case, linear, region};
use crate::cases::{arithmetic, layouts};

/// Around a warp, a group, the largest group and the end of small kernels, and one ragged size.
const EDGES: [usize; 17] = [
    1, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 1558, 4095, 4096, 4097,
];

pub const MATRIX_DTYPES: [DType; 4] = [Float32, Float64, Complex64, Complex128];

/// Vectors are left out if `dtype`, the narrowest that the cases move, is as wide as one.
pub fn assert_reach_every_template(cases: &[Case], capabilities: &Capabilities, dtype: DType) {
    let mut reached = BTreeMap::<_, bool>::new();
    for case in cases {
        for (template, is_used) in offline::templates(&case.kernel, capabilities) {
            *reached.entry(template).or_default() |= is_used;
        }
    }
    reached.retain(|template, is_used| {
        !(*is_used || dtype.size() == 16 && template.starts_with("vectors"))
    });
    let (missed, first) = (reached.keys(), &cases[0].name);
    assert!(
        reached.is_empty(),
        "the cases from {first} on miss {missed:?}"
    );
}

pub fn schedules() -> Vec<Case> {
    [layouts::maps(), layouts::rows(), layouts::segments()].concat()
}

pub fn schedules_and_operations() -> Vec<Case> {
    [schedules(), arithmetic::all()].concat()
}

pub fn edges() -> Vec<Case> {
    let this_long = |n: usize| {
        [
            layouts::formula(Float32, &[n]),
            layouts::totals(n),
            layouts::sums(Float32, &[2], &[n], false),
            layouts::softmax(2, n, false),
            layouts::sparse_product(Int32, &[2, n, 0, 1], true),
        ]
    };
    let this_many_rows = |n: usize| {
        [
            layouts::sums(Float32, &[n], &[17], false),
            layouts::sums(Float32, &[n], &[17], true),
            layouts::sparse_product(Int32, &vec![17; n], false),
        ]
    };
    let rows = [7, 8, 9, 255, 256, 257, 1558]
        .into_iter()
        .flat_map(this_many_rows);
    EDGES.into_iter().flat_map(this_long).chain(rows).collect()
}

/// Every template, moving and reducing values of one dtype.
pub fn of_dtype(dtype: DType) -> Vec<Case> {
    let mut far = rows(dtype, [5, 7], 1, false);
    let position = far.push(Int64, Expr::Index(linear(1 << 40, &[1, 3])));
    let gathered = far.push(dtype, Expr::Gather(0, position));
    far.output(gathered, far.elements());
    // Rows that are short on average, and one that is long.
    let skewed = |usual, longest| [vec![usual; 150], vec![longest], vec![usual; 150]].concat();
    vec![
        odd_view(dtype),
        layouts::transpose(dtype, 80, 64),
        rolled(dtype),
        rows(dtype, [41, 160], 1, false),
        rows(dtype, [33, 128], 2, false),
        rows(dtype, [1, 33_001], 2, false),
        rows(dtype, [1, 40_000], 1, false),
        rows(dtype, [2048, 3], 1, true),
        rows(dtype, [3, 9001], 1, true),
        segments(dtype, &[3; 300]),
        segments(dtype, &skewed(1, 1558)),
        segments(dtype, &[14; 300]),
        segments(dtype, &skewed(1, 4100)),
        far,
        totals(dtype),
    ]
}

/// Combines values of any dtype in a way that keeps them finite, with one of `kind`.
/// Float16 is combined as float32.
fn folded(case: &mut Case, x: Value, kind: fn(ReduceOp, Value) -> Expr) -> Value {
    let dtype = case.dtype(x);
    if dtype == Float16 {
        let wide = case.push(Float32, Expr::Cast(x));
        return folded(case, wide, kind);
    }
    if !dtype.is_complex() {
        return case.push(dtype, kind(ReduceOp::Max, x));
    }
    case.tolerance = case.contents[0].len() as f64 * 8.0;
    case.push(dtype, kind(ReduceOp::Prod, x))
}

/// Complex values are chosen part by part.
fn select(case: &mut Case, condition: Value, a: Value, b: Value) -> Value {
    let dtype = case.dtype(a);
    if !dtype.is_complex() {
        return case.push(dtype, Expr::Select(condition, a, b));
    }
    let [re, im] = [UnaryOp::Real, UnaryOp::Imag].map(|part| {
        let (a, b) = (case.unary(part, a), case.unary(part, b));
        select(case, condition, a, b)
    });
    case.binary(BinaryOp::Complex, re, im)
}

fn store_with_total(case: &mut Case, of_row: Value) {
    case.output(of_row, case.rows());
    let total = folded(case, of_row, Expr::Total);
    case.output(total, linear(0, &vec![0; case.kernel.extents.len()]));
}

/// From one odd offset to another, with an argument that follows a narrower one.
fn odd_view(dtype: DType) -> Case {
    let mut case = Case::new(&format!("{dtype} odd view"), &[5000], &[]);
    let x = case.input(dtype, linear(1, &[1]));
    let (byte, argument) = (case.scalar(Int8), case.scalar(dtype));
    let chosen = case.input(Bool, case.elements());
    let mixed = select(&mut case, chosen, x, argument);
    case.output(mixed, linear(3, &[1]));
    case.output(byte, case.elements());
    store_with_total(&mut case, x);
    case
}

/// A vector mixed with itself rolled one way, and the vector moved the other way.
fn rolled(dtype: DType) -> Case {
    let length = 5000;
    let mut case = Case::new(&format!("{dtype} roll"), &[length], &[]);
    let x = case.random_buffer(dtype, length);
    let wrapped = case.load_within(x, linear(length as i64 - 1, &[1]), region(0, 0, 1));
    let moved = case.load_within(x, linear(-1, &[1]), region(0, 1, length));
    let wraps = case.push(Bool, Expr::Within(region(0, 0, 1)));
    let rolled = select(&mut case, wraps, wrapped, moved);
    let (own, chosen) = (
        case.load(x, case.elements()),
        case.input(Bool, case.elements()),
    );
    let mixed = select(&mut case, chosen, own, rolled);
    let next = case.load_within(x, linear(1, &[1]), region(0, 0, length - 1));
    let has_next = case.push(Bool, Expr::Within(region(0, 0, length - 1)));
    let ahead = select(&mut case, has_next, next, own);
    case.output(ahead, case.elements());
    store_with_total(&mut case, mixed);
    case
}

/// More tiles than groups.
fn totals(dtype: DType) -> Case {
    let mut case = Case::new(&format!("{dtype} totals"), &[70_001], &[]);
    let x = case.input(dtype, case.elements());
    store_with_total(&mut case, x);
    case
}

fn rows(dtype: DType, [count, length]: [usize; 2], passes: usize, by_columns: bool) -> Case {
    let name = format!("{dtype} rows in {passes} passes, by columns: {by_columns}");
    let mut case = Case::new(&name, &[count], &[length]);
    let layout = if by_columns {
        linear(0, &[1, count as i64])
    } else {
        case.elements()
    };
    let x = case.input(dtype, layout.clone());
    let chosen = case.input(Bool, layout);
    let argument = case.scalar(dtype);
    let mixed = select(&mut case, chosen, x, argument);
    let result = folded(&mut case, mixed, Expr::Reduce);
    if passes > 1 {
        let result = match dtype {
            Float16 => case.push(dtype, Expr::Cast(result)),
            _ => result,
        };
        let fed_back = select(&mut case, chosen, x, result);
        case.output(fed_back, case.elements());
    }
    store_with_total(&mut case, result);
    case
}

fn segments(dtype: DType, lengths: &[usize]) -> Case {
    let sparse = layouts::sparse_product(Int32, lengths, false);
    let (outer, inner) = (sparse.kernel.outer(), sparse.kernel.inner());
    let mut case = Case::new(&format!("{dtype} segments"), outer, inner);
    let x = case.input(dtype, linear(1, &[0, 1]));
    let mut segments = sparse.kernel.segments.clone().unwrap();
    segments.buffer = case.buffer(sparse.contents[segments.buffer as usize].clone());
    case.kernel.segments = Some(segments);
    let result = folded(&mut case, x, Expr::Reduce);
    store_with_total(&mut case, result);
    case
}

/// Compares a device with the CPU on these cases, and on matrix products around a tile's edge.
pub fn assert_answers(device: &dyn Device, cases: &[Case], matrix_dtypes: &[DType]) {
    let cpu = fusile_cpu::open(Some(1)).unwrap();
    for case in cases {
        case.assert_close(&case.run(device), &case.run(&*cpu));
    }
    for &dtype in matrix_dtypes {
        let (m, k, n) = (65, 17, 63);
        let layout = |row_stride, column_stride| MatrixLayout {
            offset: 1,
            batch_stride: 0,
            row_stride,
            column_stride,
        };
        let product = MatMul {
            dtype,
            batch: 1,
            m,
            k,
            n,
            left: layout(k, 1),
            right: layout(1, k),
        };
        let mut case = Case::new(&format!("{dtype} matrix product"), &[], &[]);
        for len in [1 + m * k, 1 + k * n, m * n] {
            case.random_buffer(dtype, len);
        }
        case.tolerance = 8.0;
        let run =
            |device: &dyn Device| case.launch(device, &*device.prepare_matmul(&product).unwrap());
        case.assert_close(&run(device), &run(&*cpu));
    }
}

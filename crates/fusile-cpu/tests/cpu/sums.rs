//! Float sums: as accurate as a pairwise sum, and the same on any number of threads.

use fusile_ir::kernel::{BinaryOp, Expr, ReduceOp, Segments};
use fusile_ir::{DType, Linear};

use crate::harness::{Job, linear};

const LEN: usize = 3_000_000;

/// The sum of a whole buffer: by rows, and then a total.
fn sum(mut job: Job<f32>, index: Linear) {
    let mut rng = fastrand::Rng::with_seed(0);
    let contents: Vec<f32> = (0..LEN).map(|_| 0.1 + 0.01 * rng.f32()).collect();
    let exact: f64 = contents.iter().copied().map(f64::from).sum();
    let mut value = job.load(contents, index);
    if !job.kernel.inner().is_empty() {
        value = job.push(Expr::Reduce(ReduceOp::Sum, value));
    }
    let total = job.push(Expr::Total(ReduceOp::Sum, value));
    let out = job.store(total, 1, linear(0, &vec![0; job.kernel.extents.len()]));

    let sums = [1, 2, 5].map(|threads| job.run(threads)[out][0]);
    assert_eq!(sums, [sums[0]; 3], "{:?}", job.kernel.extents);
    let error = (f64::from(sums[0]) / exact - 1.0).abs();
    assert!(
        error < 2.0 * f64::from(f32::EPSILON),
        "{error} for {:?}",
        job.kernel.extents
    );
}

#[test]
fn sums_of_rows_and_columns() {
    sum(Job::new(&[LEN], 1), linear(0, &[1]));
    for rows in [1, 3, 1000, LEN / 20] {
        let extents = [rows, LEN / rows];
        sum(Job::new(&extents, 1), linear(0, &[extents[1] as i64, 1]));
        sum(Job::new(&extents, 1), linear(0, &[1, rows as i64]));
    }
}

#[test]
fn sums_of_segments() {
    let offsets = [0, 0, 5, 100_000, 100_003, LEN as i32];
    let mut job = Job::new(&[offsets.len() - 1, LEN], 1);
    let buffer = int32_buffer(&mut job, offsets.into_iter());
    job.kernel.segments = Some(Segments {
        buffer,
        index: linear(0, &[1, 0]),
        longest: LEN,
    });
    sum(job, linear(0, &[0, 1]));
}

#[test]
fn sparse_products_with_rows_of_every_length_and_stray_positions() {
    let lengths = (0..40).chain([5; 3000]).chain([20_000, 0, 1]);
    let offsets: Vec<usize> = std::iter::once(0)
        .chain(lengths)
        .scan(0, |end, len| {
            *end += len;
            Some(*end)
        })
        .collect();
    let (rows, entries) = (offsets.len() - 1, offsets[offsets.len() - 1]);
    let positions: Vec<i32> = (0..entries as i32).map(|i| i % 13 - 1).collect();
    let factors: Vec<f32> = (0..entries).map(|i| (i % 7) as f32).collect();
    let x: Vec<f32> = (0..10u8).map(f32::from).collect();
    let term = |i: usize| factors[i] * x[(positions[i] as usize).min(x.len() - 1)];
    let want: Vec<f32> = offsets
        .windows(2)
        .map(|row| (row[0]..row[1]).map(term).sum())
        .collect();

    let mut job = Job::new(&[rows, entries], 1);
    let buffer = int32_buffer(&mut job, offsets.iter().map(|&offset| offset as i32));
    job.kernel.segments = Some(Segments {
        buffer,
        index: linear(0, &[1, 0]),
        longest: 20_000,
    });
    let (buffer, index) = (
        int32_buffer(&mut job, positions.into_iter()),
        linear(0, &[0, 1]),
    );
    let positions = job.push_as(
        DType::Int32,
        Expr::Load {
            buffer,
            index,
            guard: Default::default(),
        },
    );
    let (x, factors) = (job.buffer(x), job.load(factors, linear(0, &[0, 1])));
    let gathered = job.push(Expr::Gather(x, positions));
    let terms = job.push(Expr::Binary(BinaryOp::Mul, factors, gathered));
    let sums = job.push(Expr::Reduce(ReduceOp::Sum, terms));
    let out = job.store(sums, rows, linear(0, &[1, 0]));
    assert_eq!(job.run(2)[out], want);
}

fn int32_buffer(job: &mut Job<f32>, values: impl Iterator<Item = i32>) -> u32 {
    let buffer = job.buffer(values.map(bytemuck::cast).collect());
    job.kernel.buffers[buffer as usize].dtype = DType::Int32;
    buffer
}

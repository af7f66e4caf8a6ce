//! Float sums: as accurate as a pairwise sum, and the same on any number of threads.

use fusile_ir::kernel::{Expr, ReduceOp, Segments};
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
    let offsets = [0, 0, 5, 100_000, 100_003, LEN as u32];
    let mut job = Job::new(&[offsets.len() - 1, LEN], 1);
    let buffer = job.buffer(offsets.map(f32::from_bits).into());
    job.kernel.buffers[buffer as usize].dtype = DType::Int32;
    job.kernel.segments = Some(Segments {
        buffer,
        index: linear(0, &[1, 0]),
        longest: LEN,
    });
    sum(job, linear(0, &[0, 1]));
}

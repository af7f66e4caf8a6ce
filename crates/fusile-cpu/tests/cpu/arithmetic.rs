//! Steps that are merged, and results written over their inputs, change no bit.

use fastrand::Rng;
use fusile_ir::DType;
use fusile_ir::kernel::{BinaryOp, Expr, Store};

use crate::harness::{Job, linear};

const LEN: usize = 4096 + 16 + 8 + 3;

/// A float value, often the latest. Conditions have no entries.
fn pick(rng: &mut Rng, values: &[Vec<f32>]) -> usize {
    let any = rng.usize(..values.len());
    if rng.bool() || values[any].is_empty() {
        values.len() - 1
    } else {
        any
    }
}

/// A random formula of vectors and single values, with each instruction's values.
fn formula(rng: &mut Rng) -> (Job<f32>, Vec<Vec<f32>>) {
    let mut job = Job::new(&[LEN], 1);
    let mut values: Vec<Vec<f32>> = Vec::new();
    for stride in [1, 1, 0, 1] {
        let contents: Vec<f32> = (0..LEN).map(|_| 0.5 + rng.f32()).collect();
        values.push((0..LEN).map(|i| contents[i * stride]).collect());
        job.load(contents, linear(0, &[stride as i64]));
    }
    for _ in 0..rng.usize(1..6) {
        let (a, b) = (pick(rng, &values), pick(rng, &values));
        if rng.u8(..5) == 0 {
            let holds = rng.bool();
            let condition = job.push_as(DType::Bool, Expr::Literal(holds.into()));
            job.push(Expr::Select(condition, a as u32, b as u32));

            values.extend([Vec::new(), values[if holds { a } else { b }].clone()]);
            continue;
        }
        let (op, exact): (_, fn(f32, f32) -> f32) = match rng.u8(..7) {
            0 | 1 => (BinaryOp::Add, |a, b| a + b),
            2 | 3 => (BinaryOp::Sub, |a, b| a - b),
            4 | 5 => (BinaryOp::Mul, |a, b| a * b),
            _ => (BinaryOp::Div, |a, b| a / b),
        };
        job.push(Expr::Binary(op, a as u32, b as u32));
        values.push(
            (0..LEN)
                .map(|i| exact(values[a][i], values[b][i]))
                .collect(),
        );
    }
    (job, values)
}

#[test]
fn formulas_round_after_each_operation_and_may_overwrite_their_inputs() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let (mut job, values) = formula(&mut rng);
        let mut expected = Vec::new();
        for (value, input) in [(values.len() - 1, 0), (pick(&mut rng, &values), 1)] {
            let buffer = job.buffer(vec![0.0; LEN]);
            job.kernel.stores.push(Store {
                buffer,
                index: linear(0, &[1]),
                value: value as u32,
            });
            let overwrites = rng.bool();
            job.kernel.in_place |= overwrites;
            job.same_memory
                .extend(overwrites.then_some((buffer as usize, input)));
            expected.push((if overwrites { input } else { buffer as usize }, value));
        }
        let buffers = job.run(1);
        for (buffer, value) in expected {
            let same =
                |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
            assert!(
                buffers[buffer].iter().zip(&values[value]).all(same),
                "seed {seed}: {:?}",
                job.kernel
            );
        }
    }
}

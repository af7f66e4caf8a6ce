//! The loops of reductions.

use std::slice;

use fusile_ir::DType;
use fusile_ir::kernel::ReduceOp;
use num_complex::Complex;

use super::float::{maximum, minimum};
use super::moves::Runs;
use super::{Lanes, Routine};

/// How many values one lane of a float reduction combines in sequence, as in NumPy's pairwise sum.
pub const SEQUENTIAL: usize = 16;

/// The loops for one reduction of one dtype.
#[derive(Clone, Copy)]
pub struct Reducer {
    /// Reduces each run to its value.
    pub fold: Routine<Runs>,
    /// Combines the first input into `out`, lane by lane.
    pub combine: Routine<Lanes>,
}

impl Reducer {
    /// The loops, if the reduction takes this dtype.
    pub fn new(op: ReduceOp, dtype: DType) -> Option<Self> {
        match op {
            ReduceOp::Prod if dtype.is_complex() => for_family!(float dtype.real(), T => {
                in_any_order(|| Complex::<T>::ONE, |a, b| a * b)
            }),
            _ if dtype.is_float() => for_family!(float dtype, T => {
                const LANES: usize = 256 / size_of::<T>();
                match op {
                    ReduceOp::Sum => in_a_tree::<T, LANES>(|| 0.0, |a, b| a + b),
                    ReduceOp::Prod => in_a_tree::<T, LANES>(|| 1.0, |a, b| a * b),
                    ReduceOp::Min => in_a_tree::<T, LANES>(|| T::INFINITY, minimum),
                    ReduceOp::Max => in_a_tree::<T, LANES>(|| T::NEG_INFINITY, maximum),
                }
            }),
            ReduceOp::Min if dtype == DType::Bool => Some(in_any_order(|| 1u8, |a, b| a & b)),
            ReduceOp::Sum => for_family!(bits dtype, T => in_any_order(|| 0, T::wrapping_add)),
            ReduceOp::Prod => for_family!(bits dtype, T => in_any_order(|| 1, T::wrapping_mul)),
            ReduceOp::Min => for_family!(integer dtype, T => in_any_order(|| T::MAX, T::min)),
            ReduceOp::Max => for_family!(integer dtype, T => in_any_order(|| T::MIN, T::max)),
        }
    }
}

fn reducer<T: Copy>(fold: impl Fn(&[T]) -> T + Copy, op: impl Fn(T, T) -> T + Copy) -> Reducer {
    Reducer {
        fold: Routine::vectorized(inlined!(move |runs: &Runs| {
            // SAFETY: by the conditions of `Runs`.
            runs.for_each(inlined!(|run: *mut T, len, value: *mut T| unsafe {
                *value = fold(slice::from_raw_parts(run, len));
            }));
        })),
        combine: Routine::vectorized(inlined!(move |lanes: &Lanes| {
            combine(lanes.output(), lanes.input(0), op);
        })),
    }
}

#[inline(always)]
fn combine<T: Copy>(partial: &mut [T], values: &[T], op: impl Fn(T, T) -> T) {
    for (partial, &value) in partial.iter_mut().zip(values) {
        *partial = op(*partial, value);
    }
}

/// Leaves the order to the compiler, which changes it only where that cannot matter.
fn in_any_order<T: Copy>(
    identity: impl Fn() -> T + Copy,
    op: impl Fn(T, T) -> T + Copy,
) -> Reducer {
    reducer(
        inlined!(move |run: &[T]| in_sequence(identity(), run, op)),
        op,
    )
}

#[inline(always)]
fn in_sequence<T: Copy>(mut result: T, run: &[T], op: impl Fn(T, T) -> T) -> T {
    for &value in run {
        result = op(result, value);
    }
    result
}

/// Spells the order out, so that it is the same whatever the width of the processor's vectors.
fn in_a_tree<T: Copy, const LANES: usize>(
    identity: impl Fn() -> T + Copy,
    op: impl Fn(T, T) -> T + Copy,
) -> Reducer {
    let fold = inlined!(move |run: &[T]| {
        if run.len() < NARROW {
            return in_sequence(identity(), run, op);
        }
        let (wide, rest) = run.as_chunks::<LANES>();
        let mut narrow = [identity(); NARROW];
        for batch in wide.chunks(SEQUENTIAL) {
            let mut partial = [identity(); LANES];
            accumulate(&mut partial, batch, op);
            accumulate(&mut narrow, partial.as_chunks().0, op);
        }
        let (rest, tail) = rest.as_chunks();
        accumulate(&mut narrow, rest, op);
        let [a, b, c, d] = std::array::from_fn(|lane| op(narrow[lane], narrow[lane + 4]));
        in_sequence(op(op(a, c), op(b, d)), tail, op)
    });
    reducer(fold, op)
}

/// The lanes that serve short runs, and the end of long ones.
const NARROW: usize = 8;

#[inline(always)]
fn accumulate<T: Copy, const LANES: usize>(
    partial: &mut [T; LANES],
    chunks: &[[T; LANES]],
    op: impl Fn(T, T) -> T + Copy,
) {
    for chunk in chunks {
        combine(partial, chunk, op);
    }
}

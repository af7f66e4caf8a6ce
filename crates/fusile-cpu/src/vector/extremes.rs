//! The place of each run's least or greatest float, in one pass.

use std::marker::PhantomData;

use fusile_ir::DType;
use fusile_ir::kernel::ReduceOp;
use pulp::Simd;

use super::Routine;
use super::moves::Runs;
use super::pack::{PackLoop, Packed, op};
use super::search::{first_in_block, write_places};

/// The packs that are compared among themselves before the best so far sees them.
const PACKS: usize = 4;

/// Like [`first_match`](super::search::first_match), where what is wanted is the run's own
/// extreme. The second input is not read.
pub fn first_extreme(reduction: ReduceOp, dtype: DType) -> Option<Routine<Runs>> {
    for_family!(float dtype, T => match reduction {
        ReduceOp::Min => Locate::<T, { op::MINIMUM }>::routine(),
        _ => Locate::<T, { op::MAXIMUM }>::routine(),
    })
}

struct Locate<T, const OP: u8>(PhantomData<T>);

impl<T: Packed, const OP: u8> Locate<T, OP> {
    /// The first NaN, or else the first extreme.
    #[inline(always)]
    fn one_by_one(run: &[T]) -> usize {
        let (mut place, mut best) = (0, run[0]);
        for (at, &value) in run.iter().enumerate() {
            if value.is_nan() {
                return at;
            }
            let wins = if OP == op::MINIMUM {
                value < best
            } else {
                value > best
            };
            (place, best) = std::hint::select_unpredictable(wins, (at, value), (place, best));
        }
        place
    }

    /// Each lane keeps its extreme and the block that gave it, so only one block is read again.
    /// None if the run is shorter than a block, or may have a NaN.
    #[inline(always)]
    fn by_blocks<S: Simd>(simd: S, run: &[T]) -> Option<usize> {
        let (lanes, width) = (T::lanes(simd), PACKS * T::lanes(simd));
        let last = run.len().checked_sub(width)?;
        let better = inlined!(|a, b| T::better::<S, OP>(simd, a, b));
        let add = inlined!(|a, b| T::apply::<S, { op::ADD }>(simd, a, b));
        let block = inlined!(|start: usize| {
            // SAFETY: no block starts after the last.
            let pack =
                inlined!(|at| unsafe { T::read(simd, run.as_ptr().cast(), start + at * lanes) });
            let [a, b, c, d] = [pack(0), pack(1), pack(2), pack(3)];
            (
                better(better(a, b), better(c, d)),
                add(add(a, b), add(c, d)),
            )
        });

        // A tile's positions are exact as floats. The last block overlaps the one before it.
        let (step, end) = (T::from(width)?.splat(simd), T::from(last)?.splat(simd));
        let ((mut best, mut sum), zero) = (block(0), T::zero().splat(simd));
        let (mut starts, mut here) = (zero, zero);
        for start in (1..=last.div_ceil(width)).map(|number| last.min(number * width)) {
            let (own, own_sum) = block(start);
            here = T::better::<S, { op::MINIMUM }>(simd, add(here, step), end);
            starts = T::if_better::<S, OP>(simd, [own, best], here, starts);
            (best, sum) = (better(own, best), add(sum, own_sum));
        }
        if T::fold_lanes::<S, { op::ADD }>(simd, sum).is_nan() {
            return None;
        }
        let extreme = T::fold_lanes::<S, OP>(simd, best);
        let starts = T::if_better::<S, OP>(simd, [extreme.splat(simd), best], end, starts);
        let start = T::fold_lanes::<S, { op::MINIMUM }>(simd, starts).to_usize()?;
        Some(start + first_in_block(&run[start..][..width], |value| value == extreme)?)
    }
}

impl<T: Packed, const OP: u8> PackLoop for Locate<T, OP> {
    type Arguments = Runs;

    #[inline(always)]
    unsafe fn run<S: Simd>(simd: S, runs: &Runs) {
        let find = inlined!(|_, run: &[T]| {
            let place = Self::by_blocks(simd, run).unwrap_or_else(|| Self::one_by_one(run));
            (Some(place), run[place])
        });
        // SAFETY: the caller vouches for the arguments.
        unsafe { write_places(runs, find) }
    }
}

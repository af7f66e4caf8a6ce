//! Float reductions of runs, in a fixed tree, with the terms computed as they are added.

use std::marker::PhantomData;
use std::ops::Range;

use fusile_ir::DType;
use pulp::{Scalar, Simd};

use super::Routine;
use super::moves::{Runs, gathered};
use super::pack::{PackLoop, Packed, op};

/// How many values one lane combines in sequence, as in NumPy's pairwise sum.
pub const SEQUENTIAL: usize = 16;

/// Reduces the first input with one of the [`op`]s.
pub fn fold<T: Packed, const OP: u8>() -> Routine<Runs> {
    Fold::<T, OP, false>::routine()
}

/// Sums the products of the first two inputs.
pub fn dot(dtype: DType) -> Option<Routine<Runs>> {
    for_family!(float dtype, T => Fold::<T, { op::ADD }, true>::routine())
}

/// Like [`dot`], where the other three inputs are those of a gather: a sparse product.
pub fn gathered_dot(dtype: DType, positions: DType) -> Option<Routine<Runs>> {
    with_type!(positions, I in [DType::Int32 => i32, DType::Int64 => i64], {
        for_family!(float dtype, T => Routine::plain(|runs: &Runs| {
            let (factors, positions) = (runs.inputs[0].cast::<T>(), runs.inputs[1].cast::<I>());
            // SAFETY: the buffer reaches its last position.
            let buffer = unsafe { gathered::<T>(runs.inputs[2], runs.inputs[3]) };
            let term = inlined!(move |i: usize| {
                // SAFETY: runs lie within the first two inputs.
                unsafe { *factors.add(i) * buffer(*positions.add(i) as usize) }
            });
            runs.reduce(inlined!(|run: Range<usize>| {
                // One jump to straight code costs a short row far fewer instructions than a loop.
 macro_rules! by_length {
   ($($len:literal)*) => {
      match run.end - run.start {
         0 => 0.0,
         $($len => short_sum::<T, $len>(run.start, term),)*
         _ => long_sum(run, term),
      }
   };
 }
 by_length!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
 }));
        }))
    }, None)
}

#[inline(always)]
fn short_sum<T: Packed, const LEN: usize>(start: usize, term: impl Fn(usize) -> T) -> T {
    let mut sum = T::zero();
    for i in 0..LEN {
        sum = sum + term(start + i);
    }
    sum
}

/// Apart, so that it takes no registers from the loop over short rows.
#[inline(never)]
fn long_sum<T: Packed>(run: Range<usize>, term: impl Fn(usize) -> T + Copy) -> T {
    if run.len() > 4 * SEQUENTIAL * SEQUENTIAL {
        let middle = run.start.midpoint(run.end);
        return long_sum(run.start..middle, term) + long_sum(middle..run.end, term);
    }
    let packed = inlined!(|i| term(i).splat(Scalar));
    bytemuck::cast(in_packs::<T, Scalar, { op::ADD }>(Scalar, run, packed).0)
}

struct Fold<T, const OP: u8, const OF_PRODUCTS: bool>(PhantomData<T>);

impl<T: Packed, const OP: u8, const OF_PRODUCTS: bool> Fold<T, OP, OF_PRODUCTS> {
    /// # Safety
    /// The inputs hold a pack at `i`.
    #[inline(always)]
    unsafe fn terms<S: Simd>(simd: S, [a, b, ..]: [*const u8; 4], i: usize) -> T::Pack<S> {
        // SAFETY: by this function's conditions.
        unsafe {
            match OF_PRODUCTS {
                true => {
                    T::apply::<S, { op::MULTIPLY }>(simd, T::read(simd, a, i), T::read(simd, b, i))
                }
                false => T::read(simd, a, i),
            }
        }
    }
}

impl<T: Packed, const OP: u8, const OF_PRODUCTS: bool> PackLoop for Fold<T, OP, OF_PRODUCTS> {
    type Arguments = Runs;

    #[inline(always)]
    unsafe fn run<S: Simd>(simd: S, runs: &Runs) {
        let inputs = runs.inputs;
        let combine = inlined!(|a, b| T::apply::<Scalar, OP>(Scalar, a, b));
        runs.reduce(inlined!(|mut run: Range<usize>| {
            let mut result = identity::<T, OP>().splat(Scalar);
            if run.len() >= T::lanes(simd) {
                // SAFETY: `in_packs` asks only for packs within the run.
                let terms = inlined!(|i| unsafe { Self::terms(simd, inputs, i) });
                let (mut pack, rest) = in_packs::<T, S, OP>(simd, run, terms);
                let lanes: &mut [T::Pack<Scalar>] =
                    bytemuck::cast_slice_mut(std::slice::from_mut(&mut pack));
                for level in (0..lanes.len().ilog2()).rev() {
                    for lane in 0..1 << level {
                        lanes[lane] = combine(lanes[lane], lanes[lane + (1 << level)]);
                    }
                }
                (result, run) = (lanes[0], rest);
            }
            // Fewer terms than lanes are left. Saying so spares the compiler an unrolled loop.
            for i in run.take(T::lanes(simd) - 1) {
                // SAFETY: the run lies within the inputs.
                result = combine(result, unsafe { Self::terms(Scalar, inputs, i) });
            }
            result
        }));
    }
}

#[inline(always)]
fn identity<T: Packed, const OP: u8>() -> T {
    match OP {
        op::MULTIPLY => T::one(),
        op::MINIMUM => T::infinity(),
        op::MAXIMUM => T::neg_infinity(),
        _ => T::zero(),
    }
}

/// Combines the whole packs of a run, four at a time and in batches. Also gives what is left.
#[inline(always)]
fn in_packs<T: Packed, S: Simd, const OP: u8>(
    simd: S,
    Range { mut start, end }: Range<usize>,
    terms: impl Fn(usize) -> T::Pack<S>,
) -> (T::Pack<S>, Range<usize>) {
    let (lanes, identity) = (T::lanes(simd), identity::<T, OP>().splat(simd));
    let combine = inlined!(|a, b| T::apply::<S, OP>(simd, a, b));
    let mut total = identity;
    while end - start >= 4 * lanes {
        let [mut a, mut b, mut c, mut d] = [identity; 4];
        for _ in 0..((end - start) / (4 * lanes)).min(SEQUENTIAL) {
            a = combine(a, terms(start));
            b = combine(b, terms(start + lanes));
            c = combine(c, terms(start + 2 * lanes));
            d = combine(d, terms(start + 3 * lanes));
            start += 4 * lanes;
        }
        total = combine(total, combine(combine(a, b), combine(c, d)));
    }
    while end - start >= lanes {
        total = combine(total, terms(start));
        start += lanes;
    }
    (total, start..end)
}

//! Reductions that end at the first element that decides them.

use std::slice;

use fusile_ir::DType;

use super::Routine;
use super::moves::Runs;

/// The values that are tested at a time.
const BLOCK: usize = 32;

/// The position of the first of at most 64 values that matches, without a branch.
#[inline(always)]
pub(super) fn first_in_block<T: Copy>(block: &[T], matches: impl Fn(T) -> bool) -> Option<usize> {
    let bits_of = inlined!(|few: &[T]| {
        let lanes = few.iter().enumerate();
        lanes.fold(0, |bits, (lane, &value)| {
            bits | u32::from(matches(value)) << lane
        })
    });
    // In eights, since the compiler's own vector loop would leave all of a short row to its tail.
    let (eights, rest) = block.as_chunks::<8>();
    let mut bits = u64::from(bits_of(rest)).unbounded_shl(8 * eights.len() as u32);
    for (number, eight) in eights.iter().enumerate() {
        bits |= u64::from(bits_of(eight)) << (8 * number);
    }
    (bits != 0).then_some(bits.trailing_zeros() as usize)
}

/// The position of the first value that matches. No branch depends on a single value.
#[inline(always)]
fn position<T: Copy>(values: &[T], matches: impl Fn(T) -> bool + Copy) -> Option<usize> {
    let (blocks, rest) = values.as_chunks::<BLOCK>();
    for (number, block) in blocks.iter().enumerate() {
        let mut found = false;
        for &value in block {
            found |= matches(value);
        }
        if found {
            return first_in_block(block, matches).map(|lane| number * BLOCK + lane);
        }
    }
    first_in_block(rest, matches).map(|lane| blocks.len() * BLOCK + lane)
}

/// Whether any of the flags differs from `usual`.
#[inline(always)]
pub(super) fn has_other(flags: &[u8], usual: u8) -> bool {
    let differences = inlined!(|flags: &[u8]| flags.iter().fold(0, |all, own| all | own ^ usual));
    let (blocks, rest) = flags.as_chunks::<256>();
    for block in blocks {
        if differences(block) != 0 {
            return true;
        }
    }
    differences(rest) != 0
}

/// The loop for a minimum of int64 positions. In each run, an element of the first input that is NaN
/// or equals the run's second input stands for its position, which counts from the third input.
/// Any other stands for the fourth. Those two are single.
pub fn first_match(dtype: DType) -> Option<Routine<Runs>> {
    match dtype.is_float() {
        true => for_family!(float dtype, T => first_of::<T>()),
        false => for_family!(bits dtype, T => first_of::<T>()),
    }
}

#[inline(always)]
fn is_nan<T: PartialOrd>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

fn first_of<T: Copy + PartialOrd>() -> Routine<Runs> {
    Routine::vectorized(inlined!(|runs: &Runs| {
        let find = inlined!(|number, run: &[T]| {
            // SAFETY: by the conditions of `Runs`.
            let wanted = unsafe { *runs.inputs[1].cast::<T>().add(number) };
            // One comparison, which holds for an equal value or a NaN.
            let is_level = inlined!(|value: T| !((value < wanted) | (value > wanted)));
            match is_nan(wanted) {
                true => (position(run, is_nan), wanted),
                false => (position(run, is_level), wanted),
            }
        });
        // SAFETY: the same.
        unsafe { write_places(runs, find) }
    }))
}

/// Writes each run's result for [`first_match`]. `find` gives a run's first match, and what was wanted.
///
/// # Safety
/// `runs` meets the conditions of its type.
#[inline(always)]
pub(super) unsafe fn write_places<T: Copy + PartialOrd>(
    runs: &Runs,
    find: impl Fn(usize, &[T]) -> (Option<usize>, T),
) {
    let [values, _, start, otherwise] = runs.inputs;
    // SAFETY: by this function's conditions.
    unsafe {
        let (start, otherwise) = (*start.cast::<i64>(), *otherwise.cast::<i64>());
        runs.for_each(inlined!(|number, run: std::ops::Range<usize>| {
            let run = slice::from_raw_parts(values.cast::<T>().add(run.start), run.len());
            let (first, wanted) = find(number, run);
            let matches = |&value: &T| is_nan(value) || value == wanted;
            let first = first.map(|i| start.wrapping_add(i as i64));
            let wins = |&first: &i64| first <= otherwise || run.iter().all(matches);
            *runs.out.cast::<i64>().add(number) = first.filter(wins).unwrap_or(otherwise);
        }));
    }
}

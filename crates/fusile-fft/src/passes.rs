//! One pass for each axis: rows where they lie, and columns a few at a time through a buffer.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use realfft::RealFftPlanner;
use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::plans::cached;
use crate::{ForEach, Transform};

/// About the elements in one thread's task.
const TASK: usize = 1 << 15;

/// How many columns are transformed together: whole cache lines of each row.
const COLUMNS: usize = 16;

/// An address that tasks share, each keeping to its own lines.
#[derive(Clone, Copy)]
struct Start<T>(*mut T);

// SAFETY: an address can do harm only in an `unsafe` block, which says why it does not.
unsafe impl<T> Sync for Start<T> {}

impl<T> Start<T> {
    fn at(self, position: usize) -> *mut T {
        self.0.wrapping_add(position)
    }
}

pub(crate) unsafe fn run<T: FftNum>(
    transform: &Transform<'_>,
    input: *mut u8,
    output: *mut u8,
    for_each: ForEach<'_>,
) {
    let Transform {
        real,
        inverse,
        batch,
        lengths,
        ..
    } = *transform;
    let Some((&len, leading)) = lengths.split_last() else {
        return;
    };
    let rows = batch * leading.iter().product::<usize>();
    let half = len / 2 + 1;
    let along_leading_axes = |spectrum: *mut u8| {
        let mut inner = if real { half } else { len };
        let size = rows * inner;
        for &len in leading.iter().rev() {
            let shape = [size / (len * inner), len, inner];
            // SAFETY: that is the spectrum's shape, and it is ours to overwrite.
            unsafe { columns::<T>(Start(spectrum.cast()), shape, inverse, for_each) };
            inner *= len;
        }
    };
    if !real {
        let (plan, from, to) = (
            complex_plan::<T>(len, inverse),
            Start(input.cast()),
            Start(output.cast()),
        );
        in_tasks(rows, len, for_each, &|rows| {
            let mut scratch = vec![Complex::zero(); plan.get_inplace_scratch_len()];
            let (start, count) = (rows.start * len, rows.len() * len);
            // SAFETY: these rows are inside both arrays, and no other task has them.
            let (from, to) = unsafe {
                (
                    from_raw_parts(from.at(start), count),
                    from_raw_parts_mut(to.at(start), count),
                )
            };
            // A few rows at a time, so that they are still in the cache.
            let few = len * (TASK / 16 / len).max(1);
            for (from, to) in from.chunks(few).zip(to.chunks_mut(few)) {
                to.copy_from_slice(from);
                plan.process_with_scratch(to, &mut scratch);
            }
        });
        along_leading_axes(output);
    } else if inverse {
        along_leading_axes(input);
        let plan = cached(len, true, || {
            RealFftPlanner::<T>::new().plan_fft_inverse(len)
        });
        let (from, to) = (Start(input.cast()), Start(output.cast()));
        in_tasks(rows, len, for_each, &|rows| {
            let mut scratch = plan.make_scratch_vec();
            for row in rows {
                // SAFETY: this row is inside both arrays, and no other task has it.
                let (from, to) = unsafe {
                    (
                        from_raw_parts_mut(from.at(row * half), half),
                        from_raw_parts_mut(to.at(row * len), len),
                    )
                };
                // It only complains of imaginary parts at the two ends, which it ignores as NumPy does.
                let _ = plan.process_with_scratch(from, to, &mut scratch);
            }
        });
    } else {
        let plan = cached(len, false, || {
            RealFftPlanner::<T>::new().plan_fft_forward(len)
        });
        let (from, to) = (Start(input.cast::<T>()), Start(output.cast()));
        in_tasks(rows, len, for_each, &|rows| {
            let (mut signal, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
            for row in rows {
                // SAFETY: this row is inside both arrays, and no other task has it.
                let (from, to) = unsafe {
                    (
                        from_raw_parts(from.at(row * len), len),
                        from_raw_parts_mut(to.at(row * half), half),
                    )
                };
                signal.copy_from_slice(from);
                // It only complains of lengths, and these are its own.
                let _ = plan.process_with_scratch(&mut signal, to, &mut scratch);
            }
        });
        along_leading_axes(output);
    }
}

/// Transforms the middle axis of `data` in place.
unsafe fn columns<T: FftNum>(
    data: Start<Complex<T>>,
    [outer, len, inner]: [usize; 3],
    inverse: bool,
    for_each: ForEach<'_>,
) {
    let (plan, width) = (complex_plan::<T>(len, inverse), COLUMNS.min(inner));
    let bands = inner.div_ceil(width);
    in_tasks(outer * bands, len * width, for_each, &|range| {
        let mut scratch = vec![Complex::zero(); plan.get_inplace_scratch_len()];
        let mut lines = vec![Complex::zero(); len * width];
        for band in range {
            let column = band % bands * width;
            let (start, width) = (
                band / bands * len * inner + column,
                width.min(inner - column),
            );
            // SAFETY: this stretch of a row is inside the array, and no other task has its columns.
            let stretch =
                |row: usize| unsafe { from_raw_parts_mut(data.at(start + row * inner), width) };
            let lines = &mut lines[..len * width];
            for row in 0..len {
                lines
                    .chunks_exact_mut(len)
                    .zip(stretch(row))
                    .for_each(|(line, element)| line[row] = *element);
            }
            plan.process_with_scratch(lines, &mut scratch);
            for row in 0..len {
                lines
                    .chunks_exact(len)
                    .zip(stretch(row))
                    .for_each(|(line, element)| *element = line[row]);
            }
        }
    });
}

fn complex_plan<T: FftNum>(len: usize, inverse: bool) -> Arc<dyn Fft<T>> {
    let direction = if inverse {
        FftDirection::Inverse
    } else {
        FftDirection::Forward
    };
    cached(len, inverse, || FftPlanner::new().plan_fft(len, direction))
}

fn in_tasks(
    items: usize,
    elements_each: usize,
    for_each: ForEach<'_>,
    work: &(dyn Fn(Range<usize>) + Sync),
) {
    let each = (TASK / elements_each).max(1);
    for_each(items.div_ceil(each), &|task| {
        work(task * each..items.min((task + 1) * each))
    });
}

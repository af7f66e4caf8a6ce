//! The interpreter's inner loop: what each step does to one tile.

use std::ptr;

use fusile_ir::Scalar;

use super::machine::{Machine, blank};
use crate::grid::Span;
use crate::program::{Action, Step};
use crate::vector::moves::{Rectangle, Runs};
use crate::vector::{Lanes, Routine};

impl Machine<'_> {
    /// Runs the steps that depend on an axis that has `changed` since they last ran.
    pub fn run_steps(&mut self, steps: &[Step], changed: u64) {
        for step in steps {
            if step.trigger & changed != 0 {
                // SAFETY: the step is the program's, and so are those that ran before it.
                unsafe { self.run_step(step) }
            }
        }
    }

    /// # Safety
    /// The step's inputs are up to date. The compiler then ensures what each loop asks for: a
    /// register holds its span in the largest tile and is never also an input of its own step, and
    /// a verified kernel's places lie within their buffers.
    #[inline(always)]
    unsafe fn run_step(&mut self, step: &Step) {
        let (out, len) = (self.at(step.out), self.count(step.span));
        let [first, second, third] = step.inputs;
        let (first, second, third) = (self.at(first), self.at(second), self.at(third));
        let lanes = |second: *const u8| Lanes {
            out,
            inputs: [first, second, third],
            len,
        };
        // SAFETY: by this function's conditions.
        unsafe {
            match &step.action {
                Action::Apply(routine) => routine.run(&lanes(second)),
                Action::Locate(place) => self.slots[step.out as usize] = self.locate(place),
                Action::Choose => {
                    self.slots[step.out as usize] = if *first != 0 { second } else { third };
                }
                Action::Recall(bytes) => {
                    self.slots[step.out as usize] = first.add(self.turn * bytes)
                }
                Action::Reserve => {}
                Action::Read(_, _) if first == blank() => {}
                Action::Read(routine, strides) => {
                    let extents = step.span.extents(self.extents);
                    routine.run(&Rectangle::new(
                        (first, *strides),
                        (out, dense(extents)),
                        extents,
                    ));
                }
                Action::Write(routine, strides) => {
                    let extents = step.span.extents(self.extents);
                    routine.run(&Rectangle::new(
                        (first, dense(extents)),
                        (second, *strides),
                        extents,
                    ));
                }
                Action::Repeat(routine, from) => {
                    let largest = self.program.tiling.extents;
                    let (strides, extents) = match from {
                        Span::Single => ([0, 0], [step.span.count(largest), 1]),
                        _ => ([1, 0], [self.extents[0], largest[1]]),
                    };
                    routine.run(&Rectangle::new(
                        (first, strides),
                        (out, dense(extents)),
                        extents,
                    ));
                }
                Action::Argument(position) => write_scalar(&self.scalars[*position as usize], out),
                Action::Literal(value) => write_scalar(value, out),
                Action::Index(ramp, position, strides) => {
                    self.write_index(*ramp, self.evaluate(position), *strides, step.span, out);
                }
                Action::Within(region) => *out = self.is_within(region).into(),
                Action::Localize(routine) => {
                    let entries = &self.tile[self.program.outer_rank];
                    let range = [entries.start as i64, entries.len() as i64];
                    routine.run(&lanes(range.as_ptr().cast()));
                }
                Action::SpreadSegments(routine) => routine.run(&self.segments(out, first, second)),
                Action::FoldSegments(routine) => routine.run(&self.segments(first, out, second)),
                Action::FoldRuns(routine, from) => {
                    let (count, len) = (len, self.count(*from));
                    routine.run(&Runs {
                        elements: first,
                        len,
                        values: out,
                        count,
                        ends: None,
                    });
                }
                Action::FoldLines(combine, size) => self.fold_lines(*combine, *size, first, out),
                Action::Accumulate(position) => {
                    self.accumulate(&self.program.accumulators[*position], first, self.turn);
                }
            }
        }
    }

    fn segments(&self, elements: *mut u8, values: *mut u8, ends: *const u8) -> Runs {
        let [len, count] = self.extents;
        Runs {
            elements,
            len,
            values,
            count,
            ends: Some(ends.cast()),
        }
    }

    /// # Safety
    /// `out` has room for the span's int64 values.
    unsafe fn write_index(
        &self,
        ramp: Routine<Lanes>,
        start: i64,
        strides: [isize; 2],
        span: Span,
        out: *mut u8,
    ) {
        let ([width, height], [across, down]) = (span.extents(self.extents), strides);
        let is_one_ramp = width == 1 || down == across.wrapping_mul(width as isize);
        let (len, lines) = if is_one_ramp {
            (width * height, 1)
        } else {
            (width, height)
        };
        let step = if width == 1 { down } else { across } as i64;
        for line in 0..lines {
            let start = start.wrapping_add((line as i64).wrapping_mul(down as i64));
            let inputs = [
                ptr::from_ref(&start).cast(),
                ptr::from_ref(&step).cast(),
                ptr::null(),
            ];
            let out = out.wrapping_add(line * len * size_of::<i64>());
            // SAFETY: the line lies within `out`.
            unsafe { ramp.run(&Lanes { out, inputs, len }) }
        }
    }

    /// Combines the second half of the lines into the first until one is left. That is a pairwise
    /// sum, and its loops are long however narrow the lines are.
    ///
    /// # Safety
    /// `values` and `out` each hold a whole tile of elements of `size` bytes.
    unsafe fn fold_lines(
        &self,
        combine: Routine<Lanes>,
        size: usize,
        mut values: *const u8,
        out: *mut u8,
    ) {
        let [width, mut lines] = self.extents;
        // SAFETY: every range lies within the tile, and the two halves do not overlap.
        unsafe {
            ptr::copy_nonoverlapping(values, out, lines.div_ceil(2) * width * size);
            while lines > 1 {
                let inputs = [values.add(lines.div_ceil(2) * width * size); 3];
                combine.run(&Lanes {
                    out,
                    inputs,
                    len: lines / 2 * width,
                });
                (values, lines) = (out, lines.div_ceil(2));
            }
        }
    }
}

/// The strides of a register.
#[inline(always)]
fn dense([width, _]: [usize; 2]) -> [isize; 2] {
    [1, width as isize]
}

/// # Safety
/// `out` has room for the value.
#[inline(always)]
pub unsafe fn write_scalar(value: &Scalar, out: *mut u8) {
    // SAFETY: by this function's conditions.
    unsafe { ptr::copy_nonoverlapping(value.bytes().as_ptr(), out, value.bytes().len()) }
}

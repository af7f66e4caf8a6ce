//! Loops that move elements without computing on them.

use std::slice;

use fusile_ir::DType;

use super::{Lanes, Routine};
use crate::math::pick;

/// The arguments of a copy. Every element of the rectangle is aligned and valid on both sides, and
/// the two sides do not overlap. Pairs give the inner axis first, and strides count elements.
#[derive(Clone, Copy)]
pub struct Rectangle {
    source: *const u8,
    source_strides: [isize; 2],
    target: *mut u8,
    target_strides: [isize; 2],
    extents: [usize; 2],
}

/// Shorter lines than this cost more to start than to run.
const SHORT_LINE: usize = 8;

impl Rectangle {
    /// From a source to a target, each given as its start and its strides.
    #[inline(always)]
    pub fn new(
        source: (*mut u8, [isize; 2]),
        target: (*mut u8, [isize; 2]),
        extents: [usize; 2],
    ) -> Self {
        Self {
            source: source.0,
            source_strides: source.1,
            target: target.0,
            target_strides: target.1,
            extents,
        }
    }

    /// The same copy, with the better of its two axes as the inner one.
    #[inline(always)]
    fn oriented(mut self) -> Self {
        let [width, height] = self.extents;
        let jump = |axis: usize| self.source_strides[axis].abs() + self.target_strides[axis].abs();
        let turn = match width.min(height) < SHORT_LINE {
            true => width < SHORT_LINE && height > width,
            false => jump(1) < jump(0),
        };
        if turn {
            self.source_strides.reverse();
            self.target_strides.reverse();
            self.extents.reverse();
        }
        self
    }

    /// Copies with these inner strides, which vectorises when they are constants.
    #[inline(always)]
    fn copy<T: Copy>(&self, from: isize, to: isize) {
        for line in 0..self.extents[1] as isize {
            // SAFETY: by the conditions of this type.
            unsafe {
                let source = self
                    .source
                    .cast::<T>()
                    .offset(line * self.source_strides[1]);
                let target = self
                    .target
                    .cast::<T>()
                    .offset(line * self.target_strides[1]);
                for lane in 0..self.extents[0] as isize {
                    *target.offset(lane * to) = *source.offset(lane * from);
                }
            }
        }
    }
}

/// The loop that copies a rectangle. With strides of zero it also broadcasts.
pub fn copy(dtype: DType) -> Option<Routine<Rectangle>> {
    for_family!(any dtype, T => Routine::vectorized(inlined!(|rectangle: &Rectangle| {
        let rectangle = rectangle.oriented();
        match (rectangle.source_strides[0], rectangle.target_strides[0]) {
            (1, 1) => rectangle.copy::<T>(1, 1),
            (0, 1) => rectangle.copy::<T>(0, 1),
            (-1, 1) => rectangle.copy::<T>(-1, 1),
            (2, 1) => rectangle.copy::<T>(2, 1),
            (from, 1) => rectangle.copy::<T>(from, 1),
            (from, to) => rectangle.copy::<T>(from, to),
        }
    })))
}

/// The loop that copies its input.
pub fn identity(dtype: DType) -> Option<Routine<Lanes>> {
    for_family!(any dtype, T => super::map::serial_unary(|value: T| value))
}

/// The loop that picks each lane from the second or third input, as the first is true or false.
pub fn select(dtype: DType) -> Option<Routine<Lanes>> {
    for_family!(bits dtype, T => Routine::vectorized(inlined!(|lanes: &Lanes| {
        let sides = lanes.input::<T>(1).iter().zip(lanes.input::<T>(2));
        let results = lanes.output::<T>().iter_mut().zip(lanes.input::<u8>(0));
        for ((out, &condition), (&yes, &no)) in results.zip(sides) {
            *out = pick(condition != 0, yes, no);
        }
    })))
}

/// The loop that reads the second input, a buffer, at the positions in the first. The third is
/// single: the buffer's last position, as uint64.
pub fn gather(dtype: DType, positions: DType) -> Option<Routine<Lanes>> {
    with_type!(positions, I in [DType::Int32 => i32, DType::Int64 => i64], {
        for_family!(any dtype, T => Routine::plain(|lanes: &Lanes| {
            let last = lanes.single::<u64>(2) as usize;
            // SAFETY: the buffer reaches its last position.
            let buffer = unsafe { slice::from_raw_parts(lanes.inputs[1].cast::<T>(), last + 1) };
            for (out, &position) in lanes.output::<T>().iter_mut().zip(lanes.input::<I>(0)) {
                *out = *buffer.get(position as usize).unwrap_or(&buffer[last]);
            }
        }))
    }, None)
}

/// The loop that writes int64 values from the first input, rising by the second. Both are single.
pub fn ramp() -> Routine<Lanes> {
    Routine::vectorized(inlined!(|lanes: &Lanes| {
        let (mut value, step) = (lanes.single::<i64>(0), lanes.single::<i64>(1));
        for out in lanes.output::<i64>() {
            *out = value;
            value = value.wrapping_add(step);
        }
    }))
}

/// The loop that turns offsets into uint32 positions within a range. The second input is single:
/// the range's start and length, as two int64 values.
pub fn localize(offsets: DType) -> Option<Routine<Lanes>> {
    with_type!(offsets, I in [DType::Int32 => i32, DType::Int64 => i64], {
        Some(Routine::vectorized(inlined!(|lanes: &Lanes| {
            let [start, len] = lanes.single::<[i64; 2]>(1);
            let [start, end] = [start, start + len].map(|bound| I::try_from(bound).unwrap_or(I::MAX));
            for (out, &offset) in lanes.output::<u32>().iter_mut().zip(lanes.input::<I>(0)) {
                *out = (offset.max(start).min(end) - start) as u32;
            }
        })))
    }, None)
}

/// The arguments of a loop between `len` elements and one value for each of the runs that they
/// form. Both sides are aligned and valid, and do not overlap.
#[allow(missing_docs)]
pub struct Runs {
    pub elements: *mut u8,
    pub len: usize,
    pub values: *mut u8,
    pub count: usize,
    /// Where each of the runs ends, or `None` if all have one length.
    pub ends: Option<*const u32>,
}

impl Runs {
    /// Visits each run with its value. Only for use inside a [`Routine`].
    #[inline(always)]
    pub(super) fn for_each<T>(&self, mut visit: impl FnMut(*mut T, usize, *mut T)) {
        let (elements, values) = (self.elements.cast::<T>(), self.values.cast::<T>());
        let width = if self.count == 1 {
            self.len
        } else {
            self.len / self.count
        };
        let mut start = 0;
        for run in 0..self.count {
            // SAFETY: by the conditions of this type, and the run is clamped to the elements.
            unsafe {
                let end = self
                    .ends
                    .map_or(start + width, |ends| *ends.add(run) as usize);
                let end = end.min(self.len);
                visit(
                    elements.add(start),
                    end.saturating_sub(start),
                    values.add(run),
                );
                start = end;
            }
        }
    }
}

/// The loop that fills each run with its value.
pub fn spread(dtype: DType) -> Option<Routine<Runs>> {
    for_family!(any dtype, T => Routine::plain(|runs: &Runs| {
        // SAFETY: by the conditions of `Runs`.
        runs.for_each::<T>(|run, len, value| unsafe {
            slice::from_raw_parts_mut(run, len).fill(*value);
        });
    }))
}

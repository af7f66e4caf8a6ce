//! Combines the partial results of tiles, and of tasks, in a fixed tree.
//!
//! The lowest level of an accumulator's stack gathers a batch of partial results in sequence. The
//! levels above it count full batches in binary, so rounding errors grow as in a pairwise sum.

use std::cell::UnsafeCell;
use std::ops::Range;
use std::ptr;

use super::machine::Machine;
use super::steps::write_scalar;
use crate::program::{Accumulator, Program};
use crate::vector::Lanes;
use crate::vector::tree::SEQUENTIAL;

/// The levels that an accumulator needs for this many partial results.
pub fn stack_depth(turns: usize) -> usize {
    1 + (usize::BITS - (turns / SEQUENTIAL).leading_zeros()) as usize
}

/// What some accumulators held at the end of each of several tasks.
pub struct Partials {
    accumulators: Range<usize>,
    /// The words for one accumulator of one task.
    room: usize,
    words: Vec<UnsafeCell<u64>>,
}

// SAFETY: each task writes only its own words, which are read after every task has ended.
unsafe impl Sync for Partials {}

impl Partials {
    /// Room for the results of `tasks` tasks.
    pub fn new(program: &Program, accumulators: Range<usize>, tasks: usize) -> Self {
        let sizes = program.accumulators[accumulators.clone()]
            .iter()
            .map(|own| own.level_bytes);
        let room = sizes.max().unwrap_or(0).div_ceil(size_of::<u64>());
        let words = (0..tasks * accumulators.len() * room)
            .map(|_| UnsafeCell::new(0))
            .collect();
        Self {
            accumulators,
            room,
            words,
        }
    }

    fn of(&self, task: usize, accumulator: usize) -> *mut u8 {
        let position = task * self.accumulators.len() + accumulator - self.accumulators.start;
        UnsafeCell::raw_get(self.words[position * self.room..][..self.room].as_ptr()).cast()
    }
}

impl Machine<'_> {
    fn level(&self, accumulator: &Accumulator, level: u32) -> *mut u8 {
        self.at(accumulator.slot)
            .wrapping_add(level as usize * accumulator.level_bytes)
    }

    /// Combines `values` into `out`, or copies them there if they are the first.
    ///
    /// # Safety
    /// Both hold one partial result of the accumulator, and they do not overlap.
    #[inline]
    unsafe fn absorb(
        &self,
        accumulator: &Accumulator,
        out: *mut u8,
        values: *const u8,
        is_first: bool,
    ) {
        let len = self.count(accumulator.span);
        // SAFETY: by this function's conditions.
        unsafe {
            if is_first {
                ptr::copy_nonoverlapping(values, out, len * accumulator.identity.dtype().size());
            } else {
                accumulator.reducer.combine.run(&Lanes {
                    out,
                    inputs: [values, out, out],
                    len,
                });
            }
        }
    }

    /// Adds a partial result to an accumulator that has had `turn` of them.
    ///
    /// # Safety
    /// `values` holds one partial result, and the stack is deep enough for it.
    #[inline]
    pub unsafe fn accumulate(&self, accumulator: &Accumulator, values: *const u8, turn: usize) {
        // SAFETY: by this function's conditions.
        unsafe {
            self.accumulate_with(accumulator, turn, |lowest, is_first| {
                self.absorb(accumulator, lowest, values, is_first)
            })
        }
    }

    /// Like `accumulate`, where `add` is given the lowest level, and whether that is empty.
    ///
    /// # Safety
    /// The stack is deep enough for another partial result.
    #[inline]
    pub unsafe fn accumulate_with(
        &self,
        accumulator: &Accumulator,
        turn: usize,
        add: impl FnOnce(*mut u8, bool),
    ) {
        let lowest = self.level(accumulator, 0);
        add(lowest, turn.is_multiple_of(SEQUENTIAL));
        // SAFETY: by this function's conditions, and levels do not overlap.
        unsafe {
            if (turn + 1).is_multiple_of(SEQUENTIAL) {
                let carries = (turn / SEQUENTIAL).trailing_ones();
                for level in 1..=carries {
                    self.absorb(accumulator, lowest, self.level(accumulator, level), false);
                }
                self.absorb(
                    accumulator,
                    self.level(accumulator, carries + 1),
                    lowest,
                    true,
                );
            }
        }
    }

    /// Leaves the results in the lowest levels, once each accumulator has had `turns` partial ones.
    #[inline]
    pub fn finish(&self, accumulators: Range<usize>, turns: usize) {
        for accumulator in &self.program.accumulators[accumulators] {
            let lowest = self.level(accumulator, 0);
            let mut is_empty = turns.is_multiple_of(SEQUENTIAL);
            let mut batches = turns / SEQUENTIAL;
            while batches != 0 {
                let level = self.level(accumulator, batches.trailing_zeros() + 1);
                // SAFETY: `accumulate` filled one level for each bit of the number of batches.
                unsafe { self.absorb(accumulator, lowest, level, is_empty) };
                (is_empty, batches) = (false, batches & (batches - 1));
            }
            if is_empty {
                // SAFETY: a level holds at least one element, and only a total can have no turns.
                unsafe { write_scalar(&accumulator.identity, lowest) }
            }
        }
    }

    /// Hands over the results of the task that has just finished.
    pub fn export(&self, partials: &Partials, task: usize) {
        for position in partials.accumulators.clone() {
            let accumulator = &self.program.accumulators[position];
            // SAFETY: there is room for one partial result, and it is this task's alone.
            unsafe {
                self.absorb(
                    accumulator,
                    partials.of(task, position),
                    self.level(accumulator, 0),
                    true,
                )
            }
        }
    }

    /// Finishes the accumulators from the results of some tasks.
    pub fn merge(&self, partials: &Partials, tasks: Range<usize>) {
        for position in partials.accumulators.clone() {
            for (turn, task) in tasks.clone().enumerate() {
                // SAFETY: a row has no more chunks than tiles, and a total's stack takes any number.
                unsafe {
                    self.accumulate(
                        &self.program.accumulators[position],
                        partials.of(task, position),
                        turn,
                    )
                }
            }
        }
        self.finish(partials.accumulators.clone(), tasks.len());
    }
}

//! Writes at computed positions, in their order.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use fusile_ir::device::{Executable, Handle};
use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::Scatter;
use fusile_ir::{DType, Result, Scalar};

use super::TASK;
use super::combining::{Specialise, specialise};
use crate::memory::address;
use crate::pool::{Pool, Shared, share};

/// The most copies of a small target, each of which takes a fixed share of the positions.
const COPIES: usize = 64;

/// How many values a copy must take for each of its elements, to pay for merging it.
const VALUES_EACH: usize = 32;

#[derive(Clone, Copy)]
struct Buffers {
    positions: *const u8,
    values: *const u8,
    target: *mut u8,
}

/// The loops for one way of combining one dtype.
trait Loops: Send + Sync {
    /// Applies the positions in `part`.
    unsafe fn apply(&self, scatter: &Scatter, buffers: Buffers, part: Range<usize>);
    /// Fills a copy with the identity.
    unsafe fn clear(&self, copy: *mut u8, len: usize);
    /// Combines a copy into the target.
    unsafe fn merge(&self, copy: *const u8, target: *mut u8, len: usize);
}

struct Typed<I, Op> {
    identity: I,
    op: Op,
}

impl Specialise for Box<dyn Loops> {
    fn with<T: Copy + 'static>(
        identity: impl Fn() -> T + Copy + Send + Sync + 'static,
        op: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
    ) -> Self {
        Box::new(Typed { identity, op })
    }
}

impl<T: Copy, I: Fn() -> T, Op: Fn(T, T) -> T> Typed<I, Op> {
    unsafe fn walk<P: Copy + Into<i64>>(&self, scatter: &Scatter, at: Buffers, part: Range<usize>) {
        let (rows, width) = (scatter.rows, scatter.width);
        let (values, target) = (at.values.cast::<T>(), at.target.cast::<T>());
        let wrap = if scatter.wraps { rows as i64 } else { 0 };
        let step = usize::from(!scatter.single_value);
        // SAFETY: the caller vouches for the buffers, and only rows of the target are written.
        unsafe {
            let row = |i| {
                let position: i64 = at.positions.cast::<P>().add(i).read().into();
                (position + (position >> 63 & wrap)) as usize
            };
            let entries = part.map(|i| (i, row(i))).filter(|&(_, row)| row < rows);
            if width == 1 {
                for (i, row) in entries {
                    *target.add(row) = (self.op)(*target.add(row), *values.add(i * step));
                }
            } else if scatter.single_value {
                for (_, row) in entries {
                    let row = slice::from_raw_parts_mut(target.add(row * width), width);
                    row.iter_mut()
                        .for_each(|old| *old = (self.op)(*old, *values));
                }
            } else {
                for (i, row) in entries {
                    self.combine(values.add(i * width), target.add(row * width), width);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn combine(&self, values: *const T, target: *mut T, len: usize) {
        // SAFETY: the caller vouches for both, which lie in different buffers.
        let pairs = unsafe {
            let target = slice::from_raw_parts_mut(target, len);
            target.iter_mut().zip(slice::from_raw_parts(values, len))
        };
        pairs.for_each(|(old, &value)| *old = (self.op)(*old, value));
    }
}

impl<T: Copy, I: Fn() -> T + Send + Sync, Op: Fn(T, T) -> T + Send + Sync> Loops for Typed<I, Op> {
    unsafe fn apply(&self, scatter: &Scatter, buffers: Buffers, part: Range<usize>) {
        // SAFETY: the caller vouches for the buffers.
        unsafe {
            match scatter.index {
                DType::Int32 => self.walk::<i32>(scatter, buffers, part),
                _ => self.walk::<i64>(scatter, buffers, part),
            }
        }
    }

    unsafe fn clear(&self, copy: *mut u8, len: usize) {
        // SAFETY: the caller vouches for the copy.
        (0..len).for_each(|i| unsafe { copy.cast::<T>().add(i).write((self.identity)()) });
    }

    unsafe fn merge(&self, copy: *const u8, target: *mut u8, len: usize) {
        // SAFETY: the caller vouches for both.
        unsafe { self.combine(copy.cast(), target.cast(), len) }
    }
}

struct Prepared {
    scatter: Scatter,
    loops: Box<dyn Loops>,
    /// How many shares the positions are combined in. All but the first go to a copy.
    shares: usize,
    pool: Arc<Pool>,
}

/// The scatter, ready to run, if it can combine its dtype.
pub fn prepare(scatter: &Scatter, pool: Arc<Pool>) -> Option<Box<dyn Executable>> {
    fn replacing<T: Copy + Default + 'static>() -> Box<dyn Loops> {
        Specialise::with(T::default, |_, value| value)
    }
    let loops = match (scatter.combine, scatter.dtype.size()) {
        (Some(op), _) => specialise(op, scatter.dtype)?,
        (None, 1) => replacing::<u8>(),
        (None, 2) => replacing::<u16>(),
        (None, 4) => replacing::<u32>(),
        (None, 8) => replacing::<u64>(),
        (None, _) => replacing::<[u64; 2]>(),
    };
    let shares = match scatter.combine {
        None | Some(ReduceOp::Prod) => 1,
        _ => (scatter.count / (scatter.rows * VALUES_EACH).max(2 * TASK)).clamp(1, COPIES),
    };
    let scatter = *scatter;
    Some(Box::new(Prepared {
        scatter,
        loops,
        shares,
        pool,
    }))
}

impl Prepared {
    /// The bytes from one copy to the next, which share no cache line.
    fn copy_bytes(&self) -> usize {
        let Scatter {
            rows, width, dtype, ..
        } = self.scatter;
        (rows * width * dtype.size()).next_multiple_of(128)
    }
}

impl Executable for Prepared {
    fn workspace_bytes(&self) -> usize {
        (self.shares - 1) * self.copy_bytes()
    }

    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        let Scatter {
            rows,
            width,
            count,
            distinct,
            ..
        } = self.scatter;
        // SAFETY: the caller vouches for the guard.
        if self.scatter.guarded && unsafe { address(buffers[2]).read() } == 0 {
            return Ok(());
        }
        let written = &buffers[2 + usize::from(self.scatter.guarded)..];
        let all = Shared(Buffers {
            positions: address(buffers[0]),
            values: address(buffers[1]),
            target: address(written[0]),
        });
        let copy = |share: usize| address(written[1]).wrapping_add((share - 1) * self.copy_bytes());
        let tasks = match distinct && self.shares == 1 {
            true => (count * width / TASK).clamp(1, count),
            false => self.shares,
        };
        self.pool.for_each(tasks, &|task| {
            let mut own = all.get();
            // SAFETY: the caller vouches for the buffers. Each task has its own rows or copy.
            unsafe {
                if (1..self.shares).contains(&task) {
                    own.target = copy(task);
                    self.loops.clear(own.target, rows * width);
                }
                self.loops
                    .apply(&self.scatter, own, share(count, tasks, task));
            }
        })?;
        for share in 1..self.shares {
            // SAFETY: each copy is as large as the target.
            unsafe {
                self.loops
                    .merge(copy(share), all.get().target, rows * width)
            }
        }
        Ok(())
    }
}

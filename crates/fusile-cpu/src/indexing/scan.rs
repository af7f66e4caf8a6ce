//! Running reductions.
//!
//! Short rows and columns are combined in sequence, as NumPy does. A long row is cut into chunks
//! of a fixed length, so its bits do not depend on the threads. Each carry is the very value
//! written before it, so a sum of non-negative floats never falls.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use fusile_ir::device::{Executable, Handle};
use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::Scan;
use fusile_ir::{DType, Result, Scalar};

use super::TASK;
use super::combining::{Specialise, specialise};
use crate::memory::address;
use crate::pool::{Pool, Shared, share};

/// The elements of a long row that one task takes.
const CHUNK: usize = TASK;

/// Groups of this many elements are scanned apart, so that their additions overlap in time.
const GROUP: usize = 8;

/// The fewest neighbouring columns that one task takes.
const STRIP: usize = 256;

/// Room for an element of any dtype.
type Carry = [u64; 2];

/// `len` steps along the axis, from `source` to `target`.
#[derive(Clone, Copy)]
struct Run {
    source: *const u8,
    target: *mut u8,
    len: usize,
}

/// The loops for one reduction of one dtype.
trait Loops: Send + Sync {
    /// Scans `rows` rows that follow each other.
    unsafe fn rows(&self, run: Run, rows: usize);
    /// Scans `width` neighbouring columns of a matrix with `stride` columns.
    unsafe fn columns(&self, run: Run, width: usize, stride: usize);
    /// Scans a chunk that follows `carry`, and gives the last value.
    unsafe fn chunk(&self, run: Run, carry: Option<Carry>) -> Carry;
    /// The last value that `chunk` would give with no carry.
    unsafe fn total(&self, run: Run) -> Carry;
    fn join(&self, before: Carry, after: Carry) -> Carry;
}

struct Typed<From, I, Op> {
    identity: I,
    op: Op,
    from: std::marker::PhantomData<fn(From)>,
}

fn loops<F: Copy + Into<T> + 'static, T: Copy + 'static>(
    identity: impl Fn() -> T + Send + Sync + 'static,
    op: impl Fn(T, T) -> T + Send + Sync + 'static,
) -> Box<dyn Loops> {
    let from = std::marker::PhantomData::<fn(F)>;
    Box::new(Typed { identity, op, from })
}

impl Specialise for Box<dyn Loops> {
    fn with<T: Copy + 'static>(
        identity: impl Fn() -> T + Copy + Send + Sync + 'static,
        op: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
    ) -> Self {
        loops::<T, T>(identity, op)
    }
}

impl<F: Copy + Into<T>, T: Copy, I: Fn() -> T, Op: Fn(T, T) -> T> Typed<F, I, Op> {
    /// Gives `emit` each position of `source` and the reduction up to it.
    #[inline(always)]
    fn in_groups(&self, source: &[F], mut emit: impl FnMut(usize, T)) -> T {
        let mut before = (self.identity)();
        let mut scan = |start: usize, group: &[F]| {
            let mut within = (self.identity)();
            for (i, &value) in group.iter().enumerate() {
                within = (self.op)(within, value.into());
                emit(start + i, (self.op)(before, within));
            }
            before = (self.op)(before, within);
        };
        let (groups, rest) = source.as_chunks::<GROUP>();
        for (g, group) in groups.iter().enumerate() {
            scan(g * GROUP, group);
        }
        scan(groups.len() * GROUP, rest);
        before
    }
}

fn pack<T: Copy>(value: T) -> Carry {
    const { assert!(size_of::<T>() <= size_of::<Carry>() && align_of::<T>() <= 8) };
    let mut carry = Carry::default();
    // SAFETY: the carry has room for it.
    unsafe { carry.as_mut_ptr().cast::<T>().write(value) };
    carry
}

fn unpack<T: Copy>(carry: Carry) -> T {
    // SAFETY: elements are numbers, for which any bits will do, and none is larger than a carry.
    unsafe { carry.as_ptr().cast::<T>().read() }
}

impl<F, T, I, Op> Loops for Typed<F, I, Op>
where
    F: Copy + Into<T>,
    T: Copy,
    I: Fn() -> T + Send + Sync,
    Op: Fn(T, T) -> T + Send + Sync,
{
    unsafe fn rows(&self, run: Run, rows: usize) {
        let (source, target) = (run.source.cast::<F>(), run.target.cast::<T>());
        for start in (0..rows).map(|row| row * run.len) {
            // SAFETY: the caller vouches for the rows, none of which is empty.
            unsafe {
                let mut running = source.add(start).read().into();
                target.add(start).write(running);
                for i in start + 1..start + run.len {
                    running = (self.op)(running, source.add(i).read().into());
                    target.add(i).write(running);
                }
            }
        }
    }

    unsafe fn columns(&self, run: Run, width: usize, stride: usize) {
        let (source, target) = (run.source.cast::<F>(), run.target.cast::<T>());
        // SAFETY: the caller vouches for the columns. Each row is read after it is written.
        unsafe {
            (0..width).for_each(|i| target.add(i).write(source.add(i).read().into()));
            for start in (1..run.len).map(|step| step * stride) {
                let above = slice::from_raw_parts(target.add(start - stride), width);
                let values = slice::from_raw_parts(source.add(start), width);
                let row = slice::from_raw_parts_mut(target.add(start), width);
                for ((out, &above), &value) in row.iter_mut().zip(above).zip(values) {
                    *out = (self.op)(above, value.into());
                }
            }
        }
    }

    unsafe fn chunk(&self, run: Run, carry: Option<Carry>) -> Carry {
        let carry = carry.map_or_else(&self.identity, unpack);
        // SAFETY: the caller vouches for the chunk, whose positions are all that is written.
        let total = unsafe {
            let source = slice::from_raw_parts(run.source.cast(), run.len);
            self.in_groups(source, |i, value| {
                run.target.cast::<T>().add(i).write((self.op)(carry, value));
            })
        };
        pack((self.op)(carry, total))
    }

    unsafe fn total(&self, run: Run) -> Carry {
        // SAFETY: the caller vouches for the chunk.
        let source = unsafe { slice::from_raw_parts(run.source.cast(), run.len) };
        pack(self.in_groups(source, |_, _| {}))
    }

    fn join(&self, before: Carry, after: Carry) -> Carry {
        pack((self.op)(unpack(before), unpack(after)))
    }
}

struct Prepared {
    scan: Scan,
    loops: Box<dyn Loops>,
    pool: Arc<Pool>,
}

/// The scan, ready to run, if its reduction takes its dtypes.
pub fn prepare(scan: &Scan, pool: Arc<Pool>) -> Option<Box<dyn Executable>> {
    let loops = match (scan.from, scan.dtype) {
        (from, to) if from == to => specialise(scan.op, to)?,
        (from, to) if !Scan::widens(scan.op, from, to) => return None,
        (DType::Bool, DType::Int32) => loops::<u8, i32>(|| 0, i32::wrapping_add),
        (DType::Bool, _) => loops::<u8, i64>(|| 0, i64::wrapping_add),
        _ => loops::<i32, i64>(|| 0, i64::wrapping_add),
    };
    let scan = *scan;
    Some(Box::new(Prepared { scan, loops, pool }))
}

impl Prepared {
    /// The run that starts `start` elements into `all`.
    fn part(&self, all: Run, start: usize, len: usize) -> Run {
        Run {
            source: all.source.wrapping_add(start * self.scan.from.size()),
            target: all.target.wrapping_add(start * self.scan.dtype.size()),
            len,
        }
    }

    /// Shares `items`, which together are the whole scan, among tasks.
    fn in_tasks(&self, items: usize, run: &(dyn Fn(Range<usize>) + Sync)) -> Result<()> {
        let Scan {
            outer, len, inner, ..
        } = self.scan;
        let tasks = (outer * len * inner / TASK).clamp(1, items);
        self.pool
            .for_each(tasks, &|task| run(share(items, tasks, task)))
    }

    unsafe fn long_rows(&self, all: Shared<Run>) -> Result<()> {
        let Scan { outer, len, .. } = self.scan;
        let chunks = len.div_ceil(CHUNK);
        let chunk = |row: usize, c: usize| {
            self.part(all.get(), row * len + c * CHUNK, CHUNK.min(len - c * CHUNK))
        };
        // Each stretch of a row but the first needs the totals before it, which cost another read.
        let stretches = (self.pool.threads() / outer).clamp(1, chunks);
        let totalled = share(chunks, stretches, stretches - 1).start;
        let mut carries = vec![Carry::default(); outer * totalled];
        let totals = Shared(carries.as_mut_ptr());
        self.pool.for_each(carries.len(), &|task| {
            let run = chunk(task / totalled, task % totalled);
            // SAFETY: the chunk lies in the buffers, and each task writes its own total.
            unsafe { totals.get().add(task).write(self.loops.total(run)) }
        })?;
        for i in (0..carries.len()).filter(|i| i % totalled != 0) {
            carries[i] = self.loops.join(carries[i - 1], carries[i]);
        }
        self.pool.for_each(outer * stretches, &|task| {
            let (row, own) = (task / stretches, share(chunks, stretches, task % stretches));
            let mut carry = own
                .start
                .checked_sub(1)
                .map(|c| carries[row * totalled + c]);
            for c in own {
                // SAFETY: the chunk lies in the buffers, and is in no other task.
                carry = Some(unsafe { self.loops.chunk(chunk(row, c), carry) });
            }
        })
    }
}

impl Executable for Prepared {
    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        let Scan {
            op,
            dtype,
            outer,
            len,
            inner,
            ..
        } = self.scan;
        let (source, target) = (address(buffers[0]).cast_const(), address(buffers[1]));
        let all = Shared(Run {
            source,
            target,
            len,
        });
        // Regrouping a product of floats could turn a zero into a NaN, by way of an overflow.
        let regroups = op != ReduceOp::Prod || dtype.is_integer();
        if inner > 1 {
            let strips = self
                .pool
                .threads()
                .div_ceil(outer)
                .min(inner.div_ceil(STRIP));
            self.in_tasks(outer * strips, &|items| {
                for item in items {
                    let columns = share(inner, strips, item % strips);
                    let start = item / strips * len * inner + columns.start;
                    let run = self.part(all.get(), start, len);
                    // SAFETY: these columns lie in the buffers, and are in no other task.
                    unsafe { self.loops.columns(run, columns.len(), inner) }
                }
            })
        } else if len > CHUNK && regroups {
            // SAFETY: the caller vouches for the buffers.
            unsafe { self.long_rows(all) }
        } else {
            self.in_tasks(outer, &|rows| {
                let run = self.part(all.get(), rows.start * len, len);
                // SAFETY: these rows lie in the buffers, and are in no other task.
                unsafe { self.loops.rows(run, rows.len()) }
            })
        }
    }
}

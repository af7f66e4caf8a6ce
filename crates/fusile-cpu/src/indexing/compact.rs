//! The positions of the true values of a mask.

use std::slice;
use std::sync::Arc;

use fusile_ir::device::{Executable, Handle};
use fusile_ir::routine::Compact;
use fusile_ir::{Result, Scalar};

use super::TASK;
use crate::memory::address;
use crate::pool::{Pool, Shared, share};

/// The flags that become the bits of one word.
const WORD: usize = 64;

struct Prepared {
    compact: Compact,
    pool: Arc<Pool>,
}

/// The compaction, ready to run.
pub fn prepare(compact: &Compact, pool: Arc<Pool>) -> Box<dyn Executable> {
    let compact = *compact;
    Box::new(Prepared { compact, pool })
}

impl Executable for Prepared {
    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        let Compact { len, count } = self.compact;
        // SAFETY: the caller vouches for the mask.
        let mask = unsafe { slice::from_raw_parts(address(buffers[0]).cast_const(), len) };
        let tasks = (len / (4 * TASK)).clamp(1, self.pool.threads());
        let mut starts = vec![0; tasks];
        let counts = Shared(starts.as_mut_ptr());
        self.pool.for_each(tasks - 1, &|task| {
            let blocks = mask[share(len, tasks, task)].chunks(128);
            let trues =
                |block: &[u8]| usize::from(block.iter().fold(0u8, |n, flag| n + (flag & 1)));
            // SAFETY: each task writes its own count.
            unsafe { counts.get().add(task + 1).write(blocks.map(trues).sum()) }
        })?;
        (1..tasks).for_each(|task| starts[task] = count.min(starts[task] + starts[task - 1]));
        starts.push(count);
        let target = Shared(address(buffers[1]).cast::<i64>());
        self.pool.for_each(tasks, &|task| {
            let (own, start) = (share(len, tasks, task), starts[task]);
            // SAFETY: the starts rise to the result's length, so the tasks' parts are apart in it.
            let positions = unsafe {
                slice::from_raw_parts_mut(target.get().add(start), starts[task + 1] - start)
            };
            list(&mask[own.clone()], own.start, positions);
        })
    }
}

/// Fills `positions` from `mask`, whose first flag is at position `first`.
fn list(mask: &[u8], first: usize, mut positions: &mut [i64]) {
    let (words, rest) = mask.as_chunks::<WORD>();
    let mut last = [0; WORD];
    last[..rest.len()].copy_from_slice(rest);
    for (w, flags) in words.iter().chain([&last]).enumerate() {
        let mut bits = word(flags);
        let found = positions.len().min(bits.count_ones() as usize);
        let (own, later) = positions.split_at_mut(found);
        for position in own {
            *position = (first + w * WORD) as i64 + i64::from(bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
        }
        positions = later;
    }
}

/// One bit for each flag. The product gathers the low bits of eight bytes in its top byte.
#[inline(always)]
fn word(flags: &[u8; WORD]) -> u64 {
    let eights = flags.as_chunks::<8>().0.iter().enumerate();
    eights.fold(0, |bits, (i, eight)| {
        bits | u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * i)
    })
}

//! The block in which groups leave partial results. One serves a device, as its queue is in order.
//!
//! It starts with counters, which are zero between launches: one for the totals, then one for each
//! tile of split rows. The rest is shared equally among a kernel's reductions.

use fusile_ir::device::ALIGNMENT;
use fusile_ir::kernel::{Expr, Kernel};

use crate::Capabilities;

pub fn counter_bytes(capabilities: &Capabilities) -> usize {
    (size_of::<u32>() * (1 + capabilities.resident_groups())).next_multiple_of(ALIGNMENT)
}

fn partial_bytes(capabilities: &Capabilities) -> usize {
    capabilities.resident_groups().max(32) * 4096
}

pub fn bytes(capabilities: &Capabilities) -> usize {
    counter_bytes(capabilities) + partial_bytes(capabilities)
}

/// One kernel's division of the block.
pub struct Shares {
    first: usize,
    each: usize,
    /// The instructions that have a share.
    reductions: Vec<usize>,
    /// How many partial results each share holds.
    pub capacity: usize,
}

impl Shares {
    pub fn new(kernel: &Kernel, capabilities: &Capabilities) -> Self {
        let reduces =
            |at: &usize| matches!(kernel.code[*at].expr, Expr::Reduce(..) | Expr::Total(..));
        let reductions: Vec<usize> = (0..kernel.code.len()).filter(reduces).collect();
        let sizes = reductions.iter().map(|&at| kernel.code[at].dtype.size());
        let widest = sizes.max().unwrap_or(1);
        let capacity = partial_bytes(capabilities) / reductions.len().max(1) / widest;
        Self {
            first: counter_bytes(capabilities),
            each: capacity * widest,
            reductions,
            capacity,
        }
    }

    /// Where the share of the reduction at this position in the code starts, in bytes.
    pub fn offset(&self, position: usize) -> usize {
        self.first + self.each * self.reductions.partition_point(|&at| at < position)
    }
}

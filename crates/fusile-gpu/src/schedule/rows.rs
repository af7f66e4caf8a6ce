//! Schedules for kernels that make passes over rows.

use fusile_ir::kernel::{Expr, Segments};

use super::traffic::Traffic;
use super::{Dim, SMALL, STAGED_BLOCK, Schedule, Tiling, Walk};
use crate::Capabilities;

/// Neighbouring threads should read at least this many consecutive bytes between them.
const CACHE_LINE: usize = 128;

/// A lane that would take more steps than this gets company.
const MOST_STEPS: usize = 64;

pub fn schedule(traffic: &Traffic, capabilities: &Capabilities) -> Schedule {
    let kernel = traffic.kernel;
    let rows = Rows {
        traffic,
        capabilities,
        count: kernel.outer().iter().product(),
        length: kernel.inner().iter().product(),
    };
    if let Some(segments) = &kernel.segments {
        return rows
            .staged(segments)
            .unwrap_or_else(|| rows.segments(segments.longest));
    }
    if traffic.points() <= SMALL {
        return rows.small();
    }
    let fast = traffic.leading_axis(|_| true);
    let fast = fast.unwrap_or(kernel.extents.len() - 1);
    if fast < kernel.outer_rank {
        rows.columns(fast)
    } else if rows.share_their_loads() {
        rows.several_a_thread(fast)
    } else if let Some(across) = rows.transposed(fast) {
        rows.in_blocks(fast, across)
    } else {
        rows.held(fast).unwrap_or_else(|| rows.streamed(fast))
    }
}

struct Rows<'a> {
    traffic: &'a Traffic<'a>,
    capabilities: &'a Capabilities,
    count: usize,
    length: usize,
}

impl Rows<'_> {
    fn outer(&self, fastest: Option<usize>) -> Tiling {
        Tiling::of(0..self.traffic.kernel.outer_rank, fastest)
    }

    fn inner(&self, fastest: Option<usize>) -> Tiling {
        let kernel = self.traffic.kernel;
        Tiling::of(kernel.outer_rank..kernel.extents.len(), fastest)
    }

    /// Fills a group with as many rows as its lanes leave room for.
    fn grouped(&self, across: Tiling, along: Tiling) -> Schedule {
        let across = across.with_threads((self.capabilities.group() / along.threads).max(1));
        Schedule::new(across, Tiling::of([], None), along)
    }

    fn warp(&self) -> usize {
        self.capabilities.warp.min(self.capabilities.group())
    }

    /// At most `limit` lanes, with about `slots` each. A row that is no longer than that takes one
    /// step, with less than a quarter of the slots to spare.
    fn fitted(&self, fast: Option<usize>, vector: usize, slots: usize, limit: usize) -> Tiling {
        let lanes = self.length.div_ceil(slots).next_power_of_two().min(limit);
        let needed = self
            .length
            .div_ceil(lanes)
            .next_multiple_of(quantum(vector, slots));
        self.inner(fast)
            .with_slots(vector, needed.min(slots))
            .with_threads(lanes)
    }

    /// Doubles the lanes, up to `limit`, while the device has room or the walk is long.
    fn widened(&self, mut along: Tiling, row_threads: usize, limit: usize) -> Tiling {
        while along.threads < limit && along.span() < self.length {
            let has_room =
                row_threads.saturating_mul(along.threads) < 2 * self.capabilities.resident_threads;
            if !has_room && self.length <= MOST_STEPS * along.span() {
                break;
            }
            along.threads *= 2;
        }
        along
    }

    /// Rows that cannot be split among groups get the largest ones.
    fn group_limit(&self) -> usize {
        match self.traffic.kernel.passes() {
            1 => self.capabilities.group(),
            _ => self.capabilities.largest_group(),
        }
    }

    fn small(&self) -> Schedule {
        let lanes = if self.length <= 8 * self.warp() {
            self.warp()
        } else {
            self.capabilities.group()
        };
        self.grouped(self.outer(None), self.inner(None).with_threads(lanes))
    }

    /// Rows that lie along memory and fit in their lanes' registers.
    fn held(&self, fast: usize) -> Option<Schedule> {
        if self.traffic.kernel.passes() == 1 {
            return None;
        }
        let (group, largest) = (self.capabilities.group(), self.capabilities.largest_group());
        let words = self.traffic.element_bytes(fast).div_ceil(4);
        // Small groups overlap one row's loads with another's arithmetic, so slots grow first.
        let shapes = [
            (8, group),
            (16, group),
            (16, 2 * group),
            (32, 2 * group),
            (32, largest),
        ];
        shapes.into_iter().find_map(|(registers, lanes)| {
            let slots = self.traffic.affordable(registers / words);
            let vector = self.traffic.vector(fast, slots);
            let along = self.fitted(Some(fast), vector, slots, lanes.min(largest));
            let whole_runs = (along.slots() - quantum(vector, slots)) / vector;
            (along.span() >= self.length).then(|| Schedule {
                walk: Walk::Held { whole_runs },
                ..self.grouped(self.outer(None), along)
            })
        })
    }

    /// Rows that lie along memory.
    fn streamed(&self, fast: usize) -> Schedule {
        let vector = self.traffic.vector(fast, self.traffic.affordable(16));
        // Rows that cannot be split get few threads, and each must have more in flight.
        let bytes = if self.traffic.kernel.passes() == 1 {
            32
        } else {
            64
        };
        let slots = self.traffic.slots_to_load(bytes).max(vector);
        let along = self.fitted(Some(fast), vector, slots, self.warp());
        let along = self.widened(along, self.count, self.group_limit());
        self.grouped(self.outer(None), along)
    }

    /// Whether neighbouring rows read the same elements, as when every point meets every other.
    fn share_their_loads(&self) -> bool {
        let last = self.traffic.kernel.outer_rank.checked_sub(1);
        let shared = |axis| !self.traffic.busy().any(|access| access.steps_along(axis));
        self.count >= 64 && self.traffic.kernel.outer_rank == 1 && last.is_some_and(shared)
    }

    fn several_a_thread(&self, fast: usize) -> Schedule {
        let across = self.outer(None).with_slots(1, self.traffic.affordable(8));
        let row_threads = self.count.div_ceil(across.slots());
        let along = self.widened(
            self.inner(Some(fast)),
            row_threads,
            self.capabilities.group(),
        );
        self.grouped(across, along)
    }

    /// The outer axis along which some operand of a single pass lies, while the others lie along
    /// the rows.
    fn transposed(&self, fast: usize) -> Option<usize> {
        let kernel = self.traffic.kernel;
        let across = self.traffic.leading_axis(|access| {
            access.steps_along(fast) && access.nearest_axis() < Some(kernel.outer_rank)
        })?;
        let is_wide = kernel.extents[across].min(self.length) >= 2 * self.warp();
        (is_wide && kernel.passes() == 1).then_some(across)
    }

    /// A thread takes a small block of several rows, and a group whole cache lines both ways.
    fn in_blocks(&self, fast: usize, across: usize) -> Schedule {
        let side = 1 << (self.traffic.affordable(16).ilog2() / 2);
        let block = |tiling: Tiling, axis| tiling.with_slots(self.traffic.vector(axis, side), side);
        let lanes = 1 << ((self.capabilities.group().ilog2().saturating_sub(1)) / 2);
        let along = block(self.inner(Some(fast)), fast).with_threads(lanes);
        self.grouped(block(self.outer(Some(across)), across), along)
    }

    /// Rows that lie side by side in memory.
    fn columns(&self, fast: usize) -> Schedule {
        let (traffic, group) = (self.traffic, self.capabilities.group());
        let vector = traffic.vector(fast, traffic.affordable(4));
        let across = self.outer(Some(fast)).with_slots(vector, 1);
        let slots = traffic.slots_to_load(64) / vector;
        let along = self.inner(None).with_slots(1, slots.min(8));

        let neighbours = (traffic.kernel.extents[fast] / vector).next_power_of_two();
        let narrowest = match traffic.kernel.passes() {
            1 => self.warp(),
            _ => (CACHE_LINE / (vector * traffic.element_bytes(fast))).min(self.warp()),
        };
        let narrowest = narrowest.min(neighbours);
        let along = self.widened(along, self.count / vector, self.group_limit() / narrowest);
        let across = across.with_threads(narrowest.max(group / along.threads));
        Schedule {
            lanes_adjacent: false,
            ..Schedule::new(across, Tiling::of([], None), along)
        }
    }

    /// Segments that are short on average and lie one after another. However their lengths vary,
    /// neighbouring threads then read neighbouring elements.
    fn staged(&self, segments: &Segments) -> Option<Schedule> {
        let (kernel, group) = (self.traffic.kernel, self.capabilities.group());
        let (facts, mean) = (kernel.facts(), self.length.div_ceil(self.count));
        let terms = kernel.code.iter().filter_map(|instr| match instr.expr {
            Expr::Reduce(_, term) => Some((instr.dtype.size(), facts[term as usize].axes)),
            _ => None,
        });
        let (bytes, axes) = terms.fold((0, 0), |all, term| (all.0 + term.0, all.1 | term.1));
        // Half of the local memory is left for padding, blocks and totals.
        let room = self.capabilities.local_memory / 2 / (group * bytes);
        // The barriers cost more than they save where there is too little to fill the device.
        let is_latency_bound =
            segments.longest <= 8 && self.count < self.capabilities.resident_threads / 4;
        let blocks = segments.longest > 2 * STAGED_BLOCK;
        let most_slots = room.min(if blocks { 4 } else { 8 });
        let suits = segments.index.strides[..] == [1, 0]
            && axes & 1 == 0
            && self.length > SMALL
            && !is_latency_bound
            && mean <= 2 * STAGED_BLOCK
            && group >= STAGED_BLOCK
            && room >= 2;
        suits.then(|| Schedule {
            walk: Walk::Staged {
                slots: self
                    .traffic
                    .affordable(mean.next_power_of_two().clamp(2, most_slots))
                    .min(segments.longest.max(1)),
                blocks,
            },
            ..self.grouped(self.outer(None), self.inner(None))
        })
    }

    fn segments(&self, longest: usize) -> Schedule {
        let group = self.capabilities.group();
        let mut length = self.length.div_ceil(self.count).min(longest).max(1);
        let is_skewed = longest > 64 * length;
        if is_skewed {
            // A few long rows have raised the mean.
            length = length.div_ceil(2);
        }
        let typical = Rows { length, ..*self };
        // One thread takes a short row. Lanes that share a longer one read more at a stretch.
        let slots = match length {
            _ if self.length <= SMALL => 1,
            ..=8 => 8,
            _ if is_skewed => 4,
            _ => 2,
        };
        let along = typical.fitted(None, 1, self.traffic.affordable(slots), self.warp());
        let mut schedule =
            self.grouped(self.outer(None), typical.widened(along, self.count, group));
        let patience = 32 * schedule[Dim::Along].threads;
        if longest > patience && schedule[Dim::Along].threads < group {
            schedule.walk = Walk::DeferLonger(patience);
        }
        schedule
    }
}

/// A thread's slots come in multiples of this, so that few lengths of row need code of their own.
fn quantum(vector: usize, slots: usize) -> usize {
    vector.max(if slots > 8 { slots / 4 } else { 1 })
}

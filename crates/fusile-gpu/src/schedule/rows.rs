//! Schedules for kernels that make passes over rows.

use super::traffic::Traffic;
use super::{Dim, SMALL, Schedule, Tiling, Walk};
use crate::Capabilities;

/// The least that memory delivers at once, in bytes.
const SECTOR: usize = 32;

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
        return rows.segments(segments.longest);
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

    /// The fewest threads that use a whole sector between them.
    fn sector_threads(&self, axis: usize, vector: usize) -> usize {
        (SECTOR / (vector * self.traffic.element_bytes(axis))).clamp(1, self.warp())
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
        let traffic = self.traffic;
        let words = traffic.element_bytes(fast).div_ceil(4);
        let (usual, most) = (
            traffic.affordable(16 / words),
            traffic.affordable(32 / words),
        );
        let vector = traffic.vector(fast, usual);
        let lanes = self.length.div_ceil(usual).next_power_of_two();
        let lanes = lanes.clamp(
            self.sector_threads(fast, vector),
            self.capabilities.largest_group(),
        );
        let slots = self
            .length
            .div_ceil(lanes)
            .next_multiple_of(vector.max(usual / 4));
        let along = self
            .inner(Some(fast))
            .with_slots(vector, slots)
            .with_threads(lanes);
        (traffic.kernel.passes() > 1 && slots <= most).then(|| Schedule {
            walk: Walk::Held,
            ..self.grouped(self.outer(None), along)
        })
    }

    /// Rows that lie along memory.
    fn streamed(&self, fast: usize) -> Schedule {
        let vector = self.traffic.vector(fast, self.traffic.affordable(16));
        let slots = self.traffic.streaming_slots().max(vector);
        let lanes = (self.length / (2 * slots)).next_power_of_two();
        let lanes = lanes.clamp(self.sector_threads(fast, vector), self.warp());
        let along = self
            .inner(Some(fast))
            .with_slots(vector, slots)
            .with_threads(lanes);
        self.grouped(
            self.outer(None),
            self.widened(along, self.count, self.group_limit()),
        )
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

    /// Rows that lie side by side in memory.
    fn columns(&self, fast: usize) -> Schedule {
        let (traffic, group) = (self.traffic, self.capabilities.group());
        let vector = traffic.vector(fast, traffic.affordable(4));
        let across = self.outer(Some(fast)).with_slots(vector, 1);
        let slots = traffic.affordable(2 * traffic.streaming_slots()) / vector;
        let along = self.inner(None).with_slots(1, slots.min(8));

        let neighbours = (traffic.kernel.extents[fast] / vector).next_power_of_two();
        let narrowest = match traffic.kernel.passes() {
            1 => self.warp(),
            _ => (4 * self.sector_threads(fast, vector)).min(self.warp()),
        };
        let narrowest = narrowest.min(neighbours);
        let along = self.widened(along, self.count / vector, self.group_limit() / narrowest);
        let across = across.with_threads(narrowest.max(group / along.threads));
        Schedule {
            lanes_adjacent: false,
            ..Schedule::new(across, Tiling::of([], None), along)
        }
    }

    fn segments(&self, longest: usize) -> Schedule {
        let group = self.capabilities.group();
        let mean = self.length.div_ceil(self.count).min(longest).max(1);
        // The usual row takes one step, with few slots to spare.
        let most = self
            .traffic
            .affordable(if self.length <= SMALL { 1 } else { 8 });
        let lanes = mean.div_ceil(most).next_power_of_two().min(self.warp());
        let slots = mean.div_ceil(lanes).clamp(most / 2, most).max(1);
        let along = self.inner(None).with_slots(1, slots).with_threads(lanes);
        let typical = Rows {
            length: mean,
            ..*self
        };
        let mut schedule =
            self.grouped(self.outer(None), typical.widened(along, self.count, group));
        let patience = 8 * schedule[Dim::Along].span();
        if longest > patience && schedule[Dim::Along].threads < group {
            schedule.walk = Walk::DeferLonger(patience);
        }
        schedule
    }
}

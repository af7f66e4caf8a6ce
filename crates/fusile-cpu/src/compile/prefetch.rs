//! Asks for the memory of the next tile while this one is computed.
//!
//! A tile is read by its first steps and written by its last, so in a long formula memory would
//! idle while the others run. The requests are spread among the steps, since a processor holds only
//! a few. Short formulas get none: the processor's own prefetching serves them better.

use fusile_ir::kernel::{Expr, Kernel};

use super::builder::Builder;
use crate::program::{Action, CACHE_LINE, FIRST_TILE, Place, Step};

/// Smaller buffers are likely to be in a cache already.
const CACHED_BYTES: usize = 1 << 20;

/// The cache lines that one step asks for.
const BURST: usize = 16;

/// The most bursts that may come between two loops.
const BURSTS_PER_LOOP: usize = 2;

/// A step, and the node that it goes before.
pub type Insertion = (usize, Step);

impl Builder<'_> {
    /// The prefetching steps, in the order of their nodes.
    pub fn prefetches(&self, kernel: &Kernel) -> Vec<Insertion> {
        let tiling = &self.tiling;
        let travel =
            (0..kernel.extents.len()).rfind(|&axis| kernel.extents[axis] > tiling.step(axis));
        let Some(travel) = travel.filter(|_| kernel.segments.is_none() && kernel.passes() <= 1)
        else {
            return Vec::new();
        };
        let loads = kernel.code.iter().filter_map(|instr| match &instr.expr {
            Expr::Load {
                buffer,
                index,
                guard,
            } => Some((*buffer, index, &guard[..])),
            _ => None,
        });
        let stores = kernel
            .stores
            .iter()
            .map(|store| (store.buffer, &store.index, &[][..]));

        let mut requests = Vec::new();
        for (buffer, index, guard) in loads.chain(stores) {
            let (spec, span) = (kernel.buffers[buffer as usize], tiling.span(index.axes()));
            let is_streamed =
                index.strides[travel] != 0 && spec.len * spec.dtype.size() > CACHED_BYTES;
            if !is_streamed || !self.is_dense(span, tiling.strides(&index.strides)) {
                continue;
            }
            let ahead = index.strides[travel] * (tiling.step(travel) * spec.dtype.size()) as i64;
            let lines = self.bytes(spec.dtype, span).div_ceil(CACHE_LINE);
            for first in (0..lines).step_by(BURST) {
                let mut place = Place::new(buffer, index, spec.dtype, guard);
                place.position.offset += ahead + (first * CACHE_LINE) as i64;
                requests.push(Action::Prefetch(Box::new(place), BURST.min(lines - first)));
            }
        }

        let repeats = |position: &usize| {
            let node = &self.nodes[*position];
            node.is_loop() && node.trigger & !FIRST_TILE >= 1 << travel
        };
        let loops: Vec<usize> = (0..self.nodes.len()).filter(repeats).collect();
        let count = requests.len();
        if count > BURSTS_PER_LOOP * loops.len() {
            return Vec::new();
        }
        let placed = requests.into_iter().enumerate().map(|(number, request)| {
            (
                loops[number * loops.len() / count],
                Step::without_values(request, 1 << travel),
            )
        });
        placed.collect()
    }
}

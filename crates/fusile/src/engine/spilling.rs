//! Making room on a full GPU: the buffers that have been idle longest wait on the host.

use std::cmp::Reverse;
use std::sync::Arc;

use fusile_ir::{DType, Error, ErrorKind, Result};
use fusile_plan::{Binding, Step};

use super::buffer::{Anchor, Buffer};
use super::graph::Payload;
use super::memory::Demand;
use super::turns::Turn;
use crate::Device;

/// At least this fraction of the device is freed at a time, since finding idle buffers takes a
/// look at all of them.
const LEAST_SHARE: usize = 32;

/// The buffers of the plan that has the turn, and those of them that its next step uses.
#[derive(Clone, Copy, Default)]
pub(super) struct Running<'a> {
    payloads: &'a [Payload],
    step: &'a [Binding],
}

impl<'a> Running<'a> {
    #[inline]
    pub(super) fn new(payloads: &'a [Payload], step: &'a Step) -> Self {
        let step = &step.buffers;
        Self { payloads, step }
    }

    /// A new buffer, for which others may be spilled.
    #[inline]
    pub(super) fn allocate(self, device: Device, demand: Demand<'_>) -> Result<Buffer> {
        let allocated = device.pool().allocate(demand);
        allocated.or_else(|refusal| self.make_room(device, demand, refusal))
    }

    /// Brings a spilled buffer back for `operation`.
    #[cold]
    pub(super) fn restore(self, device: Device, operation: &str, buffer: &Buffer) -> Result<()> {
        let demand = Demand {
            operation,
            purpose: "an operand that was moved to the host",
            dtype: DType::UInt8,
            shape: &[buffer.bytes()],
        };
        buffer.restore(self.allocate(device, demand)?)
    }

    #[cold]
    fn make_room(self, device: Device, demand: Demand<'_>, mut refusal: Error) -> Result<Buffer> {
        let pool = device.pool();
        if device.is_host() || refusal.kind() != ErrorKind::Memory {
            return Err(refusal);
        }
        let nodes = self.step.iter().flat_map(|binding| match *binding {
            Binding::Write { node, reuse } => [node, reuse.unwrap_or(node)],
            Binding::Read(node) => [node, node],
        });
        let needed = resident(nodes.map(|node| &self.payloads[node as usize]));
        let beside: usize = needed.iter().map(|buffer| buffer.bytes()).sum();
        if beside.saturating_add(demand.bytes()) > pool.capacity() {
            return Err(refusal);
        }
        let is_needed = |buffer: &Arc<Buffer>| needed.iter().any(|x| Arc::ptr_eq(buffer, x));
        let mut has_freed = true;
        // Other threads may take the room for new arrays, so each round looks again.
        while has_freed && refusal.kind() == ErrorKind::Memory {
            let mut idle = resident(device.graph().payloads().chain(self.payloads));
            idle.retain(|buffer| !is_needed(buffer));
            idle.sort_by_key(|buffer| Reverse(buffer.last_used()));
            has_freed = false;
            let shortfall = (pool.usage().0 + demand.bytes()).saturating_sub(pool.capacity());
            let mut wanted = shortfall.max(pool.capacity() / LEAST_SHARE).max(1);
            while wanted > 0
                && let Some(buffer) = idle.pop()
            {
                let freed = buffer.spill().map_err(|cause| {
                    let note = "idle arrays cannot move to the host";
                    Error::new(cause.kind(), format!("{refusal}\n  {note}: {cause}"))
                })?;
                wanted = wanted.saturating_sub(freed);
                has_freed |= freed > 0;
            }
            match pool.allocate(demand) {
                Ok(buffer) => return Ok(buffer),
                Err(cause) => refusal = cause,
            }
        }
        Err(refusal)
    }
}

/// The buffers among `payloads` that are on the device, each once.
fn resident<'a>(payloads: impl Iterator<Item = &'a Payload>) -> Vec<Arc<Buffer>> {
    let mut seen = rustc_hash::FxHashSet::default();
    let buffers = payloads.filter_map(|payload| match payload {
        Payload::Buffer(buffer) if !buffer.is_spilled() => Some(buffer),
        _ => None,
    });
    let distinct = buffers.filter(|buffer| seen.insert(Arc::as_ptr(buffer)));
    distinct.cloned().collect()
}

/// A new buffer for something that is no step of a plan.
pub(super) fn allocate(device: Device, demand: Demand<'_>) -> Result<Buffer> {
    device.check_usable()?;
    let allocated = device.pool().allocate(demand).or_else(|cause| {
        if cause.kind() != ErrorKind::Memory || demand.bytes() > device.pool().capacity() {
            return Err(cause);
        }
        // Pending work may be all that keeps old buffers alive.
        match super::flush(device) {
            Err(cause) if cause.kind() != ErrorKind::Memory => return Err(cause),
            _ => {}
        }
        let _turn = Turn::ask(device)?;
        Running::default().allocate(device, demand)
    });
    allocated.inspect(|buffer| buffer.note_use(device.launches()))
}

/// Brings a buffer back if it is spilled, and keeps it on the device.
pub(super) fn anchor(device: Device, buffer: &Arc<Buffer>) -> Result<Anchor> {
    device.check_usable()?;
    if let Some(anchor) = Anchor::if_resident(buffer) {
        return Ok(anchor);
    }
    let turn = Turn::ask(device)?;
    if buffer.is_spilled() {
        Running::default().restore(device, "exchange", buffer)?;
    }
    Ok(Anchor::during(&turn, buffer))
}

/// Spills all that may move, so that tests with tiny budgets find every operand on the host.
#[cold]
pub(super) fn spill_all(turn: &Turn) -> Result<()> {
    let buffers = resident(turn.device.graph().payloads());
    buffers.iter().try_for_each(|x| x.spill().map(drop))
}

//! The recorded nodes of one device: an arena, with counts of who still needs each.

use std::sync::Arc;

use fusile_ir::Scalar;
use fusile_ir::graph::{Node, NodeId, Op};

use super::budget::Budget;
use super::buffer::Buffer;
use super::elements::Calculator;
use super::hooks::Site;
use super::laziness::Formula;

/// What a node holds besides its structure.
#[derive(Clone, Default)]
pub(crate) enum Payload {
    /// A pending node, or an empty array.
    #[default]
    Nothing,
    Constant(Scalar),
    Buffer(Arc<Buffer>),
}

pub(super) struct Slot {
    pub node: Node,
    pub payload: Payload,
    /// How many cells point here.
    pub names: u32,
    /// How many operands of other nodes, and holds of running work, point here.
    pub readers: u32,
    /// Rises with the time of recording or, once stored, of storing. Zero in a vacant slot.
    pub sequence: u64,
    pub site: Site,
    pub formula: Formula,
    /// Whether its buffer now belongs to another node, and so must not be overwritten again.
    pub donated: bool,
    /// Whether it stands for a value that changes each time a recorded step is repeated.
    pub varies: bool,
    /// One bit for each check that it depends on.
    pub checks: u64,
    /// Its position in `Graph::fresh`.
    fresh_at: Option<u32>,
}

pub(crate) struct Graph {
    slots: Vec<Slot>,
    vacant: Vec<NodeId>,
    /// The pending operations that no flush has looked at yet, in no order.
    fresh: Vec<NodeId>,
    sequence: u64,
    pub(super) budget: Budget,
    /// The device's bytes.
    pub(super) capacity: usize,
    /// Whether its buffers are the host's memory.
    pub(super) is_host: bool,
    pub(super) calculator: Calculator,
    /// A number for each slot, which is zero between the walks that use it.
    pub(super) marks: Vec<u32>,
    unneeded: Vec<NodeId>,
}

impl Graph {
    pub(super) fn new(capacity: usize, is_host: bool) -> Self {
        Self {
            slots: Vec::new(),
            vacant: Vec::new(),
            fresh: Vec::new(),
            sequence: 0,
            budget: Budget::new(capacity),
            capacity,
            is_host,
            calculator: Calculator::default(),
            marks: Vec::new(),
            unneeded: Vec::new(),
        }
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.slot(id).node
    }

    pub(super) fn slot(&self, id: NodeId) -> &Slot {
        &self.slots[id as usize]
    }

    pub(super) fn slot_mut(&mut self, id: NodeId) -> &mut Slot {
        &mut self.slots[id as usize]
    }

    pub(super) fn fresh(&self) -> &[NodeId] {
        &self.fresh
    }

    pub(super) fn payloads(&self) -> impl Iterator<Item = &Payload> {
        self.slots.iter().map(|slot| &slot.payload)
    }

    /// Every node that has `id` as an operand. It looks at them all.
    pub(super) fn readers_of(&self, id: NodeId) -> Vec<NodeId> {
        let reads = |&other: &NodeId| self.node(other).operands.contains(&id);
        (0..self.slots.len() as NodeId).filter(reads).collect()
    }

    pub(super) fn is_stored(&self, id: NodeId) -> bool {
        matches!(self.node(id).op, Op::Stored)
    }

    /// Whether nothing has been recorded or stored since this node.
    pub(super) fn is_latest(&self, id: NodeId) -> bool {
        self.slot(id).sequence == self.sequence
    }

    /// Adds a node, which the caller then names, holds or uses as an operand.
    #[inline(always)]
    pub(super) fn add(&mut self, node: Node, payload: Payload, site: Site) -> NodeId {
        let formula = Formula::of(
            &node,
            node.operands.iter().map(|&id| &self.slot(id).formula),
        );
        let mut checks = 0;
        for &operand in &node.operands {
            let operand = self.slot_mut(operand);
            operand.readers += 1;
            checks |= operand.checks;
        }
        let id = self.vacant.pop().unwrap_or(self.slots.len() as NodeId);
        let is_work = !matches!(node.op, Op::Stored | Op::Constant);
        let fresh_at = is_work.then_some(self.fresh.len() as u32);
        if is_work {
            if self.fresh.is_empty() {
                self.budget.restart(self.sequence);
            }
            self.fresh.push(id);
            self.budget.note_operation(&node);
        }
        self.sequence += 1;
        let sequence = self.sequence;
        let slot = Slot {
            node,
            payload,
            names: 0,
            readers: 0,
            sequence,
            site,
            formula,
            donated: false,
            varies: false,
            checks,
            fresh_at,
        };
        match self.slots.get_mut(id as usize) {
            Some(vacant) => *vacant = slot,
            None => {
                self.slots.push(slot);
                self.marks.push(0);
            }
        }
        id
    }

    pub(crate) fn name(&mut self, id: NodeId) {
        self.slot_mut(id).names += 1;
    }

    pub(crate) fn unname(&mut self, id: NodeId) {
        let slot = &mut self.slots[id as usize];
        slot.names -= 1;
        match (slot.names, slot.readers, &slot.node.op) {
            (0, 0, _) => self.remove(id),
            (0, _, Op::Stored) => self.budget.note_orphan(slot.sequence, slot.node.bytes()),
            _ => {}
        }
    }

    /// Keeps a node alive, and its buffer unchanged, while the lock is not held.
    pub(super) fn hold(&mut self, id: NodeId) {
        self.slot_mut(id).readers += 1;
    }

    pub(super) fn release(&mut self, id: NodeId) {
        if self.lose_reader(id) {
            self.remove(id);
        }
    }

    /// Lets a buffer or constant stand in for a pending node, which no longer needs its operands.
    pub(super) fn resolve(&mut self, id: NodeId, payload: Payload) {
        self.retire(id);
        self.sequence += 1;
        let slot = &mut self.slots[id as usize];
        let operands = std::mem::take(&mut slot.node.operands);
        slot.node.op = if matches!(payload, Payload::Constant(_)) {
            Op::Constant
        } else {
            Op::Stored
        };
        slot.payload = payload;
        slot.sequence = self.sequence;
        slot.formula = Formula::of(&slot.node, std::iter::empty());
        operands
            .into_iter()
            .for_each(|operand| self.release(operand));
    }

    /// Clears every check's bit but `kept` from all nodes, and gives those that are left.
    pub(super) fn keep_checks(&mut self, kept: u64) -> u64 {
        self.slots.iter_mut().fold(0, |left, slot| {
            slot.checks &= kept;
            left | slot.checks
        })
    }

    /// Frees a node that was just added, if nothing came to need it.
    pub(super) fn discard(&mut self, id: NodeId) {
        self.hold(id);
        self.release(id);
    }

    /// Takes every fresh node off the list, whether or not a flush is about to store it.
    pub(super) fn retire_all(&mut self) {
        for id in self.fresh.drain(..) {
            self.slots[id as usize].fresh_at = None;
        }
    }

    fn retire(&mut self, id: NodeId) {
        if let Some(position) = self.slot_mut(id).fresh_at.take() {
            self.fresh.swap_remove(position as usize);
            if let Some(&moved) = self.fresh.get(position as usize) {
                self.slot_mut(moved).fresh_at = Some(position);
            }
        }
    }

    /// Whether that was the last thing that needed it.
    fn lose_reader(&mut self, id: NodeId) -> bool {
        let slot = self.slot_mut(id);
        slot.readers -= 1;
        slot.readers == 0 && slot.names == 0
    }

    /// Frees a node and all that only it needed, without recursion: a chain can be very long.
    fn remove(&mut self, id: NodeId) {
        self.unneeded.push(id);
        while let Some(id) = self.unneeded.pop() {
            self.retire(id);
            self.vacant.push(id);
            let slot = self.slot_mut(id);
            (slot.payload, slot.sequence, slot.checks) = (Payload::Nothing, 0, 0);
            for operand in std::mem::take(&mut slot.node.operands) {
                if self.lose_reader(operand) {
                    self.unneeded.push(operand);
                }
            }
        }
    }
}

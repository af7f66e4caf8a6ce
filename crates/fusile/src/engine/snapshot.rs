//! Chooses what to compute, and copies that part of the graph out for the planner.

use fusile_ir::few;
use fusile_ir::graph::{Node, NodeId, Op, Operands, Program, Role};
use fusile_plan::Windows;
use rustc_hash::FxHashSet;

use super::graph::{Graph, Payload};
use super::hooks::Site;
use super::profile::is_profiling;

/// Lists of pending nodes start with room for this many.
const USUAL_NODES: usize = 64;

/// A program, and what ties its nodes to the graph.
pub(super) struct Snapshot {
    pub program: Program,
    /// For each of the program's nodes, its place in the graph.
    pub ids: Vec<NodeId>,
    /// For each of the program's nodes, what tells it from a later node in the same place.
    pub sequences: Vec<u64>,
    /// For each of the program's nodes, its buffer or constant.
    pub payloads: Vec<Payload>,
    /// While profiling, where each of the program's nodes was recorded.
    pub sites: Vec<Site>,
    /// Where the program's buffers start.
    pub windows: Windows,
}

/// What a launch reads of a snapshot, and the payloads that it fills.
pub(super) type Launchable<'a> = (&'a Program, &'a [Site], &'a Windows, &'a mut [Payload]);

impl Snapshot {
    fn with_capacity(nodes: usize) -> Self {
        Self {
            program: Program {
                nodes: Vec::with_capacity(nodes),
                roles: Vec::new(),
            },
            ids: Vec::with_capacity(nodes),
            sequences: Vec::with_capacity(nodes),
            payloads: Vec::with_capacity(nodes),
            sites: Vec::new(),
            windows: Windows::default(),
        }
    }

    pub(super) fn launchable(&mut self) -> Launchable<'_> {
        (
            &self.program,
            &self.sites,
            &self.windows,
            &mut self.payloads,
        )
    }

    /// Whether it uses another library's memory.
    pub(super) fn has_foreign(&self) -> bool {
        let is_foreign = |x: &Payload| matches!(x, Payload::Buffer(buffer) if buffer.is_foreign());
        self.payloads.iter().any(is_foreign)
    }
}

impl Graph {
    fn is_worth_storing(&self, id: NodeId) -> bool {
        let slot = self.slot(id);
        slot.names > 0 && !slot.formula.stays_lazy(&slot.node, self.capacity)
    }

    /// What a flush computes.
    pub(super) fn named_work(&self) -> Vec<NodeId> {
        self.fresh()
            .iter()
            .copied()
            .filter(|&id| self.is_worth_storing(id))
            .collect()
    }

    /// What a read of `root` computes besides: named arrays that share pending work with it, or
    /// that keep an unnamed buffer alive. Otherwise a solver's `x` would hold every old direction.
    pub(super) fn work_related_to(&mut self, root: NodeId) -> Vec<NodeId> {
        let behind = self.mark_pending(&[root]);
        self.named_readers(behind, |graph, operand| match graph.node(operand).op {
            Op::Stored => graph.slot(operand).names == 0,
            Op::Constant => false,
            _ => graph.marks[operand as usize] != 0,
        })
    }

    /// The small named arrays that still read what the work behind `roots` writes over. Left
    /// pending, each would cost a copy of the whole old value, and keep it alive.
    pub(super) fn readers_of_overwritten(&mut self, roots: &[NodeId]) -> Vec<NodeId> {
        if !roots.iter().any(|&root| self.slot(root).formula.writes) {
            return Vec::new();
        }
        let behind = self.mark_pending(roots);
        self.clear_marks(&behind);
        let writes = behind
            .iter()
            .map(|&id| self.node(id))
            .filter(|node| node.op.is_write());
        let olds: FxHashSet<NodeId> = writes.map(|write| write.operands[0]).collect();
        let Some(largest) = olds.iter().map(|&old| self.node(old).bytes()).max() else {
            return Vec::new();
        };
        let mut readers = self.named_readers(Vec::new(), |graph, operand| {
            let reads_old =
                graph.marks[operand as usize] != 0 && !graph.node(operand).op.is_write();
            reads_old || olds.contains(&operand)
        });
        readers.retain(|&id| self.node(id).bytes() <= largest / 2);
        readers
    }

    /// Grows the `marked` nodes by the fresh ones that have an operand that `connects`, and gives
    /// those that are worth storing.
    fn named_readers(
        &mut self,
        mut marked: Vec<NodeId>,
        connects: impl Fn(&Self, NodeId) -> bool,
    ) -> Vec<NodeId> {
        let mut others = self.fresh().to_vec();
        others.retain(|&id| self.marks[id as usize] == 0);
        others.sort_unstable_by_key(|&id| self.slot(id).sequence);
        for id in others {
            if self
                .node(id)
                .operands
                .iter()
                .any(|&operand| connects(self, operand))
            {
                self.marks[id as usize] = 1;
                marked.push(id);
            }
        }
        self.clear_marks(&marked);
        marked.retain(|&id| self.is_worth_storing(id));
        marked
    }

    /// The pending work behind `outputs`, none of which is stored.
    pub(super) fn snapshot(&mut self, outputs: &[NodeId]) -> Snapshot {
        let pending = self.mark_pending(outputs);
        self.clear_marks(&pending);
        let in_order = |&id: &NodeId| (self.slot(id).sequence, id);
        let mut pending: Vec<(u64, NodeId)> = pending.iter().map(in_order).collect();
        pending.sort_unstable_by_key(|&(sequence, _)| sequence);

        // Each buffer is an operand, and most operations have no more than one that is new.
        let mut snapshot = Snapshot::with_capacity(2 * pending.len());
        for (_, id) in pending {
            let mut operands = few(&self.node(id).operands);
            for operand in &mut operands {
                // A buffer's place is that of its first use, whenever it was made.
                if self.marks[*operand as usize] == 0 {
                    self.append(&mut snapshot, *operand, Operands::new());
                }
                *operand = self.marks[*operand as usize] - 1;
            }
            self.append(&mut snapshot, id, operands);
        }
        let mut readers_inside = vec![0; snapshot.ids.len()];
        for node in &snapshot.program.nodes {
            (node.operands.iter()).for_each(|&operand| readers_inside[operand as usize] += 1);
        }

        let role = |(&id, inside): (&NodeId, u32)| {
            let slot = self.slot(id);
            let is_needed = slot.names > 0 || slot.readers > inside || slot.donated;
            if is_needed {
                Role::Kept
            } else {
                Role::Temporary
            }
        };
        snapshot.program.roles = snapshot.ids.iter().zip(readers_inside).map(role).collect();
        for &output in outputs {
            snapshot.program.roles[self.marks[output as usize] as usize - 1] = Role::Output;
        }
        self.clear_marks(&snapshot.ids);
        if is_profiling() {
            snapshot.sites = snapshot.ids.iter().map(|&id| self.slot(id).site).collect();
        }
        snapshot
    }

    /// Notes that a plan is about to compute the snapshot's formulas.
    pub(super) fn count_recomputation(&mut self, snapshot: &Snapshot) {
        for &id in &snapshot.ids {
            let formula = &mut self.slot_mut(id).formula;
            formula.recomputed = formula.recomputed.saturating_add(formula.computes().into());
        }
    }

    #[inline(always)]
    fn append(&mut self, snapshot: &mut Snapshot, id: NodeId, operands: Operands) {
        let slot = self.slot(id);
        snapshot.program.nodes.push(Node {
            op: slot.node.op.clone(),
            dtype: slot.node.dtype,
            shape: few(&slot.node.shape),
            operands,
        });
        snapshot.ids.push(id);
        snapshot.sequences.push(slot.sequence);
        snapshot.payloads.push(slot.payload.clone());
        self.marks[id as usize] = snapshot.ids.len() as u32;
    }

    /// Marks and lists `roots` and the nodes behind them, stored ones aside.
    fn mark_pending(&mut self, roots: &[NodeId]) -> Vec<NodeId> {
        let mut found = Vec::with_capacity(USUAL_NODES);
        let visit = |graph: &mut Self, id: NodeId, found: &mut Vec<NodeId>| {
            if graph.marks[id as usize] == 0 && !graph.is_stored(id) {
                graph.marks[id as usize] = 1;
                found.push(id);
            }
        };
        roots.iter().for_each(|&id| visit(self, id, &mut found));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            for position in 0..self.node(id).operands.len() {
                let operand = self.node(id).operands[position];
                visit(self, operand, &mut found);
            }
            next += 1;
        }
        found
    }

    fn clear_marks(&mut self, ids: &[NodeId]) {
        ids.iter().for_each(|&id| self.marks[id as usize] = 0);
    }
}

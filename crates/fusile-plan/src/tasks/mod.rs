//! Tasks: the values that get a buffer, each with the whole formula that computes it.

mod chooser;
mod expansion;
mod short_rows;
mod storing;

use fusile_ir::graph::{NodeId, Operands};
use fusile_ir::kernel::{ReduceOp, Region};
use fusile_ir::{Func, Linear, Result, Shape};
use smallvec::SmallVec;

use crate::Work;
use crate::access::Access;
use crate::survey::{Size, Survey};
use crate::writes::Lessons;

/// A position in [`Tasks::terms`].
pub(crate) type TermId = usize;

/// A node, as one task reads it.
pub(crate) struct Term {
    pub node: NodeId,
    pub task: usize,
    pub access: Access,
    pub how: How,
    /// Each with the points at which it is the one chosen, if `how` is `Choose`.
    pub operands: SmallVec<[(TermId, Region); 2]>,
}

/// How a term gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum How {
    Load,
    Constant,
    Index,
    Apply(Func),
    /// The operands combined from left to right.
    Fold(Func),
    /// The first operand whose region holds the point.
    Choose,
    /// The elements of this node at the operand's positions.
    Gather(NodeId),
    /// A load from this node's buffer, in the term's own dtype.
    LoadFrom(NodeId),
}

/// What a task does with the values of its root.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Store,
    /// Reduces them over these axes of the domain.
    Reduce(ReduceOp, u64),
    /// Reduces them over all of the domain.
    Total(ReduceOp),
    /// Reduces them along the last axis, between entries of `offsets`.
    Segments {
        op: ReduceOp,
        offsets: NodeId,
        index: Linear,
        longest: usize,
    },
    /// A call on these nodes' buffers, with no root or domain.
    Call(Work, Operands),
}

/// What is in a task's buffer when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Blank,
    /// This node, whose buffer it takes over.
    Overwrite(NodeId),
    /// What the task before, a copy, stored.
    Patch,
}

impl Start {
    pub fn donor(self) -> Option<NodeId> {
        if let Self::Overwrite(old) = self {
            Some(old)
        } else {
            None
        }
    }
}

/// The work that stores a node, or a part of it.
pub(crate) struct Task {
    pub node: NodeId,
    pub action: Action,
    pub start: Start,
    /// Whether it alone writes all of the node.
    pub is_whole: bool,
    /// The points at which the root is computed.
    pub domain: Shape,
    /// The position in the node that each point contributes to.
    pub target: Linear,
    /// Each after its operands, so the root is last.
    pub terms: Vec<TermId>,
    pub size: Size,
}

impl Task {
    /// How many points it visits. Segments share out their entries among the rows.
    pub fn points(&self) -> f64 {
        let is_visited = |axis: &usize| !matches!(&self.action, Action::Segments { index, .. } if index.strides[*axis] != 0);
        (0..self.domain.len())
            .filter(is_visited)
            .map(|axis| self.domain[axis] as f64)
            .product()
    }
}

#[derive(Default)]
pub(crate) struct Tasks {
    /// In the order in which their nodes were recorded.
    pub tasks: Vec<Task>,
    pub terms: Vec<Term>,
}

impl Tasks {
    /// The buffers that a task reads, each with the access if it is a linear one.
    pub fn reads<'a>(
        &'a self,
        task: &'a Task,
    ) -> impl Iterator<Item = (NodeId, Option<&'a Access>)> {
        let direct = match &task.action {
            Action::Segments { offsets, .. } => std::slice::from_ref(offsets),
            Action::Call(_, operands) => operands,
            _ => &[],
        };
        let in_terms =
            task.terms
                .iter()
                .map(|&term| &self.terms[term])
                .filter_map(|term| match term.how {
                    How::Load => Some((term.node, Some(&term.access))),
                    How::Gather(source) | How::LoadFrom(source) => Some((source, None)),
                    _ => None,
                });
        in_terms.chain(direct.iter().map(|&node| (node, None)))
    }
}

/// Decides what to store. Whether a write can be done in place depends on decisions that come
/// after it, so an attempt that finds otherwise is repeated. Each finds all that it can.
pub(crate) fn choose(survey: &Survey<'_>) -> Result<Tasks> {
    let mut lessons = Lessons::default();
    loop {
        let known = lessons.count();
        let tasks = chooser::Chooser::new(survey, &mut lessons).run()?;
        if lessons.count() == known {
            return Ok(tasks);
        }
    }
}

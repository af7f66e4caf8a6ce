//! What the planner is told, and what it answers.

use std::sync::Arc;

use fusile_ir::device::{Limits, MatMul};
use fusile_ir::graph::NodeId;
use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;

/// What the planner knows about the device.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How large one kernel may be.
    pub limits: Limits,
    /// Off, each operation is a kernel of its own.
    pub fuse: bool,
    /// How many additions take as long as moving one byte.
    pub operations_per_byte: f32,
    /// From this many elements on, short rows are best shared among neighbouring threads.
    pub lanes_from: usize,
    /// The device's bytes.
    pub memory: usize,
}

impl Options {
    /// Options that give smaller kernels, unless these give the smallest.
    pub fn smaller(self) -> Option<Self> {
        let operations = self.limits.operations / 4;
        let limits = Limits {
            operations: operations.max(1),
            ..self.limits
        };
        self.fuse.then_some(Self {
            limits,
            fuse: operations >= 4,
            ..self
        })
    }
}

/// The launches that store a program's outputs, in order.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// One for each launch.
    pub steps: Vec<Step>,
}

/// What one launch runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// Fused operations.
    Kernel(Kernel),
    /// A library call.
    MatMul(MatMul),
    /// A sort, scan, scatter, transform or factorisation.
    Routine(Arc<Routine>),
}

/// Whose buffer an argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// A node that is stored by now.
    Read(NodeId),
    /// A node that this step, perhaps with others, stores.
    Write {
        /// The node.
        node: NodeId,
        /// A node whose buffer it takes over, contents and all, instead of a new one.
        reuse: Option<NodeId>,
    },
}

impl Binding {
    /// The node whose buffer it is.
    pub fn node(self) -> NodeId {
        match self {
            Self::Read(node) | Self::Write { node, .. } => node,
        }
    }
}

/// One launch, tied to a program's nodes.
#[derive(Clone, Debug)]
pub struct Step {
    /// What runs.
    pub work: Work,
    /// The buffer arguments.
    pub buffers: Vec<Binding>,
    /// The `Constant` nodes that are the scalar arguments.
    pub constants: Vec<NodeId>,
    /// The nodes that it computes, in the order in which they were recorded.
    pub fused: Vec<NodeId>,
    /// The nodes whose buffers are complete after it.
    pub finished: Vec<NodeId>,
    /// The nodes whose buffers no later step uses.
    pub released: Vec<NodeId>,
}

impl Step {
    pub(crate) fn new(work: Work, buffers: Vec<Binding>, constants: Vec<NodeId>) -> Self {
        Self {
            work,
            buffers,
            constants,
            fused: Vec::new(),
            finished: Vec::new(),
            released: Vec::new(),
        }
    }
}

//! Recorded work, as the planner receives it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::kernel::ReduceOp;
use crate::routine::{First, Routine};
use crate::{DType, Func, Layout, Linear, Shape};

/// A node's position: in a [`Program`], or in the graph that is being recorded.
pub type NodeId = u32;

/// A node's operands.
pub type Operands = SmallVec<[NodeId; 4]>;

/// How a node's value is made. Every value is immutable, and its elements count in C order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Already in a buffer.
    Stored,
    /// One element, given at launch, so that its value is no part of a plan.
    Constant,
    /// Each element's own position, as int64.
    Index,
    /// An elementwise function. Each operand has the node's shape or is a single element.
    Map(Func),
    /// The operand's elements at these positions: a slice, transpose, broadcast or reshape.
    View(Arc<Linear>),
    /// The operands, one after another along an axis.
    Concatenate(usize),
    /// The first operand, with the second written to this view of it.
    /// The second has the view's shape or is a single element.
    Update(Arc<Layout>),
    /// The first operand's elements at the positions in the second, which is int32 or int64.
    Gather,
    /// The operand reduced over the axes whose bits are set. The node's shape lacks those axes.
    Reduce(ReduceOp, u64),
    /// The first operand's leading axis, reduced between neighbouring entries of the second.
    SegmentReduce {
        /// How to combine a segment.
        op: ReduceOp,
        /// The length of the longest segment, as a hint for scheduling.
        longest: usize,
    },
    /// The product of stacks of matrices, `(batch, m, k)` by `(batch, k, n)`.
    MatMul,
    /// A routine's result or, if it has several, the bytes of them all.
    Routine(Arc<Routine>),
    /// The operand's leading bytes, as elements of the node's dtype, which is not bool.
    Reinterpret,
}

impl Op {
    /// Whether the node is its first operand with some elements changed.
    pub fn is_write(&self) -> bool {
        match self {
            Self::Update(_) => true,
            Self::Routine(routine) => routine.signature().first == First::Updated,
            _ => false,
        }
    }

    /// A name for messages and `explain`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stored => "load",
            Self::Constant => "constant",
            Self::Index => "arange",
            Self::Map(func) => func.name(),
            Self::View(_) => "view",
            Self::Concatenate(_) => "concatenate",
            Self::Update(_) => "assign",
            Self::Gather => "gather",
            Self::Reduce(op, _) => op.name(),
            Self::SegmentReduce { .. } => "segment_reduce",
            Self::MatMul => "matmul",
            Self::Routine(routine) => routine.signature().name,
            Self::Reinterpret => "reinterpret",
        }
    }
}

/// One operation. It has at least one element: empty arrays never reach the planner.
#[derive(Clone, Debug, Eq)]
pub struct Node {
    /// How its value is made.
    pub op: Op,
    /// Its element type.
    pub dtype: DType,
    /// Its shape.
    pub shape: Shape,
    /// The nodes that it reads.
    pub operands: Operands,
}

// Every evaluation hashes and compares its nodes. The derived forms would make a call for each
// shape and list of operands, which costs more than their few items do.
impl PartialEq for Node {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (&self.op, self.dtype) == (&other.op, other.dtype)
            && self.shape.iter().eq(&other.shape)
            && self.operands.iter().eq(&other.operands)
    }
}

impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.op, self.dtype).hash(state);
        self.shape.iter().for_each(|extent| extent.hash(state));
        self.operands.iter().for_each(|operand| operand.hash(state));
    }
}

impl Node {
    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bytes that it takes when stored.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.size().saturating_mul(self.dtype.size())
    }
}

/// What is wanted of a node once the plan has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Nothing outside the program reads it, so its buffer may be overwritten.
    Temporary,
    /// It must still be computable, so what it reads must not be overwritten.
    Kept,
    /// It must be in a buffer.
    Output,
}

/// Pending nodes in the order in which they were recorded, with what they read. The key of a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// Each node comes after its operands.
    pub nodes: Vec<Node>,
    /// One role for each node.
    pub roles: Vec<Role>,
}

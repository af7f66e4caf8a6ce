//! The description of one launch.
//!
//! A kernel is straight-line code over a box of points. The box's leading *outer* axes number its
//! rows, and its *inner* axes, if it has any, number the elements of a row:
//!
//! ```text
//! for row in outer axes:            in any order, in parallel
//!     for element in inner axes:    once for each pass
//!         ...                       Reduce turns element values into a row value
//!     ...                           row values may feed the elements of a later pass
//! Total turns row values into one value, which can only be stored
//! ```
//!
//! A formula has no inner axes, a dot product adds a `Total`, and a softmax has three passes. The
//! planner drops axes of extent 1, merges those that every index map walks as one, and orders
//! each group by falling stride. Either group's last axis may be the contiguous one: a column sum
//! has its unit strides on an outer axis. A kernel of one point has no axes at all.
//!
//! The numbers here are those of one plan. A device that compiles passes them as arguments and
//! specialises only on their classes, so that a loop with moving offsets stops compiling.

mod analysis;
mod ops;
mod restriction;
mod verify;

use smallvec::SmallVec;

pub use analysis::{Cuts, Level, ValueFacts, pieces};
pub use ops::{BinaryOp, ReduceOp, UnaryOp};

use crate::{DType, Linear, Scalar, Shape};

/// An instruction's position in [`Kernel::code`], which names its result.
pub type Value = u32;

/// A position in [`Kernel::buffers`].
pub type BufferId = u32;

/// The points whose coordinate on `axis` is in `start..end`, a range that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Bound {
    pub axis: usize,
    pub start: usize,
    pub end: usize,
}

/// The points that are inside all of these bounds, of which each axis has at most one.
pub type Region = SmallVec<[Bound; 1]>;

/// What an instruction computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// The launch's scalar argument at this position.
    Scalar(u32),
    /// A constant that is part of the code. Never float16 or complex.
    Literal(Scalar),
    /// The value of an index map at this point, as int64.
    Index(Linear),
    /// Whether this point is in a region.
    Within(Region),
    /// An element of a buffer. Outside `guard` memory must not be touched, and the value, which
    /// never reaches a result, is arbitrary. An empty guard admits every point.
    Load {
        /// The buffer to read.
        buffer: BufferId,
        /// The position to read.
        index: Linear,
        /// Where `index` is in range.
        guard: Region,
    },
    /// The element of a buffer at an int32 or int64 position. A position outside the buffer reads
    /// its last element instead.
    Gather(BufferId, Value),
    /// Conversion to the instruction's dtype, from a different one. Only these occur:
    /// - between bool and the integers, which wraps; from bool or an integer to float32 or float64;
    /// - between float16, float32 and float64, rounding once, to nearest even;
    /// - from float32 or float64 to int32 or int64, toward zero, with the least integer for NaN
    ///   and values out of range.
    ///
    /// Nothing casts to bool, whose values are exactly 0 and 1: that is a comparison.
    Cast(Value),
    /// The same bits as another dtype of the same size. Neither is bool or complex.
    Bitcast(Value),
    /// A function of one value.
    Unary(UnaryOp, Value),
    /// A function of two values of one dtype.
    Binary(BinaryOp, Value, Value),
    /// A boolean, then the values for true and for false. Any dtype but complex.
    Select(Value, Value, Value),
    /// A value combined over the inner axes, whether or not it varies along them.
    Reduce(ReduceOp, Value),
    /// A row value combined over the outer axes, whether or not it varies along them.
    Total(ReduceOp, Value),
}

impl Expr {
    /// The values that this reads.
    #[inline]
    pub fn operands(&self) -> SmallVec<[Value; 3]> {
        let (operands, count) = match *self {
            Self::Scalar(_) | Self::Literal(_) | Self::Index(_) => ([0; 3], 0),
            Self::Within(_) | Self::Load { .. } => ([0; 3], 0),
            Self::Gather(_, a) | Self::Cast(a) | Self::Bitcast(a) => ([a; 3], 1),
            Self::Unary(_, a) | Self::Reduce(_, a) | Self::Total(_, a) => ([a; 3], 1),
            Self::Binary(_, a, b) => ([a, b, b], 2),
            Self::Select(a, b, c) => ([a, b, c], 3),
        };
        SmallVec::from_buf_and_len(operands, count)
    }

    /// Visits the values that this reads, so that they can be renumbered.
    pub fn for_each_operand(&mut self, mut visit: impl FnMut(&mut Value)) {
        match self {
            Self::Scalar(_) | Self::Literal(_) | Self::Index(_) => {}
            Self::Within(_) | Self::Load { .. } => {}
            Self::Gather(_, a) | Self::Cast(a) | Self::Bitcast(a) => visit(a),
            Self::Unary(_, a) | Self::Reduce(_, a) | Self::Total(_, a) => visit(a),
            Self::Binary(_, a, b) => [a, b].into_iter().for_each(visit),
            Self::Select(a, b, c) => [a, b, c].into_iter().for_each(visit),
        }
    }
}

/// One value. Float16 is only moved, selected and cast, and complex values are only moved, taken
/// apart, put together and multiplied by `Prod`: the planner expands their arithmetic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instr {
    /// The result's dtype.
    pub dtype: DType,
    /// What it computes.
    pub expr: Expr,
}

/// A write. It happens once if the value is a `Total`, else once for each element if `index` steps
/// along an inner axis, else once for each row. No two of those writes share a position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    /// The buffer to write, which the kernel does not read under this id.
    pub buffer: BufferId,
    /// The position to write.
    pub index: Linear,
    /// The value, which may vary along fewer axes than `index`.
    pub value: Value,
}

/// A buffer argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferSpec {
    /// Its element type.
    pub dtype: DType,
    /// Its number of elements, at least 1.
    pub len: usize,
}

impl BufferSpec {
    /// The bytes of its elements.
    pub fn bytes(&self) -> usize {
        self.len * self.dtype.size()
    }
}

/// Rows of unequal length, as in a sparse product.
///
/// The kernel has one inner axis, whose extent is that of all segments together. A row's inner
/// coordinate runs from `buffer[index]` up to `buffer[index + 1]`; devices clamp both to the
/// extent. There is one pass, and no store for each element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Segments {
    /// The rising offsets, int32 or int64.
    pub buffer: BufferId,
    /// The position of a row's first offset. It steps along outer axes only.
    pub index: Linear,
    /// The length of the longest segment, as a hint for scheduling.
    pub longest: usize,
}

/// One launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// The outer axes' extents, then the inner axes'. None is zero.
    /// Every [`Linear`] in the kernel has one stride for each.
    pub extents: Shape,
    /// How many axes are outer.
    pub outer_rank: usize,
    /// The rows' own ranges, if they differ.
    pub segments: Option<Segments>,
    /// The buffer arguments.
    pub buffers: Vec<BufferSpec>,
    /// The dtypes of the scalar arguments.
    pub scalars: Vec<DType>,
    /// The instructions, each after its operands. All are used.
    pub code: Vec<Instr>,
    /// The writes.
    pub stores: Vec<Store>,
    /// Whether a written buffer is the same memory as one that is read. An element that is written
    /// is then read only by the point that writes it, and only in a kernel without inner axes, so
    /// it is enough that each point does all of its loads before its first store.
    pub in_place: bool,
}

//! Which named arrays a flush leaves as formulas: constants, and broadcasts much larger than their
//! inputs, which are cheaper to recompute than to store.

use fusile_ir::graph::{Node, Op};

/// How much larger than its inputs a value must be to count as a broadcast.
const BROADCAST_FACTOR: usize = 4;

/// Below this many elements, storing a broadcast costs less than compiling around it.
const SMALL: usize = 4096;

/// A formula that plans keep recomputing is stored after all, unless it costs at most this.
const CHEAP: u32 = 8;

/// A formula that costs more is always stored, which bounds the graph that a flush leaves.
const LONGEST: u32 = 2048;

/// A summary of the pending work behind a node, made as it is recorded.
#[derive(Clone, Copy, Default)]
pub(super) struct Formula {
    /// The elements of its largest input.
    input_size: usize,
    /// The elements of all of its inputs, each as often as it is read.
    input_total: usize,
    /// The additions that one element costs, along its longest path.
    cost: u32,
    /// The operations on its longest path.
    depth: u32,
    /// How many plans have computed it, or its operands before it, without storing it.
    pub recomputed: u32,
    /// Whether a write or a routine may be among it.
    pub writes: bool,
}

impl Formula {
    #[inline(always)]
    pub(super) fn of<'a>(node: &Node, operands: impl Iterator<Item = &'a Formula>) -> Self {
        let mut formula = operands.fold(Self::default(), |most, operand| Self {
            input_size: most.input_size.max(operand.input_size),
            input_total: most.input_total.saturating_add(operand.input_total),
            cost: most.cost.max(operand.cost),
            depth: most.depth.max(operand.depth),
            recomputed: most.recomputed.max(operand.recomputed),
            writes: most.writes | operand.writes,
        });
        formula.depth = formula.depth.saturating_add(1);
        match node.op {
            Op::Constant => {}
            // A column of a large table is a small input.
            Op::View(ref index) => {
                let stepped = node
                    .shape
                    .iter()
                    .zip(&index.strides)
                    .filter(|(_, stride)| **stride != 0);
                formula.input_size = formula
                    .input_size
                    .min(stepped.map(|(extent, _)| extent).product());
            }
            Op::Map(func) => formula.cost = formula.cost.saturating_add(func.cost().max(1)),
            Op::Reduce(..) => formula.cost = formula.cost.saturating_add(2 * CHEAP),
            _ => {
                formula.writes |= matches!(node.op, Op::Update(_) | Op::Routine(_));
                formula.input_size = formula.input_size.max(node.size());
                formula.input_total = formula.input_total.saturating_add(node.size());
            }
        }
        formula
    }

    /// Whether any arithmetic is behind it.
    pub(super) fn computes(&self) -> bool {
        self.cost > 0
    }

    /// Whether a flush should leave `node` pending, on a device of `capacity` bytes.
    pub(super) fn stays_lazy(&self, node: &Node, capacity: usize) -> bool {
        if matches!(node.op, Op::Stored | Op::Constant | Op::Index) {
            return true;
        }
        let size = node.size();
        // It may still serve as an operand, as in a sum.
        if node.bytes() > capacity && self.depth <= LONGEST {
            return true;
        }
        // A sum that keeps taking new inputs comes to hold more than its own size.
        let held = self
            .input_total
            .min(self.input_size.saturating_mul(self.depth as usize));
        if self.depth > LONGEST
            || held > size
            || (self.input_size > 0 && size / BROADCAST_FACTOR <= self.input_size)
        {
            return false;
        }
        let worth_storing = size < SMALL || (self.recomputed >= 2 && self.cost > CHEAP);
        !(self.computes() && worth_storing) || node.bytes() > capacity / 4
    }
}

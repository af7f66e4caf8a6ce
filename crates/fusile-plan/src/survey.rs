//! What is known about each node before anything is decided.

use std::ops::{Add, AddAssign};

use fusile_ir::graph::{Node, NodeId, Op, Program, Role};
use smallvec::SmallVec;

use crate::Options;
use crate::access::{squeezed, whole};

/// A reduction over at most this many elements is unrolled into elementwise work...
const UNROLLED_ELEMENTS: usize = 16;

/// ...if that takes at most this many operations.
const UNROLLED_OPERATIONS: usize = 160;

/// A row of this many bytes is too long for one thread to read, where it could be shared.
const SHARED_ROW_BYTES: usize = 32;

/// A reduction's share of a kernel's length, in operations.
pub(crate) const REDUCTION_OPERATIONS: usize = 16;

/// How many of a formula's inputs are remembered.
const TRACKED_INPUTS: usize = 8;

/// A kernel's length and arguments, or a part of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub operations: usize,
    pub words: usize,
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            operations: self.operations + other.operations,
            words: self.words + other.words,
        }
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// The work behind one element of a node, down to the nodes that are likely to be stored.
#[derive(Clone, Debug, Default)]
pub(crate) struct Formula {
    /// In additions.
    pub cost: usize,
    pub operations: usize,
    pub loads: usize,
    pub constants: usize,
    /// Some of the nodes that it loads.
    pub inputs: SmallVec<[NodeId; 4]>,
    /// The elements of the largest value that must be in memory behind it, however far back.
    pub largest_input: usize,
}

pub(crate) struct Survey<'a> {
    pub program: &'a Program,
    pub options: Options,
    pub formulas: Vec<Formula>,
    /// Whether a node can be computed inside the kernels that read it.
    pub inlinable: Vec<bool>,
    /// Whether a node's value may be asked for after the plan, so that it cannot be overwritten.
    pub kept: Vec<bool>,
    /// Whether a node must be in a buffer after the plan.
    pub wanted: Vec<bool>,
    /// The last node that reads each.
    pub last_reader: Vec<NodeId>,
    /// Whether several nodes read each.
    pub shared: Vec<bool>,
    /// The first write to each.
    pub first_update: Vec<Option<NodeId>>,
}

impl<'a> Survey<'a> {
    pub fn new(program: &'a Program, options: Options) -> Self {
        let count = program.nodes.len();
        let mut survey = Self {
            program,
            options,
            formulas: Vec::with_capacity(count),
            inlinable: Vec::with_capacity(count),
            kept: program
                .roles
                .iter()
                .map(|&role| role != Role::Temporary)
                .collect(),
            wanted: vec![false; count],
            last_reader: vec![0; count],
            shared: vec![false; count],
            first_update: vec![None; count],
        };
        for (id, node) in (0..).zip(&program.nodes) {
            for &operand in &node.operands {
                let last = std::mem::replace(&mut survey.last_reader[operand as usize], id);
                survey.shared[operand as usize] |= last != 0 && last != id;
            }
            if node.op.is_write() {
                survey.first_update[node.operands[0] as usize].get_or_insert(id);
            }
        }
        for node in &program.nodes {
            let (formula, inlinable) = survey.estimate(node);
            survey.formulas.push(formula);
            survey.inlinable.push(inlinable);
        }
        for (id, node) in program.nodes.iter().enumerate().rev() {
            // What is too dear to compute again is stored if anything may still ask for it.
            let is_dear = survey.kept[id] && !survey.inlinable[id];
            survey.wanted[id] = program.roles[id] == Role::Output || is_dear;
            if survey.kept[id] && !survey.wanted[id] {
                node.operands
                    .iter()
                    .for_each(|&operand| survey.kept[operand as usize] = true);
            }
        }
        survey
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.program.nodes[id as usize]
    }

    /// The node that `id` is a view of, if it has all of that node's elements in order.
    pub fn reshaped(&self, id: NodeId) -> Option<NodeId> {
        let node = self.node(id);
        let Op::View(index) = &node.op else {
            return None;
        };
        let is_all = self.node(node.operands[0]).size() == node.size();
        (is_all && squeezed(&node.shape, index) == whole(&node.shape)).then_some(node.operands[0])
    }

    /// Whether `node` reduces short rows that lie along memory, on a device that could share them out.
    pub fn may_share_rows(&self, node: &Node) -> bool {
        let Op::Reduce(_, axes) = node.op else {
            return false;
        };
        let operand = self.node(node.operands[0]);
        let mut extents = (0..).zip(&operand.shape).filter(|(_, extent)| **extent > 1);
        let is_reduced = |(axis, _): (u32, &usize)| axes >> axis & 1 == 1;
        operand.size() >= self.options.lanes_from
            && node.size() > 1
            && extents.by_ref().any(is_reduced)
            && extents.all(is_reduced)
    }

    /// Whether a kernel of this size and rank is within the device's limits.
    pub fn fits(&self, size: Size, rank: usize) -> bool {
        let limits = self.options.limits;
        let fixed_words = 16 + 3 * rank;
        size.operations <= limits.operations
            && 8 * (size.words + fixed_words) <= limits.argument_bytes
    }

    fn estimate(&self, node: &Node) -> (Formula, bool) {
        let mut formula = Formula::default();
        for (position, &operand) in node.operands.iter().enumerate() {
            if position == 0 || node.operands[position - 1] != operand {
                let is_in_memory = matches!(node.op, Op::Gather | Op::Reinterpret) && position == 0;
                self.absorb(
                    &mut formula,
                    operand,
                    self.shared[operand as usize] || is_in_memory,
                );
            }
        }
        formula.cost += own_cost(node);
        formula.operations += own_operations(node);
        let inlinable = match node.op {
            Op::Constant => {
                formula.constants = 1;
                true
            }
            Op::Index
            | Op::Map(_)
            | Op::View(_)
            | Op::Concatenate(_)
            | Op::Gather
            | Op::Reinterpret => true,
            Op::Reduce(..) => {
                let count = self.node(node.operands[0]).size() / node.size();
                let is_short = count <= UNROLLED_ELEMENTS
                    && count * formula.operations
                        <= UNROLLED_OPERATIONS.min(self.options.limits.operations)
                    && self.fits(
                        Size {
                            operations: 0,
                            words: count * (node.shape.len() + 3),
                        },
                        node.shape.len(),
                    );
                let is_shared = self.may_share_rows(node)
                    && formula.largest_input >= count * node.size()
                    && count * self.node(node.operands[0]).dtype.size() >= SHARED_ROW_BYTES;
                let unrolls = count == 1 || (is_short && !is_shared && self.options.fuse);
                if unrolls {
                    formula.cost *= count;
                    formula.operations *= count;
                    formula.loads *= count;
                }
                unrolls
            }
            Op::Stored | Op::Update(_) | Op::SegmentReduce { .. } | Op::MatMul | Op::Routine(_) => {
                false
            }
        };
        if !inlinable {
            formula.largest_input = node.size();
        }
        (formula, inlinable)
    }

    /// A node with several readers counts as a load: whether to store it is its own decision.
    fn absorb(&self, formula: &mut Formula, operand: NodeId, is_shared: bool) {
        let behind = &self.formulas[operand as usize];
        formula.largest_input = formula.largest_input.max(behind.largest_input);
        let is_load = !self.inlinable[operand as usize] || (is_shared && behind.operations > 0);
        let inputs = if is_load {
            &[operand][..]
        } else {
            &behind.inputs
        };
        for input in inputs {
            if formula.inputs.len() < TRACKED_INPUTS && !formula.inputs.contains(input) {
                formula.inputs.push(*input);
            }
        }
        if is_load {
            formula.loads += 1;
        } else {
            formula.cost += behind.cost;
            formula.operations += behind.operations;
            formula.loads += behind.loads;
            formula.constants += behind.constants;
        }
    }
}

fn own_cost(node: &Node) -> usize {
    let cost = match node.op {
        Op::Map(func) => func.cost().max(1) as usize,
        Op::Concatenate(_) => node.operands.len(),
        Op::Gather => 8,
        Op::Reduce(..) | Op::Update(_) => 1,
        _ => 0,
    };
    if node.dtype.is_complex() {
        4 * cost
    } else {
        cost
    }
}

/// A node's share of a kernel's length. Dear functions are long ones too.
pub(crate) fn own_operations(node: &Node) -> usize {
    let cost = own_cost(node);
    cost.min(1)
        + cost / 16
        + if node.dtype.is_complex() {
            cost.min(2)
        } else {
            0
        }
}

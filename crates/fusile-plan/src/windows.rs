//! Lets the rounds of a loop that walks through an array share one plan.
//!
//! If a program sees a buffer only through views, and writes small parts of it in place, it need
//! not know where the buffer starts. Its views are moved to the origin, and the launch gets the
//! address of that *window* instead. `y[i] = y[i - 1] + h` is then the same program for every `i`.

use std::sync::Arc;

use fusile_ir::device::{MatMul, MatrixLayout, VECTOR_BYTES};
use fusile_ir::graph::{Node, NodeId, Op, Program, Role};
use fusile_ir::kernel::{BufferId, Expr, Kernel};
use fusile_ir::{Linear, Shape};

use crate::{Binding, Plan, Step, Work};

/// Where each node's window starts in its buffer.
#[derive(Debug, Default)]
pub struct Windows {
    /// In elements. Empty if none has moved.
    starts: Vec<usize>,
}

impl Windows {
    /// Moves the views of each buffer that allows it towards the origin.
    pub fn open(program: &mut Program) -> Self {
        let is_displaced = |node| view_of(node).is_some_and(|(_, index)| index.offset > 0);
        if !program.nodes.iter().any(is_displaced) {
            return Self::default();
        }
        let owners = owners(program);
        let mut corners: Vec<Option<Shape>> = vec![None; owners.len()];
        for (owner, (least, _)) in spans(program, &owners) {
            let shape = &program.nodes[owner].shape;
            let corner = corners[owner].get_or_insert_with(|| shape.clone());
            let mut rest = least as usize;
            for (coordinate, extent) in corner.iter_mut().zip(shape).rev() {
                (*coordinate, rest) = ((rest % extent).min(*coordinate), rest / extent);
            }
        }
        let mut starts = vec![0; owners.len()];
        for (id, owner) in owners.iter().enumerate() {
            starts[id] = match (*owner, &corners[id]) {
                (_, Some(corner)) => aligned_start(&program.nodes[id], corner),
                (Some(owner), None) => starts[owner as usize],
                (None, None) => 0,
            };
        }
        let windows = Self { starts };
        windows.shift(program, -1);
        windows
    }

    /// Puts the views back where they were.
    pub fn close(self, program: &mut Program) {
        self.shift(program, 1);
    }

    /// How many elements of a node's buffer lie before its window.
    #[inline]
    pub fn start(&self, node: NodeId) -> usize {
        self.starts.get(node as usize).copied().unwrap_or(0)
    }

    fn shift(&self, program: &mut Program, direction: i64) {
        for node in &mut program.nodes {
            let start = node.operands.first().map_or(0, |&base| self.start(base));
            let index = match &mut node.op {
                Op::View(index) if start > 0 => Arc::make_mut(index),
                Op::Update(view) if start > 0 => &mut Arc::make_mut(view).index,
                _ => continue,
            };
            index.offset += direction * start as i64;
        }
    }
}

/// The nodes whose buffers this plan must get whole: it copies them, or reaches past their views.
pub fn pinned(program: &Program, plan: &Plan) -> Vec<NodeId> {
    let owners = owners(program);
    let mut reach = vec![-1; owners.len()];
    for (owner, (_, greatest)) in spans(program, &owners) {
        reach[owner] = greatest.max(reach[owner]);
    }
    let owner = |node: NodeId| owners[node as usize];
    let mut pinned = Vec::new();
    for step in &plan.steps {
        for (buffer, &binding) in (0..).zip(&step.buffers) {
            let own = owner(binding.node());
            if let Binding::Write { reuse, .. } = binding
                && reuse.and_then(owner) != own
            {
                pinned.extend(own.into_iter().chain(reuse.and_then(owner)));
            }
            pinned.extend(own.filter(|&own| last_touched(step, buffer) > reach[own as usize]));
        }
    }
    pinned
}

/// The part of its first operand that a node reads or writes.
fn view_of(node: &Node) -> Option<(&[usize], &Linear)> {
    match &node.op {
        Op::View(index) => Some((&node.shape, index)),
        Op::Update(view) => Some((&view.shape, &view.index)),
        _ => None,
    }
}

/// For each node that may be seen through a window, the stored node whose buffer it has.
fn owners(program: &Program) -> Vec<Option<NodeId>> {
    let mut owners: Vec<Option<NodeId>> = Vec::with_capacity(program.nodes.len());
    let mut is_needed_whole = vec![false; program.nodes.len()];
    for (id, node) in (0..).zip(&program.nodes) {
        let has_window = match &node.op {
            Op::View(_) => true,
            Op::Update(view) => {
                let old = program.roles[node.operands[0] as usize];
                old == Role::Temporary && 2 * view.size() < node.size()
            }
            _ => false,
        };
        let wholes = node.operands[usize::from(has_window)..].iter();
        for owner in wholes.filter_map(|&operand| owners[operand as usize]) {
            is_needed_whole[owner as usize] = true;
        }
        owners.push(match node.op {
            Op::Stored => Some(id),
            Op::Update(_) => owners[node.operands[0] as usize],
            _ => None,
        });
    }
    for owner in &mut owners {
        owner.take_if(|owner| is_needed_whole[*owner as usize]);
    }
    owners
}

/// The first and last position of each view through a window, with its owner.
fn spans<'a>(
    program: &'a Program,
    owners: &'a [Option<NodeId>],
) -> impl Iterator<Item = (usize, (i64, i64))> + 'a {
    program.nodes.iter().filter_map(|node| {
        let (shape, index) = view_of(node)?;
        let owner = owners[node.operands[0] as usize]?;
        Some((owner as usize, index.span(shape.iter().map(|&n| 0..n))))
    })
}

/// The position of the nearest point before `corner` that is aligned as the buffer is. Moving by
/// whole steps along each axis leaves a box a box.
fn aligned_start(node: &Node, corner: &[usize]) -> usize {
    let (mut start, mut stride) = (0, 1);
    for (coordinate, extent) in corner.iter().zip(&node.shape).rev() {
        let period = (VECTOR_BYTES >> (stride * node.dtype.size()).trailing_zeros()).max(1);
        start += (coordinate - coordinate % period) * stride;
        stride *= extent;
    }
    start
}

/// The last position that a step may touch in one of its buffers.
fn last_touched(step: &Step, buffer: BufferId) -> i64 {
    match (&step.work, buffer) {
        (Work::Kernel(kernel), _) => last_in_kernel(kernel, buffer),
        (Work::MatMul(call @ MatMul { m, k, left, .. }), 0) => last_in_stack(call, left, *m, *k),
        (Work::MatMul(call @ MatMul { k, n, right, .. }), 1) => last_in_stack(call, right, *k, *n),
        _ => i64::MAX,
    }
}

fn last_in_kernel(kernel: &Kernel, own: BufferId) -> i64 {
    let read = kernel.code.iter().filter_map(|instr| match &instr.expr {
        Expr::Load {
            buffer,
            index,
            guard,
        } if *buffer == own => Some(kernel.span(index, guard).1),
        Expr::Gather(buffer, _) if *buffer == own => Some(i64::MAX),
        _ => None,
    });
    let stores = kernel.stores.iter().filter(|store| store.buffer == own);
    let offsets = kernel.segments.iter().filter(|rows| rows.buffer == own);
    read.chain(stores.map(|store| kernel.span(&store.index, &[]).1))
        .chain(offsets.map(|rows| kernel.span(&rows.index, &[]).1 + 1))
        .fold(0, i64::max)
}

fn last_in_stack(call: &MatMul, layout: &MatrixLayout, rows: usize, columns: usize) -> i64 {
    let in_matrix = (rows - 1) * layout.row_stride + (columns - 1) * layout.column_stride;
    (layout.offset + (call.batch - 1) * layout.batch_stride + in_matrix) as i64
}

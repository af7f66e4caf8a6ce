//! The tasks that store each kind of node.

use fusile_ir::graph::{NodeId, Op};
use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::First;
use fusile_ir::{Layout, Linear, Result, Strides, contiguous_strides, error};

use super::chooser::{CHOICES, CHOICES_COST, Chooser};
use super::expansion::Recipe;
use super::{Action, Start, Task};
use crate::access::{Access, squeezed, whole};
use crate::survey::{REDUCTION_OPERATIONS, Size};
use crate::writes::Method;
use crate::{Work, matmul};

impl Chooser<'_> {
    pub fn store(&mut self, id: NodeId, recipe: Option<&Recipe>) -> Result<()> {
        let survey = self.survey;
        let node = survey.node(id);
        match (&node.op, recipe) {
            (&Op::Concatenate(axis), _) if self.is_best_stored_in_parts(id) => {
                self.store_parts(id, axis)
            }
            (_, Some(recipe)) => {
                let all = whole(&node.shape);
                let access = Access::everywhere(all.index.clone());
                let expansion = recipe.expand(survey, &access, &all.shape);
                let expansion =
                    expansion.ok_or_else(|| error!(Internal, "cannot index {node:?}"))?;
                let task = self.add_task(id, Action::Store, true, all);
                let root = self.add_term(task, id, access);
                self.expand(root, recipe.how, expansion);
            }
            (&Op::Reduce(op, axes), _) => self.store_reduction(id, op, axes),
            (&Op::SegmentReduce { op, longest }, _) => self.store_segments(id, op, longest),
            (Op::MatMul, _) => {
                let (call, operands) = matmul::call(survey, id);
                self.add_call(id, Work::MatMul(call), &operands);
            }
            (Op::Routine(routine), _) => {
                let mut operands = node.operands.clone();
                match routine.signature().first {
                    First::Read => {}
                    First::Updated => _ = operands.remove(0),
                    // The private copy is needless if nothing else reads the original.
                    First::Destroyed => {
                        let is_private = |&base: &NodeId| {
                            !survey.kept[base as usize]
                                && !survey.shared[base as usize]
                                && survey.node(base).op != Op::Constant
                        };
                        operands[0] = survey
                            .reshaped(operands[0])
                            .filter(is_private)
                            .unwrap_or(operands[0]);
                    }
                }
                let task = self.add_call(id, Work::Routine(routine.clone()), &operands);
                if node.op.is_write() {
                    self.start_from_old(task, self.lessons.can_overwrite(survey, id));
                }
            }
            _ => return Err(error!(Internal, "cannot store {node:?}")),
        }
        Ok(())
    }

    pub fn store_write(&mut self, id: NodeId, view: &Layout, method: &Method) {
        let (value, in_place) = (
            self.survey.node(id).operands[1],
            matches!(method, Method::InPlace),
        );
        self.must_store[value as usize] |= in_place && self.lessons.overlapping.contains(&id);
        let task = self.add_copy(
            id,
            Action::Store,
            false,
            squeezed(&view.shape, &view.index),
            value,
        );
        self.start_from_old(task, in_place);
    }

    /// Gives the task of a write a buffer that holds the old value.
    fn start_from_old(&mut self, task: usize, in_place: bool) {
        let id = self.found.tasks[task].node;
        let node = self.survey.node(id);
        let old = node.operands[0];
        if in_place {
            self.must_store[old as usize] = true;
            self.overwritten_by[old as usize] = Some(id);
            self.found.tasks[task].start = Start::Overwrite(old);
        } else {
            self.found.tasks[task].start = Start::Patch;
            // Tasks are found in reverse, so this one runs first.
            self.add_copy(id, Action::Store, false, whole(&node.shape), old);
        }
    }

    fn add_call(&mut self, id: NodeId, work: Work, operands: &[NodeId]) -> usize {
        operands
            .iter()
            .for_each(|&operand| self.must_store[operand as usize] = true);
        self.add_task(id, Action::Call(work, operands.into()), true, whole(&[]))
    }

    /// Pieces of one shape share a kernel anyway, with no choosing.
    fn is_best_stored_in_parts(&self, id: NodeId) -> bool {
        let operands = &self.survey.node(id).operands;
        let shape = |&operand: &NodeId| &self.survey.node(operand).shape;
        operands.len() > CHOICES
            || self.survey.formulas[id as usize].cost > CHOICES_COST
            || operands
                .iter()
                .all(|operand| shape(operand) == shape(&operands[0]))
    }

    fn store_parts(&mut self, id: NodeId, axis: usize) {
        let node = self.survey.node(id);
        let strides = contiguous_strides(&node.shape);
        let mut start = node.shape[axis];
        for &piece in node.operands.iter().rev() {
            let shape = &self.survey.node(piece).shape;
            start -= shape[axis];
            let index = Linear {
                offset: start as i64 * strides[axis],
                strides: strides.clone(),
            };
            self.add_copy(id, Action::Store, false, squeezed(shape, &index), piece);
        }
    }

    fn store_reduction(&mut self, id: NodeId, op: ReduceOp, axes: u64) {
        let operand = self.survey.node(id).operands[0];
        let shape = &self.survey.node(operand).shape;
        let (mut strides, mut step, mut reduced) = (Strides::from_elem(0, shape.len()), 1, 0);
        for (axis, &extent) in shape
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, extent)| **extent > 1)
        {
            reduced = reduced << 1 | axes >> axis & 1;
            if axes >> axis & 1 == 0 {
                strides[axis] = step;
                step *= extent as i64;
            }
        }
        let action = if step == 1 {
            Action::Total(op)
        } else {
            Action::Reduce(op, reduced)
        };
        self.add_copy(
            id,
            action,
            true,
            squeezed(shape, &Linear { offset: 0, strides }),
            operand,
        );
    }

    /// The domain is the result's shape with the entries as one more axis.
    fn store_segments(&mut self, id: NodeId, op: ReduceOp, longest: usize) {
        let node = self.survey.node(id);
        let (values, offsets) = (node.operands[0], node.operands[1]);
        let mut target = whole(&node.shape);
        let (mut read, mut index) = (
            target.index.clone(),
            Access::first(target.shape.len() + 1).index,
        );
        if node.shape[0] > 1 {
            (read.strides[0], index.strides[0]) = (0, 1);
        }
        read.strides.push((node.size() / node.shape[0]) as i64);
        target.shape.push(self.survey.node(values).shape[0]);
        target.index.strides.push(0);
        self.must_store[offsets as usize] = true;
        let task = self.add_task(
            id,
            Action::Segments {
                op,
                offsets,
                index,
                longest,
            },
            true,
            target,
        );
        self.term(task, values, Access::everywhere(read));
    }

    /// A task whose root is `source`, which has the target's shape or is a single element.
    fn add_copy(
        &mut self,
        id: NodeId,
        action: Action,
        is_whole: bool,
        target: Layout,
        source: NodeId,
    ) -> usize {
        let access = match self.survey.node(source).size() {
            1 => Access::first(target.shape.len()),
            _ => Access::everywhere(whole(&target.shape).index),
        };
        let task = self.add_task(id, action, is_whole, target);
        self.term(task, source, access);
        task
    }

    fn add_task(&mut self, node: NodeId, action: Action, is_whole: bool, target: Layout) -> usize {
        let (operations, bytes) = match action {
            Action::Store => (1, target.size() * self.survey.node(node).dtype.size()),
            _ => (
                REDUCTION_OPERATIONS.min(self.survey.options.limits.operations / 2),
                self.survey.node(node).bytes(),
            ),
        };
        self.stored_bytes = self.stored_bytes.saturating_add(bytes);
        self.stored_bytes_at.push(self.stored_bytes);
        let size = Size {
            operations,
            words: 2 + target.shape.len(),
        };
        let (domain, target) = (target.shape, target.index);
        self.found.tasks.push(Task {
            node,
            action,
            start: Start::Blank,
            is_whole,
            domain,
            target,
            terms: Vec::new(),
            size,
        });
        self.found.tasks.len() - 1
    }
}

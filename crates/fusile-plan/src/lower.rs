//! Writes each group as a kernel.

use fusile_ir::graph::NodeId;
use fusile_ir::kernel::{
    BinaryOp, Bound, BufferId, BufferSpec, Expr, Kernel, ReduceOp, Region, Segments, Store,
    UnaryOp, Value,
};
use fusile_ir::{DType, Func, Linear, Number, Result, error};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::code::Code;
use crate::groups::{Group, Member};
use crate::survey::Survey;
use crate::tasks::{Action, How, Task, Tasks, Term};
use crate::{Binding, Step, Work, axes, expand};

/// One step for each group, with `released` left empty.
pub(crate) fn steps(survey: &Survey<'_>, tasks: &Tasks, groups: &[Group]) -> Result<Vec<Step>> {
    let members = |group: &'_ Group| {
        group
            .members
            .iter()
            .map(|member| &tasks.tasks[member.task])
            .collect::<Vec<_>>()
    };
    let mut last_writer = vec![None; survey.program.nodes.len()];
    // A task whose readers are all in its own kernel never reaches memory.
    let mut is_written = survey.wanted.clone();
    for (index, group) in groups.iter().enumerate() {
        for task in members(group) {
            for node in tasks
                .reads(task)
                .map(|(node, _)| node)
                .chain(task.start.donor())
            {
                is_written[node as usize] |= last_writer[node as usize] != Some(index);
            }
            last_writer[task.node as usize] = Some(index);
        }
    }

    let mut values = vec![0; tasks.terms.len()];
    let mut steps = Vec::with_capacity(groups.len());
    for (index, group) in groups.iter().enumerate() {
        let members = members(group);
        let mut step = match &members[0].action {
            Action::Call(work, operands) => {
                let result = Binding::Write {
                    node: members[0].node,
                    reuse: members[0].start.donor(),
                };
                let buffers = operands
                    .iter()
                    .map(|&operand| Binding::Read(operand))
                    .chain([result]);
                Step::new(work.clone(), buffers.collect(), Vec::new())
            }
            _ => {
                let mut builder = Builder::new(survey, group);
                for (&member, task) in group.members.iter().zip(&members) {
                    let mut root = 0;
                    for &term in &task.terms {
                        root = builder.term(&tasks.terms[term], member, &values)?;
                        values[term] = root;
                    }
                    builder.conclude(task, member, root, is_written[task.node as usize]);
                }
                builder.finish()
            }
        };
        for task in members {
            let computed = task
                .terms
                .iter()
                .map(|&term| &tasks.terms[term])
                .filter(|term| term.how != How::Load);
            step.fused
                .extend(computed.map(|term| term.node).chain([task.node]));
            if is_written[task.node as usize] && last_writer[task.node as usize] == Some(index) {
                step.finished.push(task.node);
            }
        }
        for nodes in [&mut step.fused, &mut step.finished] {
            nodes.sort_unstable();
            nodes.dedup();
        }
        steps.push(step);
    }
    Ok(steps)
}

struct Builder<'a> {
    survey: &'a Survey<'a>,
    group: &'a Group,
    code: Code,
    kernel: Kernel,
    bindings: Vec<Binding>,
    buffer_ids: FxHashMap<(Binding, DType), BufferId>,
    constants: Vec<NodeId>,
    /// The values of the constants, and of the members so far.
    at_hand: FxHashMap<NodeId, Value>,
}

impl<'a> Builder<'a> {
    fn new(survey: &'a Survey<'a>, group: &'a Group) -> Self {
        Self {
            survey,
            group,
            code: Code::default(),
            kernel: Kernel {
                extents: group.domain.clone(),
                ..Kernel::default()
            },
            bindings: Vec::new(),
            buffer_ids: FxHashMap::default(),
            constants: Vec::new(),
            at_hand: FxHashMap::default(),
        }
    }

    fn term(&mut self, term: &Term, member: Member, values: &[Value]) -> Result<Value> {
        let dtype = self.survey.node(term.node).dtype;
        let operands: SmallVec<[Value; 4]> = term
            .operands
            .iter()
            .map(|(term, _)| values[*term])
            .collect();
        let known = self.at_hand.get(&term.node).copied();
        let no_operands = || error!(Internal, "no piece of node {} is chosen", term.node);
        Ok(match (term.how, known) {
            (How::Load | How::Constant, Some(value)) => value,
            (How::Load, None) => self.load(term.node, term, member),
            (How::LoadFrom(source), _) => self.load(source, term, member),
            (How::Constant, None) => {
                let value = self
                    .code
                    .push(dtype, Expr::Scalar(self.constants.len() as u32));
                self.constants.push(term.node);
                self.kernel.scalars.push(dtype);
                self.at_hand.insert(term.node, value);
                value
            }
            (How::Index, _) => self.code.push(
                DType::Int64,
                Expr::Index(self.group.widen(&term.access.index, member.by_row)),
            ),
            (How::Gather(source), _) => {
                let buffer = self.bind(Binding::Read(source), dtype);
                self.code.push(dtype, Expr::Gather(buffer, operands[0]))
            }
            (How::Apply(func), _) => expand::apply(&mut self.code, func, dtype, &operands)?,
            (How::Fold(func), _) => {
                let (&first, rest) = operands.split_first().ok_or_else(no_operands)?;
                let first = if func == Func::Add {
                    self.plus_zero(first)
                } else {
                    first
                };
                let combine = |sum, &next| expand::apply(&mut self.code, func, dtype, &[sum, next]);
                rest.iter().try_fold(first, combine)?
            }
            (How::Choose, _) => {
                let (&(mut chosen), earlier) = operands.split_last().ok_or_else(no_operands)?;
                for (&piece, (_, region)) in earlier.iter().zip(&term.operands).rev() {
                    let within = self
                        .code
                        .push(DType::Bool, Expr::Within(self.region(region, member)));
                    chosen = expand::apply(
                        &mut self.code,
                        Func::Where,
                        dtype,
                        &[within, piece, chosen],
                    )?;
                }
                chosen
            }
        })
    }

    /// NumPy's sums start from zero, so that none of them is a negative zero.
    fn plus_zero(&mut self, value: Value) -> Value {
        let dtype = self.code.dtype(value);
        let is_square =
            matches!(self.code.expr(value), Expr::Binary(BinaryOp::Mul, a, b) if a == b);
        if is_square || !dtype.is_float() {
            return value;
        }
        let zero = self.code.literal(dtype, Number::Int(0));
        self.code.binary(BinaryOp::Add, value, zero)
    }

    fn load(&mut self, source: NodeId, term: &Term, member: Member) -> Value {
        let dtype = self.survey.node(term.node).dtype;
        let buffer = self.bind(Binding::Read(source), dtype);
        let index = self.group.widen(&term.access.index, member.by_row);
        let guard = self.region(&term.access.region, member);
        self.code.push(
            dtype,
            Expr::Load {
                buffer,
                index,
                guard,
            },
        )
    }

    /// Reduces and stores a member's root.
    fn conclude(&mut self, task: &Task, member: Member, root: Value, is_written: bool) {
        let index = self.group.widen(&task.target, member.by_row);
        let (mut value, reuse) = (root, task.start.donor());
        match task.action {
            Action::Reduce(op, _) => value = self.reduce(op, root),
            Action::Segments {
                op,
                offsets,
                ref index,
                longest,
            } => {
                let buffer = self.bind(Binding::Read(offsets), self.survey.node(offsets).dtype);
                self.kernel.segments = Some(Segments {
                    buffer,
                    index: index.clone(),
                    longest,
                });
                value = self.reduce(op, root);
            }
            Action::Total(op) => {
                let is_by_element = self.group.inner != 0 && !member.by_row;
                let row_value = if is_by_element {
                    self.reduce(op, root)
                } else {
                    root
                };
                return self.store_total(task.node, op, row_value, index);
            }
            Action::Store | Action::Call(..) => {}
        }
        if task.is_whole {
            self.at_hand.insert(task.node, value);
        }
        if is_written {
            let buffer = self.bind(
                Binding::Write {
                    node: task.node,
                    reuse,
                },
                self.code.dtype(value),
            );
            self.kernel.stores.push(Store {
                buffer,
                index,
                value,
            });
        }
    }

    /// The values that devices reduce in place of this one: a complex sum is two real sums.
    fn summands(&mut self, op: ReduceOp, value: Value) -> SmallVec<[Value; 2]> {
        match op == ReduceOp::Sum && self.code.dtype(value).is_complex() {
            true => [UnaryOp::Real, UnaryOp::Imag]
                .map(|part| self.code.unary(part, value))
                .into(),
            false => SmallVec::from_slice(&[value]),
        }
    }

    fn reduce(&mut self, op: ReduceOp, value: Value) -> Value {
        let mut parts = self.summands(op, value);
        for part in &mut parts {
            *part = self
                .code
                .push(self.code.dtype(*part), Expr::Reduce(op, *part));
        }
        match parts[..] {
            [real, imag] => self.code.binary(BinaryOp::Complex, real, imag),
            _ => parts[0],
        }
    }

    /// A total can only be stored, so the parts of a complex one are stored one by one.
    fn store_total(&mut self, node: NodeId, op: ReduceOp, value: Value, index: Linear) {
        for (offset, part) in (0..).zip(self.summands(op, value)) {
            let dtype = self.code.dtype(part);
            let buffer = self.bind(Binding::Write { node, reuse: None }, dtype);
            let value = self.code.push(dtype, Expr::Total(op, part));
            self.kernel.stores.push(Store {
                buffer,
                index: Linear {
                    offset,
                    ..index.clone()
                },
                value,
            });
        }
    }

    fn bind(&mut self, binding: Binding, dtype: DType) -> BufferId {
        *self.buffer_ids.entry((binding, dtype)).or_insert_with(|| {
            let len = self.survey.node(binding.node()).bytes() / dtype.size();
            self.kernel.buffers.push(BufferSpec { dtype, len });
            self.bindings.push(binding);
            self.bindings.len() as BufferId - 1
        })
    }

    fn region(&self, region: &Region, member: Member) -> Region {
        let axes: SmallVec<[usize; 4]> = self.group.axes(member.by_row).collect();
        region
            .iter()
            .map(|bound| Bound {
                axis: axes[bound.axis],
                ..*bound
            })
            .collect()
    }

    fn finish(mut self) -> Step {
        self.kernel.code = self
            .code
            .finish(self.kernel.stores.iter_mut().map(|store| &mut store.value));
        axes::arrange(&mut self.kernel, self.group.inner);
        Step::new(Work::Kernel(self.kernel), self.bindings, self.constants)
    }
}

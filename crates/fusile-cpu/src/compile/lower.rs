//! The steps for each kind of instruction.

use fusile_ir::kernel::{BinaryOp, Expr, Instr, Kernel, UnaryOp, Value};
use fusile_ir::{DType, Result, Scalar, error};
use smallvec::SmallVec;

use super::builder::{Builder, supported};
use crate::grid::Span;
use crate::program::{Action, Place, Position, Slot};
use crate::vector::fold::Reducer;
use crate::vector::{self, Lanes, Operands, Routine, cast, moves};

impl Builder<'_> {
    /// Adds the steps for an instruction that is not a reduction. `slots` holds its operands.
    pub fn lower(
        &mut self,
        kernel: &Kernel,
        instr: &Instr,
        axes: u64,
        slots: &[Slot],
    ) -> Result<Slot> {
        let dtype = instr.dtype;
        let slot = |value: &Value| slots[*value as usize];
        let dtype_of = |value: &Value| kernel.code[*value as usize].dtype;
        let mut single = |action| Ok(self.push(action, dtype, Span::Single, &[], axes));
        match &instr.expr {
            Expr::Scalar(position) => single(Action::Argument(*position)),
            Expr::Literal(value) => single(Action::Literal(*value)),
            Expr::Within(region) => single(Action::Within(Box::new(region.clone()))),
            Expr::Index(index) => {
                let (position, strides) =
                    (Position::new(index, 1), self.tiling.strides(&index.strides));
                let action = Action::Index(moves::ramp(), Box::new(position), strides);
                Ok(self.push(action, dtype, self.tiling.span(axes), &[], axes))
            }
            Expr::Load {
                buffer,
                index,
                guard,
            } => {
                let (span, strides) = (
                    self.tiling.span(index.axes()),
                    self.tiling.strides(&index.strides),
                );
                let source = self.locate(
                    Place::new(*buffer, index, dtype, guard.clone()),
                    dtype,
                    span,
                );
                match self.is_dense(span, strides) {
                    true => Ok(source),
                    false => self.read(source, span, strides),
                }
            }
            Expr::Gather(buffer, positions) => {
                let routine = supported(moves::gather(dtype, dtype_of(positions)))?;
                let [start, last] = self.whole_buffer(kernel, *buffer);
                let span = self.node(slot(positions)).span;
                Ok(self.push(
                    Action::Apply(routine),
                    dtype,
                    span,
                    &[slot(positions), start, last],
                    0,
                ))
            }
            Expr::Bitcast(a) => Ok(slot(a)),
            Expr::Cast(a) => self.cast(slot(a), dtype_of(a), dtype),
            Expr::Unary(op, a) => self.apply(
                supported(vector::unary(*op, dtype_of(a)))?,
                dtype,
                &[slot(a)],
            ),
            Expr::Binary(op, a, b) => self.binary(*op, dtype_of(a), dtype, [slot(a), slot(b)]),
            Expr::Select(condition, a, b) => {
                self.select(dtype, slot(condition), [slot(a), slot(b)])
            }
            Expr::Reduce(..) | Expr::Total(..) => Err(error!(Internal, "a misplaced reduction")),
        }
    }

    /// A buffer's start, and its last position.
    fn whole_buffer(&mut self, kernel: &Kernel, buffer: u32) -> [Slot; 2] {
        let spec = kernel.buffers[buffer as usize];
        let start = Place::new(buffer, &Default::default(), spec.dtype, Default::default());
        let last = Action::Literal(Scalar::from(spec.len as u64 - 1));
        [
            self.locate(start, spec.dtype, Span::Single),
            self.push(last, DType::UInt64, Span::Single, &[], 0),
        ]
    }

    /// The operands, widened to one span.
    fn aligned(&mut self, operands: &[Slot]) -> Result<(Span, SmallVec<[Slot; 3]>)> {
        let span = operands.iter().fold(Span::Single, |all, &own| {
            self.join(all, self.node(own).span)
        });
        let widened = operands.iter().map(|&operand| self.widen(operand, span));
        Ok((span, widened.collect::<Result<_>>()?))
    }

    fn apply(&mut self, routine: Routine<Lanes>, dtype: DType, operands: &[Slot]) -> Result<Slot> {
        let (span, inputs) = self.aligned(operands)?;
        Ok(self.push(Action::Apply(routine), dtype, span, &inputs, 0))
    }

    fn cast(&mut self, value: Slot, from: DType, to: DType) -> Result<Slot> {
        let halfway = match (from, to) {
            _ if cast::keeps_bits(from, to) => return Ok(value),
            (DType::Float64, DType::Float16) => cast::narrow_to_odd(),
            (DType::Float16, DType::Float64) => supported(cast::convert(from, DType::Float32))?,
            _ => return self.apply(supported(cast::convert(from, to))?, to, &[value]),
        };
        let value = self.apply(halfway, DType::Float32, &[value])?;
        self.cast(value, DType::Float32, to)
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        operand: DType,
        dtype: DType,
        inputs: [Slot; 2],
    ) -> Result<Slot> {
        let (operands, span) = match inputs.map(|input| self.node(input).span) {
            [left, right] if left == right => (Operands::Vectors, left),
            [Span::Single, span] => (Operands::SingleLeft, span),
            [span, Span::Single] => (Operands::SingleRight, span),
            [left, right] => (Operands::Vectors, left | right),
        };
        match vector::binary(op, operand, operands).filter(|_| operands != Operands::Vectors) {
            Some(routine) => Ok(self.push(Action::Apply(routine), dtype, span, &inputs, 0)),
            None => self.apply(
                supported(vector::binary(op, operand, Operands::Vectors))?,
                dtype,
                &inputs,
            ),
        }
    }

    fn select(&mut self, dtype: DType, condition: Slot, [yes, no]: [Slot; 2]) -> Result<Slot> {
        if self.node(condition).span != Span::Single {
            return self.apply(
                supported(moves::select(dtype))?,
                dtype,
                &[condition, yes, no],
            );
        }
        let (span, sides) = self.aligned(&[yes, no])?;
        Ok(self.push(
            Action::Choose,
            dtype,
            span,
            &[condition, sides[0], sides[1]],
            0,
        ))
    }

    /// The cosine and the sine of one angle, which share nearly all of their work.
    pub fn cos_and_sin(&mut self, angle: Slot, dtype: DType) -> Result<[Slot; 2]> {
        let pair = dtype.promote(DType::Complex64);
        let both = self.apply(supported(vector::sin_cos(dtype))?, pair, &[angle])?;
        let mut part = |op| self.apply(supported(vector::unary(op, pair))?, dtype, &[both]);
        Ok([part(UnaryOp::Real)?, part(UnaryOp::Imag)?])
    }

    /// Reduces a value, widened to the span `from`, along the sides that the span `to` lacks.
    pub fn fold(&mut self, reducer: Reducer, value: Slot, from: Span, to: Span) -> Result<Slot> {
        let value = self.widen(value, from)?;
        let dtype = self.node(value).dtype;
        Ok(match (from, to) {
            _ if from == to => value,
            (Span::Both, Span::Across) => {
                let action = Action::FoldLines(reducer.combine, dtype.size());
                let folded = self.push(action, dtype, to, &[value], u64::MAX);
                self.nodes[folded as usize].bytes = self.bytes(dtype, from);
                folded
            }
            _ => self.push(
                Action::FoldRuns(reducer.fold, from),
                dtype,
                to,
                &[value],
                u64::MAX,
            ),
        })
    }

    /// Reduces each row's segment of a value.
    pub fn fold_segments(&mut self, reducer: Reducer, value: Slot) -> Result<Slot> {
        let (value, ends) = (self.widen(value, Span::Across)?, self.localized_ends()?);
        let (dtype, span) = (self.node(value).dtype, self.node(ends).span);
        Ok(self.push(
            Action::FoldSegments(reducer.fold),
            dtype,
            span,
            &[value, ends],
            u64::MAX,
        ))
    }
}

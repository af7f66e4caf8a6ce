//! Merges a step into its only reader, where one loop can do the work of both.

use fusile_ir::DType;
use fusile_ir::kernel::BinaryOp;
use smallvec::{SmallVec, smallvec};

use super::builder::{Builder, Inputs};
use crate::grid::Span;
use crate::program::{Action, Slot};
use crate::vector::arithmetic::{Arithmetic, Operands, Then};
use crate::vector::moves::Runs;
use crate::vector::{Routine, fold, tree};

/// What a step computes, as far as its reader may care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One of `+ - * /` on floats.
    Arithmetic(Arithmetic),
    /// One of them, merged with what follows it.
    Chain,
    /// A gather at positions of this dtype.
    Gather(DType),
    /// A cast from bool to a 64-bit integer.
    Flags,
    /// Anything else.
    Other,
}

impl Builder<'_> {
    /// The form of a value that only the next step reads, if it runs whenever that step would.
    fn mergeable(&self, value: Slot, span: Span, trigger: u64) -> Form {
        let node = self.node(value);
        let runs_along = node.stage == self.stage
            && node.span == span
            && trigger & self.moving & !node.trigger == 0;
        if node.has_one_reader && runs_along {
            node.form
        } else {
            Form::Other
        }
    }

    /// Drops a step, and gives its inputs.
    fn dissolve(&mut self, value: Slot) -> Inputs {
        let node = &mut self.nodes[value as usize];
        (node.action, node.bytes, node.form) = (Action::Reserve, 0, Form::Other);
        std::mem::take(&mut node.inputs)
    }

    /// One step for `first` and for the operation on it, of which `other` is the other operand.
    pub fn chain(
        &mut self,
        op: BinaryOp,
        first: Slot,
        other: Slot,
        first_is_left: bool,
    ) -> Option<Slot> {
        let (dtype, span) = (self.node(first).dtype, self.node(first).span);
        let Form::Arithmetic(arithmetic) = self.mergeable(first, span, self.node(other).trigger)
        else {
            return None;
        };
        let then = match (op, self.node(other).span) {
            (BinaryOp::Mul, _) if first == other => Then::Square,
            _ if first == other => return None,
            (BinaryOp::Add, Span::Single) => Then::AddSingle,
            (BinaryOp::Mul, Span::Single) => Then::MultiplySingle,
            (_, own) if own != span => return None,
            (BinaryOp::Add, _) => Then::Add,
            (BinaryOp::Mul, _) => Then::Multiply,
            (BinaryOp::Sub, _) if first_is_left => Then::Subtract,
            (BinaryOp::Sub, _) => Then::SubtractFrom,
            _ => return None,
        };
        let routine = arithmetic.followed_by(then, dtype)?;
        let mut inputs = self.dissolve(first);
        inputs.extend((then != Then::Square).then_some(other));
        Some(self.push_form(routine, Form::Chain, dtype, span, &inputs))
    }

    /// One step for arithmetic and for selecting it on a single condition. Unlike a `Choose`, that
    /// can write straight to a buffer.
    pub fn conditional(&mut self, condition: Slot, yes: Slot, no: Slot) -> Option<Slot> {
        let (dtype, span) = (self.node(no).dtype, self.node(no).span);
        let form = self.mergeable(
            yes,
            span,
            self.node(condition).trigger | self.node(no).trigger,
        );
        let (Form::Arithmetic(_) | Form::Chain, &Action::Apply(routine), true) =
            (form, &self.node(yes).action, yes != no)
        else {
            return None;
        };
        let mut inputs = self.dissolve(yes);
        inputs.resize(3, no);
        inputs.extend([condition, no]);
        let slot = self.push(
            Action::ApplyIf(routine, dtype.size()),
            dtype,
            span,
            &inputs,
            0,
        );
        self.nodes[slot as usize].form = Form::Chain;
        Some(slot)
    }

    /// A loop that computes the terms of a sum as it adds them, with its inputs.
    pub fn sum_of_terms(&mut self, terms: Slot, span: Span) -> Option<(Routine<Runs>, Inputs)> {
        const PRODUCT: Arithmetic = Arithmetic {
            op: BinaryOp::Mul,
            operands: Operands::Vectors,
        };
        let dtype = self.node(terms).dtype;
        match self.mergeable(terms, span, 0) {
            Form::Flags => Some((fold::count(), self.dissolve(terms))),
            Form::Arithmetic(PRODUCT) => {
                let factors = self.dissolve(terms);
                for (factor, other) in [(factors[0], factors[1]), (factors[1], factors[0])] {
                    if let (Form::Gather(positions), true) = (
                        self.mergeable(other, span, self.node(terms).trigger),
                        factor != other,
                    ) {
                        let mut inputs: SmallVec<_> = smallvec![factor];
                        inputs.extend(self.dissolve(other));
                        return tree::gathered_dot(dtype, positions).zip(Some(inputs));
                    }
                }
                tree::dot(dtype).zip(Some(factors))
            }
            _ => None,
        }
    }

    /// An action that computes the terms of a sum as it adds them to an accumulator, with its inputs.
    pub fn accumulate_terms(
        &mut self,
        terms: Slot,
        span: Span,
        accumulator: usize,
    ) -> Option<(Action, Inputs)> {
        let Form::Arithmetic(arithmetic) = self.mergeable(terms, span, 0) else {
            return None;
        };
        let dtype = self.node(terms).dtype;
        let routines = [
            arithmetic.alone(dtype)?,
            arithmetic.followed_by(Then::Add, dtype)?,
        ];
        Some((
            Action::AccumulateTerms(accumulator, routines),
            self.dissolve(terms),
        ))
    }
}

//! Computes values on demand.

use fusile_ir::kernel::{Expr, Level, UnaryOp, Value};

use super::points::{Slot, all};
use super::types::{from_bits, literal, to_bits};
use super::{CType, Emitter, ops};

/// How many loads are issued before any arithmetic. More would only fill the registers.
const EARLY_LOADS: usize = 12;

impl Emitter<'_> {
    /// What `wanted` needs that is not known yet, in order. Reductions are never among it.
    pub(super) fn missing(&self, wanted: &[Value]) -> Vec<Value> {
        let mut needed = vec![false; self.known.len()];
        wanted
            .iter()
            .for_each(|&value| needed[value as usize] = true);
        let mut missing = Vec::new();
        for (at, instr) in self.kernel.code.iter().enumerate().rev() {
            let reduces = matches!(instr.expr, Expr::Reduce(..) | Expr::Total(..));
            if needed[at] && !self.known[at] && !reduces {
                missing.push(at as Value);
                instr
                    .expr
                    .operands()
                    .iter()
                    .for_each(|&operand| needed[operand as usize] = true);
            }
        }
        missing.reverse();
        missing
    }

    /// Makes these values known.
    pub(super) fn compute(&mut self, wanted: &[Value]) {
        let missing = self.missing(wanted);
        let code = &self.kernel.code;
        let is_load = |value: &&Value| matches!(code[**value as usize].expr, Expr::Load { .. });
        for &value in missing
            .iter()
            .filter(is_load)
            .take(EARLY_LOADS)
            .chain(&missing)
        {
            if !self.known[value as usize] {
                self.instruction(value, &missing);
                self.known[value as usize] = true;
            }
        }
    }

    /// Before a loop, computes what `wanted` needs at `level` and below.
    pub(super) fn hoist(&mut self, wanted: &[Value], level: Level) {
        let mut invariant = self.missing(wanted);
        invariant.retain(|&value| self.facts[value as usize].level <= level);
        self.compute(&invariant);
    }

    pub(super) fn define(&mut self, value: Value, slot: Slot, expression: &str) {
        let ctype = CType(self.kernel.code[value as usize].dtype);
        emit!(
            self,
            "const {ctype} {} = {expression};",
            self.variable(value, slot)
        );
    }

    /// Declares a value's variables, to be assigned later.
    pub(super) fn declare(&mut self, value: Value) {
        let slots = self.slots(self.facts[value as usize].axes);
        let names: Vec<String> = slots
            .iter()
            .map(|&slot| self.variable(value, slot))
            .collect();
        emit!(
            self,
            "{} {};",
            CType(self.kernel.code[value as usize].dtype),
            names.join(", ")
        );
        self.known[value as usize] = true;
    }

    /// The value among `pending` that applies `op` to `operand`, if it is not known yet.
    pub(super) fn pending_use(
        &self,
        op: UnaryOp,
        operand: Value,
        pending: &[Value],
    ) -> Option<Value> {
        let applies =
            |&value: &Value| self.kernel.code[value as usize].expr == Expr::Unary(op, operand);
        pending
            .iter()
            .copied()
            .find(applies)
            .filter(|&value| !self.known[value as usize])
    }

    fn instruction(&mut self, value: Value, pending: &[Value]) {
        match self.kernel.code[value as usize].expr {
            Expr::Load {
                buffer,
                ref index,
                ref guard,
            } => return self.load(value, buffer, index, guard),
            Expr::Unary(UnaryOp::Sin | UnaryOp::Cos, angle) => {
                let pair =
                    [UnaryOp::Sin, UnaryOp::Cos].map(|op| self.pending_use(op, angle, pending));
                if let [Some(sine), Some(cosine)] = pair {
                    return self.sine_and_cosine(angle, sine, cosine);
                }
            }
            Expr::Unary(op @ (UnaryOp::Sqrt | UnaryOp::Recip), operand) if self.is_batch(value) => {
                return self.batched_root(value, op, operand, pending);
            }
            _ => {}
        }
        for slot in self.slots(self.facts[value as usize].axes) {
            let expression = self.expression(value, slot);
            self.define(value, slot, &expression);
        }
    }

    fn sine_and_cosine(&mut self, angle: Value, sine: Value, cosine: Value) {
        self.declare(sine);
        self.declare(cosine);
        let ctype = CType(self.kernel.code[angle as usize].dtype);
        for slot in self.slots(self.facts[angle as usize].axes) {
            let names = [angle, sine, cosine].map(|value| self.variable(value, slot));
            emit!(self, "SINCOS_{ctype}({});", names.join(", "));
        }
    }

    /// An instruction that is one expression in each slot.
    pub(super) fn expression(&mut self, value: Value, slot: Slot) -> String {
        let code = &self.kernel.code;
        let (instr, dtype) = (&code[value as usize], |operand: Value| {
            code[operand as usize].dtype
        });
        let of = |operand| self.variable(operand, slot);
        match instr.expr {
            Expr::Scalar(position) => format!("a.scalar{position}"),
            Expr::Literal(constant) => literal(constant),
            Expr::Index(ref index) => self.position(self.maps[value as usize], index, slot),
            Expr::Within(ref region) => all(&self.within(value, region, slot)),
            Expr::Cast(a) => ops::cast(dtype(a), instr.dtype, &of(a)),
            Expr::Bitcast(a) => from_bits(instr.dtype, &to_bits(dtype(a), &of(a))),
            Expr::Unary(op, a) => ops::unary(op, dtype(a), &of(a)),
            Expr::Binary(op, a, b) => ops::binary(op, dtype(a), &of(a), &of(b)),
            Expr::Select(condition, a, b) => format!("{} ? {} : {}", of(condition), of(a), of(b)),
            Expr::Gather(buffer, position) => self.gathered(buffer, position, slot),
            Expr::Load { .. } | Expr::Reduce(..) | Expr::Total(..) => {
                unreachable!("written as statements")
            }
        }
    }
}

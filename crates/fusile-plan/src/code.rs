//! Builds a kernel's instructions, computing nothing twice.

use fusile_ir::kernel::{BinaryOp, Expr, Instr, UnaryOp, Value};
use fusile_ir::{DType, Number, Scalar};
use rustc_hash::FxHashMap;

/// Instructions so far. An operand of the wrong dtype is caught later, by `Kernel::verify`.
#[derive(Default)]
pub(crate) struct Code {
    instrs: Vec<Instr>,
    known: FxHashMap<Instr, Value>,
}

impl Code {
    pub fn push(&mut self, dtype: DType, expr: Expr) -> Value {
        *self
            .known
            .entry(Instr { dtype, expr })
            .or_insert_with_key(|instr| {
                self.instrs.push(instr.clone());
                self.instrs.len() as Value - 1
            })
    }

    pub fn dtype(&self, value: Value) -> DType {
        self.instrs[value as usize].dtype
    }

    pub fn expr(&self, value: Value) -> &Expr {
        &self.instrs[value as usize].expr
    }

    pub fn literal(&mut self, dtype: DType, number: Number) -> Value {
        self.push(dtype, Expr::Literal(Scalar::new(dtype, number)))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        match (op, self.expr(a)) {
            (UnaryOp::Real, &Expr::Binary(BinaryOp::Complex, real, _)) => real,
            (UnaryOp::Imag, &Expr::Binary(BinaryOp::Complex, _, imag)) => imag,
            _ => self.push(self.dtype(a).real(), Expr::Unary(op, a)),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let operand = self.dtype(a);
        self.push(
            op.result(operand).unwrap_or(operand),
            Expr::Binary(op, a, b),
        )
    }

    /// The instructions that `results` need, which are renumbered to match.
    pub fn finish<'a>(self, results: impl Iterator<Item = &'a mut Value>) -> Vec<Instr> {
        let results: Vec<&mut Value> = results.collect();
        let mut instrs = self.instrs;
        let mut needed = vec![false; instrs.len()];
        results
            .iter()
            .for_each(|result| needed[**result as usize] = true);
        for (position, instr) in instrs.iter_mut().enumerate().rev() {
            if needed[position] {
                instr
                    .expr
                    .for_each_operand(|operand| needed[*operand as usize] = true);
            }
        }
        let mut renumbered = Vec::with_capacity(instrs.len());
        let mut kept = Vec::new();
        for (mut instr, is_needed) in instrs.into_iter().zip(needed) {
            renumbered.push(kept.len() as Value);
            if is_needed {
                instr
                    .expr
                    .for_each_operand(|operand| *operand = renumbered[*operand as usize]);
                kept.push(instr);
            }
        }
        results
            .into_iter()
            .for_each(|result| *result = renumbered[*result as usize]);
        kept
    }
}

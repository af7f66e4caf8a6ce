//! Float32 square roots and reciprocals, many at a time.
//!
//! Each correctly rounded one is a few instructions behind a range check and a branch, which cost
//! more than they do. One check for all of a thread's slots gives the same bits.

use fusile_ir::DType;
use fusile_ir::kernel::{UnaryOp, Value};

use super::Emitter;

/// With fewer slots the second copy of the code is not worth compiling.
const SMALLEST_BATCH: usize = 8;

/// The bits of 2^-100, and how far those of 2^100 are from them.
const LEAST: u32 = (127 - 100) << 23;
const RANGE: u32 = 200 << 23;

impl Emitter<'_> {
    pub(super) fn is_batch(&self, value: Value) -> bool {
        self.capabilities.bare_roots
            && self.kernel.code[value as usize].dtype == DType::Float32
            && self.slots(self.facts[value as usize].axes).len() >= SMALLEST_BATCH
    }

    pub(super) fn batched_root(
        &mut self,
        value: Value,
        op: UnaryOp,
        operand: Value,
        pending: &[Value],
    ) {
        let slots = self.slots(self.facts[value as usize].axes);
        // A root is in range if its operand is, so its reciprocal needs no check of its own.
        let (steps, magnitude) = if op == UnaryOp::Sqrt {
            let inverse = self.pending_use(UnaryOp::Recip, value, pending);
            let inverse = inverse.map(|inverse| (inverse, "bare_recip", value));
            ([Some((value, "bare_sqrt", operand)), inverse], "")
        } else {
            ([Some((value, "bare_recip", operand)), None], "fabs")
        };
        let farthest = self.temporary("u32", "0");
        for &slot in &slots {
            let bits = format!("F32_BITS({magnitude}({}))", self.variable(operand, slot));
            emit!(self, "{farthest} = max({farthest}, {bits} - {LEAST:#x}U);");
        }
        steps
            .iter()
            .flatten()
            .for_each(|&(value, ..)| self.declare(value));
        for (header, bare) in [
            (format!("if ({farthest} <= {RANGE:#x}U)"), true),
            ("else".into(), false),
        ] {
            self.block(&header, |this| {
                for &(value, function, operand) in steps.iter().flatten() {
                    for &slot in &slots {
                        let result = match bare {
                            true => format!("{function}({})", this.variable(operand, slot)),
                            false => this.expression(value, slot),
                        };
                        emit!(this, "{} = {result};", this.variable(value, slot));
                    }
                }
            });
        }
    }
}

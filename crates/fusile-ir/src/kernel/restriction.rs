//! A part of a kernel's box as a kernel of its own.

use std::ops::Range;

use super::{BinaryOp, Expr, Kernel, Level, Region, UnaryOp, Value};
use crate::{Linear, Scalar};

impl Kernel {
    /// The kernel of the points within `range` along `axis`, without the choices that this settles.
    /// It stores the totals of those points.
    pub fn restricted(&self, axis: usize, range: Range<usize>) -> Kernel {
        let mut part = self.clone();
        part.extents[axis] = range.len();
        let shift = |index: &mut Linear| {
            let skipped = index.strides[axis].wrapping_mul(range.start as i64);
            index.offset = index.offset.wrapping_add(skipped);
        };
        // The value that stands for each.
        let mut same: Vec<Value> = Vec::with_capacity(part.code.len());
        for position in 0..part.code.len() {
            let (earlier, [instr, ..]) = part.code.split_at_mut(position) else {
                break;
            };
            let expr = &mut instr.expr;
            expr.for_each_operand(|operand| *operand = same[*operand as usize]);
            let is_nowhere = match expr {
                Expr::Within(region) | Expr::Load { guard: region, .. } => {
                    !narrow(region, axis, &range)
                }
                _ => false,
            };
            match expr {
                _ if is_nowhere => *expr = Expr::Literal(Scalar::from_bytes(instr.dtype, &[0; 16])),
                Expr::Within(region) if region.is_empty() => *expr = Expr::Literal(true.into()),
                Expr::Index(index) | Expr::Load { index, .. } => shift(index),
                _ => {}
            }
            let settled = settled(expr, |value| &earlier[value as usize].expr);
            same.push(settled.unwrap_or(position as Value));
        }
        for store in &mut part.stores {
            if self.store_level(store) != Level::Total {
                shift(&mut store.index);
            }
            store.value = same[store.value as usize];
        }
        drop_unused(&mut part);
        part
    }
}

/// Counts a region's bound on `axis` from the start of `range`. False if no point of that is in it.
fn narrow(region: &mut Region, axis: usize, range: &Range<usize>) -> bool {
    let Some(position) = region.iter().position(|bound| bound.axis == axis) else {
        return true;
    };
    let bound = &mut region[position];
    [bound.start, bound.end] =
        [bound.start, bound.end].map(|cut| cut.clamp(range.start, range.end) - range.start);
    let len = bound.end - bound.start;
    if len == range.len() {
        region.remove(position);
    }
    len > 0
}

/// The earlier value that `expr` only passes on.
fn settled<'a>(expr: &Expr, earlier: impl Fn(Value) -> &'a Expr) -> Option<Value> {
    match *expr {
        Expr::Select(condition, yes, no) => match earlier(condition) {
            Expr::Literal(flag) => Some(if flag.bytes() == [0] { no } else { yes }),
            _ => None,
        },
        // Complex numbers are chosen part by part.
        Expr::Binary(BinaryOp::Complex, real, imag) => match (earlier(real), earlier(imag)) {
            (Expr::Unary(UnaryOp::Real, a), Expr::Unary(UnaryOp::Imag, b)) if a == b => Some(*a),
            _ => None,
        },
        _ => None,
    }
}

fn drop_unused(kernel: &mut Kernel) {
    let mut is_used = vec![false; kernel.code.len()];
    for store in &kernel.stores {
        is_used[store.value as usize] = true;
    }
    for (position, instr) in kernel.code.iter_mut().enumerate().rev() {
        if is_used[position] {
            let expr = &mut instr.expr;
            expr.for_each_operand(|operand| is_used[*operand as usize] = true);
        }
    }
    let mut renumbered = Vec::with_capacity(is_used.len());
    for (mut instr, is_used) in std::mem::take(&mut kernel.code).into_iter().zip(is_used) {
        renumbered.push(kernel.code.len() as Value);
        if is_used {
            let expr = &mut instr.expr;
            expr.for_each_operand(|operand| *operand = renumbered[*operand as usize]);
            kernel.code.push(instr);
        }
    }
    for store in &mut kernel.stores {
        store.value = renumbered[store.value as usize];
    }
}

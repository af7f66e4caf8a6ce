//! Recognises the formulas that the planner spells out in many instructions, and that one loop can
//! compute. Each match is exact: the loop gives what the instructions would.

use fusile_ir::kernel::{BinaryOp, BufferId, Expr, Kernel, ReduceOp, UnaryOp, Value, ValueFacts};
use fusile_ir::{DType, Linear};

use crate::vector::division::Division;

/// An elementwise formula of two values.
#[derive(Clone, Copy)]
pub enum Idiom {
    /// Of integers.
    Division(Division),
    /// The sum, difference or product of complex numbers.
    Complex(BinaryOp),
    /// A gather at their sum.
    ShiftedGather(BufferId),
}

/// The least of `start + i` for the elements `i` that match, and of `otherwise` if any does not.
pub struct FirstMatch<'a> {
    /// Whether each element matches.
    pub condition: Value,
    /// If the condition is that one value equals another or is NaN, those two.
    pub equality: Option<[Value; 2]>,
    /// Each element's position.
    pub index: &'a Linear,
    /// What stands for an element that does not match.
    pub otherwise: Value,
}

/// One element of a buffer for each entry of the segments.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Entries {
    pub buffer: BufferId,
    pub first: i64,
    pub dtype: DType,
}

/// A sparse matrix times a dense one, whose rows are contiguous.
#[derive(Clone)]
pub struct RowProducts {
    /// The reduction that it is.
    pub value: Value,
    /// The sparse matrix's values.
    pub factors: Entries,
    /// The row of the dense matrix that each of those multiplies.
    pub rows: Entries,
    /// The dense matrix.
    pub dense: BufferId,
    /// The distance between its rows.
    pub pitch: Value,
    /// The position within a row, which steps by one along the first of `axes`.
    pub column: Linear,
    /// The axes of the result's columns and rows.
    pub axes: [usize; 2],
}

/// A kernel's instructions, to be matched.
#[derive(Clone, Copy)]
pub struct Code<'a>(pub &'a Kernel);

fn either_order<T>([a, b]: [Value; 2], find: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    find(a, b).or_else(|| find(b, a))
}

impl<'a> Code<'a> {
    fn expr(self, value: Value) -> &'a Expr {
        &self.0.code[value as usize].expr
    }

    /// A value's dtype.
    pub fn dtype(self, value: Value) -> DType {
        self.0.code[value as usize].dtype
    }

    fn operands(self, op: BinaryOp, value: Value) -> Option<[Value; 2]> {
        match *self.expr(value) {
            Expr::Binary(own, a, b) if own == op => Some([a, b]),
            _ => None,
        }
    }

    /// What `value` compares with zero.
    fn against_zero(self, op: BinaryOp, value: Value) -> Option<Value> {
        let [a, b] = self.operands(op, value)?;
        matches!(self.expr(b), Expr::Literal(zero) if zero.bytes().iter().all(|&byte| byte == 0))
            .then_some(a)
    }

    /// The idiom that ends in `value`, with its operands.
    pub fn idiom(self, value: Value) -> Option<(Idiom, [Value; 2])> {
        match *self.expr(value) {
            Expr::Gather(buffer, positions) => Some((
                Idiom::ShiftedGather(buffer),
                self.operands(BinaryOp::Add, positions)?,
            )),
            Expr::Binary(BinaryOp::Complex, real, imag) => self.complex(real, imag),
            _ if self.dtype(value).is_integer() => self
                .division(value)
                .map(|(division, operands)| (Idiom::Division(division), operands)),
            _ => None,
        }
    }

    fn division(self, value: Value) -> Option<(Division, [Value; 2])> {
        match *self.expr(value) {
            Expr::Binary(BinaryOp::Div, a, b) => Some((Division::Quotient, [a, b])),
            Expr::Binary(BinaryOp::Rem, a, b) => Some((Division::Remainder, [a, b])),
            Expr::Binary(BinaryOp::Sub, quotient, correction) => {
                let operands = self.operands(BinaryOp::Div, quotient)?;
                let &Expr::Cast(overshoots) = self.expr(correction) else {
                    return None;
                };
                (self.overshoot(overshoots)?.1 == operands)
                    .then_some((Division::FlooredQuotient, operands))
            }
            Expr::Select(overshoots, corrected, kept) => {
                let (remainder, operands) = self.overshoot(overshoots)?;
                let sum = self.operands(BinaryOp::Add, corrected)?;
                (kept == remainder && sum == [remainder, operands[1]])
                    .then_some((Division::FlooredRemainder, operands))
            }
            _ => None,
        }
    }

    /// If `value` is whether a division rounded up, its remainder and its operands.
    fn overshoot(self, value: Value) -> Option<(Value, [Value; 2])> {
        let [is_inexact, signs_differ] = self.operands(BinaryOp::And, value)?;
        let remainder = self.against_zero(BinaryOp::Ne, is_inexact)?;
        let operands = self.operands(BinaryOp::Rem, remainder)?;
        let signs = self.operands(BinaryOp::Xor, signs_differ)?;
        let signed = signs.map(|sign| self.against_zero(BinaryOp::Lt, sign));
        (signed == [Some(remainder), Some(operands[1])]).then_some((remainder, operands))
    }

    /// The complex values of which `value` is `op` of these parts.
    fn of_parts(self, op: BinaryOp, parts: [UnaryOp; 2], value: Value) -> Option<[Value; 2]> {
        let whole = |part: UnaryOp, value: Value| match *self.expr(value) {
            Expr::Unary(own, whole) if own == part => Some(whole),
            _ => None,
        };
        let [a, b] = self.operands(op, value)?;
        Some([whole(parts[0], a)?, whole(parts[1], b)?])
    }

    fn complex(self, real: Value, imag: Value) -> Option<(Idiom, [Value; 2])> {
        use {BinaryOp::*, UnaryOp::*};
        let partwise = |op| {
            let operands = self.of_parts(op, [Real; 2], real)?;
            (self.of_parts(op, [Imag; 2], imag)? == operands).then_some((op, operands))
        };
        let product = || {
            let ([rr, ii], [ri, ir]) = (self.operands(Sub, real)?, self.operands(Add, imag)?);
            let operands = self.of_parts(Mul, [Real; 2], rr)?;
            let others = [([Imag; 2], ii), ([Real, Imag], ri), ([Imag, Real], ir)];
            let agrees = |(parts, value)| self.of_parts(Mul, parts, value) == Some(operands);
            others.into_iter().all(agrees).then_some((Mul, operands))
        };
        let (op, operands) = partwise(Add).or_else(|| partwise(Sub)).or_else(product)?;
        Some((Idiom::Complex(op), operands))
    }

    /// The search that the minimum of `terms` is, as in `argmax`.
    pub fn first_match(self, terms: Value) -> Option<FirstMatch<'a>> {
        let &Expr::Select(condition, positions, otherwise) = self.expr(terms) else {
            return None;
        };
        let Expr::Index(index) = self.expr(positions) else {
            return None;
        };
        let of_floats = || {
            let [is_nan, is_equal] = self.operands(BinaryOp::Or, condition)?;
            let operands = self.operands(BinaryOp::Eq, is_equal)?;
            (self.operands(BinaryOp::Ne, is_nan)? == [operands[0]; 2]).then_some(operands)
        };
        let equality = self
            .operands(BinaryOp::Eq, condition)
            .filter(|&[values, _]| !self.dtype(values).is_float())
            .or_else(of_floats);
        Some(FirstMatch {
            condition,
            equality,
            index,
            otherwise,
        })
    }

    /// If a search wants each row's own least or greatest float, and nothing else reads that
    /// extreme or the comparison with it, the extreme and its reduction.
    pub fn extreme_only_for(
        self,
        found: &FirstMatch<'_>,
        readers: &[u32],
    ) -> Option<(Value, ReduceOp)> {
        let [values, wanted] = found.equality?;
        let [_, is_equal] = self.operands(BinaryOp::Or, found.condition)?;
        let &Expr::Reduce(op @ (ReduceOp::Min | ReduceOp::Max), reduced) = self.expr(wanted) else {
            return None;
        };
        let between = [wanted, is_equal, found.condition];
        let is_private = between.iter().all(|&value| readers[value as usize] == 1);
        (is_private && reduced == values).then_some((wanted, op))
    }

    /// Which values are likely to keep a step of their own once the idioms have theirs.
    pub fn surviving(self, facts: &[ValueFacts]) -> Vec<bool> {
        let mut survives = vec![false; facts.len()];
        for store in &self.0.stores {
            survives[store.value as usize] = true;
        }
        for value in (0..facts.len() as Value).rev() {
            if !survives[value as usize] {
                continue;
            }
            let apply = |&(idiom, [a, b]): &(Idiom, [Value; 2])| {
                let are_apart = facts[a as usize].axes & facts[b as usize].axes == 0;
                are_apart || matches!(idiom, Idiom::Complex(_))
            };
            let shortcut = match *self.expr(value) {
                Expr::Reduce(ReduceOp::Min, terms) | Expr::Total(ReduceOp::Min, terms) => self
                    .first_match(terms)
                    .map(|found| found.equality.unwrap_or([found.condition; 2])),
                _ => self
                    .idiom(value)
                    .filter(apply)
                    .map(|(_, operands)| operands),
            };
            let operands =
                shortcut.map_or_else(|| self.expr(value).operands(), |two| two[..].into());
            operands
                .into_iter()
                .for_each(|operand| survives[operand as usize] = true);
        }
        survives
    }

    fn entries(self, value: Value) -> Option<Entries> {
        match self.expr(value) {
            Expr::Load {
                buffer,
                index,
                guard,
            } if guard.is_empty() && index.strides[..] == [0, 0, 1] => Some(Entries {
                buffer: *buffer,
                first: index.offset,
                dtype: self.dtype(value),
            }),
            _ => None,
        }
    }

    /// The product of a sparse matrix and a dense one, if that is the kernel's only reduction.
    pub fn row_products(self) -> Option<RowProducts> {
        let axes = match self.0.segments.as_ref()?.index.strides[..] {
            [1, 0, 0] => [1, 0],
            [0, 1, 0] => [0, 1],
            _ => return None,
        };
        let mut reductions =
            (0..self.0.code.len() as Value).filter(|&v| matches!(self.expr(v), Expr::Reduce(..)));
        let (value, None) = (reductions.next()?, reductions.next()) else {
            return None;
        };
        let &Expr::Reduce(ReduceOp::Sum, terms) = self.expr(value) else {
            return None;
        };
        let (factors, dense, sum) = either_order(self.operands(BinaryOp::Mul, terms)?, |a, b| {
            let (Idiom::ShiftedGather(dense), sum) = self.idiom(b)? else {
                return None;
            };
            Some((self.entries(a)?, dense, sum))
        })?;
        let (start, column) = either_order(sum, |start, column| match self.expr(column) {
            Expr::Index(index) if index.axes() == 1 << axes[0] && index.strides[axes[0]] == 1 => {
                Some((start, index.clone()))
            }
            _ => None,
        })?;
        let (rows, pitch) = either_order(self.operands(BinaryOp::Mul, start)?, |rows, pitch| {
            let rows = match *self.expr(rows) {
                Expr::Cast(narrow) if self.dtype(narrow) == DType::Int32 => narrow,
                _ => rows,
            };
            let is_uniform = matches!(self.expr(pitch), Expr::Scalar(_) | Expr::Literal(_));
            Some((self.entries(rows)?, pitch)).filter(|_| is_uniform)
        })?;
        factors.dtype.is_float().then_some(RowProducts {
            value,
            factors,
            rows,
            dense,
            pitch,
            column,
            axes,
        })
    }
}

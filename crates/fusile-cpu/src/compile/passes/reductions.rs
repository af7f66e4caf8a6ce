//! Gives each reduction its steps and its accumulator.

use fusile_ir::kernel::{Expr, Level, ReduceOp, Value};
use fusile_ir::{DType, Result};

use super::Scheduler;
use crate::compile::builder::supported;
use crate::compile::idioms::Code;
use crate::compile::reduce::Reduction;
use crate::grid::Span;
use crate::program::{Accumulator, Slot};
use crate::run::stack_depth;
use crate::vector::fold::Reducer;

impl Scheduler<'_> {
    /// Adds each tile's share of a `Reduce` or a `Total` to a new accumulator. If it `is_alone` in
    /// its loop over tiles, that may end once the result is known.
    pub(super) fn accumulate(
        &mut self,
        value: usize,
        from: Span,
        to: Span,
        is_alone: bool,
    ) -> Result<()> {
        let instr = &self.kernel.code[value];
        let (Expr::Reduce(op, operand) | Expr::Total(op, operand)) = instr.expr else {
            return Ok(());
        };
        let dtype = instr.dtype;
        if self.located.iter().any(|&(own, _)| own as usize == value) {
            // The search will not read this.
            self.slots[value] = self.builder.literal(op.identity(dtype));
            return Ok(());
        }
        let reducer = supported(Reducer::new(op, dtype))?;
        let is_total = self.facts[value].level == Level::Total;
        let is_ragged = !is_total && self.kernel.segments.is_some();
        let accumulator = self.accumulators.len();
        let reduction = Reduction {
            op,
            dtype,
            reducer,
            from,
            to,
            is_ragged,
            accumulator,
        };
        let may_stop = is_alone && to == Span::Single && self.kernel.segments.is_none();
        let folded = match self.search(reduction, operand, may_stop, is_total)? {
            Some(found) => found,
            None => self.builder.fold(reduction, self.slots[operand as usize])?,
        };
        if may_stop && dtype == DType::Bool {
            self.builder.stop_if_decided(op, folded)?;
        }
        self.builder.accumulate(reduction, folded);

        let level_bytes = self.builder.bytes(dtype, to);
        // A segment's tiles need not lie on the grid, which may give it twice as many.
        let depth = stack_depth(if is_total {
            usize::MAX
        } else {
            2 * self.inner_tiles
        });
        let slot = self.builder.reserve(dtype, to, depth * level_bytes);
        self.accumulators.push(Accumulator {
            slot,
            span: to,
            level_bytes,
            reducer,
            identity: op.identity(dtype),
        });
        self.slots[value] = slot;
        Ok(())
    }

    /// The extremes that need no pass of their own: they serve a search whose tiles hold whole rows.
    pub(super) fn extremes_left_to_searches(&self) -> Vec<(Value, ReduceOp)> {
        let (kernel, code, tiling) = (self.kernel, Code(self.kernel), self.builder.tiling);
        let has_whole_rows = kernel.segments.is_none()
            && kernel.inner().len() == 1
            && tiling.axes[0] == Some(kernel.outer_rank)
            && self.inner_tiles == 1;
        if !has_whole_rows {
            return Vec::new();
        }
        let located = kernel.code.iter().filter_map(|instr| {
            let Expr::Reduce(ReduceOp::Min, terms) = instr.expr else {
                return None;
            };
            let found = code.first_match(terms)?;
            let is_searched = tiling.strides(&found.index.strides) == [1, 0]
                && self.facts[found.otherwise as usize].level == Level::Uniform
                && self.readers[terms as usize] == 1;
            is_searched.then(|| code.extreme_only_for(&found, &self.readers))?
        });
        located.collect()
    }

    /// The steps that search a tile, if the reduction gives the first position that matches.
    fn search(
        &mut self,
        reduction: Reduction,
        terms: Value,
        may_stop: bool,
        is_total: bool,
    ) -> Result<Option<Slot>> {
        let code = Code(self.kernel);
        let Some(found) = code
            .first_match(terms)
            .filter(|_| reduction.op == ReduceOp::Min)
        else {
            return Ok(None);
        };
        let [Some(condition), Some(otherwise)] =
            [found.condition, found.otherwise].map(|own| self.current(own))
        else {
            return Ok(None);
        };
        let equality = found.equality.and_then(|[values, wanted]| {
            Some((
                code.dtype(values),
                self.current(values)?,
                self.current(wanted)?,
            ))
        });
        let is_wanted = |own: Value| found.equality.is_some_and(|[_, wanted]| wanted == own);
        let extreme = self.located.iter().find(|(own, _)| is_wanted(*own));
        let extreme = extreme.map(|&(_, op)| op);
        let first = self.builder.search(
            reduction,
            found.index,
            condition,
            equality,
            extreme,
            otherwise,
        )?;
        if extreme.is_some() {
            supported(first.and(equality))?;
        }
        let (reduced, fixed) = match is_total {
            true => (self.kernel.outer(), Level::Uniform),
            false => (self.kernel.inner(), Level::Row),
        };
        let only_rises = reduced.len() == 1 && self.facts[found.otherwise as usize].level <= fixed;
        if let Some(first) = first.filter(|_| may_stop && only_rises) {
            self.builder.stop_if_found(first, otherwise)?;
        }
        Ok(first)
    }
}

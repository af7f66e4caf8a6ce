//! The steps of a reduction: one folds a tile, and one adds that to an accumulator.

use fusile_ir::Result;
use fusile_ir::kernel::ReduceOp;
use smallvec::smallvec;

use super::builder::{Builder, Inputs};
use crate::grid::Span;
use crate::program::{Action, Slot};
use crate::vector::Routine;
use crate::vector::fold::Reducer;
use crate::vector::moves::Runs;

/// One reduction, as it applies to each tile.
#[derive(Clone, Copy)]
pub struct Reduction {
    /// How it combines values.
    pub op: ReduceOp,
    /// The loops for that.
    pub reducer: Reducer,
    /// The span of the points that it visits.
    pub from: Span,
    /// The span of its result.
    pub to: Span,
    /// Whether it reduces each row's segment.
    pub is_ragged: bool,
    /// The position of its accumulator.
    pub accumulator: usize,
}

impl Builder<'_> {
    /// Adds a tile of terms to the reduction's accumulator.
    pub fn reduce(&mut self, reduction: Reduction, terms: Slot) -> Result<()> {
        let Reduction {
            from,
            to,
            accumulator,
            ..
        } = reduction;
        let terms = self.widen(terms, from)?;
        let dtype = self.node(terms).dtype;
        let folded = match (from, to) {
            _ if reduction.is_ragged => {
                let ends = self.localized_ends()?;
                let (routine, mut inputs) = self.fold_of(reduction, terms);
                inputs.insert(0, ends);
                self.push(Action::FoldSegments(routine), dtype, to, &inputs, u64::MAX)
            }
            _ if from == to => terms,
            (Span::Both, Span::Across) => {
                let action = Action::FoldLines(reduction.reducer.combine, dtype.size());
                let folded = self.push(action, dtype, to, &[terms], u64::MAX);
                self.nodes[folded as usize].bytes = self.bytes(dtype, from);
                folded
            }
            _ => {
                let (routine, inputs) = self.fold_of(reduction, terms);
                self.push(
                    Action::FoldRuns(routine, from),
                    dtype,
                    to,
                    &inputs,
                    u64::MAX,
                )
            }
        };
        let is_sum = reduction.op == ReduceOp::Sum;
        let merged = is_sum
            .then(|| self.accumulate_terms(folded, to, accumulator))
            .flatten();
        let (action, inputs) =
            merged.unwrap_or((Action::Accumulate(accumulator), smallvec![folded]));
        self.push(action, dtype, to, &inputs, u64::MAX);
        Ok(())
    }

    fn fold_of(&mut self, reduction: Reduction, terms: Slot) -> (Routine<Runs>, Inputs) {
        let is_sum = reduction.op == ReduceOp::Sum;
        let merged = is_sum
            .then(|| self.sum_of_terms(terms, reduction.from))
            .flatten();
        merged.unwrap_or((reduction.reducer.fold, smallvec![terms]))
    }
}

//! Writes to rows of a cell.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::{Routine, Scatter};
use fusile_ir::{DType, Result};

use super::indices::{Faults, Indices};
use super::nonzero::flatnonzero;
use super::places::Places;
use crate::engine::recorder::unbroken;
use crate::engine::settings;
use crate::primitives::{assign, gather, routine, segment_reduce};
use crate::reductions::{accumulator, combine};
use crate::sorting::sets::starts_run;
use crate::sorting::sorted_with_order;
use crate::{Array, concatenate, diff, full};

/// What a scatter does with its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writing {
    /// Replaces rows, where the last value for a row stays.
    Replace,
    /// Replaces rows, none of which is named twice.
    Distinct,
    /// Joins each value to the element there.
    Combine(ReduceOp),
}

/// Some rows of a cell, were it a matrix of `width` columns.
pub(super) struct Rows {
    pub cell: Array,
    /// A vector of int32 or int64, not empty. A position outside the matrix is skipped.
    pub positions: Array,
    /// The same rows with no arithmetic, if an index array names them: some count from the end.
    pub given: Option<Array>,
    pub width: usize,
    /// If one of these fails, nothing is written.
    pub faults: Faults,
}

/// Positions sorted into runs of equal ones.
pub(super) struct Groups {
    /// The positions, rising.
    pub sorted: Array,
    /// Where each of those was. Equal ones keep their order.
    pub order: Array,
    /// Whether each is the first of its run.
    pub is_first: Array,
}

/// Joins `values` to the elements of `target`, which is all of its cell, at int32 or int64
/// `positions` counted in C order. Those outside the target are skipped. There is one value, or
/// one for each position.
pub fn scatter_reduce(
    op: ReduceOp,
    target: &Array,
    positions: &Array,
    values: &Array,
) -> Result<()> {
    if positions.size() == 0 || target.size() == 0 {
        return Ok(());
    }
    let (cell, positions, faults) = (target.clone(), positions.ravel()?, Faults::default());
    let rows = Rows {
        cell,
        positions,
        given: None,
        width: 1,
        faults,
    };
    rows.scatter(&values.astype(target.dtype())?, Writing::Combine(op))
}

impl Rows {
    /// Writes `values`, of the cell's dtype: a single one, or a row for each position.
    pub fn scatter(&self, values: &Array, writing: Writing) -> Result<()> {
        match writing {
            Writing::Combine(op) if !self.device_combines(op)? => self.combine_sorted(op, values),
            _ => self.record(
                self.given.as_ref().unwrap_or(&self.positions),
                self.given.is_some(),
                values,
                writing,
            ),
        }
    }

    /// Replaces these rows instead, which are distinct.
    pub fn replace(&self, rows: &Array, values: &Array) -> Result<()> {
        self.record(rows, false, values, Writing::Distinct)
    }

    fn record(
        &self,
        positions: &Array,
        wraps: bool,
        values: &Array,
        writing: Writing,
    ) -> Result<()> {
        let (cell, width) = (&self.cell, self.width);
        unbroken(cell.device(), || {
            let guard = self.faults.guard()?;
            let scatter = Scatter {
                combine: match writing {
                    Writing::Combine(op) => Some(op),
                    _ => None,
                },
                dtype: cell.dtype(),
                index: positions.dtype(),
                rows: cell.size() / width,
                width,
                count: positions.size(),
                single_value: values.size() == 1,
                distinct: writing == Writing::Distinct,
                wraps,
                guarded: guard.is_some(),
            };
            let operands: Vec<_> = [cell, positions, values]
                .into_iter()
                .chain(&guard)
                .collect();
            let new = routine(Routine::Scatter(scatter), &operands, &[cell.shape()])?;
            assign(cell, (&new[0]).into())
        })
    }

    fn device_combines(&self, op: ReduceOp) -> Result<bool> {
        let dtype = self.cell.dtype();
        if self.cell.device().backend().info().is_host {
            return Ok(dtype != DType::Float16);
        }
        let order_shows = op == ReduceOp::Sum && !dtype.is_integer();
        Ok(Scatter::is_atomic(op, dtype) && !(order_shows && settings::deterministic()?))
    }

    /// Reduces each row's values in a fixed order, then writes each row once.
    fn combine_sorted(&self, op: ReduceOp, values: &Array) -> Result<()> {
        let Groups {
            sorted,
            order,
            is_first,
        } = Groups::of(&self.positions)?;
        let starts = flatnonzero(&is_first)?;
        let offsets = concatenate(&[&starts, &full(&[1], order.size(), &starts)?], 0)?;
        let longest = diff(&offsets, 1, 0)?.max(..)?.to_vec::<i64>()?[0] as usize;
        let dtype = self.cell.dtype();
        let values = self.values_at(values, &order)?.astype(accumulator(dtype))?;
        let totals = segment_reduce(op, &values, &offsets, longest)?;
        let rows = gather(&sorted, &starts)?;
        let new = combine(op, &self.read(&rows)?, &totals)?.astype(dtype)?;
        self.replace(&rows, &new)
    }

    /// The matrix of the values that go with the positions numbered `which`.
    pub fn values_at(&self, values: &Array, which: &Array) -> Result<Array> {
        match values.size() {
            1 => values.ravel()?.broadcast_to(&[which.size(), self.width]),
            _ => self.rows_of(values, which),
        }
    }

    /// The matrix of these rows of the cell. One outside it reads some other row.
    pub fn read(&self, rows: &Array) -> Result<Array> {
        self.rows_of(&self.cell, rows)
    }

    fn rows_of(&self, elements: &Array, rows: &Array) -> Result<Array> {
        let count = elements.size() / self.width;
        let matrix = elements.reshape_exactly(&[count, self.width])?;
        Places::along(&matrix, 0, Indices::within(rows.clone(), count))?.read()
    }
}

impl Groups {
    pub fn of(keys: &Array) -> Result<Self> {
        let (sorted, order) = sorted_with_order(&keys.ravel()?)?;
        let is_first = starts_run(&sorted, false)?;
        Ok(Self {
            sorted,
            order,
            is_first,
        })
    }
}

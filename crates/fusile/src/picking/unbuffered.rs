//! NumPy's `ufunc.at`: updates in which a repeated position counts each time.

use fusile_ir::{DType, Result, ensure};

use super::indices::Pick;
use super::resolved::Resolved;
use super::scatter::{Groups, Rows, Writing};
use crate::elementwise::{Ufunc, common_dtype};
use crate::primitives::{gather, positions};
use crate::{Array, Operand, negative, s, select, subtract, zeros};

impl Array {
    /// Adds `value` to the elements at `index`, once for each time that one is named, like
    /// `numpy.add.at`. On a GPU, floats add in any order unless `FUSILE_DETERMINISTIC` is 1.
    ///
    /// # Errors
    /// As for [`Array::assign_at`].
    pub fn add_at<'a>(&self, index: &[Pick], value: impl Into<Operand<'a>>) -> Result<()> {
        Ufunc::Add.at(self, index, Some(value.into()))
    }

    /// Like [`Array::add_at`], keeping the lesser value: `numpy.minimum.at`.
    pub fn minimum_at<'a>(&self, index: &[Pick], value: impl Into<Operand<'a>>) -> Result<()> {
        Ufunc::Minimum.at(self, index, Some(value.into()))
    }

    /// Like [`Array::add_at`], keeping the greater value: `numpy.maximum.at`.
    pub fn maximum_at<'a>(&self, index: &[Pick], value: impl Into<Operand<'a>>) -> Result<()> {
        Ufunc::Maximum.at(self, index, Some(value.into()))
    }
}

impl Ufunc {
    /// Replaces the elements of `x` at `index` with this function of them and of `value`, in turn.
    pub fn at(self, x: &Array, index: &[Pick], value: Option<Operand<'_>>) -> Result<()> {
        let (name, inputs) = (self.name(), self.inputs());
        ensure!(
            inputs == 1 + usize::from(value.is_some()),
            Value,
            "{name}.at takes {} second operand",
            if inputs == 1 { "no" } else { "a" }
        );
        let (places, dtype) = (Resolved::new(x, index)?.places()?, x.dtype());
        let element = zeros(&[], x)?;
        let operands: Vec<_> = [(&element).into()].into_iter().chain(value).collect();
        let computed = self.call(&operands)?.dtype();
        let common = common_dtype(&operands);
        let joining = if self == Self::Subtract {
            Self::Add
        } else {
            self
        };
        // Rounding a value before it is used is not what NumPy does with integers.
        let keeps_kind = common == dtype || (!dtype.is_integer() && common.kind() == dtype.kind());
        let op = joining
            .reduce_op(dtype)
            .filter(|_| keeps_kind && computed == common);
        let values =
            value.map(|value| places.fit(value, if op.is_some() { dtype } else { common }));
        let values = values.transpose()?;
        places.update(|rows, replacing| match (op, &values) {
            (Some(op), Some(values)) if replacing != Writing::Distinct => match self {
                Self::Subtract => rows.scatter(&negative(values)?, Writing::Combine(op)),
                _ => rows.scatter(values, Writing::Combine(op)),
            },
            _ => self.in_rounds(&rows, values.as_ref(), replacing == Writing::Distinct),
        })
    }

    /// Round `k` updates each row for the `k`th time.
    fn in_rounds(self, rows: &Rows, values: Option<&Array>, distinct: bool) -> Result<()> {
        let round = |which: &Array| {
            let positions = gather(&rows.positions, which)?;
            let old = rows.read(&positions)?;
            let new = match values {
                Some(values) => {
                    self.call(&[(&old).into(), (&rows.values_at(values, which)?).into()])?
                }
                None => self.call(&[(&old).into()])?,
            };
            rows.replace(&positions, &new.astype(old.dtype())?)
        };
        let counting = positions(rows.positions.shape(), rows.cell.device())?;
        if distinct {
            return round(&counting);
        }
        let by_row = Groups::of(&rows.positions)?;
        let run_starts = select(&by_row.is_first, &counting, 0)?;
        let turns = subtract(
            &counting,
            &Self::Maximum.accumulate(&run_starts, 0, DType::Int64.into())?,
        )?;
        let by_turn = Groups::of(&turns)?;
        let order = gather(&by_row.order, &by_turn.order)?;
        crate::evaluate(&[&order, &rows.positions])?;
        let mut bounds = super::nonzero::flatnonzero(&by_turn.is_first)?.to_vec::<i64>()?;
        bounds.push(order.size() as i64);
        bounds
            .windows(2)
            .try_for_each(|turn| round(&order.slice(s![turn[0] as isize..turn[1] as isize])?))
    }
}

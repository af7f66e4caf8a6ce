//! `x[mask]` before its count is known: all of `x`, and the mask beside it.

use std::ops::Range;

use fusile_ir::{Result, Shape};

use super::indices::Pick;
use super::places::{Picker, Places, whole};
use super::resolved::{Resolved, positions_of};
use crate::elementwise::Ufunc;
use crate::engine::equality::same_value;
use crate::{Array, Operand, select};

/// The elements that a mask chooses, with the values that both had when it was made.
#[derive(Clone, Debug)]
pub struct Masked {
    /// Nothing else views its cell. Where the mask is false it holds anything.
    values: Array,
    mask: Array,
    /// The axes of `values` that the mask covers.
    axes: Range<usize>,
}

impl Masked {
    /// `x[index]`, if the only array in the index is a mask. Nothing is waited for.
    pub fn new(x: &Array, index: &[Pick]) -> Result<Option<Self>> {
        let resolved = Resolved::new(x, index)?;
        let Some((mask, axes)) = resolved.lone_mask().filter(|(mask, _)| mask.size() > 0) else {
            return Ok(None);
        };
        // A copy of a strided view would have to be stored before a gather could read it.
        let cell = whole(x).copy()?.cell;
        let values = Array {
            cell,
            ..resolved.view
        };
        Ok(Some(Self {
            values,
            mask: mask.copy()?,
            axes,
        }))
    }

    /// Every element, chosen or not.
    pub fn values(&self) -> &Array {
        &self.values
    }

    /// The number of axes of the chosen elements.
    pub fn ndim(&self) -> usize {
        self.values.ndim() + 1 - self.axes.len()
    }

    /// The mask, ready to broadcast to [`Masked::values`].
    pub fn mask(&self) -> Result<Array> {
        aligned(&self.mask, self.values.ndim() - self.axes.end)
    }

    /// Whether both are known to choose the same elements of arrays of one shape.
    pub fn pairs_with(&self, other: &Self) -> bool {
        self.is_under(&other.values, &other.mask, &other.axes)
    }

    fn is_under(&self, values: &Array, mask: &Array, axes: &Range<usize>) -> bool {
        (self.values.shape(), &self.axes) == (values.shape(), axes) && same_value(&self.mask, mask)
    }

    /// The same choice from `ufunc` of `operands`, which are single values, or the values of this
    /// selection and of those that pair with it.
    pub fn call(&self, ufunc: Ufunc, operands: &[Operand<'_>]) -> Result<Self> {
        Ok(Self {
            values: ufunc.call(operands)?,
            ..self.clone()
        })
    }

    /// Like [`Masked::call`], as an in-place operator: the dtype stays.
    pub fn call_in_place(&self, ufunc: Ufunc, operands: &[Operand<'_>]) -> Result<Self> {
        let values = self.values.copy()?;
        ufunc.call_into(operands, None, &values)?;
        Ok(Self {
            values,
            ..self.clone()
        })
    }

    /// `x[index] = self`, if that index is known to hold this mask. Gives whether it was.
    pub fn write_back(&self, x: &Array, index: &[Pick]) -> Result<bool> {
        let resolved = Resolved::new(x, index)?;
        let (target, mask) = (&resolved.view, resolved.lone_mask());
        let is_same = mask.is_some_and(|(mask, axes)| self.is_under(target, mask, &axes));
        if is_same {
            target.assign(&select(
                &self.mask()?,
                &self.values.astype(target.dtype())?,
                target,
            )?)?;
        }
        Ok(is_same)
    }

    /// Waits for the count, and gives the chosen elements.
    pub fn compact(&self) -> Result<Array> {
        let (indices, axes, place) = (
            positions_of(&self.mask)?,
            self.axes.clone(),
            self.axes.start,
        );
        let picker = Picker {
            indices,
            axes,
            source_axis: place,
        };
        Places::new(self.values.clone(), vec![picker], place)?.read()
    }
}

/// Writes under a lone mask with no count, if every chosen place gets the same `value`.
/// Gives whether it did.
pub(super) fn assign_to_all(resolved: &Resolved<'_>, value: Operand<'_>) -> Result<bool> {
    let Some((mask, axes)) = resolved.lone_mask().filter(|(mask, _)| mask.size() > 0) else {
        return Ok(false);
    };
    let (target, after) = (&resolved.view, resolved.view.ndim() - axes.end);
    let mask = aligned(mask, after)?;
    match value {
        Operand::Array(values) if values.ndim() > after => {
            let counted = values.ndim() - after - 1;
            if values.shape()[counted] != 1 {
                return Ok(false);
            }
            let mut shape = Shape::from_slice(values.shape());
            shape.insert_many(counted, axes.skip(1).map(|_| 1));
            target.assign_where(&values.reshape_exactly(&shape)?, &mask)?;
        }
        _ => target.assign_where(value, &mask)?,
    }
    Ok(true)
}

/// `mask` with `after` more axes of one element.
fn aligned(mask: &Array, after: usize) -> Result<Array> {
    let mut shape = Shape::from_slice(mask.shape());
    shape.resize(mask.ndim() + after, 1);
    mask.reshape_exactly(&shape)
}

//! Reads and writes at arrays of positions, and under masks: NumPy's advanced indexing.
//!
//! An index is first [`resolved`] to a view, then to the [`places`] of its elements in the cell.
//! A read is a gather at those places, which fuses, and a write is a [`scatter`].

pub(crate) mod coordinates;
pub(crate) mod editing;
pub(crate) mod indices;
pub(crate) mod masked;
pub(crate) mod nonzero;
mod places;
mod resolved;
pub(crate) mod scatter;
pub(crate) mod taking;
mod unbuffered;

use fusile_ir::Result;

use self::indices::Pick;
use self::resolved::Resolved;
use crate::{Array, Operand};

impl Array {
    /// A copy of the elements that NumPy's `x[index]` chooses, where the index may hold arrays of
    /// positions and masks. Each mask waits for its count of true values.
    ///
    /// # Errors
    /// If the index does not fit the shape, or a position from the host is out of range. A position
    /// in an array on the device is checked there, and fails every read that depends on the result.
    pub fn pick(&self, index: &[Pick]) -> Result<Self> {
        Resolved::new(self, index)?.places()?.read()
    }

    /// NumPy's `x[index] = value`. Where a position is repeated, the last value stays.
    ///
    /// # Errors
    /// As for [`Array::pick`] and [`Array::assign`]. If a position on the device is out of range,
    /// nothing is written, and only the next read of this array fails.
    pub fn assign_at<'a>(&self, index: &[Pick], value: impl Into<Operand<'a>>) -> Result<()> {
        let (resolved, value) = (Resolved::new(self, index)?, value.into());
        match masked::assign_to_all(&resolved, value)? {
            true => Ok(()),
            false => resolved.places()?.write(value),
        }
    }
}

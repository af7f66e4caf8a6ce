//! `ndarray.flat`.

use fusile::Array;
use fusile::internal::{cycled, shares_cell};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyDict, PyTuple};

use super::PyArray;
use super::index::{Key, Rows};
use super::operators::comparison;
use crate::arguments::Object;
use crate::error::Result;
use crate::operand::{Known, to_array};

/// An array's elements in C order, to iterate over, read and write as a vector.
#[pyclass(frozen, module = "fusile", name = "flatiter")]
pub(super) struct Flat {
    array: Array,
    elements: Rows,
}

impl Flat {
    pub(super) fn new(array: Array) -> Result<Self> {
        let elements = Rows::new(vector(&array)?);
        Ok(Self { array, elements })
    }

    /// Writes `value`, repeated as often as needed.
    pub(super) fn set(array: &Array, key: &Object<'_>, value: &Object<'_>) -> Result<()> {
        let (elements, key) = (vector(array)?, Key::new(key, array.device())?);
        let values = to_array(value, Some(array.dtype()), Some(array.device()))?;
        let values = match values.size() {
            0 => return Ok(()),
            1 => cycled(&values, &[])?,
            _ => cycled(&values, key.get(&elements)?.array.shape())?,
        };
        key.assign(&elements, (&values).into())?;
        if !shares_cell(&elements, array) {
            array.assign(&cycled(&elements, array.shape())?)?;
        }
        Ok(())
    }
}

fn vector(array: &Array) -> Result<Array> {
    Ok(array.reshape(&[array.size() as isize])?)
}

#[pymethods]
impl Flat {
    /// The array whose elements these are.
    #[getter]
    fn base(&self) -> PyArray {
        self.array.clone().into()
    }

    /// A copy of the elements as a vector.
    fn copy(&self) -> Result<PyArray> {
        Ok(self.array.flatten()?.into())
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __array__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        Ok(Bound::new(args.py(), self.copy()?)?.call_method("__array__", args, kwargs)?)
    }

    fn __richcmp__(&self, other: Known<'_, '_>, op: CompareOp) -> Result<PyArray> {
        self.copy()?.binary(comparison(op), &other)
    }

    fn __len__(&self) -> usize {
        self.array.size()
    }

    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__(&self) -> Result<Option<PyArray>> {
        self.elements.__next__()
    }

    fn __getitem__(&self, key: &Object<'_>) -> Result<PyArray> {
        let picked = Key::new(key, self.array.device())?.get(&vector(&self.array)?)?;
        Ok(picked.like(picked.array.copy()?))
    }

    fn __setitem__(&self, key: &Object<'_>, value: &Object<'_>) -> Result<()> {
        Self::set(&self.array, key, value)
    }
}

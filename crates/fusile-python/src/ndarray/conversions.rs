//! Arrays as Python's and NumPy's values. Each of these waits for the elements.

use fusile::internal::ShapeText;
use fusile::{Array, Index};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::PyArray;
use crate::arguments::Object;
use crate::error::{Result, raise};
use crate::host;

impl PyArray {
    /// A NumPy array, for `__array__`.
    pub(super) fn export<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<&Object<'py>>,
        copy: Option<bool>,
    ) -> Result<Object<'py>> {
        if copy == Some(false) {
            if self.is_scalar || self.array.device().name() != "cpu" {
                raise!(
                    Value,
                    "{:?} cannot become a NumPy array without a copy",
                    self.array
                );
            }
            // NumPy itself refuses a dtype that would need a copy.
            return Ok(py
                .import("numpy")?
                .call_method1("from_dlpack", (Self::from(self.array.clone()),))?);
        }
        let array = host::to_numpy(py, &self.array)?;
        match dtype {
            Some(dtype) => Ok(py
                .import("numpy")?
                .call_method1("asarray", (array, dtype))?),
            None => Ok(array),
        }
    }

    /// The element that `item` names.
    pub(super) fn element(&self, position: &[isize]) -> Result<Array> {
        let index: Vec<Index> = position.iter().map(|&at| at.into()).collect();
        Ok(match position.len() {
            0 => self.array.clone(),
            1 => self.array.ravel()?.slice(&index)?,
            count if count == self.array.ndim() => self.array.slice(&index)?,
            count => raise!(Value, "item: {count} indices do not suit {:?}", self.array),
        })
    }

    pub(super) fn truth(&self, py: Python<'_>) -> Result<bool> {
        if self.array.size() != 1 {
            raise!(
                Value,
                "the truth value of an array of shape {} is ambiguous; use any(), all() or size",
                ShapeText(self.array.shape())
            );
        }
        Ok(host::to_number(py, &self.array)?.is_truthy()?)
    }

    /// The single value as Python's `int`, `float` or `complex`.
    pub(super) fn convert<'py>(&self, kind: &Bound<'py, PyType>) -> Result<Object<'py>> {
        if self.array.ndim() > 0 {
            raise!(
                Type,
                "only 0-dimensional arrays can be converted to {}, but the shape is {}; use item()",
                kind.name()?,
                ShapeText(self.array.shape())
            );
        }
        Ok(kind.call1((host::to_number(kind.py(), &self.array)?,))?)
    }

    /// Python's `round`, which gives an `int` unless it is told the digits.
    pub(super) fn rounded<'py>(&self, py: Python<'py>, digits: Option<i32>) -> Result<Object<'py>> {
        if self.array.ndim() > 0 || self.array.dtype().is_complex() {
            raise!(
                Type,
                "round() takes one real number, not {:?}; use fusile.round",
                self.array
            );
        }
        Ok(match digits {
            Some(digits) => {
                Bound::new(py, Self::result(fusile::round(&self.array, digits)?))?.into_any()
            }
            None => host::to_number(py, &self.array)?.call_method0("__round__")?,
        })
    }

    pub(super) fn hash(&self, py: Python<'_>) -> Result<isize> {
        if !self.is_scalar {
            raise!(Type, "unhashable type: 'fusile.ndarray'");
        }
        let number = host::to_number(py, &self.array)?;
        // Python hashes a NaN by its address, and this one is new each time.
        Ok(if number.ne(&number)? {
            0
        } else {
            number.hash()?
        })
    }

    /// The call that rebuilds this array, on the preferred device of the process that loads it.
    pub(super) fn pickled<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Object<'py>, Bound<'py, PyTuple>)> {
        Ok(if self.is_scalar {
            let arguments = (Self::from(self.viewable()?), PyTuple::empty(py));
            (
                py.import("operator")?.getattr("getitem")?,
                arguments.into_pyobject(py)?,
            )
        } else {
            let arguments = PyTuple::new(py, [host::to_numpy(py, &self.array)?])?;
            (py.import("fusile")?.getattr("asarray")?, arguments)
        })
    }
}

//! What goes between square brackets.

use std::sync::atomic::{AtomicIsize, Ordering};

use fusile::{Array, Index, Slice};
use numpy::PyUntypedArray;
use pyo3::exceptions::PyOverflowError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyEllipsis, PyInt, PyList, PyRange, PySlice, PyTuple};
use smallvec::{SmallVec, smallvec};

use super::PyArray;
use crate::arguments::Object;
use crate::error::{Result, raise};
use crate::host::is_numpy_scalar;
use crate::operand::ours;

/// A parsed index.
pub(super) struct Key(SmallVec<[Index; 4]>);

impl Key {
    pub(super) fn new(key: &Object<'_>) -> Result<Self> {
        Ok(Self(match key.cast::<PyTuple>() {
            Ok(entries) => entries
                .iter_borrowed()
                .map(|item| entry(&item))
                .collect::<Result<_>>()?,
            Err(_) => smallvec![entry(key)?],
        }))
    }

    pub(super) fn view(&self, x: &Array) -> Result<Array> {
        Ok(x.slice(&self.0)?)
    }

    /// The view, or a scalar if integers reach every axis.
    pub(super) fn get(&self, x: &Array) -> Result<PyArray> {
        let view = self.view(x)?;
        Ok(
            match view.ndim() == 0 && !self.0.contains(&Index::Ellipsis) {
                true => PyArray::result(view.copy()?),
                false => view.into(),
            },
        )
    }
}

fn entry(item: &Object<'_>) -> Result<Index> {
    if let Ok(slice) = item.cast::<PySlice>() {
        return Ok(Index::Slice(unpack(slice)?));
    } else if item.is_none() {
        return Ok(Index::NewAxis);
    } else if item.is_exact_instance_of::<PyEllipsis>() {
        return Ok(Index::Ellipsis);
    }
    // To NumPy a boolean is a mask, not a position.
    if !item.is_instance_of::<PyBool>() {
        match item.extract::<isize>() {
            Ok(position) => return Ok(Index::At(position)),
            Err(error) if error.is_instance_of::<PyOverflowError>(item.py()) => {
                raise!(Index, "index {item} is out of bounds for any array")
            }
            Err(error) if !error.is_instance_of::<pyo3::exceptions::PyTypeError>(item.py()) => {
                return Err(error.into());
            }
            Err(_) => {}
        }
    }
    if is_advanced(item)? {
        raise!(
            NotImplemented,
            "indexing with integer arrays or masks is not supported; use slices or where"
        );
    }
    raise!(
        Index,
        "only integers, slices (`:`), ellipsis (`...`) and None are valid indices, not {}",
        item.get_type().name()?
    )
}

/// Whether NumPy would take `item` for a mask or an array of positions.
fn is_advanced(item: &Object<'_>) -> Result<bool> {
    if ours(item).is_some() || item.is_instance_of::<PyUntypedArray>() || is_numpy_scalar(item) {
        let kind: char = item.getattr("dtype")?.getattr("kind")?.extract()?;
        return Ok("biu".contains(kind));
    }
    Ok(item.is_instance_of::<PyInt>()
        || item.is_instance_of::<PyList>()
        || item.is_instance_of::<PyTuple>()
        || item.is_instance_of::<PyRange>())
}

/// Python fills in missing bounds and clamps huge ones.
fn unpack(slice: &Bound<'_, PySlice>) -> PyResult<Slice> {
    let (mut start, mut stop, mut step) = (0, 0, 0);
    // SAFETY: the object is a slice, and the three targets are ours.
    match unsafe { ffi::PySlice_Unpack(slice.as_ptr(), &mut start, &mut stop, &mut step) } {
        0 => Ok(Slice::stepped(start..stop, step)),
        _ => Err(PyErr::fetch(slice.py())),
    }
}

/// An iterator over an array's first axis.
#[pyclass(frozen, module = "fusile._core")]
pub(super) struct Rows {
    array: Array,
    next: AtomicIsize,
}

impl Rows {
    /// `array` must have an axis.
    pub(super) fn new(array: Array) -> Self {
        let next = AtomicIsize::new(0);
        Self { array, next }
    }
}

#[pymethods]
impl Rows {
    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__(&self) -> Result<Option<PyArray>> {
        let row = self.next.fetch_add(1, Ordering::Relaxed);
        let remains = (row as usize) < self.array.shape()[0];
        remains
            .then(|| Key(smallvec![Index::At(row)]).get(&self.array))
            .transpose()
    }
}

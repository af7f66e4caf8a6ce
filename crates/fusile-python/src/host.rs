//! Copies between NumPy's memory and devices.

use std::borrow::Cow;
use std::ptr::NonNull;

use fusile::internal::{constant, download, upload};
use fusile::{Array, DType, Device, Number, Scalar};
use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NpyTypes, get_type_object};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyComplex, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};

use crate::dtype;
use crate::error::Result;

/// Whether `object` is one of NumPy's scalars, such as a `numpy.float32`.
pub(crate) fn is_numpy_scalar(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: the thread is attached, and NumPy's type objects live as long as the process.
    unsafe {
        let generic = get_type_object(object.py(), NpyTypes::PyGenericArrType_Type);
        ffi::PyObject_TypeCheck(object.as_ptr(), generic) != 0
    }
}

/// Anything that `numpy.asarray` takes, with its elements in C order and native byte order.
pub(crate) struct HostArray<'py> {
    array: Bound<'py, PyUntypedArray>,
    dtype: DType,
}

impl<'py> HostArray<'py> {
    /// Copies nothing if `object` is such an array already.
    pub(crate) fn new(object: &Bound<'py, PyAny>, dtype: Option<DType>) -> Result<Self> {
        static ASARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = object.py();
        let descr = dtype.map(|dtype| dtype::to_numpy(py, dtype)).transpose()?;
        let array = ASARRAY
            .import(py, "numpy", "asarray")?
            .call1((object, descr, "C"))?;
        let array = array.cast_into::<PyUntypedArray>().map_err(PyErr::from)?;
        let dtype = dtype::from_numpy(&array.dtype())?;
        match array.dtype().is_native_byteorder() {
            Some(false) => Self::new(&array, Some(dtype)),
            _ => Ok(Self { array, dtype }),
        }
    }

    pub(crate) fn dtype(&self) -> DType {
        self.dtype
    }

    pub(crate) fn shape(&self) -> &[usize] {
        self.array.shape()
    }

    /// Copies nothing if it has that dtype.
    pub(crate) fn cast(&self, dtype: DType) -> Result<Self> {
        Self::new(&self.array, Some(dtype))
    }

    /// The elements of an int64 array, which NumPy need not have aligned.
    pub(crate) fn integers(&self) -> Cow<'_, [i64]> {
        let copy = |_| Cow::Owned(bytemuck::pod_collect_to_vec(self.bytes()));
        bytemuck::try_cast_slice(self.bytes()).map_or_else(copy, Cow::Borrowed)
    }

    /// The element of an array that has no axes.
    pub(crate) fn as_scalar(&self) -> Option<Scalar> {
        (self.array.ndim() == 0).then(|| Scalar::from_bytes(self.dtype, self.bytes()))
    }

    pub(crate) fn upload(&self, device: Device) -> Result<Array> {
        Ok(match self.as_scalar() {
            Some(value) => constant(Scalar::new(self.dtype, value.number()), &[], device),
            None => upload(self.bytes(), self.dtype, self.array.shape(), device),
        }?)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the array is contiguous, and our reference keeps NumPy from resizing it.
        unsafe { memory_of(&self.array, self.dtype).as_ref() }
    }
}

/// Computes `x` into a new NumPy array.
pub(crate) fn to_numpy<'py>(py: Python<'py>, x: &Array) -> Result<Bound<'py, PyAny>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let arguments = (
        PyTuple::new(py, x.shape())?,
        dtype::to_numpy(py, x.dtype())?,
    );
    let array = EMPTY.import(py, "numpy", "empty")?.call1(arguments)?;
    let mut memory = memory_of(array.cast().map_err(PyErr::from)?, x.dtype());
    // SAFETY: the array is new and contiguous, and nothing else has seen it.
    download(x, unsafe { memory.as_mut() })?;
    Ok(array)
}

/// Computes an array of one element, as Python's `bool`, `int`, `float` or `complex`.
pub(crate) fn to_number<'py>(py: Python<'py>, x: &Array) -> Result<Bound<'py, PyAny>> {
    Ok(match x.item()?.number() {
        Number::Bool(value) => value.into_bound_py_any(py)?,
        Number::Int(value) => value.into_bound_py_any(py)?,
        Number::Float(value) => value.into_bound_py_any(py)?,
        Number::Complex(value) => PyComplex::from_doubles(py, value.re, value.im).into_any(),
    })
}

/// Computes `x` as NumPy would hold it: one of its scalars if `x` has no axes, else an array.
pub(crate) fn to_numpy_value<'py>(py: Python<'py>, x: &Array) -> Result<Bound<'py, PyAny>> {
    Ok(to_numpy(py, x)?.get_item(PyTuple::empty(py))?)
}

fn memory_of(array: &Bound<'_, PyUntypedArray>, dtype: DType) -> NonNull<[u8]> {
    // SAFETY: the pointer is to a live array object.
    let start =
        NonNull::new(unsafe { (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data }.cast());
    NonNull::slice_from_raw_parts(
        start.unwrap_or(NonNull::dangling()),
        array.len() * dtype.size(),
    )
}

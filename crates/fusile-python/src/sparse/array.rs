//! The native sparse array, in any format.

use fusile::Device;
use fusile_sparse::{Format, SparseArray};
use pyo3::prelude::*;

use crate::error::{Result, raise};
use crate::ndarray::PyArray;
use crate::operand::ArrayLike;

const FORMATS: [(&str, Format); 3] = [
    ("coo", Format::Coo),
    ("csr", Format::Csr),
    ("csc", Format::Csc),
];

fn format_named(name: &str) -> Result<Format> {
    match FORMATS.iter().find(|format| format.0 == name) {
        Some(format) => Ok(format.1),
        None => raise!(Value, "{name:?} is not a sparse format"),
    }
}

#[pyclass(frozen, module = "fusile._core", name = "SparseArray")]
pub(super) struct PySparse(pub(super) SparseArray);

#[pymethods]
impl PySparse {
    #[staticmethod]
    fn from_parts(
        format: &str,
        data: ArrayLike,
        first: ArrayLike,
        second: ArrayLike,
        shape: Option<[usize; 2]>,
    ) -> Result<Self> {
        let (format, index_arrays) = (format_named(format)?, [&first.0, &second.0]);
        Ok(Self(SparseArray::from_parts(
            format,
            &data.0,
            index_arrays,
            shape,
        )?))
    }

    #[staticmethod]
    fn from_dense(dense: ArrayLike) -> Result<Self> {
        Ok(Self(SparseArray::from_dense(&dense.0)?))
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.shape().into()
    }

    #[getter]
    fn format(&self) -> Option<&'static str> {
        FORMATS
            .iter()
            .find(|format| format.1 == self.0.format())
            .map(|format| format.0)
    }

    #[getter]
    fn data(&self) -> PyArray {
        self.0.data().clone().into()
    }

    #[getter]
    fn index_arrays(&self) -> (PyArray, PyArray) {
        self.0
            .index_arrays()
            .map(|indices| indices.clone().into())
            .into()
    }

    fn with_data(&self, data: ArrayLike) -> Result<Self> {
        Ok(Self(self.0.with_data(&data.0)?))
    }

    fn transpose(&self) -> Self {
        Self(self.0.transpose())
    }

    fn to_format(&self, format: &str) -> Result<Self> {
        Ok(Self(self.0.to_format(format_named(format)?)?))
    }

    fn to_device(&self, device: &str) -> Result<Self> {
        Ok(Self(self.0.to_device(Device::named(device)?)?))
    }

    fn to_dense(&self) -> Result<PyArray> {
        Ok(self.0.to_dense()?.into())
    }

    fn matmul(&self, dense: ArrayLike) -> Result<PyArray> {
        Ok(self.0.matmul(&dense.0)?.into())
    }

    fn rmatmul(&self, dense: ArrayLike) -> Result<PyArray> {
        Ok(self.0.rmatmul(&dense.0)?.into())
    }
}

//! Matrix Market files, read while Python's other threads go on.

use std::path::PathBuf;

use fusile::Device;
use fusile_sparse::io::{Matrix, mmread, mmread_from};
use pyo3::prelude::*;

use super::array::PySparse;
use crate::error::Result;
use crate::ndarray::PyArray;

#[derive(IntoPyObject)]
pub(super) enum PyMatrix {
    Dense(PyArray),
    Sparse(PySparse),
}

fn read(
    py: Python<'_>,
    device: Option<&str>,
    reader: impl FnOnce(Device) -> fusile::Result<Matrix> + Send,
) -> Result<PyMatrix> {
    let device = device.map_or_else(Device::preferred, Device::named)?;
    Ok(match py.detach(|| reader(device))? {
        Matrix::Dense(array) => PyMatrix::Dense(array.into()),
        Matrix::Sparse(array) => PyMatrix::Sparse(PySparse(array)),
    })
}

#[pyfunction]
pub(super) fn mmread_path(py: Python<'_>, path: PathBuf, device: Option<&str>) -> Result<PyMatrix> {
    read(py, device, |device| mmread(path, device))
}

#[pyfunction]
pub(super) fn mmread_bytes(py: Python<'_>, text: &[u8], device: Option<&str>) -> Result<PyMatrix> {
    read(py, device, |device| mmread_from(text, device))
}

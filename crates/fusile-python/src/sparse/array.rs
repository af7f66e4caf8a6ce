//! The native sparse array, in any format.

use fusile::Device;
use fusile_sparse::{Extreme, Format, Lines, SparseArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::dtype::{DTypeLike, asked};
use crate::error::{Failure, Result, raise};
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

fn extreme(greatest: bool) -> Extreme {
    if greatest { Extreme::Max } else { Extreme::Min }
}

/// Rows or columns: a pair `(start, stop)`, or an array.
struct LinesLike(Lines);

impl FromPyObject<'_, '_> for LinesLike {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        if !object.is_instance_of::<PyTuple>() {
            return Ok(Self(Lines::At(ArrayLike::extract(object)?.0)));
        }
        let (start, stop) = object.extract()?;
        Ok(Self(Lines::Range(start..stop)))
    }
}

/// A write gives the array as it is afterwards, which may have another pattern.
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

    #[staticmethod]
    fn from_diagonals(diagonals: Vec<(isize, ArrayLike)>, shape: [usize; 2]) -> Result<Self> {
        let diagonals: Vec<_> = diagonals.iter().map(|(at, x)| (*at, &x.0)).collect();
        Ok(Self(SparseArray::from_diagonals(&diagonals, shape)?))
    }

    #[staticmethod]
    fn from_blocks(blocks: Vec<([usize; 2], Py<Self>)>, shape: [usize; 2]) -> Result<Self> {
        let blocks: Vec<_> = blocks.iter().map(|(at, x)| (*at, &x.get().0)).collect();
        Ok(Self(SparseArray::from_blocks(&blocks, shape)?))
    }

    #[staticmethod]
    fn vstack(parts: Vec<Py<Self>>) -> Result<Self> {
        let parts: Vec<_> = parts.iter().map(|part| &part.get().0).collect();
        Ok(Self(SparseArray::vstack(&parts)?))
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

    fn coordinates(&self) -> Result<(PyArray, PyArray)> {
        Ok(self.0.coordinates()?.map(PyArray::from).into())
    }

    fn is_canonical(&self) -> Result<bool> {
        Ok(self.0.is_canonical()?)
    }

    fn is_sorted(&self) -> Result<bool> {
        Ok(self.0.is_sorted()?)
    }

    fn canonical(&self) -> Result<Self> {
        Ok(Self(self.0.canonical()?))
    }

    fn sorted(&self) -> Result<Self> {
        Ok(Self(self.0.sorted()?))
    }

    fn without_zeros(&self) -> Result<Self> {
        Ok(Self(self.0.without_zeros()?))
    }

    fn reshape(&self, shape: [usize; 2]) -> Result<Self> {
        Ok(Self(self.0.reshape(shape)?))
    }

    fn triu(&self, offset: isize) -> Result<Self> {
        Ok(Self(self.0.triu(offset)?))
    }

    fn tril(&self, offset: isize) -> Result<Self> {
        Ok(Self(self.0.tril(offset)?))
    }

    fn filter(&self, keep: ArrayLike) -> Result<Self> {
        Ok(Self(self.0.filter(&keep)?))
    }

    fn matmul_sparse(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.matmul_sparse(&other.0)?))
    }

    fn kron(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.kron(&other.0)?))
    }

    fn align(&self, other: &Self) -> Result<(Self, Self)> {
        Ok(self.0.align(&other.0)?.map(Self).into())
    }

    fn multiply(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.multiply(&other.0)?))
    }

    fn sample(&self, dense: ArrayLike) -> Result<PyArray> {
        Ok(self.0.sample(&dense)?.into())
    }

    fn select(&self, rows: LinesLike, columns: LinesLike) -> Result<Self> {
        Ok(Self(self.0.select([&rows.0, &columns.0])?))
    }

    fn values_at(&self, rows: ArrayLike, columns: ArrayLike) -> Result<PyArray> {
        Ok(PyArray::result(self.0.values_at([&rows.0, &columns.0])?))
    }

    fn diagonal(&self, offset: isize) -> Result<PyArray> {
        Ok(self.0.diagonal(offset)?.into())
    }

    fn assign_at(&self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> Result<Self> {
        let mut array = self.0.clone();
        array.assign_at([&rows.0, &columns.0], &values)?;
        Ok(Self(array))
    }

    fn assign_diagonal(&self, offset: isize, values: ArrayLike) -> Result<Self> {
        let mut array = self.0.clone();
        array.assign_diagonal(offset, &values)?;
        Ok(Self(array))
    }

    fn assign_block(&self, rows: LinesLike, columns: LinesLike, block: &Self) -> Result<Self> {
        let mut array = self.0.clone();
        array.assign_block([&rows.0, &columns.0], &block.0)?;
        Ok(Self(array))
    }

    fn clear_block(&self, rows: LinesLike, columns: LinesLike) -> Result<()> {
        Ok(self.0.clear_block([&rows.0, &columns.0])?)
    }

    fn sum(&self, axis: Option<isize>, dtype: Option<DTypeLike>) -> Result<PyArray> {
        Ok(PyArray::result(self.0.sum(axis, asked(dtype))?))
    }

    fn extreme(&self, greatest: bool, axis: Option<isize>) -> Result<PyArray> {
        Ok(PyArray::result(self.0.extreme(extreme(greatest), axis)?))
    }

    fn extreme_position(&self, greatest: bool, axis: Option<isize>) -> Result<PyArray> {
        Ok(PyArray::result(
            self.0.extreme_position(extreme(greatest), axis)?,
        ))
    }
}

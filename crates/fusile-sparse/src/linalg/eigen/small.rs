//! The small matrices of projected problems, on the host and in double precision.

use std::ops::{Index, IndexMut, Range};

use fusile::linalg::{self, Basis, Triangle};
use fusile::{Array, Complex, DType, Device, Result, matmul};

use crate::linalg::lu::host;

pub(super) type Value = Complex<f64>;

#[derive(Clone)]
pub(super) struct Small {
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// If not, every imaginary part is zero.
    pub(super) is_complex: bool,
    elements: Vec<Value>,
}

impl Small {
    pub(super) fn from_fn(
        [rows, columns]: [usize; 2],
        is_complex: bool,
        element: impl Fn(usize, usize) -> Value,
    ) -> Self {
        let elements = (0..rows * columns).map(|at| element(at / columns, at % columns));
        Self {
            rows,
            columns,
            is_complex,
            elements: elements.collect(),
        }
    }

    pub(super) fn zeros(shape: [usize; 2], is_complex: bool) -> Self {
        Self::from_fn(shape, is_complex, |_, _| Value::ZERO)
    }

    pub(super) fn diagonal(values: &[f64]) -> Self {
        let element = |row: usize, column| if row == column { values[row] } else { 0.0 };
        Self::from_fn([values.len(); 2], false, |i, j| element(i, j).into())
    }

    pub(super) fn identity(side: usize) -> Self {
        Self::diagonal(&vec![1.0; side])
    }

    /// Waits for a matrix on any device.
    pub(super) fn read(matrix: &Array) -> Result<Self> {
        Ok(Self {
            rows: matrix.shape()[0],
            columns: matrix.shape()[1],
            is_complex: matrix.dtype().is_complex(),
            elements: read_values(matrix)?,
        })
    }

    pub(super) fn to_array(&self, dtype: DType, device: Device) -> Result<Array> {
        write_values(&self.elements, &[self.rows, self.columns], dtype, device)
    }

    fn on_host(&self) -> Result<Array> {
        let dtype = match self.is_complex {
            true => DType::Complex128,
            false => DType::Float64,
        };
        self.to_array(dtype, host()?)
    }

    pub(super) fn row(&self, row: usize) -> &[Value] {
        &self.elements[row * self.columns..][..self.columns]
    }

    pub(super) fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self::from_fn([rows.len(), columns.len()], self.is_complex, |i, j| {
            self[(rows.start + i, columns.start + j)]
        })
    }

    pub(super) fn columns_at(&self, chosen: &[usize]) -> Self {
        Self::from_fn([self.rows, chosen.len()], self.is_complex, |i, j| {
            self[(i, chosen[j])]
        })
    }

    /// Writes `block` with its first element at `(row, column)`.
    pub(super) fn place(&mut self, (row, column): (usize, usize), block: &Self) {
        self.is_complex |= block.is_complex;
        for i in 0..block.rows {
            let start = (row + i) * self.columns + column;
            self.elements[start..][..block.columns].copy_from_slice(block.row(i));
        }
    }

    pub(super) fn adjoint(&self) -> Self {
        Self::from_fn([self.columns, self.rows], self.is_complex, |i, j| {
            self[(j, i)].conj()
        })
    }

    pub(super) fn times(&self, other: &Self) -> Result<Self> {
        if self.elements.is_empty() || other.elements.is_empty() {
            return Ok(Self::zeros([self.rows, other.columns], false));
        }
        Self::read(&matmul(&self.on_host()?, &other.on_host()?)?)
    }

    /// `basis.H @ self @ basis`.
    pub(super) fn in_basis(&self, basis: &Self) -> Result<Self> {
        basis.adjoint().times(&self.times(basis)?)
    }

    /// The greatest magnitude of an element.
    pub(super) fn largest(&self) -> f64 {
        largest(&self.elements)
    }

    /// The greatest difference from the conjugate transpose.
    pub(super) fn asymmetry(&self) -> f64 {
        let difference = |i, j| self[(i, j)] - self[(j, i)].conj();
        Self::from_fn([self.rows; 2], self.is_complex, difference).largest()
    }

    /// With zeros for the elements off the diagonal that are no larger than `noise`.
    pub(super) fn without_couplings_up_to(&self, noise: f64) -> Self {
        Self::from_fn([self.rows, self.columns], self.is_complex, |i, j| {
            match i != j && self[(i, j)].norm() <= noise {
                true => Value::ZERO,
                false => self[(i, j)],
            }
        })
    }

    /// Rising eigenvalues and their vectors, from the lower triangle.
    pub(super) fn eigh(&self) -> Result<(Vec<f64>, Self)> {
        let (values, vectors) = linalg::eigh(&self.on_host()?, Triangle::Lower)?;
        Ok((values.to_vec()?, Self::read(&vectors)?))
    }

    /// Eigenvalues and their unit vectors. A real matrix has conjugates side by side.
    pub(super) fn eig(&self) -> Result<(Vec<Value>, Self)> {
        let (values, vectors) = linalg::eig(&self.on_host()?)?;
        Ok((read_values(&values)?, Self::read(&vectors)?))
    }

    /// `u`, the falling singular values, and `v`.
    pub(super) fn svd(&self) -> Result<(Self, Vec<f64>, Self)> {
        let (u, values, vh) = linalg::svd(&self.on_host()?, Basis::Reduced)?;
        Ok((
            Self::read(&u)?,
            values.to_vec()?,
            Self::read(&vh)?.adjoint(),
        ))
    }

    /// A unitary matrix whose first columns span these.
    pub(super) fn completed_basis(&self) -> Result<Self> {
        Self::read(&linalg::qr(&self.on_host()?, Basis::Complete)?.0)
    }
}

impl Index<(usize, usize)> for Small {
    type Output = Value;

    fn index(&self, (row, column): (usize, usize)) -> &Value {
        &self.elements[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Small {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Value {
        &mut self.elements[row * self.columns + column]
    }
}

/// The greatest magnitude, or NaN if there is one.
pub(super) fn largest(values: &[Value]) -> f64 {
    let magnitudes = values.iter().map(|value| value.norm());
    magnitudes
        .max_by(|a, b| a.abs().total_cmp(&b.abs()))
        .unwrap_or(0.0)
}

/// Waits for an array on any device. Casts run on the host, so they cost no kernel.
pub(super) fn read_values(array: &Array) -> Result<Vec<Value>> {
    array
        .to_device(host()?)?
        .astype(DType::Complex128)?
        .to_vec()
}

/// A real dtype takes the real parts.
pub(super) fn write_values(
    values: &[Value],
    shape: &[usize],
    dtype: DType,
    device: Device,
) -> Result<Array> {
    let wide = match dtype.is_complex() {
        true => Array::from_slice_on(values, shape, host()?)?,
        false => {
            let parts: Vec<f64> = values.iter().map(|value| value.re).collect();
            Array::from_slice_on(&parts, shape, host()?)?
        }
    };
    match wide.dtype() == dtype {
        true => wide.to_device(device),
        false => wide.astype(dtype)?.to_device(device),
    }
}

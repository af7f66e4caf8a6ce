//! Dense factorisations.

use super::{First, Signature, spec};
use crate::{DType, Shape};

/// A method and its results. `k` is the lesser of `m` and `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Method {
    /// The solution for a second operand of `(n, columns)`. Fails on a zero pivot.
    Solve { columns: usize },
    /// `n` numbers whose product is the determinant.
    Pivots,
    /// The lower factor, from the lower triangle. Fails unless that is positive definite.
    Cholesky,
    /// `r`, which is `(inner, n)`, then perhaps `q`. `inner` is `k` or `m`.
    Qr { inner: usize, q: bool },
    /// Rising real eigenvalues, from the lower triangle, then perhaps their vectors in columns.
    Eigh { vectors: bool },
    /// Complex eigenvalues, then perhaps their vectors in columns, of any length.
    Eig { vectors: bool },
    /// Falling singular values, then perhaps `u` and `vh`: square if `full`, else with `k` vectors.
    Svd { vectors: bool, full: bool },
}

impl Method {
    /// Whether it works by elimination. The others use Householder's reflections.
    pub fn eliminates(self) -> bool {
        matches!(self, Self::Solve { .. } | Self::Pivots | Self::Cholesky)
    }
}

/// A method applied to each of `batch` matrices of `(m, n)`, in float64 or complex128.
/// After its own results comes a float64 for each matrix, which is 1 if it failed, else 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Factor {
    pub method: Method,
    pub dtype: DType,
    pub batch: usize,
    pub m: usize,
    pub n: usize,
}

impl Factor {
    /// The dtype and shape of each result, for one matrix.
    pub fn results(&self) -> Vec<(DType, Shape)> {
        let Self { dtype, m, n, .. } = *self;
        let (k, real, complex) = (m.min(n), DType::Float64, DType::Complex128);
        let of = |dtype, shape: &[usize]| (dtype, Shape::from_slice(shape));
        let (first, others, wanted) = match self.method {
            Method::Solve { columns } => (of(dtype, &[n, columns]), vec![], false),
            Method::Pivots => (of(dtype, &[n]), vec![], false),
            Method::Cholesky => (of(dtype, &[n, n]), vec![], false),
            Method::Qr { inner, q } => (of(dtype, &[inner, n]), vec![of(dtype, &[m, inner])], q),
            Method::Eigh { vectors } => (of(real, &[n]), vec![of(dtype, &[n, n])], vectors),
            Method::Eig { vectors } => (of(complex, &[n]), vec![of(complex, &[n, n])], vectors),
            Method::Svd { vectors, full } => {
                let (left, right) = if full { (m, n) } else { (k, k) };
                (
                    of(real, &[k]),
                    vec![of(dtype, &[m, left]), of(dtype, &[right, n])],
                    vectors,
                )
            }
        };
        let others = others.into_iter().filter(|_| wanted);
        [first]
            .into_iter()
            .chain(others)
            .chain([of(real, &[])])
            .collect()
    }

    pub(super) fn signature(&self) -> Signature {
        let stack = |(dtype, shape): (DType, Shape)| {
            spec(dtype, self.batch * shape.iter().product::<usize>())
        };
        let results: Vec<_> = self.results().into_iter().map(stack).collect();
        let mut operands = vec![spec(self.dtype, self.batch * self.m * self.n)];
        if let Method::Solve { .. } = self.method {
            operands.push(results[0]);
        }
        Signature {
            name: "factorisation",
            operands,
            results,
            first: First::Read,
        }
    }
}

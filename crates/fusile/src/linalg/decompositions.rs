//! Cholesky, QR, eigenvalue and singular value decompositions.

use fusile_ir::Result;
use fusile_ir::routine::Method;

use super::factoring::{adjoint, extents, factor, is_any, side};
use super::norm;
use crate::{Array, DType, Reduction, divide, eye, select, tril};

const NO_EIGENVALUES: Option<&str> =
    Some("Eigenvalues did not converge; the array must not contain infs or NaNs");
const NO_SVD: Option<&str> = Some("SVD did not converge; the array must not contain infs or NaNs");

/// The half of a Hermitian matrix that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Triangle {
    Lower,
    Upper,
}

impl Triangle {
    fn as_lower(self, name: &str, a: &Array) -> Result<Array> {
        let n = side(name, a)?;
        let lower = tril(
            &if self == Self::Upper {
                adjoint(a)?
            } else {
                a.clone()
            },
            0,
        )?;
        // LAPACK takes the diagonal to be real.
        match a.dtype().is_complex() {
            true => select(
                &eye([n, n], 0, (DType::Bool, a.device()))?,
                &lower.real(),
                &lower,
            ),
            false => Ok(lower),
        }
    }
}

/// How many orthogonal vectors a decomposition of `m` by `n` matrices gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The lesser of `m` and `n`.
    Reduced,
    /// All, so that their matrices are square.
    Complete,
}

/// The Cholesky factor that lies in `triangle`.
///
/// # Errors
/// Of kind `LinAlg` if a matrix is not positive definite.
pub fn cholesky(a: &Array, triangle: Triangle) -> Result<Array> {
    let (lower, failure) = (
        triangle.as_lower("cholesky", a)?,
        Some("Matrix is not positive definite"),
    );
    let factor = factor("cholesky", Method::Cholesky, &[&lower], failure)?.remove(0);
    if triangle == Triangle::Upper {
        adjoint(&factor)
    } else {
        Ok(factor)
    }
}

/// An orthogonal `q` and an upper triangular `r` whose product is `a`.
pub fn qr(a: &Array, basis: Basis) -> Result<(Array, Array)> {
    let (m, n) = extents("qr", a)?;
    let inner = if basis == Basis::Complete {
        m
    } else {
        m.min(n)
    };
    let mut factors = factor("qr", Method::Qr { inner, q: true }, &[a], None)?;
    Ok((factors.remove(1), factors.remove(0)))
}

/// The `r` of a reduced [`qr`] alone.
pub fn qr_triangle(a: &Array) -> Result<Array> {
    let (m, n) = extents("qr", a)?;
    Ok(factor(
        "qr",
        Method::Qr {
            inner: m.min(n),
            q: false,
        },
        &[a],
        None,
    )?
    .remove(0))
}

/// The rising eigenvalues of Hermitian matrices, and their eigenvectors in columns.
pub fn eigh(a: &Array, triangle: Triangle) -> Result<(Array, Array)> {
    let lower = triangle.as_lower("eigh", a)?;
    let mut pairs = factor(
        "eigh",
        Method::Eigh { vectors: true },
        &[&lower],
        NO_EIGENVALUES,
    )?;
    Ok((pairs.remove(0), pairs.remove(0)))
}

/// The eigenvalues of [`eigh`] alone.
pub fn eigvalsh(a: &Array, triangle: Triangle) -> Result<Array> {
    let lower = triangle.as_lower("eigvalsh", a)?;
    Ok(factor(
        "eigvalsh",
        Method::Eigh { vectors: false },
        &[&lower],
        NO_EIGENVALUES,
    )?
    .remove(0))
}

/// Eigenvalues, in no order, and their unit eigenvectors in columns. Both are real if `a` and
/// all of its eigenvalues are.
pub fn eig(a: &Array) -> Result<(Array, Array)> {
    let mut pairs = general_eigen("eig", a, true)?;
    let lengths = norm(&pairs[1], Reduction::over(-2).keepdims(true))?;
    Ok((pairs.remove(0), divide(&pairs[0], &lengths)?))
}

/// The eigenvalues of [`eig`] alone.
pub fn eigvals(a: &Array) -> Result<Array> {
    Ok(general_eigen("eigvals", a, false)?.remove(0))
}

fn general_eigen(name: &str, a: &Array, vectors: bool) -> Result<Vec<Array>> {
    side(name, a)?;
    let results = factor(name, Method::Eig { vectors }, &[a], NO_EIGENVALUES)?;
    match a.dtype().is_complex() || is_any(&results[0].imag()?)? {
        true => Ok(results),
        false => results.iter().map(|x| x.real().copy()).collect(),
    }
}

/// `u`, the falling singular values `s`, and `vh`, for which `u @ diag(s) @ vh` is `a`.
pub fn svd(a: &Array, basis: Basis) -> Result<(Array, Array, Array)> {
    let method = Method::Svd {
        vectors: true,
        full: basis == Basis::Complete,
    };
    let mut factors = factor("svd", method, &[a], NO_SVD)?;
    Ok((factors.remove(1), factors.remove(0), factors.remove(0)))
}

/// The singular values of [`svd`] alone.
pub fn svdvals(a: &Array) -> Result<Array> {
    Ok(factor(
        "svd",
        Method::Svd {
            vectors: false,
            full: false,
        },
        &[a],
        NO_SVD,
    )?
    .remove(0))
}

//! Correlated normal values.

use fusile_ir::DType::Float64;
use fusile_ir::{Result, Shape, ShapeText, ensure};

use super::Generator;
use crate::{Array, OutOfRange, absolute, greater, matmul, outer, select, sqrt, stack};

impl Generator {
    /// Normal vectors with this mean and covariance, along a last axis that is added to `shape`.
    ///
    /// # Errors
    /// If the shapes do not agree, or if `cov` is further than `tolerance` from a symmetric,
    /// positive semidefinite matrix, relative to 1 plus its largest entry.
    pub fn multivariate_normal(
        &self,
        mean: &Array,
        cov: &Array,
        shape: &[usize],
        tolerance: f64,
    ) -> Result<Array> {
        const NAME: &str = "multivariate_normal";
        let len = mean.size();
        ensure!(
            mean.ndim() == 1 && len > 0 && cov.shape() == [len, len],
            Value,
            "{NAME}: mean and cov must have shapes (n,) and (n, n), not {} and {}",
            ShapeText(mean.shape()),
            ShapeText(cov.shape())
        );
        let is_real = !mean.dtype().is_complex() && !cov.dtype().is_complex();
        ensure!(is_real, Type, "{NAME}: mean and cov must be real");
        let cov = cov.astype(Float64)?;
        let (factor, rest) = factored(&cov)?;
        let misfit = (&absolute(&rest)?.max(..)? / &(&absolute(&cov)?.max(..)? + 1.0)?)?;
        let misfit = misfit.item()?.number().to_complex().re;
        ensure!(
            misfit <= tolerance,
            Value,
            "{NAME}: covariance is not symmetric positive-semidefinite: it is off by {misfit:e}"
        );
        let shape: Shape = shape.iter().copied().chain([len]).collect();
        let mut draw = self.draw(NAME, &[mean.into(), (&cov).into()], &shape)?;
        mean + &matmul(&draw.normal(Float64)?, &factor)?
    }
}

/// `factor` such that `cov` is `factor.T @ factor + rest`, by Cholesky's method with pivoting.
/// Unlike eigenvectors, whose signs are free, it is the same on every device, and unlike the plain
/// method it takes a singular matrix.
fn factored(cov: &Array) -> Result<(Array, Array)> {
    let len = cov.shape()[0];
    // What is left of a variable's own variance below this is rounding.
    let noise = (&cov.diagonal(0, 0, 1)? * (4.0 * len as f64 * f64::EPSILON))?;
    let (mut rest, mut rows) = (cov.clone(), Vec::with_capacity(len));
    for _ in 0..len {
        let variances = rest.diagonal(0, 0, 1)?;
        let variances = select(&greater(&variances, &absolute(&noise)?)?, &variances, 0.0)?;
        let pivot = variances.max(..)?;
        let row = rest.take(&variances.argmax(..)?, Some(0), OutOfRange::Clip)?;
        let row = select(&pivot, &(&row / &sqrt(&pivot)?)?, 0.0)?;
        rest = (&rest - &outer(&row, &row)?)?;
        rows.push(row);
    }
    Ok((stack(&rows.iter().collect::<Vec<_>>(), 0)?, rest))
}

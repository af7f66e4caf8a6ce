//! Norms of vectors and matrices.

use fusile_ir::{Result, ShapeText, ensure, error};

use crate::reductions::accumulator;
use crate::{Array, Reduction, absolute, axes, power, sqrt};

/// The Euclidean norm over any axes: over two, the Frobenius norm.
pub fn norm<'a>(x: &Array, over: impl Into<Reduction<'a>>) -> Result<Array> {
    vector_norm(x, 2.0, over)
}

/// `sum(abs(x) ** order) ** (1 / order)`. An infinite order gives the greatest or least
/// magnitude, and zero counts the elements that are not zero.
pub fn vector_norm<'a>(x: &Array, order: f64, over: impl Into<Reduction<'a>>) -> Result<Array> {
    let (over, dtype) = (over.into(), x.inexact_dtype());
    let x = &x.astype(accumulator(dtype))?;
    let norm = match order {
        2.0 => sqrt(&x.squared_magnitude()?.sum(over)?),
        1.0 => absolute(x)?.sum(over),
        0.0 => x.count_nonzero(over),
        f64::INFINITY => absolute(x)?.max(over.initial(0)),
        f64::NEG_INFINITY => absolute(x)?.min(over),
        _ => power(&power(&absolute(x)?, order)?.sum(over)?, order.recip()),
    };
    norm?.astype(dtype.real())
}

/// A norm of the matrices along two axes. Order 1 is the greatest sum of magnitudes down a column
/// and infinity the greatest along a row; order 2 is the
/// greatest singular value. Their negatives are the least.
///
/// # Errors
/// For any other order. [`norm`] gives the Frobenius norm.
pub fn matrix_norm(x: &Array, order: f64, axes: [isize; 2], keepdims: bool) -> Result<Array> {
    ensure!(
        x.ndim() >= 2,
        Value,
        "a matrix norm needs at least 2 axes, but the shape is {}",
        ShapeText(x.shape())
    );
    axes::resolve_distinct("norm", &axes, x.ndim())?;
    let summed = match order.abs() {
        1.0 => axes[0],
        f64::INFINITY => axes[1],
        2.0 => return of_singular_values(x, f64::INFINITY.copysign(order), axes, keepdims),
        _ => {
            return Err(error!(
                Value,
                "norm: {order} is not an order of a matrix norm"
            ));
        }
    };
    let sums = vector_norm(x, 1.0, Reduction::over(summed).keepdims(true))?;
    let over = Reduction::over(axes).keepdims(keepdims);
    vector_norm(&sums, f64::INFINITY.copysign(order), over)
}

/// The sum of the singular values of the matrices along two axes.
pub fn nuclear_norm(x: &Array, axes: [isize; 2], keepdims: bool) -> Result<Array> {
    of_singular_values(x, 1.0, axes, keepdims)
}

fn of_singular_values(x: &Array, order: f64, axes: [isize; 2], keepdims: bool) -> Result<Array> {
    let norms = vector_norm(&super::svdvals(&x.moveaxis(&axes, &[-2, -1])?)?, order, -1)?;
    if keepdims {
        norms.expand_dims(&axes)
    } else {
        Ok(norms)
    }
}

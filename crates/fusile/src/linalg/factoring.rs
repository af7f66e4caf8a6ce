//! What every factorisation does before and after its routine.

use fusile_ir::routine::{Factor, Method, Routine};
use fusile_ir::{DType, Number, Result, Shape, ShapeText, ensure};

use crate::primitives::{common_device, routine};
use crate::{Array, Device, absolute, eye, zeros};

/// The rows and columns of the matrices in `a`.
pub(super) fn extents(name: &str, a: &Array) -> Result<(usize, usize)> {
    let (ndim, shape) = (a.ndim(), ShapeText(a.shape()));
    ensure!(
        ndim >= 2,
        LinAlg,
        "{name}: the array must have at least 2 axes, but its shape is {shape}"
    );
    Ok((a.shape()[ndim - 2], a.shape()[ndim - 1]))
}

/// The side of the square matrices in `a`.
pub(super) fn side(name: &str, a: &Array) -> Result<usize> {
    let (m, n) = extents(name, a)?;
    ensure!(
        m == n,
        LinAlg,
        "{name}: the last 2 axes must be square, but the shape is {}",
        ShapeText(a.shape())
    );
    Ok(n)
}

/// The dtype of NumPy's results for these operands.
pub(super) fn result_dtype(name: &str, operands: &[&Array]) -> Result<DType> {
    operands.iter().try_fold(DType::Float32, |common, x| {
        ensure!(
            x.dtype() != DType::Float16,
            Type,
            "{name}: float16 is not supported; cast to float32"
        );
        Ok(common.promote(x.inexact_dtype()))
    })
}

/// The results of `method`, in the operands' precision. A second operand has the batch of the
/// first. If `failure` is given, a matrix that fails raises it; otherwise its results are NaN.
pub(super) fn factor(
    name: &str,
    method: Method,
    operands: &[&Array],
    failure: Option<&str>,
) -> Result<Vec<Array>> {
    let (a, device) = (operands[0], common_device(name, operands.iter().copied())?);
    let ((m, n), narrow) = (extents(name, a)?, result_dtype(name, operands)?);
    let leading = &a.shape()[..a.ndim() - 2];
    let factor = Factor {
        method,
        dtype: narrow.promote(DType::Float64),
        batch: leading.iter().product(),
        m,
        n,
    };
    let shapes: Vec<Shape> = factor
        .results()
        .iter()
        .map(|(_, own)| [leading, own].concat().into())
        .collect();
    let narrowed = |dtype: DType| {
        if dtype.is_complex() {
            narrow.promote(DType::Complex64)
        } else {
            narrow.real()
        }
    };

    if operands.iter().any(|x| x.size() == 0) {
        // What is not empty then is an orthogonal basis.
        let trivial = |((dtype, own), shape): (&(DType, Shape), &Shape)| match own[..] {
            [rows, columns] => eye([rows, columns], 0, (narrowed(*dtype), device))?
                .broadcast_to(shape)?
                .copy(),
            _ => zeros(shape, (narrowed(*dtype), device)),
        };
        return factor
            .results()
            .iter()
            .zip(&shapes[..shapes.len() - 1])
            .map(trivial)
            .collect();
    }
    let site = match suits_its_device(method, a)? {
        true => device,
        false => Device::named("cpu")?,
    };
    let widened = operands
        .iter()
        .map(|x| x.to_device(site)?.astype(factor.dtype))
        .collect::<Result<Vec<_>>>()?;
    let shapes: Vec<&[usize]> = shapes.iter().map(Shape::as_slice).collect();
    let mut results = routine(
        Routine::Factor(factor),
        &widened.iter().collect::<Vec<_>>(),
        &shapes,
    )?;
    drop(widened);
    if let (Some(failed), Some(failure)) = (results.pop(), failure) {
        ensure!(!is_any(&failed)?, LinAlg, "{name}: {failure}");
    }
    results
        .iter()
        .map(|x| x.astype(narrowed(x.dtype()))?.to_device(device))
        .collect()
}

/// Only the host's methods guard their reflections against squares that overflow or vanish, and
/// their iterations against values that are not finite. Finding those waits for the device.
fn suits_its_device(method: Method, a: &Array) -> Result<bool> {
    let info = a.device().backend().info();
    if info.is_host || !info.float64 || method.eliminates() {
        return Ok(info.float64);
    }
    let largest = absolute(a)?.max(..)?.item()?.number().to_complex().re;
    Ok((1e-60..1e60).contains(&largest))
}

/// Waits to learn whether any element is not zero.
pub(super) fn is_any(x: &Array) -> Result<bool> {
    Ok(x.any(..)?.item()?.number() == Number::Bool(true))
}

/// The conjugate transpose of each matrix.
pub(super) fn adjoint(a: &Array) -> Result<Array> {
    let transposed = a.matrix_transpose()?;
    if a.dtype().is_complex() {
        crate::conjugate(&transposed)
    } else {
        Ok(transposed)
    }
}

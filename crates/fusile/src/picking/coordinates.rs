//! Arrays of positions, and conversions between those counted in C order and along each axis.

use fusile_ir::{DType, Result, ShapeText, ensure, error};

use super::indices::{Faults, Indices};
use super::nonzero::{flatnonzero, nonzero};
use super::taking::OutOfRange;
use crate::engine::checks::Lasting;
use crate::primitives::check_shape;
use crate::{
    Array, Device, GridOrder, add, divmod, logical_not, multiply, sparse_meshgrid, tri, zeros,
};

/// The coordinates of `flat` positions that are known to be in an array of this shape.
pub(super) fn coordinates(flat: &Array, shape: &[usize]) -> Result<Vec<Array>> {
    let (mut rest, mut found) = (flat.astype(DType::Int64)?, Vec::new());
    for &extent in shape.iter().skip(1).rev() {
        let (quotient, remainder) = divmod(&rest, extent)?;
        found.push(remainder);
        rest = quotient;
    }
    found.extend(shape.first().map(|_| rest));
    found.reverse();
    Ok(found)
}

/// The coordinates of positions counted in C order, like `numpy.unravel_index`.
///
/// # Errors
/// As for [`Array::pick`] if a position is negative or past the end.
pub fn unravel_index(flat: impl Into<Indices>, shape: &[usize]) -> Result<Vec<Array>> {
    check_shape(shape)?;
    let (flat, size) = (flat.into(), shape.iter().product::<usize>() as i64);
    let mut faults = Faults::default();
    faults.require(&flat, 0..size, move |at| {
        error!(
            Value,
            "unravel_index: index {at} is out of bounds for array with size {size}"
        )
    })?;
    coordinates(&faults.attach(flat.integers()?, Lasting::Always)?, shape)
}

/// The positions in C order of points given by their coordinates, like `numpy.ravel_multi_index`.
/// Each axis has its own mode.
///
/// # Errors
/// If the three lists differ in length. As for [`Array::pick`] if a coordinate is out of range.
pub fn ravel_multi_index(
    coordinates: &[Indices],
    shape: &[usize],
    modes: &[OutOfRange],
) -> Result<Array> {
    check_shape(shape)?;
    ensure!(
        !shape.is_empty() && coordinates.len() == shape.len() && modes.len() == shape.len(),
        Value,
        "ravel_multi_index: {} coordinates and {} modes do not suit the shape {}",
        coordinates.len(),
        modes.len(),
        ShapeText(shape)
    );
    let mut flat = zeros(&[], (DType::Int64, coordinates[0].array.device()))?;
    let mut faults = Faults::default();
    for (axis, (&extent, mode)) in shape.iter().zip(modes).enumerate() {
        let coordinate = mode.apply(coordinates[axis].clone(), extent)?;
        faults.require(&coordinate, 0..extent as i64, move |at| {
            error!(
                Value,
                "ravel_multi_index: {at} is out of bounds for axis {axis} with size {extent}"
            )
        })?;
        flat = add(&multiply(&flat, extent)?, &coordinate.integers()?)?;
    }
    faults.attach(flat, Lasting::Always)
}

/// Index arrays that pick every combination of these vectors' positions, like `numpy.ix_`.
/// A mask stands for the positions of its true values.
pub fn cross_index(vectors: &[&Array]) -> Result<Vec<Array>> {
    let positions = |vector: &&Array| {
        let shape = ShapeText(vector.shape());
        ensure!(
            vector.ndim() == 1,
            Value,
            "a cross index must be a vector, not of shape {shape}"
        );
        match vector.dtype() == DType::Bool || vector.size() == 0 {
            true => flatnonzero(vector),
            false => Ok((*vector).clone()),
        }
    };
    let vectors = vectors.iter().map(positions).collect::<Result<Vec<_>>>()?;
    sparse_meshgrid(&vectors.iter().collect::<Vec<_>>(), GridOrder::Matrix)
}

/// The rows and the columns of a matrix's elements on and below a diagonal.
pub fn tril_indices(shape: [usize; 2], diagonal: isize, device: Device) -> Result<Vec<Array>> {
    nonzero(&tri(shape, diagonal, (DType::Bool, device))?)
}

/// The rows and the columns of a matrix's elements on and above a diagonal.
pub fn triu_indices(shape: [usize; 2], diagonal: isize, device: Device) -> Result<Vec<Array>> {
    nonzero(&logical_not(&tri(
        shape,
        diagonal.saturating_sub(1),
        (DType::Bool, device),
    )?)?)
}

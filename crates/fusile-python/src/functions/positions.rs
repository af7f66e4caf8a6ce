//! Functions that give arrays of positions.

use fusile::{Array, Device};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{Integers, Object, count};
use crate::error::{Result, raise};
use crate::indices::{out_of_range, to_indices};
use crate::ndarray::PyArray;
use crate::operand::{ArrayLike, device_among, to_arrays};

super::exports!(
    nonzero flatnonzero argwhere ix_ unravel_index ravel_multi_index tril_indices triu_indices
    tril_indices_from triu_indices_from
);

type Tuple<'py> = Bound<'py, PyTuple>;

fn tuple(py: Python<'_>, arrays: Vec<Array>) -> Result<Tuple<'_>> {
    Ok(PyTuple::new(py, arrays.into_iter().map(PyArray::result))?)
}

/// For each axis, the positions along it of the elements that are not zero.
#[pyfunction]
pub(super) fn nonzero(py: Python<'_>, a: ArrayLike) -> Result<Tuple<'_>> {
    tuple(py, fusile::nonzero(&a)?)
}

/// The positions, counted in C order, of the elements that are not zero.
#[pyfunction]
fn flatnonzero(a: ArrayLike) -> Result<PyArray> {
    Ok(fusile::flatnonzero(&a)?.into())
}

/// A row of coordinates for each element that is not zero.
#[pyfunction]
fn argwhere(a: ArrayLike) -> Result<PyArray> {
    Ok(fusile::argwhere(&a)?.into())
}

/// Index arrays that pick every combination of these vectors' positions, like `numpy.ix_`.
#[pyfunction(signature = (*args))]
fn ix_<'py>(args: &Tuple<'py>) -> Result<Tuple<'py>> {
    let vectors = to_arrays(&args.iter().collect::<Vec<_>>())?;
    tuple(
        args.py(),
        fusile::cross_index(&vectors.iter().collect::<Vec<_>>())?,
    )
}

/// `axes`, reversed for Fortran's order.
fn in_c_order<T>(order: Option<&str>, mut axes: Vec<T>) -> Result<Vec<T>> {
    match order {
        None | Some("C") => {}
        Some("F") => axes.reverse(),
        Some(other) => raise!(Value, "order must be 'C' or 'F', not {other:?}"),
    }
    Ok(axes)
}

/// The coordinates of flat positions in an array of this shape.
#[pyfunction(signature = (indices, shape, order = "C"))]
fn unravel_index<'py>(
    indices: &Object<'py>,
    shape: Integers,
    order: Option<&str>,
) -> Result<Tuple<'py>> {
    let shape = in_c_order(order, shape.to_shape()?.to_vec())?;
    let coordinates = fusile::unravel_index(to_indices(indices, None)?, &shape)?;
    tuple(indices.py(), in_c_order(order, coordinates)?)
}

/// The flat positions of points given by their coordinates in an array of shape `dims`.
#[pyfunction(signature = (multi_index, dims, mode = None, order = "C"))]
fn ravel_multi_index(
    multi_index: &Object<'_>,
    dims: Integers,
    mode: Option<&Object<'_>>,
    order: Option<&str>,
) -> Result<PyArray> {
    let shape = in_c_order(order, dims.to_shape()?.to_vec())?;
    let objects = multi_index
        .try_iter()?
        .take(shape.len() + 1)
        .collect::<PyResult<Vec<_>>>()?;
    let device = device_among(&objects);
    let coordinates = objects
        .iter()
        .map(|object| to_indices(object, device))
        .collect::<Result<_>>()?;
    let modes: Vec<String> = match mode.map(|mode| (mode.extract::<String>(), mode)) {
        None => vec!["raise".into(); shape.len()],
        Some((Ok(one), _)) => vec![one; shape.len()],
        Some((_, several)) => several.extract()?,
    };
    let modes = modes
        .iter()
        .map(|mode| out_of_range(Some(mode)))
        .collect::<Result<_>>()?;
    let (coordinates, modes) = (in_c_order(order, coordinates)?, in_c_order(order, modes)?);
    Ok(PyArray::result(fusile::ravel_multi_index(
        &coordinates,
        &shape,
        &modes,
    )?))
}

/// Defines the function for one triangle, and its form that takes a matrix.
macro_rules! triangle {
    ($name:ident, $from:ident, $side:literal) => {
        #[doc = concat!("The rows and columns of an `n` by `m` matrix, on and ", $side, " diagonal `k`.")]
        #[pyfunction(signature = (n, k = 0, m = None))]
        fn $name(py: Python<'_>, n: isize, k: isize, m: Option<isize>) -> Result<Tuple<'_>> {
            let shape = [count("n", n)?, count("m", m.unwrap_or(n))?];
            tuple(py, fusile::$name(shape, k, Device::preferred()?)?)
        }

        #[doc = concat!("The rows and columns of a matrix, on and ", $side, " diagonal `k`.")]
        #[pyfunction(signature = (arr, k = 0))]
        fn $from(py: Python<'_>, arr: ArrayLike, k: isize) -> Result<Tuple<'_>> {
            let &[rows, columns] = arr.shape() else {
                raise!(Value, "{} takes a matrix, not {:?}", stringify!($from), arr.0);
            };
            tuple(py, fusile::$name([rows, columns], k, arr.device())?)
        }
    };
}

triangle!(tril_indices, tril_indices_from, "below");
triangle!(triu_indices, triu_indices_from, "above");

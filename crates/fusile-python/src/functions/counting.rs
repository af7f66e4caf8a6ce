//! Counts in bins.

use fusile::DType;
use pyo3::prelude::*;

use crate::arguments::{Object, count};
use crate::error::Result;
use crate::ndarray::PyArray;
use crate::operand::{device_among, to_array};

super::exports!(bincount);

/// How often each integer from zero up occurs, or the sum of its weights, like `numpy.bincount`.
#[pyfunction(signature = (x, /, weights = None, minlength = 0))]
fn bincount<'py>(
    x: &Object<'py>,
    weights: Option<&Object<'py>>,
    minlength: isize,
) -> Result<PyArray> {
    let device = device_among([x].into_iter().chain(weights));
    let is_empty = x.len().is_ok_and(|len| len == 0);
    let x = to_array(x, is_empty.then_some(DType::Int64), device)?;
    let weights = weights
        .map(|weights| to_array(weights, None, device))
        .transpose()?;
    Ok(fusile::bincount(&x, weights.as_ref(), count("minlength", minlength)?)?.into())
}

//! Splitting, repeating, padding, diagonals and strides.

use fusile::internal::{ShapeText, broadcast_shape, read_only};
use fusile::{Array, Padding, s};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{Integers, Object, count, deliver, target};
use crate::dtype::{DTypeLike, asked};
use crate::error::{Result, raise};
use crate::ndarray::PyArray;
use crate::operand::{ArrayLike, ours, to_array};

super::exports!(
    split array_split tile pad diag trace fill_diagonal sliding_window_view as_strided
    broadcast_shapes isscalar
);

/// Where to split: into a number of sections, or at positions.
#[derive(FromPyObject)]
enum Sections {
    Count(isize),
    Cuts(Vec<isize>),
}

/// Views of equal sections along an axis, or of those between positions, like `numpy.split`.
#[pyfunction(signature = (ary, indices_or_sections, axis = 0))]
fn split(ary: ArrayLike, indices_or_sections: Sections, axis: isize) -> Result<Vec<PyArray>> {
    let extent = ary.swapaxes(axis, 0)?.shape()[0];
    if let Sections::Count(sections @ 1..) = indices_or_sections
        && extent % sections as usize != 0
    {
        raise!(
            Value,
            "split: {extent} elements do not divide into {sections} equal sections; use array_split"
        );
    }
    array_split(ary, indices_or_sections, axis)
}

/// Like `split`, but the sections may differ in length by one.
#[pyfunction(signature = (ary, indices_or_sections, axis = 0))]
fn array_split(ary: ArrayLike, indices_or_sections: Sections, axis: isize) -> Result<Vec<PyArray>> {
    let pieces = match indices_or_sections {
        Sections::Count(sections) => fusile::split(&ary, sections.max(0) as usize, axis),
        Sections::Cuts(cuts) => fusile::split_at(&ary, &cuts, axis),
    };
    Ok(pieces?.into_iter().map(PyArray::from).collect())
}

/// `A` repeated whole along each axis, like `numpy.tile`.
#[pyfunction]
#[allow(non_snake_case)]
fn tile(A: ArrayLike, reps: Integers) -> Result<PyArray> {
    Ok(fusile::tile(&A, &reps.to_shape()?)?.into())
}

/// `array` with more elements before and after along each axis, like `numpy.pad`.
#[pyfunction(signature = (array, pad_width, mode = "constant", *, constant_values = None))]
fn pad(
    array: ArrayLike,
    pad_width: &Object<'_>,
    mode: &str,
    constant_values: Option<&Object<'_>>,
) -> Result<PyArray> {
    let (py, pairs) = (pad_width.py(), [array.ndim(), 2]);
    let widths = py.import("numpy")?.call_method1("asarray", (pad_width,))?;
    let widths = py
        .import("numpy")?
        .call_method1("broadcast_to", (widths, pairs))?;
    let widths: Vec<[isize; 2]> = widths.call_method0("tolist")?.extract()?;
    let values = match constant_values {
        Some(_) if mode != "constant" => {
            raise!(Value, "pad: mode {mode:?} takes no constant_values")
        }
        Some(values) => to_array(values, None, Some(array.device()))?,
        None => fusile::zeros(&[], &array.0)?,
    };
    let values = values.broadcast_to(&pairs)?;
    let mut padded = array.copy()?;
    for (axis, [before, after]) in (0..).zip(widths) {
        let (first, last) = (values.slice(s![axis, 0])?, values.slice(s![axis, 1])?);
        let padding = match mode {
            "constant" | "empty" => Padding::Constant((&first).into(), (&last).into()),
            "edge" => Padding::Edge,
            "reflect" => Padding::Reflect,
            "symmetric" => Padding::Symmetric,
            "wrap" => Padding::Wrap,
            "maximum" => Padding::Maximum,
            "minimum" => Padding::Minimum,
            "mean" => Padding::Mean,
            "median" | "linear_ramp" => {
                raise!(NotImplemented, "pad: mode {mode:?} is not supported")
            }
            _ => raise!(Value, "pad: {mode:?} is not a mode"),
        };
        let widths = [count("a pad width", before)?, count("a pad width", after)?];
        padded = fusile::pad(&padded, axis, widths, padding)?;
    }
    Ok(padded.into())
}

/// A matrix with a vector on diagonal `k`, or that diagonal of a matrix.
#[pyfunction(signature = (v, k = 0))]
fn diag(v: ArrayLike, k: isize) -> Result<PyArray> {
    Ok(fusile::diag(&v, k)?.into())
}

/// The sum along a diagonal, like `numpy.trace`.
#[pyfunction(signature = (a, offset = 0, axis1 = 0, axis2 = 1, dtype = None, out = None))]
fn trace<'py>(
    py: Python<'py>,
    a: ArrayLike,
    offset: isize,
    axis1: isize,
    axis2: isize,
    dtype: Option<DTypeLike>,
    out: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    deliver(
        py,
        "trace",
        fusile::trace(&a, offset, [axis1, axis2], asked(dtype))?,
        out,
        "unsafe",
    )
}

/// Writes `val` along the main diagonal of `a`, like `numpy.fill_diagonal`.
#[pyfunction(signature = (a, val, wrap = false))]
fn fill_diagonal(a: &Object<'_>, val: &Object<'_>, wrap: bool) -> Result<()> {
    let a = target("fill_diagonal", a)?;
    if wrap && matches!(a.shape(), [rows, columns] if *rows > columns + 1) {
        raise!(NotImplemented, "fill_diagonal: wrap is not supported");
    }
    Ok(fusile::fill_diagonal(
        a,
        &to_array(val, Some(a.dtype()), Some(a.device()))?,
    )?)
}

/// The read-only view of every window, like `numpy.lib.stride_tricks.sliding_window_view`.
#[pyfunction(signature = (x, window_shape, axis = None))]
fn sliding_window_view(
    x: ArrayLike,
    window_shape: Integers,
    axis: Option<Integers>,
) -> Result<PyArray> {
    let sizes = window_shape.to_shape()?;
    let axes = axis.map_or_else(|| (0..x.ndim() as isize).collect(), |axes| axes.0);
    if sizes.len() != axes.len() {
        raise!(
            Value,
            "windows {} do not pair with axes {}",
            ShapeText(&sizes),
            ShapeText(&axes)
        );
    }
    let windows: Vec<_> = sizes.into_iter().zip(axes).collect();
    Ok(fusile::sliding_window_view(&x, &windows)?.into())
}

/// The view with this shape and these strides in bytes. It must stay inside the array, and is
/// read-only if it might reach an element twice.
#[pyfunction(signature = (x, shape = None, strides = None, *, writeable = true))]
fn as_strided(
    x: ArrayLike,
    shape: Option<Integers>,
    strides: Option<Integers>,
    writeable: bool,
) -> Result<PyArray> {
    let shape = shape.map_or_else(|| Ok(x.shape().into()), |shape| shape.to_shape())?;
    let packed = |x: &Array| fusile::zeros(&shape, x).map(|packed| packed.strides());
    let strides = match strides {
        Some(strides) => strides.0.to_vec(),
        None if x.is_contiguous() => packed(&x)?,
        None => x.strides(),
    };
    let view = x.as_strided(&shape, &strides)?;
    Ok(if writeable { view } else { read_only(view) }.into())
}

/// The shape that arrays of these shapes broadcast to.
#[pyfunction(signature = (*args))]
fn broadcast_shapes(py: Python<'_>, args: Vec<Integers>) -> Result<Bound<'_, PyTuple>> {
    let shapes = args
        .iter()
        .map(Integers::to_shape)
        .collect::<Result<Vec<_>>>()?;
    let shape = broadcast_shape("broadcast_shapes", shapes.iter().map(|shape| &shape[..]))?;
    Ok(PyTuple::new(py, shape)?)
}

/// Whether `element` is a number or a string, or one of fusile's scalars. No array is.
#[pyfunction]
fn isscalar(element: &Object<'_>) -> PyResult<bool> {
    match ours(element) {
        Some(x) => Ok(x.is_scalar),
        None => element
            .py()
            .import("numpy")?
            .call_method1("isscalar", (element,))?
            .is_truthy(),
    }
}

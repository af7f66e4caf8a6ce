//! How many elements fall in each bin.

pub(crate) mod edges;

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Kind, Result, ShapeText, ensure};

use self::edges::{Bins, Edges};
use crate::engine::recorder::unbroken;
use crate::picking::indices::{Indices, index_dtype};
use crate::picking::scatter::scatter_reduce;
use crate::primitives::{check_shape, common_device};
use crate::{
    Array, GridOrder, add, diff, divide, less, minimum, multiply, ones, select, sparse_meshgrid,
    stack, zeros,
};

/// How often each integer from zero up occurs in the vector `x`, or the sum of its `weights` as
/// float64, like `numpy.bincount`. There are at least `min_length` bins. Waits for the greatest.
///
/// # Errors
/// If `x` is not a vector of integers that are not negative, or the weights do not match it.
pub fn bincount(x: &Array, weights: Option<&Array>, min_length: usize) -> Result<Array> {
    let (dtype, shape) = (x.dtype(), ShapeText(x.shape()));
    ensure!(
        x.ndim() == 1,
        Value,
        "bincount takes a vector, not an array of shape {shape}"
    );
    ensure!(
        dtype.kind() <= Kind::Signed,
        Type,
        "bincount takes integers, not {dtype}; cast them with astype"
    );
    if let Some(weights) = weights {
        ensure!(
            !weights.dtype().is_complex(),
            Type,
            "bincount cannot take complex weights"
        );
    }
    let bins = Indices::from(x).integers()?;
    let mut length = min_length;
    if x.size() > 0 {
        let span = stack(&[&bins.min(..)?, &bins.max(..)?], 0)?
            .astype(DType::Int64)?
            .to_vec::<i64>()?;
        ensure!(
            span[0] >= 0,
            Value,
            "bincount cannot count a negative value, but one is {}",
            span[0]
        );
        length = length.max(span[1] as usize + 1);
    }
    let weights = weights
        .map(|weights| weights.astype(DType::Float64))
        .transpose()?;
    tally(
        "bincount",
        &bins,
        weights
            .as_ref()
            .filter(|weights| x.size() + weights.size() > 0),
        &[length],
    )
}

/// An array of this shape with, at each position in C order, how many of `bins` name it or the sum
/// of their weights. Bins outside it are left out.
fn tally(name: &str, bins: &Array, weights: Option<&Array>, shape: &[usize]) -> Result<Array> {
    let device = common_device(name, [bins].into_iter().chain(weights))?;
    let one = ones(&[], (DType::Int64, device))?;
    ensure!(
        weights.is_none_or(|weights| weights.shape() == bins.shape()),
        Value,
        "{name}: weights of shape {} do not match values of shape {}",
        ShapeText(weights.unwrap_or(&one).shape()),
        ShapeText(bins.shape())
    );
    let weights = weights.unwrap_or(&one);
    let totals = zeros(shape, weights)?;
    scatter_reduce(ReduceOp::Sum, &totals, bins, weights)?;
    Ok(totals)
}

/// The edges that [`histogram`] would use, like `numpy.histogram_bin_edges`.
pub fn histogram_bin_edges(x: &Array, bins: &Bins) -> Result<Array> {
    Ok(edges_of(x, bins)?.array)
}

fn edges_of(x: &Array, bins: &Bins) -> Result<Edges> {
    let edges = Edges::new(x, bins, x.inexact_dtype())?;
    if !matches!(bins, Bins::Edges(_)) {
        edges.check_apart()?;
    }
    Ok(edges)
}

/// How many of `x` fall in each bin, or the sum of their `weights`, and the bins' edges, like
/// `numpy.histogram`. A `density` is scaled so that its integral is one. Even bins over a given
/// range wait for nothing.
///
/// # Errors
/// If the range is not finite, the edges do not rise, or the weights do not match `x`.
pub fn histogram(
    x: &Array,
    bins: &Bins,
    weights: Option<&Array>,
    density: bool,
) -> Result<(Array, Array)> {
    let edges = edges_of(x, bins)?;
    let dtype = weights.map_or(DType::Int64, Array::dtype);
    // Narrow floats would stop growing, and narrow integers have no atomics.
    let wide = match dtype.kind() {
        Kind::Float | Kind::Complex => dtype.promote(DType::Float64),
        _ => DType::Int64,
    };
    let weights = weights.map(|weights| weights.astype(wide)).transpose()?;
    let totals = unbroken(x.device(), || {
        tally(
            "histogram",
            &edges.bins_of(x)?,
            weights.as_ref(),
            &[edges.count()],
        )
    })?;
    let totals = totals.astype(dtype)?;
    let totals = if density {
        as_density(&totals, std::slice::from_ref(&edges.array))?
    } else {
        totals
    };
    Ok((totals, edges.array))
}

/// The histogram, as float64, of points with these `coordinates`, and the edges along each axis,
/// like `numpy.histogramdd`.
///
/// # Errors
/// As for [`histogram`], or unless there are as many `bins` as coordinates, which have one shape.
pub fn histogramdd(
    coordinates: &[&Array],
    bins: &[Bins],
    weights: Option<&Array>,
    density: bool,
) -> Result<(Array, Vec<Array>)> {
    let (axes, given) = (coordinates.len(), bins.len());
    ensure!(
        axes > 0 && axes == given,
        Value,
        "histogramdd: points with {axes} coordinates do not suit bins for {given} axes"
    );
    let (first, device) = (
        coordinates[0],
        common_device("histogramdd", coordinates.iter().copied())?,
    );
    let cut = |(x, bins): (&&Array, &Bins)| {
        let (one, other) = (ShapeText(first.shape()), ShapeText(x.shape()));
        ensure!(
            x.shape() == first.shape(),
            Value,
            "histogramdd: coordinates of shapes {one} and {other} do not pair up"
        );
        Edges::new(x, bins, DType::Float64)
    };
    let edges = coordinates
        .iter()
        .zip(bins)
        .map(cut)
        .collect::<Result<Vec<_>>>()?;
    let shape: Vec<usize> = edges.iter().map(Edges::count).collect();
    check_shape(&shape)?;
    let weights = weights
        .map(|weights| weights.astype(DType::Float64))
        .transpose()?;
    let totals = unbroken(device, || {
        let mut flat = zeros(&[], (index_dtype(shape.iter().product()), device))?;
        for (x, edges) in coordinates.iter().zip(&edges) {
            let bins = edges.bins_of(x)?;
            let is_outside = less(&minimum(&flat, &bins)?, 0)?;
            flat = select(
                &is_outside,
                -1,
                &add(&multiply(&flat, edges.count())?, &bins)?,
            )?;
        }
        tally("histogramdd", &flat, weights.as_ref(), &shape)?.astype(DType::Float64)
    })?;
    let edges: Vec<Array> = edges.into_iter().map(|edges| edges.array).collect();
    Ok((
        if density {
            as_density(&totals, &edges)?
        } else {
            totals
        },
        edges,
    ))
}

/// `totals` over the volume of each bin and the sum of them all.
fn as_density(totals: &Array, edges: &[Array]) -> Result<Array> {
    let widths = edges
        .iter()
        .map(|edges| diff(edges, 1, 0)?.astype(DType::Float64))
        .collect::<Result<Vec<_>>>()?;
    let widths = sparse_meshgrid(&widths.iter().collect::<Vec<_>>(), GridOrder::Matrix)?;
    let heights = widths
        .iter()
        .try_fold(totals.clone(), |heights, widths| divide(&heights, widths))?;
    divide(&heights, &totals.sum(..)?)
}

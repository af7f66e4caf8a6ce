//! How many elements fall in each bin.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Kind, Result, ShapeText, ensure};

use crate::picking::scatter::scatter_reduce;
use crate::primitives::common_device;
use crate::{Array, ones, stack, zeros};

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
    let bins = x.astype(if dtype.promote(DType::Int32) == DType::Int32 {
        DType::Int32
    } else {
        DType::Int64
    })?;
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

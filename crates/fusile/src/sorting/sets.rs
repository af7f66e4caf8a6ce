//! Distinct elements, and sets. Each of these waits for the size of its result.

use fusile_ir::{DType, Result, ensure};

use super::searching::{Side, isin, searchsorted};
use super::{sorted, sorted_with_order};
use crate::primitives::gather;
use crate::{
    Array, OutOfRange, axes, concatenate, diff, equal, flatnonzero, full, not_equal, ones, zeros,
};

/// The distinct elements of an array, and where they occur. What is not read is not computed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique {
    /// The distinct elements, rising.
    pub values: Array,
    /// Where each first occurs.
    pub indices: Array,
    /// For each element, its place in `values`.
    pub inverse: Array,
    /// How often each occurs.
    pub counts: Array,
}

/// Whether each element of a sorted vector differs from the one before it.
pub(crate) fn starts_run(sorted: &Array, equal_nan: bool) -> Result<Array> {
    let (earlier, later) = (sorted.slice_axis(0, ..-1)?, sorted.slice_axis(0, 1..)?);
    let mut differs = not_equal(&earlier, &later)?;
    if equal_nan {
        // Only NaNs follow a NaN.
        differs = (&differs & &equal(&earlier, &earlier)?)?;
    }
    let first = ones(&[sorted.size().min(1)], &differs)?;
    concatenate(&[&first, &differs], 0)
}

/// The runs of equal elements in a sorted vector.
struct Runs {
    is_start: Array,
    starts: Array,
}

impl Runs {
    fn of(sorted: &Array, equal_nan: bool) -> Result<Self> {
        let is_start = starts_run(sorted, equal_nan)?;
        let starts = flatnonzero(&is_start)?;
        Ok(Self { is_start, starts })
    }

    fn lengths(&self) -> Result<Array> {
        let end = full(&[1], self.is_start.size(), &self.starts)?;
        diff(&concatenate(&[&self.starts, &end], 0)?, 1, 0)
    }
}

/// The distinct elements, rising, with all NaNs as one, like `numpy.unique`.
pub fn unique(x: &Array) -> Result<Array> {
    Ok(unique_counts(x, true)?.0)
}

/// The distinct elements, rising, and how often each occurs. With `equal_nan` all NaNs are one.
pub fn unique_counts(x: &Array, equal_nan: bool) -> Result<(Array, Array)> {
    let sorted = sorted(&x.ravel()?, None)?;
    let runs = Runs::of(&sorted, equal_nan)?;
    Ok((gather(&sorted, &runs.starts)?, runs.lengths()?))
}

/// [`unique_counts`], and where the elements occur. `inverse` has the shape of `x`.
pub fn unique_all(x: &Array, equal_nan: bool) -> Result<Unique> {
    let (sorted, order) = sorted_with_order(&x.ravel()?)?;
    let runs = Runs::of(&sorted, equal_nan)?;
    let inverse = zeros(x.shape(), &order)?;
    let numbers = (&runs.is_start.cumsum(None)? - 1)?;
    inverse.put(&order, &numbers, OutOfRange::Clip)?;
    Ok(Unique {
        values: gather(&sorted, &runs.starts)?,
        indices: gather(&order, &runs.starts)?,
        inverse,
        counts: runs.lengths()?,
    })
}

/// The distinct slices along `axis`, in dictionary order. No slice with a NaN equals another.
///
/// Elements are replaced by their ranks, then pairs of ranks by theirs until each slice has one.
/// So wide slices take few sorts.
pub fn unique_along(x: &Array, axis: isize) -> Result<Unique> {
    let count = x.shape()[axes::resolve("unique", axis, x.ndim())?];
    let slices = x.moveaxis(&[axis], &[0])?;
    let padding = zeros(&[count, 1], (DType::Int64, x.device()))?;
    let mut keys = match x.size() {
        0 => padding.clone(),
        size => slices.reshape_exactly(&[count, size / count])?,
    };
    let mut found = unique_all(&keys, false)?;
    while keys.shape()[1] > 1 {
        let (ranks, base) = (&found.inverse, found.values.size());
        ensure!(
            base <= i64::MAX.isqrt() as usize,
            Value,
            "unique: {base} distinct elements are too many for an axis; use lexsort"
        );
        let even = keys.shape()[1].next_multiple_of(2);
        let padded = concatenate(&[ranks, &padding], 1)?.slice_axis(1, ..even as isize)?;
        let pairs = padded.reshape_exactly(&[count, even / 2, 2])?;
        keys = (&(&pairs.slice_axis(2, 0)? * base)? + &pairs.slice_axis(2, 1)?)?;
        found = unique_all(&keys, false)?;
    }
    Ok(Unique {
        values: x.take(&found.indices, Some(axis), OutOfRange::Clip)?,
        inverse: found.inverse.ravel()?,
        ..found
    })
}

/// The distinct elements of either array, rising, like `numpy.union1d`.
pub fn union1d(a: &Array, b: &Array) -> Result<Array> {
    unique(&concatenate(&[&a.ravel()?, &b.ravel()?], 0)?)
}

/// The distinct elements that both arrays have, rising, like `numpy.intersect1d`.
pub fn intersect1d(a: &Array, b: &Array) -> Result<Array> {
    let distinct = unique(a)?;
    let common = flatnonzero(&isin(&distinct, b, false)?)?;
    gather(&distinct, &common)?.astype(a.dtype().promote(b.dtype()))
}

/// Where in `x`, counted in C order, each of `values` first occurs. All of them must occur.
pub fn first_places(x: &Array, values: &Array) -> Result<Array> {
    let (sorted, order) = sorted_with_order(&x.ravel()?)?;
    gather(&order, &searchsorted(&sorted, values, Side::Left)?)
}

/// The distinct elements of `a` that `b` lacks, like `numpy.setdiff1d`. They rise, unless `a` is
/// said to be distinct already and so keeps its order.
pub fn setdiff1d(a: &Array, b: &Array, assume_unique: bool) -> Result<Array> {
    let distinct = if assume_unique {
        a.ravel()?
    } else {
        unique(a)?
    };
    gather(&distinct, &flatnonzero(&isin(&distinct, b, true)?)?)
}

/// The distinct elements that just one of the arrays has, rising, like `numpy.setxor1d`.
pub fn setxor1d(a: &Array, b: &Array) -> Result<Array> {
    let (values, counts) = unique_counts(&concatenate(&[&unique(a)?, &unique(b)?], 0)?, false)?;
    gather(&values, &flatnonzero(&equal(&counts, 1)?)?)
}

//! Work on the elements of two arrays, pair by pair.
//!
//! Two canonical patterns merge without a sort: each entry of the smaller is looked up in the
//! larger, and a scan makes room for those that are new.

use std::sync::Arc;

use fusile::internal::{
    ReduceOp, ShapeText, common_device, ensure, gather, index_dtype, scan, scatter_reduce,
};
use fusile::{
    Array, Error, Result, add, array_equal, full, greater_equal, isfinite, multiply, select,
    subtract, zeros,
};

use crate::SparseArray;
use crate::indices::{counting, offsets_of, read};
use crate::pattern::Pattern;
use crate::search::Places;

impl SparseArray {
    /// Both arrays on one canonical pattern, with an entry wherever either has one. They are CSC if
    /// this one is, and otherwise CSR. Any function of their [`data`](Self::data) can follow.
    ///
    /// # Errors
    /// If the shapes or the devices differ.
    pub fn align(&self, other: &Self) -> Result<[Self; 2]> {
        let [left, right] = self.canonical_with(other)?;
        if have_equal_entries(&left.pattern, &right.pattern)? {
            return Ok([left.clone(), left.with_data(&right.data)?]);
        }
        match left.nnz() >= right.nnz() {
            true => left.merge(&right),
            false => right.merge(&left).map(|[right, left]| [left, right]),
        }
    }

    /// Both arrays, canonical and in one compressed format.
    fn canonical_with(&self, other: &Self) -> Result<[Self; 2]> {
        common_device("sparse arithmetic", [&self.data, &other.data])?;
        ensure!(
            self.shape() == other.shape(),
            Value,
            "the sparse arrays have inconsistent shapes, {} and {}",
            ShapeText(&self.shape()),
            ShapeText(&other.shape())
        );
        let format = self.compressed_format();
        Ok([self.canonical_as(format)?, other.canonical_as(format)?])
    }

    /// `self + other`. As in SciPy, the result has no explicit zeros.
    ///
    /// # Errors
    /// As for [`align`](Self::align).
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.combine(other, |a, b| add(a, b))
    }

    /// `self - other`, like [`add`](Self::add).
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        self.combine(other, |a, b| subtract(a, b))
    }

    /// The products of the elements, like [`add`](Self::add).
    pub fn multiply(&self, other: &Self) -> Result<Self> {
        let [left, right] = self.canonical_with(other)?;
        let [small, large] = match left.nnz() <= right.nnz() {
            true => [&left, &right],
            false => [&right, &left],
        };
        // A NaN or an infinity gives an entry even where the other array has none.
        let is_finite = || Ok::<_, Error>(isfinite(&large.data)?.all(..)?.to_vec::<bool>()?[0]);
        if small.nnz() == large.nnz() || !is_finite()? {
            return left.combine(&right, |a, b| multiply(a, b));
        }
        let places = large
            .pattern
            .locate(small.pattern.coordinates()?.each_ref())?;
        let product = small.with_data(&multiply(&small.data, &places.read(&large.data)?)?)?;
        drop(places);
        product.without_zeros()
    }

    fn combine(&self, other: &Self, op: fn(&Array, &Array) -> Result<Array>) -> Result<Self> {
        let [left, right] = self.align(other)?;
        let result = left.with_data(&op(&left.data, &right.data)?)?;
        drop((left, right));
        result.without_zeros()
    }

    /// The elements of `dense`, broadcast to this shape, at the positions of the stored entries.
    ///
    /// # Errors
    /// If `dense` does not broadcast to this shape, or is on another device.
    pub fn sample(&self, dense: &Array) -> Result<Array> {
        common_device("sparse arithmetic", [&self.data, dense])?;
        let (matrix, [rows, columns]) = (dense.atleast_nd(2)?, self.shape());
        let (own, other) = ([rows, columns], ShapeText(dense.shape()));
        ensure!(
            matches!(*matrix.shape(), [m, n] if [1, rows].contains(&m) && [1, columns].contains(&n)),
            Value,
            "an array of shape {other} does not broadcast to the sparse array's shape {}",
            ShapeText(&own)
        );
        match *matrix.shape() {
            [1, 1] => dense.reshape(&[])?.broadcast_to(self.data.shape()),
            [1, _] => gather(dense, &self.indices_along(1)?),
            [_, 1] => gather(dense, &self.indices_along(0)?),
            _ => gather(dense, &self.flat_positions()?),
        }
    }

    /// [`SparseArray::align`] for canonical arrays in one compressed format. This one has entries.
    fn merge(&self, small: &Self) -> Result<[Self; 2]> {
        let (old, device) = (&self.pattern, self.device());
        let dtype = index_dtype(self.nnz() + small.nnz());
        let Places { at, is_stored } = old.locate(small.pattern.coordinates()?.each_ref())?;
        let is_new = (!&is_stored)?;
        let new_before = offsets_of(&is_new, dtype)?;
        let [added] = read([new_before.slice_axis(0, -1)?])?;
        let total = self.nnz() + added as usize;

        // For each entry of the result, the entry of `small` that goes there, or -1.
        let source = full(&[total], -1, (dtype, device))?;
        let targets = (&at + &new_before.slice_axis(0, ..-1)?)?;
        scatter_reduce(
            ReduceOp::Max,
            &source,
            &targets,
            &counting(small.nnz(), device)?,
        )?;
        let in_small = Places {
            is_stored: greater_equal(&source, 0)?,
            at: source,
        };
        let small_data = in_small.read(&small.data)?;
        if added == 0 {
            return Ok([self.clone(), self.with_data(&small_data)?]);
        }

        let is_added = in_small.read(&is_new)?;
        let own = (&counting(total, device)? - &scan(ReduceOp::Sum, &is_added, 0, dtype)?)?;
        let minor = select(
            &is_added,
            &gather(&small.pattern.minor, &in_small.at)?,
            &gather(&old.minor, &own)?,
        )?;
        let shifts = gather(&new_before, &small.pattern.segments()?.offsets)?;
        let offsets = (&old.segments()?.offsets + &shifts)?;
        let pattern = Pattern::compressed(old.extents, [&offsets, &minor], None)?;
        let own_data = select(
            &is_added,
            &zeros(&[], &self.data)?,
            &gather(&self.data, &own)?,
        )?;
        let merged = Self {
            data: own_data,
            pattern: Arc::new(pattern.canonical_if(true)),
            row_axis: self.row_axis,
        };
        Ok([merged.clone(), merged.with_data(&small_data)?])
    }
}

/// Whether two compressed patterns of the same extents are alike.
fn have_equal_entries(a: &Arc<Pattern>, b: &Arc<Pattern>) -> Result<bool> {
    let (rows, other_rows) = (a.segments()?, b.segments()?);
    Ok(Arc::ptr_eq(a, b)
        || ((a.len(), rows.longest) == (b.len(), other_rows.longest)
            && array_equal(&rows.offsets, &other_rows.offsets, false)?
            && array_equal(&a.minor, &b.minor, false)?))
}

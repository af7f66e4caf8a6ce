//! The sparse array, and conversions between its formats.

use std::fmt;
use std::sync::Arc;

use fusile::internal::{ShapeText, check_shape, common_device, download, ensure, upload};
use fusile::{Array, DType, Device, Result, evaluate};

use crate::indices::{Indices, zeroed};
use crate::pattern::{Axis, Major, Pattern};
use crate::regroup::Regrouping;

/// How a [`SparseArray`] keeps the positions of its entries. The names are SciPy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A row and a column for each entry, in any order.
    Coo,
    /// Entries row after row. The quickest for `A @ x`.
    Csr,
    /// Entries column after column. The quickest for `x @ A`.
    Csc,
}

/// A two-dimensional sparse array on a device. Entries that share a position add up.
///
/// `clone` and [`transpose`](Self::transpose) share the values, as views of an [`Array`] do.
#[derive(Clone)]
pub struct SparseArray {
    pub(crate) data: Array,
    pub(crate) pattern: Arc<Pattern>,
    /// The pattern's axis that counts rows.
    pub(crate) row_axis: Axis,
}

impl SparseArray {
    /// An array whose rows lie along the pattern's major axis.
    pub(crate) fn on_pattern(data: Array, pattern: impl Into<Arc<Pattern>>) -> Result<Self> {
        let pattern = pattern.into();
        common_device("sparse array", [&data, &pattern.minor])?;
        ensure!(
            data.shape() == pattern.minor.shape(),
            Value,
            "data must have one value for each of the {} indices, but has shape {}",
            pattern.minor.size(),
            ShapeText(data.shape())
        );
        ensure!(
            data.dtype() != DType::Float16,
            Value,
            "a sparse array cannot hold float16; use float32"
        );
        Ok(Self {
            data,
            pattern,
            row_axis: Axis::Major,
        })
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.row_axis.first(self.pattern.extents)
    }

    /// The type of the values.
    pub fn dtype(&self) -> DType {
        self.data.dtype()
    }

    /// Where the array lives.
    pub fn device(&self) -> Device {
        self.data.device()
    }

    /// The number of stored entries, explicit zeros and duplicates included.
    pub fn nnz(&self) -> usize {
        self.data.size()
    }

    /// How the positions are kept.
    pub fn format(&self) -> Format {
        match (&self.pattern.major, self.row_axis) {
            (Major::Listed(_), _) => Format::Coo,
            (Major::Compressed(_), Axis::Major) => Format::Csr,
            (Major::Compressed(_), Axis::Minor) => Format::Csc,
        }
    }

    /// The stored values. A write to them changes the array.
    pub fn data(&self) -> &Array {
        &self.data
    }

    /// The positions, read-only and in the order that the format's constructor takes them:
    /// `[rows, columns]` for COO, otherwise `[indices, indptr]`. They are int32 where that fits.
    pub fn index_arrays(&self) -> [&Array; 2] {
        match &self.pattern.major {
            Major::Listed(major) => self.row_axis.first([major, &self.pattern.minor]),
            Major::Compressed(segments) => [&self.pattern.minor, &segments.offsets],
        }
    }

    /// An array with the same positions and other values, which it shares with `data`.
    ///
    /// # Errors
    /// If `data` is not a vector of [`nnz`](Self::nnz) values on this device.
    pub fn with_data(&self, data: &Array) -> Result<Self> {
        let upright = Self::on_pattern(data.clone(), self.pattern.clone())?;
        Ok(Self {
            row_axis: self.row_axis,
            ..upright
        })
    }

    /// The transpose, at no cost: that of CSR is CSC.
    pub fn transpose(&self) -> Self {
        Self {
            row_axis: self.row_axis.other(),
            ..self.clone()
        }
    }

    /// The array in a format: itself if it has that one. A new CSR or CSC array has sorted indices
    /// and its duplicates summed.
    pub fn to_format(&self, format: Format) -> Result<Self> {
        match format {
            _ if format == self.format() => Ok(self.clone()),
            Format::Csr => self.sorted_by_row(),
            Format::Csc => Ok(self.transpose().sorted_by_row()?.transpose()),
            Format::Coo => {
                let pattern = Pattern::listed(self.shape(), self.coordinates()?, self.device())?;
                Self::on_pattern(self.data.copy()?, pattern)
            }
        }
    }

    /// The array on another device: a copy, or the array itself if it is already there.
    pub fn to_device(&self, device: Device) -> Result<Self> {
        if device == self.device() {
            return Ok(self.clone());
        }
        let (data, shape) = (self.data.to_device(device)?, Some(self.shape()));
        Self::from_parts(self.format(), &data, self.index_arrays(), shape)
    }

    /// The array with its zeros written out.
    pub fn to_dense(&self) -> Result<Array> {
        let (shape, size) = (self.shape(), self.dtype().size());
        check_shape(&shape)?;
        let mut elements = zeroed::<u8>(shape[0] * shape[1] * size)?;
        let summed = self.sorted_by_row()?;
        let mut values = zeroed::<u8>(summed.nnz() * size)?;
        download(&summed.data, &mut values)?;
        let [rows, columns] = summed.coordinates()?;
        for (entry, value) in values.chunks_exact(size).enumerate() {
            let position = rows.at(entry) * shape[1] + columns.at(entry);
            elements[position * size..][..size].copy_from_slice(value);
        }
        upload(&elements, self.dtype(), &shape, self.device())
    }

    /// Every entry's row and column, on the host.
    fn coordinates(&self) -> Result<[Indices; 2]> {
        Ok(self.row_axis.first(self.pattern.coordinates()?))
    }

    fn sorted_by_row(&self) -> Result<Self> {
        let regrouping = Regrouping::new(&self.pattern, self.row_axis)?;
        let data = regrouping.values(&self.data)?;
        // Left pending, the sort would be redone inside each product.
        evaluate(&[&data])?;
        Self::on_pattern(data, regrouping.pattern)
    }
}

impl fmt::Debug for SparseArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (format, dtype, nnz, device) = (self.format(), self.dtype(), self.nnz(), self.device());
        let shape = self.shape();
        write!(
            f,
            "SparseArray({format:?} {dtype} {} with {nnz} entries on {device})",
            ShapeText(&shape)
        )
    }
}

//! Sparse arrays from their parts, which are checked here, or from dense arrays.

use fusile::internal::{ShapeText, ensure, gather};
use fusile::{Array, DType, Device, Result, evaluate};

use crate::indices::Indices;
use crate::pattern::Pattern;
use crate::{Format, SparseArray};

impl SparseArray {
    /// An array from its values, which it shares with `data`, and their positions, which it copies
    /// to that device: `[rows, columns]` for COO, otherwise `[indices, indptr]`. Indices may be
    /// unsorted or repeat. Without a shape, the least that holds them is taken.
    ///
    /// # Errors
    /// If an index is out of range, `indptr` does not rise from 0 to the number of indices, or the
    /// lengths do not agree.
    pub fn from_parts(
        format: Format,
        data: &Array,
        index_arrays: [&Array; 2],
        shape: Option<[usize; 2]>,
    ) -> Result<Self> {
        let [rows, columns] = shape.map_or([None; 2], |shape| shape.map(Some));
        let pattern = match format {
            Format::Coo => listed(index_arrays, [rows, columns], data.device()),
            Format::Csr => compressed(index_arrays, [rows, columns], data.device()),
            Format::Csc => compressed(index_arrays, [columns, rows], data.device()),
        };
        let array = Self::on_pattern(data.clone(), pattern?)?;
        Ok(if format == Format::Csc {
            array.transpose()
        } else {
            array
        })
    }

    /// The elements of a matrix that are not zero, as COO in C order.
    ///
    /// # Errors
    /// If `dense` does not have two axes.
    pub fn from_dense(dense: &Array) -> Result<Self> {
        let (shape, device) = (ShapeText(dense.shape()), dense.device());
        ensure!(
            dense.ndim() == 2,
            Value,
            "a sparse array needs two axes, not shape {shape}"
        );
        let extents @ [rows, columns] = [dense.shape()[0], dense.shape()[1]];
        let stored: Vec<bool> = dense.astype(DType::Bool)?.to_vec()?;
        let positions = Indices::collect(stored.len(), (0..stored.len()).filter(|&at| stored[at]))?;
        let coordinates = [
            Indices::collect(rows, positions.iter().map(|at| at / columns))?,
            Indices::collect(columns, positions.iter().map(|at| at % columns))?,
        ];
        let data = gather(dense, &positions.upload(device)?)?;
        // Left pending, it would keep the whole dense matrix alive.
        evaluate(&[&data])?;
        Self::on_pattern(data, Pattern::listed(extents, coordinates, device)?)
    }
}

fn listed(
    [rows, columns]: [&Array; 2],
    given: [Option<usize>; 2],
    device: Device,
) -> Result<Pattern> {
    let (rows, columns) = (
        Indices::download("row", rows)?,
        Indices::download("col", columns)?,
    );
    ensure!(
        rows.len() == columns.len(),
        Value,
        "row has {} indices but col has {}",
        rows.len(),
        columns.len()
    );
    let extents = [
        rows.extent("row", given[0])?,
        columns.extent("col", given[1])?,
    ];
    Pattern::listed(extents, [rows, columns], device)
}

fn compressed(
    [indices, indptr]: [&Array; 2],
    given: [Option<usize>; 2],
    device: Device,
) -> Result<Pattern> {
    let indices = Indices::download("indices", indices)?;
    let offsets = Indices::download("indptr", indptr)?;
    let major = given[0].unwrap_or(offsets.len().saturating_sub(1));
    ensure!(
        offsets.len().checked_sub(1) == Some(major),
        Value,
        "indptr has {} offsets, but needs one more than its axis's extent of {major}",
        offsets.len()
    );
    let offset = |at: usize| offsets.at(at) as i64;
    ensure!(
        (offsets.at(0), offsets.at(major)) == (0, indices.len()),
        Value,
        "indptr runs from {} to {}, but must run from 0 to the number of indices, {}",
        offset(0),
        offset(major),
        indices.len()
    );
    for at in 1..=major {
        let (before, here) = (offset(at - 1), offset(at));
        ensure!(
            before <= here,
            Value,
            "indptr falls from {before} to {here} at indptr[{at}]"
        );
    }
    let extents = [major, indices.extent("indices", given[1])?];
    Pattern::compressed(extents, offsets, indices, device)
}

//! Larger arrays, made by repeating an array or adding to its edges.

use fusile_ir::{Result, Shape, ShapeText, ensure};

use super::UNIT;
use crate::primitives::{check_shape, copy_as};
use crate::{Array, Operand, Reduction, concatenate, full, rint};

/// `x` repeated whole along each axis, like `numpy.tile`. `counts` align with the last axes.
pub fn tile(x: &Array, counts: &[usize]) -> Result<Array> {
    let x = x.atleast_nd(counts.len())?;
    let counts = std::iter::repeat_n(1, x.ndim() - counts.len()).chain(counts.iter().copied());
    let pairs: Vec<_> = counts.zip(x.axes()).collect();
    let shape: Shape = pairs
        .iter()
        .map(|(count, axis)| count.saturating_mul(axis.0))
        .collect();
    check_shape(&shape)?;
    let axes = pairs.iter().flat_map(|&(count, axis)| [(count, 0), axis]);
    copy_as(
        &x.with_axes(0, axes.filter(|axis| axis.0 != UNIT.0))?,
        &shape,
    )
}

/// What [`pad`] puts beyond the edges, shown for `1 2 3`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Padding<'a> {
    /// One value before and one after.
    Constant(Operand<'a>, Operand<'a>),
    /// `1 1 | 1 2 3 | 3 3`
    Edge,
    /// `3 2 | 1 2 3 | 2 1`
    Reflect,
    /// `2 1 | 1 2 3 | 3 2`
    Symmetric,
    /// `2 3 | 1 2 3 | 1 2`
    Wrap,
    /// `3 3 | 1 2 3 | 3 3`
    Maximum,
    /// `1 1 | 1 2 3 | 1 1`
    Minimum,
    /// `2 2 | 1 2 3 | 2 2`
    Mean,
}

/// `x` with `[before, after]` more elements along one axis. Like `numpy.pad`, pad several axes by
/// taking them in order.
///
/// # Errors
/// If the axis is empty and the padding is made from its elements.
pub fn pad(
    x: &Array,
    axis: isize,
    [before, after]: [usize; 2],
    padding: Padding<'_>,
) -> Result<Array> {
    let x = &x.swapaxes(axis, 0)?;
    ensure!(
        x.shape()[0] > 0 || before + after == 0 || matches!(padding, Padding::Constant(..)),
        Value,
        "pad: axis {axis} of shape {} is empty, so it can only be padded with a constant",
        ShapeText(x.swapaxes(axis, 0)?.shape())
    );
    let backwards = match padding {
        Padding::Constant(first, last) => Padding::Constant(last, first),
        other => other,
    };
    let head = beyond_end(&x.flip(&[0])?, before, backwards)?.flip(&[0])?;
    let pieces = [head, x.clone(), beyond_end(x, after, padding)?];
    let [head, middle, tail] = pieces.map(|piece| piece.swapaxes(axis, 0));
    concatenate(&[&head?, &middle?, &tail?], axis)
}

/// The `width` rows that follow the last one.
fn beyond_end(x: &Array, width: usize, padding: Padding<'_>) -> Result<Array> {
    let shape = [&[width], &x.shape()[1..]].concat();
    let (rows, backwards) = (Reduction::over(0), x.flip(&[0])?);
    let repeated = match padding {
        _ if width == 0 => return x.slice_axis(0, ..0),
        Padding::Constant(_, value) => return full(&shape, value, x),
        Padding::Reflect if x.shape()[0] > 1 => {
            return cycle(
                &[&backwards.slice_axis(0, 1..)?, &x.slice_axis(0, 1..)?],
                width,
            );
        }
        Padding::Symmetric => return cycle(&[&backwards, x], width),
        Padding::Wrap => return cycle(&[x], width),
        Padding::Edge | Padding::Reflect => x.slice_axis(0, -1)?,
        Padding::Maximum => x.max(rows)?,
        Padding::Minimum => x.min(rows)?,
        Padding::Mean if x.dtype().is_integer() => rint(&x.mean(rows)?)?,
        Padding::Mean => x.mean(rows)?,
    };
    full(&shape, &repeated, x)
}

/// The first `width` rows of `pieces`, repeated for ever.
fn cycle(pieces: &[&Array], width: usize) -> Result<Array> {
    let mut rows = pieces[0].clone();
    if width > rows.shape()[0] {
        let period = concatenate(pieces, 0)?;
        let mut counts = vec![1; period.ndim()];
        counts[0] = width.div_ceil(period.shape()[0]);
        rows = tile(&period, &counts)?;
    }
    rows.slice_axis(0, ..width as isize)
}

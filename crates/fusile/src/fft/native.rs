//! Arranges a transform as calls that the device's library takes: up to three trailing axes.

use fusile_ir::routine::{Fft, Routine};
use fusile_ir::{DType, Result, Shape};

use super::{scale, stockham};
use crate::primitives::{copy_as, routine};
use crate::{Array, add, conjugate, roll, zeros};

/// The unnormalised transform along distinct axes, each given with the signal's length, which `x`
/// already fits.
pub(super) fn transform(
    x: &Array,
    along: &[(usize, usize)],
    real: bool,
    inverse: bool,
) -> Result<Array> {
    let (earlier, last) = along.split_at(along.len().saturating_sub(Fft::MAX_RANK));
    match (earlier, real && inverse) {
        ([], _) => moved_to_the_end(x, last, real, inverse),
        (_, true) => transform(&transform(x, earlier, false, inverse)?, last, real, inverse),
        (_, false) => transform(&transform(x, last, real, inverse)?, earlier, false, inverse),
    }
}

fn moved_to_the_end(
    x: &Array,
    along: &[(usize, usize)],
    real: bool,
    inverse: bool,
) -> Result<Array> {
    // Only a real transform's last axis has to keep its place among them.
    let mut along = along.to_vec();
    let unordered = along.len() - usize::from(real);
    along[..unordered].sort_unstable();
    let axes: Vec<isize> = along.iter().map(|&(axis, _)| axis as isize).collect();
    let trailing: Vec<isize> = (-(axes.len() as isize)..0).collect();
    let data = x.moveaxis(&axes, &trailing)?;

    let lengths: Shape = along.iter().map(|&(_, length)| length).collect();
    let leading = &data.shape()[..data.ndim() - lengths.len()];
    let mut shape: Shape = [leading, &lengths].concat().into();
    if real && !inverse {
        shape[data.ndim() - 1] = lengths[lengths.len() - 1] / 2 + 1;
    }
    let dtype = data.dtype().promote(DType::Complex64);
    let result = match data.size() {
        0 => zeros(
            &shape,
            (
                if real && inverse { dtype.real() } else { dtype },
                x.device(),
            ),
        )?,
        _ => call(
            Fft {
                dtype,
                real,
                inverse,
                batch: leading.iter().product(),
                lengths,
            },
            &data,
            &shape,
        )?,
    };
    result.moveaxis(&trailing, &axes)?.copy()
}

fn call(fft: Fft, x: &Array, shape: &[usize]) -> Result<Array> {
    let (device, call) = (x.device(), Routine::Fft(fft.clone()));
    if !crate::engine::has_routine(device, &call)? {
        return stockham::transform(&fft, x);
    }
    // The CPU's real inverse ignores what NumPy's does.
    let is_strict = fft.real && fft.inverse && !device.backend().info().is_host;
    let operand = if is_strict {
        of_a_real_signal(x, &fft.lengths)?
    } else {
        x.clone()
    };
    Ok(routine(call, &[&operand], &[shape])?.remove(0))
}

/// A half-spectrum without what no real signal has, which NumPy ignores and cuFFT may not: its
/// first plane, and its last for an even length, must each be their own mirror image.
fn of_a_real_signal(x: &Array, lengths: &[usize]) -> Result<Array> {
    let (spectrum, length) = (copy_as(x, x.shape())?, lengths[lengths.len() - 1]);
    let step = if length.is_multiple_of(2) {
        length / 2
    } else {
        length
    };
    let planes = spectrum.slice_axis(-1, crate::Slice::stepped(.., step as isize))?;
    let others: Vec<isize> = (-(lengths.len() as isize)..-1).collect();
    let shifts: Vec<_> = others.iter().map(|&axis| (1, axis)).collect();
    let mirrored = conjugate(&roll(&planes.flip(&others)?, &shifts)?)?;
    planes.assign(&scale(&add(&planes, &mirrored)?, 0.5)?)?;
    Ok(spectrum)
}

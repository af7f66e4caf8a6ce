//! The frequencies of a spectrum's elements, and their order.

use fusile_ir::{Result, ensure};

use crate::primitives::positions;
use crate::{Array, Storage, axes, less, multiply, roll, select, subtract};

/// The frequency of each element of the spectrum of `count` samples, like `numpy.fft.fftfreq`.
pub fn fftfreq(count: usize, spacing: f64, storage: impl Into<Storage>) -> Result<Array> {
    let (storage, step) = (storage.into(), resolution(count, spacing)?);
    let cycles = positions(&[count], storage.device()?)?;
    let cycles = select(
        &less(&cycles, count.div_ceil(2))?,
        &cycles,
        &subtract(&cycles, count)?,
    )?;
    multiply(&cycles.astype(storage.dtype)?, step)
}

/// The frequency of each element of a real signal's half-spectrum, like `numpy.fft.rfftfreq`.
pub fn rfftfreq(count: usize, spacing: f64, storage: impl Into<Storage>) -> Result<Array> {
    let (storage, step) = (storage.into(), resolution(count, spacing)?);
    multiply(
        &positions(&[count / 2 + 1], storage.device()?)?.astype(storage.dtype)?,
        step,
    )
}

fn resolution(count: usize, spacing: f64) -> Result<f64> {
    let duration = count as f64 * spacing;
    ensure!(
        duration != 0.0,
        Value,
        "{count} samples, {spacing} apart, have no frequencies"
    );
    Ok(duration.recip())
}

/// Moves the zero frequency to the middle of `axes`, or of every axis, like `numpy.fft.fftshift`.
pub fn fftshift(x: &Array, axes: Option<&[isize]>) -> Result<Array> {
    by_halves(x, axes, 1)
}

/// The inverse of [`fftshift`].
pub fn ifftshift(x: &Array, axes: Option<&[isize]>) -> Result<Array> {
    by_halves(x, axes, -1)
}

fn by_halves(x: &Array, axes: Option<&[isize]>, direction: isize) -> Result<Array> {
    let every: Vec<isize> = (0..x.ndim() as isize).collect();
    let shift = |&axis: &isize| {
        let extent = x.shape()[axes::resolve("fftshift", axis, x.ndim())?];
        Ok((direction * (extent / 2) as isize, axis))
    };
    roll(
        x,
        &axes
            .unwrap_or(&every)
            .iter()
            .map(shift)
            .collect::<Result<Vec<_>>>()?,
    )
}

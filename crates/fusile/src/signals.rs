//! Convolutions and windows of one axis.

use std::f64::consts::PI;

use fusile_ir::{DType, Result, ShapeText, ensure};

use crate::{
    Array, Padding, Storage, add, arange, conjugate, cos, divide, matmul, multiply, ones, pad,
    sliding_window_view,
};

/// Which positions of one vector along another give a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// All at which they meet.
    Full,
    /// The middle ones, as many as the longer has elements.
    Same,
    /// Those at which the shorter lies within the longer.
    Valid,
}

/// The discrete convolution of two vectors, like `numpy.convolve`. It takes the product of their
/// lengths in multiplications.
pub fn convolve(a: &Array, v: &Array, overlap: Overlap) -> Result<Array> {
    let (a, v) = (vector("convolve", a)?, vector("convolve", v)?);
    let (long, short) = if v.size() > a.size() { (v, a) } else { (a, v) };
    slide(&long, &short.flip(&[0])?, overlap)
}

/// The cross-correlation of two vectors, with `v` conjugated, like `numpy.correlate`.
pub fn correlate(a: &Array, v: &Array, overlap: Overlap) -> Result<Array> {
    let (a, mut v) = (vector("correlate", a)?, vector("correlate", v)?);
    if v.dtype().is_complex() {
        v = conjugate(&v)?;
    }
    match v.size() > a.size() {
        true => slide(&v, &a, overlap)?.flip(&[0])?.copy(),
        false => slide(&a, &v, overlap),
    }
}

fn vector(name: &str, x: &Array) -> Result<Array> {
    ensure!(
        x.ndim() <= 1 && x.size() > 0,
        Value,
        "{name} takes vectors that are not empty, not shape {}",
        ShapeText(x.shape())
    );
    x.atleast_nd(1)
}

fn slide(long: &Array, short: &Array, overlap: Overlap) -> Result<Array> {
    let len = short.size();
    let widths = match overlap {
        Overlap::Full => [len - 1; 2],
        Overlap::Same => [len / 2, (len - 1) / 2],
        Overlap::Valid => [0; 2],
    };
    let padded = pad(long, 0, widths, Padding::Constant(0.into(), 0.into()))?;
    matmul(&sliding_window_view(&padded, &[(len, 0)])?, short)
}

/// The Hann window: a raised cosine that ends at zero.
pub fn hanning(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    raised_cosine(len, [0.5, 0.5], storage.into())
}

/// The Hamming window: a raised cosine that ends at 0.08.
pub fn hamming(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    raised_cosine(len, [0.54, 0.46], storage.into())
}

fn raised_cosine(len: usize, [level, swing]: [f64; 2], storage: Storage) -> Result<Array> {
    let flat = ones(&[len], storage)?;
    if len < 2 {
        return Ok(flat);
    }
    let gaps = len as f64 - 1.0;
    let working = (flat.dtype().promote(DType::Float32), flat.device());
    let angles = divide(
        &multiply(PI, &arange(-gaps, gaps + 1.0, 2, working)?)?,
        gaps,
    )?;
    add(level, &multiply(swing, &cos(&angles)?)?)?.astype(flat.dtype())
}

//! Convolutions and windows of one axis.

use std::f64::consts::PI;
use std::ops::Range;

use fusile_ir::{DType, Result, ShapeText, ensure};

use crate::special::i0;
use crate::{
    Array, Padding, Storage, absolute, arange, concatenate, conjugate, cos, full, greater_equal,
    isfinite, less, matmul, ones, pad, select, sliding_window_view, sqrt,
};

/// The windows that reach into the padding go in bands, each of which skips the taps that meet only that.
const SHORTEST_BAND: usize = 1024;
const MOST_BANDS: usize = 8;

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
    let dtype = long.dtype().promote(short.dtype());
    let padded = pad(long, 0, widths, Padding::Constant(0.into(), 0.into()))?;
    let sliding = Sliding {
        windows: sliding_window_view(&padded, &[(len, 0)])?,
        taps: short,
        unpadded: widths[0]..widths[0] + long.size(),
    };
    let has_finite_taps = || -> Result<bool> {
        // Only the host can tell without a wait.
        Ok(!short.dtype().real().is_float()
            || (short.device().is_host() && isfinite(short)?.all(..)?.to_vec::<bool>()?[0]))
    };
    let may_meet_padding = widths == [0; 2] || has_finite_taps()?;
    if may_meet_padding && widths[0] < 2 * SHORTEST_BAND {
        return matmul(&sliding.windows, short);
    }
    let count = sliding.windows.shape()[0];
    let bands = |start: usize, width: usize| {
        let parts = (width / SHORTEST_BAND).clamp(1, MOST_BANDS);
        (0..=parts).map(move |part| start + width * part / parts)
    };
    let mut cuts = Vec::from_iter(bands(0, widths[0]).chain(bands(count - widths[1], widths[1])));
    cuts.dedup();
    let band = |cut: &[usize]| {
        sliding
            .band(cut[0]..cut[1], may_meet_padding)?
            .astype(dtype)
    };
    let bands = cuts.windows(2).map(band).collect::<Result<Vec<_>>>()?;
    concatenate(&Vec::from_iter(&bands), 0)
}

/// The windows of a padded vector, and the taps that weigh them.
struct Sliding<'a> {
    windows: Array,
    taps: &'a Array,
    unpadded: Range<usize>,
}

impl Sliding<'_> {
    /// The results of these windows. A tap that is NaN or infinite must not meet the padding.
    fn band(&self, rows: Range<usize>, may_meet_padding: bool) -> Result<Array> {
        let Range { start, end } = self.unpadded;
        let used = start.saturating_sub(rows.end - 1)..self.taps.size().min(end - rows.start);
        let part = |x: &Array, axis, range: &Range<usize>| {
            x.slice_axis(axis, range.start as isize..range.end as isize)
        };
        let windows = part(&part(&self.windows, 0, &rows)?, 1, &used)?;
        let taps = part(self.taps, 0, &used)?;
        let (first, last) = (rows.start + used.start, rows.end + used.end - 2);
        if may_meet_padding || (first >= start && last < end) {
            return matmul(&windows, &taps);
        }
        let places = arange(first, last + 1, 1, (DType::Int64, taps.device()))?;
        let is_inside = (&greater_equal(&places, start)? & &less(&places, end)?)?;
        let is_inside = sliding_window_view(&is_inside, &[(used.len(), 0)])?;
        let taps = taps.astype(taps.dtype().promote(DType::Float32))?;
        select(&is_inside, &(&windows * &taps)?, 0)?.sum(1)
    }
}

/// The Hann window: a raised cosine that ends at zero.
pub fn hanning(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    window(len, storage.into(), |t| 0.5 + &cosine(0.5, t, 1.0)?)
}

/// The Hamming window: a raised cosine that ends at 0.08.
pub fn hamming(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    window(len, storage.into(), |t| 0.54 + &cosine(0.46, t, 1.0)?)
}

/// The Blackman window: a sum of two cosines that ends at zero.
pub fn blackman(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    window(len, storage.into(), |t| {
        &(0.42 + &cosine(0.5, t, 1.0)?)? + &cosine(0.08, t, 2.0)?
    })
}

/// The Bartlett window: a triangle that ends at zero.
pub fn bartlett(len: usize, storage: impl Into<Storage>) -> Result<Array> {
    window(len, storage.into(), |t| 1.0 - &absolute(t)?)
}

/// The Kaiser window, which narrows as `beta` grows.
pub fn kaiser(len: usize, beta: f64, storage: impl Into<Storage>) -> Result<Array> {
    window(len, storage.into(), |t| {
        let heights = i0(&(beta * &sqrt(&(1.0 - &(t * t)?)?)?)?)?;
        &heights / &i0(&full(&[], beta, t)?)?
    })
}

/// `shape` of evenly spaced points from -1 to 1.
fn window(len: usize, storage: Storage, shape: impl Fn(&Array) -> Result<Array>) -> Result<Array> {
    let flat = ones(&[len], storage)?;
    if len < 2 {
        return Ok(flat);
    }
    let gaps = len as f64 - 1.0;
    let working = (flat.dtype().promote(DType::Float32), flat.device());
    shape(&(&arange(-gaps, gaps + 1.0, 2, working)? / gaps)?)?.astype(flat.dtype())
}

fn cosine(amplitude: f64, points: &Array, periods: f64) -> Result<Array> {
    amplitude * &cos(&(points * (periods * PI))?)?
}

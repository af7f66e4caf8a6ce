//! Discrete Fourier transforms, like `numpy.fft`, of any length and along any axes.
//!
//! ```
//! use fusile::fft::{Transform, rfftfreq};
//!
//! let signal = fusile::Array::from_slice(&[1.0, 0.0, -1.0, 0.0], &[4])?;
//! let spectrum = Transform::new().rfft(&signal)?;
//! assert_eq!(spectrum.real().to_vec::<f64>()?, [0.0, 2.0, 0.0]);
//! assert_eq!(rfftfreq(4, 1.0, &signal)?.to_vec::<f64>()?, [0.0, 0.25, 0.5]);
//! # Ok::<(), fusile::Error>(())
//! ```

mod frequencies;
mod native;
mod stockham;

use fusile_ir::{DType, Result, Shape, ensure};

use crate::primitives::check_shape;
use crate::{Array, axes, concatenate, conjugate, multiply, zeros};
pub use frequencies::{fftfreq, fftshift, ifftshift, rfftfreq};

/// Which direction is divided by the number of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Each, by its square root.
    Ortho,
    /// The forward transform.
    Forward,
}

/// The axes, lengths and scaling of a transform. Single precision stays single.
#[derive(Clone, Debug, Default)]
pub struct Transform {
    axes: Option<Vec<isize>>,
    lengths: Option<Vec<Option<usize>>>,
    norm: Norm,
}

impl Transform {
    /// A transform along every axis, of the input's own lengths.
    pub fn new() -> Self {
        Self::default()
    }

    /// Along these axes only. A real transform halves the last of them.
    pub fn axes(self, axes: &[isize]) -> Self {
        Self {
            axes: Some(axes.to_vec()),
            ..self
        }
    }

    /// The signal's length along each axis, which are the last ones unless `axes` names them.
    /// The input is cut or padded with zeros to fit.
    pub fn lengths(self, lengths: impl IntoIterator<Item = impl Into<Option<usize>>>) -> Self {
        Self {
            lengths: Some(lengths.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// With this scaling.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// The spectrum of `x`, like `numpy.fft.fftn`.
    pub fn fft(&self, x: &Array) -> Result<Array> {
        self.run("fft", x, false, false)
    }

    /// The signal with spectrum `x`, like `numpy.fft.ifftn`.
    pub fn ifft(&self, x: &Array) -> Result<Array> {
        self.run("ifft", x, false, true)
    }

    /// The half of a real signal's spectrum that decides the rest, like `numpy.fft.rfftn`.
    pub fn rfft(&self, x: &Array) -> Result<Array> {
        ensure!(
            !x.dtype().is_complex(),
            Type,
            "rfft: the input must be real, not {}; use fft",
            x.dtype()
        );
        self.run("rfft", x, true, false)
    }

    /// The real signal with half-spectrum `x`, like `numpy.fft.irfftn`.
    pub fn irfft(&self, x: &Array) -> Result<Array> {
        let signal = self.run("irfft", x, true, true)?;
        if x.dtype() == DType::Float16 {
            signal.astype(DType::Float16)
        } else {
            Ok(signal)
        }
    }

    /// The real spectrum of a signal with Hermitian symmetry, like `numpy.fft.hfft`.
    pub fn hfft(&self, x: &Array) -> Result<Array> {
        let mirrored = if x.dtype().is_complex() {
            conjugate(x)?
        } else {
            x.clone()
        };
        self.opposite().irfft(&mirrored)
    }

    /// The inverse of [`Transform::hfft`], like `numpy.fft.ihfft`.
    pub fn ihfft(&self, x: &Array) -> Result<Array> {
        conjugate(&self.opposite().rfft(x)?)
    }

    fn opposite(&self) -> Self {
        self.clone().norm(match self.norm {
            Norm::Backward => Norm::Forward,
            Norm::Ortho => Norm::Ortho,
            Norm::Forward => Norm::Backward,
        })
    }

    fn run(&self, name: &str, x: &Array, real: bool, inverse: bool) -> Result<Array> {
        let along = self.resolve(name, x, real && inverse)?;
        let Some((&last, earlier)) = along.split_last() else {
            ensure!(!real, Index, "{name}: {x:?} is given no axis to transform");
            return x.copy();
        };
        // NumPy transforms a repeated axis again, and the last axis of a real inverse last.
        if (1..along.len()).any(|i| along[..i].iter().any(|other| other.0 == along[i].0)) {
            let only = |along: &[(usize, usize)]| {
                let axes: Vec<isize> = along.iter().map(|&(axis, _)| axis as isize).collect();
                self.clone()
                    .axes(&axes)
                    .lengths(along.iter().map(|&(_, length)| length))
            };
            return match real && inverse {
                true => only(&[last]).run(name, &only(earlier).ifft(x)?, real, inverse),
                false => only(earlier).run(
                    name,
                    &only(&[last]).run(name, x, real, inverse)?,
                    false,
                    inverse,
                ),
            };
        }

        let single = matches!(
            x.dtype(),
            DType::Float16 | DType::Float32 | DType::Complex64
        );
        let complex = if single {
            DType::Complex64
        } else {
            DType::Complex128
        };
        let mut data = x.astype(if real && !inverse {
            complex.real()
        } else {
            complex
        })?;
        for &(axis, length) in &along {
            let is_halved = real && inverse && axis == last.0;
            data = resized(&data, axis, if is_halved { length / 2 + 1 } else { length })?;
        }
        let points: f64 = along.iter().map(|&(_, length)| length as f64).product();
        let scaled = |x: Array| match (self.norm, inverse) {
            (Norm::Ortho, _) => scale(&x, points.sqrt().recip()),
            (Norm::Backward, true) | (Norm::Forward, false) => scale(&x, points.recip()),
            _ => Ok(x),
        };
        // Formulas usually stand on the spectrum's side, so the scaling fuses there.
        match inverse {
            true => native::transform(&scaled(data)?, &along, real, inverse),
            false => scaled(native::transform(&data, &along, real, inverse)?),
        }
    }

    /// Each axis, with the signal's length along it.
    fn resolve(&self, name: &str, x: &Array, last_is_halved: bool) -> Result<Vec<(usize, usize)>> {
        let count = self.lengths.as_ref().map_or(x.ndim(), Vec::len);
        let axes = self
            .axes
            .clone()
            .unwrap_or_else(|| (-(count as isize)..0).collect());
        let lengths = self
            .lengths
            .clone()
            .unwrap_or_else(|| vec![None; axes.len()]);
        let count = axes.len();
        ensure!(
            count == lengths.len(),
            Value,
            "{name}: {} lengths are given for {count} axes",
            lengths.len()
        );
        ensure!(
            count <= fusile_ir::MAX_RANK,
            Value,
            "{name}: {count} axes are too many"
        );
        let resolve = |(place, (axis, length)): (usize, (isize, Option<usize>))| {
            let axis = axes::resolve(name, axis, x.ndim())?;
            let own = x.shape()[axis];
            let is_halved = last_is_halved && place + 1 == count;
            let length = length.unwrap_or(if is_halved {
                2 * own.saturating_sub(1)
            } else {
                own
            });
            ensure!(
                length > 0,
                Value,
                "{name}: invalid number of data points (0) along axis {axis} of {x:?}"
            );
            Ok((axis, length))
        };
        axes.into_iter()
            .zip(lengths)
            .enumerate()
            .map(resolve)
            .collect()
    }
}

/// `x` cut, or padded with zeros, to `length` along `axis`.
fn resized(x: &Array, axis: usize, length: usize) -> Result<Array> {
    let mut shape = Shape::from_slice(x.shape());
    shape[axis] = length;
    check_shape(&shape)?;
    if length <= x.shape()[axis] {
        return x.slice_axis(axis as isize, ..length as isize);
    }
    shape[axis] -= x.shape()[axis];
    concatenate(&[x, &zeros(&shape, x)?], axis as isize)
}

/// Part by part: a complex product would turn an infinity's other part into NaN.
fn scale(x: &Array, factor: f64) -> Result<Array> {
    let (real, imag) = (multiply(&x.real(), factor)?, multiply(&x.imag()?, factor)?);
    crate::primitives::map(
        fusile_ir::Func::Complex,
        x.dtype(),
        &[(&real).into(), (&imag).into()],
    )
}

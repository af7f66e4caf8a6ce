//! Fourier transforms.

use super::{First, Signature, spec};
use crate::{DType, Shape};

/// Unnormalised transforms over the trailing axes of `batch` arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fft {
    /// The spectrum's dtype: complex64 or complex128.
    pub dtype: DType,
    /// Whether the signal is real, so that the spectrum's last axis has `length / 2 + 1` elements.
    /// The spectrum given to a real inverse must be that of a real signal.
    pub real: bool,
    /// Whether it goes from the spectrum to the signal.
    pub inverse: bool,
    /// How many arrays there are.
    pub batch: usize,
    /// The signal's extents, of which there are one to three.
    pub lengths: Shape,
}

impl Fft {
    /// The most axes that one call transforms.
    pub const MAX_RANK: usize = 3;

    pub(super) fn signature(&self) -> Signature {
        let size = self.batch * self.lengths.iter().product::<usize>();
        let last = self.lengths.last().copied().unwrap_or(1);
        let (signal, spectrum) = match self.real {
            true => (
                spec(self.dtype.real(), size),
                spec(self.dtype, size / last * (last / 2 + 1)),
            ),
            false => (spec(self.dtype, size), spec(self.dtype, size)),
        };
        let (operand, result) = if self.inverse {
            (spectrum, signal)
        } else {
            (signal, spectrum)
        };
        let first = if self.real && self.inverse {
            First::Destroyed
        } else {
            First::Read
        };
        Signature {
            name: "fft",
            operands: vec![operand],
            results: vec![result],
            first,
        }
    }
}

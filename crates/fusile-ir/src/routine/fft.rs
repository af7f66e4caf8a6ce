//! Fourier transforms.

use super::{First, Signature, spec};
use crate::{DType, Shape};

/// An unnormalised complex transform over the trailing axes of each of `batch` arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Fft {
    pub dtype: DType,
    pub batch: usize,
    pub lengths: Shape,
    pub inverse: bool,
}

impl Fft {
    pub(super) fn signature(&self) -> Signature {
        let data = vec![spec(
            self.dtype,
            self.batch * self.lengths.iter().product::<usize>(),
        )];
        Signature {
            name: "fft",
            operands: data.clone(),
            results: data,
            first: First::Read,
        }
    }
}

//! Fourier transforms, on the device's threads.

use std::cell::Cell;
use std::sync::Arc;

use fusile_fft::Transform;
use fusile_ir::device::{Executable, Handle};
use fusile_ir::routine::Fft;
use fusile_ir::{DType, Result, Scalar};

use crate::memory::address;
use crate::pool::Pool;

pub struct Fourier {
    pub fft: Fft,
    pub pool: Arc<Pool>,
}

impl Executable for Fourier {
    unsafe fn launch(&self, buffers: &[Handle], _: &[Scalar]) -> Result<()> {
        let Fft {
            dtype,
            real,
            inverse,
            batch,
            ref lengths,
        } = self.fft;
        let transform = Transform {
            double: dtype == DType::Complex128,
            real,
            inverse,
            batch,
            lengths,
        };
        let outcome = Cell::new(Ok(()));
        let for_each = |tasks, task: &(dyn Fn(usize) + Sync)| {
            if let Err(cause) = self.pool.for_each(tasks, task) {
                outcome.set(Err(cause));
            }
        };
        // SAFETY: the caller's buffers are those of the routine's signature.
        unsafe { transform.run(address(buffers[0]), address(buffers[1]), &for_each) };
        outcome.into_inner()
    }
}

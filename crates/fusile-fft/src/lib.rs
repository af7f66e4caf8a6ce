//! Fourier transforms on the host. Internal: use the `fusile` crate.
//!
//! rustfft is generic and slow to compile, so it stands behind one non-generic function, in a
//! crate that depends on nothing else of fusile's.
#![deny(unsafe_op_in_unsafe_fn)]

mod passes;
mod plans;

/// Runs a task for each number below the count, on any threads, and returns once all are done.
pub type ForEach<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

/// Unnormalised transforms over the trailing axes of `batch` arrays in C order.
pub struct Transform<'a> {
    /// Whether the numbers are float64, not float32.
    pub double: bool,
    /// Whether the signal is real, so that the spectrum's last axis has `length / 2 + 1` elements.
    pub real: bool,
    /// Whether it goes from the spectrum to the signal.
    pub inverse: bool,
    /// How many arrays there are.
    pub batch: usize,
    /// The signal's extents. There is at least one, and none is zero.
    pub lengths: &'a [usize],
}

impl Transform<'_> {
    /// Fills `output`. A real inverse overwrites `input` too; the others only read it.
    ///
    /// # Safety
    /// The two are aligned, hold the arrays that this describes, and do not overlap.
    pub unsafe fn run(&self, input: *mut u8, output: *mut u8, for_each: ForEach<'_>) {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            match self.double {
                true => passes::run::<f64>(self, input, output, for_each),
                false => passes::run::<f32>(self, input, output, for_each),
            }
        }
    }
}

//! Runs fusile's kernels with vector instructions and threads. Internal: use the `fusile` crate.

use fusile_ir::device::Device;
use fusile_ir::{Result, error};

/// The CPU device, with this many threads or one for each core.
pub fn open(_threads: Option<usize>) -> Result<Box<dyn Device>> {
    Err(error!(NotImplemented, "the CPU device"))
}

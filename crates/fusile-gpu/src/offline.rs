//! Sources for any device, without opening it, so that they can be checked where there is no GPU.

use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;

pub use crate::cuda::Nvrtc;
pub use crate::matmul::source as matmul_source;
use crate::schedule::Schedule;
use crate::signature::Signature;
use crate::{Capabilities, emit};

/// The source that a device with these capabilities compiles for a verified kernel.
pub fn kernel_source(kernel: &Kernel, capabilities: &Capabilities) -> String {
    let (schedule, _) = Schedule::choose(kernel, capabilities);
    emit::source(&Signature::new(kernel, schedule), capabilities).text
}

/// The sources that a device with these capabilities compiles for a routine.
pub fn routine_sources(routine: &Routine, capabilities: &Capabilities) -> Vec<String> {
    let job = crate::routines::job(routine, capabilities);
    job.map_or_else(Vec::new, |job| job.sources(capabilities))
}

//! Which of the fixed kernels carry out a routine.

use fusile_ir::routine::Routine;

use crate::Capabilities;
use crate::template::Job;

/// The launches for `routine`, unless it is left to the host.
pub fn job(_routine: &Routine, _capabilities: &Capabilities) -> Option<Job> {
    None
}

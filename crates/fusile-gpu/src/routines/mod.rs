//! Which of the fixed kernels carry out a routine.

mod sort;

use fusile_ir::routine::Routine;

use crate::Capabilities;
use crate::template::Job;

/// The launches for `routine`, unless it is left to the host.
pub fn job(routine: &Routine, capabilities: &Capabilities) -> Option<Job> {
    match routine {
        Routine::Sort(sort) => sort::job(sort, capabilities),
        _ => None,
    }
}

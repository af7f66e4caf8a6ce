//! Cuts fusile's recorded graph into kernels. Internal: use the `fusile` crate.
//!
//! Planning is a pure function, in time linear in the program, in five stages:
//!
//! 1. [`survey`] estimates, from the inputs up, what recomputing each node would cost.
//! 2. [`tasks`] decides, from the outputs down, which nodes to store. Everything else becomes
//!    index arithmetic and instructions in the tasks that read it.
//! 3. [`groups`] puts tasks that run over the same points into one kernel.
//! 4. [`lower`] writes each group's instructions, and [`axes`] simplifies its loops.
//! 5. [`buffers`] lets results take over buffers that are no longer needed.
#![forbid(unsafe_code)]

mod access;
mod axes;
mod buffers;
mod code;
mod cost;
mod describe;
mod expand;
mod groups;
mod lower;
mod matmul;
mod pieces;
mod plan;
mod survey;
mod tasks;
mod windows;
mod writes;

use fusile_ir::Result;
use fusile_ir::graph::Program;

pub use describe::{Outline, Touched};
pub use plan::{Binding, Options, Plan, Step, Work};
pub use windows::{Windows, pinned};

/// The launches that store the outputs of `program`.
///
/// # Errors
/// Of kind `Internal`, if the program is malformed or a kernel fails verification.
pub fn plan(program: &Program, options: Options) -> Result<Plan> {
    let survey = survey::Survey::new(program, options);
    let tasks = tasks::choose(&survey)?;
    let groups = groups::form(&survey, &tasks);
    let mut steps = lower::steps(&survey, &tasks, &groups)?;
    buffers::reuse_and_release(&survey, &mut steps);
    for step in &steps {
        let Work::Kernel(kernel) = &step.work else {
            continue;
        };
        kernel.verify()?;
        // The stages before work from estimates.
        if kernel.argument_bytes() > options.limits.argument_bytes
            && let Some(smaller) = options.smaller()
        {
            return plan(program, smaller);
        }
    }
    Ok(Plan { steps })
}

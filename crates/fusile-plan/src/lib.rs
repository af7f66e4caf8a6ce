//! Cuts fusile's recorded graph into kernels. Internal: use the `fusile` crate.
#![forbid(unsafe_code)]
#![allow(dead_code)]

mod code;
mod expand;
mod plan;

use fusile_ir::graph::Program;
use fusile_ir::{Result, error};

pub use plan::{Binding, Options, Plan, Step, Work};

/// The launches that store the outputs of `program`.
pub fn plan(_program: &Program, _options: Options) -> Result<Plan> {
    Err(error!(NotImplemented, "planning"))
}

impl Plan {
    /// The plan, for people.
    pub fn describe(&self, _program: &Program, _device: &str) -> String {
        String::new()
    }
}

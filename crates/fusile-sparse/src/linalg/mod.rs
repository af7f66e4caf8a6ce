//! Iterative solvers. Each is written once, over [`Operator`], on the public array functions.

mod cg;
mod operator;
mod options;
mod system;

pub use cg::cg;
pub use operator::Operator;
pub use options::{Options, Solution, Status};

//! Sparse arrays, solvers and Matrix Market files, written on fusile's arrays so that they fuse
//! with the work around them.
//!
//! `examples/poisson.rs` builds a [`SparseArray`] and solves a system with [`linalg::cg`].
#![forbid(unsafe_code)]

mod array;
mod construction;
mod indices;
pub mod io;
pub mod linalg;
mod pattern;
mod product;
mod regroup;
mod segments;

pub use array::{Format, SparseArray};

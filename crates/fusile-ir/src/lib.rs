//! The types that fusile's planner and devices share. Internal: use the `fusile` crate.
//!
//! A [`graph::Program`] is what the user asked for, a [`kernel::Kernel`] is one launch that the
//! planner cut from it, and a [`device::Device`] runs kernels.
#![deny(unsafe_op_in_unsafe_fn)]

pub mod device;
mod dtype;
mod error;
mod func;
pub mod graph;
pub mod kernel;
mod layout;
pub mod routine;
mod scalar;

pub use dtype::{DType, Element, Kind};
pub use error::{Error, ErrorKind, Result};
pub use func::Func;
pub use layout::{Layout, Linear, MAX_RANK, Shape, ShapeText, Strides, contiguous_strides, few};
pub use scalar::{Number, Scalar};

//! Kernels built by hand, which between them reach every schedule, operation and dtype.
#![allow(dead_code, reason = "each test uses some")]

pub mod arithmetic;
pub mod build;
pub mod layouts;

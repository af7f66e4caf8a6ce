//! What shows only at the level of kernels: tilings, the accuracy of functions and the order of sums.

mod accuracy;
mod arithmetic;
mod harness;
mod reference;
mod shapes;
mod sums;

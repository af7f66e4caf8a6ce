//! What scans and scatters share.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Number, Scalar};

use crate::Capabilities;
use crate::emit::{CType, combine, literal};
use crate::template::{Step, Template};

/// The function `combine`, from the definitions of [`with_reduction`].
pub const COMBINE: &str = "FUNCTION T combine(T a, T b) { return COMBINED; }";

/// Defines `T`, `IDENTITY` and what [`COMBINE`] needs.
pub fn with_reduction(template: Template, op: ReduceOp, dtype: DType) -> Template {
    let combined = match op {
        ReduceOp::Sum if dtype.is_complex() => {
            format!("make_{}(a.re + b.re, a.im + b.im)", CType(dtype))
        }
        _ => combine(op, dtype, "a", "b"),
    };
    // Only a negative zero leaves the sign of every zero alone.
    let identity = match op {
        ReduceOp::Sum => Scalar::new(dtype, Number::Complex(-Number::Int(0).to_complex())),
        _ => op.identity(dtype),
    };
    template
        .typedef("T", dtype)
        .define("COMBINED", combined)
        .define("IDENTITY", format!("({})", literal(identity)))
}

/// Zeroes the first `bytes` of a buffer, rounded up to whole words.
pub fn clear(buffer: usize, bytes: usize, capabilities: &Capabilities) -> Step {
    let (threads, words) = (capabilities.group(), bytes.div_ceil(8));
    let template =
        Template::new(&[include_str!("../c/clear.h")], &["clear"]).define("THREADS", threads);
    template.step(
        "clear",
        (words.div_ceil(threads), threads),
        &[buffer],
        &[words],
    )
}

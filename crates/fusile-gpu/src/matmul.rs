//! The matrix product for devices without a vendor's library.

use fusile_ir::DType;
use fusile_ir::device::MatMul;

use crate::Capabilities;
use crate::template::{Job, Template};

/// The side of one thread's square of the result.
const EACH: usize = 4;

/// The side of a group's square of threads.
fn side(capabilities: &Capabilities) -> usize {
    1 << (capabilities.group().ilog2() / 2)
}

/// The source of the tiled product.
pub fn source(dtype: DType, capabilities: &Capabilities) -> String {
    template(dtype, capabilities).source(capabilities)
}

fn template(dtype: DType, capabilities: &Capabilities) -> Template {
    let side = side(capabilities);
    let slice_bytes = 2 * (side * EACH + 1) * dtype.size();
    let depth = 1
        << (capabilities.local_memory / slice_bytes)
            .clamp(1, 16)
            .ilog2();
    Template::new(&[include_str!("c/matmul.h")], &["product"])
        .typedef("T", dtype)
        .flag("IS_COMPLEX", dtype.is_complex())
        .define("SIDE", side)
        .define("DEPTH", depth)
        .define("EACH", EACH)
}

pub fn job(product: &MatMul, capabilities: &Capabilities) -> Job {
    let MatMul {
        m,
        k,
        n,
        left,
        right,
        ..
    } = *product;
    let left = [
        left.offset,
        left.batch_stride,
        left.row_stride,
        left.column_stride,
        m,
    ];
    let right = [
        right.offset,
        right.batch_stride,
        right.column_stride,
        right.row_stride,
        n,
    ];
    let numbers = [&left[..], &right, &[k]].concat();
    let side = side(capabilities);
    let groups = product.batch * m.div_ceil(side * EACH) * n.div_ceil(side * EACH);
    template(product.dtype, capabilities)
        .step("product", (groups, side * side), &[0, 1, 2], &numbers)
        .into()
}

//! The matrix product for devices without a vendor's library.

use fusile_ir::DType;
use fusile_ir::device::MatMul;

use crate::Capabilities;
use crate::emit::{CType, preamble};

/// The side of one thread's square of the result.
const EACH: usize = 4;

/// The side of a group's square of threads.
fn side(capabilities: &Capabilities) -> usize {
    1 << (capabilities.group().ilog2() / 2)
}

/// The source of the tiled product, whose only kernel is `stage0`.
pub fn source(dtype: DType, capabilities: &Capabilities) -> String {
    let side = side(capabilities);
    let slice_bytes = 2 * (side * EACH + 1) * dtype.size();
    let depth = 1
        << (capabilities.local_memory / slice_bytes)
            .clamp(1, 16)
            .ilog2();
    format!(
        "{}typedef {} T;\n#define IS_COMPLEX {}\n#define SIDE {side}\n#define DEPTH {depth}\n#define EACH {EACH}\n\n{}",
        preamble(capabilities),
        CType(dtype),
        u8::from(dtype.is_complex()),
        include_str!("c/matmul.h"),
    )
}

pub fn threads(capabilities: &Capabilities) -> usize {
    side(capabilities).pow(2)
}

pub fn groups(product: &MatMul, capabilities: &Capabilities) -> usize {
    let tile = side(capabilities) * EACH;
    product.batch * product.m.div_ceil(tile) * product.n.div_ceil(tile)
}

pub fn arguments(product: &MatMul) -> Vec<u8> {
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
    let numbers = left.into_iter().chain(right).chain([k]);
    numbers
        .flat_map(|number| (number as u64).to_le_bytes())
        .collect()
}

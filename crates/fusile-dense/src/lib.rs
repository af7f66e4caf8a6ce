//! Dense linear algebra on the host, behind non-generic functions, so that faer compiles once.
//! Internal: use the `fusile` crate.

use faer::traits::ComplexField;
use faer::traits::math_utils::one;
use faer::{Accum, MatMut, MatRef, Par};
use fusile_ir::DType;
use fusile_ir::device::{MatMul, MatrixLayout};
use num_complex::Complex;

/// The buffers of a [`MatMul`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Operands {
    pub left: *const u8,
    pub right: *const u8,
    pub out: *mut u8,
}

/// Computes the matrix at position `item` of the batch, on that many threads of the current rayon
/// pool.
///
/// # Safety
/// The buffers are as `product` describes them, `item` is within the batch, and nothing else
/// touches that matrix of `out` meanwhile.
pub unsafe fn matmul(product: &MatMul, operands: Operands, item: usize, threads: usize) {
    let multiply = match product.dtype {
        DType::Float32 => multiply::<f32>,
        DType::Float64 => multiply::<f64>,
        DType::Complex64 => multiply::<Complex<f32>>,
        DType::Complex128 => multiply::<Complex<f64>>,
        other => unreachable!("a matrix product of {other}"),
    };
    let parallelism = match threads {
        0 | 1 => Par::Seq,
        _ => Par::rayon(threads),
    };
    // SAFETY: the element type is the product's, and the caller vouches for the rest.
    unsafe { multiply(product, operands, item, parallelism) }
}

unsafe fn multiply<T: ComplexField>(
    product: &MatMul,
    operands: Operands,
    item: usize,
    parallelism: Par,
) {
    let &MatMul { m, k, n, .. } = product;
    // faer is fastest on a column-major result, so this computes `out.T = right.T @ left.T`.
    let transposed = |buffer: *const u8, layout: MatrixLayout, rows, columns| {
        let first = layout.offset + item * layout.batch_stride;
        let (down, across) = (layout.row_stride as isize, layout.column_stride as isize);
        // SAFETY: the caller vouches that the layout lies within the buffer.
        unsafe {
            MatRef::from_raw_parts(buffer.cast::<T>().add(first), columns, rows, across, down)
        }
    };
    let left = transposed(operands.left, product.left, m, k);
    let right = transposed(operands.right, product.right, k, n);
    // SAFETY: `out` is in C order, and this matrix of it is ours alone.
    let out = unsafe {
        let first = operands.out.cast::<T>().add(item * m * n);
        MatMut::from_raw_parts_mut(first, n, m, 1, n as isize)
    };
    faer::linalg::matmul::matmul(out, Accum::Replace, right, left, one::<T>(), parallelism);
}

//! Matrix products by cuBLAS. Its default mode computes in full precision, without TF32.

use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::Arc;

use cudarc::cublas::result as cublas;
use cudarc::cublas::sys::{self, cublasComputeType_t, cublasOperation_t, cudaDataType};
use fusile_ir::device::{Executable, Handle, MatMul, MatrixLayout};
use fusile_ir::{DType, Number, Result, Scalar, error};
use parking_lot::Mutex;

use super::context::Context;
use super::libraries;

pub struct Blas {
    context: Arc<Context>,
    handle: Mutex<sys::cublasHandle_t>,
}

// SAFETY: the handle belongs to the context, not to a thread.
unsafe impl Send for Blas {}
// SAFETY: it is used under the lock.
unsafe impl Sync for Blas {}

impl Blas {
    /// None if cuBLAS is missing or cannot start.
    pub fn load(
        context: &Arc<Context>,
        driver_major: i32,
        folders: &[PathBuf],
    ) -> Option<Arc<Self>> {
        libraries::preload("cublas", driver_major, folders);
        // SAFETY: this only opens the library.
        if !unsafe { sys::is_culib_present() } {
            return None;
        }
        let handle = context.run("start cuBLAS", |stream| {
            // SAFETY: the handle is new, and the stream outlives it.
            let bind =
                |handle| unsafe { cublas::set_stream(handle, stream.cast()) }.map(|()| handle);
            Ok(cublas::create_handle().and_then(bind))
        });
        let handle = Mutex::new(handle.ok()?.ok()?);
        Some(Arc::new(Self {
            context: context.clone(),
            handle,
        }))
    }

    /// None if a size does not fit cuBLAS's integers.
    pub fn prepare(self: &Arc<Self>, product: &MatMul) -> Option<Box<dyn Executable>> {
        let MatMul {
            dtype,
            batch,
            m,
            k,
            n,
            left,
            right,
        } = *product;
        let [batch, rows, depth, columns] = [batch, m, k, n].map(|size| c_int::try_from(size).ok());
        Some(Box::new(Gemm {
            blas: self.clone(),
            dtype,
            sizes: [batch?, rows?, depth?, columns?],
            left: Operand::new(left, m, k, dtype)?,
            right: Operand::new(right, k, n, dtype)?,
        }))
    }
}

impl Drop for Blas {
    fn drop(&mut self) {
        let handle = *self.handle.get_mut();
        // SAFETY: nothing uses the handle any more.
        let _ = self
            .context
            .run("close", |_| Ok(unsafe { cublas::destroy_handle(handle) }));
    }
}

/// A matrix's transpose, as a library that counts by columns sees it.
struct Operand {
    operation: cublasOperation_t,
    leading: c_int,
    offset_bytes: u64,
    batch_stride: i64,
}

impl Operand {
    fn new(layout: MatrixLayout, rows: usize, columns: usize, dtype: DType) -> Option<Self> {
        let by_rows = (layout.column_stride == 1 || columns == 1)
            && (layout.row_stride >= columns || rows == 1);
        let (operation, leading) = match by_rows {
            true => (
                cublasOperation_t::CUBLAS_OP_N,
                layout.row_stride.max(columns),
            ),
            false => (
                cublasOperation_t::CUBLAS_OP_T,
                layout.column_stride.max(rows),
            ),
        };
        Some(Self {
            operation,
            leading: leading.try_into().ok()?,
            offset_bytes: (layout.offset * dtype.size()) as u64,
            batch_stride: layout.batch_stride as i64,
        })
    }
}

struct Gemm {
    blas: Arc<Blas>,
    dtype: DType,
    /// The batch, m, k and n.
    sizes: [c_int; 4],
    left: Operand,
    right: Operand,
}

/// A factor where cuBLAS may read it as any of its types.
#[repr(C, align(16))]
struct Factor([u8; 16]);

impl Factor {
    fn new(dtype: DType, value: i128) -> Self {
        let mut bytes = [0; 16];
        bytes[..dtype.size()].copy_from_slice(Scalar::new(dtype, Number::Int(value)).bytes());
        Self(bytes)
    }
}

impl Executable for Gemm {
    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        let (data, compute) = match self.dtype {
            DType::Float32 => (
                cudaDataType::CUDA_R_32F,
                cublasComputeType_t::CUBLAS_COMPUTE_32F,
            ),
            DType::Complex64 => (
                cudaDataType::CUDA_C_32F,
                cublasComputeType_t::CUBLAS_COMPUTE_32F,
            ),
            DType::Float64 => (
                cudaDataType::CUDA_R_64F,
                cublasComputeType_t::CUBLAS_COMPUTE_64F,
            ),
            _ => (
                cudaDataType::CUDA_C_64F,
                cublasComputeType_t::CUBLAS_COMPUTE_64F,
            ),
        };
        let (one, zero) = (Factor::new(self.dtype, 1), Factor::new(self.dtype, 0));
        let ([batch, m, k, n], left, right) = (self.sizes, &self.left, &self.right);
        let handle = self.blas.handle.lock();
        // The transpose of the result is the product of the transposes, in the other order.
        // SAFETY: the caller vouches for the three buffers, and the factors are read at once.
        let status = self.blas.context.run("multiply matrices", |_| unsafe {
            Ok(cublas::gemm_strided_batched_ex(
                *handle,
                right.operation,
                left.operation,
                n,
                m,
                k,
                (&raw const one).cast(),
                (buffers[1].0 + right.offset_bytes) as _,
                data,
                right.leading,
                right.batch_stride,
                (buffers[0].0 + left.offset_bytes) as _,
                data,
                left.leading,
                left.batch_stride,
                (&raw const zero).cast(),
                buffers[2].0 as _,
                data,
                n,
                i64::from(m) * i64::from(n),
                batch,
                compute,
                sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
            ))
        })?;
        status.map_err(|cause| {
            error!(
                Device,
                "cuBLAS failed to multiply ({m}, {k}) by ({k}, {n}): {:?}", cause.0
            )
        })
    }
}

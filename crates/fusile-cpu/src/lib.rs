//! Runs fusile's kernels with vector instructions and threads. Internal: use the `fusile` crate.
//!
//! [`compile`] turns a kernel into a [`program`]: lists of steps, each of which calls one of
//! [`vector`]'s loops on a cache-sized tile of points. [`run`] walks the tiles, on several threads
//! when there are enough of them.

mod cancel;
mod compile;
mod factor;
mod fft;
mod grid;
mod headroom;
mod indexing;
mod math;
mod matmul;
mod memory;
mod pool;
mod program;
mod run;
mod sort;
mod vector;

use std::sync::Arc;

use fusile_ir::Result;
use fusile_ir::device::{Device, DeviceInfo, Executable, Handle, Limits, MatMul};
use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;

pub use cancel::Cancel;
pub use compile::shrink_blocks;
pub use headroom::check_room;
pub use pool::{Pool, cores};

/// The CPU device, with this many threads or one for each core.
///
/// # Errors
/// None at present: threads start when the first large kernel runs.
pub fn open(threads: Option<usize>) -> Result<Box<dyn Device>> {
    Ok(open_on(Arc::new(Pool::new(threads.unwrap_or_else(cores)))))
}

/// The CPU device, on threads that the caller may use too.
pub fn open_on(pool: Arc<Pool>) -> Box<dyn Device> {
    let threads = pool.threads();
    let plural = if threads == 1 { "" } else { "s" };
    let info = DeviceInfo {
        name: "cpu".into(),
        description: format!("{}, {threads} thread{plural}", std::env::consts::ARCH),
        memory: headroom::capacity(),
        float64: true,
        is_host: true,
        has_addresses: true,
        limits: Limits {
            argument_bytes: 1 << 30,
            operations: 512,
        },
    };
    Box::new(Cpu { info, pool })
}

/// Every call finishes its work before it returns, so there is no queue to wait for.
struct Cpu {
    info: DeviceInfo,
    pool: Arc<Pool>,
}

impl Device for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Handle> {
        memory::allocate(bytes)
    }

    unsafe fn free(&self, handle: Handle, bytes: usize) {
        // SAFETY: the caller gives the block up.
        unsafe { memory::free(handle, bytes) }
    }

    unsafe fn upload(&self, source: &[u8], target: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the block.
        unsafe {
            memory::copy(
                &self.pool,
                source.as_ptr(),
                memory::address(target),
                source.len(),
            )
        }
    }

    unsafe fn download(&self, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        let source = memory::address(source).wrapping_add(offset);
        // SAFETY: the caller vouches for the block.
        unsafe { memory::copy(&self.pool, source, target.as_mut_ptr(), target.len()) }
    }

    fn prepare(&self, kernel: &Kernel) -> Result<Box<dyn Executable>> {
        let launcher = |kernel: &Kernel| {
            let (program, pool) = (compile::compile(kernel)?, self.pool.clone());
            Ok(run::Launcher { program, pool })
        };
        let parts = compile::peel(kernel);
        if parts.is_empty() {
            return Ok(Box::new(launcher(kernel)?));
        }
        let launchers = parts.iter().map(launcher).collect::<Result<_>>()?;
        Ok(Box::new(run::Parts::new(kernel, launchers)?))
    }

    fn prepare_matmul(&self, product: &MatMul) -> Result<Box<dyn Executable>> {
        Ok(Box::new(matmul::Product {
            shape: *product,
            pool: self.pool.clone(),
        }))
    }

    fn prepare_routine(&self, routine: &Routine) -> Result<Option<Box<dyn Executable>>> {
        let pool = self.pool.clone();
        Ok(match routine {
            Routine::Scan(scan) => indexing::scan::prepare(scan, pool),
            Routine::Recurrence(recurrence) => indexing::recurrence::prepare(recurrence, pool),
            Routine::Hash(hash) => Some(indexing::hash::prepare(hash, pool)),
            Routine::Compact(compact) => Some(indexing::compact::prepare(compact, pool)),
            Routine::Scatter(scatter) => indexing::scatter::prepare(scatter, pool),
            Routine::Sort(sort) => Some(Box::new(sort::Sorter::new(sort, pool))),
            &Routine::Factor(factor) => Some(Box::new(factor::Factoriser { factor, pool })),
            Routine::Fft(fft) => Some(Box::new(fft::Fourier {
                fft: fft.clone(),
                pool,
            })),
        })
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn compiles(&self) -> u64 {
        0
    }
}

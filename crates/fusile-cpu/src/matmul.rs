//! Matrix products: how they are shared among threads. The arithmetic is in `fusile-dense`.

use std::sync::Arc;

use fusile_dense::Operands;
use fusile_ir::device::{Executable, Handle, MatMul};
use fusile_ir::{Result, Scalar};

use crate::memory::address;
use crate::pool::{Pool, Shared, share};

/// The multiplications that are worth waking a thread for.
const TASK_WORK: usize = 1 << 20;

/// What starting one matrix costs, in multiplications.
const START_WORK: usize = 512;

/// A matrix product that is ready to run.
#[allow(missing_docs)]
pub struct Product {
    pub shape: MatMul,
    pub pool: Arc<Pool>,
}

impl Executable for Product {
    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        let operands = Shared(Operands {
            left: address(buffers[0]),
            right: address(buffers[1]),
            out: address(buffers[2]),
        });
        let multiply = |item, threads| {
            // SAFETY: the caller vouches for the buffers, and each item is computed once.
            unsafe { fusile_dense::matmul(&self.shape, operands.get(), item, threads) }
        };
        let MatMul { batch, m, k, n, .. } = self.shape;
        let work = (m * k).saturating_mul(n).saturating_add(START_WORK);
        let threads = self.pool.threads().min(work / TASK_WORK);
        if threads > batch {
            let each = || (0..batch).for_each(|item| multiply(item, threads));
            return self.pool.rayon().map(|pool| pool.install(each));
        }
        let tasks = (work.saturating_mul(batch) / TASK_WORK).clamp(1, batch);
        let run = |task| share(batch, tasks, task).for_each(|item| multiply(item, 1));
        self.pool.for_each(tasks, &run)
    }
}

//! Guesses how long a step takes, so that only long work pays for being interruptible.

use fusile_ir::graph::{Op, Program};
use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;
use fusile_plan::{Step, Work};

use super::settings;

/// The additions that take one core about a twentieth of a second.
const CORE: f64 = (1u64 << 28) as f64;

/// The effort from which waiting for this many cores is worth another thread.
pub(super) fn long_for_cores(cores: usize) -> f64 {
    // Memory does not get faster with many more.
    settings::unless_tiny(CORE * cores.clamp(2, 8) as f64, 512.0)
}

/// The same for a GPU.
pub(super) fn long_for_gpu() -> f64 {
    settings::unless_tiny(CORE * 256.0, 512.0)
}

/// The additions that would take as long as `step`.
pub(super) fn of(step: &Step, program: &Program) -> f64 {
    match &step.work {
        Work::Kernel(kernel) => {
            let functions = step
                .fused
                .iter()
                .map(|&node| match program.nodes[node as usize].op {
                    Op::Map(func) => func.cost() as usize,
                    Op::Gather => 32,
                    _ => 0,
                });
            let each = functions.sum::<usize>() + kernel.code.len() + 2 * kernel.buffers.len();
            points(kernel) * each as f64
        }
        Work::MatMul(product) => {
            let &fusile_ir::device::MatMul { batch, m, k, n, .. } = product;
            let width = product.dtype.size() as f64 / 8.0;
            batch as f64 * (m as f64 * k as f64 * n as f64 * width + 512.0)
        }
        Work::Routine(routine) => of_routine(routine),
    }
}

fn points(kernel: &Kernel) -> f64 {
    let all = |extents: &[usize]| extents.iter().map(|&extent| extent as f64).product::<f64>();
    let Some(segments) = &kernel.segments else {
        return all(&kernel.extents);
    };
    // The rows share the entries out.
    let axes = kernel.extents.iter().zip(&segments.index.strides);
    let entries = axes.filter(|(_, stride)| **stride == 0);
    all(kernel.outer()) + entries.map(|(&extent, _)| extent as f64).product::<f64>()
}

fn of_routine(routine: &Routine) -> f64 {
    let signature = routine.signature();
    let largest = |specs: &[fusile_ir::kernel::BufferSpec]| {
        specs.iter().map(|spec| spec.len).max().unwrap_or(0) as f64
    };
    let elements = largest(&signature.operands).max(largest(&signature.results));
    match routine {
        Routine::Scan(_) | Routine::Compact(_) | Routine::Recurrence(_) => 16.0 * elements,
        Routine::Scatter(scatter) => 64.0 * scatter.count as f64 * scatter.width as f64,
        Routine::Factor(factor) => {
            let passes = if factor.method.eliminates() {
                1.0
            } else {
                16.0
            };
            (512.0 + passes * factor.m.min(factor.n) as f64) * elements
        }
        _ => 128.0 * elements,
    }
}

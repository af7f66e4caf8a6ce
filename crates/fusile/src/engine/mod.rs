//! The engine: records nodes, decides when they run, and runs their plans.
//!
//! The functions here may wait or compile, so callers wrap them in [`hooks::blocking`].

mod budget;
mod buffer;
pub(crate) mod checks;
mod cycles;
pub(crate) mod device;
mod effort;
pub(crate) mod elements;
pub(crate) mod equality;
mod execute;
mod fitting;
pub(crate) mod graph;
pub(crate) mod hooks;
pub(crate) mod interrupts;
pub(crate) mod iteration;
mod laziness;
mod long_plans;
mod loop_body;
mod memory;
pub(crate) mod pinning;
pub(crate) mod plans;
pub(crate) mod process;
pub(crate) mod profile;
pub(crate) mod queue;
pub(crate) mod recorder;
mod routines;
pub(crate) mod settings;
pub(crate) mod sharing;
mod snapshot;
mod spilling;
pub(crate) mod threads;
mod turns;

use std::sync::{Mutex, MutexGuard, PoisonError};

use fusile_ir::graph::{NodeId, Op};
use fusile_ir::routine::Routine;
use fusile_ir::{DType, ErrorKind, Layout, Result, error};
use fusile_plan::Outline;

use self::buffer::Buffer;
use self::checks::Faults;
use self::execute::{Held, compute};
use self::graph::{Graph, Payload};
use self::memory::Demand;
use self::profile::Category;
use self::recorder::Recorder;
use crate::{Array, Device};

/// A copy of this many bytes to the host is taken to go to memory that is not yet touched.
const CHECKED_COPY: usize = 1 << 20;

/// The engine's locks are the standard library's, which keep no list of waiting threads and so
/// survive a fork. A panic under one has been reported already.
#[inline(always)]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Launches the work behind every named array that is worth storing.
pub(crate) fn flush(device: Device) -> Result<()> {
    compute(device, |graph| {
        let named = graph.named_work();
        // Even if this fails: one array that does not fit must not fail every later operation.
        graph.retire_all();
        named
    })
}

/// Launches the work behind exactly these arrays.
pub(crate) fn evaluate<'a>(device: Device, arrays: impl Iterator<Item = &'a Array>) -> Result<()> {
    let faults = Faults::of(device);
    compute(device, |graph| {
        let nodes = arrays.map(|array| array.cell.node(graph));
        let roots: Vec<NodeId> = nodes
            .filter(|&id| graph.node(id).op != Op::Constant)
            .collect();
        [
            graph.readers_of_overwritten(&roots),
            faults.behind(graph, &roots),
            roots,
        ]
        .concat()
    })
}

/// Describes what `evaluate` would launch for `x`.
pub(crate) fn explain(x: &Array) -> Result<(String, Vec<Outline>)> {
    let device = x.device();
    let program = {
        let mut graph = device.graph();
        let root = x.cell.node(&graph);
        if matches!(graph.node(root).op, Op::Stored | Op::Constant) {
            let text = format!("nothing to run on {device}: the array is already computed");
            return Ok((text, Vec::new()));
        }
        graph.snapshot(&[root]).program
    };
    let plan = fusile_plan::plan(&program, plans::options(device))?;
    let outlines = plan.steps.iter().map(|step| step.outline(&program));
    Ok((plan.describe(&program, device.name()), outlines.collect()))
}

/// Whether a device has code of its own for a routine.
pub(crate) fn has_routine(device: Device, routine: &Routine) -> Result<bool> {
    let prepare = || {
        device.check_usable()?;
        // With the turn, so that an exit waits for the compiler.
        let _turn = turns::Turn::ask(device)?;
        device.backend().prepare_routine(routine)
    };
    Ok(device.is_host() || hooks::blocking(prepare)?.is_some())
}

/// A new buffer that holds `bytes`.
#[expect(unsafe_code, reason = "it copies to a device")]
pub(crate) fn upload(
    device: Device,
    bytes: &[u8],
    dtype: DType,
    shape: &[usize],
) -> Result<Buffer> {
    let buffer = spilling::allocate(device, Demand::result("asarray", dtype, shape))?;
    // SAFETY: the buffer was just allocated for these elements.
    let transfer = || unsafe { device.backend().upload(bytes, buffer.handle()) };
    profile::copy(device, Category::Upload, (dtype, shape), transfer)?;
    Ok(buffer)
}

/// Computes `x`, waits for it, and copies it to `target`, which has its size.
pub(crate) fn read(x: &Array, target: &mut [u8]) -> Result<()> {
    let graph = x.device().graph();
    let bits = graph.slot(x.cell.node(&graph)).checks;
    drop(graph);
    read_unchecked(x, target)?;
    if bits == 0 {
        Ok(())
    } else {
        checks::verify(x, bits)
    }
}

/// The view of all of the cell that `x` views.
pub(crate) fn whole_cell(x: &Array) -> Array {
    let graph = x.device().graph();
    let node = graph.node(x.cell.node(&graph));
    let layout = Layout::contiguous(&node.shape);
    Array {
        cell: x.cell.clone(),
        layout,
        cell_dtype: node.dtype,
        part: None,
        writable: x.writable,
    }
}

/// Whether `x` is in memory, and sees all of its cell in order.
pub(crate) fn is_all_of_a_buffer(x: &Array) -> bool {
    let graph = x.device().graph();
    let id = x.cell.node(&graph);
    let is_whole = x.layout == Layout::contiguous(&graph.node(id).shape);
    graph.is_stored(id) && is_whole && x.part.is_none() && x.dtype() == graph.node(id).dtype
}

/// Launches the work behind the cell of `x`, unless it is a broadcast that is better left so.
fn store_cell(x: &Array) -> Result<()> {
    compute(x.device(), |graph| {
        let root = x.cell.node(graph);
        graph.work_related_to(root)
    })
}

#[expect(unsafe_code, reason = "it copies from a device")]
fn read_unchecked(x: &Array, target: &mut [u8]) -> Result<()> {
    let device = x.device();
    let (root, _held, ready) = {
        let mut recorder = Recorder::unbudgeted(device);
        let root = recorder.read(x);
        // Holding a shared buffer would make another thread's write copy it.
        let (source, offset) = if x.cell.is_shared() {
            (root, 0)
        } else {
            source_of(&recorder.graph, root)
        };
        let ready = recorder.graph.slot(source).payload.clone();
        (
            root,
            Held::new(device, &mut recorder.graph, vec![root, source]),
            (ready, offset),
        )
    };
    let (payload, offset) = match ready {
        (Payload::Nothing, _) => {
            let faults = Faults::of(device);
            let with_related = compute(device, |graph| {
                [
                    graph.work_related_to(root),
                    faults.behind(graph, &[root]),
                    vec![root],
                ]
                .concat()
            });
            with_related.or_else(|cause| match cause.kind() {
                ErrorKind::Memory => compute(device, |_| vec![root]),
                _ => Err(cause),
            })?;
            (device.graph().slot(root).payload.clone(), 0)
        }
        ready => ready,
    };
    let bytes = target.len();
    if bytes >= CHECKED_COPY {
        let room = device.pool().yielding(|| fusile_cpu::check_room(bytes));
        room.map_err(|cause| error!(Memory, "cannot copy {x:?} to the host: {cause}"))?;
    }
    match payload {
        Payload::Constant(value) => {
            let elements = target.chunks_exact_mut(value.bytes().len());
            elements.for_each(|element| element.copy_from_slice(value.bytes()));
            Ok(())
        }
        Payload::Buffer(buffer) => {
            queue::work_off_backlog(device)?;
            let offset = offset * x.dtype().size();
            // SAFETY: the node is held, and the elements read are those of a view inside it.
            let transfer = || unsafe { buffer.read(device.backend(), offset, target) };
            profile::copy(device, Category::ReadBack, (x.dtype(), x.shape()), transfer)
        }
        Payload::Nothing => Err(error!(Internal, "{x:?} was not stored by its plan")),
    }
}

/// The node to copy from, and the position to start at. A constant or a stretch of a buffer needs
/// no kernel.
fn source_of(graph: &Graph, root: NodeId) -> (NodeId, usize) {
    let node = graph.node(root);
    if let Op::View(index) = &node.op {
        let base = node.operands[0];
        let layout = Layout {
            shape: node.shape.clone(),
            index: index.as_ref().clone(),
        };
        let inside = usize::try_from(index.offset)
            .is_ok_and(|start| start + node.size() <= graph.node(base).size());
        match graph.node(base).op {
            Op::Constant => return (base, 0),
            Op::Stored if layout.is_contiguous() && inside => return (base, index.offset as usize),
            _ => {}
        }
    }
    (root, 0)
}

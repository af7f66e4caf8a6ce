//! Memory that another library can see.
//!
//! It can change unseen, so no work on it may stay pending: an operation that reads or writes it
//! runs at once, and is waited for.
#![expect(unsafe_code, reason = "it borrows memory")]

use std::any::Any;
use std::sync::Arc;

use fusile_ir::device::{ALIGNMENT, Handle};
use fusile_ir::graph::{Node, NodeId, Op};
use fusile_ir::{DType, Layout, Result, ensure};

use super::buffer::{Anchor, Buffer};
use super::execute::{Held, compute};
use super::graph::{Graph, Payload};
use super::recorder::Recorder;
use super::{checks, hooks, queue, spilling};
use crate::array::Part;
use crate::primitives::{Input, check_shape, copy_as};
use crate::{Array, Device};

/// An array's memory, lent out. It stays where it is until this is dropped.
pub struct Loan {
    array: Array,
    /// None if there are no elements.
    anchor: Option<Anchor>,
}

impl Loan {
    /// Where the first element is, on a device whose handles are addresses. Zero if there is none.
    pub fn address(&self) -> u64 {
        let x = &self.array;
        let part = if x.part == Some(Part::Imag) {
            x.dtype().size()
        } else {
            0
        };
        let offset = x.layout.index.offset as usize * x.cell_dtype.size() + part;
        let anchor = self.anchor.as_ref().filter(|_| x.size() > 0);
        anchor.map_or(0, |anchor| anchor.handle().0 + offset as u64)
    }

    /// The step of each axis, in elements of the array's own dtype.
    pub fn strides(&self) -> impl Iterator<Item = i64> {
        let parts = 1 + i64::from(self.array.part.is_some());
        self.array
            .layout
            .index
            .strides
            .iter()
            .map(move |stride| stride * parts)
    }

    /// Leaves the memory shared for as long as the array lives.
    pub fn keep(self) {
        self.anchor.iter().for_each(Anchor::keep);
        self.array.cell.count_sharer(1);
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.array.cell.count_sharer(-1);
    }
}

/// Computes `x`, and all that reads it, waits, and lends out its buffer.
pub fn lend(x: &Array) -> Result<Loan> {
    let device = x.device();
    hooks::blocking(|| {
        if !x.cell.is_shared() {
            make_exclusive(x)?;
        }
        x.cell.count_sharer(1);
        let mut loan = Loan {
            array: x.clone(),
            anchor: None,
        };
        let graph = device.graph();
        let slot = graph.slot(x.cell.node(&graph));
        let (payload, bits) = (slot.payload.clone(), slot.checks);
        drop(graph);
        if let Payload::Buffer(buffer) = &payload {
            loan.anchor = Some(spilling::anchor(device, buffer)?);
        }
        checks::verify(x, bits)?;
        queue::synchronize(device).map(|()| loan)
    })
}

/// An array in another library's memory, whose first element is at `address`.
/// `layout` has no offset and some elements. `owner` is dropped with the last view.
///
/// # Safety
/// While `owner` lives, every element is valid memory of `device`, and writable if `writable`.
pub unsafe fn borrow(
    device: Device,
    address: u64,
    dtype: DType,
    mut layout: Layout,
    writable: bool,
    owner: Box<dyn Any + Send + Sync>,
) -> Result<Array> {
    check_shape(&layout.shape)?;
    device.check_dtype(dtype)?;
    let size = dtype.size() as i64;
    let (least, greatest) = layout
        .index
        .span(layout.shape.iter().map(|&extent| 0..extent));
    let lowest = address as i64 + least * size;
    // A GPU's wide loads count on aligned buffers, so the array becomes a view at an offset.
    let alignment = if device.backend().info().is_host {
        dtype.align()
    } else {
        ALIGNMENT
    };
    let lead = lowest % alignment as i64;
    let is_aligned = lead % size == 0;
    ensure!(
        is_aligned,
        Value,
        "cannot share {dtype} memory at the unaligned address {address:#x}"
    );
    layout.index.offset = lead / size - least;
    let len = (layout.index.offset + greatest + 1) as usize;

    let mut recorder = Recorder::unbudgeted(device);
    let node = recorder.stored(
        Buffer::foreign(Handle((lowest - lead) as u64)),
        dtype,
        &[len],
    );
    let whole = Array::new(device, &mut recorder.graph, node, Some(owner));
    Ok(Array {
        writable: writable && never_repeats(&layout),
        layout,
        ..whole
    })
}

/// Whether each stride steps over all that the smaller ones reach.
fn never_repeats(layout: &Layout) -> bool {
    let axes = layout
        .index
        .strides
        .iter()
        .zip(&layout.shape)
        .filter(|(_, extent)| **extent > 1);
    let mut axes: Vec<_> = axes
        .map(|(stride, &extent)| (stride.abs(), extent as i64))
        .collect();
    axes.sort_unstable();
    let reach = |reach: i64, &(stride, extent): &(i64, i64)| {
        (stride > reach).then(|| reach + stride * (extent - 1))
    };
    axes.iter().try_fold(0, reach).is_some()
}

impl Graph {
    /// Whether a node is in a buffer that only one cell needs.
    pub(super) fn is_exclusive(&self, id: NodeId) -> bool {
        let slot = self.slot(id);
        self.is_stored(id) && (slot.names, slot.readers, slot.donated) == (1, 0, false)
    }
}

/// Gives the cell of `x` a buffer that nothing else needs.
pub(super) fn make_exclusive(x: &Array) -> Result<()> {
    let device = x.device();
    let is_done = || {
        let graph = device.graph();
        graph.is_exclusive(x.cell.node(&graph))
    };
    if !is_done() {
        super::flush(device)?;
    }
    compute(device, |graph| vec![x.cell.node(graph)])?;
    if is_done() || super::whole_cell(x).size() == 0 {
        return Ok(());
    }
    let mut recorder = Recorder::unbudgeted(device);
    let node = x.cell.node(&recorder.graph);
    let copy = recorder.copy(node, &Layout::contiguous(&recorder.graph.node(node).shape));
    x.cell.point_at(&mut recorder.graph, copy);
    drop(recorder);
    compute(device, |graph| vec![x.cell.node(graph)])
}

/// Runs the work behind `results`, which reads or writes shared memory.
#[cold]
pub(crate) fn run_at_once(device: Device, results: &[Array]) -> Result<()> {
    finish(device, |graph| {
        results.iter().map(|x| x.cell.node(graph)).collect()
    })
}

/// Like [`compute`], but it waits. Ctrl-C would leave work pending on shared memory, so it waits too.
fn finish(device: Device, choose: impl FnOnce(&mut Graph) -> Vec<NodeId> + Send) -> Result<()> {
    let work = || compute(device, choose).and_then(|()| queue::synchronize(device));
    hooks::blocking(|| hooks::uninterrupted(work))
}

/// Writes `value` into the buffer that a shared `target` has now.
pub(crate) fn assign(target: &Array, value: Input<'_>) -> Result<()> {
    let device = target.device();
    let whole = super::whole_cell(target);
    if (target.dtype(), target.part) != (whole.dtype(), None) {
        let private = copy_as(&whole, whole.shape())?;
        crate::primitives::assign(
            &Array {
                cell: private.cell.clone(),
                ..target.clone()
            },
            value,
        )?;
        return assign(&whole, (&private).into());
    }
    // The planner writes in place if the value does not read the target, which may be any
    // shared array under another name.
    let private;
    let value = match value {
        Input::Array(source, dtype) if source.cell.is_shared() => {
            private = copy_as(source, source.shape())?;
            Input::Array(&private, dtype)
        }
        other => other,
    };
    let mut recorder = Recorder::unbudgeted(device);
    let value = recorder.assigned(target, value);
    let _value = Held::new(device, &mut recorder.graph, vec![value]);
    drop(recorder);
    loop {
        let mut attempt = Attempt::Written;
        let outcome = finish(device, |graph| {
            let outputs;
            (attempt, outputs) = attempt_write(graph, target, value);
            outputs
        });
        if attempt == Attempt::Written {
            return outcome;
        }
        ensure!(
            attempt == Attempt::AfterReaders && outcome.is_ok(),
            Value,
            "cannot write {target:?} while an unfinished operation reads its shared memory"
        );
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Written,
    /// A flush has passed over some readers of the buffer, which must run first.
    AfterReaders,
    /// Running work holds the buffer.
    Refused,
}

/// Records a write during the turn, if the buffer can stay where it is, and gives what to run. That
/// includes what other threads have just asked of the buffer.
fn attempt_write(graph: &mut Graph, target: &Array, value: NodeId) -> (Attempt, Vec<NodeId>) {
    let old = target.cell.node(graph);
    let mut outputs = graph.fresh().to_vec();
    outputs.retain(|&id| graph.node(id).operands.contains(&old));
    if graph.slot(old).readers as usize > outputs.len() {
        return match graph.readers_of(old) {
            readers if readers.is_empty() => (Attempt::Refused, readers),
            readers => (Attempt::AfterReaders, readers),
        };
    }
    let op = Op::Update(Arc::new(target.layout.clone()));
    let update = Node {
        op,
        operands: [old, value][..].into(),
        ..graph.node(old).clone()
    };
    let new = graph.add(update, Payload::Nothing, 0);
    target.cell.point_at(graph, new);
    outputs.push(new);
    (Attempt::Written, outputs)
}

//! Turns reads and writes of arrays into nodes. This is the hot path of every operation.

use std::cell::Cell;
use std::sync::{Arc, MutexGuard};

use fusile_ir::graph::{Node, NodeId, Op};
use fusile_ir::{DType, Func, Layout, Linear, Result, Scalar, Shape, Strides, few};

use super::buffer::Buffer;
use super::fitting::Undo;
use super::graph::{Graph, Payload};
use super::hooks::{self, Site};
use super::{interrupts, sharing};
use crate::array::Part;
use crate::primitives::Input;
use crate::{Array, Device};

/// The graph's lock, held for one operation. Every node that it adds must end up in use.
pub(crate) struct Recorder {
    pub(super) graph: MutexGuard<'static, Graph>,
    device: Device,
    site: Site,
    /// Whether it has read memory that another library can see.
    read_shared: bool,
}

/// A new array of this dtype and shape, whose node `build` records unless the array is empty.
#[inline]
pub(crate) fn record(
    device: Device,
    dtype: DType,
    shape: &[usize],
    build: impl FnOnce(&mut Recorder) -> NodeId,
) -> Result<Array> {
    device.check_dtype(dtype)?;
    let mut recorder = Recorder::begin(device)?;
    let node = match shape.contains(&0) {
        true => recorder.add(Op::Stored, dtype, shape, &[]),
        false => build(&mut recorder),
    };
    let array = recorder.array(node);
    recorder.finish(std::slice::from_ref(&array))?;
    Ok(array)
}

thread_local! {
    static UNBROKEN: Cell<bool> = const { Cell::new(false) };
}

/// Records the few operations of `work` with no flush among them, which would store their
/// temporaries. One that is due happens first.
pub fn unbroken<T>(device: Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            UNBROKEN.set(self.0);
        }
    }
    drop(Recorder::begin(device)?);
    let _restore = Restore(UNBROKEN.replace(true));
    work()
}

impl Recorder {
    /// Starts an operation, after a flush if one is due.
    #[inline]
    pub(crate) fn begin(device: Device) -> Result<Self> {
        Self::begin_unless(device, |_| false)
    }

    /// Starts the write of `value`. No flush comes between a value and its write, as in `x += 1`,
    /// since it would store the value beside the array that it is about to replace.
    #[inline]
    pub(crate) fn begin_writing(device: Device, value: Input<'_>) -> Result<Self> {
        Self::begin_unless(
            device,
            |graph| matches!(value, Input::Array(x, _) if graph.is_latest(x.cell.node(graph))),
        )
    }

    #[inline(always)]
    fn begin_unless(device: Device, must_wait: impl Fn(&Graph) -> bool) -> Result<Self> {
        let site = hooks::site();
        let mut graph = device.graph();
        let pending = graph.fresh().len();
        if !UNBROKEN.get() && !must_wait(&graph) && graph.budget.is_due(pending) {
            drop(graph);
            interrupts::check_interrupt()?;
            hooks::blocking(|| super::flush(device))?;
            graph = device.graph();
        }
        Ok(Self {
            graph,
            device,
            site,
            read_shared: false,
        })
    }

    /// For the engine's own nodes, which never cause a flush.
    pub(super) fn unbudgeted(device: Device) -> Self {
        Self {
            graph: device.graph(),
            device,
            site: 0,
            read_shared: false,
        }
    }

    /// Ends an operation that made or changed these arrays.
    #[inline]
    pub(crate) fn finish(self, results: &[Array]) -> Result<()> {
        drop(self.graph);
        if self.read_shared {
            sharing::run_at_once(self.device, results)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn push(
        &mut self,
        op: Op,
        dtype: DType,
        shape: &[usize],
        operands: &[NodeId],
        payload: Payload,
    ) -> NodeId {
        let (shape, operands) = (few(shape), few(operands));
        self.graph.add(
            Node {
                op,
                dtype,
                shape,
                operands,
            },
            payload,
            self.site,
        )
    }

    pub(crate) fn add(
        &mut self,
        op: Op,
        dtype: DType,
        shape: &[usize],
        operands: &[NodeId],
    ) -> NodeId {
        self.push(op, dtype, shape, operands, Payload::Nothing)
    }

    /// A new array whose value is `node`. It must not be dropped before this recorder.
    pub(crate) fn array(&mut self, node: NodeId) -> Array {
        Array::new(self.device, &mut self.graph, node, None)
    }

    pub(crate) fn constant(&mut self, value: Scalar) -> NodeId {
        self.push(
            Op::Constant,
            value.dtype(),
            &[],
            &[],
            Payload::Constant(value),
        )
    }

    /// `func` of the operands. On the host it is computed at once if they are known elements.
    #[inline(always)]
    pub(crate) fn map(
        &mut self,
        func: Func,
        dtype: DType,
        shape: &[usize],
        operands: &[NodeId],
    ) -> NodeId {
        if shape.is_empty()
            && self.graph.is_host
            && let Some(values) = self.graph.elements(operands)
            && let Some(value) = self
                .graph
                .calculator
                .apply(self.device, func, dtype, &values)
        {
            let constant = self.constant(value);
            self.graph.succeed(constant, operands);
            return constant;
        }
        self.add(Op::Map(func), dtype, shape, operands)
    }

    /// What a write of `value` puts into `target`.
    pub(crate) fn assigned(&mut self, target: &Array, value: Input<'_>) -> NodeId {
        match value {
            Input::Array(source, _) => self.operand(source, target.dtype(), target.shape()),
            Input::Constant(value) => self.constant(Scalar::new(target.dtype(), value.number())),
        }
    }

    pub(crate) fn stored(&mut self, buffer: Buffer, dtype: DType, shape: &[usize]) -> NodeId {
        self.push(
            Op::Stored,
            dtype,
            shape,
            &[],
            Payload::Buffer(Arc::new(buffer)),
        )
    }

    /// The present value of `x`.
    #[inline(always)]
    pub(crate) fn read(&mut self, x: &Array) -> NodeId {
        self.read_as(x, &x.layout)
    }

    /// The present value of `x` as an elementwise operand: cast, and broadcast to `shape` unless
    /// it is a single element.
    #[inline(always)]
    pub(crate) fn operand(&mut self, x: &Array, dtype: DType, shape: &[usize]) -> NodeId {
        let value = match x.shape().iter().eq(shape) || x.size() == 1 {
            true => self.read(x),
            false => self.read_as(x, &stretched(&x.layout, shape)),
        };
        match x.dtype() == dtype {
            true => value,
            false => self.unary(Func::Cast, dtype, value),
        }
    }

    /// The elements of `node`, in another shape of the same size.
    pub(crate) fn reshape(&mut self, node: NodeId, shape: &[usize]) -> NodeId {
        self.view(node, &Layout::contiguous(shape))
    }

    /// A node of this shape, from one that has it already or is a single element.
    pub(crate) fn broadcast(&mut self, node: NodeId, shape: &[usize]) -> NodeId {
        if self.graph.node(node).shape.as_slice() == shape {
            return node;
        }
        self.view(node, &stretched(&Layout::contiguous(&[]), shape))
    }

    /// Ends an operation by writing `value` to `target`.
    #[inline]
    pub(crate) fn finish_writing(mut self, target: &Array, value: Input<'_>) -> Result<()> {
        let undo = Undo::if_at_risk(&mut self.graph, target);
        let value = self.assigned(target, value);
        self.write(target, value);
        self.finish(std::slice::from_ref(target))?;
        undo.map_or(Ok(()), |undo| undo.unless_it_fits(target))
    }

    /// Points the cell of `target` at its value after this write.
    fn write(&mut self, target: &Array, mut value: NodeId) {
        let (mut dtype, layout) = (target.cell_dtype, &target.layout);
        let own = target.cell.node(&self.graph);
        // Seen as booleans, the bytes outside the view would all become 0 or 1.
        if dtype == DType::Bool && self.graph.node(own).dtype != dtype {
            dtype = DType::UInt8;
            value = self.unary(Func::Cast, dtype, value);
        }
        if layout.size() == 1
            && target.part.is_none()
            && let Some(element) = self.graph.element(value, 0)
            && self.graph.overwrite(own, layout.index.offset, element)
        {
            self.graph.slot_mut(own).checks |= self.graph.slot(value).checks;
            return self.graph.discard(value);
        }
        let old = self.reinterpret(own, dtype);
        if let Some(part) = target.part {
            let whole = self.view(old, layout);
            let parts = match part {
                Part::Real => [value, self.unary(Func::Imag, dtype.real(), whole)],
                Part::Imag => [self.unary(Func::Real, dtype.real(), whole), value],
            };
            value = self.add(Op::Map(Func::Complex), dtype, &layout.shape, &parts);
        }
        let shape = self.graph.node(old).shape.clone();
        let new = if layout.is_contiguous() && layout.size() == shape.iter().product() {
            let value = self.broadcast(value, &layout.shape);
            self.reshape(value, &shape)
        } else {
            self.add(
                Op::Update(Arc::new(layout.clone())),
                dtype,
                &shape,
                &[old, value],
            )
        };
        let Node {
            dtype: own_dtype,
            shape: own_shape,
            ..
        } = self.graph.node(own).clone();
        // Booleans that were written as numbers keep their bytes.
        let keeps_bytes =
            own_dtype == DType::Bool && dtype != own_dtype && !target.cell.is_shared();
        let new = self.reinterpret(new, if keeps_bytes { DType::UInt8 } else { own_dtype });
        let new = self.reshape(new, &own_shape);
        // A write to all of another dtype's view leaves `old` unused.
        self.graph.hold(old);
        target.cell.point_at(&mut self.graph, new);
        self.graph.release(old);
    }

    #[inline(always)]
    fn read_as(&mut self, x: &Array, layout: &Layout) -> NodeId {
        let base = self.reinterpret(x.cell.node(&self.graph), x.cell_dtype);
        let is_shared = x.cell.is_shared();
        self.read_shared |= is_shared;
        // No other cell may come to point at a shared buffer.
        let whole = if is_shared {
            self.copy(base, layout)
        } else {
            self.view(base, layout)
        };
        match x.part {
            None => whole,
            Some(Part::Real) => self.unary(Func::Real, x.dtype(), whole),
            Some(Part::Imag) => self.unary(Func::Imag, x.dtype(), whole),
        }
    }

    #[inline(always)]
    fn view(&mut self, node: NodeId, layout: &Layout) -> NodeId {
        let base = self.graph.node(node);
        if base.shape.iter().eq(&layout.shape) && layout.is_contiguous() {
            return node;
        }
        self.copy(node, layout)
    }

    /// The bytes of `node` as elements of `dtype`: in one row, unless they are the same size.
    #[inline(always)]
    pub(crate) fn reinterpret(&mut self, node: NodeId, dtype: DType) -> NodeId {
        match self.graph.node(node).dtype == dtype {
            true => node,
            false => self.reinterpret_as_other(node, dtype),
        }
    }

    #[cold]
    fn reinterpret_as_other(&mut self, node: NodeId, dtype: DType) -> NodeId {
        let base = self.graph.node(node);
        if dtype == DType::Bool {
            let bytes = self.reinterpret(node, DType::UInt8);
            return self.unary(Func::Cast, dtype, bytes);
        }
        let shape = match base.dtype.size() == dtype.size() {
            true => base.shape.clone(),
            false => Shape::from_elem(base.bytes() / dtype.size(), 1),
        };
        self.add(Op::Reinterpret, dtype, &shape, &[node])
    }

    /// The elements of `node` at these positions, even if they are all of them in order.
    pub(crate) fn copy(&mut self, node: NodeId, layout: &Layout) -> NodeId {
        let dtype = self.graph.node(node).dtype;
        if layout.shape.is_empty()
            && let Some(element) = self.graph.element(node, layout.index.offset)
        {
            let constant = self.constant(element);
            self.graph.succeed(constant, &[node]);
            return constant;
        }
        let mut index = layout.index.clone();
        // Every part of `ones(n)` is alike, so a loop over its parts need not be planned anew.
        if matches!(&self.graph.node(node).op, Op::View(filled) if filled.axes() == 0) {
            index.offset = 0;
            index.strides.fill(0);
        }
        self.add(Op::View(Arc::new(index)), dtype, &layout.shape, &[node])
    }

    fn unary(&mut self, func: Func, dtype: DType, operand: NodeId) -> NodeId {
        let shape = self.graph.node(operand).shape.clone();
        self.map(func, dtype, &shape, &[operand])
    }
}

/// `layout` broadcast to `shape`, which the caller has checked.
pub(crate) fn stretched(layout: &Layout, shape: &[usize]) -> Layout {
    let mut strides = Strides::from_elem(0, shape.len());
    let own = layout.shape.iter().zip(&layout.index.strides).rev();
    for (stride, (&extent, &step)) in strides.iter_mut().rev().zip(own) {
        *stride = if extent == 1 { 0 } else { step };
    }
    Layout {
        shape: Shape::from_slice(shape),
        index: Linear {
            offset: layout.index.offset,
            strides,
        },
    }
}

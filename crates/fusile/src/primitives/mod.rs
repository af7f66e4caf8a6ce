//! The operations that have a node of their own. Every other function is written on these.
//!
//! They check what keeps the graph sound. NumPy's promotion, and messages in the user's terms,
//! are the callers' job.

mod agreement;
mod views;

use std::sync::Arc;

use fusile_ir::graph::{Op, Operands};
use fusile_ir::kernel::{BufferSpec, ReduceOp};
use fusile_ir::routine::{First, Routine};
use fusile_ir::{DType, Func, Layout, Number, Result, Scalar, Shape, ShapeText, ensure};

pub use self::agreement::*;
pub use self::views::*;
use crate::engine::recorder::{Recorder, record};
use crate::engine::{elements, sharing};
use crate::{Array, Device};

/// An operand of [`map`].
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// An array, cast to this dtype.
    Array(&'a Array, DType),
    /// A value that is passed at launch.
    Constant(Scalar),
}

impl<'a> From<&'a Array> for Input<'a> {
    fn from(array: &'a Array) -> Self {
        Self::Array(array, array.dtype())
    }
}

/// The results of `routine`, in these shapes, on `operands`, which match its signature.
/// None of them is empty. No operand is changed: one that is `Updated` gives a new array.
pub fn routine(routine: Routine, operands: &[&Array], shapes: &[&[usize]]) -> Result<Vec<Array>> {
    let (signature, offsets) = (routine.signature(), routine.offsets());
    let device = common_device(signature.name, operands.iter().copied())?;
    shapes.iter().try_for_each(|shape| check_shape(shape))?;
    signature
        .results
        .iter()
        .try_for_each(|result| device.check_dtype(result.dtype))?;
    let given = operands.iter().map(|x| BufferSpec {
        dtype: x.dtype(),
        len: x.size(),
    });
    let valid = given.eq(signature.operands.iter().copied())
        && shapes
            .iter()
            .map(|shape| shape.iter().product::<usize>())
            .eq(signature.results.iter().map(|result| result.len))
        && signature
            .operands
            .iter()
            .chain(&signature.results)
            .all(|spec| spec.len > 0);
    ensure!(
        valid,
        Internal,
        "{routine:?} of {operands:?}, giving {shapes:?}"
    );

    let mut recorder = Recorder::begin(device)?;
    let mut nodes: Operands = operands.iter().map(|x| recorder.read(x)).collect();
    if signature.first == First::Destroyed {
        nodes[0] = recorder.copy(nodes[0], &Layout::contiguous(operands[0].shape()));
    }
    let op = Op::Routine(Arc::new(routine));
    if let ([result], [shape]) = (&signature.results[..], shapes) {
        let node = recorder.add(op, result.dtype, shape, &nodes);
        let results = vec![recorder.array(node)];
        return recorder.finish(&results).map(|()| results);
    }
    let packed = recorder.add(op, DType::UInt8, &offsets[shapes.len()..], &nodes);
    let unpack = |((result, shape), offset): ((&BufferSpec, &&[usize]), usize)| {
        let mut layout = Layout::contiguous(shape);
        layout.index.offset = (offset / result.dtype.size()) as i64;
        let elements = recorder.reinterpret(packed, result.dtype);
        let node = recorder.copy(elements, &layout);
        recorder.array(node)
    };
    let results: Vec<Array> = signature
        .results
        .iter()
        .zip(shapes)
        .zip(offsets)
        .map(unpack)
        .collect();
    recorder.finish(&results).map(|()| results)
}

/// A new array with the elements of `x` in C order, in a shape of the same size.
pub fn copy_as(x: &Array, shape: &[usize]) -> Result<Array> {
    check_shape(shape)?;
    let same_size = shape.iter().product::<usize>() == x.size();
    ensure!(same_size, Internal, "copy of {x:?} as {}", ShapeText(shape));
    if x.size() == 1 {
        elements::touch(x, false)?;
    }
    record(x.device(), x.dtype(), shape, |recorder| {
        let value = recorder.read(x);
        recorder.reshape(value, shape)
    })
}

/// An array with `value` everywhere.
pub fn constant(value: Scalar, shape: &[usize], device: Device) -> Result<Array> {
    check_shape(shape)?;
    record(device, value.dtype(), shape, |recorder| {
        let value = recorder.constant(value);
        recorder.broadcast(value, shape)
    })
}

/// An int64 array whose elements count from 0 in C order.
pub fn positions(shape: &[usize], device: Device) -> Result<Array> {
    check_shape(shape)?;
    record(device, DType::Int64, shape, |recorder| {
        recorder.add(Op::Index, DType::Int64, shape, &[])
    })
}

/// `func` of the inputs, broadcast together, giving `dtype`. The inputs' dtypes must be those of
/// one of NumPy's loops for it. `Func::Cast` takes any dtype but `dtype` itself.
pub fn map(func: Func, dtype: DType, inputs: &[Input<'_>]) -> Result<Array> {
    if let Some(result) = elements::calculate(func, dtype, inputs) {
        return Ok(result);
    }
    let arrays = inputs.iter().filter_map(|input| match input {
        Input::Array(array, _) => Some(*array),
        Input::Constant(_) => None,
    });
    let mut rest = arrays.clone();
    let broadcast;
    let (device, shape) = match rest.next() {
        Some(first)
            if rest.all(|x| x.device() == first.device() && x.shape().iter().eq(first.shape())) =>
        {
            (first.device(), first.shape())
        }
        _ => {
            let device = common_device(func.name(), arrays.clone())?;
            broadcast = broadcast_shape(func.name(), arrays.map(Array::shape))?;
            (device, &broadcast[..])
        }
    };
    for input in inputs {
        match input {
            Input::Array(_, dtype) => device.check_dtype(*dtype)?,
            Input::Constant(value) => device.check_dtype(value.dtype())?,
        }
    }
    record(device, dtype, shape, |recorder| {
        let mut operands = Operands::new();
        for input in inputs {
            operands.push(match *input {
                Input::Constant(value) => recorder.constant(value),
                Input::Array(array, dtype) => recorder.operand(array, dtype, shape),
            });
        }
        recorder.map(func, dtype, shape, &operands)
    })
}

/// `x` reduced over the axes whose bits are set in `axes`, in its own dtype.
/// Nothing reduces to the operation's identity.
pub fn reduce(op: ReduceOp, x: &Array, axes: u64, keepdims: bool) -> Result<Array> {
    let dtype = x.dtype();
    let valid = op.accepts(dtype) || (op == ReduceOp::Sum && dtype.is_complex());
    ensure!(valid, Internal, "{} of {x:?}", op.name());
    let extents = x.shape().iter().enumerate();
    let kept = |(axis, &extent): (usize, &usize)| match axes >> axis & 1 {
        0 => Some(extent),
        _ => keepdims.then_some(1),
    };
    let shape: Shape = extents.filter_map(kept).collect();
    if x.size() == 0 {
        return constant(op.identity(dtype), &shape, x.device());
    }
    record(x.device(), dtype, &shape, |recorder| {
        let value = recorder.read(x);
        recorder.add(Op::Reduce(op, axes), dtype, &shape, &[value])
    })
}

/// The leading axis of `values`, reduced between neighbouring entries of `offsets`, which rise
/// from 0 to that axis's extent. `longest` is the length of the longest segment.
pub fn segment_reduce(
    op: ReduceOp,
    values: &Array,
    offsets: &Array,
    longest: usize,
) -> Result<Array> {
    let device = common_device("segment_reduce", [values, offsets])?;
    let dtype = values.dtype();
    let valid = (op.accepts(dtype) || (op == ReduceOp::Sum && dtype.is_complex()))
        && values.ndim() > 0
        && is_index(offsets)
        && matches!(offsets.shape(), [count] if *count > 0);
    ensure!(
        valid,
        Internal,
        "segmented {} of {values:?} at {offsets:?}",
        op.name()
    );
    let mut shape = Shape::from_slice(values.shape());
    shape[0] = offsets.size() - 1;
    if values.size() == 0 {
        return constant(op.identity(dtype), &shape, device);
    }
    check_shape(&shape)?;
    record(device, dtype, &shape, |recorder| {
        let operands = [recorder.read(values), recorder.read(offsets)];
        recorder.add(Op::SegmentReduce { op, longest }, dtype, &shape, &operands)
    })
}

/// The elements of `source`, counted in C order, at int32 or int64 `positions` that the caller
/// knows to be in range. One that is not reads the last element.
pub fn gather(source: &Array, positions: &Array) -> Result<Array> {
    let device = common_device("gather", [source, positions])?;
    let valid = is_index(positions) && (source.size() > 0 || positions.size() == 0);
    ensure!(valid, Internal, "gather from {source:?} at {positions:?}");
    record(device, source.dtype(), positions.shape(), |recorder| {
        let operands = [recorder.read(source), recorder.read(positions)];
        recorder.add(Op::Gather, source.dtype(), positions.shape(), &operands)
    })
}

/// `pieces`, cast to `dtype`, one after another along `axis`. Their other extents must agree.
pub fn concatenate(pieces: &[&Array], axis: usize, dtype: DType) -> Result<Array> {
    let device = common_device("concatenate", pieces.iter().copied())?;
    let mut shape = Shape::from_slice(pieces.first().map_or(&[], |first| first.shape()));
    let fits = |piece: &&Array| {
        let agrees = |other: usize| other == axis || piece.shape()[other] == shape[other];
        piece.ndim() == shape.len() && (0..shape.len()).all(agrees)
    };
    let valid = axis < shape.len() && pieces.iter().all(fits);
    ensure!(
        valid,
        Internal,
        "concatenate of {pieces:?} along axis {axis}"
    );
    shape[axis] = pieces
        .iter()
        .fold(0, |sum, piece| sum.saturating_add(piece.shape()[axis]));
    check_shape(&shape)?;
    record(device, dtype, &shape, |recorder| {
        let filled = pieces.iter().filter(|piece| piece.size() > 0);
        let operands: Operands = filled
            .map(|piece| recorder.operand(piece, dtype, piece.shape()))
            .collect();
        match operands[..] {
            [only] => only,
            _ => recorder.add(Op::Concatenate(axis), dtype, &shape, &operands),
        }
    })
}

/// The product of `(batch, m, k)` and `(batch, k, n)` arrays of one dtype, by the device's
/// library: float32, float64, complex64 or complex128.
pub fn matrix_product(left: &Array, right: &Array) -> Result<Array> {
    let device = common_device("matmul", [left, right])?;
    let dtype = left.dtype();
    let (a, b) = (left.shape(), right.shape());
    let valid = matches!((a, b), ([batch, _, k], [other, inner, _]) if batch == other && k == inner)
        && dtype == right.dtype()
        && matches!(dtype.real(), DType::Float32 | DType::Float64);
    ensure!(valid, Internal, "matrix product of {left:?} and {right:?}");
    let shape = [a[0], a[1], b[2]];
    if a[2] == 0 {
        return constant(Scalar::new(dtype, Number::Int(0)), &shape, device);
    }
    check_shape(&shape)?;
    record(device, dtype, &shape, |recorder| {
        let operands = [recorder.read(left), recorder.read(right)];
        recorder.add(Op::MatMul, dtype, &shape, &operands)
    })
}

/// Writes `value`, cast to the dtype of `target` and broadcast to its shape, through that view.
/// As in NumPy, `value` may have extra leading axes of extent 1, and may overlap `target`.
pub fn assign(target: &Array, value: Input<'_>) -> Result<()> {
    ensure!(
        target.writable,
        Value,
        "assignment destination is read-only"
    );
    let device = target.device();
    if let Input::Array(source, _) = value {
        common_device("assignment", [target, source])?;
        let extents = target.shape().iter().rev().chain(std::iter::repeat(&1));
        let fits = source
            .shape()
            .iter()
            .rev()
            .zip(extents)
            .all(|(a, b)| a == b || *a == 1);
        let (from, to) = (ShapeText(source.shape()), ShapeText(target.shape()));
        ensure!(
            fits,
            Value,
            "could not broadcast input array from shape {from} into shape {to}"
        );
        if shares_cell(source, target)
            && (&source.layout, source.part, source.dtype())
                == (&target.layout, target.part, target.dtype())
        {
            return Ok(());
        }
    }
    if target.size() == 0 {
        return Ok(());
    }
    if target.cell.is_shared() {
        return sharing::assign(target, value);
    }
    // If the write failed, it would stay pending on memory that another library may free.
    if let Input::Array(source, dtype) = value
        && source.cell.is_shared()
    {
        let private = copy_as(source, source.shape())?;
        return assign(target, Input::Array(&private, dtype));
    }
    if target.size() == 1 {
        elements::touch(target, true)?;
    }
    Recorder::begin_writing(device, value)?.finish_writing(target, value)
}

fn is_index(x: &Array) -> bool {
    matches!(x.dtype(), DType::Int32 | DType::Int64)
}

//! Borrows other libraries' memory.

use std::any::Any;

use fusile::internal::{Layout, MAX_RANK, Shape, borrow, check_shape};
use fusile::{Array, DType, Device};
use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::abi::{self, DataType, Legacy, Managed, Owned, Versioned};
use crate::arguments::{self, Object};
use crate::dtype::DTypeLike;
use crate::error::{Result, raise};
use crate::ndarray::PyArray;
use crate::operand::ours;

/// An array in the memory of any object that has `__dlpack__`, like `numpy.from_dlpack`.
/// While memory is shared, each operation on it runs at once; `copy=True` keeps fusing.
#[pyfunction(signature = (x, /, *, device = None, copy = None))]
pub(super) fn from_dlpack(
    x: &Object<'_>,
    device: Option<&str>,
    copy: Option<bool>,
) -> Result<PyArray> {
    let shared = match ours(x) {
        Some(x) => x.viewable()?,
        None => through_dlpack(x)?,
    };
    let device = arguments::device(device)?.unwrap_or(shared.device());
    Ok(match (device == shared.device(), copy) {
        (true, Some(true)) => shared.copy()?,
        (false, Some(false)) => raise!(
            Value,
            "from_dlpack: {shared:?} cannot go to {device} without a copy"
        ),
        _ => shared.to_device(device)?,
    }
    .into())
}

/// An array in the memory of `object`, if that is another library's array.
pub(crate) fn shared(object: &Object<'_>) -> Result<Option<Array>> {
    match (ours(object), object.hasattr("__dlpack__")?) {
        (Some(_), _) => Ok(None),
        (_, true) => through_dlpack(object).map(Some),
        _ => on_gpu(object),
    }
}

/// An array in the memory of `object`, if that is another library's array on a GPU.
pub(crate) fn on_gpu(object: &Object<'_>) -> Result<Option<Array>> {
    let py = object.py();
    if let Some(locate) = object.getattr_opt(intern!(py, "__dlpack_device__"))? {
        let (kind, _): (i32, i32) = locate.call0()?.extract()?;
        return is_gpu(kind).then(|| through_dlpack(object)).transpose();
    }
    let Some(interface) = object.getattr_opt(intern!(py, "__cuda_array_interface__"))? else {
        return Ok(None);
    };
    let located = py
        .import("fusile._cuda_interface")?
        .call_method1("locate", (interface,))?;
    let (device, address, read_only, DTypeLike(dtype), shape, strides): (
        String,
        u64,
        bool,
        _,
        Vec<usize>,
        Option<Vec<i64>>,
    ) = located.extract()?;
    let memory = Foreign {
        device: Device::named(&device)?,
        address,
        dtype,
        writable: !read_only,
    };
    memory
        .view(
            &shape,
            strides.as_deref(),
            Box::new(object.clone().unbind()),
        )
        .map(Some)
}

fn is_gpu(kind: i32) -> bool {
    abi::DEVICE_TYPES[1..].iter().any(|(_, code)| *code == kind)
}

/// An array in the memory of `object`, which has `__dlpack__`.
fn through_dlpack(object: &Object<'_>) -> Result<Array> {
    let py = object.py();
    let (kind, _): (i32, i32) = object.call_method0("__dlpack_device__")?.extract()?;
    let options = PyDict::new(py);
    // Our queue is ordered against the default stream, which is 1 on CUDA and 0 on ROCm.
    if is_gpu(kind) {
        options.set_item("stream", i32::from(kind == abi::DEVICE_TYPES[1].1))?;
    }
    let versioned = options.copy()?;
    versioned.set_item("max_version", (abi::VERSION[0], abi::VERSION[1]))?;
    // The protocol's way to find a producer from before version 1.
    let capsule = match object.call_method("__dlpack__", (), Some(&versioned)) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            object.call_method("__dlpack__", (), Some(&options))
        }
        answer => answer,
    }?;
    match (
        Owned::<Versioned>::take(&capsule),
        Owned::<Legacy>::take(&capsule),
    ) {
        (Some(managed), _) => adopt(managed),
        (_, Some(managed)) => adopt(managed),
        _ => raise!(
            Type,
            "__dlpack__ gave {capsule}, not an unused DLPack capsule"
        ),
    }
}

fn adopt<T: Managed>(managed: Owned<T>) -> Result<Array> {
    let refusal =
        |what: String| PyBufferError::new_err(format!("fusile cannot take a DLPack tensor {what}"));
    let (tensor, flags) = managed
        .get()
        .contents()
        .ok_or_else(|| refusal("of a version after 1".into()))?;
    let dtype = DType::ALL
        .into_iter()
        .find(|&dtype| DataType::from(dtype) == tensor.dtype);
    let dtype = dtype.ok_or_else(|| refusal(format!("of {:?}", tensor.dtype)))?;
    let rank = usize::try_from(tensor.ndim)
        .ok()
        .filter(|&rank| rank <= MAX_RANK);
    let rank = rank.ok_or_else(|| refusal(format!("of {} axes", tensor.ndim)))?;
    let numbers = |start: *const i64| {
        // SAFETY: a producer gives one number for each axis, or null.
        (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, rank) }.to_vec())
    };
    let shape: Shape = numbers(tensor.shape)
        .unwrap_or_default()
        .iter()
        .map(|&extent| extent as usize)
        .collect();
    let strides = numbers(tensor.strides);
    let memory = Foreign {
        device: super::device_of(tensor.device.into())?,
        address: tensor.data as u64 + tensor.byte_offset,
        dtype,
        writable: flags & abi::READ_ONLY == 0,
    };
    memory.view(&shape, strides.as_deref(), Box::new(managed))
}

/// Where another library says that its first element is.
struct Foreign {
    device: Device,
    address: u64,
    dtype: DType,
    writable: bool,
}

impl Foreign {
    fn view(
        self,
        shape: &[usize],
        strides: Option<&[i64]>,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Result<Array> {
        check_shape(shape)?;
        if shape.contains(&0) {
            return Ok(fusile::internal::upload(
                &[],
                self.dtype,
                shape,
                self.device,
            )?);
        }
        let mut layout = Layout::contiguous(shape);
        if let Some(strides) = strides.filter(|strides| strides.len() == shape.len()) {
            layout.index.strides = strides.into();
        }
        // SAFETY: the exchange protocols promise that the elements are valid while the owner lives.
        Ok(unsafe {
            borrow(
                self.device,
                self.address,
                self.dtype,
                layout,
                self.writable,
                owner,
            )?
        })
    }
}

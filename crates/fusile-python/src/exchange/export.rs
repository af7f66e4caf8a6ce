//! Lends our memory to other libraries.

use fusile::internal::lend;
use fusile::{Array, Device};
use pyo3::exceptions::{PyAttributeError, PyBufferError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::abi::{self, Legacy, Owned, Tensor, Versioned};
use crate::arguments::Object;
use crate::dtype;
use crate::error::Result;

/// DLPack's type and number for a device.
pub(crate) fn dlpack_device(device: Device) -> (i32, i32) {
    let (family, number) = device
        .name()
        .split_once(':')
        .unwrap_or((device.name(), "0"));
    let known = abi::DEVICE_TYPES.iter().find(|(name, _)| *name == family);
    (
        known.map_or(abi::OPENCL, |(_, code)| *code),
        number.parse().unwrap_or(0),
    )
}

/// The capsule of `__dlpack__`. The elements are complete, so any stream may use them.
pub(crate) fn dlpack<'py>(
    py: Python<'py>,
    x: &Array,
    max_version: Option<(u32, u32)>,
    device: Option<(i32, i32)>,
    copy: Option<bool>,
) -> Result<Object<'py>> {
    let refuse = |message: String| Err(PyBufferError::new_err(message).into());
    let target = device.unwrap_or(dlpack_device(x.device()));
    if target.0 == abi::OPENCL {
        return refuse(format!(
            "DLPack cannot share memory of {}; ask for the CPU",
            x.device()
        ));
    }
    let is_versioned = max_version.is_some_and(|(major, _)| major >= abi::VERSION[0]);
    // Before version 1 nothing says that a tensor is read-only.
    let needs_copy = target != dlpack_device(x.device()) || !(x.is_writable() || is_versioned);
    let (x, flags) = match (copy, needs_copy) {
        (Some(false), true) => {
            return refuse(format!("{x:?} cannot be exported like that without a copy"));
        }
        (Some(true), _) | (_, true) => {
            (x.copy()?.to_device(super::device_of(target)?)?, abi::COPIED)
        }
        _ => (x.clone(), if x.is_writable() { 0 } else { abi::READ_ONLY }),
    };
    let loan = lend(&x)?;
    let extents = x.shape().iter().map(|&extent| extent as i64);
    let numbers: Vec<i64> = extents.chain(loan.strides()).collect();
    let tensor = Tensor {
        data: loan.address() as *mut _,
        device: [target.0, target.1],
        ndim: x.ndim() as i32,
        dtype: x.dtype().into(),
        shape: numbers.as_ptr(),
        strides: numbers[x.ndim()..].as_ptr(),
        byte_offset: 0,
    };
    Ok(match is_versioned {
        true => Owned::<Versioned>::capsule(py, tensor, flags, (loan, numbers))?,
        false => Owned::<Legacy>::capsule(py, tensor, flags, (loan, numbers))?,
    })
}

/// `__cuda_array_interface__`. Nothing says when its reader is done, so `x` stays shared.
pub(crate) fn cuda_interface<'py>(py: Python<'py>, x: &Array) -> Result<Bound<'py, PyDict>> {
    if !x.device().name().starts_with("cuda") {
        let message = format!("an array on {} has no __cuda_array_interface__", x.device());
        return Err(PyAttributeError::new_err(message).into());
    }
    let loan = lend(x)?;
    let strides: Vec<i64> = loan
        .strides()
        .map(|stride| stride * x.dtype().size() as i64)
        .collect();
    let interface = PyDict::new(py);
    interface.set_item("version", 3)?;
    interface.set_item("shape", PyTuple::new(py, x.shape())?)?;
    interface.set_item("strides", PyTuple::new(py, strides)?)?;
    interface.set_item("typestr", dtype::to_numpy(py, x.dtype())?.getattr("str")?)?;
    interface.set_item("data", (loan.address(), !x.is_writable()))?;
    interface.set_item("stream", py.None())?;
    loan.keep();
    Ok(interface)
}

//! Sharing memory with other libraries, through DLPack and `__cuda_array_interface__`.

mod abi;
mod export;
mod import;

use fusile::Device;
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;

use crate::error::Result;
pub(crate) use export::{cuda_interface, dlpack, dlpack_device};
pub(crate) use import::{on_gpu, shared};

/// The device with DLPack's type and number.
fn device_of((kind, number): (i32, i32)) -> Result<Device> {
    let known = abi::DEVICE_TYPES.iter().find(|(_, code)| *code == kind);
    let unknown = || {
        PyBufferError::new_err(format!(
            "fusile cannot share memory of DLPack's device type {kind}"
        ))
    };
    Ok(Device::named(&format!(
        "{}:{number}",
        known.ok_or_else(unknown)?.0
    ))?)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(import::from_dlpack, module)?)
}

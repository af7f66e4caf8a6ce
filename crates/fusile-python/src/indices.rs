//! Python objects as arrays of positions or masks.

use fusile::{DType, Device, Indices, OutOfRange};
use numpy::PyUntypedArray;
use pyo3::prelude::*;

use crate::arguments::Object;
use crate::error::{Result, raise};
use crate::host::HostArray;
use crate::operand::{nested_device, to_array};

/// Positions from the host are copied to `device` with their bounds, for a check at the call.
pub(crate) fn to_indices(object: &Object<'_>, device: Option<Device>) -> Result<Indices> {
    if nested_device(object, 0)?.is_some() {
        return Ok((&to_array(object, None, device)?).into());
    }
    let (given, device) = (
        HostArray::new(object, None)?,
        device.map_or_else(Device::preferred, Ok)?,
    );
    Ok(match integers(object, &given)? {
        Some(wide) => Indices::from_slice(&wide.integers(), wide.shape(), device)?,
        None => (&given.upload(device)?).into(),
    })
}

/// Positions that are needed on the host, and their shape. `name` is the operation.
pub(crate) fn to_positions(name: &str, object: &Object<'_>) -> Result<(Vec<i64>, usize)> {
    let given = HostArray::new(object, None)?;
    match integers(object, &given)? {
        Some(wide) if wide.shape().len() <= 1 => {
            Ok((wide.integers().into_owned(), wide.shape().len()))
        }
        Some(_) => raise!(
            Value,
            "{name}: the positions must be one integer or a vector"
        ),
        None => raise!(
            Type,
            "{name}: the positions must be integers, not {}",
            given.dtype()
        ),
    }
}

/// `given`, which was made from `object`, as int64, if it holds integers or is an empty list.
fn integers<'py>(object: &Object<'py>, given: &HostArray<'py>) -> Result<Option<HostArray<'py>>> {
    let has_no_dtype = given.shape().contains(&0) && !object.is_instance_of::<PyUntypedArray>();
    (given.dtype().is_integer() || has_no_dtype)
        .then(|| given.cast(DType::Int64))
        .transpose()
}

/// NumPy's `mode`.
pub(crate) fn out_of_range(mode: Option<&str>) -> Result<OutOfRange> {
    Ok(match mode {
        None | Some("raise") => OutOfRange::Raise,
        Some("wrap") => OutOfRange::Wrap,
        Some("clip") => OutOfRange::Clip,
        Some(other) => raise!(
            Value,
            "mode must be 'raise', 'wrap' or 'clip', not {other:?}"
        ),
    })
}

//! Dtypes, which in Python are NumPy's own objects.

use fusile::{DType, Kind};
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::{Failure, Result, raise};

/// An argument that `numpy.dtype` understands.
#[derive(Clone, Copy)]
pub(crate) struct DTypeLike(pub DType);

impl FromPyObject<'_, '_> for DTypeLike {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        from_numpy(&PyArrayDescr::new(object.py(), object)?).map(Self)
    }
}

/// The dtype that an optional argument asks for.
pub(crate) fn asked(argument: Option<DTypeLike>) -> Option<DType> {
    argument.map(|dtype| dtype.0)
}

/// The dtype with these values, whatever their byte order.
pub(crate) fn from_numpy(descr: &Bound<'_, PyArrayDescr>) -> Result<DType> {
    let kind = match descr.kind() {
        b'b' => Some(Kind::Bool),
        b'u' => Some(Kind::Unsigned),
        b'i' => Some(Kind::Signed),
        b'f' => Some(Kind::Float),
        b'c' => Some(Kind::Complex),
        _ => None,
    };
    match kind.and_then(|kind| DType::of(kind, descr.itemsize())) {
        Some(dtype) => Ok(dtype),
        None => raise!(
            Type,
            "fusile has no dtype {descr}: use bool, an integer type, float16, float32, float64, \
             complex64 or complex128"
        ),
    }
}

pub(crate) fn to_numpy(py: Python<'_>, dtype: DType) -> Result<&Bound<'_, PyArrayDescr>> {
    static ALL: PyOnceLock<Vec<Py<PyArrayDescr>>> = PyOnceLock::new();
    let describe = |dtype: &DType| PyArrayDescr::new(py, dtype.name()).map(Bound::unbind);
    let all = ALL.get_or_try_init(py, || DType::ALL.iter().map(describe).collect())?;
    Ok(all[dtype as usize].bind(py))
}

/// Refuses a cast that NumPy's rule `casting` does not allow. `name` is the operation.
pub(crate) fn check_cast(
    py: Python<'_>,
    name: &str,
    from: DType,
    to: DType,
    casting: &str,
) -> Result<()> {
    static CAN_CAST: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if casting == "unsafe" || (casting == "same_kind" && from.kind() <= to.kind()) {
        return Ok(());
    }
    let can_cast = CAN_CAST.import(py, "numpy", "can_cast")?;
    if !can_cast
        .call1((from.name(), to.name(), casting))?
        .is_truthy()?
    {
        raise!(
            Type,
            "{name}: cannot cast from {from} to {to} with casting rule '{casting}'"
        );
    }
    Ok(())
}

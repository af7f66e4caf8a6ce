//! Python objects as arrays and as operands of elementwise functions.

use fusile::internal::MAX_RANK;
use fusile::{Array, Complex, DType, Device, Number, Operand};
use numpy::PyUntypedArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyList, PyRange, PyTuple};

use crate::error::{Failure, Result, raise};
use crate::host::{HostArray, is_numpy_scalar};
use crate::ndarray::PyArray;
use crate::ndarray::selection::Selection;

/// Our array, if `object` is one. For `x[mask]` this reads the count.
#[inline(always)]
pub(crate) fn ours<'a>(object: &'a Bound<'_, PyAny>) -> Option<&'a PyArray> {
    match object.cast_exact::<PyArray>() {
        Ok(array) => Some(array.get()),
        Err(_) => Selection::array_of(object),
    }
}

/// Our array, which `object` must be. `name` is the operation.
pub(crate) fn only_ours<'a>(name: &str, object: &'a Bound<'_, PyAny>) -> Result<&'a PyArray> {
    if let Ok(selection) = object.cast_exact::<Selection>() {
        return selection.get().array(object.py()).map(Py::get);
    }
    match ours(object) {
        Some(x) => Ok(x),
        None => raise!(
            Type,
            "{name} takes a fusile array, not {}",
            object.get_type().fully_qualified_name()?
        ),
    }
}

/// The device of the first of our arrays among `objects`, which is where the others go.
pub(crate) fn device_among<'a, 'py: 'a>(
    objects: impl IntoIterator<Item = &'a Bound<'py, PyAny>>,
) -> Option<Device> {
    objects.into_iter().find_map(ours).map(|x| x.array.device())
}

/// `object` as an array, like `numpy.asarray`: one of ours as it is, anything else copied to
/// `device`, or to the preferred device. `dtype` is only a hint for what is copied.
pub(crate) fn to_array(
    object: &Bound<'_, PyAny>,
    dtype: Option<DType>,
    device: Option<Device>,
) -> Result<Array> {
    if let Some(x) = ours(object) {
        return x.viewable();
    }
    if let Some(found) = nested_device(object, 0)? {
        let convert = |item: PyResult<_>| {
            let item = item?;
            let own = ours(&item).map(|x| Ok(x.array.clone()));
            own.unwrap_or_else(|| to_array(&item, dtype, Some(found)))
        };
        let items = object
            .try_iter()?
            .map(convert)
            .collect::<Result<Vec<_>>>()?;
        return Ok(fusile::stack(&items.iter().collect::<Vec<_>>(), 0)?
            .to_device(device.unwrap_or(found))?);
    }
    // A dataframe's column is on a device already.
    let own_values = pyo3::intern!(object.py(), "_fusile_array");
    if let Some(values) = object.get_type().getattr_opt(own_values)? {
        return to_array(&values.call1((object,))?, dtype, device);
    }
    if !object.is_instance_of::<PyUntypedArray>()
        && let Some(shared) = crate::exchange::on_gpu(object)?
    {
        return Ok(shared
            .copy()?
            .to_device(device.unwrap_or(shared.device()))?);
    }
    HostArray::new(object, dtype)?.upload(device.map_or_else(Device::preferred, Ok)?)
}

/// Each of `objects` as an array, with those from the host beside ours.
pub(crate) fn to_arrays<'a, 'py: 'a>(
    objects: impl IntoIterator<Item = &'a Bound<'py, PyAny>> + Clone,
) -> Result<Vec<Array>> {
    let device = device_among(objects.clone());
    let convert = |object| to_array(object, None, device);
    objects.into_iter().map(convert).collect()
}

/// Two objects as arrays, with one from the host beside one of ours.
pub(crate) fn to_pair<'py>(a: &Bound<'py, PyAny>, b: &Bound<'py, PyAny>) -> Result<(Array, Array)> {
    let device = device_among([a, b]);
    Ok((to_array(a, None, device)?, to_array(b, None, device)?))
}

/// The device of the first of our arrays inside nested lists and tuples.
pub(crate) fn nested_device(object: &Bound<'_, PyAny>, depth: usize) -> Result<Option<Device>> {
    if !(object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>()) {
        return Ok(ours(object).map(|x| x.array.device()));
    }
    if depth == MAX_RANK {
        raise!(
            Value,
            "an array can have at most {MAX_RANK} axes, but these lists nest deeper"
        );
    }
    // Lists that share their parts can have far more items than bytes.
    object.py().check_signals()?;
    for item in object.try_iter()? {
        if let Some(device) = nested_device(&item?, depth + 1)? {
            return Ok(Some(device));
        }
    }
    Ok(None)
}

/// An argument that is converted as `asarray` would.
pub(crate) struct ArrayLike(pub Array);

impl FromPyObject<'_, '_> for ArrayLike {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        to_array(&object, None, None).map(Self)
    }
}

impl std::ops::Deref for ArrayLike {
    type Target = Array;

    fn deref(&self) -> &Array {
        &self.0
    }
}

/// An operand, and the array that had to be made for it if any.
pub(crate) enum Value<'a> {
    Given(Operand<'a>),
    Converted(Box<Array>),
}

impl<'a> Value<'a> {
    /// Python's own numbers have no dtype. Their subclasses, such as `numpy.float64`, do.
    /// `dtype` and `device` are as in [`to_array`].
    #[inline(always)]
    pub(crate) fn new(
        object: &'a Bound<'_, PyAny>,
        dtype: Option<DType>,
        device: Option<Device>,
    ) -> Result<Self> {
        if let Some(x) = ours(object) {
            Ok(Self::Given(Operand::Array(&x.array)))
        } else if let Ok(float) = object.cast_exact::<PyFloat>() {
            Ok(Self::Given(float.value().into()))
        } else {
            Self::other(object, dtype, device)
        }
    }

    fn other(
        object: &Bound<'_, PyAny>,
        dtype: Option<DType>,
        device: Option<Device>,
    ) -> Result<Self> {
        let operand = if object.is_exact_instance_of::<PyInt>() {
            integer(object)?.into()
        } else if let Ok(flag) = object.cast_exact::<PyBool>() {
            flag.is_true().into()
        } else if let Ok(complex) = object.cast_exact::<PyComplex>() {
            Complex::new(complex.real(), complex.imag()).into()
        } else if is_numpy_scalar(object)
            && let Some(scalar) = HostArray::new(object, None)?.as_scalar()
        {
            scalar.into()
        } else {
            return Ok(Self::Converted(Box::new(to_array(object, dtype, device)?)));
        };
        Ok(Self::Given(operand))
    }

    /// A value that is about to meet `x`.
    #[inline(always)]
    pub(crate) fn beside(object: &'a Bound<'_, PyAny>, x: &Array) -> Result<Self> {
        Self::new(object, None, Some(x.device()))
    }

    /// The array that it is, or its number as one of `dtype` on `device`.
    pub(crate) fn to_array(&self, dtype: DType, device: Device) -> Result<Array> {
        Ok(match self.operand() {
            Operand::Array(x) => x.clone(),
            number => fusile::full(&[], number, (dtype, device))?,
        })
    }

    #[inline]
    pub(crate) fn operand(&self) -> Operand<'_> {
        match self {
            Self::Given(operand) => *operand,
            Self::Converted(array) => Operand::Array(array),
        }
    }
}

/// An integer too wide for any dtype can only take part as a float.
fn integer(object: &Bound<'_, PyAny>) -> PyResult<Number> {
    let narrow = object.extract::<i64>().map(i128::from);
    let whole = narrow.or_else(|_| object.extract()).map(Number::Int);
    whole.or_else(|_| object.extract().map(Number::Float))
}

/// The other side of an operator, if it is of a type that arrays know. For any other, extraction
/// fails and Python asks that object instead.
pub(crate) struct Known<'a, 'py>(pub Borrowed<'a, 'py, PyAny>);

/// The reason for `NotImplemented`, which Python never shows.
pub(crate) struct Declined;

impl From<Declined> for PyErr {
    fn from(_: Declined) -> Self {
        PyTypeError::new_err("unsupported operand")
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Known<'a, 'py> {
    type Error = Declined;

    #[inline]
    fn extract(object: Borrowed<'a, 'py, PyAny>) -> Result<Self, Declined> {
        let known = ours(&object).is_some()
            || object.is_instance_of::<PyInt>()
            || object.is_instance_of::<PyFloat>()
            || object.is_instance_of::<PyComplex>()
            || object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>()
            || object.is_instance_of::<PyRange>()
            || object.is_instance_of::<PyUntypedArray>()
            || is_numpy_scalar(&object);
        known.then_some(Self(object)).ok_or(Declined)
    }
}

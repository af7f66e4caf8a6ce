//! The native column, and choices of rows.

use std::sync::Arc;

use fusile::internal::read_only;
use fusile::{Array, Slice};
use fusile_frame::{Column, ColumnType, Object as HostObject, Rows, TimeUnit, unit_name};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::arguments::Object;
use crate::error::{Result, raise};
use crate::ndarray::PyArray;
use crate::operand::ArrayLike;

/// Row numbers to take from the columns of a table.
#[pyclass(
    frozen,
    from_py_object,
    module = "fusile._native.columns",
    name = "Rows"
)]
#[derive(Clone)]
pub(crate) struct PyRows(pub Rows);

#[pymethods]
impl PyRows {
    #[new]
    fn new(positions: ArrayLike) -> Result<Self> {
        Ok(Self(Rows::new(positions.0)?))
    }

    #[staticmethod]
    fn with_gaps(positions: ArrayLike) -> Result<Self> {
        Ok(Self(Rows::with_gaps(positions.0)?))
    }

    #[staticmethod]
    fn maybe_with_gaps(positions: ArrayLike) -> Result<Self> {
        Ok(Self(Rows::maybe_with_gaps(positions.0)?))
    }

    #[staticmethod]
    fn from_mask(mask: ArrayLike) -> Result<Self> {
        Ok(Self(Rows::from_mask(&mask)?))
    }

    #[getter]
    fn positions(&self) -> PyArray {
        self.0.positions().clone().into()
    }

    #[getter]
    fn has_gaps(&self) -> bool {
        self.0.has_gaps()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

/// Values of one logical type, or with two axes a block of such columns. It never changes.
#[pyclass(
    frozen,
    from_py_object,
    module = "fusile._native.columns",
    name = "Column"
)]
#[derive(Clone)]
pub(crate) struct PyColumn(pub Column);

/// The columns inside a list from Python.
pub(crate) fn borrowed(columns: &[PyColumn]) -> Vec<&Column> {
    columns.iter().map(|column| &column.0).collect()
}

/// The unit that NumPy calls `name`.
pub(crate) fn unit_named(name: &str) -> Result<TimeUnit> {
    use TimeUnit::*;
    let units = [Second, Millisecond, Microsecond, Nanosecond];
    match units.into_iter().find(|unit| unit_name(*unit) == name) {
        Some(unit) => Ok(unit),
        None => raise!(Value, "a unit of time is s, ms, us or ns, not {name:?}"),
    }
}

/// Frames make their labels, positions and constants there.
fn check_is_on_default_device(values: &fusile::Array) -> Result<()> {
    let (own, usual) = (values.device(), fusile::Device::preferred()?);
    if own != usual {
        raise!(
            Value,
            "frames are on the default device, {usual}, but this array is on {own}; move it with \
             to_device, or set FUSILE_DEVICE"
        );
    }
    Ok(())
}

fn wrapped(column: fusile::Result<Column>) -> Result<PyColumn> {
    Ok(PyColumn(column?))
}

#[pymethods]
impl PyColumn {
    #[new]
    #[pyo3(signature = (values, validity = None, nullable = false))]
    fn new(values: ArrayLike, validity: Option<ArrayLike>, nullable: bool) -> Result<Self> {
        check_is_on_default_device(&values)?;
        let column_type = match nullable {
            true => ColumnType::Nullable(values.dtype()),
            false => ColumnType::Number(values.dtype()),
        };
        wrapped(Column::new(column_type, values.0, validity.map(|x| x.0)))
    }

    #[staticmethod]
    #[pyo3(signature = (ticks, unit, zone = None))]
    fn timestamps(ticks: ArrayLike, unit: &str, zone: Option<&str>) -> Result<Self> {
        let column_type = ColumnType::Timestamp(unit_named(unit)?, zone.map(Arc::from));
        wrapped(Column::new(column_type, ticks.0, None))
    }

    #[staticmethod]
    fn durations(ticks: ArrayLike, unit: &str) -> Result<Self> {
        let column_type = ColumnType::Duration(unit_named(unit)?);
        wrapped(Column::new(column_type, ticks.0, None))
    }

    #[staticmethod]
    fn dates(days: ArrayLike) -> Result<Self> {
        wrapped(Column::new(ColumnType::Date, days.0, None))
    }

    #[staticmethod]
    fn from_codes(codes: ArrayLike, labels: Self, ordered: bool) -> Result<Self> {
        wrapped(Column::from_codes(codes.0, labels.0, ordered))
    }

    /// A text column, in which anything but a string is missing.
    #[staticmethod]
    fn from_words(items: Vec<Object<'_>>) -> Result<Self> {
        let strings = items.iter().map(|item| item.cast::<PyString>().ok());
        let words = strings.map(|word| word.map(|word| word.to_str()).transpose());
        wrapped(Column::from_words(words.collect::<PyResult<Vec<_>>>()?))
    }

    #[staticmethod]
    fn from_objects(items: Vec<Py<PyAny>>, validity: ArrayLike) -> Result<Self> {
        let codes: Vec<i32> = (0..).take(items.len()).collect();
        let codes = Array::from_slice(&codes, &[codes.len()])?;
        let items = items.into_iter().map(|item| Arc::new(item) as HostObject);
        let column_type = ColumnType::Object(items.collect());
        wrapped(Column::new(column_type, codes, Some(validity.0)))
    }

    #[staticmethod]
    fn concat(columns: Vec<Self>) -> Result<Self> {
        wrapped(Column::concat(&borrowed(&columns)))
    }

    #[staticmethod]
    fn stack(columns: Vec<Self>) -> Result<Self> {
        wrapped(Column::stack(&borrowed(&columns)))
    }

    #[staticmethod]
    fn unify(columns: Vec<Self>) -> Result<Vec<Self>> {
        let unified = Column::unify(&borrowed(&columns))?;
        Ok(unified.into_iter().map(Self).collect())
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.0.column_type() {
            ColumnType::Number(_) => "number",
            ColumnType::Nullable(_) => "nullable",
            ColumnType::Timestamp(..) => "timestamp",
            ColumnType::Duration(_) => "duration",
            ColumnType::Date => "date",
            ColumnType::Text(_) => "text",
            ColumnType::Category(_) => "category",
            ColumnType::Carried(_) => "carried",
            ColumnType::Object(_) => "object",
        }
    }

    #[getter]
    fn type_name(&self) -> String {
        self.0.column_type().to_string()
    }

    #[getter]
    fn storage<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let dtype = crate::dtype::to_numpy(py, self.0.column_type().storage())?;
        Ok(dtype.clone().into_any())
    }

    #[getter]
    fn unit(&self) -> Option<&'static str> {
        match self.0.column_type() {
            ColumnType::Timestamp(unit, _) | ColumnType::Duration(unit) => Some(unit_name(*unit)),
            _ => None,
        }
    }

    #[getter]
    fn zone(&self) -> Option<&str> {
        match self.0.column_type() {
            ColumnType::Timestamp(_, zone) => zone.as_deref(),
            _ => None,
        }
    }

    #[getter]
    fn categories(&self) -> Result<Self> {
        match self.0.column_type() {
            ColumnType::Category(categories) => Ok(Self(categories.labels.clone())),
            other => raise!(Type, "a column of {other} has no categories"),
        }
    }

    #[getter]
    fn ordered(&self) -> bool {
        matches!(self.0.column_type(), ColumnType::Category(categories) if categories.ordered)
    }

    #[getter]
    fn width(&self) -> Option<usize> {
        self.0.width()
    }

    #[getter]
    fn has_validity(&self) -> bool {
        self.0.has_validity()
    }

    #[getter]
    fn may_be_missing(&self) -> bool {
        self.0.may_be_missing()
    }

    #[getter]
    fn values(&self) -> Result<PyArray> {
        Ok(self.0.values()?.into())
    }

    #[getter]
    fn validity(&self) -> Result<Option<PyArray>> {
        Ok(self.0.parts()?.1.map(PyArray::from))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }

    fn has_type_of(&self, other: Self) -> bool {
        self.0.column_type() == other.0.column_type()
    }

    /// The words or objects of a column, with `missing` where there is no code.
    fn items<'py>(&self, missing: Object<'py>) -> Result<Bound<'py, PyList>> {
        let (py, codes) = (missing.py(), self.0.values()?.to_vec::<i32>()?);
        let item = |code: i32| match self.0.column_type() {
            ColumnType::Text(words) => Some(PyString::new(py, words.word(code)?).into_any()),
            ColumnType::Object(items) => {
                let item = items.get(usize::try_from(code).ok()?)?;
                Some(item.downcast_ref::<Py<PyAny>>()?.bind(py).clone())
            }
            _ => None,
        };
        // Rows share their words, unless there are too few rows to pay for the table.
        let count = self.0.column_type().code_count().unwrap_or(0);
        let mut made = vec![None; if count <= codes.len() { count } else { 0 }];
        let items = codes.iter().map(|&code| {
            let found = match made.get_mut(code as usize) {
                Some(slot) => slot.get_or_insert_with(|| item(code)).clone(),
                None => item(code),
            };
            found.unwrap_or_else(|| missing.clone())
        });
        Ok(PyList::new(py, items)?)
    }

    fn numbers(&self) -> Result<PyArray> {
        Ok(read_only(self.0.numbers()?).into())
    }

    fn is_missing(&self) -> Result<PyArray> {
        Ok(self.0.is_missing()?.into())
    }

    fn order_key(&self) -> Result<PyArray> {
        Ok(self.0.order_key()?.into())
    }

    #[pyo3(signature = (values, validity = None))]
    fn with_values(&self, values: ArrayLike, validity: Option<ArrayLike>) -> Result<Self> {
        wrapped(self.0.with_values(values.0, validity.map(|x| x.0)))
    }

    fn keep_where(&self, keep: ArrayLike) -> Result<Self> {
        wrapped(self.0.keep_where(&keep))
    }

    fn missing_like(&self, shape: Vec<usize>) -> Result<Self> {
        Ok(Self(self.0.missing_like(&shape)?))
    }

    fn cast_like(&self, other: Self) -> Result<Self> {
        wrapped(self.0.cast(other.0.column_type()))
    }

    fn decoded(&self) -> Result<Self> {
        wrapped(self.0.decoded())
    }

    fn take(&self, rows: PyRows) -> Result<Self> {
        wrapped(self.0.take(&rows.0))
    }

    #[pyo3(signature = (start, stop, step = 1))]
    fn slice(&self, start: Option<isize>, stop: Option<isize>, step: isize) -> Result<Self> {
        wrapped(self.0.slice(Slice { start, stop, step }))
    }

    fn column(&self, position: isize) -> Result<Self> {
        wrapped(self.0.columns(position))
    }

    fn column_range(&self, start: isize, stop: isize) -> Result<Self> {
        wrapped(self.0.columns(start..stop))
    }

    fn pick_columns(&self, positions: Vec<i64>) -> Result<Self> {
        wrapped(self.0.pick_columns(&positions))
    }

    fn split(&self) -> Result<Vec<Self>> {
        Ok(self.0.split()?.into_iter().map(Self).collect())
    }

    fn transpose(&self) -> Result<Self> {
        wrapped(self.0.transpose())
    }

    fn reshape(&self, shape: Vec<isize>) -> Result<Self> {
        wrapped(self.0.rearranged(|x| x.reshape(&shape)))
    }

    fn broadcast_to(&self, shape: Vec<usize>) -> Result<Self> {
        wrapped(self.0.broadcast_to(&shape))
    }
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyColumn>()?;
    module.add_class::<PyRows>()
}

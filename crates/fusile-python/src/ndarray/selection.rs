//! `x[mask]` whose count has not been read.
//!
//! An array always knows its shape, so this is a class of its own that stands in for one. It does
//! arithmetic with single values, reductions and writing back under the same mask without the
//! count. For anything else it becomes an array, once, and passes every call on to that.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use fusile::Operand;
use fusile::internal::{Masked, Ufunc};
use numpy::PyArrayDescr;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyDict, PyFloat, PyInt, PyString, PyTuple, PyType};

use super::{Method, PyArray};
use crate::arguments::Object;
use crate::error::{Failure, Result};
use crate::host::is_numpy_scalar;
use crate::operand::Value;
use crate::{dtype, ufunc};

/// The reductions that need no count.
pub(crate) const REDUCTIONS: [&str; 5] = ["sum", "prod", "mean", "any", "all"];

/// Python's arithmetic operators, each of which has a reflected and an in-place form.
const ARITHMETIC: [(&str, Ufunc); 12] = [
    ("add", Ufunc::Add),
    ("sub", Ufunc::Subtract),
    ("mul", Ufunc::Multiply),
    ("truediv", Ufunc::Divide),
    ("floordiv", Ufunc::FloorDivide),
    ("mod", Ufunc::Remainder),
    ("pow", Ufunc::Power),
    ("and", Ufunc::BitwiseAnd),
    ("or", Ufunc::BitwiseOr),
    ("xor", Ufunc::BitwiseXor),
    ("lshift", Ufunc::LeftShift),
    ("rshift", Ufunc::RightShift),
];

const OTHER_OPERATORS: [(&str, Ufunc); 10] = [
    ("neg", Ufunc::Negative),
    ("pos", Ufunc::Positive),
    ("abs", Ufunc::Absolute),
    ("invert", Ufunc::Invert),
    ("lt", Ufunc::Less),
    ("le", Ufunc::LessEqual),
    ("eq", Ufunc::Equal),
    ("ne", Ufunc::NotEqual),
    ("gt", Ufunc::Greater),
    ("ge", Ufunc::GreaterEqual),
];

/// The elements that a mask chooses. It is an `ndarray` whose length is found when first needed.
#[pyclass(frozen, weakref, module = "fusile._core")]
pub(crate) struct Selection {
    state: Mutex<State>,
    array: OnceLock<Py<PyArray>>,
}

#[derive(Default)]
struct State {
    /// Nothing, once it has become an array.
    masked: Option<Masked>,
    /// Why it could not become one, where that could not be raised at once.
    failure: Option<Failure>,
}

impl Selection {
    pub(crate) fn object(py: Python<'_>, masked: Masked) -> Result<Object<'_>> {
        let state = Mutex::new(State {
            masked: Some(masked),
            failure: None,
        });
        Ok(Bound::new(
            py,
            Self {
                state,
                array: OnceLock::new(),
            },
        )?
        .into_any())
    }

    /// What `object` stands for, if it is a selection that has not become an array.
    #[inline]
    pub(crate) fn pending(object: &Object<'_>) -> Option<Masked> {
        object
            .cast_exact::<Self>()
            .ok()?
            .get()
            .state()
            .masked
            .clone()
    }

    /// The array that `object` stands for, if it is a selection. A failure is raised by the next
    /// use, which whatever treats it as a foreign object will make.
    pub(crate) fn array_of<'a>(object: &'a Object<'_>) -> Option<&'a PyArray> {
        let selection = object.cast_exact::<Self>().ok()?.get();
        let array = selection.array(object.py());
        array
            .map_err(|failure| selection.state().failure = Some(failure))
            .ok()
            .map(Py::get)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the count, the first time.
    pub(crate) fn array(&self, py: Python<'_>) -> Result<&Py<PyArray>> {
        let (masked, failure) = {
            let mut state = self.state();
            (state.masked.clone(), state.failure.take())
        };
        failure.map_or(Ok(()), Err)?;
        let Some(masked) = masked else {
            return Ok(self.array.wait());
        };
        let array = Py::new(py, PyArray::from(masked.compact()?))?;
        let array = self.array.get_or_init(|| array);
        self.state().masked = None;
        Ok(array)
    }
}

#[pymethods]
impl Selection {
    #[getter]
    fn __class__<'py>(&self, py: Python<'py>) -> Bound<'py, PyType> {
        py.get_type::<PyArray>()
    }

    #[getter]
    fn dtype<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, PyArrayDescr>> {
        let dtype = match Self::pending(slf) {
            Some(masked) => masked.values().dtype(),
            None => slf.get().array(slf.py())?.get().array.dtype(),
        };
        dtype::to_numpy(slf.py(), dtype).cloned()
    }

    #[getter]
    fn ndim(slf: &Bound<'_, Self>) -> Result<usize> {
        Ok(match Self::pending(slf) {
            Some(masked) => masked.ndim(),
            None => slf.get().array(slf.py())?.get().array.ndim(),
        })
    }

    #[pyo3(signature = (ufunc, method, *inputs, **kwargs))]
    fn __array_ufunc__<'py>(
        &self,
        ufunc: &Object<'py>,
        method: &str,
        inputs: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        ufunc::answer_numpy(ufunc, method, inputs, kwargs)
    }

    fn __getattr__<'py>(&self, name: &Bound<'py, PyString>) -> Result<Object<'py>> {
        Ok(self.array(name.py())?.bind(name.py()).getattr(name)?)
    }

    fn __setattr__(&self, name: &Bound<'_, PyString>, value: &Object<'_>) -> Result<()> {
        Ok(self
            .array(name.py())?
            .bind(name.py())
            .setattr(name, value)?)
    }
}

/// `ufunc` of `inputs` as a selection, if they are single values and selections under one mask.
/// One made `in_place` keeps the dtype of the first input.
pub(crate) fn deferred_call(
    ufunc: Ufunc,
    inputs: &[Object<'_>],
    in_place: bool,
) -> Result<Option<Masked>> {
    let selections: Vec<_> = inputs.iter().map(Selection::pending).collect();
    let Some(first) = selections
        .iter()
        .flatten()
        .next()
        .filter(|_| inputs.len() == ufunc.inputs())
    else {
        return Ok(None);
    };
    let mut values = Vec::new();
    for (input, selection) in inputs.iter().zip(&selections) {
        values.push(match selection {
            Some(other) if std::ptr::eq(other, first) || other.pairs_with(first) => {
                Value::Given(Operand::Array(other.values()))
            }
            None if is_single(input) => Value::beside(input, first.values())?,
            _ => return Ok(None),
        });
    }
    let operands: Vec<_> = values.iter().map(Value::operand).collect();
    Ok(Some(match in_place {
        true => first.call_in_place(ufunc, &operands)?,
        false => first.call(ufunc, &operands)?,
    }))
}

fn is_single(object: &Object<'_>) -> bool {
    object.is_instance_of::<PyInt>()
        || object.is_instance_of::<PyFloat>()
        || object.is_instance_of::<PyComplex>()
        || is_numpy_scalar(object)
        || object
            .cast_exact::<PyArray>()
            .is_ok_and(|x| x.get().array.ndim() == 0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    Reflected,
    InPlace,
}

/// One of an array's special methods, for a selection.
#[pyclass(frozen, module = "fusile._core")]
struct Special {
    name: String,
    operator: Option<(Ufunc, Form)>,
}

#[pymethods]
impl Special {
    #[pyo3(signature = (selection, /, *args, **kwargs))]
    fn __call__<'py>(
        &self,
        selection: &Bound<'py, Selection>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (py, own) = (selection.py(), selection.clone().into_any());
        if let (Some((ufunc, form)), Some(_)) = (self.operator, Selection::pending(selection)) {
            let mut inputs: Vec<_> = std::iter::once(own.clone()).chain(args).collect();
            if form == Form::Reflected {
                inputs.reverse();
            }
            match deferred_call(ufunc, &inputs, form == Form::InPlace)? {
                Some(masked) if form == Form::InPlace => {
                    selection.get().state().masked = Some(masked);
                    return Ok(own);
                }
                Some(masked) => return Selection::object(py, masked),
                None => {}
            }
        }
        let array = selection.get().array(py)?.bind(py);
        let result = array.call_method(&self.name, args, kwargs)?;
        Ok(if result.is(array) { own } else { result })
    }
}

/// The array class must be complete, and the functions in `module`.
pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Selection>()?;
    let py = module.py();
    let (class, object) = (py.get_type::<Selection>(), py.get_type::<PyAny>());
    let add = |name: String, operator| {
        let special = Py::new(
            py,
            Special {
                name: name.clone(),
                operator,
            },
        )?;
        class.setattr(name, Method(special.into_any()))
    };
    let arrays = py.get_type::<PyArray>();
    for name in arrays.dir()? {
        let (method, text) = (arrays.getattr(name.cast::<PyString>()?)?, name.to_string());
        let is_inherited = object
            .getattr(&text)
            .is_ok_and(|plain| plain.eq(&method).unwrap_or(false));
        let is_own = matches!(
            &*text,
            "__class__"
                | "__array_ufunc__"
                | "__new__"
                | "__init_subclass__"
                | "__subclasshook__"
                | "__getattribute__"
        );
        if text.starts_with("__") && method.is_callable() && !is_inherited && !is_own {
            add(text, None)?;
        }
    }
    for (name, ufunc) in ARITHMETIC {
        for (prefix, form) in [
            ("", Form::Plain),
            ("r", Form::Reflected),
            ("i", Form::InPlace),
        ] {
            add(format!("__{prefix}{name}__"), Some((ufunc, form)))?;
        }
    }
    for (name, ufunc) in OTHER_OPERATORS {
        add(format!("__{name}__"), Some((ufunc, Form::Plain)))?;
    }
    REDUCTIONS
        .iter()
        .try_for_each(|&name| class.setattr(name, Method(module.getattr(name)?.unbind())))
}

//! Reductions.

use fusile::{Array, Reduction};
use pyo3::prelude::*;

use crate::arguments::{self, Integers, Object, deliver};
use crate::dtype::{DTypeLike, asked};
use crate::error::{Result, raise};
use crate::operand::{ArrayLike, Value};

super::exports!(sum prod min max any all mean variance deviation argmin argmax ptp count_nonzero);

/// An optional argument.
type Given<'py> = Option<Object<'py>>;

/// The keywords that reductions share.
#[derive(Default)]
struct Keywords<'py> {
    axis: Option<Integers>,
    dtype: Option<DTypeLike>,
    out: Given<'py>,
    keepdims: bool,
    initial: Given<'py>,
    r#where: Given<'py>,
}

impl<'py> Keywords<'py> {
    fn reduce(
        self,
        py: Python<'py>,
        name: &str,
        x: &Array,
        reduce: &dyn Fn(Reduction<'_>) -> fusile::Result<Array>,
    ) -> Result<Object<'py>> {
        let mask = arguments::mask(self.r#where.as_ref(), x)?;
        let initial = self
            .initial
            .as_ref()
            .map(|value| Value::beside(value, x))
            .transpose()?;
        let mut reduction = over(self.axis, self.keepdims).dtype(asked(self.dtype));
        if let Some(mask) = &mask {
            reduction = reduction.mask(mask);
        }
        if let Some(initial) = &initial {
            reduction = reduction.initial(initial.operand());
        }
        deliver(py, name, reduce(reduction)?, self.out.as_ref(), "unsafe")
    }
}

/// The reduction over `axis`, or over all axes.
pub(super) fn over(axis: Option<Integers>, keepdims: bool) -> Reduction<'static> {
    let axes = axis.map(|axes| Reduction::over(&axes.0[..]));
    axes.unwrap_or_default().keepdims(keepdims)
}

/// Defines reductions that share the keywords after `axis`: their defaults, then their types.
macro_rules! reductions {
    (@one $(#[$doc:meta])* $name:ident ($($defaults:tt)*) ($($keyword:ident: $kind:ty),*)) => {
        $(#[$doc])*
        #[pyfunction(signature = (a, axis = None, $($defaults)*))]
        #[allow(clippy::needless_update)]
        fn $name<'py>(
            py: Python<'py>,
            a: ArrayLike,
            axis: Option<Integers>,
            $($keyword: $kind),*
        ) -> Result<Object<'py>> {
            let keywords = Keywords { axis, $($keyword,)* ..Keywords::default() };
            keywords.reduce(py, stringify!($name), &a, &|over| a.$name(over))
        }
    };
    ($defaults:tt $types:tt $($(#[$doc:meta])* $name:ident,)*) => {
        $(reductions!(@one $(#[$doc])* $name $defaults $types);)*
    };
}

reductions! {
    (dtype = None, out = None, keepdims = false, initial = None, r#where = None)
    (dtype: Option<DTypeLike>, out: Given<'py>, keepdims: bool, initial: Given<'py>, r#where: Given<'py>)
    /// The sum over the given axes, like `numpy.sum`.
    sum,
    /// The product over the given axes, like `numpy.prod`.
    prod,
}

reductions! {
    (out = None, keepdims = false, initial = None, r#where = None)
    (out: Given<'py>, keepdims: bool, initial: Given<'py>, r#where: Given<'py>)
    /// The least element over the given axes, like `numpy.min`.
    min,
    /// The greatest element over the given axes, like `numpy.max`.
    max,
}

reductions! {
    (out = None, keepdims = false, *, r#where = None)
    (out: Given<'py>, keepdims: bool, r#where: Given<'py>)
    /// Whether any element over the given axes is not zero, like `numpy.any`.
    any,
    /// Whether no element over the given axes is zero, like `numpy.all`.
    all,
}

reductions! {
    (dtype = None, out = None, keepdims = false, *, r#where = None)
    (dtype: Option<DTypeLike>, out: Given<'py>, keepdims: bool, r#where: Given<'py>)
    /// The mean over the given axes, like `numpy.mean`.
    mean,
}

reductions! {
    (out = None, keepdims = false)
    (out: Given<'py>, keepdims: bool)
    /// The position of the first least element, like `numpy.argmin`.
    argmin,
    /// The position of the first greatest element, like `numpy.argmax`.
    argmax,
    /// The greatest element minus the least, like `numpy.ptp`.
    ptp,
}

reductions! {
    (*, keepdims = false)
    (keepdims: bool)
    /// How many elements over the given axes are not zero.
    count_nonzero,
}

/// Defines a measure of spread. `correction` is the Array API's name for `ddof`.
macro_rules! spread {
    ($function:ident, $method:ident, $name:tt, $doc:literal) => {
        #[doc = $doc]
        #[pyfunction(name = $name, signature = (
                            a, axis = None, dtype = None, out = None, ddof = 0.0, keepdims = false,
                            *, r#where = None, correction = None
                        ))]
        fn $function<'py>(
            py: Python<'py>,
            a: ArrayLike,
            axis: Option<Integers>,
            dtype: Option<DTypeLike>,
            out: Given<'py>,
            ddof: f64,
            keepdims: bool,
            r#where: Given<'py>,
            correction: Option<f64>,
        ) -> Result<Object<'py>> {
            if ddof != 0.0 && correction.is_some() {
                raise!(Value, "{}: give ddof or correction, not both", $name);
            }
            let keywords = Keywords {
                axis,
                dtype,
                out,
                keepdims,
                initial: None,
                r#where,
            };
            keywords.reduce(py, $name, &a, &|over| {
                a.$method(over, correction.unwrap_or(ddof))
            })
        }
    };
}

spread!(
    variance,
    var,
    "var",
    "The variance over the given axes, like `numpy.var`."
);
spread!(
    deviation,
    std,
    "std",
    "The standard deviation over the given axes, like `numpy.std`."
);

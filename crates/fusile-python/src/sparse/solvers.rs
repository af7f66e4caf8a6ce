//! The solvers, on operators and callbacks that are Python's.

use std::cell::Cell;

use fusile::internal::error;
use fusile::{Array, DType};
use fusile_sparse::linalg::{self, Operator, Options, Solution, Status};
use pyo3::prelude::*;

use crate::arguments::Object;
use crate::dtype::DTypeLike;
use crate::error::{Failure, Result};
use crate::ndarray::PyArray;
use crate::operand::{ArrayLike, to_array};

/// A shape, a dtype, and a function that multiplies a vector.
type OperatorParts<'py> = (Vec<usize>, DTypeLike, Object<'py>);

/// Carries an exception from the user's code past the solver, which only knows fusile's errors.
#[derive(Default)]
struct Raised(Cell<Option<Failure>>);

impl Raised {
    fn keep<T>(&self, call: impl FnOnce() -> Result<T>) -> fusile::Result<T> {
        call().map_err(|failure| {
            self.0.set(Some(failure));
            error!(Internal, "Python code raised an exception inside a solver")
        })
    }
}

fn call_on<'py>(function: &Object<'py>, x: &Array) -> Result<Object<'py>> {
    // A native function would not notice Ctrl-C.
    function.py().check_signals()?;
    Ok(function.call1((PyArray::from(x.clone()),))?)
}

struct PyOperator<'a, 'py>(OperatorParts<'py>, &'a Raised);

impl Operator for PyOperator<'_, '_> {
    fn shape(&self) -> Vec<usize> {
        let Self((shape, ..), _) = self;
        shape.clone()
    }

    fn dtype(&self) -> DType {
        let Self((_, DTypeLike(dtype), _), _) = self;
        *dtype
    }

    fn matvec(&self, x: &Array) -> fusile::Result<Array> {
        let Self((.., product), raised) = self;
        raised.keep(|| to_array(&call_on(product, x)?, None, Some(x.device())))
    }
}

/// SciPy's `info`.
fn info(solution: &Solution) -> i64 {
    match solution.status {
        Status::Converged => 0,
        Status::OutOfRounds => solution.rounds.max(1) as i64,
        Status::PreconditionerNotPositiveDefinite => -10,
        Status::MatrixNotPositiveDefinite => -11,
        _ => -12,
    }
}

/// Gives `x`, `info`, the true residual and the tolerance.
#[pyfunction]
pub(super) fn cg(
    matrix: OperatorParts<'_>,
    b: ArrayLike,
    x0: Option<ArrayLike>,
    rtol_and_atol: (f64, f64),
    maxiter: Option<usize>,
    preconditioner: Option<OperatorParts<'_>>,
    callback: Option<Object<'_>>,
) -> Result<(PyArray, i64, f64, f64)> {
    let raised = &Raised::default();
    let preconditioner = preconditioner.map(|parts| PyOperator(parts, raised));
    let callback =
        callback.map(|callback| move |x: &Array| raised.keep(|| call_on(&callback, x).map(drop)));

    let mut options = Options::default()
        .rtol(rtol_and_atol.0)
        .atol(rtol_and_atol.1);
    options = x0.as_ref().map_or(options, |x0| options.x0(x0));
    options = maxiter.map_or(options, |maxiter| options.maxiter(maxiter));
    options = preconditioner
        .as_ref()
        .map_or(options, |inverse| options.preconditioner(inverse));
    options = callback
        .as_ref()
        .map_or(options, |callback| options.callback(callback));

    let solution = linalg::cg(&PyOperator(matrix, raised), &b, options)
        .map_err(|cause| raised.0.take().unwrap_or_else(|| cause.into()))?;
    let code = info(&solution);
    Ok((
        solution.x.into(),
        code,
        solution.residual,
        solution.tolerance,
    ))
}

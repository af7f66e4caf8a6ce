"""``lobpcg``: SciPy's signature and warnings."""

import warnings
from typing import Any

from fusile import _core
from fusile._core import Operator, asarray
from fusile.sparse.linalg._adapter import adapt, device_among
from fusile.sparse.linalg._eigen import whole_number
from fusile.sparse.linalg._operators import LinearOperator


def lobpcg(
    A: Any,
    X: Any,
    B: Any = None,
    M: Any = None,
    Y: Any = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """The largest or smallest eigenpairs of ``A @ x = w * B @ x``, one for each column of ``X``.

    ``A`` is Hermitian, and ``B`` positive definite too. They and the preconditioner ``M`` may be
    matrices, operators, or functions of a block of vectors. ``X`` is the first guess, and the
    eigenvectors are kept ``B``-orthogonal to the columns of ``Y``.

    Returns the values, most wanted first, the vectors, and any histories that were asked for.
    If a residual's norm is still above ``tol`` after ``maxiter`` rounds, by default 20, it warns
    and gives its best round. ``verbosityLevel`` prints the histories at the end.
    """
    if X is None:
        raise ValueError("lobpcg: X, the first guess, cannot be None")
    X = asarray(X, device=device_among(A, X, B, Y))
    if X.ndim != 2:
        raise ValueError(f"lobpcg: X must have two axes, not shape {X.shape}")

    def operator(matrix: Any) -> Operator:
        if callable(matrix) and not hasattr(matrix, "shape"):
            matrix = LinearOperator((len(X), len(X)), None, matmat=matrix, dtype=X.dtype)  # type: ignore[call-arg, arg-type, misc]
        return adapt(matrix, X.device, X)

    rounds = None if maxiter is None else whole_number("lobpcg", "maxiter", maxiter)
    values, vectors, value_history, residual_history, tolerance = _core.lobpcg(
        operator(A),
        X,
        None if B is None else operator(B),
        None if M is None else operator(M),
        None if Y is None else asarray(Y, device=X.device),
        (tol, rounds, bool(largest), restartControl),
    )
    if verbosityLevel:
        for number, (found, norms) in enumerate(zip(value_history, residual_history, strict=True)):
            print(f"iteration {number}: eigenvalues {found}, residual norms {norms}")
    if max(residual_history[-1]) > tolerance:
        warnings.warn(
            f"lobpcg: Exited with a residual of {max(residual_history[-1]):.3g}, not reaching the "
            f"requested tolerance {tolerance:.3g}; raise maxiter, or pass a preconditioner",
            UserWarning,
            stacklevel=2,
        )
    asked = [(retLambdaHistory, value_history), (retResidualNormsHistory, residual_history)]
    histories = [
        list(asarray(history, values.dtype, device=X.device).squeeze(1 if len(values) == 1 else ()))
        for is_asked, history in asked
        if is_asked
    ]
    return values, vectors, *histories

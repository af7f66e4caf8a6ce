"""Iterative solvers that follow ``scipy.sparse.linalg``."""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from fusile import _core
from fusile._core import asarray, ndarray
from fusile.sparse._arrays import csr_array, sparray
from fusile.sparse._inputs import is_scipy_sparse

__all__ = ["cg"]

# A true residual this many times the tolerance is worth a warning.
_FAR_ABOVE = 10


def _as_operator(matrix: Any, b: ndarray) -> tuple[tuple[int, ...], Any, Callable[[ndarray], Any]]:
    """A matrix's shape, its dtype, and its product with a vector."""
    if isinstance(matrix, sparray) or is_scipy_sparse(matrix):
        matrix = csr_array(matrix, device=None if isinstance(matrix, sparray) else b.device)
    elif isinstance(matrix, np.ndarray | list | tuple):
        matrix = asarray(matrix, device=b.device)
    product = getattr(matrix, "matvec", None) or getattr(matrix, "__matmul__", None)
    if product is None:
        raise TypeError(
            f"a solver needs a matrix, or an object with matvec or @, not {type(matrix).__name__}"
        )
    shape, dtype = getattr(matrix, "shape", b.shape[:1] * 2), getattr(matrix, "dtype", None)
    return tuple(shape), b.dtype if dtype is None else dtype, product


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[ndarray], object] | None = None,
) -> tuple[ndarray, int]:
    """Solve ``A @ x = b`` by conjugate gradient, for a Hermitian positive definite ``A``.

    ``A`` and the preconditioner ``M`` may each be dense, sparse, or any object with ``matvec`` or
    ``@``, from fusile, NumPy or SciPy. It stops once ``norm(b - A @ x)`` is at most
    ``max(rtol * norm(b), atol)``, or after ``maxiter`` rounds (by default ten for each unknown).
    ``callback(x)`` runs after each round, which makes the host wait for each.

    Returns ``x`` and ``info``: 0 if it converged, the number of rounds if it ran out of them,
    -10 if ``M`` is not positive definite, -11 if ``A`` is not, and -12 on a NaN or an infinity.
    If it converged but rounding left the true residual far above the tolerance, it warns.
    """
    on_device = isinstance(A, ndarray | sparray) and not isinstance(b, ndarray)
    b = asarray(b, device=A.device if on_device else None)
    if maxiter is not None and operator.index(maxiter) < 0:
        raise ValueError(f"cg: maxiter must be zero or more, not {maxiter}")
    inverse = None if M is None else _as_operator(M, b)
    if isinstance(x0, str) and x0 == "Mb":
        x0 = b if inverse is None else inverse[2](b.ravel())
    x0 = None if x0 is None else asarray(x0, device=b.device)
    x, info, residual, tolerance = _core.cg(
        _as_operator(A, b), b, x0, (rtol, atol), maxiter, inverse, callback
    )
    if info == 0 and residual > _FAR_ABOVE * tolerance:
        warnings.warn(
            f"cg converged, but rounding leaves the true residual at {residual:.3g}, against a "
            f"tolerance of {tolerance:.3g}; use a wider dtype, a preconditioner or a larger rtol",
            RuntimeWarning,
            stacklevel=2,
        )
    return x, info

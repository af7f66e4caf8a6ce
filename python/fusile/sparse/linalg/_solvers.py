"""Iterative solvers of square systems."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fusile import _core
from fusile._core import asarray, ndarray
from fusile.sparse.linalg._adapter import adapt, device_among
from fusile.sparse.linalg._checks import as_count, warn_if_far_above

if TYPE_CHECKING:
    from fusile._core import _Solution, _System

_Callback = Callable[[Any], object] | None


def _system(
    name: str,
    matrix: Any,
    b: Any,
    x0: Any,
    tolerances: tuple[float, float],
    maxiter: int | None,
    preconditioner: Any,
    callback: _Callback,
) -> "_System":
    b = asarray(b, device=device_among(b, matrix, x0))
    inverse = None if preconditioner is None else adapt(preconditioner, b.device, b)
    if isinstance(x0, str) and x0 == "Mb":
        fits = inverse is not None and inverse.shape[1] == b.size
        x0 = inverse.product(b.ravel(), False) if inverse and fits else b
    x0 = None if x0 is None else asarray(x0, device=b.device)
    maxiter = as_count(name, "maxiter", maxiter)
    return adapt(matrix, b.device, b), b, x0, tolerances, maxiter, inverse, callback


def _answer(name: str, solution: "_Solution") -> tuple[ndarray, int]:
    x, info, _, residual, tolerance = solution
    if info == 0:
        warn_if_far_above(name, residual, tolerance)
    return x, info


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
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
    return _answer("cg", _core.cg(_system("cg", A, b, x0, (rtol, atol), maxiter, M, callback)))


def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
) -> tuple[ndarray, int]:
    """Solve ``A @ x = b`` for any square ``A``, by the stabilised biconjugate gradient method.

    The arguments and results are those of `cg`, but -10 and -11 are breakdowns of the method.
    """
    system = _system("bicgstab", A, b, x0, (rtol, atol), maxiter, M, callback)
    return _answer("bicgstab", _core.bicgstab(system))


def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
    show: bool = False,
    check: bool = False,
) -> tuple[ndarray, int]:
    """Solve ``(A - shift * I) @ x = b`` for a Hermitian ``A``, which may be indefinite.

    As in SciPy, it stops once the residual is at most ``rtol * norm(A) * norm(x)``, or at a
    least-squares solution, and ``maxiter`` is by default five for each unknown. ``check`` first
    tries whether ``A`` and ``M`` are Hermitian, and ``show`` prints how it ended. An ``M`` that is
    not positive definite raises ``ValueError``. The rest is as for `cg`.
    """
    system = _system("minres", A, b, x0, (rtol, 0.0), maxiter, M, callback)
    solution = _, info, rounds, residual, tolerance = _core.minres(system, shift, bool(check))
    if info == -10:
        raise ValueError("minres: indefinite preconditioner; M must be positive definite")
    if show:
        print(f"minres: info {info} after {rounds} rounds, {residual=:.3e}, {tolerance=:.3e}")
    return _answer("minres", solution)


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
    callback_type: str | None = None,
) -> tuple[ndarray, int]:
    """Solve ``A @ x = b`` for any square ``A``, in cycles of ``restart`` steps (by default 20).

    ``maxiter`` counts cycles. With ``callback_type="x"`` the callback gets ``x`` after each cycle;
    with ``"pr_norm"``, the norm of the preconditioned residual over that of ``b`` for each step.
    ``"legacy"`` is as ``"pr_norm"``, but makes ``maxiter`` count steps. The rest is as for `cg`.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(
            f"gmres: callback_type must be 'x', 'pr_norm' or 'legacy', not {callback_type!r}"
        )
    if callback is not None and callback_type is None:
        message = "gmres: give callback_type with a callback; without it, 'legacy' is assumed"
        warnings.warn(message, DeprecationWarning, stacklevel=2)
    each_cycle, each_step = (callback, None) if callback_type == "x" else (None, callback)
    counts_steps = callback is not None and callback_type in (None, "legacy")
    length = as_count("gmres", "restart", restart)
    system = _system("gmres", A, b, x0, (rtol, atol), maxiter, M, each_cycle)
    solution = _core.gmres(system, 20 if length is None else length, counts_steps, each_step)
    return _answer("gmres", solution)

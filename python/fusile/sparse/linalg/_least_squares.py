"""Iterative solvers of least-squares problems."""

from typing import TYPE_CHECKING, Any

from fusile import _core
from fusile._core import asarray, ndarray, zeros
from fusile.sparse.linalg._adapter import adapt, device_among
from fusile.sparse.linalg._checks import as_count, warn_if_far_above

if TYPE_CHECKING:
    from fusile._core import _Fit, _Problem

_SOLVED = 1


def _problem(
    matrix: Any, b: Any, x0: Any, settings: tuple[float, float, float, float], maxiter: int | None
) -> "_Problem":
    b = asarray(b, device=device_among(b, matrix, x0))
    if b.size == max(b.shape, default=1):
        b = b.ravel()
    x0 = None if x0 is None else asarray(x0, device=b.device)
    return adapt(matrix, b.device, b), b, x0, settings, maxiter


def _answer(name: str, fit: "_Fit", show: bool) -> "_Fit":
    x, istop, rounds, figures = fit
    residual, tolerance = figures[:2]
    if show:
        print(f"{name}: istop {istop} after {rounds} rounds, {residual=:.3e}, {tolerance=:.3e}")
    if istop == _SOLVED:
        warn_if_far_above(name, residual, tolerance)
    return _widened(x), istop, rounds, figures


def _widened(x: ndarray) -> ndarray:
    """SciPy's results have double precision, whatever they were computed in."""
    try:
        return x.astype("complex128" if x.dtype.kind == "c" else "float64")
    except TypeError:  # the device has none
        return x


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
) -> tuple[ndarray, int, int, float, float, float, float, float, float, ndarray]:
    """Minimise ``norm(b - A @ x)**2 + (damp * norm(x - x0))**2``, for ``A`` of any shape.

    An operator needs ``rmatvec``. ``iter_lim`` is by default twice the number of unknowns, and
    ``show`` prints how it ended. Returns SciPy's ``x, istop, itn, r1norm, r2norm, anorm, acond,
    arnorm, xnorm, var``. ``istop`` has SciPy's codes, and -12 on a NaN or an infinity.
    """
    limit = as_count("lsqr", "iter_lim", iter_lim)
    problem = _problem(A, b, x0, (damp, atol, btol, conlim), limit)
    if calc_var:
        fit, variances = _core.lsqr_with_variances(problem)
    else:
        fit = _core.lsqr(problem)
        variances = zeros(fit[0].shape, dtype="float32", device=fit[0].device)
    x, istop, itn, (r1norm, _, r2norm, arnorm, anorm, acond, xnorm) = _answer("lsqr", fit, show)
    return x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, _widened(variances)


def lsmr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: Any = None,
) -> tuple[ndarray, int, int, float, float, float, float, float]:
    """Solve the problem of `lsqr` by a method in which ``norm(A.H @ r)`` falls steadily.

    ``maxiter`` is by default the shorter side of ``A``. Returns SciPy's ``x, istop, itn, normr,
    normar, norma, conda, normx``.
    """
    problem = _problem(A, b, x0, (damp, atol, btol, conlim), as_count("lsmr", "maxiter", maxiter))
    x, istop, itn, figures = _answer("lsmr", _core.lsmr(problem), show)
    normr, normar, norma, conda, normx = figures[2:]
    return x, istop, itn, normr, normar, norma, conda, normx

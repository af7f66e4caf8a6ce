"""NumPy's other spellings of what the native functions do."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fusile import _core
from fusile._core import asarray, ndarray


def ascontiguousarray(a: object, dtype: DTypeLike | None = None) -> ndarray:
    """`a` with at least one axis and its elements in C order, copied only if need be."""
    x = _core.array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.c_contiguous else x.copy()


def asfortranarray(a: object, dtype: DTypeLike | None = None) -> ndarray:
    """`a` with at least one axis and its elements in Fortran order, copied only if need be."""
    x = _core.array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.f_contiguous else x.T.copy().T


def asarray_chkfinite(a: object, dtype: DTypeLike | None = None) -> ndarray:
    """`asarray`, which raises `ValueError` for a NaN or an infinity."""
    x = asarray(a, dtype)
    if not _core.isfinite(x).all():
        raise ValueError("asarray_chkfinite: the array holds a NaN or an infinity")
    return x


def isfortran(a: ndarray) -> bool:
    """Whether the elements lie in Fortran order, and not in C order too."""
    return a.flags.f_contiguous and not a.flags.c_contiguous


def apply_over_axes(func: Callable[[ndarray, int], Any], a: ArrayLike, axes: Any) -> ndarray:
    """`func(a, axis)` for each axis in turn, keeping the axes that it drops."""
    x = asarray(a)
    for axis in np.lib.array_utils.normalize_axis_tuple(axes, x.ndim):
        result = asarray(func(x, axis))
        if x.ndim - result.ndim not in (0, 1):
            raise ValueError(f"apply_over_axes: shape {x.shape} became {result.shape}")
        x = result if result.ndim == x.ndim else _core.expand_dims(result, axis)
    return x


def mask_indices(n: int, mask_func: Callable[[ndarray, int], Any], k: int = 0) -> Any:
    """The index of what a function such as `triu` keeps of a square matrix."""
    return _core.nonzero(mask_func(_core.ones((n, n), int), k))


def fromfunction(
    function: Callable[..., Any], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """`function` of the positions along each axis, called once."""
    lines = _core.indices(shape, dtype, sparse=True)
    return function(*(grid.copy() for grid in _core.broadcast_arrays(*lines)), **kwargs)


def fliplr(m: ArrayLike) -> ndarray:
    """The view with the columns reversed."""
    return _core.flip(m, 1)


def flipud(m: ArrayLike) -> ndarray:
    """The view with the rows reversed."""
    return _core.flip(m, 0)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    """The view with `axis` moved to just before the axis `start`."""
    x = asarray(a)
    axis, start = (at + x.ndim if at < 0 else at for at in (axis, start))
    return _core.moveaxis(x, axis, start - (axis < start))


def _split(name: str, ary: ArrayLike, sections: Any, least: int, axis: int) -> list[ndarray]:
    x = asarray(ary)
    if x.ndim < least:
        raise ValueError(f"{name} needs at least {least} axes, but the shape is {x.shape}")
    return _core.split(x, sections, min(axis, x.ndim - 1))


def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the first axis."""
    return _split("vsplit", ary, indices_or_sections, least=2, axis=0)


def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the second axis, or along a vector."""
    return _split("hsplit", ary, indices_or_sections, least=1, axis=1)


def dsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the third axis."""
    return _split("dsplit", ary, indices_or_sections, least=3, axis=2)


def block(arrays: Any) -> ndarray:
    """An array from nested lists of blocks. The innermost lists run along the last axis."""

    def assemble(item: Any) -> tuple[Any, int]:
        if isinstance(item, tuple):
            raise TypeError("block: only lists can arrange blocks, not tuples")
        if not isinstance(item, list):
            return item, 0
        parts = [assemble(inner) for inner in item]
        if len({depth for _, depth in parts}) != 1:
            raise ValueError("block: the lists must be equally deep, and none may be empty")
        pieces, depth = beside([piece for piece, _ in parts]), parts[0][1] + 1
        rank = max(depth, *(x.ndim for x in pieces))
        return _core.concatenate([_core.array(x, ndmin=rank) for x in pieces], -depth), depth

    return _core.array(assemble(arrays)[0])


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    """A matrix with all the elements of `v` on diagonal `k`."""
    return _core.diag(_core.ravel(v), k)


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The index of the main diagonal of an array with `ndim` axes of `n`."""
    return (_core.arange(n),) * ndim


def diag_indices_from(arr: ndarray) -> tuple[ndarray, ...]:
    """The index of the main diagonal of `arr`."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(f"diag_indices_from needs 2 or more equal extents, not {arr.shape}")
    return (_core.arange(len(arr), device=asarray(arr).device),) * arr.ndim


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> ndarray:
    """Differences between neighbours in C order, with values before and after them."""
    steps = _core.diff(_core.ravel(ary))
    pieces = [piece for piece in (to_begin, steps, to_end) if piece is not None]
    return _core.concatenate(pieces, None, dtype=steps.dtype)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    """`arr` followed by `values`, both flattened unless there is an `axis`."""
    return _core.concatenate((arr, values), axis)


def sort_complex(a: ArrayLike) -> ndarray:
    """`a` sorted by real and then imaginary part, as complex numbers."""
    x = _core.sort(a)
    is_narrow = x.dtype == "complex64" or (x.dtype.kind in "iu" and x.itemsize <= 2)
    return x.astype("complex64" if is_narrow else "complex128")


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Whether two arrays broadcast together, and are then equal."""
    pair = beside([a1, a2])
    try:
        first, second = _core.broadcast_arrays(*pair)
    except ValueError:
        return False
    return _core.array_equal(first, second)


def isposinf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Whether each element is plus infinity."""
    return _core.equal(x, np.inf, out=out)


def isneginf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Whether each element is minus infinity."""
    return _core.equal(x, -np.inf, out=out)


def isreal(x: ArrayLike) -> ndarray:
    """Whether each element's imaginary part is zero."""
    return _core.equal(_core.imag(x), 0)


def iscomplex(x: ArrayLike) -> ndarray:
    """Whether each element's imaginary part is not zero."""
    return _core.not_equal(_core.imag(x), 0)


def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """The real parts, if all imaginary ones are below `tol`: in units of rounding, if above 1."""
    x = asarray(a)
    if x.dtype.kind != "c":
        return x
    limit = tol * float(np.finfo(x.dtype).eps) if tol > 1 else tol
    return x.real if (abs(x.imag) < limit).all() else x


def piecewise(
    x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any
) -> ndarray:
    """Where each condition holds, its constant, or its function of those elements.

    One more function than conditions applies where none holds.
    """
    x = asarray(x)
    stacked = asarray(condlist, bool, device=x.device)
    conditions = list(stacked) if stacked.ndim > x.ndim else [stacked]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~_core.any(conditions, 0))
    if len(funclist) != len(conditions):
        raise ValueError(f"piecewise: {len(funclist)} functions for {len(conditions)} conditions")
    result = _core.zeros_like(x)
    for condition, piece in zip(conditions, funclist, strict=True):
        result[condition] = piece(x[condition], *args, **kw) if callable(piece) else piece
    return result


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    """Each index in C order, with the element there."""
    x = asarray(arr)
    return ((index, x[index]) for index in np.ndindex(x.shape))


def device_among(*objects: object) -> str | None:
    """The device of those of `objects` that are our arrays."""
    devices = list(dict.fromkeys(x.device for x in objects if isinstance(x, ndarray)))
    if len(devices) > 1:
        raise ValueError(
            f"the arrays are on different devices, {devices[0]} and {devices[1]}; "
            "move one with to_device"
        )
    return devices[0] if devices else None


def beside(objects: Sequence[Any], *others: object) -> list[ndarray]:
    """Each object as an array. Those from the host go where ours are."""
    device = device_among(*objects, *others)
    return [asarray(x, device=device) for x in objects]


def common_dtype(objects: Sequence[Any]) -> np.dtype[Any]:
    """What arrays, lists and numbers promote to. Python's numbers are weak."""
    return np.result_type(*(x if np.isscalar(x) else asarray(x).dtype for x in objects))

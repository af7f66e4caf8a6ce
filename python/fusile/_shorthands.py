"""NumPy's other spellings of what the native functions do."""

from collections.abc import Callable, Sequence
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


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """For each axis of a grid, every point's position along it."""
    # Cast from a shape, so that a negative extent is an error.
    lines = [_core.arange(len(_core.empty(extent, bool)), dtype=dtype) for extent in dimensions]
    grids = _core.meshgrid(*lines, indexing="ij", sparse=sparse)
    return grids if sparse else _core.array(grids, dtype)


def fromfunction(
    function: Callable[..., Any], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """`function` of the positions along each axis, called once."""
    lines = indices(shape, dtype, sparse=True)
    return function(*(grid.copy() for grid in _core.broadcast_arrays(*lines)), **kwargs)


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`base` to evenly spaced powers."""
    if np.ndim(base):
        start, stop, base = _core.broadcast_arrays(start, stop, base)
    powers = _core.power(base, _core.linspace(start, stop, num, endpoint))
    return asarray(_core.moveaxis(powers, 0, axis), dtype)


def fliplr(m: ArrayLike) -> ndarray:
    """The view with the columns reversed."""
    return _core.flip(m, 1)


def flipud(m: ArrayLike) -> ndarray:
    """The view with the rows reversed."""
    return _core.flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """The view turned by `k` right angles, from the first of `axes` towards the second."""
    first, second = axes
    half_turn = _core.flip(m, axes)
    if k % 2 == 0:
        return half_turn if k % 4 else asarray(m)[...]
    return _core.flip(m, second if k % 4 == 1 else first).swapaxes(first, second)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """A view for each position along `axis`."""
    return tuple(_core.moveaxis(x, axis, 0))


def dstack(tup: Sequence[ArrayLike]) -> ndarray:
    """Arrays one behind another, along their third axis."""
    return _core.concatenate([_core.atleast_3d(x) for x in beside(tup)], 2)


def column_stack(tup: Sequence[ArrayLike]) -> ndarray:
    """Arrays side by side. A vector counts as one column."""
    return _core.concatenate([x.reshape(-1, 1) if x.ndim < 2 else x for x in beside(tup)], 1)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    """`arr` followed by `values`, both flattened unless there is an `axis`."""
    return _core.concatenate((arr, values), axis)


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> ndarray:
    """At each position, the choice of the first condition that holds there."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(f"select: {len(condlist)} conditions for {len(choicelist)} choices")
    conditions = beside(condlist, *choicelist)
    if any(condition.dtype != bool for condition in conditions):
        raise TypeError("select: every condition must be an array of bool")
    dtype = common_dtype([*choicelist, default])
    chosen = asarray(default, dtype, device=conditions[0].device)
    for condition, choice in reversed(list(zip(conditions, choicelist, strict=True))):
        chosen = _core.where(condition, choice, chosen)
    return chosen


def beside(objects: Sequence[Any], *others: object) -> list[ndarray]:
    """Each object as an array. Those from the host go where the first of ours is."""
    device = next((x.device for x in (*objects, *others) if isinstance(x, ndarray)), None)
    return [asarray(x, device=None if isinstance(x, ndarray) else device) for x in objects]


def common_dtype(objects: Sequence[Any]) -> np.dtype[Any]:
    """What arrays, lists and numbers promote to. Python's numbers are weak."""
    return np.result_type(*(x if np.isscalar(x) else asarray(x).dtype for x in objects))

"""Arrays written with square brackets: `r_`, `c_`, `mgrid` and `ogrid`."""

import math
from typing import Any

import numpy as np

from fusile import _core
from fusile._core import ndarray
from fusile._shorthands import beside, common_dtype, device_among


def _bounds(span: slice) -> tuple[Any, Any, Any]:
    start = 0 if span.start is None else span.start
    return start, span.stop, 1 if span.step is None else span.step


def _range(span: slice, device: str | None = None) -> ndarray:
    """An imaginary step is the number of points, with the stop included."""
    start, stop, step = _bounds(span)
    if np.iscomplexobj(step):
        return _core.linspace(start, stop, int(abs(step)), device=device)
    return _core.arange(start, stop, step, device=device)


class _Concatenator:
    """Joins the arrays, numbers and slices between its brackets.

    A leading string `"axis, ndmin, position"` says along which axis, with how many axes at
    least, and where those of a piece with fewer go.
    """

    def __init__(self, *layout: int) -> None:
        self._layout = layout

    def __getitem__(self, key: Any) -> ndarray:
        items, layout = list(key) if isinstance(key, tuple) else [key], self._layout
        if items and isinstance(items[0], str):
            given = [int(number) for number in items.pop(0).split(",")]
            layout = (*given, *layout[len(given) :])
        axis, ndmin, position = layout
        device = device_among(*items)
        items = [_range(item, device) if isinstance(item, slice) else item for item in items]
        dtype, pieces = common_dtype(items), []
        for piece in beside(items):
            own = range(-piece.ndim, 0)
            shift = position + 1 if position < 0 else position + piece.ndim - ndmin
            widened = _core.array(piece, dtype, ndmin=ndmin)
            if piece.ndim < ndmin:
                widened = _core.moveaxis(widened, own, [at + shift for at in own])
            pieces.append(widened)
        return _core.concatenate(pieces, axis)


class _Grid:
    """The coordinates of the grid that the slices between its brackets span."""

    def __init__(self, *, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        spans = [_bounds(span) for span in ((key,) if isinstance(key, slice) else key)]
        if isinstance(key, slice) and not np.iscomplexobj(key.step):
            return _range(key)
        dtype = np.result_type(0, *(abs(bound) for span in spans for bound in span))
        lines = []
        for start, stop, step in spans:
            if np.iscomplexobj(step):
                count = int(abs(step))
                step = (stop - start) / max(count - 1, 1)
            else:
                count = math.ceil((stop - start) / step)
            lines.append(_core.arange(count, dtype=dtype) * step + start)
        if isinstance(key, slice):
            return lines[0]
        grids = _core.meshgrid(*lines, indexing="ij", sparse=self._sparse)
        return grids if self._sparse else _core.stack(grids)


r_ = _Concatenator(0, 1, -1)
c_ = _Concatenator(-1, 2, 0)
mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)

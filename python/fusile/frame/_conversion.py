"""Columns from Python's and NumPy's data, and back."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column
from fusile.frame import _casting
from fusile.frame._dtypes import UNITS, dtype_name
from fusile.frame._scalars import (
    box_times,
    is_missing,
    not_available,
    optional_pandas,
    unbox_time,
    zone_of,
)

HostArray = np.ndarray[Any, Any]

# The first that a value is an instance of says what kind of value it is.
_KINDS: list[tuple[Any, str]] = [
    (str, "text"),
    (bool | np.bool_, "bool"),
    (datetime.timedelta | np.timedelta64, "duration"),
    (int | float | complex | np.number | fl.ndarray, "number"),
    (datetime.datetime | np.datetime64, "timestamp"),
    (datetime.date, "date"),
    (object, "object"),
]


def column_from(data: Any, dtype: Any = None) -> Column:
    """A column with the values of anything list-like, or a block from an array of two axes."""
    if dtype is None:
        return _as_given(data)
    if isinstance(data, list | tuple):
        name = dtype_name(dtype)
        if name == "object" or (not data and name != "category"):
            return _casting.astype(objects(data), dtype)
        if name.startswith(("Int", "UInt")) and all(type(x) is int or x is None for x in data):
            # Floats could not hold them all.
            whole = np.array([x or 0 for x in data], name.lower())
            return Column(whole, [x is not None for x in data], nullable=True)
    return _casting.astype(_as_given(data), dtype)


def adopted(data: Any) -> Any:
    """One of pandas' frames, series or indexes as fusile's, and anything else as it is."""
    is_labelled = type(data).__module__.startswith("pandas") and hasattr(data, "isin")
    return ff.from_pandas(data) if is_labelled and hasattr(data, "rename") else data


def _as_given(data: Any) -> Column:
    if isinstance(data, Column):
        return data
    if hasattr(type(data), "_as_column"):
        column: Column = data._as_column()
        return column
    if isinstance(data, fl.ndarray | fl._core.Selection):
        return Column(fl.asarray(data).copy())
    if isinstance(data, np.ndarray):
        return _from_numpy(data)
    if isinstance(data, range):
        return Column(fl.arange(data.start, data.stop, data.step))
    if type(data).__module__.startswith("pandas"):
        return _as_given(adopted(optional_pandas().Series(data)))
    if type(data).__module__.startswith(("pyarrow", "polars")):
        return _as_given(ff.from_arrow(data))
    if isinstance(data, set | frozenset):
        raise TypeError("a set has no order; pass sorted(values)")
    return _from_items(list(data))


def _from_numpy(array: HostArray) -> Column:
    if isinstance(array, np.ma.MaskedArray):
        return _from_numpy(array.data).keep_where(~np.ma.getmaskarray(array))
    if array.dtype.kind in "biufc":
        return Column(array)
    if array.dtype.kind not in "mM":
        return _from_items(array.ravel().tolist()).reshape(array.shape)
    unit = np.datetime_data(array.dtype)[0]
    if unit not in UNITS:
        unit = "ns" if unit in ("ps", "fs", "as") else "s"
    ticks = array.astype(f"{array.dtype.kind}8[{unit}]", copy=False).view(np.int64)
    return (Column.timestamps if array.dtype.kind == "M" else Column.durations)(ticks, unit)


def _kind(of: type) -> str:
    return next(kind for base, kind in _KINDS if issubclass(of, base))


def _from_items(items: list[Any]) -> Column:
    """The narrowest column that holds them all."""
    types = set(map(type, items))
    if types == {str}:
        return Column.from_words(items)
    if types and (types <= {int, float} or types == {bool}):
        numbers = np.array(items)
        if types == {int} and numbers.dtype.kind == "f":  # Some are past the range of int64.
            numbers = np.array(items, np.uint64 if min(items) >= 0 else object)
        return objects(items) if numbers.dtype.kind == "O" else Column(numbers)
    if fl.ndarray in types:
        return _from_items([np.asarray(x)[()] if type(x) is fl.ndarray else x for x in items])
    present = [item for item in items if not is_missing(item)]
    kinds = {_kind(of) for of in set(map(type, present))}
    if not kinds:
        kinds = {_kind(of) for of in types} - {"object"}
    filler = present[0] if present else np.nan
    filled = [filler if is_missing(item) else item for item in items]
    match list(kinds):
        case ["text"]:
            return Column.from_words(items)
        case ["number"] if np.array(filled).dtype.kind != "O":
            has_gaps = len(present) < len(items)
            return Column(
                np.array([np.nan if is_missing(x) else x for x in items] if has_gaps else items)
            )
        case ["bool"]:
            column = Column(np.array(filled))
        case ["date"]:
            column = Column.dates(np.array(filled, "M8[D]").view(np.int64))
        case ["timestamp" | "duration" as kind] if not present:
            return _from_numpy(
                np.full(len(items), "NaT", "M8[s]" if kind == "timestamp" else "m8[s]")
            )
        case ["timestamp" | "duration"] if len(zones := set(map(zone_of, present))) == 1:
            column = _from_numpy(np.array([unbox_time(item) for item in filled]))
            if zone := zones.pop():
                column = Column.timestamps(column.values, str(column.unit), zone)
        case _:
            return objects(items)
    if len(present) == len(items):
        return column
    return column.keep_where([not is_missing(item) for item in items])


def objects(items: Sequence[Any]) -> Column:
    """A column of Python's objects as they are, which stay on the host."""
    return Column.from_objects(items, np.array([not is_missing(item) for item in items], bool))


def inferred(column: Column) -> Column:
    """A column of objects as numbers, text or times if they are all such, like `infer_objects`."""
    if column.kind != "object" or column.width is not None:
        return column
    return _from_items(column.items(np.nan))


def shape_of(column: Column) -> list[int]:
    """`[rows]`, or `[columns, rows]` for a block."""
    return [len(column)] if column.width is None else [column.width, len(column)]


def to_numpy(column: Column) -> HostArray:
    """A copy on the host, in the dtype that pandas' `to_numpy` gives."""
    if column.kind == "category":
        return to_numpy(column.decoded())
    if column.kind in ("timestamp", "duration") and column.zone is None:
        return np.asarray(column.values).view(column.type_name)
    if column.kind in ("number", "nullable"):
        if not (column.has_validity and column.is_missing().any()) and column.kind == "nullable":
            return np.asarray(column.values)
        if not (column.has_validity and column.storage.kind == "b"):
            return np.asarray(column.numbers())
    items = to_list(column.reshape([-1]) if column.width is not None else column)
    return np.fromiter(items, object, len(items)).reshape(shape_of(column))


def to_list(column: Column) -> list[Any]:
    """The values of a column, which is not a block, as Python's own."""
    missing: Any = np.nan
    match column.kind:
        case "text" | "object":
            return column.items(np.nan)
        case "category":
            labels = [*to_list(column.categories), np.nan]
            return [labels[code] for code in column.values.tolist()]
        case "timestamp" | "duration":
            kind = "M" if column.kind == "timestamp" else "m"
            return box_times(np.asarray(column.values).view(f"{kind}8[{column.unit}]"), column.zone)
        case "date":
            return list(np.asarray(column.values).view("M8[D]").tolist())
        case "carried":
            import pyarrow

            return list(pyarrow.table(ff.DataFrame({"items": column}))[0].to_pylist())
        case "nullable":
            missing = not_available()
        case _ if not (column.has_validity and column.storage.kind == "b"):
            return list(column.numbers().tolist())
    pairs = zip(column.values.tolist(), column.is_missing().tolist(), strict=True)
    return [missing if is_gap else value for value, is_gap in pairs]


def scalar_at(column: Column, row: int = 0) -> Any:
    """One value. A number is NumPy's scalar, as in pandas."""
    one = column.slice(row, row + 1 or None)
    if one.kind == "category":
        one = one.decoded()
    if one.kind == "number" and not one.has_validity:
        return one.storage.type(one.values.item(0))
    (value,) = to_list(one)
    if one.kind in ("number", "nullable") and isinstance(value, int | float):
        return one.storage.type(value) if one.kind == "nullable" else np.array(value)[()]
    return value

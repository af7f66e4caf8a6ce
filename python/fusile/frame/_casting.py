"""Changing a column's dtype, and finding one dtype for several columns."""

from __future__ import annotations

import datetime
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile._native.groups import Groups
from fusile._native.tables import is_from_arrow, to_text
from fusile.frame import _conversion as conversion
from fusile.frame._dtypes import (
    dtype_name,
    dtype_of,
    empty_column,
    first_period,
    is_boolean,
    is_numeric,
)
from fusile.frame._scalars import is_missing, unbox_time

ON_HOST = ("object", "carried")

_TIMES = {
    "timestamp": (datetime.datetime, np.datetime64),
    "duration": (datetime.timedelta, np.timedelta64),
}


def astype_each(block: Column, dtype: Any) -> list[Column]:
    """A block in another dtype: whole if it stays numbers, and otherwise column by column."""
    is_whole = is_numeric(block) and dtype_name(dtype) not in ("str", "category", "object")
    return [astype(part, dtype) for part in ([block] if is_whole else block.split())]


def astype(column: Column, dtype: Any) -> Column:
    """The column in any dtype that pandas' `astype` takes."""
    name = dtype_name(dtype)
    if name == column.type_name and column.kind not in ("number", "category", "object"):
        return column
    if name == "category":
        return categorical(
            column, getattr(dtype, "categories", None), getattr(dtype, "ordered", None)
        )
    if name.startswith("period["):
        return ff._periods.as_periods(column, name[7:-1])
    if first_period(column) is not None and name.lower() == "int64":
        column = ff._periods.ordinals_of(column)
    if name == "object":
        narrow = conversion.inferred(column).decoded()
        return narrow if narrow.kind == "text" else as_objects(column)
    target = empty_column(name)
    if len(column) == 0:
        return target if column.width is None else target.reshape([column.width, 0])
    if name == "str":
        return _to_text(column)
    column = conversion.inferred(column).decoded()
    if column.kind in ON_HOST:
        is_all_missing = column.is_missing().all()
        column = Column(fl.full(len(column), np.nan)) if is_all_missing else _to_text(column)
    if column.kind == "text":
        column = _parsed(column, target)
    if column.kind == target.kind == "timestamp" and (column.zone is None) != (target.zone is None):
        raise TypeError(f"cannot convert {column.type_name} to {name}; use dt.tz_localize")
    return column.cast_like(target)


def _to_text(column: Column) -> Column:
    if column.kind == "category":
        return _to_text(column.categories).take(Rows.with_gaps(column.values))
    if column.kind == "text":
        return column
    if column.kind not in ON_HOST and column.storage.kind != "c":
        return to_text(column)
    items = conversion.to_list(column)
    return Column.from_words([None if is_missing(item) else str(item) for item in items])


def _parsed(text: Column, target: Column) -> Column:
    if is_boolean(target):
        return Column(native.truth(text) | text.is_missing())
    parse = {"timestamp": "to_datetime", "duration": "to_timedelta"}.get(target.kind, "to_numeric")
    parsed = getattr(ff, parse)(ff.Series(text))
    if target.zone is not None and parsed._column.zone is None:
        parsed = parsed.dt.tz_localize(target.zone)
    column: Column = parsed._column
    if target.storage.kind in "iu" and column.storage.kind == "f" and target.kind == "number":
        raise ValueError(
            f"the text is not all integers; convert it to float before {target.type_name}"
        )
    return column


def categorical(column: Column, categories: Any = None, ordered: bool | None = None) -> Column:
    """The column as categories: those given, or else its distinct values in order."""
    if column.kind == "category" and categories is None:
        is_ordered = column.ordered if ordered is None else ordered
        return Column.from_codes(column.values, column.categories, is_ordered)
    values = conversion.inferred(column).decoded()
    if categories is None:
        if values.kind not in ON_HOST:
            groups = Groups([values], sort=True, dropna=True)
            return Column.from_codes(groups.ids(), groups.keys()[0], bool(ordered))
        categories = ff.Index(values).dropna().unique()._sorted_if_possible(None)
    labels = conversion.column_from(categories).decoded()
    if labels.is_missing().any() or not ff.Index(labels).is_unique:
        raise ValueError("categories must be distinct, and none can be missing")
    codes = ff.Index(labels)._indexer(ff.Index(values))
    return Column.from_codes(codes.astype(np.int32), labels, bool(ordered))


def nullable(column: Column) -> Column:
    """Plain numbers or booleans in the nullable dtype that suits them."""
    if column.kind != "number":
        return column
    values, present = column.values, ~column.is_missing()
    if values.dtype.kind == "f" and ((values.astype(np.int64) == values) | ~present).all():
        values = values.astype(np.int64)
    return Column(values, present, nullable=True)


def as_objects(column: Column) -> Column:
    """The column with each value as one of Python's objects."""
    if column.kind == "object":
        return column
    items = conversion.to_list(column.reshape([-1]) if column.width is not None else column)
    return conversion.objects(items).reshape(conversion.shape_of(column))


def unified(columns: Sequence[Column]) -> list[Column]:
    """The columns in one dtype, which is object if they have no other in common."""
    if all(column.kind == "category" and column.categories.kind == "object" for column in columns):
        # Such as bins, which only Python can compare.
        first = columns[0]
        labels = conversion.to_list(first.categories)
        if all(conversion.to_list(other.categories) == labels for other in columns[1:]):
            return [first.with_values(column.values) for column in columns]
        if first_period(first) is not None and all(same_dtype(first, x) for x in columns):
            every = {x for column in columns for x in conversion.to_list(column.categories)}
            shared = conversion.objects(sorted(every))
            return unified([categorical(column, shared, True) for column in columns])
    if len({is_boolean(column) for column in columns}) == 1:
        try:
            return Column.unify(columns)
        except TypeError:
            pass
    return Column.unify([as_objects(column) for column in columns])


def concatenated(columns: Sequence[Column]) -> Column:
    """The rows of each column in turn."""
    # Columns of one type from Arrow keep that type.
    is_arrows = all(is_from_arrow(x) and x.type_name == columns[0].type_name for x in columns)
    return Column.concat(
        columns if is_arrows and columns[0].kind != "category" else unified(columns)
    )


def same_dtype(left: Column, right: Column) -> bool:
    """Whether pandas would give both one dtype, their categories aside."""
    if left.kind == right.kind == "number":
        return bool(dtype_of(left) == dtype_of(right))
    return str(dtype_of(left)) == str(dtype_of(right))


def fitted(value: Any, beside: Column) -> Column:
    """One value as a column of one row, in the dtype of `beside` if that can hold it."""
    if isinstance(value, fl.ndarray):
        value = np.asarray(value)[()]
    if beside.kind == "object":
        return conversion.objects([value])
    if is_missing(value):
        return beside.slice(0, 0).missing_like([1])
    if isinstance(value, str) and (period := first_period(beside)) is not None:
        value = type(period)(value, period.freq)
    if beside.kind == "category":
        place = ff.Index(beside.categories)._indexer(ff.Index([value]))
        return beside.with_values(place.astype(np.int32)) if place[0] >= 0 else one_row(value)
    if isinstance(value, str) and beside.kind in ("timestamp", "duration", "date"):
        like = empty_column("datetime64[s]") if beside.kind == "date" else beside
        column = _parsed(Column.from_words([value]), like)
    elif (stored := as_stored(value, beside)) is not None:
        return beside.with_values(np.array([stored]))
    else:
        column = one_row(value)
    if column.kind == beside.kind and column.unit and bool(column.zone) == bool(beside.zone):
        coarse = column.cast_like(beside)
        return coarse if native.equals(coarse, column) else column
    return column


def as_stored(value: Any, column: Column) -> Any:
    """The number or ticks that `column` stores for `value`, or None if the host cannot tell."""
    kind, storage = column.kind, column.storage
    if kind in ("number", "nullable"):
        return storage.type(value) if _holds(storage, value) else None
    if not isinstance(value, _TIMES.get(kind, ())) or is_missing(value):
        return None
    if (getattr(value, "tzinfo", None) is None) != (column.zone is None):
        return None
    time = unbox_time(value)
    try:
        ticks = time.astype(f"{time.dtype.kind}8[{column.unit}]")
    except OverflowError:
        return None
    return ticks.astype(np.int64) if ticks.astype(time.dtype) == time else None


def one_row(value: Any) -> Column:
    """A column that holds only `value`."""
    return conversion.column_from([value])


def _holds(dtype: np.dtype[Any], value: Any) -> bool:
    if dtype.kind == "f" and isinstance(value, float):
        return True
    if isinstance(value, bool | np.bool_) or dtype.kind == "b":
        return isinstance(value, bool | np.bool_) and dtype.kind == "b"
    if not isinstance(value, int | float | np.integer | np.floating) or isinstance(
        value, np.timedelta64
    ):
        return False
    if dtype.kind in "fc":
        return True
    least, greatest = _limits(dtype)
    return bool(least <= value <= greatest and value == int(value) <= greatest)


@functools.cache
def _limits(dtype: np.dtype[Any]) -> tuple[int, int]:
    return np.iinfo(dtype).min, np.iinfo(dtype).max

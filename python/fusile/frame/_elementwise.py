"""Operators and choices on columns, with Python's values as the other operand."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

import fusile as fl
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile.frame._casting import ON_HOST, fitted, one_row, same_dtype, unified
from fusile.frame._conversion import column_from, inferred, shape_of, to_list
from fusile.frame._dtypes import is_boolean, is_numeric
from fusile.frame._offsets import is_offset, moved
from fusile.frame._periods import holds_periods, operate_on_periods
from fusile.frame._scalars import is_missing

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def operate(name: str, left: Any, right: Any) -> Column:
    """The operator `name` between a column and a column or a single value, in either order."""
    beside = left if isinstance(left, Column) else right
    if any(isinstance(side, Column) and holds_periods(side) for side in (left, right)):
        return operate_on_periods(name, left, right)
    if beside.kind in ON_HOST and beside.width is None:
        narrow = inferred(beside)
        left, right = (narrow if side is beside else side for side in (left, right))
        beside = narrow
    if name in ("add", "sub") and (is_offset(right) or (name == "add" and is_offset(left))):
        offset = right if beside is left else left
        return moved(beside, offset if name == "add" else -offset)
    left, right = (_term(side, beside, name in COMPARISONS) for side in (left, right))
    if any(isinstance(side, Column) and side.kind in ON_HOST for side in (left, right)):
        return _on_host(name, left, right)
    if name == "mul" and any(getattr(side, "kind", "") == "text" for side in (left, right)):
        return _on_host(name, left, right)
    return native.operate(name, left, right)


def _term(value: Any, beside: Column, compares: bool) -> Any:
    if isinstance(value, Column):
        return inferred(value)
    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        value = value.item()
    if isinstance(value, fl.ndarray):
        return Column(value.reshape(1).copy())
    if type(value) in (int, float, bool, complex) and (is_numeric(beside) or value == value):
        return value
    if is_missing(value) and not compares and beside.kind == "duration":
        return np.nan if isinstance(value, float) else fitted(value, beside)
    if is_missing(value) or (compares and (isinstance(value, str) or beside.kind == "category")):
        return fitted(value, beside)
    return one_row(value)


def _on_host(name: str, left: Any, right: Any) -> Column:
    """Python's own operator on each pair of objects."""
    function = getattr(operator, f"__{name}__")
    sides = [side if isinstance(side, Column) else one_row(side) for side in (left, right)]
    shape = np.broadcast_shapes(*map(shape_of, sides))
    firsts, seconds = (to_list(side.broadcast_to(shape).reshape([-1])) for side in sides)
    absent = name == "ne" if name in COMPARISONS else np.nan
    pairs = zip(firsts, seconds, strict=True)
    results = [absent if is_missing(a) or is_missing(b) else function(a, b) for a, b in pairs]
    return column_from(results, bool if name in COMPARISONS else None).reshape(shape)


def unary(function: Any, column: Column) -> Column:
    """One of fusile's elementwise functions of a column of numbers or durations."""
    column = inferred(column)
    if column.kind == "duration":
        return column.with_values(function(column.values), ~column.is_missing())
    if column.kind == "nullable" or (is_boolean(column) and function is fl.invert):
        return Column(function(column.values), column.validity, nullable=column.kind == "nullable")
    return Column(function(column.numbers()))


def as_replacement(value: Any, column: Column) -> Column:
    """A value or a column of them, in the dtype of `column` if that can hold it."""
    if not isinstance(value, Column):
        try:
            return fitted(value, column)
        except ValueError:  # Text that names no time stays text.
            return one_row(value)
    if column.kind == "category" and value.kind != "category":
        placed = value.cast_like(column)
        return placed if (placed.is_missing() == value.is_missing()).all() else value
    are_numbers = all(x.kind == "number" and not is_boolean(x) for x in (column, value))
    if are_numbers and not column.has_validity and not same_dtype(column, value):
        narrow = Column(value.numbers().astype(column.storage))
        return narrow if native.equals(narrow, value) else value
    are_flags = all(x.kind == "number" and is_boolean(x) for x in (column, value))
    if are_flags and value.has_validity and not value.is_missing().any():
        return Column(value.values)
    return value


def replaced(column: Column, where: fl.ndarray, value: Any, strict: bool = False) -> list[Column]:
    """The column or block with `value` where `where` holds, as one block or several.

    A column changes its dtype only if it cannot hold a value that is chosen. With `strict`, as in
    an assignment, the only change allowed is that integers become floats to hold NaN.
    """
    if not isinstance(value, Column):
        value = as_replacement(value, column)
    if same_dtype(column, value):
        column, value = unified([column, value])
        return [native.select(where, value, column)]
    where = fl.broadcast_to(where, shape_of(column))
    if column.width is not None:
        if not where.any():
            return [column]
        if is_numeric(value) and not is_boolean(value) and column.storage == np.float64:
            return [native.select(where, value.cast_like(column), column)]
        parts = column.split(), where, value.broadcast_to(shape_of(column)).split()
        return [
            x for own, at, new in zip(*parts, strict=True) for x in replaced(own, at, new, strict)
        ]
    if not where.any():
        return [column]
    if not (where & ~value.is_missing()).any():
        return [column.keep_where(~where)]
    if column.kind == "category":
        value = as_replacement(value.broadcast_to([len(column)]).keep_where(where), column)
    chosen = as_replacement(native.select(where, *unified([value, column])), column)
    if not same_dtype(column, chosen):
        check_holds(column, value.broadcast_to([len(column)]).take(Rows.from_mask(where)), strict)
    return [chosen]


def check_holds(column: Column, new: Column, strict: bool) -> None:
    """Refuses values that would change a dtype which pandas does not change."""
    if same_dtype(column, new) or column.kind == "object" or new.is_missing().all():
        return
    example = to_list(new.slice(0, 1))[0]
    if column.kind == "category":
        raise TypeError(f"{example!r} is not one of the categories; use cat.add_categories first")
    if is_numeric(column) and is_numeric(new) and is_boolean(column) == is_boolean(new):
        numbers = new.numbers()
        holds = column.storage.kind in "fc" or not (fl.floor(numbers) < numbers).any()
    elif column.kind == new.kind == "number":
        holds = is_boolean(column) and column.has_validity  # These count as objects.
    else:
        holds = column.kind == new.kind and bool(column.zone) == bool(new.zone)
    if not holds and (strict or column.kind == "nullable"):
        raise TypeError(f"Invalid value {example!r} for dtype {column.type_name}; use astype first")

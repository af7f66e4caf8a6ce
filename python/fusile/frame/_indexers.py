"""Reading and writing by label or by position."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile.frame import _locating as locating
from fusile.frame._aligning import along, conformed
from fusile.frame._arguments import (
    as_list,
    called,
    is_grid,
    is_list_like,
)
from fusile.frame._casting import (
    ON_HOST,
    as_stored,
    concatenated,
    fitted,
    one_row,
    same_dtype,
    unified,
)
from fusile.frame._conversion import column_from, objects, scalar_at
from fusile.frame._elementwise import as_replacement, check_holds, replaced
from fusile.frame._index import Index
from fusile.frame._locating import ALL, Found

IndexSlice = np.s_

_FEW_CELLS = 12

Locate = Callable[[Index, Any], Found]
Known = Callable[[Index, Any], int | None]


class Indexer:
    """What `loc`, `iloc`, `at` and `iat` give."""

    def __init__(self, own: Any, locate: Locate, known: Known) -> None:
        self._own, self._locate, self._known = own, locate, known

    def _cell(self, key: Any) -> tuple[int, int] | None:
        """The row and the column of the one value that `key` names, if they need no search."""
        own = self._own
        column: int | None
        if own.ndim == 1:
            row, column = self._known(own._index, key), 0
        elif type(key) is tuple and len(key) == 2:
            row, column = self._known(own._index, key[0]), self._known(own._labels, key[1])
        else:
            return None
        return None if row is None or column is None else (row, column)

    def _keys(self, key: Any) -> list[Any]:
        """A key for each axis."""
        own, key = self._own, called(key, self._own)
        is_label = self._locate is locating.by_label and own._index.nlevels > 1
        if not isinstance(key, tuple) or (is_label and self._is_row_label(key)):
            key = (key,)
        if len(key) > own.ndim:
            raise IndexError(f"Too many indexers: a {type(own).__name__} takes {own.ndim}")
        keys = [ALL if part is ... else called(part, own) for part in key]
        return keys + [ALL] * (own.ndim - len(keys))

    def _is_row_label(self, key: tuple[Any, ...]) -> bool:
        own = self._own
        if own.ndim == 1 or len(key) > 2:
            return True
        return _is_one(key) and key in own._index

    def __getitem__(self, key: Any) -> Any:
        own = self._own
        if cell := self._cell(key):
            return scalar_at(own._column_at(cell[1]), cell[0])
        rows, *columns = map(self._locate, own.axes, self._keys(key))
        if columns:
            own = chosen_columns(own, columns[0])
        if not rows.is_single:
            if not columns and isinstance(key, tuple) and not _is_one(key):
                # For a series, unlike a frame, a label beside slices uses up its level.
                rows.used_levels = [at for at, part in enumerate(key) if _is_one(part)]
            return own._at(rows)
        position = rows.where.start
        return scalar_at(own._column, position) if own.ndim == 1 else row_of(own, position)

    def __setitem__(self, key: Any, value: Any) -> None:
        if (cell := self._cell(key)) and not is_list_like(value):
            _write_cell(self._own, *cell, value)
            return
        # A write that fails changes nothing.
        own, keys = self._own.copy(), self._keys(key)
        aligns = self._locate is locating.by_label
        is_new = [
            aligns and _is_one(x) and x not in axis for x, axis in zip(keys, own.axes, strict=True)
        ]
        if is_new[0]:
            own = _with_new_row(own, keys, value)
        elif own.ndim == 1:
            value = ff.Series(value) if isinstance(value, Mapping) else value
            rows = self._locate(own._index, keys[0])
            own._blocks = [_written(own._column, own._index, rows, value, aligns)]
        elif is_new[1] and _is_all(keys[0]):
            own[keys[1]] = value
        else:
            is_listed = (
                aligns
                and isinstance(keys[1], list)
                and locating.mask_of(own._labels, keys[1]) is None
            )
            added = [x for x in as_list(keys[1]) if x not in own] if is_listed or is_new[1] else []
            for label in added:
                own[label] = np.nan
            rows, columns = map(self._locate, own.axes, keys)
            _write_frame(own, rows, columns, value, aligns, len(added))
        self._own._become(own)


def _is_one(key: Any) -> bool:
    """Whether `key` is one label, and not a slice, a list or a mask."""
    parts = key if isinstance(key, tuple) else (key,)
    return not any(isinstance(part, slice) or is_list_like(part) for part in parts)


def _is_all(key: Any) -> bool:
    return isinstance(key, slice) and key == ALL


def chosen_columns(frame: ff.DataFrame, found: Found) -> Any:
    """A series for one label, and otherwise a frame."""
    if found.is_single:
        position = found.where.start
        return ff.Series._new(frame._pick([position])[0], frame._index, frame._labels[position])
    chosen = frame._at(found, 1)
    if found.used_levels and chosen.shape[1] == 1 and set(np.ravel(chosen._labels[0])) == {""}:
        # Such as a key beside aggregates of two levels.
        label = frame._labels[found.positions(frame.shape[1])[0]]
        return ff.Series._new(chosen._columns()[0], frame._index, label[0])
    return chosen


def _has_plain_cells(frame: ff.DataFrame) -> bool:
    """Whether it has a few separate columns of numbers, whose elements the host reads at once."""
    are_plain = (
        x.kind == "number" and x.storage.kind != "b" and x.width is None and not x.has_validity
        for x in frame._blocks
    )
    is_few = 1 < len(frame._blocks) <= _FEW_CELLS
    return is_few and all(are_plain) and frame._blocks[0].slice(0, 0).values.device == "cpu"


def row_of(frame: ff.DataFrame, position: int) -> ff.Series:
    """One row, in the common dtype of the columns."""
    if _has_plain_cells(frame):
        numbers = [scalar_at(column, position) for column in frame._blocks]
        return ff.Series._of_row(np.array(numbers), frame._labels, frame._index[position])
    cells = [block.slice(position, position + 1) for block in frame._wide()]
    values = concatenated([cell.reshape([-1]) for cell in cells]) if cells else objects([])
    return ff.Series._new(values, frame._labels, frame._index[position])


def _write_cell(own: Any, row: int, position: int, value: Any) -> None:
    """Writes one value, as an element of an array if it leaves the dtype and the validity alone."""
    column = own._column_at(position)
    stored = as_stored(value, column)
    if stored is None and column.kind not in ON_HOST:
        new = as_replacement(value, column)
        if same_dtype(column, new) and not new.has_validity:
            column, new = unified([column, new])
            stored = new.values[0]
    if stored is None or column.has_validity:
        rows = locating.single(row)
        own._set_column_at(position, _written(column, own._index, rows, value, aligns=False))
        return
    values = column.values.copy()
    # With the old column gone, the write is in place unless another object has its values.
    own._set_column_at(position, column.with_values(values))
    del column
    values[row] = stored


def _written(column: Column, index: Index, rows: Found, value: Any, aligns: bool) -> Column:
    """The column with `value` at `rows`. A series is matched by its labels if `aligns`."""
    size = len(index)
    is_scalar = not is_list_like(value) or (rows.is_single and column.kind == "object")
    if isinstance(value, ff.Series) and aligns and not is_scalar:
        if value._index._data is index._data and (rows.is_mask or rows.is_all):
            where = rows.where if rows.is_mask else fl.ones(size, bool)
            return replaced(column, where, value._column, strict=True)[0]
        value = along(value, rows.labels(index))
    if is_scalar and rows.is_mask:
        return replaced(column, rows.where, value, strict=True)[0]
    places = rows.rows(size)
    new = as_replacement(value if is_scalar else column_from(value), column)
    if new.width is not None or len(new) not in (1, len(places)):
        raise ValueError(f"cannot set {len(places)} rows from {len(new)} values")
    if len(places) == 0:
        return column
    check_holds(column, new, strict=True)
    if not same_dtype(column, new) and new.is_missing().all():
        new = fitted(None, column)
    old, new = unified([column, new])
    return native.put(old, places, new)


def _write_frame(
    frame: ff.DataFrame, rows: Found, columns: Found, value: Any, aligns: bool, added: int
) -> None:
    """Writes to some columns. The last `added` of the frame are new, and take the value's dtype."""
    positions = columns.positions(frame.shape[1])
    shares = _shares(
        value, frame._labels.take(positions), rows.is_single, columns.is_single, aligns
    )
    all_columns, first_new = frame._columns(), frame.shape[1] - added
    for position, share in zip(positions, shares, strict=True):
        old = all_columns[position]
        if position >= first_new:
            like = column_from(share) if is_list_like(share) else one_row(share)
            old = like.missing_like([len(frame)])
        all_columns[position] = _written(old, frame._index, rows, share, aligns)
    frame._blocks = all_columns


def _shares(
    value: Any, labels: Index, is_one_row: bool, is_one_column: bool, aligns: bool
) -> list[Any]:
    """What each of the columns with these labels gets of `value`."""
    if isinstance(value, Mapping):
        value = ff.Series(value)
    if isinstance(value, ff.DataFrame):
        value = value.reindex(columns=labels) if aligns else value
        shares = [series for _, series in value.items()]
    elif is_one_column or not is_list_like(value):
        return [value] * len(labels)
    elif isinstance(value, ff.Series):
        if not is_one_row and aligns and not value._index.isin(labels).all():
            return [value] * len(labels)
        shares = (value.reindex(labels) if aligns else value).tolist()
    elif is_grid(value):
        shares = [series.values for _, series in ff.DataFrame(value).items()]
    else:
        shares = [value] if len(labels) == 1 else list(value)
    if len(shares) != len(labels):
        raise ValueError(f"cannot set {len(labels)} columns from {len(shares)}")
    return shares


def _with_new_row(own: Any, keys: list[Any], value: Any) -> Any:
    labels = own._index.insert(len(own), keys[0])
    if own.ndim == 1:
        return own._like([_appended(own._column, value)], labels)
    if _is_all(keys[1]):
        if own.shape[1] == 0 and isinstance(value, Mapping | ff.Series):
            own = own.reindex(columns=list(value.keys()))
        shares = _shares(value, own._labels, True, False, True)
        cells = [x[0] if is_list_like(x) and len(shares) == 1 else x for x in shares]
        return own._like(list(map(_appended, own._columns(), cells)), labels)
    grown = conformed(own, labels, Rows.with_gaps(fl.append(fl.arange(len(own)), -1)), 0)
    grown.loc[keys[0], keys[1]] = value
    return grown


def _appended(column: Column, value: Any) -> Column:
    if len(column) == 0:
        return one_row(value)
    is_number = column.kind == "number" and isinstance(value, float)
    return concatenated([column, one_row(value) if is_number else as_replacement(value, column)])

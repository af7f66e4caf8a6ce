"""Matching values by their labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile.frame._arguments import Axis, axis_number, is_grid, is_list_like, one_of
from fusile.frame._base import Labelled, as_index, paired
from fusile.frame._casting import unified
from fusile.frame._conversion import adopted, column_from, inferred
from fusile.frame._dtypes import dtype_of
from fusile.frame._elementwise import replaced
from fusile.frame._index import Index
from fusile.frame._locating import as_labels, matching_pairs
from fusile.frame._neighbours import neighbours


def rows_for(known: Index, wanted: Index) -> Rows | None:
    """Where each of `wanted` is among `known`, or None if they are the same."""
    if known.equals(wanted):
        return None
    if not known.is_unique:
        raise ValueError("cannot reindex on an axis with duplicate labels")
    return Rows.maybe_with_gaps(known._indexer(wanted))


def _level_rows(flat: Index, deep: Index, level: Any) -> Rows | None:
    """Where each label of `deep` is in an index that has only some of its levels."""
    return rows_for(flat, deep._only_levels(deep._level_numbers(level)))


def _typed_like(own: Index, other: Index) -> Index:
    """An empty axis takes the dtype of the one that it is aligned with."""
    return own if len(own) else other[:0].set_names(own.names)


def join_labels(
    left: Index, right: Index, how: str, level: Any = None
) -> tuple[Index, Rows | None, Rows | None]:
    """The labels that two axes align to, and where those are on each side."""
    one_of("join", how, "outer", "inner", "left", "right")
    if left.equals(right):
        return left, None, None
    if left.nlevels < right.nlevels:
        labels, right_rows, left_rows = join_labels(right, left, how, level)
        return labels, left_rows, right_rows
    if left.nlevels > right.nlevels and len(right):
        if level is None and (None in right.names or not set(right.names) <= set(left.names)):
            raise ValueError("cannot join with no overlapping index names; pass level=")
        return left, None, _level_rows(right, left, right.names if level is None else level)
    if left.nlevels == right.nlevels:
        left, right = _typed_like(left, right), _typed_like(right, left)
    if left.is_unique and right.is_unique:
        joins = {"outer": left.union, "inner": left.intersection}
        labels = joins[how](right) if how in joins else left if how == "left" else right
        rows = rows_for(left, labels), rows_for(right, labels)
    else:
        first, second = rows = matching_pairs(left, right, how)
        places = fl.where(first.positions < 0, second.positions + len(left), first.positions)
        labels = left.append(right)._take(Rows(places))
    named = right if how == "right" or (how == "outer" and len(left) == 0) else left
    return labels.set_names(named.names), *rows


def conformed(
    source: Any, labels: Index, rows: Rows | None, axis: int, fill_value: Any = None
) -> Any:
    """`source` under `labels`, with the rows or columns that `rows` chooses."""
    if rows is None:
        return source._relabelled(labels, axis)
    if axis == 1:
        return _with_columns(source, labels, rows.positions.tolist(), fill_value)
    if fill_value is None or not rows.has_gaps:
        return source._like([block.take(rows) for block in source._blocks], labels)
    if len(source) == 0:
        return conformed(source, labels, rows, 0).fillna(fill_value)
    some = Rows(fl.maximum(rows.positions, 0))
    filled = [
        replaced(block.take(some), rows.positions < 0, fill_value) for block in source._blocks
    ]
    return source._like([block for blocks in filled for block in blocks], labels)


def _with_columns(frame: ff.DataFrame, labels: Index, positions: list[int], fill_value: Any) -> Any:
    if -1 in positions:
        absent = column_from([np.nan if fill_value is None else fill_value])
        frame = frame._like([*frame._blocks, absent.broadcast_to([len(frame)])])
        positions = [frame.shape[1] if at < 0 else at for at in positions]
    return frame._new(frame._pick(positions), frame._index, labels)


def along(series: ff.Series, index: Index) -> Column:
    """The values of `series` for each label of `index`."""
    rows = rows_for(series._index, index)
    return series._column if rows is None else series._column.take(rows)


def operand(
    own: Any, other: Any, axis: Axis = "columns", join: str = "outer", level: Any = None
) -> tuple[Any, Any]:
    """`own` aligned with `other`, and `other` in the form that `paired` shares among the blocks."""
    other = adopted(other)
    if not is_list_like(other):
        return own, other
    number = axis_number(axis, 2) if own.ndim == 2 else 0
    if not isinstance(other, Labelled):
        other = _labelled_like(own, other, number)
    if other.ndim > own.ndim:
        raise TypeError("a Series cannot be matched with a DataFrame here")
    own, other = own.align(other, join, None if other.ndim == 2 else number, level)
    if other.ndim == 2:
        return own, other._wide()
    if number == 0:
        return own, other._column
    if other._column.kind == "object":
        return own, [inferred(other._column.slice(at, at + 1)) for at in range(len(other))]
    return own, [other._column.reshape([len(other), 1])] if len(other) else []


def _labelled_like(own: Any, values: Any, axis: int) -> Any:
    if isinstance(values, Mapping):
        return ff.Series(values)
    if own.ndim == 2 and is_grid(values):
        grid = values if hasattr(values, "shape") else np.array(values)
        library = fl if isinstance(grid, fl.ndarray) else np
        return ff.DataFrame(library.broadcast_to(grid, own.shape), own._index, own._labels)
    column, labels = column_from(values), own.axes[axis]
    if column.width is not None or len(column) != len(labels):
        raise ValueError(
            f"Lengths must match: there are {len(labels)} labels and {len(column)} values"
        )
    return ff.Series._new(column, labels, getattr(own, "name", None) if own.ndim == 1 else None)


class Aligning(Labelled):
    """Methods that put values under other labels."""

    def align(
        self,
        other: Any,
        join: str = "outer",
        axis: Axis = None,
        level: Any = None,
        fill_value: Any = None,
    ) -> tuple[Self, Any]:
        """Both objects with the same labels, along one axis or along all that they have."""
        own: Any = self
        if axis is None and own.ndim != other.ndim:
            raise ValueError("Must specify axis=0 or 1")
        for number in range(own.ndim) if axis is None else [axis_number(axis)]:
            sides = [min(number, side.ndim - 1) for side in (own, other)]
            labels, *rows = join_labels(own.axes[sides[0]], other.axes[sides[1]], join, level)
            own = conformed(own, labels, rows[0], sides[0], fill_value)
            other = conformed(other, labels, rows[1], sides[1], fill_value)
        return own, other

    def reindex(
        self,
        labels: Any = None,
        *,
        index: Any = None,
        columns: Any = None,
        axis: Axis = None,
        method: str | None = None,
        level: Any = None,
        fill_value: Any = None,
        limit: int | None = None,
        tolerance: Any = None,
    ) -> Self:
        """The values under new labels. A label that is new gets `fill_value`, or with `method` the
        value of the label before it (`ffill`), after it (`bfill`) or `nearest` to it."""
        result = self
        for number, given in per_axis(self, labels, index, columns, axis):
            own = result.axes[number]
            wanted = as_labels(own, as_index(given))
            if not hasattr(given, "name") and wanted.nlevels == own.nlevels:
                wanted = wanted.set_names(own.names)
            if method is None:
                rows = rows_for(own, wanted) if level is None else _level_rows(own, wanted, level)
            else:
                rows = Rows.maybe_with_gaps(neighbours(own, wanted, method, limit, tolerance))
            result = conformed(result, wanted, rows, number, fill_value)
        return result

    def reindex_like(self, other: Any) -> Self:
        """The values under the labels of `other`."""
        return self.reindex(**dict(zip(("index", "columns"), other.axes, strict=False)))

    def combine_first(self, other: Any) -> Any:
        """The values, with those of `other` where they are missing or their labels are absent."""
        own, aligned = self.align(other, axis=1) if self.ndim == 2 else (self, other)
        own, aligned = own.align(aligned, "outer" if len(other) else "left", axis=0)
        filled = [
            block
            for mine, theirs in paired(own._blocks, aligned._blocks)
            for block in (
                [theirs] if mine.is_missing().all() else replaced(mine, mine.is_missing(), theirs)
            )
        ]
        result: Any = own._like(filled)
        if self.ndim == 1:
            return _narrowed(result, [self, other])
        order = list(dict.fromkeys([*self.columns, *other.columns]))
        if len(other) and not len(self):  # Filling an empty frame, pandas sorts what differs.
            if not self.columns.equals(other.columns):
                order = list(result.columns._sorted_if_possible(None))
            result = result if result.index._data.needs_host else result.sort_index()
        sources = {x: [side[x] for side in (self, other) if x in side.columns] for x in order}
        return ff.DataFrame({x: _narrowed(result[x], sources[x]) for x in order})

    def update(self, other: Any) -> None:
        """Writes the values of `other` that are not missing, under the labels that both have."""
        other = (ff.Series if self.ndim == 1 else ff.DataFrame)(other).reindex_like(self)
        pairs = paired(self._blocks, other._blocks)
        self._blocks = [
            x for own, new in pairs for x in replaced(own, ~new.is_missing(), new, True)
        ]


def _narrowed(series: Any, sources: list[Any]) -> Any:
    """`series` in the common dtype of its sources, if aligning them left no gap."""
    common = unified([source._column.slice(0, 0) for source in sources])[0]
    is_wider = common.kind == "number" and common.storage.kind == "f"
    return series.astype(dtype_of(common)) if is_wider or not series.hasnans else series


def per_axis(
    own: Labelled, given: Any, index: Any, columns: Any, axis: Axis
) -> list[tuple[int, Any]]:
    """Arguments that come either with `axis` or as `index` and `columns`, each with its axis."""
    if given is not None and (index is not None or columns is not None):
        if (index is not None and columns is not None) or axis is not None:
            raise TypeError("Cannot specify both labels with 'axis' and 'index' or 'columns'")
        index, columns = (given, columns) if index is None else (index, given)
    elif given is not None:
        return [(axis_number(axis, own.ndim), given)]
    chosen = [(number, x) for number, x in enumerate((index, columns)) if x is not None]
    return [(axis_number(number, own.ndim), x) for number, x in chosen]

"""Between long and wide tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile.frame._arguments import NOT_GIVEN, as_list, is_list_like, not_built, one_of
from fusile.frame._base import FrameBase, SeriesBase, width
from fusile.frame._casting import astype, unified
from fusile.frame._group_rows import take_or_fill
from fusile.frame._index import Index
from fusile.frame._keys import Grouping, Key, key_for, level_key
from fusile.frame._labels import hashable
from fusile.frame._time_bins import step_among


def _joined(*parts: Index) -> Index:
    """The levels of several indexes of one length."""
    return Index._from_levels(
        [x for part in parts for x in part._levels], [x for part in parts for x in part._names]
    )


def _each_with_each(outer: int, inner: int) -> tuple[Rows, Rows]:
    slow, fast = fl.divmod(fl.arange(outer * inner), max(inner, 1))
    return Rows(slow), Rows(fast)


def _axis_of(keys: list[Key], sort: bool, missing_first: bool) -> tuple[Grouping, Index]:
    """The groups along one axis of a wide table, and their labels."""
    ordered, kept = [], []
    for key in keys:
        if (
            missing_first
            and key.column.may_be_missing
            and (missing := key.column.is_missing()).any()
        ):
            ordered.append(Key(Column(~missing), None))
        kept.append(len(ordered))
        ordered.append(key)
    grouping = Grouping(ordered, sort, dropna=False)
    labels = grouping.index._only_levels(kept)
    if len(keys) == 1 and keys[0].freq is not None:
        freq = step_among(labels._levels[0], keys[0].freq)
        labels = Index._from_levels(labels._levels, labels._names, freq)
    return grouping, labels


def _widened(
    values: Any,
    down: list[Key],
    across: list[Key],
    fill_value: Any = None,
    sort: bool = True,
    missing_first: bool = False,
) -> ff.DataFrame:
    """A row for each of the keys `down`, and for each column one for each of those `across`."""
    (rows, index), (columns, labels) = (_axis_of(x, sort, missing_first) for x in (down, across))
    cells = columns.groups.crossed(rows.groups)
    blocks = []
    for block in values._blocks:
        is_filled = fill_value is not None and cells.has_gaps
        taken = take_or_fill(block, cells.positions, fill_value) if is_filled else block.take(cells)
        blocks.append(taken.reshape([width(block) * len(labels), len(index)]))
    if values.ndim == 2:
        outer, inner = _each_with_each(len(values._labels), len(labels))
        labels = _joined(values._labels._take(outer), labels._take(inner))
    return ff.DataFrame._new(blocks, index, labels)


def _unstack(values: Any, level: Any, fill_value: Any, sort: bool) -> Any:
    index = values._index
    moved = index._level_numbers(level)
    if len(moved) == index.nlevels:
        if values.ndim == 1:
            raise ValueError("index must be a MultiIndex to unstack, with a level left over")
        outer, inner = _each_with_each(values.shape[1], len(index))
        return ff.Series._new(
            values._block().reshape([-1]), _joined(values._labels._take(outer), index._take(inner))
        )
    down = [level_key(index, x) for x in range(index.nlevels) if x not in moved]
    return _widened(values, down, [level_key(index, x) for x in moved], fill_value, sort)


def pivot(
    data: Any, *, columns: Any, index: Any = NOT_GIVEN, values: Any = NOT_GIVEN
) -> ff.DataFrame:
    """A wide table with a row for each `index` and a column for each of `columns`."""
    across = [key_for(data, x) for x in as_list(columns)]
    if index is NOT_GIVEN:
        down = [level_key(data._index, x) for x in range(data._index.nlevels)]
    else:
        down = [key_for(data, x) for x in as_list(index)]
    if values is NOT_GIVEN:
        chosen = data.drop(columns=[x.name for x in down + across if x.position is not None])
    elif (chosen := data[values]).ndim == 2:
        chosen = chosen._like([chosen._block()])
    return _widened(chosen, down, across, missing_first=True)


def _as_keys(keys: Any) -> list[Any]:
    return [] if keys is None else list(keys) if isinstance(keys, list | tuple) else [keys]


def pivot_table(
    data: Any,
    values: Any = None,
    index: Any = None,
    columns: Any = None,
    aggfunc: Any = "mean",
    fill_value: Any = None,
    margins: bool = False,
    dropna: bool = True,
    margins_name: Any = "All",
    observed: bool = True,
    sort: bool = True,
    **kwargs: Any,
) -> Any:
    """A wide table of `aggfunc` of the `values` in each cell, like `pandas.pivot_table`."""
    if isinstance(aggfunc, list):
        rest = (fill_value, margins, dropna, margins_name, observed, sort)
        tables = [pivot_table(data, values, index, columns, x, *rest, **kwargs) for x in aggfunc]
        return ff.concat(tables, axis=1, keys=[getattr(x, "__name__", x) for x in aggfunc])
    down, across = _as_keys(index), _as_keys(columns)
    labels = None if values is None else as_list(values)

    def aggregated(table: Any, keys: list[Any]) -> Any:
        groups = table.groupby(keys, observed=observed, sort=sort, dropna=dropna)
        return (groups if labels is None else groups[labels]).agg(aggfunc, **kwargs)

    def widened(long: Any, count: int) -> Any:
        """`long` with its last `count` levels across."""
        levels = list(range(long._index.nlevels))[-count:] if count else []
        return long.unstack(levels, fill_value, sort) if levels else long

    long = aggregated(data, down + across)
    long = long.dropna(how="all") if dropna and long.ndim == 2 and long.shape[1] else long
    table = widened(long, len(across) if down else 0)
    if not dropna:
        table = _with_every_combination(table)
    table = table.sort_index(axis=1) if sort and table.ndim == 2 else table
    table = table if fill_value is None else table.fillna(fill_value)
    if margins:
        not_built("pivot_table with margins", index=not down or None, values=long.ndim == 1 or None)
        labels = labels or list(
            dict.fromkeys(x[0] if isinstance(x, tuple) else x for x in long.columns)
        )
        used = [key_for(data, x).column for x in down + across] + data[labels]._columns()
        complete = (
            data[~fl.any(fl.stack([x.is_missing() for x in used]), axis=0)] if dropna else data
        )
        table = _with_margins(
            table, lambda keys: aggregated(complete, keys), complete, down, across, margins_name
        )
    if (
        values is not None
        and not is_list_like(values)
        and table.ndim == 2
        and table.columns.nlevels > 1
        and across
    ):
        table = table.droplevel(0, axis=1)
    if not down:
        table = table.T
    return table.dropna(how="all", axis=1) if dropna and table.ndim == 2 else table


def _with_every_combination(table: Any) -> Any:
    for axis, labels in enumerate(table.axes):
        if labels.nlevels > 1:
            # Unlike `levels`, these keep a missing label.
            levels = [labels.unique(at)._sorted_if_possible(None) for at in range(labels.nlevels)]
            table = table.reindex(ff.MultiIndex.from_product(levels, labels.names), axis=axis)
    return table


def _with_margins(
    table: Any, aggregated: Any, data: Any, down: list[Any], across: list[Any], name: Any
) -> Any:
    """`table` with the aggregates of whole rows and columns. `aggregated` groups by given keys."""

    def padded(count: int) -> tuple[Any, ...]:
        return (name,) + ("",) * (count - 1)

    if any(name in axis.get_level_values(x) for axis in table.axes for x in range(axis.nlevels)):
        raise ValueError(f'Conflicting name "{name}" in margins')
    everything = fl.zeros(len(data), np.int64)
    bottom = aggregated([everything])
    if across:
        of_rows = aggregated(down).reindex(table.index)
        of_columns = aggregated([everything, *across]).unstack(list(range(1, len(across) + 1)))
        bottoms, tables = [], []
        for label in dict.fromkeys(x[: bottom.columns.nlevels] for x in table.columns):
            own = [x for x in table.columns if x[: len(label)] == label]
            margin = Index([label + padded(len(across))])
            key = [label if len(label) > 1 else label[0]]
            tables += [table[own], of_rows[key]._relabelled(margin, 1)]
            bottoms += [of_columns.reindex(columns=own), bottom[key]._relabelled(margin, 1)]
        names = table.columns.names
        table, bottom = (
            ff.concat(parts, axis=1).rename_axis(columns=names) for parts in (tables, bottoms)
        )
    label = Index([padded(len(down)) if len(down) > 1 else name]).set_names(table.index.names)
    return ff.concat(
        [table, bottom[list(table.columns)]._relabelled(label)._relabelled(table.columns, 1)]
    )


def crosstab(
    index: Any,
    columns: Any,
    values: Any = None,
    rownames: Any = None,
    colnames: Any = None,
    aggfunc: Any = None,
    margins: bool = False,
    margins_name: Any = "All",
    dropna: bool = True,
    normalize: Any = False,
) -> Any:
    """How often each pair of keys occurs, or `aggfunc` of its `values`."""
    one_of("normalize", normalize, False, True, "all", "index", "columns")
    if (values is None) != (aggfunc is None):
        raise ValueError("values and aggfunc go together: give both, or neither")
    down, across = (
        x if isinstance(x, list) and is_list_like(x[0]) else [x] for x in (index, columns)
    )
    data = ff.DataFrame({f"key{at}": x for at, x in enumerate(down + across)})
    keys, data["values"] = list(data.columns), 0 if values is None else values
    counts = {"aggfunc": "count", "fill_value": 0} if values is None else {"aggfunc": aggfunc}
    table = data.pivot_table(
        "values",
        keys[: len(down)],
        keys[len(down) :],
        margins=margins,
        margins_name=margins_name,
        dropna=dropna,
        observed=dropna,
        **counts,
    )
    if normalize is not False:
        table = _normalized(table, {True: "all"}.get(normalize, normalize), margins)

    def names(given: Any, arrays: list[Any], kind: str) -> list[Any]:
        own = [getattr(x, "name", None) for x in arrays]
        return list(given or (f"{kind}_{at}" if x is None else x for at, x in enumerate(own)))

    return table.rename_axis(
        index=names(rownames, down, "row"), columns=names(colnames, across, "col")
    )


def _normalized(table: Any, over: str, has_margins: bool) -> Any:
    inner = slice(-1 if has_margins else None)
    if over == "index":
        table = table.iloc[:, inner]
        return table.div(table.sum(axis=1), axis=0).fillna(0)
    if over == "columns":
        return (table.iloc[inner] / table.iloc[inner].sum()).fillna(0)
    return (table / table.iloc[inner, inner].sum().sum()).fillna(0)


def melt(
    frame: Any,
    id_vars: Any = None,
    value_vars: Any = None,
    var_name: Any = None,
    value_name: Any = "value",
    *,
    ignore_index: bool = True,
) -> ff.DataFrame:
    """A long table with a row for each value of `value_vars`, beside its `id_vars`."""
    if value_name in frame._labels:
        raise ValueError(
            f"value_name ({value_name}) cannot match an element in the DataFrame columns"
        )
    ids = [] if id_vars is None else as_list(id_vars)
    values = frame.drop(columns=ids)
    if value_vars is not None:
        values = frame[[x for x in as_list(value_vars) if x not in ids]]
    names = values._labels._names
    if var_name is not None:
        names = as_list(var_name)
    elif None in names:
        names = ["variable"] if len(names) == 1 else [f"variable_{at}" for at in range(len(names))]
    which, rows = _each_with_each(values.shape[1], len(frame))
    long = frame[ids]._take(rows)._renumbered(ignore_index)
    blocks = [*long._blocks, *values._labels._take(which)._levels, values._block().reshape([-1])]
    return ff.DataFrame._new(blocks, long._index, Index([*ids, *names, value_name]))


def get_dummies(
    data: Any,
    prefix: Any = None,
    prefix_sep: str = "_",
    dummy_na: bool = False,
    columns: Any = None,
    *,
    drop_first: bool = False,
    dtype: Any = None,
) -> Any:
    """Booleans for each distinct value of a series, or of a frame's text and categories."""
    if isinstance(data, ff.DataFrame):
        if columns is None:
            columns = list(data._where(lambda x: x.kind in ("text", "category", "object")).columns)
        if not isinstance(prefix, dict):
            given = (
                columns
                if prefix is None
                else prefix
                if is_list_like(prefix)
                else [prefix] * len(columns)
            )
            prefix = dict(zip(columns, given, strict=True))
        parts = [
            get_dummies(
                data[x], prefix[x], prefix_sep, dummy_na, drop_first=drop_first, dtype=dtype
            )
            for x in columns
        ]
        return ff.concat([data.drop(columns=columns), *parts], axis=1)
    series = ff.Series(data)
    grouping = Grouping([Key(series._column, None)], observed=False)
    labels, numbers = grouping.index, fl.arange(len(grouping.groups))
    if dummy_na:
        labels, numbers = labels.insert(len(labels), np.nan), fl.append(numbers, -1)
    labels, numbers = labels[int(drop_first) :], numbers[int(drop_first) :]
    if prefix is not None:
        labels = Index([f"{prefix}{prefix_sep}{label}" for label in labels])
    flags = Column(numbers[:, None] == grouping.groups.ids())
    return ff.DataFrame._new(
        [flags if dtype is None else astype(flags, dtype)], series._index, labels
    )


def _interleaved(columns: Sequence[Column | None]) -> Column:
    """The first value of each column, then the second, and so on. None is all missing."""
    known = unified([column for column in columns if column is not None])
    gap, rest = known[0].missing_like([len(known[0])]), iter(known)
    return (
        Column.stack([gap if x is None else next(rest) for x in columns]).transpose().reshape([-1])
    )


class SeriesPivoting(SeriesBase):
    def unstack(self, level: Any = -1, fill_value: Any = None, sort: bool = True) -> Any:
        """A frame whose columns are one level of the row labels, or several."""
        return _unstack(self, level, fill_value, sort)


class FramePivoting(FrameBase):
    pivot, pivot_table, melt = pivot, pivot_table, melt

    def unstack(self, level: Any = -1, fill_value: Any = None, sort: bool = True) -> Any:
        """The frame with one level of the row labels, or several, moved to the columns."""
        return _unstack(self, level, fill_value, sort)

    def stack(self, level: Any = -1, *, future_stack: bool = True) -> Any:
        """The frame with one level of the column labels, or several, moved to the rows."""
        one_of("future_stack", future_stack, True)
        moved = self._labels._level_numbers(level)
        kept = [x for x in range(self._labels.nlevels) if x not in moved]
        down = self._labels._only_levels(moved)
        labels = down.unique() if kept else down
        rows, which = _each_with_each(len(self), len(labels))
        index = _joined(self._index._take(rows), labels._take(which))
        if not kept:
            return ff.Series._new(self._block().transpose().reshape([-1]), index)
        across = self._labels._only_levels(kept)
        cells = dict(
            zip(map(hashable, zip(across, down, strict=True)), self._columns(), strict=True)
        )
        blocks = [
            _interleaved([cells.get(hashable((x, y))) for y in labels]) for x in across.unique()
        ]
        return ff.DataFrame._new(blocks, index, across.unique())

"""Putting series and frames end to end, or side by side."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile._native.tables import is_from_arrow
from fusile.frame._aligning import conformed, rows_for
from fusile.frame._arguments import Axis, axis_number, one_of
from fusile.frame._base import Labelled, paired
from fusile.frame._casting import concatenated
from fusile.frame._index import Index


def concat(
    objs: Any,
    *,
    axis: Axis = 0,
    join: str = "outer",
    ignore_index: bool = False,
    keys: Any = None,
    names: Any = None,
    verify_integrity: bool = False,
    sort: bool = False,
    copy: bool | None = None,
) -> Any:
    """The rows of each series or frame in turn, or with `axis=1` their columns. The other axis gets
    the labels of any (`outer`) or of all (`inner`). `keys` add a level that tells them apart."""
    one_of("join", join, "outer", "inner")
    parts, keys = _parts(objs, keys)
    number, are_series = axis_number(axis), all(part.ndim == 1 for part in parts)
    if number == 0 and are_series:
        name = parts[0].name if all(part.name == parts[0].name for part in parts) else None
        labels = _end_to_end([part._index for part in parts], ignore_index, keys, names)
        result: Any = ff.Series._new(_rows_in_turn([part._column for part in parts]), labels, name)
    else:
        unnamed = itertools.count() if number else itertools.repeat(0)
        frames = [
            x if x.ndim == 2 else x.to_frame(next(unnamed) if x.name is None else x.name)
            for x in parts
        ]
        if are_series and keys is not None and not ignore_index:
            labels = Index(keys) if names is None else Index(keys).set_names(names)
        else:
            # A frame with neither rows nor columns has no say in the labels' dtype or names.
            counted = [x for x in frames if any(x.shape) or keys is not None] or frames
            labels = _end_to_end([x.axes[number] for x in counted], ignore_index, keys, names)
        shared = _shared([frame.axes[1 - number] for frame in frames], join, sort)
        result = (_side_by_side if number else _stacked)(frames, labels, shared)
    if verify_integrity and not labels.is_unique:
        raise ValueError(f"Indexes have overlapping values: {labels[labels.duplicated()].unique()}")
    return result


def _parts(objs: Any, keys: Any) -> tuple[list[Any], Any]:
    if isinstance(objs, Labelled | str):
        raise TypeError(
            f"first argument must be an iterable of series or frames, not a {type(objs).__name__}"
        )
    if isinstance(objs, Mapping):
        keys = list(objs) if keys is None else keys
        objs = [objs[key] for key in keys]
    given = list(objs)
    if keys is not None:
        keys = Index(keys)
        if len(keys) != len(given):
            raise ValueError(f"there are {len(keys)} keys for {len(given)} objects")
        keys = keys.take([at for at, part in enumerate(given) if part is not None])
    parts = [part for part in given if part is not None]
    if not parts:
        raise ValueError("No objects to concatenate")
    for part in parts:
        if not isinstance(part, Labelled):
            raise TypeError(
                f"cannot concatenate a {type(part)}; make it a fusile Series or DataFrame"
            )
    return parts, keys


def _end_to_end(indexes: list[Index], ignore_index: bool, keys: Index | None, names: Any) -> Index:
    sizes = list(map(len, indexes))
    if ignore_index:
        return Index(range(sum(sizes)))
    inner = indexes[0].append(indexes[1:])
    if keys is None:
        return inner
    outer = keys._take(Rows(fl.repeat(fl.arange(len(sizes)), sizes)))
    given = outer.names if names is None else list(names)
    all_names = given + (outer.names + inner.names)[len(given) :]
    return Index._from_levels(outer._levels + inner._levels, all_names)


def _shared(indexes: list[Index], join: str, sort: bool) -> Index:
    """The labels of the axis that is not concatenated."""
    first, others = indexes[0], [x for x in indexes[1:] if not x.equals(indexes[0])]
    if others and join == "inner":
        first = functools.reduce(Index.intersection, others, first)
    elif others:
        first = first._pooled(others).unique()
        sort = sort or all(isinstance(x, ff.DatetimeIndex) for x in indexes)
    if first.nlevels == indexes[0].nlevels:
        first = first.set_names(indexes[0]._shared_names([x for x in indexes if len(x)]))
    return first.sort_values() if sort and not first.is_monotonic_increasing else first


def _side_by_side(frames: list[Any], labels: Index, index: Index) -> ff.DataFrame:
    aligned = [conformed(frame, index, rows_for(frame._index, index), 0) for frame in frames]
    return ff.DataFrame._new([block for frame in aligned for block in frame._blocks], index, labels)


def _stacked(frames: list[Any], index: Index, labels: Index) -> ff.DataFrame:
    if all(frame._labels.equals(labels) for frame in frames):
        blocks = [_rows_in_turn(list(parts)) for parts in paired(*(x._wide() for x in frames))]
        return ff.DataFrame._new(blocks, index, labels)
    columns = [frame._columns() for frame in frames]
    places = [frame._labels.get_indexer(labels).tolist() for frame in frames]
    blocks = []
    for found in zip(*places, strict=True):
        known = [own[at] if at >= 0 else None for own, at in zip(columns, found, strict=True)]
        like = next(column for column in known if column is not None)
        pairs = zip(known, frames, strict=True)
        parts = [
            _gaps_like(like, len(frame)) if x is None else x
            for x, frame in pairs
            if x is not None or any(frame.shape)
        ]
        blocks.append(_rows_in_turn(parts))
    return ff.DataFrame._new(blocks, index, labels)


def _gaps_like(column: Column, count: int) -> Column:
    if is_from_arrow(column):  # Taken rows keep Arrow's type.
        return column.take(Rows.with_gaps(fl.full(count, -1)))
    return column.missing_like([count])


def _rows_in_turn(columns: list[Column]) -> Column:
    # An empty column of objects, as of a frame made from labels alone, has no say in the dtype.
    return concatenated([x for x in columns if len(x) or x.kind != "object"] or columns)

"""What `by=` stands for: key columns, their groups, and the labels of those."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows, equals, is_sorted
from fusile._native.groups import Groups
from fusile.frame import _locating as locating
from fusile.frame._arguments import is_list_like, missing_label
from fusile.frame._casting import ON_HOST
from fusile.frame._conversion import column_from, inferred, objects, to_list
from fusile.frame._dtypes import is_categorical
from fusile.frame._index import Index
from fusile.frame._labels import hashable
from fusile.frame._time_bins import TimeBins


def as_key(column: Column) -> Column:
    """The column in a form that kernels can compare. Python numbers its own objects."""
    column = inferred(column)
    if column.kind not in ON_HOST:
        return column
    items = [hashable(item) for item in to_list(column)]
    labels = [label for label in dict.fromkeys(items) if label is not None]
    for order in (None, lambda label: (isinstance(label, str), label)):
        try:
            labels = sorted(labels, key=order)
            break
        except TypeError:
            continue
    codes = {label: code for code, label in enumerate(labels)} | {None: -1}
    return Column.from_codes(np.array([codes[x] for x in items], np.int32), objects(labels), True)


def groups_of(columns: Sequence[Column], sort: bool = False, dropna: bool = False) -> Groups:
    """The groups of any columns."""
    return Groups([as_key(column) for column in columns], sort, dropna)


@dataclass(frozen=True)
class Grouper:
    """A key for `groupby`: a column or a level, whose times a `freq` puts in bins."""

    key: Any = None
    level: Any = field(default=None, kw_only=True)
    freq: Any = field(default=None, kw_only=True)
    closed: str | None = field(default=None, kw_only=True)
    label: str | None = field(default=None, kw_only=True)
    origin: Any = field(default="start_day", kw_only=True)
    offset: Any = field(default=None, kw_only=True)

    def _key(self, source: Any) -> Key:
        return (
            level_key(source._index, self.level or 0)
            if self.key is None
            else key_for(source, self.key)
        )

    def _bins(self) -> TimeBins:
        return TimeBins(self.freq, self.closed, self.label, self.origin, self.offset)


@dataclass(frozen=True)
class Key:
    """One key. `position` is where it is among a frame's columns, if it is one of them. A key of
    bins has the `times` that were put in them, and their `freq`."""

    column: Column
    name: Any
    position: int | None = None
    times: Column | None = None
    freq: str | None = None


def key_for(source: Any, by: Any) -> Key:
    """The key that a label, a series, an array, a mapping or a function of labels stands for."""
    index = source._index
    if isinstance(by, Grouper):
        key = by._key(source)
        if by.freq is None:
            return key
        bins = by._bins()
        groups, labels, _ = bins.apply(key.column)
        binned = labels.take(Rows.with_gaps(groups.ids()))
        # Beside a missing time, pandas' bins have no frequency.
        freq = None if key.column.is_missing().any() else bins.name
        return Key(binned, key.name, key.position, key.column, freq)
    if isinstance(by, ff.Series):
        aligned = by if by._index.equals(index) else by.reindex(index)
        return Key(aligned._column, by.name, _position_of(source, by))
    if not len(index) and hasattr(by, "_meta"):  # Dask tries a lazy key on a frame with no rows.
        return key_for(source, by._meta)
    if callable(by) or isinstance(by, dict):
        return Key(index.map(by)._as_column(), index.name)
    if is_list_like(by) and not isinstance(by, tuple):
        column = column_from(by)
        if column.width is not None or len(column) != len(index):
            raise ValueError(f"Grouper and axis must be same length: {len(index)}, not {len(by)}")
        return Key(column, getattr(by, "name", None))
    is_level = by is not None and by in index._names
    if source.ndim == 2 and by in source._labels:
        if is_level:
            raise ValueError(
                f"{by!r} is both an index level and a column label, which is ambiguous"
            )
        return Key(source._column(by), by, source._position(by))
    if not is_level:
        raise missing_label(by, [*index._names, *(source._labels if source.ndim == 2 else ())])
    return level_key(index, by)


def level_key(index: Index, level: Any) -> Key:
    """One level of the row labels, by name or number."""
    number = index._level_number(level)
    return Key(index._levels[number], index._names[number], freq=index._data.bins.get(number))


def _position_of(source: Any, series: ff.Series) -> int | None:
    """Where `series` is among the columns of a frame, if it was taken from there."""
    if source.ndim == 1 or series.name is None or series.name not in source._labels:
        return None
    position = locating.by_label(source._labels, series.name).positions(source.shape[1])[0]
    own = source._pick([position])[0]
    return position if own.has_type_of(series._column) and equals(own, series._column) else None


def keys_for(source: Any, by: Any, level: Any) -> list[Key]:
    """The keys that the arguments of `groupby` stand for."""
    if level is not None:
        if by is not None:
            raise NotImplementedError("fusile's groupby takes by= or level=, but not both")
        return [level_key(source._index, x) for x in source._index._level_numbers(level)]
    if by is None:
        raise TypeError("You have to supply one of 'by' and 'level'")
    if not isinstance(by, list):
        return [key_for(source, by)]
    if not by:
        raise ValueError("No group keys passed!")
    is_key = (
        callable(x) or isinstance(x, Grouper) or (is_list_like(x) and not isinstance(x, tuple))
        for x in by
    )
    known = {*source._index._names, *(source._labels if source.ndim == 2 else ())}
    if len(by) == len(source) and not any(is_key) and not set(by) <= known:
        return [Key(column_from(by), None)]
    return [key_for(source, x) for x in by]


class Grouping:
    """Rows in groups, with a label for each group. Nothing runs until one of them is needed."""

    def __init__(
        self, keys: Sequence[Key], sort: bool = True, dropna: bool = True, observed: bool = True
    ) -> None:
        self.keys, self.sort, self.dropna = list(keys), sort, dropna
        self.names = [key.name for key in keys]
        self.has_empty = not observed and any(is_categorical(key.column) for key in keys)
        self._given: tuple[Groups, Index] | None = None

    @staticmethod
    def given(keys: Sequence[Key], groups: Groups, labels: Index) -> Grouping:
        """Groups that are already made, of which some may be empty."""
        grouping = Grouping(keys)
        grouping._given, grouping.has_empty = (groups, labels), True
        return grouping

    @cached_property
    def groups(self) -> Groups:
        if self.has_empty:
            self._given = self._given or self._every_combination()
            return self._given[0]
        return groups_of([key.column for key in self.keys], self.sort, self.dropna)

    @cached_property
    def index(self) -> Index:
        """The label of each group."""
        groups = self.groups
        if self._given:
            return self._given[1]
        pairs = zip(groups.keys(), self.keys, strict=True)
        levels = [x if key.column.kind == "category" else x.decoded() for x, key in pairs]
        index = Index._from_levels(levels, self.names)
        index._data.bins = {at: key.freq for at, key in enumerate(self.keys) if key.freq}
        return index

    @cached_property
    def of_rows(self) -> Rows:
        """The group of each row, with gaps only if some are in none."""
        may_drop = self.dropna and any(key.column.may_be_missing for key in self.keys)
        return (Rows.maybe_with_gaps if may_drop else Rows)(self.groups.ids())

    @cached_property
    def order(self) -> Rows:
        """The rows of each group in turn."""
        groups, by_time = self.in_time_order
        order = groups.order() if by_time is None else by_time.positions[groups.order()]
        return Rows(order[len(order) - int(self.groups.sizes().sum()) :])

    @cached_property
    def in_time_order(self) -> tuple[Groups, Rows | None]:
        """For bins of times that do not rise, the rows in the order of those, and their groups."""
        times = next((key.times for key in self.keys if key.times is not None), None)
        if times is None or is_sorted(times, True):
            return self.groups, None
        order = fl.argsort(times.values)
        return Groups.from_ids(self.groups.ids()[order], len(self.groups)), Rows(order)

    def slices(self) -> list[slice]:
        """Where each group is in `order`."""
        ends = itertools.accumulate(self.groups.sizes().tolist(), initial=0)
        return [slice(*pair) for pair in itertools.pairwise(ends)]

    def _every_combination(self) -> tuple[Groups, Index]:
        """A group for every category, with every value that the other keys have."""
        factors, codes = zip(*map(self._factor, self.keys), strict=True)
        ids = fl.ravel_multi_index(codes, [max(len(x), 1) for x in factors], mode="clip")
        is_dropped = fl.any(fl.stack(codes) < 0, axis=0)
        groups = Groups.from_ids(fl.where(is_dropped, -1, ids), math.prod(map(len, factors)))
        labels = ff.MultiIndex.from_product(factors, self.names)
        if self.sort:
            return groups, labels
        firsts = groups.first_rows()
        order = fl.argsort(fl.where(firsts < 0, len(ids), firsts))
        ids = fl.where(is_dropped, -1, fl.argsort(order)[ids])
        return Groups.from_ids(ids, len(order)), labels._take(Rows(order))

    def _factor(self, key: Key) -> tuple[Index, fl.ndarray]:
        """The labels of one key, and each row's place among them."""
        column = key.column
        if not is_categorical(column):
            alone = Grouping([key], True, self.dropna)
            return alone.index, alone.groups.ids()
        count, codes = len(column.categories), column.values
        every = fl.arange(count, dtype=np.int32)
        if not self.dropna and column.is_missing().any():
            every, codes = fl.append(every, np.int32(-1)), fl.where(codes < 0, count, codes)
        return Index(column.with_values(every)), codes

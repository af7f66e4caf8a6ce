"""The labels of rows or of columns, with their names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile._native.groups import Groups
from fusile.frame import _locating as locating
from fusile.frame._arguments import as_list, is_integer, is_list_like, missing_label
from fusile.frame._casting import concatenated, fitted, same_dtype, unified
from fusile.frame._conversion import HostArray, adopted, column_from, objects, scalar_at, to_numpy
from fusile.frame._dtypes import dtype_of
from fusile.frame._elementwise import operate
from fusile.frame._exchanging import IndexExchange
from fusile.frame._frequencies import Frequency
from fusile.frame._index_sets import IndexSets
from fusile.frame._index_values import IndexValues
from fusile.frame._labels import FEW, Labels, hashable
from fusile.frame._neighbours import neighbours
from fusile.frame._offsets import is_offset, offset_named, spans_of
from fusile.frame._ordering import sort_order
from fusile.frame._periods import holds_periods


class Index(IndexExchange, IndexSets, IndexValues):
    """Labels, like `pandas.Index`. Only its names can be changed."""

    _data: Labels
    _names: list[Any]

    def __new__(cls, data: Any = (), dtype: Any = None, name: Any = None) -> Index:
        data = adopted(data)
        if isinstance(data, Index) and dtype is None:
            return Index._of(data._data, data._names if name is None else [name])
        if not is_list_like(data) and not isinstance(data, Column):
            raise TypeError(f"an Index needs a collection of labels, not {data!r}")
        names = [getattr(data, "name", None) if name is None else name]
        if isinstance(data, range) and dtype is None:
            return Index._of(Labels.of_range(data), names)
        if not isinstance(data, Column) and not hasattr(data, "dtype"):
            data = list(data)
            if data and all(type(x) is tuple for x in data) and len(set(map(len, data))) == 1:
                return ff.MultiIndex.from_tuples(data, name)
            if dtype is None and len(data) <= FEW and set(map(type, data)) <= {str, int}:
                return Index._of(Labels(len(data), host=data), names)
        column = column_from(data, dtype)
        if column.width is not None:
            raise ValueError("Index data must be 1-dimensional")
        return Index._from_levels([column], names)

    @staticmethod
    def _of(data: Labels, names: Sequence[Any]) -> Index:
        kind: type[Index] = Index
        if data.range is not None:
            kind = RangeIndex
        elif data.depth > 1:
            kind = ff.MultiIndex
        elif known := data._levels or data._like:
            kind = _KINDS.get(known[0].kind, Index)
        index = object.__new__(kind)
        index._data, index._names = data, list(names)
        return index

    @staticmethod
    def _from_levels(
        levels: Sequence[Column], names: Sequence[Any], freq: str | None = None
    ) -> Index:
        """An index of one level, or a MultiIndex of several. `freq` is that of regular times."""
        return Index._of(Labels.of_levels(levels, freq), names)

    def _with(self, data: Labels) -> Index:
        return Index._of(data, self._names)

    @property
    def _levels(self) -> list[Column]:
        return self._data.levels

    def _as_column(self) -> Column:
        return self._levels[0] if self.nlevels == 1 else objects(self._data.host)

    def _take(self, rows: Rows) -> Index:
        return self._with(self._data.take(rows))

    def _words(self) -> list[str]:
        """The labels that can serve as attributes."""
        data = self._data
        if data.range is not None or not data.is_on_host or isinstance(self, DatetimeIndex):
            return []
        firsts = data.host if self.nlevels == 1 else (label[0] for label in data.host)
        return [label for label in firsts if isinstance(label, str)]

    def _level_number(self, level: Any) -> int:
        if level in self._names and level is not None:
            return self._names.index(level)
        if not is_integer(level):
            raise missing_label(level, self._names)
        if not -self.nlevels <= level < self.nlevels:
            raise IndexError(f"Too many levels: Index has only {self.nlevels}, so none is {level}")
        return int(level) % self.nlevels

    def _level_numbers(self, levels: Any) -> list[int]:
        """The numbers of one level or several. None stands for all."""
        if levels is None:
            return list(range(self.nlevels))
        return [self._level_number(x) for x in (levels if is_list_like(levels) else [levels])]

    def _only_levels(self, numbers: Sequence[int]) -> Index:
        if list(numbers) == list(range(self.nlevels)):
            return self.copy()
        return Index._from_levels(
            [self._levels[x] for x in numbers], [self._names[x] for x in numbers]
        )

    def _beside(self, other: Index) -> Index:
        """The labels as they compare with `other`: beside timestamps, dates are midnights."""
        is_naive = isinstance(other, DatetimeIndex) and not other._levels[0].zone
        are_dates = is_naive and type(self) is Index and self._levels[0].kind == "date"
        return DatetimeIndex(self) if are_dates else self

    def _indexer(self, wanted: Index) -> fl.ndarray:
        """The first position of each of `wanted`, or -1."""
        own, other = self._beside(wanted)._data, wanted._beside(self)._data
        if not (own.is_on_host and other.is_on_host) and own.depth == other.depth:
            try:
                return native.find_rows(own.levels, other.levels)
            except TypeError:
                if not (own.needs_host or other.needs_host):
                    return fl.full(len(wanted), -1)
        found = [own.places.get(hashable(label), [-1])[0] for label in other.host]
        return fl.asarray(found, np.int64)

    @property
    def names(self) -> list[Any]:
        """The name of each level."""
        return list(self._names)

    @names.setter
    def names(self, names: Sequence[Any]) -> None:
        if not is_list_like(names) or len(names) != self.nlevels:
            raise ValueError(f"the names must be a list of {self.nlevels}, not {names!r}")
        self._names = list(names)

    @property
    def name(self) -> Any:
        """The name of its only level."""
        return self._names[0] if self.nlevels == 1 else None

    @name.setter
    def name(self, name: Any) -> None:
        self.names = [name]

    @property
    def nlevels(self) -> int:
        """The number of levels."""
        return self._data.depth

    @property
    def dtype(self) -> Any:
        """The dtype of the labels."""
        return dtype_of(self._levels[0]) if self.nlevels == 1 else np.dtype(object)

    @property
    def is_unique(self) -> bool:
        """Whether no label repeats."""
        data = self._data
        if data.is_unique is None:
            count = len(data.places if data.is_on_host else Groups(data.levels, False, False))
            data.is_unique = count == len(self)
        return data.is_unique

    @property
    def has_duplicates(self) -> bool:
        """Whether a label repeats."""
        return not self.is_unique

    @property
    def is_monotonic_increasing(self) -> bool:
        """Whether no label is less than the one before it."""
        return self._is_sorted(ascending=True)

    @property
    def is_monotonic_decreasing(self) -> bool:
        """Whether no label is greater than the one before it."""
        return self._is_sorted(ascending=False)

    def _is_sorted(self, ascending: bool) -> bool:
        known = self._data.is_sorted
        if ascending not in known:
            known[ascending] = self._is_in_order(ascending)
        return known[ascending]

    def _is_in_order(self, ascending: bool) -> bool:
        if self._data.range is not None:
            return len(self) < 2 or (self._data.range.step > 0) == ascending
        if self.nlevels == 1 and not self._data.needs_host:
            return native.is_sorted(self._levels[0], ascending)
        try:
            return bool((self._order(ascending) == fl.arange(len(self))).all())
        except TypeError:
            return False

    def _order(self, ascending: bool = True) -> fl.ndarray:
        return sort_order(self._levels, [ascending] * self.nlevels)

    def __len__(self) -> int:
        return self._data.size

    def __iter__(self) -> Iterator[Any]:
        return iter(self._data.host if self._data.range is None else self._data.range)

    def __contains__(self, label: Any) -> bool:
        return locating.contains(self, label)

    def __getitem__(self, key: Any) -> Any:
        found = locating.by_position(self, key)
        if not found.is_single:
            return found.labels(self)
        position = found.positions(len(self))[0]
        if self._data.range is not None:
            return self._data.range[position]
        if self._data.is_on_host:
            return self._data.host[position]
        label = tuple(scalar_at(level, position) for level in self._levels)
        return label if self.nlevels > 1 else label[0]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._data.range is not None:
            return Index, (self._data.range, None, self.name)
        levels = [ff.Series(level) for level in self._levels]
        return _unpickle, (levels, self._names, self._data.freq)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        return self.to_numpy(dtype)

    def to_numpy(self, dtype: Any = None) -> HostArray:
        """A copy on the host."""
        return np.asarray(to_numpy(self._as_column()), dtype)

    def tolist(self) -> list[Any]:
        """The labels as Python's own values."""
        return list(self)

    to_list = tolist

    def to_series(self, index: Any = None, name: Any = None) -> ff.Series:
        """The labels as values, by default under themselves."""
        name = self.name if name is None else name
        return ff.Series(self._as_column(), self if index is None else index, name=name)

    def to_frame(self, index: bool = True, name: Any = None) -> ff.DataFrame:
        """A column for each level."""
        names = [at if own is None else own for at, own in enumerate(self._names)]
        labels = Index(names if name is None else as_list(name))
        return ff.DataFrame._new(self._levels, self if index else RangeIndex(len(self)), labels)

    def copy(self) -> Index:
        """The same labels, whose names can be changed separately."""
        return self._with(self._data)

    def equals(self, other: Any) -> bool:
        """Whether `other` is an index with the same labels in the same order."""
        return isinstance(other, Index) and self._data.equals(other._data)

    def set_names(self, names: Any, *, level: Any = None) -> Index:
        """The same labels with other names, for all levels or for some."""
        if isinstance(names, dict):
            return self.set_names([names.get(name, name) for name in self._names])
        numbers = self._level_numbers(level)
        given = list(names) if isinstance(names, tuple) and len(numbers) > 1 else as_list(names)
        if len(given) != len(numbers):
            raise ValueError(f"Length of new names must be {len(numbers)}, got {len(given)}")
        new = dict(zip(numbers, given, strict=True))
        return Index._of(self._data, [new.get(*pair) for pair in enumerate(self._names)])

    def rename(self, name: Any, *, level: Any = None) -> Index:
        """The same as `set_names`."""
        return self.set_names(name, level=level)

    def get_loc(self, key: Any) -> Any:
        """The position of a label, or a slice or a mask if it has several."""
        found = locating.by_label(self, key)
        positions = found.positions(len(self))
        if found.is_single:
            return positions[0]
        if positions and positions[-1] - positions[0] + 1 == len(positions):
            return slice(positions[0], positions[-1] + 1)
        return np.isin(np.arange(len(self)), positions)

    def get_indexer(
        self,
        target: Any,
        method: str | None = None,
        limit: int | None = None,
        tolerance: Any = None,
    ) -> HostArray:
        """The position of each of `target`, or with `method` of its neighbour, or -1."""
        if not self.is_unique:
            raise ValueError("Reindexing only valid with uniquely valued Index objects")
        wanted = locating.as_labels(self, target)
        if method is not None:
            return np.asarray(neighbours(self, wanted, method, limit, tolerance), np.int64)
        return np.asarray(self._indexer(wanted), np.int64)

    def slice_locs(self, start: Any = None, end: Any = None) -> tuple[int, int]:
        """The positions at which the labels from `start` to `end` begin and stop."""
        first, stop, _ = locating.by_label(self, slice(start, end)).where.indices(len(self))
        return first, stop

    def slice_indexer(self, start: Any = None, end: Any = None, step: int | None = None) -> slice:
        """The positions of the labels from `start` to `end`."""
        return slice(*self.slice_locs(start, end), step)

    def get_level_values(self, level: Any) -> Index:
        """One level, by name or number."""
        return self._only_levels([self._level_number(level)])

    def droplevel(self, level: Any = 0) -> Index:
        """The index without some levels."""
        dropped = self._level_numbers(level)
        kept = [number for number in range(self.nlevels) if number not in dropped]
        if not kept:
            raise ValueError(f"Cannot remove all {self.nlevels} levels: at least one must be left")
        return self._only_levels(kept)

    def take(self, indices: Any) -> Index:
        """The labels at these positions."""
        return locating.by_position(self, indices).labels(self)

    def drop(self, labels: Any, errors: str = "raise") -> Index:
        """The index without these labels."""
        return locating.without(self, labels, None, errors).labels(self)

    def delete(self, loc: Any) -> Index:
        """The index without the labels at these positions."""
        return self.take(np.delete(np.arange(len(self)), loc))

    def insert(self, loc: int, item: Any) -> Index:
        """The index with one more label, at `loc`."""
        if self.nlevels > 1 and not isinstance(item, tuple):
            item = (item,) + ("",) * (self.nlevels - 1)
        if self._data.range is not None and loc == len(self) and type(item) is int:
            span = self._data.range
            if item == span.start + len(span) * span.step:
                return self._with(Labels.of_range(range(span.start, item + span.step, span.step)))
        if self._data.is_on_host:
            host = self._data.host
            return self._with(self._data.with_host([*host[:loc], item, *host[loc:]]))
        return self._with(self[:loc].append([Index([item]), self[loc:]])._data)

    def append(self, other: Any) -> Index:
        """The labels of this index and then those of one or several others."""
        parts = [self, *map(Index, other if isinstance(other, list | tuple) else [other])]
        names = self._shared_names(parts)
        empty = [part for part in parts if not len(part)]
        parts = [part for part in parts if len(part)] or parts[:1]
        for part in empty:
            parts[0] = parts[0]._widened_for(part)
        if len(parts) == 1:
            return Index._of(parts[0]._data, names) if len(names) == parts[0].nlevels else parts[0]
        if len({part.nlevels for part in parts}) > 1:
            return Index(objects([label for part in parts for label in part]))
        if all(part._data._levels is None and part._data.is_on_host for part in parts):
            return Index._of(parts[0]._data.with_host([x for part in parts for x in part]), names)
        levels = zip(*(part._levels for part in parts), strict=True)
        return Index._from_levels([concatenated(level) for level in levels], names)

    def _widened_for(self, other: Index) -> Index:
        """The labels in the dtypes that they have in common with `other`, short of object."""
        if other.nlevels != self.nlevels:
            return self
        levels = list(map(_widened, self._levels, other._levels))
        is_unchanged = all(map(same_dtype, levels, self._levels))
        return self if is_unchanged else Index._from_levels(levels, self._names)

    def _shared_names(self, others: Sequence[Index]) -> list[Any]:
        shared = [
            all(x._names[at : at + 1] == [name] for x in others)
            for at, name in enumerate(self._names)
        ]
        return [
            name if is_shared else None for name, is_shared in zip(self._names, shared, strict=True)
        ]

    def unique(self, level: Any = None) -> Index:
        """The distinct labels, in order of appearance."""
        if level is not None:
            return self.get_level_values(level).unique()
        if self._data.range is not None:
            return self.copy()
        if self._data.is_on_host:
            return self._with(self._data.pick([found[0] for found in self._data.places.values()]))
        return self._take(Rows(Groups(self._levels, sort=False, dropna=False).first_rows()))

    def sort_values(self, *, ascending: bool = True) -> Index:
        """The labels in order."""
        return self._take(Rows(self._order(ascending)))

    def isin(self, values: Any, level: Any = None) -> fl.ndarray:
        """Whether each label is among `values`."""
        own = self if level is None else self.get_level_values(level)
        return (
            locating.as_labels(own, list(values) if isinstance(values, set) else values)._indexer(
                own
            )
            >= 0
        )

    def map(self, mapper: Any) -> Index:
        """Each label through a function, a dictionary or a series."""
        if callable(mapper) and self._data.is_on_host:
            mapped = Index([mapper(label) for label in self])
        else:
            mapped = Index(self._series().map(mapper))
        return mapped.set_names(self._names) if mapped.nlevels == self.nlevels else mapped


def _widened(level: Column, beside: Column) -> Column:
    if unified([level.slice(0, 0), beside])[0].kind != "object":
        return unified([level, beside])[0]
    # pandas goes through objects, from which it infers their plain dtype again.
    is_coded = level.kind == "category" and level.categories.kind != "object"
    return level.decoded() if is_coded else level


def _unpickle(levels: list[ff.Series], names: list[Any], freq: str | None) -> Index:
    return Index._from_levels([level._column for level in levels], names, freq)


class RangeIndex(Index):
    """Evenly spaced integers, which take no memory."""

    def __new__(cls, start: Any = 0, stop: Any = None, step: Any = 1, name: Any = None) -> Any:
        span = range(start) if stop is None else range(start, stop, step)
        return Index._of(Labels.of_range(span), [name])

    def __getattr__(self, name: str) -> Any:
        if name in ("start", "stop", "step"):
            return getattr(self._data.range, name)
        return super().__getattr__(name)


class _TimeIndex(Index):
    """Labels with the fields and methods of `Series.dt`."""

    @property
    def freq(self) -> str | None:
        """The name of the step between its labels, if they were made regular."""
        return self._data.freq

    freqstr = freq

    def shift(self, periods: int = 1, freq: Any = None) -> Any:
        """The labels moved by so many steps of `freq`, which by default is their own."""
        if (freq := self.freq if freq is None else freq) is None:
            raise ValueError("Cannot shift with no freq")
        times = self._levels[0]
        if (offset := freq if is_offset(freq) else offset_named(freq)) is not None:
            return Index._from_levels([operate("add", times, offset * periods)], self._names)
        span = np.timedelta64((Frequency.parse(freq).nanos or 0) * periods, "ns")
        moved = operate("add", times, fitted(span, spans_of(times)))
        return Index._from_levels([moved], self._names, self.freq)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(type(self._series().dt), name):
            return super().__getattr__(name)
        return self._forward(getattr(self._series().dt, name))


class DatetimeIndex(_TimeIndex):
    """Timestamps."""

    def __new__(cls, data: Any, name: Any = None, *, tz: Any = None) -> Any:
        index = Index(ff.Series(Index(data)).pipe(ff.to_datetime), name=name)
        return index if tz is None else index.tz_convert(tz) if index.tz else index.tz_localize(tz)


class TimedeltaIndex(_TimeIndex):
    """Durations."""

    def __new__(cls, data: Any, name: Any = None) -> Any:
        return Index(ff.Series(Index(data)).pipe(ff.to_timedelta), name=name)


class CategoricalIndex(Index):
    """Categories, with the attributes of `Series.cat`; or periods, with those of `Series.dt`."""

    def __new__(
        cls, data: Any, categories: Any = None, ordered: bool | None = None, name: Any = None
    ) -> Any:
        name = getattr(data, "name", None) if name is None else name
        return Index(ff.Categorical(data, categories, ordered), name=name)

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if name.startswith("_"):
                raise
        series = self._series()
        if name == "codes":
            return series.cat.codes.values
        return self._forward(
            getattr(series.dt if holds_periods(series._column) else series.cat, name)
        )


_KINDS = {"timestamp": DatetimeIndex, "duration": TimedeltaIndex, "category": CategoricalIndex}

"""The labels of an axis, in whichever forms have been needed so far."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import fusile as fl
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile.frame._casting import ON_HOST
from fusile.frame._conversion import HostArray, column_from, objects, to_list
from fusile.frame._scalars import is_missing

# This many labels are read to the host to be looked up there.
FEW = 2048

# A search of sorted labels keeps one in this many on the host.
_STRIDE = 512


def hashable(label: Any) -> Any:
    """The label as a dictionary's key, under which every missing value is the same."""
    if type(label) in (str, int):
        return label
    if isinstance(label, tuple):
        return tuple(map(hashable, label))
    return None if is_missing(label) else label


class Labels:
    """A range, columns on the device or a list on the host; each is made from another on demand.

    It never changes, so indexes share it, and sharing shows at no cost that two are aligned.
    """

    __slots__ = (
        "_host",
        "_levels",
        "_like",
        "_places",
        "_samples",
        "_searches",
        "bins",
        "depth",
        "freq",
        "is_sorted",
        "is_unique",
        "is_whole",
        "range",
        "size",
    )

    def __init__(
        self,
        size: int,
        depth: int = 1,
        *,
        span: range | None = None,
        levels: list[Column] | None = None,
        host: list[Any] | None = None,
        like: list[Column] | None = None,
        freq: str | None = None,
    ) -> None:
        """`like` has columns whose dtypes the labels on the host were read from."""
        self.size, self.depth, self.range, self.freq = size, depth, span, freq
        self._levels, self._host, self._like = levels, host, like
        self._places: Mapping[Any, Sequence[int]] | None = None
        self._samples: HostArray | None = None
        self._searches = 0
        # None until it is known.
        self.is_unique: bool | None = None if span is None else True
        # What has been found out: by direction, and by the unit that all the times are whole in.
        self.is_sorted: dict[bool, bool] = {}
        self.is_whole: dict[str, bool] = {}
        # The step of each level that came from bins of time, even if only some are left.
        self.bins: Mapping[int, str] = {}

    @staticmethod
    def of_range(span: range) -> Labels:
        return Labels(len(span), span=span)

    @staticmethod
    def of_levels(levels: Sequence[Column], freq: str | None = None) -> Labels:
        return Labels(len(levels[0]), len(levels), levels=list(levels), freq=freq)

    @property
    def levels(self) -> list[Column]:
        """A column for each level."""
        if self.range is not None:
            return [column_from(self.range)]  # A formula, which is not worth keeping.
        if self._levels is None:
            host = self.host
            parts = (
                [host] if self.depth == 1 else [[x[at] for x in host] for at in range(self.depth)]
            )
            like: Sequence[Column | None] = self._like or [None] * self.depth
            self._levels = [_level(*pair) for pair in zip(parts, like, strict=True)]
        return self._levels

    @property
    def host(self) -> list[Any]:
        """Each label, which is a tuple if there are several levels."""
        if self._host is None and self.range is not None:
            self._host = list(self.range)
        if self._host is None:
            parts = [to_list(level) for level in self.levels]
            self._host = parts[0] if self.depth == 1 else list(zip(*parts, strict=True))
        return self._host

    @property
    def is_on_host(self) -> bool:
        """Whether labels are best looked up on the host."""
        if self.range is not None:
            return self.size <= FEW
        is_there = self._levels is None or self._places is not None
        return is_there or self.size <= FEW or self.needs_host

    def note_search(self) -> None:
        """Counts a search for one label. A loop of them soon pays for a table on the host."""
        self._searches += 1
        if self._searches * FEW > self.size:
            _ = self.places

    def count_below(self, edge: Any, rises: bool, or_equal: bool) -> int:
        """How many of the sorted numbers or ticks are below `edge`. It reads one short stretch."""
        values = self.levels[0].values
        values = values if rises else values[::-1]
        if self._samples is None:
            self._samples = np.asarray(values[::_STRIDE])
        search = bisect.bisect_right if or_equal else bisect.bisect_left
        start = max(search(self._samples, edge) - 1, 0) * _STRIDE
        return start + search(np.asarray(values[start : start + _STRIDE]), edge)

    @property
    def needs_host(self) -> bool:
        """Whether some are objects, which only Python can compare."""
        kinds = ((x.categories if x.kind == "category" else x).kind for x in self.levels)
        return self.range is None and any(kind in ON_HOST for kind in kinds)

    @property
    def places(self) -> Mapping[Any, Sequence[int]]:
        """The positions of each `hashable` label."""
        if self._places is None:
            self._places = _places_of(self.host)
        return self._places

    def with_host(self, host: list[Any]) -> Labels:
        """Other labels, in these dtypes where they fit."""
        shows_dtypes = self._levels is None and self.range is None and bool(host)
        like = self._like if shows_dtypes else [level.slice(0, 0) for level in self.levels]
        labels = Labels(len(host), self.depth, host=host, like=like)
        labels.bins = self.bins
        return labels

    def take(self, rows: Rows) -> Labels:
        if self.range is None or rows.has_gaps:
            taken = Labels.of_levels([level.take(rows) for level in self.levels])
            taken.bins = self.bins
            return taken
        numbers = rows.positions
        if (self.range.start, self.range.step) != (0, 1) or numbers.dtype != np.int64:
            numbers = numbers.astype(np.int64) * self.range.step + self.range.start
        return Labels.of_levels([Column(numbers)])

    def pick(self, positions: list[int]) -> Labels:
        """The labels at positions that are known on the host."""
        known = self.range if self.range is not None else self._host
        if known is None:
            return self.take(Rows(np.array(positions, np.int64)))
        return self.with_host([known[position] for position in positions])

    def slice(self, key: slice) -> Labels:
        if self.range is not None:
            return Labels.of_range(self.range[key])
        if self._levels is None:
            return self.with_host(self.host[key])
        step = key.step or 1
        levels = [level.slice(key.start, key.stop, step) for level in self._levels]
        part = Labels.of_levels(levels, self.freq if step == 1 else None)
        part.bins = self.bins
        part.is_sorted = {way == (step > 0): True for way, holds in self.is_sorted.items() if holds}
        return part

    def equals(self, other: Labels) -> bool:
        """Whether both have the same labels in the same order. It may read from the device."""
        if self is other:
            return True
        if (self.size, self.depth) != (other.size, other.depth):
            return False
        if self.range is not None and other.range is not None:
            return self.range == other.range
        if (
            (self._host is not None and other._host is not None)
            or self.needs_host
            or other.needs_host
        ):
            return list(map(hashable, self.host)) == list(map(hashable, other.host))
        return all(map(native.equals, self.levels, other.levels))


class _DistinctPlaces(Mapping[Any, Sequence[int]]):
    """One position for each of many labels. A list for each would keep the collector busy."""

    def __init__(self, positions: dict[Any, int]) -> None:
        self._positions = positions

    def __getitem__(self, label: Any) -> Sequence[int]:
        return (self._positions[label],)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


def _places_of(labels: list[Any]) -> Mapping[Any, Sequence[int]]:
    keys = labels if set(map(type, labels)) <= {str, int} else list(map(hashable, labels))
    distinct = dict(zip(keys, range(len(keys)), strict=True))
    if len(distinct) == len(keys):
        if len(keys) > FEW:
            return _DistinctPlaces(distinct)
        return {key: (position,) for key, position in distinct.items()}
    places: dict[Any, list[int]] = {}
    for position, key in enumerate(keys):
        places.setdefault(key, []).append(position)
    return places


def _level(labels: list[Any], like: Column | None) -> Column:
    if like is None:
        return column_from(labels)
    if not labels:
        return like
    if like.kind == "object":
        return objects(labels)
    if like.kind == "category":
        codes = {label: code for code, label in enumerate(to_list(like.categories))} | {None: -1}
        if all(hashable(label) in codes for label in labels):
            return like.with_values(np.array([codes[hashable(x)] for x in labels], np.int32))
    if like.kind == "nullable" and any(gaps := list(map(is_missing, labels))):
        # Beside a gap, integers would be read as floats.
        if all(gaps):
            return like.missing_like([len(labels)])
        filler = labels[gaps.index(False)]
        filled = [filler if gap else label for label, gap in zip(labels, gaps, strict=True)]
        return _level(filled, like).keep_where(~fl.asarray(gaps))
    column = column_from(labels)
    is_narrowed = column.kind == "number" and column.storage.kind == like.storage.kind
    if is_narrowed and like.kind in ("number", "nullable"):
        narrow = column.cast_like(like)
        return narrow if like.has_type_of(column) or native.equals(narrow, column) else column
    return column

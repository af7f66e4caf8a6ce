"""From a key of `loc` or `iloc` to positions along one axis."""

from __future__ import annotations

import bisect
import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native import columns as native
from fusile._native.columns import Column, Rows
from fusile._native.groups import join_rows
from fusile.frame._arguments import as_list, is_integer, is_list_like, missing_label, one_of
from fusile.frame._casting import ON_HOST, as_stored, astype, fitted
from fusile.frame._conversion import column_from, inferred, scalar_at
from fusile.frame._dtypes import is_boolean
from fusile.frame._elementwise import operate
from fusile.frame._labels import FEW, Labels, hashable
from fusile.frame._partial_times import named_date, stretch
from fusile.frame._scalars import is_missing

ALL = slice(None)

_INTEGERS = {int, *(np.dtype(code).type for code in np.typecodes["AllInteger"])}


@dataclass
class Found:
    """Where a key points: a slice, positions on the host, or positions or a mask on the device."""

    where: Any
    is_single: bool = False
    used_levels: Sequence[int] = ()

    @property
    def is_mask(self) -> bool:
        return isinstance(self.where, fl.ndarray) and self.where.dtype == bool

    @property
    def is_all(self) -> bool:
        return isinstance(self.where, slice) and self.where == ALL

    @functools.cached_property
    def _rows(self) -> Rows:
        if isinstance(self.where, list):
            return Rows(np.array(self.where, np.int64))
        return Rows.from_mask(self.where) if self.is_mask else Rows(self.where)

    def rows(self, size: int) -> Rows:
        """The positions on the device, along an axis of this size."""
        if isinstance(self.where, slice):
            return Rows(fl.arange(*self.where.indices(size)))
        return self._rows

    def positions(self, size: int) -> list[int]:
        """The positions on the host."""
        if isinstance(self.where, slice):
            return list(range(size)[self.where])
        return self.where if isinstance(self.where, list) else self._rows.positions.tolist()

    def values(self, column: Column) -> Column:
        """These rows of a column or a block."""
        if not isinstance(self.where, slice):
            return column.take(self._rows)
        key = self.where
        return column if self.is_all else column.slice(key.start, key.stop, key.step or 1)

    def labels(self, index: ff.Index) -> ff.Index:
        """These labels, without the levels that the key fixed."""
        data = index._data
        if isinstance(self.where, slice):
            data = data if self.is_all else data.slice(self.where)
        else:
            data = data.pick(self.where) if isinstance(self.where, list) else data.take(self._rows)
        chosen = index._with(data)
        return chosen.droplevel(list(self.used_levels)) if self.used_levels else chosen


def single(position: int) -> Found:
    return Found(slice(position, position + 1), is_single=True)


def known_position(index: ff.Index, key: Any) -> int | None:
    """The one position that `iloc` makes of a key, if it is an integer within bounds."""
    size = index._data.size
    return int(key) % size if type(key) in _INTEGERS and -size <= key < size else None


def known_label(index: ff.Index, key: Any) -> int | None:
    """The one position that `loc` makes of a key, if that is known without a search."""
    data = index._data
    if (span := data.range) is not None:
        return span.index(int(key)) if type(key) in _INTEGERS and int(key) in span else None
    if data._places is None or callable(key):
        return None
    try:
        positions = data._places.get(key, ())
    except TypeError:  # Lists and arrays have no hash.
        return None
    return positions[0] if len(positions) == 1 else None


def mask_of(index: ff.Index, key: Any) -> fl.ndarray | None:
    """The key as a mask along `index`, if it is booleans."""
    if isinstance(key, list):
        if not key or not all(isinstance(flag, bool | np.bool_) for flag in key):
            return None
    elif getattr(getattr(key, "dtype", None), "kind", "") not in ("b", "O") or not is_list_like(
        key
    ):
        return None
    column = inferred(column_from(key))
    if not is_boolean(column):
        return None
    if column.kind == "number" and column.has_validity and column.is_missing().any():
        raise ValueError(
            "Cannot mask with non-boolean array containing NA / NaN values; use fillna"
        )
    if isinstance(key, ff.Series) and not key._index.equals(index):
        rows = Rows.maybe_with_gaps(key._index._indexer(index))
        if rows.has_gaps or not key._index.is_unique:
            raise IndexError("Unalignable boolean Series provided as indexer: their labels differ")
        column = column.take(rows)
    if column.width is not None or len(column) != len(index):
        raise IndexError(f"Boolean index has wrong length: {len(column)} instead of {len(index)}")
    return native.truth(column)


def by_position(index: ff.Index, key: Any) -> Found:
    """What `iloc` makes of a key."""
    size = len(index)
    if isinstance(key, slice):
        parts = (key.start, key.stop, key.step)
        key = slice(*(None if part is None else operator.index(part) for part in parts))
        key.indices(size)
        return Found(key)
    if is_integer(key):
        if not -size <= key < size:
            raise IndexError(f"position {key} is out of bounds for an axis of length {size}")
        return single(int(key) % size)
    if not is_list_like(key):
        raise TypeError(f"Cannot index by location with {key!r}; use loc for labels")
    if (mask := mask_of(index, key)) is not None:
        return Found(mask)
    is_on_host = isinstance(key, list | tuple | range | np.ndarray) and len(key) <= FEW
    places: Any = np.asarray(key) if is_on_host else fl.asarray(column_from(key).numbers())
    if places.size == 0:
        return Found([])
    if places.dtype.kind not in "iu" or places.ndim != 1:
        raise IndexError(
            f"iloc requires integers along one axis, not {places.dtype} {places.shape}"
        )
    places = places.astype(np.int64)
    if ((places < -size) | (places >= size)).any():
        raise IndexError(f"positional indexers are out-of-bounds for an axis of length {size}")
    return Found((places % size).tolist() if is_on_host else places % size)


def by_label(index: ff.Index, key: Any) -> Found:
    """What `loc` makes of a key."""
    if isinstance(key, slice):
        return Found(key) if key == ALL else _between(index, key)
    if isinstance(key, tuple) and index.nlevels > 1:
        return by_levels(index, dict(enumerate(key)))
    if isinstance(key, tuple) or not is_list_like(key):
        return by_levels(index, {0: key}) if index.nlevels > 1 else _one_label(index, key)
    if isinstance(key, set | dict):
        raise TypeError(
            f"Passing a {type(key).__name__} as an indexer is not supported; use a list"
        )
    if (mask := mask_of(index, key)) is not None:
        return Found(mask)
    return _each_label(index, as_labels(index, key))


def contains(index: ff.Index, label: Any) -> bool:
    """Whether `label` is a label, or the first levels of one."""
    if type(index) is ff.Index and index._data.is_on_host:
        return hashable(label) in index._data.places
    try:
        by_label(index, label)
    except (KeyError, TypeError, ValueError):
        return False
    return True


def as_labels(index: ff.Index, labels: Any) -> ff.Index:
    """`labels` as an index, with text read as times if `index` holds times."""
    wanted = ff.Index(labels)
    if isinstance(index, ff.DatetimeIndex) and wanted._as_column().kind in ("text", "date"):
        return ff.Index(astype(wanted._as_column(), index.dtype), name=wanted.name)
    return wanted


def _absent(index: ff.Index, label: Any) -> KeyError:
    known = index._data.host if index._data.is_on_host else []
    is_outer = index.nlevels > 1 and not isinstance(label, tuple)
    return missing_label(label, (x[0] for x in known) if is_outer else known)


def _matches(level: Column, key: Any) -> fl.ndarray:
    """Where one level has a label, any of a list of them, or one within a slice."""
    if isinstance(key, slice):
        return _within(level, key)
    if is_list_like(key) and not isinstance(key, tuple):
        own = ff.Index(level)
        mask = mask_of(own, key) if not isinstance(key, ff.Series) else key.values
        return own.isin(key) if mask is None else mask
    if level.kind == "timestamp" and stretch(level, key):
        return _within(level, slice(key, key))
    return level.is_missing() if is_missing(key) else native.truth(operate("eq", level, key))


def _within(level: Column, key: slice) -> fl.ndarray:
    inside = fl.ones(len(level), bool)
    if key.start is not None:
        period = stretch(level, key.start)
        inside = inside & native.truth(operate("ge", level, period[0] if period else key.start))
    if key.stop is not None:
        period = stretch(level, key.stop)
        before = operate("lt", level, period[1]) if period else operate("le", level, key.stop)
        inside = inside & native.truth(before)
    return inside


def _names_several(data: Labels, key: Any) -> bool:
    """Whether `key` is a period that is coarser than the labels, which are timestamps."""
    if not isinstance(key, str) or (date := named_date(key)) is None:
        return False
    unit = np.datetime_data(date.dtype)[0]
    if unit in "YM":
        return True
    if unit not in data.is_whole:
        level = data.levels[0]
        ticks = int(np.ones((), f"m8[{unit}]") / np.ones((), f"m8[{level.unit}]"))
        data.is_whole[unit] = not ((level.values % ticks != 0) & ~level.is_missing()).any()
    return not data.is_whole[unit]


def _one_label(index: ff.Index, label: Any) -> Found:
    data = index._data
    if isinstance(label, fl.ndarray):
        label = label.item()
    if data.range is not None:
        is_whole = is_integer(label) or (isinstance(label, float) and label.is_integer())
        if is_whole and int(label) in data.range:
            return single(data.range.index(int(label)))
        raise missing_label(label, data.range[:FEW] if isinstance(label, str) else [])
    key = label
    if isinstance(index, ff.DatetimeIndex):
        if _names_several(data, label):
            is_sorted = index.is_monotonic_increasing
            span = slice(label, label)
            found = _between(index, span) if is_sorted else Found(_within(data.levels[0], span))
            if not len(found.rows(len(index))):
                raise KeyError(label)
            return found
        try:
            key = scalar_at(fitted(label, data.levels[0]))
        except ValueError:
            raise KeyError(label) from None
    elif isinstance(label, str) and type(index) is not ff.Index:  # It may name a span or a period.
        try:
            key = scalar_at(fitted(label, data.levels[0]))
        except ValueError:
            raise _absent(index, label) from None
    data.note_search()
    if data.is_on_host:
        match = _found_among(data.places.get(hashable(key), []), may_be_single=True)
    else:
        match = _found_at(_matches(data.levels[0], key), may_be_single=True)
    if match is None:
        raise _absent(index, label)
    return match


def _found_among(positions: Sequence[int], may_be_single: bool) -> Found | None:
    if may_be_single and len(positions) == 1:
        return single(positions[0])
    return Found(list(positions)) if positions else None


def _found_at(mask: fl.ndarray, may_be_single: bool) -> Found | None:
    positions = fl.flatnonzero(mask)
    if may_be_single and len(positions) == 1:
        return single(int(positions[0]))
    return Found(positions) if len(positions) else None


def by_levels(index: ff.Index, keys: dict[int, Any]) -> Found:
    """The labels that match a key in each of some levels. Levels fixed by one label are used up."""
    label = tuple(keys.values()) if len(keys) > 1 else next(iter(keys.values()))
    if max(keys) >= index.nlevels:
        raise KeyError(label)
    is_fixed = not any(isinstance(key, slice) or is_list_like(key) for key in keys.values())
    is_whole = is_fixed and len(keys) == index.nlevels
    data = index._data
    if is_fixed and data._levels is None:
        wanted = [(at, hashable(key)) for at, key in keys.items()]
        fitting = (
            x for known, x in data.places.items() if all(known[at] == key for at, key in wanted)
        )
        found = _found_among(sorted(x for positions in fitting for x in positions), is_whole)
    else:
        masks = (_matches(data.levels[at], key) for at, key in keys.items())
        mask = functools.reduce(operator.and_, masks)
        found = _found_at(mask, is_whole) if is_fixed else Found(mask)
    if found is None:
        raise _absent(index, label)
    found.used_levels = list(keys) if is_fixed and not is_whole else ()
    return found


def _each_label(index: ff.Index, wanted: ff.Index) -> Found:
    if wanted.nlevels < index.nlevels:
        return _each_label(index._only_levels(range(wanted.nlevels)), wanted)
    if index._data.is_on_host and wanted._data.is_on_host:
        places = index._data.places
        for label in wanted:
            if hashable(label) not in places:
                raise _absent(index, label)
        return Found([position for label in wanted for position in places[hashable(label)]])
    positions = index._indexer(wanted)
    if (positions < 0).any():
        raise KeyError(f"{wanted[positions < 0][:10].tolist()} not in index")
    if index.is_unique:
        return Found(positions)
    return Found(matching_pairs(wanted, index, "inner")[1].positions)


def by_value(levels: list[Column]) -> list[Column]:
    """Levels that sort as pandas sorts a MultiIndex that repeats: by value, not by category."""
    return [
        x.decoded() if x.kind == "category" and x.categories.kind not in ON_HOST else x
        for x in levels
    ]


def matching_pairs(left: ff.Index, right: ff.Index, how: str) -> tuple[Rows, Rows]:
    """The positions on each side of a join of labels that may repeat."""
    own, other = (by_value(x._levels) if x.nlevels > 1 else x._levels for x in (left, right))
    sides = zip(join_rows(own, other, how), (left, right), strict=True)
    first, second = (Rows(fl.arange(len(side))) if rows is None else rows for rows, side in sides)
    return first, second


def _between(index: ff.Index, key: slice) -> Found:
    """A slice of labels, which includes both ends."""
    if key.step is not None and key.step < 0:
        forward = _between(index, slice(key.stop, key.start))
        return Found(forward.rows(len(index)).positions[:: key.step])
    rises = index.is_monotonic_increasing
    if not rises and not index.is_monotonic_decreasing:
        start = 0 if key.start is None else _run(index, key.start)[0]
        stop = len(index) if key.stop is None else _run(index, key.stop)[-1] + 1
    elif index._data.range is not None and rises:
        span = index._data.range
        start = 0 if key.start is None else bisect.bisect_left(span, key.start)
        stop = len(index) if key.stop is None else bisect.bisect_right(span, key.stop)
    else:
        start = len(index) - _count_from(index, key.start, is_lower=rises, rises=rises)
        stop = _count_from(index, key.stop, is_lower=not rises, rises=rises)
    return Found(slice(start, stop, key.step))


def _run(index: ff.Index, label: Any) -> list[int]:
    """The positions of a slice's end among labels that are not sorted."""
    if isinstance(index, ff.DatetimeIndex) and _names_several(index._data, label):
        raise KeyError(f"slicing unsorted times by {label!r} is ambiguous; use sort_index first")
    positions = by_label(index, label).positions(len(index))
    if positions[-1] - positions[0] + 1 != len(positions):
        raise KeyError(f"Cannot get slice bound for non-unique label: {label!r}; use sort_index")
    return positions


def _searchable(level: Column, bound: Any) -> Any:
    """One end of a slice as a number that compares with those that `level` stores, or None."""
    if level.kind not in ("number", "nullable", "timestamp", "duration") or is_missing(bound):
        return None
    if isinstance(bound, str) and level.unit:
        parsed = fitted(bound, level)
        is_alike = parsed.kind == level.kind and parsed.zone == level.zone
        return as_stored(scalar_at(parsed), level) if is_alike else None
    stored = as_stored(bound, level)
    is_between = level.storage.kind in "iu" and not level.unit and isinstance(bound, float)
    return bound if stored is None and is_between else stored


def _count_from(index: ff.Index, bound: Any, is_lower: bool, rises: bool) -> int:
    """How many sorted labels are at least a lower bound, or at most an upper one."""
    if bound is None:
        return len(index)
    if index.nlevels == 1:
        level = index._levels[0]
        period = stretch(level, bound)
        edge = _searchable(level, period[not is_lower] if period else bound)
        if edge is not None:
            below = index._data.count_below(edge, rises, or_equal=not (is_lower or period))
            return len(index) - below if is_lower else below
    parts = bound if isinstance(bound, tuple) and index.nlevels > 1 else (bound,)
    inside = None
    for level, part in reversed(list(zip(index._levels, parts, strict=False))):
        reaches = _within(level, slice(part, None) if is_lower else slice(None, part))
        inside = reaches if inside is None else reaches & (inside | ~_matches(level, part))
    return len(index) if inside is None else int(inside.sum())


def without(index: ff.Index, labels: Any, level: Any, errors: str) -> Found:
    """Every position but those of `labels`."""
    one_of("errors", errors, "raise", "ignore")
    dropped = as_labels(
        index, labels if hasattr(labels, "dtype") and is_list_like(labels) else as_list(labels)
    )
    if level is not None:
        index = index.get_level_values(level)
    index = index._only_levels(range(min(dropped.nlevels, index.nlevels)))
    if index._data.is_on_host and dropped._data.is_on_host:
        known, gone = index._data.places, dropped._data.places
        for label in gone.keys() - known.keys() if errors == "raise" else ():
            raise _absent(index, label)
        return Found([at for at, label in enumerate(index) if hashable(label) not in gone])
    if errors == "raise" and (lacking := index._indexer(dropped) < 0).any():
        raise KeyError(f"{dropped[lacking][:10].tolist()} not found in axis")
    return Found(dropped._indexer(index) < 0)

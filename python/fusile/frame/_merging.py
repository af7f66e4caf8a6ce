"""`merge`, `join` and `merge_asof`: which columns are keys, and what the result is called."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native import groups as native
from fusile._native.columns import Column, Rows, is_sorted
from fusile.frame._arguments import is_list_like, one_of
from fusile.frame._base import FrameBase, width
from fusile.frame._casting import ON_HOST, concatenated, fitted, unified
from fusile.frame._conversion import inferred
from fusile.frame._index import Index, RangeIndex
from fusile.frame._keys import Key, as_key, groups_of, key_for, level_key
from fusile.frame._locating import Found, by_value
from fusile.frame.errors import MergeError

_Keys = tuple[list[Column], list[Column]]
_RowPair = tuple[Rows | None, Rows | None]

_UNIQUE_SIDES: dict[str | None, tuple[str, ...]] = {
    None: (),
    "one_to_one": ("left", "right"),
    "1:1": ("left", "right"),
    "one_to_many": ("left",),
    "1:m": ("left",),
    "many_to_one": ("right",),
    "m:1": ("right",),
    "many_to_many": (),
    "m:m": (),
}


@dataclass
class _Side:
    """One table, its keys, and in time the rows that the result takes from it."""

    frame: ff.DataFrame
    keys: list[Key]
    by_index: bool = False
    rows: Rows | None = None

    @staticmethod
    def of(frame: ff.DataFrame, on: Any, by_index: bool) -> _Side:
        if by_index:
            return _Side(
                frame, [level_key(frame._index, x) for x in range(frame._index.nlevels)], True
            )
        keys = []
        for by in on if isinstance(on, list | tuple) else [on]:
            key = key_for(frame, by.values if isinstance(by, ff.Series) else by)
            keys.append(
                Key(key.column, None) if is_list_like(by) and not isinstance(by, tuple) else key
            )
        return _Side(frame, keys)

    @property
    def has_gaps(self) -> bool:
        return self.rows is not None and self.rows.has_gaps

    def positions(self) -> fl.ndarray:
        return fl.arange(len(self.frame)) if self.rows is None else self.rows.positions

    def take(self, column: Column) -> Column:
        return column if self.rows is None else column.take(self.rows)

    def index(self) -> Index:
        return self.frame._index if self.rows is None else self.frame._index._take(self.rows)


def _as_frame(table: Any) -> ff.DataFrame:
    if isinstance(table, ff.Series):
        if table.name is None:
            raise ValueError("Cannot merge a Series without a name")
        return table.to_frame()
    if not isinstance(table, ff.DataFrame):
        raise TypeError(f"Can only merge fusile's Series or DataFrame objects, not a {type(table)}")
    return table


def _sides(
    left: Any, right: Any, on: Any, left_on: Any, right_on: Any, by_index: Sequence[bool]
) -> list[_Side]:
    left, right = _as_frame(left), _as_frame(right)
    ons = [left_on, right_on]
    if on is not None and (any(x is not None for x in ons) or any(by_index)):
        raise MergeError(
            'Can only pass "on" OR "left_on", "right_on", "left_index" and "right_index"'
        )
    if on is None and all(x is None for x in ons) and not any(by_index):
        on = [label for label in left._labels if label in right._labels]
        if not on:
            raise MergeError(
                "No common columns to perform merge on; name the keys with left_on and right_on"
            )
    sides = []
    for name, frame, own, is_index in zip(
        ("left", "right"), (left, right), ons, by_index, strict=True
    ):
        if on is None and (own is not None) == is_index:
            raise MergeError(f'Must pass either "{name}_on" or "{name}_index", and not both')
        sides.append(_Side.of(frame, own if on is None else on, is_index))
    if all(by_index) and max(len(side.keys) for side in sides) > 1:
        _keep_shared_levels(*sides)
    if len(sides[0].keys) != len(sides[1].keys):
        raise ValueError(
            f"the left has {len(sides[0].keys)} keys, but the right has {len(sides[1].keys)}"
        )
    return sides


def _keep_shared_levels(left: _Side, right: _Side) -> None:
    """Indexes with different levels are joined on those whose names they share."""
    names = [key.name for key in left.keys]
    others = {key.name: key for key in right.keys}
    if names != [key.name for key in right.keys]:
        left.keys = [key for key in left.keys if key.name is not None and key.name in others]
        right.keys = [others[key.name] for key in left.keys]
        if not left.keys:
            raise ValueError("cannot join with no overlapping index names")


def _comparable(left: Key, right: Key) -> list[Column]:
    """Two keys in one type that kernels can compare."""
    columns = [inferred(left.column), inferred(right.column)]
    if 0 in map(len, columns):
        longer = max(columns, key=len)
        columns = [x if len(x) else longer.slice(0, 0) for x in columns]
    if not any(
        x.kind in ON_HOST or (x.kind == "category" and x.categories.kind in ON_HOST)
        for x in columns
    ):
        try:
            return Column.unify(columns)
        except TypeError:
            kinds = " and ".join(x.type_name for x in columns)
            raise ValueError(
                f"You are trying to merge on {kinds} columns for key {left.name!r}; "
                "convert one of them with astype"
            ) from None
    both, split = as_key(concatenated(columns)), len(columns[0])
    return [both.slice(0, split), both.slice(split, None)]


def comparable_keys(left: Sequence[Key], right: Sequence[Key]) -> _Keys:
    pairs = [_comparable(*pair) for pair in zip(left, right, strict=True)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _join_keys(left: _Side, right: _Side) -> _Keys:
    """Keys to match and sort by. Objects become categories, but their missing one stays last."""
    own, other = comparable_keys(left.keys, right.keys)
    for at, pair in enumerate(zip(left.keys, right.keys, strict=True)):
        if any(key.column.kind in ON_HOST for key in pair):
            own[at], other[at] = _missing_last([own[at], other[at]])
    return own, other


def _label_rows(left: _Side, right: _Side, keys: _Keys, how: str, sort: bool) -> _RowPair:
    """The rows of a join of two indexes, whose order pandas sets by other rules than for keys."""
    own, other = left.frame._index, right.frame._index
    size = _row_bytes(left.frame, right.frame)
    flat, deep = sorted((own, other), key=lambda index: index.nlevels)
    if flat.nlevels == 1 < deep.nlevels and not how.endswith("anti") and flat.is_unique:
        # One level is looked up for each row of the deeper index, and adds no rows.
        kind = "left" if how in ("outer", "left" if deep is own else "right") else "inner"
        if deep is own:
            return native.join_rows(*keys, kind, False, size)
        return native.join_rows(keys[1], keys[0], kind, False, size)[::-1]
    if (sort or how == "outer") and any(key.kind == "category" for key in keys[0]):
        are_unique = own.is_unique and other.is_unique
        if len(left.keys) > 1:
            ordered = _missing_last if are_unique or own._names != other._names else by_value
            keys = ordered(keys[0]), ordered(keys[1])
        elif are_unique and not _are_in_order(keys, how):
            keys = _missing_last(keys[0]), _missing_last(keys[1])
    return native.join_rows(*keys, how, sort, size)


def _are_in_order(keys: _Keys, how: str) -> bool:
    """Whether the categories that the result takes have rising codes, the missing one first."""
    kept = {"left": keys[:1], "right": keys[1:]}.get(how, keys)
    return all(is_sorted(Column(x.values), True) for (x,) in kept)


def _missing_last(keys: list[Column]) -> list[Column]:
    """Categories as codes, of which the missing one is the greatest."""
    return [
        Column(fl.where(x.is_missing(), len(x.categories), x.values)) if x.kind == "category" else x
        for x in keys
    ]


def _either(side: _Side, key: Key, other: _Side, partner: Key) -> Column:
    """A key's values at each row of the result, from the other table where this one has no row."""
    own = key.column
    if side.has_gaps and not own.has_type_of(partner.column) and (side.positions() < 0).all():
        return other.take(partner.column)
    if own.kind == "category" and len(partner.column):
        own = unified([own, partner.column])[0]
    if not side.has_gaps:
        return side.take(own)
    rows = side.positions()
    both = concatenated([x for x in (own, partner.column) if len(x)] or [own])
    return both.take(Rows(fl.where(rows < 0, other.positions() + len(own), rows)))


def _suffixed(labels: list[Index], suffixes: Any) -> Index:
    if isinstance(suffixes, str | set) or not is_list_like(suffixes):
        raise TypeError(f"suffixes must be a pair, such as ('_x', '_y'), not {suffixes!r}")
    if labels[0].nlevels != labels[1].nlevels:
        raise MergeError("Not allowed to merge between columns of different levels")
    shared = [label for label in labels[0] if label in labels[1]]
    if not shared:
        return labels[0].append(labels[1])
    if not any(suffixes):
        raise ValueError(f"columns overlap but no suffix specified: {shared}")

    def renamed(label: Any, suffix: str | None) -> Any:
        if label not in shared or suffix is None:
            return label
        return (f"{label[0]}{suffix}", *label[1:]) if labels[0].nlevels > 1 else f"{label}{suffix}"

    new = [renamed(x, suffix) for side, suffix in zip(labels, suffixes, strict=True) for x in side]
    if len(set(new)) < len(set(labels[0])) + len(set(labels[1])):
        raise MergeError(f"the suffixes {suffixes} cause duplicate columns; choose others")
    return Index(new).set_names(labels[0]._shared_names([labels[1]]))


def _has_right_labels(left: _Side, right: _Side, how: str) -> bool:
    """Whether a join of two indexes takes its labels, and so their dtypes, from the right one."""
    own, other = left.frame._index.nlevels, right.frame._index.nlevels
    is_level_join = min(own, other) == 1 and own != other
    return not right.has_gaps and (other > own if is_level_join else how == "right")


def _assembled(left: _Side, right: _Side, suffixes: Any, how: str) -> ff.DataFrame:
    """The columns of both tables at their rows, with each shared key once."""
    count = len(left.frame) if left.rows is None else len(left.rows)
    parts = [
        x.frame._like([x.take(block) for block in x.frame._blocks], RangeIndex(count))
        for x in (left, right)
    ]
    dropped, levels, added = set(), {}, []
    for number, (a, b) in enumerate(zip(left.keys, right.keys, strict=True)):
        is_shared = a.name == b.name and not (left.by_index or right.by_index)
        if a.position is not None and (is_shared or right.by_index):
            parts[0]._splice(a.position, a.position + 1, [_either(left, a, right, b)])
            dropped.add(b.position)
        elif b.position is not None and (is_shared or left.by_index):
            parts[1]._splice(b.position, b.position + 1, [_either(right, b, left, a)])
            if is_shared:
                added.append((number, b.name, _either(right, b, left, a)))
                dropped.add(b.position)
        elif left.by_index and right.by_index and _has_right_labels(left, right, how):
            levels[number] = Key(right.take(b.column), a.name)
        elif (left.by_index and right.by_index) or (is_shared and a.name is not None):
            levels[number] = Key(_either(left, a, right, b), a.name)
        elif is_shared:
            added.append((number, f"key_{number}", _either(left, a, right, b)))
    parts[1] = parts[1]._at(Found([x for x in range(parts[1].shape[1]) if x not in dropped]), 1)
    labels = _suffixed([part._labels for part in parts], suffixes)
    index = _result_index(left, right, list(levels.values()), count, how)
    result = ff.DataFrame._new(parts[0]._blocks + parts[1]._blocks, index, labels)
    for number, name, column in added:
        result.insert(number, name, column)
    return result


def _result_index(left: _Side, right: _Side, levels: list[Key], count: int, how: str) -> Any:
    if left.by_index != right.by_index:
        return (left if right.by_index else right).index()
    if not levels:
        return RangeIndex(count)
    own, other = left.frame._index, right.frame._index
    if (
        left.by_index
        and len(levels) == own.nlevels == other.nlevels
        and (left.rows is None or own.nlevels == 1)
    ):
        index: Index = own if left.rows is None else Index(levels[0].column)
        return index.set_names((other if how == "right" else own)._names)
    if left.by_index and own._names != other._names:
        joined = {key.name: key.column for key in levels}
        right_leads = own.nlevels == 1 or (how == "right" and other.nlevels > 1)
        sides = (right, left) if right_leads else (left, right)
        found = [
            Key(side.take(x), name)
            for side in sides
            for x, name in zip(side.frame._index._levels, side.frame._index._names, strict=True)
        ]
        first = sides[0].frame._index.nlevels
        found = found[:first] + [key for key in found[first:] if key.name not in joined]
        levels = [Key(joined.get(key.name, key.column), key.name) for key in found]
    return Index._from_levels([key.column for key in levels], [key.name for key in levels])


def _row_bytes(*frames: ff.DataFrame) -> int:
    return sum(x.storage.itemsize * width(x) for frame in frames for x in frame._blocks)


def merge(
    left: Any,
    right: Any,
    how: str = "inner",
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    left_index: bool = False,
    right_index: bool = False,
    sort: bool = False,
    suffixes: Any = ("_x", "_y"),
    copy: bool | None = None,
    indicator: bool | str = False,
    validate: str | None = None,
) -> ff.DataFrame:
    """Joins the rows of two tables whose keys are equal, like `pandas.merge`."""
    one_of("how", how, "inner", "left", "right", "outer", "cross", "left_anti", "right_anti")
    one_of("validate", validate, *_UNIQUE_SIDES)
    if how == "cross":
        if any(x is not None for x in (on, left_on, right_on)) or left_index or right_index:
            raise MergeError("a cross merge takes no keys")
        a, b = _Side(_as_frame(left), []), _Side(_as_frame(right), [])
        a.rows, b.rows = native.cross_rows(len(left), len(right), _row_bytes(a.frame, b.frame))
    else:
        a, b = _sides(left, right, on, left_on, right_on, (left_index, right_index))
        keys = _join_keys(a, b)
        for name, own in zip(("left", "right"), keys, strict=True):
            if name in _UNIQUE_SIDES[validate] and len(groups_of(own)) < len(own[0]):
                raise MergeError(
                    f"Merge keys are not unique in {name} dataset; not a {validate} merge"
                )
        if left_index and right_index:
            a.rows, b.rows = _label_rows(a, b, keys, how, sort)
        else:
            a.rows, b.rows = native.join_rows(*keys, how, sort, _row_bytes(a.frame, b.frame))
    result = _assembled(a, b, suffixes, how)
    if indicator:
        name = indicator if isinstance(indicator, str) else "_merge"
        if name in result._labels:
            raise ValueError(
                f"Cannot use the name of an existing column, {name!r}, for the indicator"
            )
        codes = fl.where(a.positions() < 0, 1, fl.where(b.positions() < 0, 0, 2)).astype(np.int32)
        result[name] = Column.from_codes(
            codes, Column.from_words(["left_only", "right_only", "both"]), False
        )
    return result


def merge_ordered(
    left: Any,
    right: Any,
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    *,
    fill_method: str | None = None,
    suffixes: Any = ("_x", "_y"),
    how: str = "outer",
) -> ff.DataFrame:
    """A join in the order of the keys. With `ffill`, a table that lacks a key repeats its row."""
    one_of("fill_method", fill_method, None, "ffill")
    a, b = _sides(left, right, on, left_on, right_on, (False, False))
    keys = _join_keys(a, b)
    a.rows, b.rows = native.join_rows(*keys, how, True, _row_bytes(a.frame, b.frame))
    joined = _assembled(a, b, suffixes, how)
    if fill_method is None:
        return joined
    for side in (a, b):
        latest = ff.Series(side.positions()).where(lambda rows: rows >= 0).ffill().fillna(-1)
        side.rows = Rows.maybe_with_gaps(latest.values.astype(np.int64))
    filled = _assembled(a, b, suffixes, how)
    for name in {key.name for key in a.keys} & {key.name for key in b.keys}:
        filled[name] = joined[name]
    return filled


def merge_asof(
    left: Any,
    right: Any,
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    left_index: bool = False,
    right_index: bool = False,
    by: Any = None,
    left_by: Any = None,
    right_by: Any = None,
    suffixes: Any = ("_x", "_y"),
    tolerance: Any = None,
    allow_exact_matches: bool = True,
    direction: str = "backward",
) -> ff.DataFrame:
    """Joins each left row to the right one with the nearest key, like `pandas.merge_asof`."""
    a, b = _sides(left, right, on, left_on, right_on, (left_index, right_index))
    if len(a.keys) != 1:
        raise MergeError("can only asof on one key; give the others as by=")
    exact = [_Side(a.frame, []), _Side(b.frame, [])]
    if any(x is not None for x in (by, left_by, right_by)):
        exact = _sides(a.frame, b.frame, by, left_by, right_by, (False, False))
    (own,), (other,) = comparable_keys(a.keys, b.keys)
    distance = None if tolerance is None else _distance(tolerance, own)
    equal = comparable_keys(exact[0].keys, exact[1].keys)
    rows = native.nearest_rows((own, other), equal, direction, allow_exact_matches, distance)
    b.rows = Rows.maybe_with_gaps(rows)
    shared = {
        y.position
        for x, y in zip(a.keys + exact[0].keys, b.keys + exact[1].keys, strict=True)
        if x.name == y.name and x.position is not None
    }
    others = b.frame._at(Found([x for x in range(b.frame.shape[1]) if x not in shared]), 1)
    labels = _suffixed([a.frame._labels, others._labels], suffixes)
    index = a.frame._index if left_index or right_index else RangeIndex(len(a.frame))
    return ff.DataFrame._new(a.frame._blocks + [b.take(x) for x in others._blocks], index, labels)


def _distance(tolerance: Any, key: Column) -> Any:
    """A tolerance in the units that the key stores."""
    if key.unit is None:
        distance = tolerance if isinstance(tolerance, int | float | np.number) else None
    else:
        like = Column.durations(fl.zeros(0, np.int64), key.unit)
        span = fitted(tolerance, like)
        distance = int(span.cast_like(like).values[0]) if span.kind == "duration" else None
    if distance is None or distance < 0:
        raise MergeError(
            f"incompatible tolerance {tolerance!r}: give a positive distance of {key.type_name}"
        )
    return distance


class FrameMerging(FrameBase):
    def merge(self, right: Any, *args: Any, **kwargs: Any) -> ff.DataFrame:
        """`fusile.frame.merge`, with this frame on the left."""
        return merge(self, right, *args, **kwargs)

    def join(
        self,
        other: Any,
        on: Any = None,
        how: str = "left",
        lsuffix: str = "",
        rsuffix: str = "",
        sort: bool = False,
        validate: str | None = None,
    ) -> Any:
        """Joins the row labels of `other`, or of several, to these or to the columns `on`."""
        if isinstance(other, list | tuple):
            if on is not None:
                raise ValueError("Joining multiple DataFrames only supported for joining on index")
            joined: Any = self
            for table in other:
                joined = joined.join(table, None, how, lsuffix, rsuffix, sort, validate)
            return joined
        keys = (
            {} if how == "cross" else {"left_on": on, "left_index": on is None, "right_index": True}
        )
        return merge(
            self, other, how, sort=sort, suffixes=(lsuffix, rsuffix), validate=validate, **keys
        )

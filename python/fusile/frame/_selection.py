"""Methods that choose rows or columns."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from typing import Any, Self

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile.frame import _locating as locating
from fusile.frame._aligning import along
from fusile.frame._arguments import (
    Axis,
    axis_number,
    is_integer,
    one_of,
)
from fusile.frame._base import Labelled
from fusile.frame._casting import fitted
from fusile.frame._conversion import column_from, inferred, scalar_at
from fusile.frame._index import Index
from fusile.frame._indexers import Indexer
from fusile.frame._locating import ALL, Found


class Selecting(Labelled):
    """What series and frames share."""

    @property
    def loc(self) -> Indexer:
        """Reads or writes by labels, slices of labels and masks."""
        return Indexer(self, locating.by_label, locating.known_label)

    @property
    def iloc(self) -> Indexer:
        """Reads or writes by positions, slices and masks."""
        return Indexer(self, locating.by_position, locating.known_position)

    at, iat = loc, iloc

    def _slicer(self, key: slice) -> Indexer:
        """In `[]`, a slice of integers counts positions, and any other names labels."""
        counts = all(end is None or is_integer(end) for end in (key.start, key.stop))
        return self.iloc if counts else self.loc

    def __contains__(self, label: Any) -> bool:
        return label in self.axes[-1]

    def keys(self) -> Index:
        """The labels that `[]` takes."""
        return self.axes[-1]

    def get(self, key: Any, default: Any = None) -> Any:
        """What `[]` gives, or `default` if there is no such label."""
        try:
            return self[key]
        except (KeyError, IndexError):
            return default

    def pop(self, item: Any) -> Any:
        """Removes what `[]` gives, and returns it."""
        found = self[item]
        del self[item]
        return found

    def __delitem__(self, label: Any) -> None:
        self._become(self.drop(label, axis=self.ndim - 1))

    def head(self, n: int = 5) -> Self:
        """The first `n` rows."""
        return self._at(locating.by_position(self._index, slice(None, n)))

    def tail(self, n: int = 5) -> Self:
        """The last `n` rows."""
        return self._at(locating.by_position(self._index, slice(-n, None) if n else slice(0, 0)))

    def take(self, indices: Any, axis: Axis = 0) -> Self:
        """The rows or columns at these positions."""
        return self._at(locating.by_position(self._axis(axis), indices), axis_number(axis))

    def xs(self, key: Any, axis: Axis = 0, level: Any = None, drop_level: bool = True) -> Any:
        """The rows or columns with `key` in some levels of their labels."""
        labels, number = self._axis(axis), axis_number(axis)
        if level is None and (drop_level or labels.nlevels == 1):
            return self[key] if number else self.loc[key] if self.ndim == 1 else self.loc[key, :]
        parts = key if isinstance(key, tuple) else (key,)
        levels = range(len(parts)) if level is None else labels._level_numbers(level)
        found = locating.by_levels(labels, dict(zip(levels, parts, strict=True)))
        return self._at(found if drop_level else Found(found.where), number)

    def filter(
        self,
        items: Any = None,
        like: str | None = None,
        regex: str | None = None,
        axis: Axis = None,
    ) -> Self:
        """The columns, or rows, whose labels are among `items`, contain `like` or match `regex`."""
        if [items is None, like is None, regex is None].count(False) != 1:
            raise TypeError("Must pass exactly one of `items`, `like`, or `regex`")
        number = self.ndim - 1 if axis is None else axis_number(axis, self.ndim)
        labels = self.axes[number]
        if items is not None:
            return self._at(locating.by_label(labels, [x for x in items if x in labels]), number)
        search = re.compile(re.escape(str(like)) if regex is None else regex).search
        return self._at(Found([at for at, x in enumerate(labels) if search(str(x))]), number)

    def squeeze(self, axis: Axis = None) -> Any:
        """The object without its axes of length 1."""
        numbers = range(self.ndim) if axis is None else [axis_number(axis, self.ndim)]
        return self.iloc[
            tuple(0 if at in numbers and size == 1 else ALL for at, size in enumerate(self.shape))
        ]

    def sample(
        self,
        n: int | None = None,
        frac: float | None = None,
        replace: bool = False,
        weights: Any = None,
        random_state: Any = None,
        axis: Axis = None,
        ignore_index: bool = False,
    ) -> Self:
        """Random rows or columns. With a `random_state` they are those that pandas draws, which
        NumPy draws on the host."""
        draw = row_sampler(n, frac, replace, random_state)
        if weights is not None:
            weights = self[weights] if isinstance(weights, str) else weights
            given = (
                along(weights, self._axis(axis))
                if isinstance(weights, ff.Series)
                else column_from(weights)
            )
            shares = fl.nan_to_num(inferred(given).numbers())
            weights = np.asarray(shares / shares.sum())
        chosen = draw(len(self._axis(axis)), weights)
        return self.take(chosen, axis)._renumbered(ignore_index)

    def truncate(self, before: Any = None, after: Any = None, axis: Axis = None) -> Self:
        """The rows, or columns, whose sorted labels are from `before` to `after`."""
        labels = self._axis(axis)
        if not labels.is_monotonic_increasing:
            raise ValueError("truncate requires a sorted index; use sort_index")
        if isinstance(labels, ff.DatetimeIndex) and after is not None:
            after = scalar_at(fitted(after, labels._as_column()))  # A moment, not a period.
        return self._at(locating.by_label(labels, slice(before, after)), axis_number(axis))

    def between_time(self, start_time: Any, end_time: Any, inclusive: str = "both") -> Self:
        """The rows whose labels lie between two times of day, which may span midnight."""
        if not isinstance(self._index, ff.DatetimeIndex):
            raise TypeError("Index must be DatetimeIndex")
        one_of("inclusive", inclusive, "both", "neither", "left", "right")
        local: Any = ff.Series(self._index.tz_localize(None))
        clock = local - local.dt.normalize()
        start, end = map(_since_midnight, (start_time, end_time))
        after = clock >= start if inclusive in ("both", "left") else clock > start
        before = clock <= end if inclusive in ("both", "right") else clock < end
        return self._at(Found((after & before if start <= end else after | before).values))

    def at_time(self, time: Any) -> Self:
        """The rows whose labels are at this time of day."""
        return self.between_time(time, time)


def row_sampler(
    n: int | None, frac: float | None, replace: bool, random_state: Any
) -> Callable[[int, Any], Any]:
    """A function from a number of rows, and their weights or None, to those that are drawn."""
    if n is not None and frac is not None:
        raise ValueError("Please enter a value for `frac` OR `n`, not both")
    generator: Any = np.random if random_state is None else random_state
    if not hasattr(generator, "choice"):
        generator = np.random.RandomState(generator)

    def draw(size: int, weights: Any) -> Any:
        count = (1 if n is None else n) if frac is None else round(frac * size)
        return generator.choice(size, count, replace, weights)

    return draw


def _since_midnight(time: Any) -> datetime.timedelta:
    if isinstance(time, str):
        time = datetime.time.fromisoformat(time if time[1:2] != ":" else f"0{time}")
    return datetime.datetime.combine(datetime.date.min, time) - datetime.datetime.min

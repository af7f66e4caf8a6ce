"""`rolling`, `expanding` and `ewm`: their arguments, and the labels of their results."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from fusile import frame as ff
from fusile._native.columns import Column
from fusile._native.groups import Groups, Windows
from fusile.frame._arguments import is_integer, is_list_like, not_built, one_of, warn
from fusile.frame._conversion import column_from, inferred
from fusile.frame._dtypes import is_numeric
from fusile.frame._keys import key_for, level_key
from fusile.frame._time_bins import ticks_in


class Window:
    """What all kinds of window share."""

    _on: Any = None
    _step: int | None = None
    _grouped: Any = None
    _keeps_row_order = False
    # As in pandas, `as_index` holds only for a single statistic straight after `rolling`.
    _as_index = True

    def __init__(self, values: Any) -> None:
        self._source = self._values = values

    def _with(self, **changes: Any) -> Self:
        other = copy.copy(self)
        other.__dict__.update(changes)
        return other

    def _within(self, grouped: Any) -> Self:
        return self._with(_grouped=grouped, _source=grouped._source)

    def _in_row_order(self) -> Self:
        return self._with(_keeps_row_order=True)

    @property
    def _groups(self) -> Groups | None:
        return None if self._grouped is None else self._grouped._groups

    @property
    def _chosen(self) -> Any:
        """The values, less any column that has the name of a key, which labels the result."""
        values = self._values
        if self._grouped is None or self._keeps_row_order or values.ndim == 1:
            return values
        keys = [x for x in self._grouped._grouping.names if x is not None and x in values._labels]
        return values.drop(columns=keys) if keys else values

    def __getitem__(self, key: Any) -> Self:
        on = self._on
        if self._grouped is None and isinstance(key, list) and on is not None and on not in key:
            key = [*key, on] if on in self._source._labels else key
        return self._with(_values=self._source[key], _as_index=True)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and self._source.ndim == 2 and name in self._source._labels:
            return self[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _each(self, statistic: Callable[[Column], Column], numeric_only: bool = False) -> Any:
        """`statistic` of each column or block, but for the one that the windows are `on`."""
        values, on = self._chosen, self._on
        has_on = values.ndim == 2 and on is not None and on in values._labels
        rest = values.drop(columns=on) if has_on else values
        rest = rest._where(is_numeric) if numeric_only and rest.ndim == 2 else rest
        result = rest._map_blocks(lambda block: statistic(inferred(block)))
        if has_on:
            before = sum(label in rest._labels for label in values._labels[: values._position(on)])
            result.insert(before, on, values._column(on))
        return self._labelled(result, self._as_index)

    def _labelled(self, result: Any, as_index: bool = True) -> Any:
        if self._step is not None:
            not_built("groupby.rolling", step=self._grouped and self._step)
            return result.iloc[:: self._step]
        if self._grouped is None or self._keeps_row_order:
            return result
        if self._on is not None and (result.ndim == 1 or self._on not in result._labels):
            result = result._relabelled(
                ff.Index(key_for(self._source, self._on).column, name=self._on)
            )
        arranged = self._grouped._in_group_order(result)
        return arranged if as_index else self._grouped._finished(arranged)

    def _paired(
        self, other: Any, pairwise: bool | None, comoment: Callable[[Column, Column], Column]
    ) -> Any:
        """`comoment` of each column with a series or its namesake in a frame, or of all pairs."""
        values = self._chosen
        if other is None:
            other, pairwise = values, pairwise is None or pairwise
        if not isinstance(other, ff.Series | ff.DataFrame):
            raise ValueError(f"other must be a DataFrame or Series, not a {type(other).__name__}")
        if pairwise and values.ndim == other.ndim == 2:
            each = [self._paired(column, False, comoment) for _, column in other.items()]
            return ff.concat(each, axis=1, keys=other._labels).stack(0)
        if not other._index.equals(values._index):
            if self._grouped is not None:
                other = other.reindex(values._index)
            elif len(other) != len(values) or len(other._index.union(values._index)) != len(values):
                raise NotImplementedError(
                    "fusile's windows take two objects with the same rows; align them first"
                )
            else:
                other = other.reindex(values._index)
        if values.ndim == other.ndim == 2:
            values, other = values.align(other, axis=1)
            pairs = zip(values._columns(), other._columns(), strict=True)
            return self._labelled(values._like([comoment(*pair) for pair in pairs]))
        wide, series = (values, other) if other.ndim == 1 else (other, values)
        result = wide._map_blocks(lambda block: comoment(block, series._column))
        return self._labelled(
            result.rename(None) if wide.ndim == 1 and wide.name != series.name else result
        )

    def agg(self, func: Any = None, *args: Any, **kwargs: Any) -> Any:
        """A statistic by name, a list of them, or a dictionary of them by column or, for a series,
        by the result's label. Keywords such as `total=("x", "sum")` name the results."""
        if func is None:
            are_pairs = all(isinstance(x, tuple) and len(x) == 2 for x in kwargs.values())
            if not (kwargs and are_pairs and self._values.ndim == 2):
                raise TypeError("Must provide 'func' or tuples of '(column, aggfunc)'")
            each = [self[label].agg(x) for label, x in kwargs.values()]
            return ff.concat(each, axis=1, keys=list(kwargs))
        if isinstance(func, str):
            return getattr(self, func)(*args, **kwargs)
        if callable(func):
            return self.apply(func, args=args, kwargs=kwargs)
        if self._values.ndim == 1:
            names = [getattr(x, "__name__", x) for x in func]
            if isinstance(func, dict):
                func = list(func.values())
                if any(map(is_list_like, func)):
                    raise TypeError("a series' windows take one statistic for each label")
            indexed = self._with(_as_index=True)
            return ff.concat([indexed.agg(x, *args, **kwargs) for x in func], axis=1, keys=names)
        if not isinstance(func, dict):
            func = {label: func for label in self._chosen._labels if label != self._on}
        if any(map(is_list_like, func.values())):
            func = {label: x if is_list_like(x) else [x] for label, x in func.items()}
        return ff.concat(
            [self[label].agg(x, *args, **kwargs) for label, x in func.items()],
            axis=1,
            keys=list(func),
        )

    aggregate = agg


class BoundedWindow(Window):
    """Windows that each hold some neighbouring rows, with equal weights."""

    _least: int

    @cached_property
    def _windows(self) -> Windows:
        raise NotImplementedError

    def _statistic(self, name: str, numeric_only: bool, ddof: float = 1) -> Any:
        return self._each(
            lambda x: self._windows.statistic(x, name, self._least, ddof), numeric_only
        )

    def sum(self, numeric_only: bool = False) -> Any:
        """The sum of each window."""
        return self._statistic("sum", numeric_only)

    def mean(self, numeric_only: bool = False) -> Any:
        """The mean of each window."""
        return self._statistic("mean", numeric_only)

    def min(self, numeric_only: bool = False) -> Any:
        """The least value of each window."""
        return self._statistic("min", numeric_only)

    def max(self, numeric_only: bool = False) -> Any:
        """The greatest value of each window."""
        return self._statistic("max", numeric_only)

    def var(self, ddof: float = 1, numeric_only: bool = False) -> Any:
        """The variance of each window."""
        return self._statistic("var", numeric_only, ddof)

    def std(self, ddof: float = 1, numeric_only: bool = False) -> Any:
        """The standard deviation of each window."""
        return self._statistic("std", numeric_only, ddof)

    def skew(self, numeric_only: bool = False) -> Any:
        """The skewness of each window, corrected for bias."""
        return self._statistic("skew", numeric_only)

    def kurt(self, numeric_only: bool = False) -> Any:
        """The excess kurtosis of each window, corrected for bias."""
        return self._statistic("kurt", numeric_only)

    def first(self, numeric_only: bool = False) -> Any:
        """The first value of each window that is not missing."""
        return self._statistic("first", numeric_only)

    def last(self, numeric_only: bool = False) -> Any:
        """The last value of each window that is not missing."""
        return self._statistic("last", numeric_only)

    def rank(
        self,
        method: str = "average",
        ascending: bool = True,
        pct: bool = False,
        numeric_only: bool = False,
    ) -> Any:
        """The rank of each window's last value in it."""
        options = method, bool(ascending), bool(pct), self._least
        return self._each(lambda x: self._windows.rank(x, *options), numeric_only)

    def sem(self, ddof: float = 1, numeric_only: bool = False) -> Any:
        """The standard error of each window's mean."""

        def standard_error(block: Column) -> Column:
            deviation = self._windows.statistic(block, "std", self._least, ddof)
            return Column(deviation.values / self._counts(block).values ** 0.5)

        return self._each(standard_error, numeric_only)

    def count(self, numeric_only: bool = False) -> Any:
        """How many values of each window are not missing."""
        return self._each(self._counts, numeric_only)

    def _counts(self, block: Column) -> Column:
        return self._windows.statistic(Column(~block.is_missing()), "sum", self._least, 0)

    def median(self, numeric_only: bool = False) -> Any:
        """The median of each window."""
        return self.quantile(0.5, "midpoint", numeric_only)

    def quantile(self, q: float, interpolation: str = "linear", numeric_only: bool = False) -> Any:
        """The quantile at `q` of each window."""
        return self._each(
            lambda x: self._windows.quantile(x, q, interpolation, self._least), numeric_only
        )

    def cov(self, other: Any = None, pairwise: bool | None = None, ddof: float = 1) -> Any:
        """The covariance in each window with `other`, or that of each pair of columns."""
        return self._paired(
            other, pairwise, lambda x, y: self._windows.comoment(x, y, self._least, ddof)
        )

    def corr(self, other: Any = None, pairwise: bool | None = None) -> Any:
        """The correlation in each window with `other`, or that of each pair of columns."""
        return self._paired(
            other, pairwise, lambda x, y: self._windows.comoment(x, y, self._least, None)
        )

    def apply(
        self, func: Callable[..., Any], raw: bool = False, *, args: Any = None, kwargs: Any = None
    ) -> Any:
        """`func` of each window, as a series or if `raw` as NumPy's array. It runs on the host."""
        warn("the function is called for each window, which is slow", RuntimeWarning)
        order = (
            np.arange(len(self._values))
            if self._groups is None
            else np.asarray(self._groups.order())
        )
        bounds = list(zip(*(x.tolist() for x in self._windows.bounds()), strict=True))

        def each_window(block: Column) -> Column:
            if block.width is not None:
                return Column.stack([each_window(column) for column in block.split()])
            series = ff.Series._new(block, self._values._index).astype(float).iloc[order]
            host, results = series.to_numpy(), np.full(len(order), np.nan)
            seen = np.append(0, np.cumsum(np.isfinite(host)))
            for row, (start, end) in zip(order, bounds, strict=True):
                if seen[end] - seen[start] >= self._least:
                    window = host[start:end] if raw else series.iloc[start:end]
                    results[row] = func(window, *(args or ()), **(kwargs or {}))
            return column_from(results)

        return self._each(each_window)


def checked_least(min_periods: Any) -> int:
    """The fewest values that give a result."""
    if not is_integer(min_periods) or min_periods < 0:
        raise ValueError(f"min_periods must be an integer 0 or greater, not {min_periods!r}")
    return int(min_periods)


class Expanding(BoundedWindow):
    """Windows from the first row to each row."""

    def __init__(self, values: Any, min_periods: int = 1) -> None:
        super().__init__(values)
        self._least = checked_least(min_periods)

    @cached_property
    def _windows(self) -> Windows:
        return Windows.expanding(len(self._values), self._groups)


class Rolling(BoundedWindow):
    """Windows of so many rows, or of so much time."""

    def __init__(
        self,
        values: Any,
        window: Any,
        min_periods: int | None = None,
        center: bool = False,
        win_type: str | None = None,
        on: Any = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> None:
        super().__init__(values)
        not_built("rolling", win_type=win_type)
        one_of("closed", closed, None, "right", "left", "both", "neither")
        if isinstance(window, float) or (is_integer(window) and window < 0):
            raise ValueError(
                f"window must be an integer 0 or greater, or a time span, not {window!r}"
            )
        default = window if is_integer(window) else 1
        self._least = checked_least(default if min_periods is None else min_periods)
        if is_integer(window) and self._least > window:
            raise ValueError(f"min_periods {self._least} must be <= window {window}")
        self._span, self._center, self._on, self._step = window, center, on, step
        self._has_start, self._has_end = (
            closed in ("left", "both"),
            closed in (None, "right", "both"),
        )

    @cached_property
    def _windows(self) -> Windows:
        if is_integer(self._span):
            length = max(self._span + self._has_start - (not self._has_end), 0)
            lead = (self._span - 1) // 2 * self._center - (not self._has_end)
            return Windows.of_rows(len(self._values), length, lead, self._groups)
        key = (
            level_key(self._source._index, 0)
            if self._on is None
            else key_for(self._source, self._on)
        )
        if key.column.unit is None:
            raise ValueError(
                f"window must be an integer, since {key.column.type_name} is not a time; "
                "name a column of times with on="
            )
        span = ticks_in(self._span, key.column.unit)
        back, ahead = (span / 2, span / 2) if self._center else (span, 0)
        before = math.floor(back) if self._has_start else math.ceil(back) - 1
        after = math.floor(ahead) if self._has_end else math.ceil(ahead) - 1
        ends_at_row = self._has_end and not self._center
        return Windows.of_times(key.column, before, None if ends_at_row else after, self._groups)

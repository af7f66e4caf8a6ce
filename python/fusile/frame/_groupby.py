"""`groupby`."""

from __future__ import annotations

from typing import Any

from fusile.frame._decaying import ExponentialWindow
from fusile.frame._group_functions import GroupFunctions
from fusile.frame._keys import Grouper, Grouping, keys_for
from fusile.frame._resampling import Resampler, resampled
from fusile.frame._windows import Expanding, Rolling


class GroupBy(GroupFunctions):
    """The groups of a series or a frame, like pandas' `SeriesGroupBy` and `DataFrameGroupBy`."""

    # Dask groups other values by the same keys through these, as it does for pandas.
    obj = property(lambda self: self._whole)
    _grouper = property(lambda self: self._grouping)

    def rolling(self, *args: Any, **kwargs: Any) -> Rolling:
        """Windows that move along each group. It takes what `DataFrame.rolling` does."""
        windows = Rolling(self._values, *args, **kwargs)._within(self)
        return windows._with(_as_index=self._as_index)

    def expanding(self, min_periods: int = 1) -> Expanding:
        """Windows from the start of each group."""
        return Expanding(self._values, min_periods)._within(self)

    def ewm(self, *args: Any, **kwargs: Any) -> ExponentialWindow:
        """Weights that decay along each group. It takes what `DataFrame.ewm` does."""
        return ExponentialWindow(self._values, *args, **kwargs)._within(self)

    def resample(self, rule: Any, *, on: Any = None, level: Any = None, **bins: Any) -> Resampler:
        """Bins of time, from the first to the last of each group."""
        return resampled(self._source, Grouper(on, level=level, freq=rule, **bins), self)


def grouped(
    source: Any, by: Any, level: Any, sort: bool, dropna: bool, observed: bool, **options: Any
) -> GroupBy:
    """What `groupby` returns."""
    only = by[0] if isinstance(by, list) and len(by) == 1 else by
    if isinstance(by, Grouping):
        grouping = by
    elif isinstance(only, Grouper) and only.freq is not None:
        grouping = resampled(source, only)._grouping
    else:
        grouping = Grouping(keys_for(source, by, level), sort, dropna, observed)
    return GroupBy(source, grouping, keys_are_listed=isinstance(by, list), **options)

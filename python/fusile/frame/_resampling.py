"""`resample`: groups of regular times, and values at their labels."""

from __future__ import annotations

import dataclasses
from typing import Any

import fusile as fl
from fusile._native.columns import Column, Rows
from fusile._native.groups import Groups, nearest_rows
from fusile.frame._arguments import not_built
from fusile.frame._group_functions import GroupFunctions
from fusile.frame._group_rows import take_or_fill
from fusile.frame._grouped import Grouped
from fusile.frame._index import Index
from fusile.frame._keys import Grouper, Grouping, Key
from fusile.frame._merging import comparable_keys


def _rising(columns: list[Column]) -> tuple[fl.ndarray, list[Column]]:
    """The order of the last column's times, and all of the columns in it."""
    order = Rows(fl.argsort(columns[-1].values))
    return order.positions, [column.take(order) for column in columns]


class Resampler(GroupFunctions):
    """Rows in regular bins of time, which may be empty."""

    def _nearest(
        self, direction: str, tolerance: int | None = None
    ) -> tuple[fl.ndarray, fl.ndarray]:
        """For each label the nearest row in a direction, or -1, and how far away its time is."""
        labels, keys = self._grouping.index._levels, [key.column for key in self._grouping.keys]
        (label_order, sought), (row_order, known) = _rising(labels), _rising(keys)
        by = comparable_keys(
            [Key(x, None) for x in sought[:-1]], [Key(x, None) for x in known[:-1]]
        )
        found = nearest_rows((sought[-1], known[-1]), by, direction, True, tolerance)
        rows = fl.empty(len(found), int)
        rows[label_order] = fl.where(found < 0, -1, row_order[found])
        return rows, abs(labels[-1].values - keys[-1].values[rows])

    def _filled(self, direction: str, limit: int | None) -> tuple[fl.ndarray, fl.ndarray]:
        """The same, where each row fills at most `limit` labels besides its own."""
        rows, distances = self._nearest(direction)
        if limit is not None:
            fills = Groups.from_ids(fl.where(distances == 0, -1, rows), len(self._source))
            rows = fl.where(fills.positions(direction == "forward") < limit, rows, -1)
        return rows, distances

    def _at_labels(self, rows: fl.ndarray, fill_value: Any = None) -> Any:
        taken, values = Rows.maybe_with_gaps(rows), self._values
        is_filled = taken.has_gaps and fill_value is not None
        blocks = [
            take_or_fill(x, rows, fill_value) if is_filled else x.take(taken)
            for x in values._blocks
        ]
        return values._like(blocks, self._grouping.index)

    def asfreq(self, fill_value: Any = None) -> Any:
        """The row at the time of each label, if there is one."""
        return self._at_labels(self._nearest("backward", 0)[0], fill_value)

    def ffill(self, limit: int | None = None) -> Any:
        """The last row at or before each label."""
        return self._at_labels(self._filled("backward", limit)[0])

    def bfill(self, limit: int | None = None) -> Any:
        """The first row at or after each label."""
        return self._at_labels(self._filled("forward", limit)[0])

    def nearest(self, limit: int | None = None) -> Any:
        """The row nearest to each label, or the later of two."""
        (before, back), (after, on) = (
            self._filled("backward", limit),
            self._filled("forward", limit),
        )
        return self._at_labels(fl.where((after < 0) | ((before >= 0) & (back < on)), before, after))

    def interpolate(self, method: str = "linear", **kwargs: Any) -> Any:
        """The values at the labels, between those of the rows around them."""
        labels = self._grouping.index
        not_built("resample.interpolate", groupby=labels.nlevels > 1)
        values = self._values._relabelled(Index(self._grouping.keys[0].column, name=labels.name))
        return (
            values.reindex(values._index.union(labels))
            .interpolate(method, **kwargs)
            .reindex(labels)
        )


def resampled(source: Any, grouper: Grouper, within: Grouped | None = None) -> Resampler:
    """The bins of a series or a frame, perhaps `within` each of some groups."""
    key, bins = grouper._key(source), grouper._bins()
    key = dataclasses.replace(key, times=key.column)
    if within is None:
        groups, labels, _ = bins.apply(key.column)
        index = Index._from_levels([labels], [key.name], bins.name)
        return Resampler(source, Grouping.given([key], groups, index))
    groups, labels, outer = bins.apply(key.column, within._groups)
    keys = [*within._grouping.keys, key]
    levels = [*within._grouping.index._take(Rows(outer))._levels, labels]
    index = Index._from_levels(levels, [x.name for x in keys])
    index._data.bins = {len(levels) - 1: bins.name}
    return Resampler(source, Grouping.given(keys, groups, index))._over(within._selected)

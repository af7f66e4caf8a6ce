"""Indexes as sets of labels."""

from __future__ import annotations

import operator
from typing import Any

from fusile import frame as ff
from fusile._native.groups import Groups
from fusile.frame import _locating as locating
from fusile.frame._arguments import one_of


class IndexSets:
    """Unions, intersections and joins."""

    def _sorted_if_possible(self: Any, sort: bool | None) -> Any:
        one_of("sort", sort, None, True, False)
        try:
            return self if sort is False else self.sort_values()
        except TypeError:
            if sort:
                raise
            return self

    def _pooled(self: Any, others: list[Any]) -> Any:
        """Like `append`, but an empty range, as of a new frame, has no say in the dtype."""
        parts = [x for x in (self, *others) if len(x) or x._data.range is None] or [self]
        pooled = parts[0].append(parts[1:])
        is_as_deep = pooled.nlevels == self.nlevels
        return pooled.set_names(self._shared_names(others)) if is_as_deep else pooled

    def union(self: Any, other: Any, sort: bool | None = None) -> Any:
        """The labels that either has, sorted unless both are the same or one is empty."""
        other = ff.Index(other, name=None if isinstance(other, ff.Index) else self.name)
        if self.equals(other):
            return ff.Index._of(self._data, self._shared_names([other]))._sorted_if_possible(
                bool(sort)
            )
        both, sort = self._pooled([other]), sort if len(self) and len(other) else bool(sort)
        if sort is False or both._data.is_on_host:
            return both.unique()._sorted_if_possible(sort)
        return both._from_levels(Groups(both._levels, sort=True, dropna=False).keys(), both._names)

    def intersection(self: Any, other: Any, sort: bool | None = False) -> Any:
        """The labels that both have, in the order of this one."""
        return self._sifted(other, operator.ge)._sorted_if_possible(sort)

    def difference(self: Any, other: Any, sort: bool | None = None) -> Any:
        """The labels that `other` lacks, sorted."""
        return self._sifted(other, operator.lt)._sorted_if_possible(sort)

    def _sifted(self: Any, other: Any, test: Any) -> Any:
        names = self._shared_names([other]) if isinstance(other, ff.Index) else self._names
        own = self.unique()
        kept: ff.Index = own[test(locating.as_labels(self, other)._indexer(own), 0)]
        return kept.set_names(names)

    def symmetric_difference(self: Any, other: Any, *, sort: bool | None = None) -> Any:
        """The labels that only one of the two has, sorted."""
        other = ff.Index(other, name=None if isinstance(other, ff.Index) else self.name)
        pairs = (self, other), (other, self)
        own, others = (x.difference(y, False) if len(x) else x for x, y in pairs)
        both = own._pooled([others])
        return both._sorted_if_possible(sort)

    def join(self: Any, other: Any, *, how: str = "left", sort: bool = False) -> Any:
        """The labels of a join of two tables that have these."""
        return ff.DataFrame(index=self).join(ff.DataFrame(index=other), how=how, sort=sort).index

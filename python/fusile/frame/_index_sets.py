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

    def _as_partner(self: Any, other: Any) -> Any:
        """`other` as an index. Plain labels take this one's names."""
        if isinstance(other, ff.Index):
            return other
        other = ff.Index(other)
        if not len(other):
            return self[:0]
        return other.set_names(self._names) if other.nlevels == self.nlevels else other

    def _pooled(self: Any, others: list[Any]) -> Any:
        """Like `append`, but an empty range, as of a new frame, has no say in the dtype."""
        parts = [x for x in (self, *others) if len(x) or x._data.range is None] or [self]
        pooled = parts[0].append(parts[1:])
        is_as_deep = pooled.nlevels == self.nlevels
        return pooled.set_names(self._shared_names(others)) if is_as_deep else pooled

    def _with_typed(self: Any, other: Any) -> Any:
        """Like `_pooled`, but an empty index of objects has no say either."""
        own, others = (
            y[:0].set_names(x._names)
            if not len(x) and x.nlevels == y.nlevels == 1 and x._levels[0].kind == "object"
            else x
            for x, y in ((self, other), (other, self))
        )
        return own._pooled([others])

    def _numbered(self: Any) -> Any:
        """The labels with one more level, which tells their repeats apart."""
        keys = [ff.Series(level) for level in self._levels]
        repeats = keys[0].groupby(keys, sort=False, dropna=False).cumcount()
        return self._from_levels([*self._levels, repeats._column], [*self._names, None])

    def union(self: Any, other: Any, sort: bool | None = None) -> Any:
        """The labels that either has, each as often as in the one that has it most. They are
        sorted unless both are the same or one is empty."""
        other = self._as_partner(other)
        if self.equals(other):
            return ff.Index._of(self._data, self._shared_names([other]))._sorted_if_possible(
                bool(sort)
            )
        if not (len(self) and len(other)):
            return self._with_typed(other)._sorted_if_possible(bool(sort))
        if self.nlevels == other.nlevels and not (self.is_unique and other.is_unique):
            return self._numbered().union(other._numbered(), sort).droplevel(-1)
        both = self._pooled([other])
        if sort is False or both._data.is_on_host:
            return both.unique()._sorted_if_possible(sort)
        return both._from_levels(Groups(both._levels, sort=True, dropna=False).keys(), both._names)

    def intersection(self: Any, other: Any, sort: bool | None = False) -> Any:
        """The labels that both have, in the order of this one."""
        return self._sifted(other, operator.ge)._sorted_if_possible(sort)

    def difference(self: Any, other: Any, sort: bool | None = None) -> Any:
        """The labels that `other` lacks, sorted unless that is empty."""
        other = other if hasattr(other, "__len__") else list(other)
        kept = self._sifted(other, operator.lt)
        return kept._sorted_if_possible(sort if len(other) else bool(sort))

    def _sifted(self: Any, other: Any, test: Any) -> Any:
        names = self._shared_names([other]) if isinstance(other, ff.Index) else self._names
        own = self.unique()
        kept: ff.Index = own[test(locating.as_labels(self, other)._indexer(own), 0)]
        return kept.set_names(names)

    def symmetric_difference(self: Any, other: Any, *, sort: bool | None = None) -> Any:
        """The labels that only one of the two has, sorted."""
        other = self._as_partner(other)
        pairs = (self, other), (other, self)
        own, others = (x.difference(y, False) if len(x) else x for x, y in pairs)
        return own._with_typed(others)._sorted_if_possible(sort)

    def join(self: Any, other: Any, *, how: str = "left", sort: bool = False) -> Any:
        """The labels of a join of two tables that have these."""
        return ff.DataFrame(index=self).join(ff.DataFrame(index=other), how=how, sort=sort).index

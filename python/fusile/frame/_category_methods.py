"""`Series.cat`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile.frame._arguments import as_list
from fusile.frame._casting import categorical


def all_categories(parts: Sequence[ff.Series]) -> ff.Index:
    """The categories that any of the series has, in order of appearance."""
    first, *others = (CategoryMethods(part).categories for part in parts)
    return first.append(others).unique()


class CategoryMethods:
    """The methods of a categorical series."""

    def __init__(self, series: Any) -> None:
        self._series, self._column = series, series._column
        if self._column.kind != "category":
            raise AttributeError(
                "Can only use .cat accessor with a 'category' dtype; use astype('category')"
            )

    @property
    def categories(self) -> ff.Index:
        """The values that it can take."""
        return ff.Index(self._column.categories)

    @property
    def ordered(self) -> bool:
        """Whether the order of the categories means something."""
        return bool(self._column.ordered)

    @property
    def codes(self) -> Any:
        """Each value's position among the categories, or -1, in the smallest dtype."""
        count = len(self._column.categories)
        dtype = next(x for x in ("i1", "i2", "i4") if count < np.iinfo(x).max)
        return ff.Series._new(Column(self._column.values.astype(dtype)), self._series.index)

    def as_ordered(self) -> Any:
        """The same values, whose categories are ordered."""
        return self._series._like([categorical(self._column, None, True)])

    def as_unordered(self) -> Any:
        """The same values, whose categories are not ordered."""
        return self._series._like([categorical(self._column, None, False)])

    def set_categories(self, new_categories: Any, ordered: bool | None = None) -> Any:
        """The same values among other categories. Those that are not among them go missing."""
        ordered = self.ordered if ordered is None else ordered
        moved = categorical(self._column.categories, ff.Index(new_categories), ordered)
        return self._series._like([moved.take(Rows.with_gaps(self._column.values))])

    def rename_categories(self, new_categories: Any) -> Any:
        """The same codes, with categories from a list, a dictionary or a function."""
        old = self.categories
        if isinstance(new_categories, Mapping):
            new_categories = [new_categories.get(label, label) for label in old]
        new = ff.Index(map(new_categories, old) if callable(new_categories) else new_categories)
        if len(new) != len(old):
            raise ValueError(
                f"there are {len(old)} categories, so there cannot be {len(new)} new ones"
            )
        labels = categorical(new._as_column(), new).categories
        return self._series._like([Column.from_codes(self._column.values, labels, self.ordered)])

    def reorder_categories(self, new_categories: Any, ordered: bool | None = None) -> Any:
        """The same values and categories, in another order."""
        new = ff.Index(new_categories)
        if len(new) != len(self.categories) or not new.isin(self.categories).all():
            raise ValueError("items in new_categories are not the same as in old categories")
        return self.set_categories(new, ordered)

    def add_categories(self, new_categories: Any) -> Any:
        """The same values, with more categories at the end."""
        new = ff.Index(as_list(new_categories))
        if len(known := new.intersection(self.categories)):
            raise ValueError(f"new categories must not include old categories: {known.tolist()}")
        return self.set_categories(self.categories.append(new))

    def remove_categories(self, removals: Any) -> Any:
        """The values without some categories, whose rows go missing."""
        removed = ff.Index(as_list(removals))
        if len(unknown := removed.difference(self.categories)):
            raise ValueError(f"removals must all be in old categories: {unknown.tolist()}")
        return self.set_categories(
            self.categories.difference(removed, sort=False if self.ordered else None)
        )

    def remove_unused_categories(self) -> Any:
        """The same values, with only the categories that occur."""
        used = categorical(Column(self._column.values)).categories.values
        return self.set_categories(self.categories[used[used >= 0]])

"""`groupby`: what is grouped, and how results are labelled."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile._native.groups import Groups
from fusile.frame._arguments import is_list_like
from fusile.frame._conversion import to_list
from fusile.frame._dtypes import is_numeric
from fusile.frame._index import Index, RangeIndex
from fusile.frame._keys import Grouping
from fusile.frame._locating import Found


class Grouped:
    """A series or a frame, and the groups of its rows."""

    def __init__(
        self,
        source: Any,
        grouping: Grouping,
        *,
        as_index: bool = True,
        group_keys: bool = True,
        keys_are_listed: bool = False,
    ) -> None:
        self._source, self._grouping = source, grouping
        self._as_index, self._group_keys = as_index, group_keys
        self._keys_are_listed = keys_are_listed
        self._selected: Any = None

    def _over(self, selected: Any, **changes: Any) -> Self:
        """The same groups, for some of the source's columns or others with the same rows."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, _selected=selected, **changes)
        other.__dict__.pop("_values", None)
        return other

    @property
    def _groups(self) -> Groups:
        return self._grouping.groups

    @property
    def _whole(self) -> Any:
        """The chosen columns, or else all of them."""
        return self._source if self._selected is None else self._selected

    @cached_property
    def _values(self) -> Any:
        """The chosen columns, or else all but the keys."""
        if self._selected is not None or self._source.ndim == 1:
            return self._whole
        keys = {key.position for key in self._grouping.keys}
        return self._source._at(
            Found([x for x in range(self._source.shape[1]) if x not in keys]), 1
        )

    def _numeric(self, numeric_only: bool) -> Any:
        """The values, or only those that are numbers."""
        values = self._values
        if numeric_only and values.ndim == 1 and not is_numeric(values._column):
            raise TypeError(f"Cannot use numeric_only=True with a series of {values.dtype}")
        return values._where(is_numeric) if numeric_only and values.ndim == 2 else values

    def _reduced(self, reduce: Callable[[Column], Column], numeric_only: bool = False) -> Any:
        """`reduce` of each column or block, which gives a value for each group."""
        values = self._numeric(numeric_only)
        blocks = [reduce(block) for block in values._wide()]
        return self._finished(values._like(blocks, self._grouping.index))

    def _finished(self, result: Any, more_levels: int = 0) -> Any:
        """A result whose first levels are the keys. Unless `as_index` they become columns, and so
        do `more_levels` after them."""
        if self._as_index:
            return result
        frame = result.to_frame() if result.ndim == 1 else result
        index, count = frame._index, len(self._grouping.keys) + more_levels
        rest = list(range(count, index.nlevels))
        frame = frame._relabelled(index._only_levels(rest) if rest else RangeIndex(len(frame)))
        for number in reversed(range(count)):
            name = index._names[number]
            if name is None:
                name = "index" if index.nlevels == 1 else f"level_{number}"
            if name not in frame._labels:
                frame.insert(0, name, index._levels[number])
        return frame

    def _under_group_keys(self, rows: Any, groups: fl.ndarray) -> Any:
        return self._under_keys(rows, groups) if self._as_index and self._group_keys else rows

    def _under_keys(self, values: Any, groups: fl.ndarray) -> Any:
        """`values` with the keys of these groups as its first levels."""
        keys, own = self._grouping.index._take(Rows(groups)), values._index
        return values._relabelled(
            Index._from_levels(keys._levels + own._levels, keys._names + own._names)
        )

    def _in_group_order(self, values: Any) -> Any:
        """The rows of each group in turn, under their keys."""
        order = self._grouping.order
        return self._under_keys(values._take(order), self._groups.ids()[order.positions])

    def _parts(self, values: Any) -> Iterator[tuple[Any, Any]]:
        """The label and the rows of each group."""
        arranged = values._take(self._grouping.order)
        for block in arranged._blocks:
            _ = block.values  # Gathered once, so that each part is a view.
        for label, part in zip(self._grouping.index, self._grouping.slices(), strict=True):
            yield label, arranged.iloc[part]

    def _lists(self, column: Column) -> list[list[Any]]:
        """The values of each group, on the host."""
        items = to_list(column.take(self._grouping.order))
        return [items[part] for part in self._grouping.slices()]

    def __getitem__(self, key: Any) -> Any:
        if self._whole.ndim == 1:
            raise IndexError(f"Column(s) {self._whole.name} already selected")
        if isinstance(key, tuple) and self._source._labels.nlevels == 1:
            raise ValueError("Cannot subset columns with a tuple; use a list instead")
        return self._over(
            self._source[list(key) if is_list_like(key) and not isinstance(key, tuple) else key]
        )

    def __getattr__(self, name: str) -> Any:
        source = vars(self).get("_source")
        if source is not None and source.ndim == 2 and name in source._labels._words():
            return self[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __len__(self) -> int:
        return len(self._groups)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        in_tuple = self._keys_are_listed and len(self._grouping.keys) == 1
        for label, part in self._parts(self._whole):
            yield (label,) if in_tuple else label, part

    @property
    def ngroups(self) -> int:
        """The number of groups."""
        return len(self)

    @property
    def indices(self) -> dict[Any, Any]:
        """The positions of each group's rows."""
        order = np.asarray(self._grouping.order.positions, np.int64)
        return {
            x: order[at]
            for x, at in zip(self._grouping.index, self._grouping.slices(), strict=True)
        }

    @property
    def groups(self) -> dict[Any, Index]:
        """The labels of each group's rows."""
        return {label: self._source._index.take(rows) for label, rows in self.indices.items()}

    def get_group(self, name: Any) -> Any:
        """The rows with these keys."""
        if isinstance(name, tuple) and len(name) == len(self._grouping.keys) == 1:
            name = name[0]
        group = int(self._grouping.index.get_indexer([name])[0])
        if group < 0:
            raise KeyError(name)
        return self._whole._take(Rows.from_mask(self._groups.ids() == group))

    def pipe(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """`func` of this object."""
        return func(self, *args, **kwargs)

    def _series(self, values: fl.ndarray | Column, index: Index, name: Any = None) -> ff.Series:
        column = values if isinstance(values, Column) else Column(values)
        return ff.Series._new(column, index, name)

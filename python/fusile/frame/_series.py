"""One column of values with row labels."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile.frame._aligning import along
from fusile.frame._applying import SeriesApplying
from fusile.frame._arguments import (
    NOT_GIVEN,
    Axis,
    axis_number,
    called,
    is_list_like,
    not_built,
    one_of,
)
from fusile.frame._arrays import array_of
from fusile.frame._base import as_index
from fusile.frame._casting import fitted, one_row
from fusile.frame._common import Common
from fusile.frame._conversion import HostArray, adopted, column_from, objects, scalar_at, to_list
from fusile.frame._correlation import SeriesCorrelation
from fusile.frame._dtypes import dtype_of
from fusile.frame._exchanging import SeriesExchange
from fusile.frame._grouping import SeriesGrouping
from fusile.frame._index import Index, RangeIndex
from fusile.frame._locating import known_label
from fusile.frame._ordering import sort_order


class Series(SeriesExchange, SeriesGrouping, SeriesApplying, SeriesCorrelation, Common):
    """Values of one dtype under row labels, like `pandas.Series`."""

    def __init__(
        self,
        data: Any = None,
        index: Any = None,
        dtype: Any = None,
        name: Any = None,
        copy: bool | None = None,
    ) -> None:
        labels = None if index is None else as_index(index)
        data = adopted(data)
        if isinstance(data, Mapping):
            data = Series(
                list(data.values()),
                Index(list(data)) if data else None,
                None if dtype is not object else dtype,
            )
        if isinstance(data, Series | Index) and name is None:
            name = data.name
        if isinstance(data, Series):
            labels = data._index if labels is None else labels
            data = along(data, labels)
        elif data is None:
            data = [] if labels is None else Column(fl.full(len(labels), np.nan))
        elif not is_list_like(data) and not isinstance(data, Column):
            data = one_row(data).broadcast_to([1 if labels is None else len(labels)])
        column = column_from(data, dtype)
        if column.width is not None:
            raise ValueError(
                f"Data must be 1-dimensional, not of shape {(column.width, len(column))}"
            )
        labels = RangeIndex(len(column)) if labels is None else labels
        check_rows(column, labels)
        self._become(self._new(column, labels, name))

    @staticmethod
    def _of_row(row: HostArray, labels: Index, name: Any) -> Series:
        """A row that is on the host, and only goes to the device if it is computed with."""
        series = object.__new__(Series)
        labels._data.note_search()
        series.__dict__.update(_row=row, _index=labels.copy(), name=name)
        return series

    @functools.cached_property
    def _blocks(self) -> list[Column]:  # type: ignore[override]
        return [
            objects(self._row.tolist()) if self._row.dtype == object else column_from(self._row)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._new, (self._column, self._index, self.name)

    def __getitem__(self, key: Any) -> Any:
        if (row := known_label(self._index, key)) is not None:
            is_on_host = "_blocks" not in self.__dict__
            return self._row[row] if is_on_host else scalar_at(self._blocks[0], row)
        key = called(key, self)
        return (self._slicer(key) if isinstance(key, slice) else self.loc)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        key = called(key, self)
        (self._slicer(key) if isinstance(key, slice) else self.loc)[key] = value

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def tolist(self) -> list[Any]:
        """The values as Python's own."""
        return to_list(self._column)

    to_list = tolist

    def items(self) -> Iterator[tuple[Any, Any]]:
        """Each value, with its label."""
        return zip(self._index, self, strict=True)

    def to_dict(self) -> dict[Any, Any]:
        """The values by their labels."""
        return dict(self.items())

    def item(self) -> Any:
        """The only value."""
        if len(self) != 1:
            raise ValueError(
                f"can only convert a Series of 1 value to a scalar, not of {len(self)}"
            )
        return self.tolist()[0]

    def to_frame(self, name: Any = NOT_GIVEN) -> ff.DataFrame:
        """A frame with this as its one column."""
        if name is NOT_GIVEN:
            name = 0 if self.name is None else self.name
        return ff.DataFrame._new(self._blocks, self._index, Index([name]))

    @property
    def dtype(self) -> Any:
        """The dtype of the values."""
        return dtype_of(self._column)

    dtypes = dtype

    @property
    def T(self) -> Series:
        """The series itself."""
        return self

    def transpose(self) -> Series:
        """The series itself."""
        return self

    @property
    def array(self) -> Any:
        """The values without their labels, in their own dtype."""
        return array_of(self._column)

    @property
    def nbytes(self) -> int:
        """The bytes that the values take on the device once computed."""
        return int(self.memory_usage(index=False))

    @property
    def hasnans(self) -> bool:
        """Whether a value is missing."""
        return self._column.may_be_missing and bool(self._column.is_missing().any())

    @property
    def is_unique(self) -> bool:
        """Whether no value repeats."""
        return bool(Index(self._column).is_unique)

    @property
    def is_monotonic_increasing(self) -> bool:
        """Whether no value is missing, or less than the one before it."""
        return bool(Index(self._column).is_monotonic_increasing)

    @property
    def is_monotonic_decreasing(self) -> bool:
        """Whether no value is missing, or greater than the one before it."""
        return bool(Index(self._column).is_monotonic_decreasing)

    def between(self, left: Any, right: Any, inclusive: str = "both") -> Any:
        """Which values lie between two bounds."""
        one_of("inclusive", inclusive, "both", "neither", "left", "right")
        above = self._compare("ge" if inclusive in ("both", "left") else "gt", left)
        return above & self._compare("le" if inclusive in ("both", "right") else "lt", right)

    def case_when(self, caselist: list[tuple[Any, Any]]) -> Any:
        """The values, each replaced by the first of `(condition, replacement)` that applies."""
        result = self
        for condition, replacement in reversed(caselist):
            result = result.mask(called(condition, self), called(replacement, self))
        return result

    def argmin(self, axis: Axis = None, skipna: bool = True, *, out: None = None) -> Any:
        """The position of the first least value."""
        not_built("argmin", out=out)
        return self._position_of("argmin", axis, skipna)

    def argmax(self, axis: Axis = None, skipna: bool = True, *, out: None = None) -> Any:
        """The position of the first greatest value."""
        not_built("argmax", out=out)
        return self._position_of("argmax", axis, skipna)

    def argsort(
        self,
        axis: Axis = 0,
        kind: str | None = None,
        order: None = None,
        stable: bool | None = None,
    ) -> Any:
        """The positions that sort the values, stably whatever `kind` and `stable` say."""
        axis_number(0 if axis == -1 else axis, 1)
        not_built("argsort", order=order)
        return self._like([Column(sort_order(self._blocks, [True]))])

    def searchsorted(self, value: Any, side: str = "left") -> Any:
        """Where one value, or each of several, would go among these sorted ones."""
        own = self._column
        sought = (
            column_from(value, self.dtype if own.unit else None)
            if is_list_like(value)
            else fitted(value, own)
        )
        known, keys = (x.order_key() for x in Column.unify([own, sought]))
        places = fl.searchsorted(known, keys, side)
        return places if is_list_like(value) else np.asarray(places)[0]

    def repeat(self, repeats: Any) -> Series:
        """Each row as many times as `repeats` says."""
        return self._take(Rows(fl.repeat(fl.arange(len(self)), repeats)))


def check_rows(column: Column, index: Index) -> None:
    """Refuses values that are not one for each label."""
    if len(column) != len(index):
        raise ValueError(
            f"Length of values ({len(column)}) does not match length of index ({len(index)})"
        )

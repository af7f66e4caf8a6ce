"""What a series and a frame hold: blocks of columns, and labels."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile.frame import _locating as locating
from fusile.frame._arguments import Axis, axis_number, missing_label
from fusile.frame._casting import unified
from fusile.frame._index import Index, RangeIndex
from fusile.frame._locating import Found

# With more blocks than this, and fewer rows than that, launches cost more than stacking them.
_MANY_BLOCKS = 12
_FEW_ROWS = 1 << 20


def width(block: Column) -> int:
    """The number of columns in a block, or 1 for a column."""
    return 1 if block.width is None else block.width


def part(block: Column, start: int, stop: int) -> Column:
    """Some neighbouring columns of a block. One alone is not a block."""
    if block.width is None:
        return block
    return block.column(start) if stop - start == 1 else block.column_range(start, stop)


class Labelled:
    """Values with row labels. Columns never change, so a copy shares them and a write rebinds."""

    ndim: int
    _index: Index
    _blocks: list[Column]

    def _like(self, blocks: Sequence[Column], index: Index | None = None) -> Self:
        """The same name or column labels, over other values and perhaps other rows."""
        raise NotImplementedError

    def _wide(self) -> list[Column]:
        """The blocks, for work on all of them."""
        return self._blocks

    def _become(self, other: Self) -> None:
        if type(other) is not type(self):
            raise TypeError(
                f"a {type(self).__name__} cannot become a {type(other).__name__} in place"
            )
        self.__dict__.update(other.__dict__)

    def _columns(self) -> list[Column]:
        """Each column alone."""
        return [column for block in self._blocks for column in block.split()]

    def _column_at(self, position: int) -> Column:
        """The column at this position."""
        return self._blocks[position]

    def _set_column_at(self, position: int, column: Column) -> None:
        """Replaces one column, in a new list, as another object may have the old one."""
        blocks = self._blocks.copy()
        blocks[position] = column
        self.__dict__["_blocks"] = blocks

    def _map_blocks(self, function: Callable[[Column], Column]) -> Self:
        """The same labels over `function` of each column or block."""
        return self._like([function(block) for block in self._wide()])

    def _take(self, rows: Rows) -> Self:
        """These rows, with their labels. Only columns that are used later are gathered."""
        return self._like([block.take(rows) for block in self._blocks], self._index._take(rows))

    def _at(self, found: Found, axis: int = 0) -> Self:
        """The rows or columns that a key points at."""
        return self._like([found.values(x) for x in self._blocks], found.labels(self._index))

    def _axis(self, axis: Axis) -> Index:
        return self.axes[axis_number(axis, self.ndim)]

    def _relabelled(self, labels: Index, axis: Axis = 0) -> Self:
        """The same values under other labels."""
        self._check_length(labels, axis)
        return self._like(self._blocks, labels)

    def _check_length(self, labels: Index, axis: Axis) -> None:
        if len(labels) != len(self._axis(axis)):
            raise ValueError(
                f"Length mismatch: Expected axis has {len(self._axis(axis))} elements, "
                f"new values have {len(labels)} elements"
            )

    def _renumbered(self, ignore_index: bool = True) -> Self:
        return self._like(self._blocks, RangeIndex(len(self))) if ignore_index else self

    def _along(self, axis: Axis, function: Callable[[Column], Column]) -> Self:
        """`function`, which works down each column, down the columns or across the rows."""
        axis_number(axis, self.ndim)
        return self._map_blocks(function)

    def __getattr__(self, name: str) -> Any:
        if isinstance(getattr(type(self), name, None), property):
            return object.__getattribute__(self, name)  # It has a better message.
        may_be_label = "_index" in vars(self) and not name.startswith("__")
        words = self.axes[-1]._words() if may_be_label else []
        if name in words:
            return self[name]
        hinted = missing_label(name, words)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {hinted}")

    def __getitem__(self, key: Any) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._index)

    def __bool__(self) -> bool:
        raise ValueError(
            f"The truth value of a {type(self).__name__} is ambiguous. Use a.empty, a.item(), "
            "a.any() or a.all(), and & or | between masks"
        )

    @property
    def index(self) -> Index:
        """The row labels."""
        return self._index

    @index.setter
    def index(self, labels: Any) -> None:
        self._become(self._relabelled(as_index(labels)))

    @property
    def axes(self) -> list[Index]:
        """The labels of each axis."""
        return [self._index]

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        """The number of values."""
        return len(self) * sum(map(width, self._blocks))

    @property
    def empty(self) -> bool:
        """Whether there are no values."""
        return self.size == 0

    def copy(self, deep: bool = True) -> Self:
        """An independent object. Nothing is copied, since a write never changes shared values."""
        return self._like(self._blocks)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()


def as_index(labels: Any) -> Index:
    """Labels as constructors take them, where a list of arrays gives a level for each."""
    if isinstance(labels, list) and labels and all(_is_level(level) for level in labels):
        return ff.MultiIndex.from_arrays(labels)
    return Index(labels)


def _is_level(level: Any) -> bool:
    return isinstance(level, list) or getattr(level, "ndim", 0) == 1 or isinstance(level, Index)


class SeriesBase(Labelled):
    """One column, with row labels and a name."""

    ndim = 1
    name: Any

    @staticmethod
    def _new(column: Column, index: Index, name: Any = None) -> ff.Series:
        series = object.__new__(ff.Series)
        series.__dict__.update(_blocks=[column], _index=index.copy(), name=name)
        return series

    def _like(self, blocks: Sequence[Column], index: Index | None = None) -> Any:
        return self._new(blocks[0], self._index if index is None else index, self.name)

    @property
    def _column(self) -> Column:
        return self._blocks[0]

    def _as_column(self) -> Column:
        return self._blocks[0]


class FrameBase(Labelled):
    """Columns side by side, each alone or in a block with its neighbours."""

    ndim = 2
    _labels: Index

    @staticmethod
    def _new(blocks: Sequence[Column], index: Index, labels: Index) -> ff.DataFrame:
        frame = object.__new__(ff.DataFrame)
        filled = [block for block in blocks if block.width != 0]
        frame.__dict__.update(_blocks=filled, _index=index.copy(), _labels=labels.copy())
        return frame

    def _like(self, blocks: Sequence[Column], index: Index | None = None) -> Any:
        return self._new(blocks, self._index if index is None else index, self._labels)

    def _relabelled(self, labels: Index, axis: Axis = 0) -> Any:
        if axis_number(axis) == 0:
            return super()._relabelled(labels)
        self._check_length(labels, axis)
        return self._new(self._blocks, self._index, labels)

    def _wide(self) -> list[Column]:
        """The blocks, with neighbours of one type stacked if there are many."""
        if len(self._blocks) > _MANY_BLOCKS and len(self) < _FEW_ROWS:
            runs = [list(run) for _, run in itertools.groupby(self._blocks, _stacking_key)]
            self._blocks = [Column.stack(run) if len(run) > 1 else run[0] for run in runs]
        return self._blocks

    def _block(self) -> Column:
        """All the columns as one block, in their common dtype."""
        if not self._blocks:
            return Column(ff.Series([], dtype=float).values.reshape(0, len(self)))
        return Column.stack(unified(self._wide()))

    def _along(self, axis: Axis, function: Callable[[Column], Column]) -> Any:
        if axis_number(axis) == 0:
            return self._map_blocks(function)
        return self._like([function(self._block().transpose()).transpose()])

    def _at(self, found: Found, axis: int = 0) -> Any:
        if axis == 0:
            return super()._at(found)
        if found.is_all:
            return self.copy()
        positions = found.positions(len(self._labels))
        where = found.where if isinstance(found.where, slice) else positions
        labels = Found(where, used_levels=found.used_levels).labels(self._labels)
        return self._new(self._pick(positions), self._index, labels)

    def _column_at(self, position: int) -> Column:
        if len(self._blocks) == self._labels._data.size:
            return part(self._blocks[position], 0, 1)
        return self._pick([position])[0]

    def _set_column_at(self, position: int, column: Column) -> None:
        if len(self._blocks) == self._labels._data.size:
            super()._set_column_at(position, column)
        else:
            self._splice(position, position + 1, [column])

    def _pick(self, positions: Sequence[int]) -> list[Column]:
        """The blocks of the columns at these positions."""
        if not any(block.width for block in self._blocks):
            return [self._blocks[position] for position in positions]
        starts = [0, *itertools.accumulate(map(width, self._blocks))]
        picked = []
        for number, run in itertools.groupby(positions, lambda at: bisect.bisect(starts, at) - 1):
            block, inside = self._blocks[number], [at - starts[number] for at in run]
            if inside == list(range(inside[0], inside[-1] + 1)):
                picked.append(part(block, inside[0], inside[-1] + 1))
            elif len(inside) > _MANY_BLOCKS:
                picked.append(block.pick_columns(inside))
            else:
                picked.extend(part(block, at, at + 1) for at in inside)
        return picked

    def _position(self, label: Any) -> int:
        """Where the one column with this label is."""
        found = locating.by_label(self._labels, label)
        positions = found.positions(len(self._labels))
        if len(positions) != 1:
            raise ValueError(f"The column label {label!r} is not unique")
        return positions[0]

    def _column(self, label: Any) -> Column:
        """The one column with this label."""
        return self._pick([self._position(label)])[0]

    def _key(self, label: Any) -> Column:
        """The column with this label, or else the level of the row labels with this name."""
        if label is not None and label in self._index._names and label not in self._labels:
            return self._index._levels[self._index._names.index(label)]
        return self._column(label)

    def _splice(self, start: int, stop: int, columns: Sequence[Column]) -> None:
        """Puts `columns` in place of those from `start` to `stop`. The labels are not touched."""
        before, after = range(start), range(stop, sum(map(width, self._blocks)))
        self._blocks = [*self._pick(before), *columns, *self._pick(after)]

    def _where(self, test: Callable[[Column], bool]) -> Any:
        """The columns whose blocks pass `test`."""
        passes = [flag for block in self._blocks for flag in [test(block)] * width(block)]
        return self if all(passes) else self._at(Found([at for at, x in enumerate(passes) if x]), 1)

    @property
    def axes(self) -> list[Index]:
        """The labels of each axis."""
        return [self._index, self._labels]

    @property
    def columns(self) -> Index:
        """The column labels."""
        return self._labels

    @columns.setter
    def columns(self, labels: Any) -> None:
        self._become(self._relabelled(as_index(labels), 1))


def _stacking_key(block: Column) -> Any:
    return (block.type_name, block.has_validity) if block.kind == "number" else id(block)


def paired(blocks: list[Column], *others: Any) -> Iterator[tuple[Any, ...]]:
    """Each block with its share of `others`, which are lists of blocks or one value for all."""
    lists = [side for side in (blocks, *others) if isinstance(side, list)]
    cuts = sorted({cut for side in lists for cut in itertools.accumulate(map(width, side))})
    sides = [_cut(x, cuts) if isinstance(x, list) else [x] * len(cuts) for x in (blocks, *others)]
    return zip(*sides, strict=True)


def _cut(blocks: list[Column], cuts: list[int]) -> Iterator[Column]:
    remaining, start = iter(cuts), 0
    for block in blocks:
        first, end = start, start + width(block)
        while start < end:
            stop = next(remaining)
            yield part(block, start - first, stop - first)
            start = stop

"""One value, or a few, for each group."""

from __future__ import annotations

from typing import Any

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Column, Rows
from fusile._native.groups import Groups, rank
from fusile.frame._arguments import as_list, is_list_like, one_of
from fusile.frame._casting import ON_HOST
from fusile.frame._conversion import inferred, objects
from fusile.frame._distinct import by_count
from fusile.frame._dtypes import is_categorical, is_numeric
from fusile.frame._grouped import Grouped
from fusile.frame._index import Index
from fusile.frame._keys import Grouping, Key, as_key
from fusile.frame._reductions import OF_OBJECTS, reduced_objects, summable


class GroupReductions(Grouped):
    def _reduce(self, name: str, numeric_only: bool = False, **options: Any) -> Any:
        def reduce(block: Column) -> Column:
            block = inferred(block) if len(block) or block.kind != "object" else Column(fl.zeros(0))
            if name == "sum" and block.kind == "text":
                return self._joined_words(block, **options)
            if name in OF_OBJECTS and block.kind in ON_HOST:
                parts = self._lists(block)
                return objects([reduced_objects(x, name, options["skipna"]) for x in parts])
            if name == "sum" and options["skipna"]:
                block = summable(block)
            if name in ("any", "all") and block.kind == "nullable" and not options["skipna"]:
                known = self._groups.reduce(block, name)
                has_gaps = self._groups.reduce(Column(block.is_missing()), "any").values
                return known.keep_where((known.values == (name == "any")) | ~has_gaps)
            return self._groups.reduce(block, name, **options)

        return self._reduced(reduce, numeric_only)

    def _joined_words(self, text: Column, skipna: bool, min_count: int) -> Column:
        parts = self._lists(text)
        words = Column.from_words(["".join(x for x in own if x == x) for own in parts])
        least = min_count if skipna else fl.maximum(self._groups.sizes(), min_count)
        return words.keep_where(self._groups.reduce(text, "count").values >= least)

    def _pick(self, name: str, numeric_only: bool, min_count: int, skipna: bool) -> Any:
        """A reduction that gives one of the values."""

        def pick(block: Column) -> Column:
            if name in ("first", "last"):
                groups, order = self._grouping.in_time_order
                picked = groups.reduce(block if order is None else block.take(order), name, skipna)
            else:
                picked = self._groups.reduce(inferred(block), name, skipna)
            if is_numeric(block) and not is_numeric(picked):  # Booleans, and an empty group.
                picked = Column(picked.numbers())
            if min_count <= 1:
                return picked
            is_enough = self._groups.reduce(block, "count").values >= min_count
            return picked if is_enough.all() else picked.keep_where(is_enough)

        return self._reduced(pick, numeric_only)

    def size(self) -> Any:
        """How many rows each group has."""
        name = self._whole.name if self._whole.ndim == 1 else None
        sizes = self._counts(self._groups)
        return self._finished(
            self._series(sizes, self._grouping.index, name if self._as_index else "size")
        )

    def _counts(self, groups: Groups) -> Column:
        """The sizes of some groups, which are nullable if a series of values is."""
        nullable = self._whole.ndim == 1 and self._whole._column.kind == "nullable"
        return Column(groups.sizes(), nullable=nullable)

    def count(self) -> Any:
        """How many values are not missing."""
        return self._reduce("count")

    def nunique(self, dropna: bool = True) -> Any:
        """How many distinct values there are."""
        return self._reduced(lambda x: self._groups.reduce(as_key(x), "nunique", dropna))

    def sum(self, numeric_only: bool = False, min_count: int = 0, skipna: bool = True) -> Any:
        """The sum, which is missing with fewer than `min_count` values."""
        return self._reduce("sum", numeric_only, skipna=skipna, min_count=max(min_count, 0))

    def prod(self, numeric_only: bool = False, min_count: int = 0, skipna: bool = True) -> Any:
        """The product, which is missing with fewer than `min_count` values."""
        return self._reduce("prod", numeric_only, skipna=skipna, min_count=max(min_count, 0))

    def mean(self, numeric_only: bool = False, skipna: bool = True) -> Any:
        """The mean."""
        return self._reduce("mean", numeric_only, skipna=skipna)

    def median(self, numeric_only: bool = False, skipna: bool = True) -> Any:
        """The median."""
        return self._reduce("median", numeric_only, skipna=skipna)

    def var(self, ddof: float = 1, *, numeric_only: bool = False, skipna: bool = True) -> Any:
        """The variance."""
        return self._reduce("var", numeric_only, skipna=skipna, ddof=ddof)

    def std(self, ddof: float = 1, *, numeric_only: bool = False, skipna: bool = True) -> Any:
        """The standard deviation."""
        return self._reduce("std", numeric_only, skipna=skipna, ddof=ddof)

    def sem(self, ddof: float = 1, numeric_only: bool = False, skipna: bool = True) -> Any:
        """The standard error of the mean."""
        return self._reduce("sem", numeric_only, skipna=skipna, ddof=ddof)

    def skew(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        """The skewness, corrected for bias."""
        return self._reduce("skew", numeric_only, skipna=skipna)

    def kurt(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        """The excess kurtosis, corrected for bias."""
        return self._reduce("kurt", numeric_only, skipna=skipna)

    def min(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        """The least value."""
        return self._pick("min", numeric_only, min_count, skipna)

    def max(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        """The greatest value."""
        return self._pick("max", numeric_only, min_count, skipna)

    def first(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        """The first value that is not missing."""
        return self._pick("first", numeric_only, min_count, skipna)

    def last(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        """The last value that is not missing."""
        return self._pick("last", numeric_only, min_count, skipna)

    def any(self, skipna: bool = True) -> Any:
        """Whether any value is true."""
        return self._reduce("any", skipna=skipna)

    def all(self, skipna: bool = True) -> Any:
        """Whether every value is true."""
        return self._reduce("all", skipna=skipna)

    def idxmin(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        """The label of the first row with the least value."""
        return self._labels_of("min", skipna, numeric_only)

    def idxmax(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        """The label of the first row with the greatest value."""
        return self._labels_of("max", skipna, numeric_only)

    def _labels_of(self, extreme: str, skipna: bool, numeric_only: bool) -> Any:
        def labels(block: Column) -> Column:
            if not skipna and block.is_missing().any():
                raise ValueError(f"idx{extreme} with skipna=False encountered an NA value")
            rows = self._groups.reduce(block, f"arg{extreme}").values
            if (rows < 0).any():
                raise ValueError(
                    f"idx{extreme} encountered a group with no values, or all NA values"
                )
            index: Index = self._source._index
            return index._take(Rows(rows.ravel()))._as_column().reshape(rows.shape)

        return self._reduced(labels, numeric_only)

    def quantile(
        self, q: Any = 0.5, interpolation: str = "linear", numeric_only: bool = False
    ) -> Any:
        """The quantile at `q`, or with a list of them a row for each."""
        if not is_list_like(q):
            return self._reduced(lambda x: self._groups.quantile(x, q, interpolation), numeric_only)
        shares = [float(share) for share in as_list(q)]
        indexed = self._over(self._numeric(numeric_only), _as_index=True)
        each = [indexed.quantile(x, interpolation) for x in shares]
        return self._finished(self._interleaved(each, Index(shares)), more_levels=1)

    def _interleaved(self, parts: list[Any], labels: Index) -> Any:
        """For each group, its row from each of `parts`, under `labels`."""
        groups, which = fl.divmod(fl.arange(len(self) * len(parts)), max(len(parts), 1))
        rows = ff.concat(parts, ignore_index=True)._take(Rows(which * len(self) + groups))
        return self._under_keys(rows._relabelled(labels._take(Rows(which))), groups)

    def _table(self, columns: dict[str, Any]) -> Any:
        """Several results side by side, under each column's label if there are several columns."""
        table = ff.concat(list(columns.values()), axis=1, keys=list(columns))
        if self._values.ndim == 2:
            count = table.shape[1] // len(columns)
            order = np.arange(table.shape[1]).reshape(len(columns), count).T.ravel()
            table = table.iloc[:, order]
            table.columns = table.columns.reorder_levels([*range(1, table.columns.nlevels), 0])
        return self._finished(table)

    def describe(self, percentiles: Any = None) -> Any:
        """The count, mean, deviation, extremes and quartiles of each numeric column."""
        if not any(map(is_numeric, self._values._blocks)):
            each = self.apply(lambda x: x.describe().unstack() if x.ndim == 2 else x.describe())
            return each.unstack(sort=False) if each.ndim == 1 else each
        own = self._over(self._numeric(True).astype(float), _as_index=True)
        shares = [0.25, 0.5, 0.75] if percentiles is None else sorted(as_list(percentiles))
        columns = {
            "count": own.count().astype(float),
            "mean": own.mean(),
            "std": own.std(),
            "min": own.min(),
        }
        columns |= {f"{share * 100:g}%": own.quantile(share) for share in shares}
        return self._table(columns | {"max": own.max()})

    def ohlc(self) -> Any:
        """The first, greatest, least and last values."""
        own = self._over(self._values, _as_index=True)
        return self._table(
            {"open": own.first(), "high": own.max(), "low": own.min(), "close": own.last()}
        )

    def corr(
        self, other: Any = None, *, method: str = "pearson", numeric_only: bool = False
    ) -> Any:
        """The correlation with another series, or else that of each pair of columns."""
        one_of("method", method, "pearson", "spearman")
        return self._comoments(other, None, method == "spearman", numeric_only)

    def cov(self, other: Any = None, *, ddof: float = 1, numeric_only: bool = False) -> Any:
        """The covariance with another series, or else that of each pair of columns."""
        return self._comoments(other, ddof, False, numeric_only)

    def _comoments(self, other: Any, ddof: float | None, ranked: bool, numeric_only: bool) -> Any:
        def comoment(x: Column, y: Column) -> Column:
            if ranked:
                both = ~(x.is_missing() | y.is_missing())
                x, y = (
                    rank(z.keep_where(both), self._groups, "average", True, "keep", False)
                    for z in (x, y)
                )
            return self._groups.comoment(x, y, ddof)

        values = self._numeric(numeric_only)
        if (values.ndim == 1) != isinstance(other, ff.Series):
            raise TypeError(
                "a grouped series is compared with another series, and a frame with itself"
            )
        if values.ndim == 1:
            aligned = other if other._index.equals(values._index) else other.reindex(values._index)
            return self._reduced(lambda x: comoment(x, aligned._column))
        columns = values._columns()
        rows = [
            values._like([comoment(x, y) for y in columns], self._grouping.index) for x in columns
        ]
        return self._finished(self._interleaved(rows, values._labels))

    def value_counts(
        self,
        subset: Any = None,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        dropna: bool = True,
    ) -> Any:
        """How often each value, or row of values, occurs in each group."""
        values = self._values if subset is None else self._source[as_list(subset)]
        names = [values.name] if values.ndim == 1 else list(values._labels)
        keys = [Key(*pair) for pair in zip(values._columns(), names, strict=True)]
        ids = self._groups.ids()
        counted = ids >= 0
        for key in keys if dropna else ():
            counted &= ~key.column.is_missing()
        rows = Rows.from_mask(counted)
        owners = Column(ids)
        if any(is_categorical(key.column) for key in keys):  # Every group has every category.
            owners = Column.from_codes(ids, Column(fl.arange(len(self))), False)
        keys = [Key(x.column.take(rows), x.name) for x in (Key(owners, None), *keys)]
        pairs = Grouping(keys, sort=False, dropna=False, observed=False)
        counts = self._series(self._counts(pairs.groups), pairs.index, "count")
        counts = by_count(counts, ascending) if sort else counts
        if self._grouping.sort:
            counts = counts._take(Rows(fl.argsort(counts._index._levels[0].values)))
        if normalize:
            counts = (counts / counts.groupby(level=0).transform("sum")).fillna(0.0)
            counts.name = "proportion"
        result = self._under_keys(counts.droplevel(0), counts._index._levels[0].values)
        return result if self._as_index else result.reset_index()

    @property
    def is_monotonic_increasing(self) -> Any:
        """Whether no value of a group is missing, or less than the one before it."""
        return self._is_sorted("lt")

    @property
    def is_monotonic_decreasing(self) -> Any:
        """Whether no value of a group is missing, or greater than the one before it."""
        return self._is_sorted("gt")

    def _is_sorted(self, breaking: str) -> Any:
        values = self._values
        breaks = getattr(values, breaking)(self.shift()).fillna(False) | values.isna()
        return self._over(~breaks).all()

    def unique(self) -> Any:
        """The distinct values of each group, as an array on the host."""
        found = [np.asarray(part.unique()) for _, part in self._parts(self._values)]
        return self._series(objects(found), self._grouping.index, self._values.name)

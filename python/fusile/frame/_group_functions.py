"""The methods of groups that take functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import fusile as fl
from fusile import frame as ff
from fusile._native.columns import Rows, truth
from fusile.frame._arguments import is_list_like, warn
from fusile.frame._conversion import column_from
from fusile.frame._group_reductions import GroupReductions
from fusile.frame._group_rows import GroupRows
from fusile.frame._index import Index
from fusile.frame._tracing import ALONG_ROWS, REDUCTIONS, traced

# With more groups than this, calling a function for each is slow enough to mention.
_MANY_GROUPS = 100

_BUILT_IN = {len: "size"}


class NamedAgg(NamedTuple):
    """A column, and how to aggregate it."""

    column: Any
    aggfunc: Any


def _names_of(functions: list[Any]) -> list[Any]:
    """A label for each function. Several lambdas are numbered."""
    names = [x[0] if isinstance(x, tuple) else getattr(x, "__name__", x) for x in functions]
    lambdas = iter(range(len(names)))
    if len(names) > 1:
        names = [f"<lambda_{next(lambdas)}>" if name == "<lambda>" else name for name in names]
    return names


class GroupFunctions(GroupReductions, GroupRows):
    def agg(self, func: Any = None, *args: Any, **kwargs: Any) -> Any:
        """One value for each group: by a method's name or a function, a list of those, a
        dictionary of them by column, or as `name=(column, function)`."""
        values = self._values
        if isinstance(func, str):
            return self._method(func)(*args, **kwargs)
        if func is None:
            if not kwargs or (values.ndim == 2 and not all(map(_is_pair, kwargs.values()))):
                raise TypeError("Must provide 'func' or tuples of '(column, aggfunc)'")
            pairs = [_as_pair(x) if values.ndim == 2 else (None, x) for x in kwargs.values()]
            return self._side_by_side(pairs, Index(list(kwargs)))
        if values.ndim == 1 and callable(func):
            return self._finished(self._aggregate(values, func, args, kwargs))
        if values.ndim == 1 and isinstance(func, dict):
            raise ValueError("nested renamer is not supported; name results as agg(name=function)")
        if isinstance(func, dict):
            wanted = list(func.items())
        else:
            wanted = [(label, func) for label in ([None] if values.ndim == 1 else values._labels)]
        pairs, labels = [], []
        for column, functions in wanted:
            functions = list(functions) if is_list_like(functions) else [functions]
            pairs += [(column, x[1] if isinstance(x, tuple) else x) for x in functions]
            labels += [(column, name) for name in _names_of(functions)]
        if values.ndim == 2 and any(is_list_like(functions) for _, functions in wanted):
            return self._side_by_side(pairs, ff.MultiIndex.from_tuples(labels), args, kwargs)
        index = Index([label[values.ndim == 1] for label in labels])
        return self._side_by_side(
            pairs, index if values.ndim == 1 else index.rename(values._labels.name), args, kwargs
        )

    aggregate = agg

    def _method(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(type(self), name):
            raise AttributeError(
                f"{name!r} is not a valid function for {type(self).__name__!r} object"
            )
        return getattr(self, name)

    def _side_by_side(
        self, pairs: list[Any], labels: Index, args: Any = (), kwargs: Any = None
    ) -> Any:
        """A column for each pair of a column's label and a function."""
        chosen: dict[Any, Any] = {}
        columns = []
        for label, function in pairs:
            if label not in chosen:
                chosen[label] = self._values if self._values.ndim == 1 else self._source[label]
            columns.append(self._aggregate(chosen[label], function, args, kwargs or {})._column)
        return self._finished(ff.DataFrame._new(columns, self._grouping.index, labels))

    def _aggregate(self, series: Any, function: Any, args: Any, kwargs: Any) -> Any:
        """One function of one series, under the labels of the groups."""
        own = self._over(series, _as_index=True)
        function = _BUILT_IN.get(function, function)
        if isinstance(function, str):
            result = own._method(function)(*args, **kwargs)
            if function not in REDUCTIONS | {"unique"} or len(result) != len(self):
                raise ValueError(f"{function!r} does not give one value for each group")
            return result
        if _takes_lists(function) and not args and not kwargs:
            results = [function(items) for items in self._lists(series._column)]
            return self._series(column_from(results), self._grouping.index, series.name)
        if (found := traced(own, function, args, kwargs)) is not None and found.is_reduced:
            return found.held.rename(series.name)
        results = own._call_each(function, args, kwargs)
        results = [_as_cell(x) for x in results]
        return self._series(column_from(results), self._grouping.index, series.name)

    def _call_each(
        self, function: Callable[..., Any], args: Any, kwargs: Any, values: Any = None
    ) -> list[Any]:
        if len(self) > _MANY_GROUPS:
            warn(
                f"{getattr(function, '__name__', 'the function')} is called for each of "
                f"{len(self)} groups, which is slow. One that uses only arithmetic and methods "
                "such as mean, shift and rolling runs for all groups at once",
                RuntimeWarning,
            )
        results = []
        for label, part in self._parts(self._values if values is None else values):
            part.__dict__["name"] = label
            results.append(function(part, *args, **kwargs))
        return results

    def transform(self, func: Any, *args: Any, **kwargs: Any) -> Any:
        """A value for each row, from a method's name or from a function of each group."""
        values, func = self._values, _BUILT_IN.get(func, func)
        own = self._over(self._selected, _as_index=True)
        if isinstance(func, str):
            if func not in REDUCTIONS | ALONG_ROWS | {"cumcount", "ngroup"}:
                raise ValueError(f"{func!r} is not a valid function name for transform(name)")
            result = getattr(own, func)(*args, **kwargs)
            return self._spread(result) if func in REDUCTIONS else result
        if (
            found := traced(own, func, args, kwargs)
        ) is not None and found.held.ndim == values.ndim:
            result = self._in_groups(found.of_rows())
            return result.rename(values.name) if values.ndim == 1 else result
        if values.ndim == 2:
            parts = [self._over(values.iloc[:, at]) for at in range(values.shape[1])]
            return values._like([x.transform(func, *args, **kwargs)._column for x in parts])

        def column(part: Any) -> Any:
            result = func(part, *args, **kwargs)
            return ff.Series(
                result._column if isinstance(result, ff.Series) else result, part.index
            )

        parts = self._call_each(column, (), {})
        return self._in_row_order(ff.concat(parts).rename(values.name)) if parts else values.copy()

    def _in_row_order(self, arranged: Any, keeps_ungrouped: bool = True) -> Any:
        """From the rows of each group in turn to the source's."""
        places = fl.full(len(self._source), -1)
        places[self._grouping.order.positions] = fl.arange(len(arranged))
        if not keeps_ungrouped:
            return arranged._take(Rows(places[places >= 0]))
        rows = Rows.maybe_with_gaps(places)
        return arranged._like([block.take(rows) for block in arranged._blocks], self._source._index)

    def apply(self, func: Any, *args: Any, include_groups: bool = False, **kwargs: Any) -> Any:
        """`func` of each group, without its keys, and the results put together."""
        if include_groups:
            raise ValueError("include_groups=True is no longer allowed")
        if isinstance(func, str):
            return self._method(func)(*args, **kwargs)
        values = self._values
        if func is len or (values.ndim == 1 and _takes_lists(func)):
            return self.size() if func is len else self.agg(func, *args, **kwargs)
        name = values.name if values.ndim == 1 else None
        if (found := traced(self, func, args, kwargs)) is not None:
            result = found.held
            if found.is_reduced:
                return self._finished(result.rename(name) if result.ndim == 1 else result)
            # Rows in no group would have turned integers into floats.
            has_gaps = self._grouping.of_rows.has_gaps
            keeps_dtypes = not has_gaps or all(block.may_be_missing for block in values._blocks)
            if keeps_dtypes and (len(self) > 1 or result.ndim == values.ndim):
                return self._labelled_rows(result._take(self._grouping.order))
        results = self._call_each(func, args, kwargs)
        if not results:
            return self._finished(values.iloc[:0]._relabelled(self._grouping.index))
        if not any(isinstance(x, ff.Series | ff.DataFrame) for x in results):
            return self._finished(self._series(column_from(results), self._grouping.index, name))
        return self._put_together(results)

    def _labelled_rows(self, arranged: Any) -> Any:
        """A result of `apply` that has the rows of each group in turn."""
        if not self._group_keys:
            return self._in_row_order(arranged, keeps_ungrouped=False)
        return self._under_group_keys(arranged, self._groups.ids()[self._grouping.order.positions])

    def _put_together(self, results: list[Any]) -> Any:
        groups = np.array([at for at, x in enumerate(results) if x is not None], np.int64)
        results = [x for x in results if x is not None]
        first = results[0]
        if first.ndim < self._values.ndim and all(x.index.equals(first.index) for x in results):
            table = ff.concat(results, axis=1, ignore_index=True).T
            table = table._relabelled(self._grouping.index._take(Rows(groups)))
            names = Counter(x.name for x in results)
            label = first.name if len(names) == 1 and first.index.name is None else first.index.name
            return self._finished(
                table.rename_axis(columns=label) if first.index.nlevels == 1 else table
            )
        rows = ff.concat(results)
        if self._values.ndim == rows.ndim == 1:
            rows = rows.rename(self._values.name)
        if rows._index.equals(self._source._index._take(self._grouping.order)):
            return self._labelled_rows(rows)
        return self._under_group_keys(
            rows, fl.asarray(np.repeat(groups, [len(x) for x in results]))
        )

    def filter(
        self, func: Callable[..., Any], dropna: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        """The rows of the groups for which `func` is true."""
        found = traced(self._over(self._whole), func, args, kwargs)
        if (
            found is not None
            and found.is_reduced
            and found.held.ndim == 1
            and found.held.dtype.kind == "b"
        ):
            passes = truth(found.held._column)
        else:
            passes = fl.asarray(
                [bool(x) for x in self._call_each(func, args, kwargs, self._whole)], bool
            )
        kept = fl.append(passes, False)[self._groups.ids()]
        if not dropna:
            return self._whole.where(self._series(kept, self._source._index))
        return self._whole._take(Rows.from_mask(kept))


def _takes_lists(function: Any) -> bool:
    """Whether it makes the same of a list as of a series, as `", ".join` does."""
    is_join = isinstance(getattr(function, "__self__", None), str) and function.__name__ == "join"
    return is_join or any(function is known for known in (list, set, frozenset, tuple, sorted))


def _is_pair(value: Any) -> bool:
    return hasattr(value, "aggfunc") or (isinstance(value, tuple) and len(value) == 2)


def _as_pair(value: Any) -> Any:
    return (value.column, value.aggfunc) if hasattr(value, "aggfunc") else value


def _as_cell(result: Any) -> Any:
    """What a function gave for one group. A series, as from `mode`, is its value or its values."""
    if isinstance(result, ff.DataFrame):
        raise ValueError("Must produce aggregated value, not a DataFrame; use apply")
    if not isinstance(result, ff.Series):
        return result
    return result.iloc[0] if len(result) == 1 else result.to_numpy()

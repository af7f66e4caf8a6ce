"""`ewm`: its arguments."""

from __future__ import annotations

import math
from typing import Any

from fusile._native.groups import Decay
from fusile.frame._conversion import column_from
from fusile.frame._time_bins import ticks_in
from fusile.frame._windows import Window, checked_least


class ExponentialWindow(Window):
    """Weights that decay with each later row, or with the `times` of the rows."""

    def __init__(
        self,
        values: Any,
        com: float | None = None,
        span: float | None = None,
        halflife: Any = None,
        alpha: float | None = None,
        min_periods: int | None = 0,
        adjust: bool = True,
        ignore_na: bool = False,
        times: Any = None,
    ) -> None:
        super().__init__(values)
        if times is not None:
            times, halflife = _in_halflives(times, halflife, len(values)), 1
        if sum(x is not None for x in (com, span, halflife, alpha)) != 1:
            raise ValueError("Must pass exactly one of com, span, halflife and alpha")
        if com is not None and com >= 0:
            alpha = 1 / (1 + com)
        elif span is not None and span >= 1:
            alpha = 2 / (1 + span)
        elif halflife is not None and halflife > 0:
            alpha = -math.expm1(math.log(0.5) / halflife)
        if alpha is None or not 0 < alpha <= 1:
            raise ValueError("ewm needs com >= 0, span >= 1, halflife > 0 or 0 < alpha <= 1")
        self._options = (
            alpha,
            bool(adjust),
            bool(ignore_na),
            checked_least(min_periods or 0),
            times,
        )

    @property
    def _decay(self) -> Decay:
        return Decay(*self._options, self._groups)

    def _statistic(self, name: str, numeric_only: bool, bias: bool = False) -> Any:
        return self._each(lambda x: self._decay.statistic(x, name, bias), numeric_only)

    def mean(self, numeric_only: bool = False) -> Any:
        """The weighted mean so far."""
        return self._statistic("mean", numeric_only)

    def sum(self, numeric_only: bool = False) -> Any:
        """The weighted sum so far."""
        if not self._options[1]:
            raise NotImplementedError("sum is not implemented with adjust=False")
        return self._statistic("sum", numeric_only)

    def var(self, bias: bool = False, numeric_only: bool = False) -> Any:
        """The weighted variance so far."""
        return self._statistic("var", numeric_only, bias)

    def std(self, bias: bool = False, numeric_only: bool = False) -> Any:
        """The weighted standard deviation so far."""
        return self._statistic("std", numeric_only, bias)

    def cov(self, other: Any = None, pairwise: bool | None = None, bias: bool = False) -> Any:
        """The weighted covariance so far with `other`, or that of each pair of columns."""
        return self._paired(other, pairwise, lambda x, y: self._decay.comoment(x, y, bias))

    def corr(self, other: Any = None, pairwise: bool | None = None) -> Any:
        """The weighted correlation so far with `other`, or that of each pair of columns."""
        return self._paired(other, pairwise, lambda x, y: self._decay.comoment(x, y, None))


def _in_halflives(times: Any, halflife: Any, rows: int) -> Any:
    column = column_from(times)
    if column.kind != "timestamp" or len(column) != rows or column.is_missing().any():
        raise ValueError(f"times must be {rows} timestamps, none of them missing")
    if halflife is None or isinstance(halflife, int | float):
        raise ValueError("with times, halflife must be a span of time, such as '3D'")
    return (column.values - column.values[:1]) / ticks_in(halflife, str(column.unit))

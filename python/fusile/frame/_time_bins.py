"""The arguments of `resample` and `Grouper`, in a column's own ticks."""

from __future__ import annotations

from typing import Any

import numpy as np

import fusile as fl
from fusile._native.columns import Column
from fusile._native.groups import Groups, time_bins
from fusile.frame._arguments import one_of
from fusile.frame._casting import fitted
from fusile.frame._frequencies import NANOS, Frequency

_ORIGINS = ("start_day", "start", "end", "end_day")


def ticks_in(span: Any, unit: str) -> int:
    """How many ticks of `unit` make a fixed span of time, such as "90min"."""
    try:
        nanos = Frequency.parse(span).nanos
    except ValueError:
        given = fitted(span, Column.durations(np.zeros(0, np.int64), "ns"))
        if given.kind != "duration":
            raise
        nanos = int(given.values[0]) * NANOS[str(given.unit)]
    if nanos is None:
        raise ValueError(f"{span!r} is a non-fixed frequency; give days or less, such as '30D'")
    if nanos % NANOS[unit]:
        raise ValueError(f"{span!r} is finer than the times, which are in {unit}; use as_unit")
    return nanos // NANOS[unit]


def step_among(labels: Column, freq: str) -> str | None:
    """The frequency of some labels of bins of `freq`, if they are evenly spaced among those."""
    if not len(labels) or labels.kind not in ("timestamp", "duration") or labels.is_missing().any():
        return None
    step = Frequency.parse(freq)
    if len(labels) == 1:
        return freq
    if step.nanos is None or (step.unit == "D" and labels.zone is not None):
        places = TimeBins(freq, None, None, "start", None).apply(labels)[0].ids()
        size = 1
    else:
        places, size = labels.values, ticks_in(freq, str(labels.unit))
    gaps = fl.diff(places)
    least, greatest = fl.stack([gaps.min(), gaps.max()]).tolist()
    return step.times(least // size) if least == greatest and least % size == 0 else None


class TimeBins:
    """Regular bins of time."""

    def __init__(
        self, rule: Any, closed: str | None, label: str | None, origin: Any, offset: Any
    ) -> None:
        one_of("closed", closed, None, "left", "right")
        one_of("label", label, None, "left", "right")
        self._step, self._origin, self._offset = Frequency.parse(rule), origin, offset
        self.name = self._step.name
        looks_back = self._step.unit.endswith(("E", "W")) or str(origin) in ("end", "end_day")
        self._sides = [looks_back if side is None else side == "right" for side in (closed, label)]

    def apply(self, times: Column, within: Groups | None = None) -> tuple[Groups, Column, Any]:
        """The rows in each bin, its label, and which of the groups it is `within`."""
        step = self._step
        # Where clocks change, days differ in length.
        if (
            step.nanos is None
            or (step.unit == "D" and times.zone is not None)
            or times.unit is None
        ):
            period = (step.unit or "D", step.count, step.months, step.anchor)
            return time_bins(times, within, period, ("start_day", 0), *self._sides)
        shift = 0 if self._offset is None else ticks_in(self._offset, times.unit)
        origin = self._origin
        if times.kind == "duration":
            origin = "start"
        elif str(origin) not in _ORIGINS:
            at = fitted("1970-01-01" if str(origin) == "epoch" else origin, times)
            if at.kind != "timestamp" or (at.zone is None) != (times.zone is None):
                raise ValueError(
                    f"the origin must be a time in the zone of the others, not {origin!r}"
                )
            origin, shift = "epoch", shift + int(at.cast_like(times).values[0])
        period = ("tick", ticks_in(step.name, times.unit), 0, 0)
        return time_bins(times, within, period, (origin, shift), *self._sides)

"""pandas' names for steps in time, such as `15min`, `W-MON` and `QE`."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

import fusile as fl
from fusile._native import tables as native
from fusile.frame._scalars import unbox_time

DAY = 86_400 * 10**9
NANOS = {
    "D": DAY,
    "h": 3600 * 10**9,
    "min": 60 * 10**9,
    "s": 10**9,
    "ms": 10**6,
    "us": 1000,
    "ns": 1,
}

_LONGEST = 100
_WEEKDAYS = "MON TUE WED THU FRI SAT SUN".split()
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
_RENAMED = {"M": "ME", "Q": "QE", "Y": "YE", "A": "YE", "H": "h", "T": "min", "S": "s", "L": "ms"}
_FIXED = re.compile(r"\s*(\d+\.?\d*)?\s*(min|ms|us|ns|[Ddhs])")
_ANCHORED = re.compile(r"(\d*)(B|W|[MQY][SE])(?:-([A-Z]{3}))?")


@dataclass(frozen=True)
class Frequency:
    """A fixed length of time, or `count` steps among the days that `unit` and `anchor` pick."""

    name: str
    nanos: int | None = None
    count: int = 1
    # "D" for every day, "B", "W", or one such as "MS" or "QE". It is empty for hours and less.
    unit: str = ""
    # A weekday from Monday, or a month from January, counted from 0.
    anchor: int = 0

    @staticmethod
    def parse(freq: Any) -> Frequency:
        """The frequency with this name, that of pandas' offset, or that of a duration."""
        if isinstance(freq, datetime.timedelta | np.timedelta64):
            return Frequency._fixed(int(unbox_time(freq).astype("m8[ns]").view(np.int64)), "h")
        text = str(getattr(freq, "freqstr", freq))
        if len(text) > _LONGEST:
            raise ValueError(
                f"Invalid frequency: it can have {_LONGEST} characters, not {len(text)}"
            )
        sign, body = (-1, text[1:]) if text.startswith("-") else (1, text)
        if body and not _FIXED.sub("", body):
            parts = _FIXED.findall(body)
            lengths = (Fraction(size or 1) * NANOS[x.replace("d", "D")] for size, x in parts)
            return Frequency._fixed(sign * round(sum(lengths)), parts[-1][1].replace("d", "D"))
        if found := _ANCHORED.fullmatch(body):
            return Frequency._anchored(sign * int(found[1] or 1), found[2], found[3])
        hint = _RENAMED.get(body.lstrip("0123456789"))
        raise ValueError(
            f"Invalid frequency: {text}; "
            + (
                f"use {hint!r}"
                if hint
                else "use a multiple of ns, us, ms, s, min, h, D, B, W, MS, ME, QS, QE, YS or YE"
            )
        )

    @staticmethod
    def _fixed(nanos: int, largest: str) -> Frequency:
        units = (x for x, size in NANOS.items() if size <= NANOS[largest] and nanos % size == 0)
        unit = next(units)
        count = nanos // NANOS[unit]
        return Frequency(_counted(count, unit), nanos, count, "D" if unit == "D" else "")

    @staticmethod
    def _anchored(count: int, unit: str, anchor: str | None) -> Frequency:
        choices = {"W": _WEEKDAYS, "Q": _MONTHS, "Y": _MONTHS}.get(unit[0], [])
        if anchor is None and choices:
            anchor = choices[0 if unit.endswith("S") else -1]
        if anchor is None:
            return Frequency(_counted(count, unit), None, count, unit)
        if anchor not in choices:
            raise ValueError(f"Invalid frequency: {unit}-{anchor}")
        return Frequency(
            _counted(count, f"{unit}-{anchor}"), None, count, unit, choices.index(anchor)
        )

    def times(self, factor: int) -> str:
        """The name of a step that is so many times as long."""
        return _counted(self.count * factor, self.name.lstrip("-0123456789"))

    @property
    def months(self) -> int:
        """The months between two of its days, or 0 if they are not picked by the month."""
        return {"M": 1, "Q": 3, "Y": 12}.get(self.unit[:1], 0)

    def days(self, numbers: fl.ndarray) -> Any:
        """The days since 1970 of its days with these numbers, which count on from around then."""
        if self.unit == "B":
            return numbers // 5 * 7 + numbers % 5 - 3
        if not self.months:
            return numbers * 7 + self.anchor - 3 if self.unit == "W" else numbers
        is_end = self.unit.endswith("E")
        return native.days_of(
            1970, numbers * self.months + self.anchor + 1 + is_end, int(not is_end)
        )

    def number_from(self, day: int) -> int:
        """The number of the first of its days that is not before `day`."""
        if self.unit == "B":
            return (day + 3) // 7 * 5 + min((day + 3) % 7, 5)
        if not self.months:
            return -((self.anchor - 3 - day) // 7) if self.unit == "W" else day
        is_start = self.unit.endswith("S")
        month = int(np.datetime64(day - is_start, "D").astype("M8[M]").view(np.int64)) + is_start
        return -((self.anchor - month) // self.months)


def _counted(count: int, unit: str) -> str:
    return unit if count == 1 else f"{count}{unit}"

"""Single values. Times are pandas' scalars where it is installed, and otherwise NumPy's."""

import datetime
import functools
import importlib
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

_PANDAS_SCALARS = "DateOffset Interval NA NaT Period Timedelta Timestamp offsets tseries".split()


@functools.cache
def optional_pandas() -> Any:
    """The pandas module, or None. Only its scalar types are used."""
    try:
        return importlib.import_module("pandas")
    except ImportError:
        return None


def is_missing(value: Any) -> bool:
    """Whether one value is None, NaN, NaT or NA."""
    if value is None:
        return True
    if isinstance(value, float | complex | np.inexact | np.datetime64 | np.timedelta64):
        return bool(value != value)
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NaT or value is pandas.NA)


def not_available() -> Any:
    """The missing value of a nullable column."""
    pandas = optional_pandas()
    return None if pandas is None else pandas.NA


def box_times(times: "np.ndarray[Any, Any]", zone: str | None) -> list[Any]:
    """Each of NumPy's timestamps or durations as a scalar. Timestamps with a zone are in UTC."""
    pandas = optional_pandas()
    if pandas is None:
        return list(times)
    is_one = len(times) == 1
    box = pandas.Timestamp if times.dtype.kind == "M" else pandas.Timedelta
    boxed = box(times[0]) if is_one else pandas.Index(times)
    boxed = boxed if zone is None else boxed.tz_localize("UTC").tz_convert(zone)
    return [boxed] if is_one else list(boxed)


def unbox_time(value: Any) -> Any:
    """NumPy's form of a timestamp, in UTC if it has a zone, or of a duration."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value
    if hasattr(value, "asm8"):
        return value.asm8
    if isinstance(value, datetime.timedelta):
        return np.timedelta64(value)
    if getattr(value, "tzinfo", None) is not None:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(value)


def zone_of(value: Any) -> str | None:
    """The name of a timestamp's time zone."""
    zone = getattr(value, "tzinfo", None)
    return None if zone is None else zone_name(zone)


def zone_name(zone: Any) -> str:
    """The name of a time zone of `zoneinfo`, `datetime`, pytz or dateutil."""
    if not isinstance(zone, datetime.tzinfo):
        return str(zone).removeprefix("dateutil/")
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if (offset := zone.utcoffset(None)) is not None:
        return str(datetime.timezone(offset))
    return str(getattr(zone, "_filename", zone)).rpartition("zoneinfo/")[2]


@dataclass(frozen=True, order=True)
class _Interval:
    """A bin, where pandas is not installed."""

    left: Any
    right: Any
    closed: str = "right"

    @property
    def mid(self) -> Any:
        return self.left + (self.right - self.left) / 2

    def __repr__(self) -> str:
        opening, closing = "(]" if self.closed == "right" else "[)"
        return f"{opening}{self.left}, {self.right}{closing}"


def interval(left: Any, right: Any, closed: str) -> Any:
    """The label of a bin."""
    pandas = optional_pandas()
    return (_Interval if pandas is None else pandas.Interval)(left, right, closed)


def pandas_scalar(name: str) -> Any:
    """One of pandas' single values, or their types, which `fusile.frame` offers as its own."""
    if name not in _PANDAS_SCALARS:
        raise AttributeError(f"module 'fusile.frame' has no attribute {name!r}")
    if optional_pandas() is None:
        raise AttributeError(f"{name} is pandas' own: install pandas, or use NumPy's scalars")
    return getattr(optional_pandas(), name)

"""Text that names a stretch of time, as "Nov 2020" names all of a month."""

import functools
import re
from typing import Any

import numpy as np

from fusile import frame as ff
from fusile._native.columns import Column

_ISO = re.compile(r"\d{4}(-\d\d(-\d\d([ T]\d\d(:\d\d(:\d\d)?)?)?)?)?")
_TO_THE_SECOND = re.compile(r"[^:]*:\d\d(:\d\d)?\s*([ap]m)?", re.IGNORECASE)
_FIELDS = re.compile(r"\d+(?:st|nd|rd|th)?|[^\W\d]+", re.IGNORECASE)
_UNITS = ("w.*|d.*", "Dhms"), ("h.*", "hms"), ("m|min.*", "ms"), ("s.*", "s")


def _finest_field(text: str) -> str | None:
    """The unit of the last field that a date spells out, unless it has a fraction or a zone."""
    if ":" in text:
        return "ms"[text.count(":") - 1] if _TO_THE_SECOND.fullmatch(text) else None
    fields = _FIELDS.findall(text)
    if len(fields) == 1:
        return {4: "Y", 8: "D"}.get(len(fields[0]))
    return {2: "M", 3: "D"}.get(len(fields))


@functools.lru_cache(maxsize=64)
def named_date(text: str) -> Any:
    """The year, month, day, hour, minute or second that `text` names, in that unit, or None."""
    if _ISO.fullmatch(text):
        return np.datetime64(text)
    if (unit := _finest_field(text.strip())) is None:
        return None
    start = ff.to_datetime(ff.Series([text]), errors="coerce").to_numpy()[0]
    return (
        start.astype(f"M8[{unit}]") if isinstance(start, np.datetime64) and start == start else None
    )


def _named_duration(text: str) -> Any:
    """The duration in the last unit that `text` spells out, or in a finer one that holds it."""
    start = ff.to_timedelta(ff.Series([text])).to_numpy()[0]
    spelled = "s" if ":" in text else "".join(re.findall(r"[a-z]+", text.lower())[-1:])
    units = next((units for name, units in _UNITS if re.fullmatch(name, spelled)), "")
    rounded = (start.astype(f"m8[{unit}]") for unit in units)
    return next((x for x in rounded if x == start), None)


def stretch(level: Column, key: Any) -> tuple[Any, Any] | None:
    """The start of what `key` names among times or durations, and the start of what follows."""
    if not isinstance(key, str) or level.kind not in ("timestamp", "duration"):
        return None
    start = named_date(key) if level.kind == "timestamp" else _named_duration(key)
    if start is None:
        return None
    end = start + np.ones((), start.dtype.str.replace("M8", "m8"))
    first, last = (time.astype(f"{start.dtype.kind}8[s]") for time in (start, end))
    # Only text is read in the level's zone.
    return (str(first), str(last)) if level.zone else (first, last)

"""Questions about a dtype, or about that of a series, an index or an array."""

from typing import Any

import numpy as np

from fusile import frame as ff
from fusile.frame._arguments import is_list_like
from fusile.frame._category_methods import all_categories
from fusile.frame._dtypes import CategoricalDtype, dtype_name, dtype_of, empty_column

__all__ = [
    "CategoricalDtype",
    "is_bool_dtype",
    "is_datetime64_any_dtype",
    "is_datetime64_dtype",
    "is_float_dtype",
    "is_integer_dtype",
    "is_list_like",
    "is_numeric_dtype",
    "is_object_dtype",
    "is_string_dtype",
    "is_timedelta64_dtype",
    "union_categoricals",
]


def _name(values: Any) -> str:
    return dtype_name(values if isinstance(values, type) else getattr(values, "dtype", values))


def _kind(values: Any) -> str:
    name = _name(values)
    try:
        return np.dtype(name).kind
    except TypeError:
        return (
            "O"
            if name.startswith(("category", "period"))
            else str(dtype_of(empty_column(name)).kind)
        )


def is_bool_dtype(values: Any) -> bool:
    """Whether it is of booleans."""
    return _kind(values) == "b"


def is_integer_dtype(values: Any) -> bool:
    """Whether it is of integers."""
    return _kind(values) in "iu"


def is_float_dtype(values: Any) -> bool:
    """Whether it is of floats."""
    return _kind(values) == "f"


def is_numeric_dtype(values: Any) -> bool:
    """Whether it is of numbers or booleans."""
    return _kind(values) in "biufc"


def is_datetime64_any_dtype(values: Any) -> bool:
    """Whether it is of timestamps, with or without a zone."""
    return _kind(values) == "M"


def is_datetime64_dtype(values: Any) -> bool:
    """Whether it is of timestamps without a zone."""
    return _kind(values) == "M" and "," not in _name(values)


def is_timedelta64_dtype(values: Any) -> bool:
    """Whether it is of durations."""
    return _kind(values) == "m"


def is_string_dtype(values: Any) -> bool:
    """Whether it is of text."""
    return _name(values) == "str"


def is_object_dtype(values: Any) -> bool:
    """Whether it is of Python's objects."""
    return _name(values) == "object"


def union_categoricals(to_union: Any, sort_categories: bool = False) -> Any:
    """Several categoricals end to end, with the categories of them all."""
    parts = [ff.Series(part) for part in to_union]
    known = all_categories(parts)
    known = known.sort_values() if sort_categories else known
    return ff.concat([part.cat.set_categories(known) for part in parts]).array

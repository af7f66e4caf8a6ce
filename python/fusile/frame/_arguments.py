"""Arguments that many methods share."""

import difflib
import functools
import itertools
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fusile._core import ndarray
from fusile.frame._expressions import Expression

Axis = int | str | None

_AXES = {0: 0, "index": 0, "rows": 0, 1: 1, "columns": 1}

# The default of an argument for which None means something.
NOT_GIVEN: Any = type("NotGiven", (), {"__repr__": lambda self: "<not given>"})()


def axis_number(axis: Axis, ndim: int = 2) -> int:
    """0 for rows or 1 for columns. None is 0."""
    number = 0 if axis is None else _AXES.get(axis, ndim)
    if number >= ndim:
        raise ValueError(
            f"No axis named {axis} for object type {('Series', 'DataFrame')[ndim - 1]}"
        )
    return number


def is_list_like(value: Any) -> bool:
    """Whether `value` holds several values, as text does not."""
    if isinstance(value, (str, float, int, bytes, type)):
        return False
    if isinstance(value, (np.ndarray, ndarray)):
        return value.ndim > 0
    return isinstance(value, Iterable)


def is_grid(value: Any) -> bool:
    """Whether `value` has two axes, as an array or as rows in a list."""
    if hasattr(value, "ndim"):
        return bool(value.ndim == 2)
    return isinstance(value, list | tuple) and len(value) > 0 and is_list_like(value[0])


def as_list(labels: Any) -> list[Any]:
    """Several labels, or one, which may be a tuple."""
    if isinstance(labels, tuple) or not is_list_like(labels):
        return [labels]
    return list(labels.tolist() if hasattr(labels, "tolist") else labels)


def called(key: Any, own: Any) -> Any:
    """An argument that may be a function of the object."""
    if isinstance(key, Expression):
        return key._of_frame(own)
    return key(own) if callable(key) else key


def is_integer(value: Any) -> bool:
    """Whether `value` is one integer, which a boolean is not."""
    if isinstance(value, ndarray):
        return value.ndim == 0 and value.dtype.kind in "iu"
    return isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)


def one_of(name: str, value: Any, *choices: Any) -> None:
    """Refuses an argument that is none of `choices`."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def not_built(method: str, **arguments: Any) -> None:
    """Refuses each of pandas' `arguments` that is neither None nor False."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise NotImplementedError(f"fusile's {method} does not take {name}={value!r}")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the user's line, so that Python shows it once for each."""
    depth, here = 1, os.path.dirname(__file__)
    while os.path.dirname(sys._getframe(depth).f_code.co_filename) == here:
        depth += 1
    warnings.warn(message, category, stacklevel=depth + 1)


def missing_label(label: Any, known: Iterable[Any]) -> KeyError:
    """The error for a label that is not among `known`, which suggests the nearest one."""
    return LabelError(label, known)


class LabelError(KeyError):
    """A `KeyError` whose one argument is the label, as in pandas, and whose text adds a hint."""

    def __init__(self, label: Any, known: Iterable[Any] = ()) -> None:
        super().__init__(label)
        self._known = list(itertools.islice(known, 20_000))

    def __str__(self) -> str:
        spellings = {str(name).strip().lower(): name for name in self._known}
        nearest = difflib.get_close_matches(str(self.args[0]).strip().lower(), spellings, 1)
        return repr(self.args[0]) + "".join(f"; did you mean {spellings[x]!r}?" for x in nearest)


def _with_inplace(method: Callable[..., Any], returns_self: bool) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(self: Any, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        if not inplace:
            return result
        self._become(result)
        return self if returns_self else None

    return call


def takes_inplace(method: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `inplace=` to a method that changes labels or rows, which then returns None."""
    return _with_inplace(method, returns_self=False)


def edits_inplace(method: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `inplace=` to a method that only changes values, which then returns the object."""
    return _with_inplace(method, returns_self=True)

"""Operators and elementwise functions: which forms stay sparse, and in which format."""

import operator
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from fusile import _core
from fusile._core import SparseArray, ndarray, zeros
from fusile.sparse._base import SparseBase
from fusile.sparse._inputs import is_scalar

Binary = Callable[[Any, Any], Any]

# Functions that give zero for zero, so that only the stored values change.
_KEEP_ZERO = (
    "arcsin arcsinh arctan arctanh ceil deg2rad expm1 floor log1p rad2deg rint sign sin sinh sqrt "
    "tan tanh trunc"
).split()

# The methods that answer for functions of other names.
_METHOD_NAMES = {
    "absolute": "__abs__",
    "add": "__add__",
    "divide": "__truediv__",
    "negative": "__neg__",
    "square": "_squared",
    "subtract": "__sub__",
}
_COMMUTING = "__add__", "maximum", "minimum", "multiply"


class SparseEfficiencyWarning(Warning):
    """An operation goes through a dense array, though its result is sparse in name."""


def _warn_of_filling() -> None:
    message = "the result has an entry for each zero; use the opposite comparison, or toarray()"
    warnings.warn(message, SparseEfficiencyWarning, stacklevel=4)


def _is_operand(value: Any) -> bool:
    """Whether it is a number or dense, and not an object with operators of its own."""
    is_number = isinstance(value, int | float | complex | np.number | np.bool_)
    return is_number or isinstance(value, ndarray | np.ndarray | list | tuple | range)


def _with_data(native: SparseArray, data: ndarray) -> SparseArray:
    return native.with_data(data.astype("float32") if data.dtype == "float16" else data)


def _swapped(function: Binary) -> Binary:
    return lambda left, right: function(right, left)


class Arithmetic(SparseBase):
    def _map(self, function: Callable[[ndarray], ndarray]) -> Self:
        """`function` of each stored element, once its duplicates are summed."""
        native = self._native.canonical()
        return self._like(_with_data(native, function(native.data)))

    def _map_linear(self, function: Callable[[ndarray], ndarray]) -> Self:
        """Like `_map`, for a function that can take duplicates one by one."""
        return self._like(_with_data(self._native, function(self._native.data)))

    def _combine(self, function: Binary, other: Any, *, fills: bool = False) -> Any:
        """`function` of each pair of elements. It `fills` if it is not zero for two zeros."""
        layout = "csc" if self.format == "csc" else "csr"
        if (sparse := self._sparse(other)) is not None:
            left, right = self._native.align(sparse._native)
            if fills:
                _warn_of_filling()
                dense = function(left.to_dense(), right.to_dense())
                return self._new(SparseArray.from_dense(dense), layout)
            result = _with_data(left, function(left.data, right.data))
            del left, right  # Or the read below would store their values.
            return self._new(result.without_zeros(), layout, max(self.ndim, sparse.ndim))
        if not _is_operand(other):
            return NotImplemented
        if not is_scalar(other):
            return function(self.toarray(), self._dense(other))
        if function(zeros((), self.dtype, device=self.device), other):
            _warn_of_filling()
            dense = function(self._native.to_dense(), other)
            is_comparison = dense.dtype == "bool"
            return self._new(
                SparseArray.from_dense(dense), layout if is_comparison else self.format
            )
        native = self._native.to_format(layout).canonical()
        return self._new(_with_data(native, function(native.data, other)).without_zeros())

    def _sum_with(self, function: Binary, other: Any) -> Any:
        if not (is_scalar(other) and _is_operand(other)):
            return self._combine(function, other)
        if other != 0:
            raise NotImplementedError(
                "adding a number to a sparse array would fill it; add it to toarray() or to .data"
            )
        return self._map_linear(
            lambda data: function(data, zeros((), data.dtype, device=data.device))
        )

    def __add__(self, other: Any) -> Any:
        return self._sum_with(operator.add, other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._sum_with(operator.sub, other)

    def __rsub__(self, other: Any) -> Any:
        return self._sum_with(_swapped(operator.sub), other)

    def __eq__(self, other: Any) -> Any:
        return self._combine(operator.eq, other, fills=True)

    def __ne__(self, other: Any) -> Any:
        return self._combine(operator.ne, other)

    def __lt__(self, other: Any) -> Any:
        return self._combine(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._combine(operator.le, other, fills=True)

    def __gt__(self, other: Any) -> Any:
        return self._combine(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._combine(operator.ge, other, fills=True)

    def maximum(self, other: Any) -> Any:
        """The greater of each pair of elements."""
        return self._combine(_core.maximum, other)

    def minimum(self, other: Any) -> Any:
        """The lesser of each pair of elements."""
        return self._combine(_core.minimum, other)

    def multiply(self, other: Any) -> Any:
        """The product of each pair of elements. Rows and columns broadcast."""
        if (sparse := self._sparse(other)) is None:
            if not _is_operand(other):
                return NotImplemented
            return self._scale(operator.mul, other)
        own, others = self._native.shape, sparse._native.shape
        layout = "csc" if self.format == "csc" else "csr"
        if own == others:
            product = self._native.multiply(sparse._native)
            return self._new(product, layout, max(self.ndim, sparse.ndim))
        shape = np.broadcast_shapes(own, others)
        full, line = (sparse, self) if others == shape else (self, sparse)
        product = _scaled(operator.mul, full._native, line._native.to_dense()).without_zeros()
        return self._new(product, layout, 2)

    def _scale(self, function: Binary, other: Any) -> Any:
        """The product with or the quotient by a number or a dense array."""
        if is_scalar(other):
            return self._map_linear(lambda data: function(data, other))
        dense = self._dense(other)
        return self._new(_scaled(function, self._native, dense), "coo", max(self.ndim, dense.ndim))

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    def __rmul__(self, other: Any) -> Any:
        return self.multiply(other)

    def __truediv__(self, other: Any) -> Any:
        if (sparse := self._sparse(other)) is not None:
            left, right = self._native.align(sparse._native)
            return (left.to_dense() / right.to_dense()).reshape(self.shape)
        if not _is_operand(other):
            return NotImplemented
        # As in SciPy, float32 too becomes float64 on division by a number.
        widens = is_scalar(other) and self.dtype == "float32"
        return (self.astype("float64") if widens else self)._scale(operator.truediv, other)

    def __imul__(self, other: Any) -> Any:
        return self._scale_in_place(operator.imul, other)

    def __itruediv__(self, other: Any) -> Any:
        return self._scale_in_place(operator.itruediv, other)

    def _scale_in_place(self, function: Binary, other: Any) -> Any:
        if not is_scalar(other):
            return NotImplemented
        function(self._native.data, other)
        return self

    def power(self, n: Any, dtype: Any = None) -> Self:
        """Each element to the power ``n``, a number other than zero."""
        if not is_scalar(n) or n == 0:
            raise NotImplementedError(
                "a sparse array's power must be one number other than zero; use toarray() or .data"
            )
        return self._map(lambda data: data.astype(data.dtype if dtype is None else dtype) ** n)

    def __pow__(self, n: Any) -> Any:
        return self.power(n)

    def __neg__(self) -> Self:
        return self._map_linear(operator.neg)

    def __abs__(self) -> Self:
        return self._map(abs)

    def __round__(self, ndigits: int = 0) -> Self:
        return self._map(lambda data: data.round(ndigits))

    def conjugate(self, copy: bool = True) -> Self:
        """The complex conjugate."""
        if self.dtype.kind == "c":
            return self._map_linear(_core.conjugate)
        return self.copy() if copy else self

    conj = conjugate

    @property
    def real(self) -> Self:
        """The real parts."""
        return self._map_linear(lambda data: data.real.copy())

    @property
    def imag(self) -> Self:
        """The imaginary parts."""
        return self._map_linear(lambda data: data.imag.copy())

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, ndarray) and self.ndim == 2:
            return self._native.matmul(other)
        if (sparse := self._sparse(other)) is not None:
            return self._sparse_product(self, sparse)
        if not _is_operand(other):
            return NotImplemented
        product = self._native.matmul(self._dense(other))
        return product if self.ndim == 2 else product[0]

    def __rmatmul__(self, other: Any) -> Any:
        if (sparse := self._sparse(other)) is not None:
            return self._sparse_product(sparse, self)
        if not _is_operand(other):
            return NotImplemented
        if self.ndim == 2:
            return self._native.rmatmul(self._dense(other))
        return self @ self._dense(other).T

    def _sparse_product(self, left: SparseBase, right: SparseBase) -> Any:
        if right.ndim == 2:
            return self._new(left._native.matmul_sparse(right._native), ndim=left.ndim)
        row = right._native.matmul_sparse(left._native.transpose())
        return row.sum(None, row.data.dtype) if left.ndim == 1 else self._new(row, "coo", 1)

    def _fusile_function(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Answers for one of fusile's functions, such as `abs` or `sum`, with the method."""
        name, (first, *rest) = function.__name__, args
        name = _METHOD_NAMES.get(name, name)
        if first is not self and name in _COMMUTING:
            first, rest = self, [first]
        if first is not self or not hasattr(self, name):
            raise TypeError(
                f"{function.__name__} does not take a sparse array; apply it to .data or toarray()"
            )
        found = getattr(self, name)
        return found(*rest, **kwargs) if callable(found) else found

    def _squared(self) -> Self:
        return self.power(2)

    def dot(self, other: Any) -> Any:
        """The same as ``self @ other``, or with a number ``self * other``."""
        return self * other if is_scalar(other) else self @ other


def _scaled(function: Binary, native: SparseArray, dense: ndarray) -> SparseArray:
    """`function` of each stored value and its element of `dense`. Both broadcast."""
    shape = np.broadcast_shapes(native.shape, dense.shape)
    if len(shape) > 2:
        raise ValueError(f"a sparse array has at most two axes, so it cannot take shape {shape}")
    if shape != native.shape:
        rows, columns = (
            (0, own) if own == wanted else zeros(wanted, "int32", device=dense.device)
            for own, wanted in zip(native.shape, shape, strict=True)
        )
        native = native.select(rows, columns)
    return _with_data(native, function(native.data, native.sample(dense)))


def _stored_values_method(name: str) -> Callable[[Arithmetic], Arithmetic]:
    def method(self: Arithmetic) -> Arithmetic:
        return self._map(getattr(_core, name))

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"`fusile.{name}` of each element."
    return method


for _name in _KEEP_ZERO:
    setattr(Arithmetic, _name, _stored_values_method(_name))

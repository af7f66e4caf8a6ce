"""SciPy's three formats, over one native type."""

from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from fusile._core import SparseArray, asarray, ndarray
from fusile.sparse._inputs import as_shape, build, is_scipy_sparse


class sparray:
    """The base of the two-dimensional sparse arrays.

    One is made from a dense matrix, a sparse array of fusile's or SciPy's, a shape ``(M, N)``,
    triplets ``(data, (row, col))`` or, for CSR and CSC, ``(data, indices, indptr)``. The parts may
    be on the host or a device. Index arrays are checked and copied, and become read-only. Values
    that are already a fusile array in the right order are shared unless ``copy`` is true.
    """

    format: ClassVar[str]
    ndim = 2
    _native: SparseArray
    # Makes `dense @ sparse` come to `__rmatmul__`.
    __array_ufunc__ = None

    def __init__(
        self,
        arg1: Any,
        shape: tuple[int, int] | None = None,
        dtype: Any = None,
        copy: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        if not hasattr(self, "format"):
            raise TypeError("sparray is a base class; make a csr_array, csc_array or coo_array")
        shape = None if shape is None else as_shape(shape)
        source = arg1._native if isinstance(arg1, sparray) else arg1
        native = build(source, self.format, shape, dtype, device)
        if shape not in (None, native.shape):
            raise ValueError(
                f"{self.format}_array: shape is {shape}, but the array's is {native.shape}"
            )
        native = native.to_format(self.format)
        self._native = native.with_data(native.data.copy()) if copy else native

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._native.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return self.data.dtype

    @property
    def device(self) -> str:
        """Where the array lives."""
        return self.data.device

    @property
    def nnz(self) -> int:
        """The number of stored entries, explicit zeros and duplicates included."""
        return self.data.size

    @property
    def data(self) -> ndarray:
        """The stored values, which may be written to or replaced."""
        return self._native.data

    @data.setter
    def data(self, values: Any) -> None:
        self._native = self._native.with_data(asarray(values, device=self.device))

    @property
    def T(self) -> "sparray":
        """The transpose, which shares the values. That of CSR is CSC."""
        return wrap(self._native.transpose())

    def transpose(self) -> "sparray":
        """The same as ``T``."""
        return self.T

    def copy(self) -> Self:
        """An array with values of its own."""
        return type(self)(self, copy=True)

    def astype(self, dtype: Any) -> Self:
        """A copy with its values cast."""
        return type(self)(self, dtype=dtype, copy=True)

    def to_device(self, device: str) -> Self:
        """The array on another device."""
        return type(self)(self, device=device)

    def tocoo(self, copy: bool = False) -> "coo_array":
        """The array as COO."""
        return coo_array(self, copy=copy)

    def tocsr(self, copy: bool = False) -> "csr_array":
        """The array as CSR. From another format, indices are sorted and duplicates summed."""
        return csr_array(self, copy=copy)

    def tocsc(self, copy: bool = False) -> "csc_array":
        """The array as CSC. From another format, indices are sorted and duplicates summed."""
        return csc_array(self, copy=copy)

    def toarray(self) -> ndarray:
        """The array as a dense one, on the same device."""
        return self._native.to_dense()

    def to_scipy(self) -> Any:
        """A copy on the host, as SciPy's array of the same format."""
        import scipy.sparse

        return getattr(scipy.sparse, f"{self.format}_array")(self._parts(np.array), self.shape)

    def _parts(self, convert: Any) -> tuple[Any, ...]:
        data, *index_arrays = map(convert, (self.data, *self._native.index_arrays))
        return (data, tuple(index_arrays)) if self.format == "coo" else (data, *index_arrays)

    def _dense_operand(self, other: Any) -> ndarray:
        if isinstance(other, ndarray):
            return other
        if isinstance(other, sparray) or is_scipy_sparse(other):
            raise NotImplementedError(
                "the product of two sparse arrays is not implemented; write A @ (B @ x), "
                "or make one dense with toarray()"
            )
        return asarray(other, device=self.device)

    def __matmul__(self, other: Any) -> ndarray:
        return self._native.matmul(self._dense_operand(other))

    def __rmatmul__(self, other: Any) -> ndarray:
        return self._native.rmatmul(self._dense_operand(other))

    def dot(self, other: Any) -> ndarray:
        """The same as ``self @ other``."""
        return self.__matmul__(other)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise TypeError("a sparse array is not made dense implicitly; call toarray() or to_scipy()")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._parts(asarray), self.shape)

    def __repr__(self) -> str:
        return (
            f"<{self.format}_array of {self.dtype} with shape {self.shape} "
            f"and {self.nnz} stored elements, on {self.device}>"
        )


class coo_array(sparray):
    """A row and a column for each value, in any order. See `sparray` for the arguments."""

    format = "coo"

    @property
    def coords(self) -> tuple[ndarray, ndarray]:
        """``(row, col)``."""
        return self._native.index_arrays

    @property
    def row(self) -> ndarray:
        """Each value's row."""
        return self.coords[0]

    @property
    def col(self) -> ndarray:
        """Each value's column."""
        return self.coords[1]


class _compressed(sparray):
    @property
    def indices(self) -> ndarray:
        """Each value's column in CSR, or its row in CSC."""
        return self._native.index_arrays[0]

    @property
    def indptr(self) -> ndarray:
        """Where each row of CSR or column of CSC starts among the values, then their number."""
        return self._native.index_arrays[1]


class csr_array(_compressed):
    """Values row after row: the quickest for ``A @ x``. See `sparray` for the arguments."""

    format = "csr"


class csc_array(_compressed):
    """Values column after column: the quickest for ``x @ A``. See `sparray` for the arguments."""

    format = "csc"


_CLASSES = {kind.format: kind for kind in (coo_array, csr_array, csc_array)}


def wrap(native: SparseArray) -> sparray:
    return _CLASSES[native.format](native)


def issparse(x: object) -> bool:
    """Whether ``x`` is one of fusile's sparse arrays."""
    return isinstance(x, sparray)

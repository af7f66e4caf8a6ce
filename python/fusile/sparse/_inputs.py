"""The forms of argument that a sparse array is made from."""

import operator
from typing import Any

import numpy as np

from fusile._core import SparseArray, asarray, concatenate, ndarray, zeros
from fusile._shorthands import device_among


def is_scipy_sparse(value: object) -> bool:
    """Asked without importing SciPy, which fusile does not need."""
    return hasattr(value, "tocoo") and hasattr(value, "format") and not hasattr(value, "to_scipy")


def is_scalar(value: Any) -> bool:
    return np.isscalar(value) or getattr(value, "ndim", None) == 0


def as_shape(shape: Any) -> tuple[int, ...]:
    extents = tuple(map(operator.index, shape))
    if len(extents) not in (1, 2) or not all(0 <= extent < 2**63 for extent in extents):
        raise ValueError(
            f"a sparse array's shape is one or two extents from 0 to 2**63 - 1, not {shape}"
        )
    return extents


def two_axes(shape: tuple[int, ...]) -> tuple[int, int]:
    """The native shape. A vector is kept as one row."""
    return (shape[0], shape[1]) if len(shape) == 2 else (1, shape[0])


def build(
    source: Any, layout: str, shape: tuple[int, ...] | None, dtype: Any, device: str | None
) -> tuple[SparseArray, int]:
    """A native array in whichever format `source` has, and its number of axes.

    `layout` is the format that was asked for.
    """

    def from_parts(layout: str, data: Any, parts: Any, shape: Any) -> tuple[SparseArray, int]:
        data = asarray(data, dtype=dtype, device=device or device_among(data, *parts))
        parts = [asarray(part, device=data.device) for part in parts]
        ndim = len(parts) if layout == "coo" or shape is None else len(shape)
        if len(parts) == 1:
            parts.insert(0, zeros(parts[0].shape, dtype="int32", device=data.device))
        extents = None if shape is None else two_axes(shape)
        return SparseArray.from_parts(layout, data, parts[0], parts[1], extents), ndim

    if is_scipy_sparse(source):
        own_shape = as_shape(source.shape)
        if source.format in ("csr", "csc"):
            # SciPy allows spare room after the last entry.
            data, indices = source.data[: source.nnz], source.indices[: source.nnz]
            return from_parts(source.format, data, (indices, source.indptr), own_shape)
        source = source.tocoo()
        return from_parts("coo", source.data, source.coords, own_shape)
    if not isinstance(source, tuple):
        dense = asarray(source, dtype=dtype, device=device)
        rows = dense.reshape(1, dense.size) if dense.ndim < 2 else dense
        return SparseArray.from_dense(rows), 1 if dense.ndim == 1 else 2

    match source:
        case (_,) | (_, _) if all(map(is_scalar, source)):
            nothing = zeros(0, dtype=dtype, device=device)
            return from_parts("coo", nothing, [[]] * len(source), as_shape(source))
        case (data, offsets) if layout == "dia":
            if shape is None:
                raise ValueError("a DIA array of (data, offsets) needs its shape")
            rows = asarray(data, dtype=dtype, device=device)
            return from_rows_of_diagonals(rows, offsets, two_axes(shape)), 2
        case (data, coordinates) if not is_scalar(coordinates) and len(coordinates) in (1, 2):
            return from_parts("coo", data, coordinates, shape)
        case (data, indices, indptr) if layout in ("csr", "csc"):
            return from_parts(layout, data, (indices, indptr), shape)
    compressed = ", (data, indices, indptr)" if layout in ("csr", "csc") else ""
    raise ValueError(f"{layout}: a tuple must be (data, (row, col)){compressed} or a shape")


def as_offsets(offsets: Any, count: int) -> list[int]:
    """One integer for each of `count` diagonals."""
    listed = [operator.index(offset) for offset in np.ravel(np.asarray(offsets))]
    if len(listed) != count:
        raise ValueError(f"there are {count} diagonals, but {len(listed)} offsets")
    return listed


def from_rows_of_diagonals(data: ndarray, offsets: Any, shape: tuple[int, int]) -> SparseArray:
    """From DIA's layout, in which column `j` of `data` goes to column `j` of the matrix."""
    if data.ndim > 2:
        raise ValueError(f"the diagonals must be the rows of a matrix, not of shape {data.shape}")
    if data.ndim < 2:
        data = data.reshape(1, data.size)
    if not len(data):
        data, offsets = zeros((1, 0), dtype=data.dtype, device=data.device), shape[1]
    lacking = zeros((len(data), max(shape[1] - data.shape[1], 0)), data.dtype, device=data.device)
    data = concatenate([data, lacking], axis=1)
    numbered = enumerate(as_offsets(offsets, len(data)))
    return SparseArray.from_diagonals([(k, data[j, max(k, 0) :]) for j, k in numbered], shape)

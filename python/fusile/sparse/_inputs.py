"""The forms of argument that a sparse array is made from."""

import operator
from typing import Any

import numpy as np

from fusile._core import SparseArray, asarray, zeros


def is_scipy_sparse(value: object) -> bool:
    """Asked without importing SciPy, which fusile does not need."""
    return hasattr(value, "tocoo") and hasattr(value, "format")


def as_shape(shape: Any) -> tuple[int, int]:
    extents = tuple(map(operator.index, shape))
    if len(extents) != 2 or not all(0 <= extent < 2**63 for extent in extents):
        raise ValueError(f"a sparse array's shape is two extents from 0 to 2**63 - 1, not {shape}")
    return extents[0], extents[1]


def build(
    source: Any, layout: str, shape: tuple[int, int] | None, dtype: Any, device: str | None
) -> SparseArray:
    """A native array in whichever format `source` has. `layout` is the one that was asked for."""

    def from_parts(layout: str, data: Any, first: Any, second: Any, shape: Any) -> SparseArray:
        data = asarray(data, dtype=dtype, device=device)
        first, second = (asarray(part, device=data.device) for part in (first, second))
        return SparseArray.from_parts(layout, data, first, second, shape)

    if isinstance(source, SparseArray):
        moved = source if device is None else source.to_device(device)
        return moved.with_data(asarray(moved.data, dtype=dtype))
    if is_scipy_sparse(source):
        own_shape = as_shape(source.shape)
        if source.format in ("csr", "csc"):
            # SciPy allows spare room after the last entry.
            data, indices = source.data[: source.nnz], source.indices[: source.nnz]
            return from_parts(source.format, data, indices, source.indptr, own_shape)
        source = source.tocoo()
        return from_parts("coo", source.data, source.row, source.col, own_shape)
    if not isinstance(source, tuple):
        return SparseArray.from_dense(asarray(source, dtype=dtype, device=device))

    match source:
        case (int() | np.integer(), int() | np.integer()):
            nothing = zeros(0, dtype=dtype, device=device)
            return from_parts("coo", nothing, [], [], as_shape(source))
        case (data, coordinates) if hasattr(coordinates, "__len__") and len(coordinates) == 2:
            return from_parts("coo", data, coordinates[0], coordinates[1], shape)
        case (data, indices, indptr) if layout != "coo":
            return from_parts(layout, data, indices, indptr, shape)
    compressed = "" if layout == "coo" else ", (data, indices, indptr)"
    raise ValueError(f"{layout}_array: a tuple must be (data, (row, col)){compressed} or a shape")

"""Linear algebra, like `numpy.linalg`."""

from fusile._core import matmul, matrix_transpose, norm, vecdot, vector_norm

__all__ = ["matmul", "matrix_transpose", "norm", "vecdot", "vector_norm"]

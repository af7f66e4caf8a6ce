"""Whatever a solver accepts as a matrix, in the form that Rust takes."""

from typing import Any

from fusile import _shorthands
from fusile._core import Operator, ndarray
from fusile.sparse._arrays import issparse
from fusile.sparse.linalg._operators import MatrixOperator, NativeOperator, to_operator


def device_among(*arguments: Any) -> str | None:
    """The device of the arguments that are on one, which is where the others go."""
    matrices = (x.A if isinstance(x, MatrixOperator) else x for x in arguments)
    return _shorthands.device_among(*(x._native.data if issparse(x) else x for x in matrices))


def adapt(matrix: Any, device: str | None = None, like: ndarray | None = None) -> Operator:
    """A dense or sparse matrix, or an object with ``matvec`` or ``@``, from any library.

    A matrix on the host is copied to ``device``. An object that has no shape or dtype of its own
    is taken to map the vector ``like`` to another such.
    """
    operator = to_operator(matrix, device, like)
    if isinstance(operator, NativeOperator):
        return operator._native
    dtype = getattr(operator, "dtype", None)
    if dtype is None:
        dtype = operator._found_dtype() if like is None else like.dtype
    return Operator.calling(operator, operator.shape, dtype)

"""Sparse arrays that follow ``scipy.sparse``. Their products fuse with the work around them."""

from fusile.sparse import linalg
from fusile.sparse._arrays import coo_array, csc_array, csr_array, issparse, sparray

__all__ = ["coo_array", "csc_array", "csr_array", "issparse", "linalg", "sparray"]

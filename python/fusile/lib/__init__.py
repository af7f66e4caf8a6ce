"""Helpers that NumPy keeps in `numpy.lib`."""

from fusile.lib import stride_tricks

__all__ = ["stride_tricks"]

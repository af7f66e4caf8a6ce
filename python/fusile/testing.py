"""NumPy's assertions, which read fusile's arrays as they do any other."""

from numpy.testing import assert_allclose, assert_array_equal

__all__ = ["assert_allclose", "assert_array_equal"]

"""Inputs that are quick to make."""

from functools import cache

import numpy as np
import scipy.sparse

_rng = np.random.default_rng(0)

# A prime, so that no two rows of an array are alike.
_PERIOD = 1_000_003


def uniform(shape, low=0.0, high=1.0, dtype="float32"):
    """Random values, which repeat every million elements."""
    return np.resize(_rng.uniform(low, high, _PERIOD).astype(dtype), shape)


def option_terms(count):
    """The arguments of `price`."""
    return uniform(count, 5, 30), uniform(count, 1, 100), uniform(count, 0.25, 10)


@cache
def poisson(side):
    """The 5-point Laplacian on a square grid, as SciPy CSR."""
    across = np.tile(np.append(np.full(side - 1, -1.0), 0), side)[:-1]
    diagonals, offsets = [-1.0, across, 4.0, across, -1.0], [-side, -1, 0, 1, side]
    return scipy.sparse.diags_array(diagonals, offsets=offsets, shape=(side**2,) * 2, format="csr")

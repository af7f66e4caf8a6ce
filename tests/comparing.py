"""Comparisons with NumPy that check dtype and shape as well as values."""

import numpy as np
import pytest

import fusile as fl

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
DTYPES = ["bool", *INTEGERS, *FLOATS, *COMPLEX]


def sample(shape, dtype="float64", seed=0):
    """Small whole numbers, whose sums and products are exact in any order."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0 if np.dtype(dtype).kind in "bu" else -3, 4, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-3, 4, shape)
    return np.asarray(values).astype(dtype)


def random_bits(shape, dtype, seed=0):
    """Values from all over a dtype's range, with many ties, both zeros and NaNs of both signs."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    size = int(np.prod(shape))
    values = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype).copy()
    if dtype.kind in "iu":
        special = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1], dtype)
    else:
        special = np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1], values.real.dtype)
    parts = values.view(special.dtype)
    chosen = rng.random(parts.size) < 0.3
    parts[chosen] = rng.choice(special, chosen.sum())
    return values.reshape(shape)


def same(got, want, rtol=0):
    """`got` is a fusile array, or a tuple of them, that matches NumPy's `want`."""
    if isinstance(want, tuple):
        for one, other in zip(got, want, strict=True):
            same(one, other, rtol)
        return
    assert isinstance(got, fl.ndarray)
    if rtol:
        np.testing.assert_allclose(np.asarray(got), np.asarray(want), rtol=rtol, strict=True)
    else:
        np.testing.assert_array_equal(np.asarray(got), np.asarray(want), strict=True)


def agree(program, *hosts, rtol=0):
    """`program(xp, *arrays)` gives the same with fusile as with NumPy, on copies of `hosts`."""
    with np.errstate(all="ignore"):
        want = program(np, *map(np.array, hosts))
    same(program(fl, *map(fl.array, hosts)), want, rtol)


def refuse(program, *hosts, match=None):
    """`program(xp, *arrays)` fails in NumPy, and at the call with that exception in fusile."""
    with pytest.raises(Exception) as expected:
        program(np, *map(np.array, hosts))
    # NumPy has private subclasses, such as that of TypeError for a ufunc's casts.
    public = next(kind for kind in expected.type.__mro__ if "._" not in kind.__module__)
    with pytest.raises(public, match=match):
        program(fl, *map(fl.array, hosts))

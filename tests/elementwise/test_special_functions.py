"""`fusile.special` against SciPy in float64."""

import numpy as np
import pytest
import scipy.special
from comparing import same
from grids import Mismatches, close, mostly_swept, sample_pairs, samples, together, widened, words

import fusile as fl

UFUNCS = words("erf erfc erfinv ndtr ndtri gamma gammaln digamma expit logit i0 j0 j1")


def allowance(name, x, want):
    """The size in whose last place the error is counted."""
    size, is_double = np.abs(np.where(np.isfinite(want), want, 0)), x.dtype == "float64"
    if name in ("j0", "j1"):
        # Near their zeros only the absolute error is small. SciPy rounds the phase.
        envelope = np.where(np.abs(x) < 1, size, np.abs(x) ** -0.5)
        return envelope * np.maximum(1, np.abs(x) / 4 * is_double)
    if name == "gammaln":
        # SciPy's own error is absolute near the zeros at 1 and 2.
        return np.maximum(size, np.where(x < 0, 4, 0.25 * is_double))
    if name == "digamma":
        # At negative arguments two terms of this size cancel. SciPy rounds the phase near a pole.
        size = np.maximum(size, np.where(x < 0, 3 + np.log1p(np.abs(x)), 0.01))
        return size * np.where((x < 0) & is_double, np.maximum(1, size / 8), 1)
    if name in ("erfc", "ndtr") and is_double:
        # SciPy rounds the square in the exponent.
        return size * np.clip(x * x / 4, 1, 400)
    return size


@pytest.mark.parametrize("dtype", mostly_swept(["float32", "float64"], ["float32"]))
def test_accuracy_and_special_values(dtype):
    tails = 2.0 ** -np.arange(1, 1070, 3)
    dense = [np.linspace(-16, 16, 4097), np.linspace(0, 1, 1001), tails, 1 - tails]
    host = np.concatenate([samples(dtype), *dense, np.linspace(-180, 720, 1000)], dtype=dtype)
    x, tiny = fl.asarray(host), np.finfo(dtype).tiny
    with Mismatches(host) as mismatches:
        for name, got in together({n: getattr(fl.special, n)(x) for n in UFUNCS}).items():
            assert got.dtype == dtype
            want = getattr(scipy.special, name)(host.astype(float))
            right = close(got, widened(want), 12, allowance(name, host, want))
            # Either side may give zero for a subnormal, with either sign.
            right |= (np.abs(got) < 1e3 * tiny) & (np.abs(want) < 1e3 * tiny)
            # SciPy overflows on the way to these.
            if name == "i0":
                right |= (np.abs(host) > 709) & (got > 1e306)
            if name == "gammaln":
                right |= (np.abs(host) < tiny) & np.isclose(got, -np.log(np.abs(host)))
            if name in ("j0", "j1"):
                right |= (np.abs(host) > 1e9) & (np.abs(got) < np.abs(host) ** -0.5)
            mismatches.check(name, got, want, right)


def test_gamma_of_small_integers_is_exact():
    same(fl.special.gamma(fl.arange(1, 12)), scipy.special.factorial(np.arange(11)))


def test_xlogy():
    x, y = sample_pairs("float64")
    same(fl.special.xlogy(fl.asarray(x), fl.asarray(y)), scipy.special.xlogy(x, y), rtol=1e-14)


def test_only_float32_stays_single():
    for dtype, want in [("int8", "f8"), ("float16", "f8"), ("float32", "f4")]:
        assert fl.special.xlogy(2, fl.ones(2, dtype)).dtype == want
    with pytest.raises(TypeError, match="erf is not supported for complex128"):
        fl.special.erf(1j)


def test_special_functions_fuse():
    x = fl.asarray(np.linspace(-3, 3, 1000, dtype="float32"))
    before = fl.stats()["launches"]
    fl.evaluate((0.5 * x * (1 + fl.special.erf(x / 2**0.5))).sum())
    assert fl.stats()["launches"] - before <= 2


ROWS = np.array(
    [[0, -50, -60], [1e3, 1e3, 999], [-np.inf] * 3, [np.inf, 0, 1], [np.nan, 0, 1], [-np.inf, 2, 3]]
)


@pytest.mark.parametrize(
    "options",
    [
        {"axis": 1},
        {"axis": -1, "keepdims": True, "b": np.array([0, 2, 0.5])},
        {"axis": 1, "b": np.array([1, -3, 1])},
        {"axis": 1, "b": np.array([1, -3, 1]), "return_sign": True},
    ],
)
def test_logsumexp(options):
    got = fl.special.logsumexp(fl.asarray(ROWS), **options)
    same(got, scipy.special.logsumexp(ROWS, **options), rtol=1e-14)


@pytest.mark.parametrize("axis", [None, 0, (0, 2)])
def test_softmax_and_logsumexp_over_axes(axis):
    host = np.random.default_rng(0).normal(100, 3, (3, 40, 5)).astype("float32")
    for name in ("softmax", "logsumexp"):
        got = getattr(fl.special, name)(fl.asarray(host), axis=axis)
        same(got, getattr(scipy.special, name)(host, axis=axis), rtol=1e-5)


@pytest.mark.sweep
def test_log_softmax_where_softmax_underflows():
    host = np.array([[0.0, -1000, 2], [5, 5, -np.inf]])
    same(fl.special.log_softmax(host, axis=1), scipy.special.log_softmax(host, axis=1), rtol=1e-14)


def test_logsumexp_of_nothing():
    same(fl.special.logsumexp(fl.zeros((2, 0)), axis=1), np.full(2, -np.inf))

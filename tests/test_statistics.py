"""Reductions that skip NaN or take weights, ufuncs as reductions, calculus and signals."""

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

RNG = np.random.default_rng(0)
FIELD = RNG.uniform(1, 2, (5, 19))
GAPS = np.where(RNG.random((5, 19)) < 0.3, np.nan, FIELD)


@pytest.mark.parametrize("name", "sum prod mean var std min max".split())
def test_nan_is_skipped_even_in_a_row_of_nothing_else(name):
    host = np.vstack([GAPS, np.full(19, np.nan)])
    agree(lambda xp, x: getattr(xp, f"nan{name}")(x, 1), host, rtol=1e-13)


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
@pytest.mark.parametrize("name", "sum prod mean var std min max argmin argmax".split())
def test_nan_reductions_of_other_dtypes(name, dtype):
    host = (FIELD if dtype == "int8" else GAPS).astype(dtype)
    agree(lambda xp, x: getattr(xp, f"nan{name}")(x, keepdims=True), host, rtol=1e-5)


def test_nan_positions_and_too_few_values():
    agree(lambda xp, x: (xp.nanargmax(x, 1), xp.nanargmin(x)), GAPS)
    agree(lambda xp, x: xp.nanvar(x, ddof=2), np.array([1, np.nan, 3]))


STATISTICS = {
    "average": lambda xp, x: (
        *xp.average(x, 0, returned=True),
        *xp.average(x, 0, x[:, 0], returned=True),
        xp.average(x, (1, 0), x.T),
    ),
    "cov": lambda xp, x: (xp.cov(x), xp.cov(x[0], x[1] * 1j, bias=True), xp.cov(x[0])),
    "cov weighted": lambda xp, x: xp.cov(x, rowvar=0, fweights=[1, 2, 3, 1, 2], aweights=x[:, 0]),
    "corrcoef": lambda xp, x: (xp.corrcoef(x), xp.corrcoef(x.T, x[0][:, None], rowvar=False)),
    "gradient": lambda xp, x: (*xp.gradient(x), xp.gradient(x, 0.5, axis=1, edge_order=2)),
    "gradient uneven": lambda xp, x: xp.gradient(x, [0, 1, 3, 4, 9], 2, edge_order=2),
    "trapezoid": lambda xp, x: (
        xp.trapezoid(x, dx=0.1),
        xp.trapezoid(x, x[:, 0], axis=0),
        xp.trapezoid(x, x * x),
    ),
    "polyval": lambda xp, x: (xp.polyval([2, 0, 1], x), xp.polyval(x[0], 0.5)),
    "cross": lambda xp, x: (xp.cross(x[:, :3], x[0, 3:6]), xp.cross(x[:3], x[2:], axis=0)),
    "kron": lambda xp, x: (xp.kron(x[:2, :3], x), xp.kron(x[0], x[:2, :2])),
    "outer": lambda xp, x: xp.subtract.outer(x[:2], x[0]),
}


@pytest.mark.sweep
@pytest.mark.parametrize("program", STATISTICS.values(), ids=STATISTICS)
def test_matches_numpy(program):
    agree(program, FIELD, rtol=1e-10)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_gradient_is_exact_and_keeps_its_precision(dtype):
    agree(lambda xp, x: xp.gradient(x, 0.3), sample(40, dtype))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("n", "m"),
    [
        (300, 20),
        *(
            pytest.param(*pair, marks=pytest.mark.sweep)
            for pair in [(4, 9), (5, 8), (6, 6), (1, 1)]
        ),
    ],
)
def test_convolve_and_correlate(n, m, mode):
    hosts = sample(n, "int16"), sample(m, "complex64")
    agree(lambda xp, a, v: (xp.convolve(a, v, mode), xp.correlate(a, v, mode)), *hosts)


@pytest.mark.parametrize("mode", ["full", pytest.param("same", marks=pytest.mark.sweep)])
@pytest.mark.parametrize(
    ("n", "m"),
    [
        (9, 4),
        (40, 18),
        *(
            pytest.param(*pair, marks=pytest.mark.sweep)
            for pair in [(2, 2), (16, 16), (17, 17), (18, 50), (2100, 2100), (3000, 1100)]
        ),
    ],
)
def test_a_tap_that_is_not_finite_spoils_only_the_sums_that_have_it(n, m, mode):
    a, v = np.arange(n) % 7 + 1.0, np.arange(m) % 5 + 1.0
    for place, tap in (0, 3), (0, np.inf), (-1, np.nan), (m // 2, -np.inf):
        taps = v.copy()
        taps[place] = tap
        agree(lambda xp, a, v: (xp.convolve(a, v, mode), xp.correlate(a, v, mode)), a, taps)


@pytest.mark.parametrize("n", [-1, 1, 2, 33])
def test_windows(n):
    same(fl.hanning(n) + 1, np.hanning(n) + 1, rtol=1e-15)
    same(fl.hamming(n), np.hamming(n), rtol=1e-14)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", "add maximum fmin logical_or logical_xor bitwise_and bitwise_xor subtract".split()
)
def test_ufunc_reduces(name):
    def program(xp, x):
        reduce = getattr(xp, name).reduce
        return reduce(x), reduce(x, -1, keepdims=True, initial=5)

    agree(program, sample((5, 11), "int32"))


def test_ufunc_with_an_identity_reduces_any_axes():
    def program(xp, x):
        reduce = xp.logaddexp.reduce
        return reduce(x, None), reduce(x[:0]), reduce(x, 1, where=x > 1.2)

    agree(program, FIELD, rtol=1e-14)


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: xp.nanargmax(x * np.nan),
        lambda xp, x: xp.nanmax(x[:0]),
        lambda xp, x: xp.average(x, weights=x[0]),
        lambda xp, x: xp.average(x, 0, x[0]),
        lambda xp, x: xp.cov(x[None]),
        lambda xp, x: xp.gradient(x[:1]),
        lambda xp, x: xp.gradient(x, 1, 2, 3),
        lambda xp, x: xp.gradient(x[0], [1, 2]),
        lambda xp, x: xp.gradient(x, edge_order=3),
        lambda xp, x: xp.convolve(x, x[0]),
        lambda xp, x: xp.convolve(x[0], []),
        lambda xp, x: xp.correlate(x[0], x[0], "most"),
        lambda xp, x: xp.cross(x, x),
        lambda xp, x: xp.exp.reduce(x),
        lambda xp, x: xp.exp.outer(x, x),
        lambda xp, x: xp.subtract.reduce(x, None),
        lambda xp, x: xp.subtract.reduce(x[:0]),
        lambda xp, x: xp.less.reduce(x),
    ],
)
def test_bad_arguments_raise_as_in_numpy(program):
    refuse(program, FIELD)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_variances_of_arrays_beyond_the_caches_hold_for_any_data(dtype):
    rows, limits = 1_050_001, np.finfo(dtype)
    host = np.random.default_rng(0).standard_normal((rows, 8)).astype(dtype)
    host[:, 1] += 1e5
    host[: rows // 16, 2] += 1e4
    host[0, 3] = 1e9
    host[:, 4] = 0.1
    host[-1, 5:] = np.nan, np.inf, limits.max / 4
    want = host.astype(np.longdouble).var(axis=0, ddof=1).astype(dtype)
    got = np.asarray(fl.asarray(host).var(axis=0, ddof=1))
    np.testing.assert_allclose(got, want, rtol=128 * limits.eps, atol=limits.eps**1.5, strict=True)

    filled = np.zeros(host.size, dtype)
    filled[-2:] = limits.max
    assert float(fl.asarray(filled).var()) == np.inf

    blocks = np.ascontiguousarray(host[1:, :5]).reshape(1000, 5, -1)
    blocks = np.concatenate([blocks, blocks])
    for axis in None, (0, 2):
        want = blocks.astype("f8").std(axis=axis, keepdims=True).astype(dtype)
        got = np.asarray(fl.asarray(blocks).std(axis=axis, keepdims=True))
        np.testing.assert_allclose(got, want, rtol=128 * limits.eps, strict=True)

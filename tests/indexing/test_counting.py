"""Counts in bins, and updates in which a repeated position counts each time."""

import os
import subprocess
import sys

import numpy as np
import pytest
from comparing import DTYPES, agree, refuse, sample

import fusile as fl

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(3000, 3))


@pytest.mark.parametrize(("size", "bins"), [(0, 3), (1, 1), (257, 5), (200_001, 100), (9000, 5000)])
def test_bincount(size, bins):
    labels = np.random.default_rng(size).integers(0, bins, size)
    agree(lambda xp, x: xp.bincount(x), labels)
    agree(lambda xp, x, w: xp.bincount(x, w, minlength=7), labels, sample(size, "float32"))


def at(name):
    def program(xp, x, index, *values):
        getattr(xp, name).at(x, index, *values)
        return x

    return program


@pytest.mark.parametrize("rows", [7, 20_000])
@pytest.mark.parametrize("name", ["add", "maximum"])
def test_at_with_few_and_many_rows(name, rows):
    index = np.random.default_rng(rows).integers(-rows, rows, 5000)
    agree(at(name), sample(rows), index, sample(5000, seed=1))
    agree(at(name), sample((rows, 3)), index, sample((5000, 3), seed=1))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["add", "multiply", "minimum", "maximum"])
def test_at_for_every_dtype(name, dtype):
    index = np.arange(90) * 7 % 30
    agree(at(name), sample(40, dtype), index, sample(90, dtype, seed=1))
    agree(lambda xp, x, index: at(name)(xp, x, index, True), sample((40, 2), dtype), index)


@pytest.mark.sweep
def test_at_of_other_functions():
    index, values = np.array([0, 3, 0, 0, -1, 3]), np.array([1, 2, 4, 8, 3, 5])
    for name in ["subtract", "floor_divide", "bitwise_xor"]:
        agree(at(name), np.arange(100, 105), index, values)
    agree(at("negative"), np.arange(5.0), index)
    agree(at("add"), np.arange(5), index, values / -2)
    agree(at("maximum"), np.arange(5.0), index, np.where(values == 4, np.nan, values))
    agree(lambda xp, x: at("add")(xp, x, x > 1, xp.arange(3.0)), np.arange(5.0))


def run(code, setting):
    env = os.environ | {"FUSILE_DETERMINISTIC": setting}
    command = [sys.executable, "-c", f"import fusile as fl, numpy as np\n{code}"]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_deterministic_sums_repeat():
    code = """
rng = np.random.default_rng(0)
bins, weights = rng.integers(0, 50, 100_000), rng.normal(size=100_000)
runs = [np.asarray(fl.bincount(bins, weights)) for _ in range(4)]
assert np.allclose(runs[0], np.bincount(bins, weights), rtol=1e-10)
assert len({totals.tobytes() for totals in runs}) == 1
"""
    done = run(code, "1")
    assert done.returncode == 0, done.stderr
    assert 'FUSILE_DETERMINISTIC is "yes"' in run("fl.zeros(1)", "yes").stderr


def test_histogram_puts_values_on_edges_where_numpy_does():
    edges = np.linspace(-0.3, 2.1, 41)
    host = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9), [np.nan, 1e300]])
    agree(lambda xp, x: xp.histogram(x, 40, (-0.3, 2.1)), host)
    agree(lambda xp, x: xp.histogram(x, [-0.3, 0, 0, 0.06, 2.1]), host)


def test_an_even_histogram_waits_for_nothing():
    x = fl.asarray(POINTS)
    fl.synchronize()
    before = fl.stats()["launches"]
    fl.histogram(x, 8, (0, 1))
    assert fl.stats()["launches"] == before


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float64", "float32", "int16"])
@pytest.mark.parametrize(
    "bins", [7, "auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]
)
def test_histogram_finds_its_own_bins(bins, dtype):
    agree(lambda xp, x: xp.histogram(x, bins), (POINTS[:333] * 9).astype(dtype))


@pytest.mark.sweep
def test_histogram_keywords():
    weights = sample(POINTS.shape, "float32")
    agree(lambda xp, x, w: xp.histogram(x, weights=w), POINTS, weights)
    agree(lambda xp, x: xp.histogram(x, 5, (-1, 2), density=True), POINTS, rtol=1e-12)
    agree(lambda xp, x: (*xp.histogram(x[:0]), *xp.histogram(x[0, :1], 3)), POINTS)
    agree(lambda xp, x: xp.histogram_bin_edges(x, "fd", (0, 1)), POINTS)


@pytest.mark.sweep
def test_histograms_of_points():
    def planes(xp, x):
        return xp.histogram2d(x[:, 0], x[:, 1], (4, 6), [(-1, 1), (0, 2)], weights=x[:, 2] > 0)

    agree(planes, POINTS)


@pytest.mark.sweep
@pytest.mark.parametrize("bins", [3, (2, [-1, 0, 3], 4)])
def test_histogramdd(bins):
    def program(xp, x):
        totals, edges = xp.histogramdd(x, bins, density=True)
        return totals, *edges, xp.histogramdd([x[:, 0], x[:, 1], x[:, 2]], bins)[0]

    agree(program, POINTS, rtol=1e-12)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: xp.bincount(x[0]),
        lambda xp, x: xp.bincount([1, -1]),
        lambda xp, x: xp.bincount([[1]]),
        lambda xp, x: xp.bincount([1], [1, 2]),
        lambda xp, x: xp.add.at(x, [0]),
        lambda xp, x: xp.add.at(x, [3000], 1),
        lambda xp, x: xp.histogram(x, 0),
        lambda xp, x: xp.histogram(x, 2.5),
        lambda xp, x: xp.histogram(x, "best"),
        lambda xp, x: xp.histogram(x, [1, 0]),
        lambda xp, x: xp.histogram(x, range=(1, 0)),
        lambda xp, x: xp.histogram(x, 9, (1, 1 + 4e-16)),
        lambda xp, x: xp.histogram([1, np.inf]),
        lambda xp, x: xp.histogram(x, weights=x[0]),
        lambda xp, x: xp.histogramdd(x, (2, 2)),
        lambda xp, x: xp.histogram2d(x[0], x[:, 0]),
    ],
)
def test_bad_arguments_fail_at_the_call(program):
    refuse(program, POINTS)

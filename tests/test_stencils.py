"""Kernels with borders, whose interior is computed without guards, and tiles with gaps."""

import random

import numpy as np
import pytest
from comparing import same

import fusile as fl

pytestmark = pytest.mark.sweep


def periodic(xp, x):
    return xp.roll(x, (1, -2), (0, -1)) + xp.roll(x, -1, -1) - x


def with_totals(xp, x):
    new = periodic(xp, x)
    return new + 0, new.sum(), abs(new.real).max(), (new == 3).any(), new.real.argmin()


def with_row_sums(xp, x):
    return xp.pad(x, 2, mode="reflect").sum(axis=-1)


def in_place(xp, x):
    x, y = x + 0, x * 2
    if xp is fl:
        fl.evaluate(x, y)
    x[1:, ..., 1:-1] += y[:-1, ..., 2:] - y[1:, ..., :-2] * y[0, ..., 1:-1]
    return x


def written_back(xp, x):
    x = x.copy()
    x[1:-1, ..., 1:-1] = (
        x[2:, ..., 1:-1] - x[1:-1, ..., :-2] + xp.arange(x.shape[-1] - 2, dtype="i1")
    )
    return x


def interior_only(xp, x):
    difference = x[1:, ..., 2:] - x[:-1, ..., :-2]
    return difference, (difference * difference).sum()


@pytest.mark.parametrize("dtype", ["int8", "float64", "complex64"])
@pytest.mark.parametrize(
    "shape", [(33, 32), (300, 7), (5, 700), (12, 13, 41), (37, 228), (18, 19, 35)]
)
@pytest.mark.parametrize(
    "program", [periodic, with_totals, with_row_sums, in_place, written_back, interior_only]
)
def test_borders_match_numpy(program, shape, dtype):
    real, imag = np.random.default_rng(0).integers(-4, 5, (2, *shape))
    host = (real + 1j * imag if dtype == "complex64" else real).astype(dtype)
    got, want = program(fl, fl.asarray(host)), program(np, host)
    got, want = (got, want) if isinstance(want, tuple) else ((got,), (want,))
    fl.evaluate(*got)
    for own, expected in zip(got, want, strict=True):
        same(own, expected)


def test_a_long_formula_is_not_computed_again_for_each_piece_of_its_padding():
    host = np.random.default_rng(0).random((80, 80))

    def program(xp, x):
        return xp.pad(xp.exp(xp.sin(x)) / xp.sqrt(x + 1), 2, mode="reflect")

    padded = program(fl, fl.asarray(host))
    assert fl.explain(padded).startswith("2 kernels")
    np.testing.assert_allclose(np.asarray(padded), program(np, host), rtol=1e-14)


def shifted(xp, x, shift, edges):
    """`x` moved by up to 5 along each axis. With "cut" edges it loses 5 points at each end."""
    if edges == "roll":
        return xp.roll(x, shift, tuple(range(x.ndim)))
    if edges != "cut":
        x = xp.pad(x, 5, mode=edges)
    return x[tuple(slice(5 + s, n - 5 + s) for s, n in zip(shift, x.shape, strict=True))]


@pytest.mark.parametrize("seed", range(60))
def test_random_stencils_match_numpy(seed):
    rng = random.Random(seed)
    dtype = rng.choice(["uint8", "int16", "float16", "float32", "float64", "complex64"])
    line = rng.choice([128, 131, 138, 272, 1034, 1040])
    shape = rng.choice([(41 * line,), (rng.randint(45, 70), line), (13, rng.randint(18, 45), line)])
    reach, edges = rng.choice([1, 1, 2, 5]), rng.choice(["roll", "roll", "cut", "cut", "constant"])
    taps = [tuple(rng.randint(-reach, reach) for _ in shape) for _ in range(rng.randint(2, 6))]
    ending = rng.choice(["store", "add", "write back", "total"])

    def program(xp, x, y):
        near = sum(shifted(xp, x, shift, edges) for shift in taps)
        inside = (slice(5, -5) if edges == "cut" else slice(None),) * x.ndim
        if ending == "add":
            y[inside] += near
        elif ending == "write back":
            x[inside] = near * y[inside]
        elif ending == "total":
            return near, near.real.astype("int64").sum(), near.real.max()
        return (near,) if ending == "store" else (x, y)

    hosts = np.random.default_rng(seed).integers(0, 9, (2, *shape)).astype(dtype)
    got = program(fl, *map(fl.asarray, hosts))
    fl.evaluate(*got)
    for own, expected in zip(got, program(np, *hosts), strict=True):
        same(own, expected)


def test_a_search_over_shifts_stops_compiling():
    host = np.random.default_rng(0).integers(0, 9, (144, 144)).astype("float32")
    image, before = fl.asarray(host), fl.stats()["compiles"]
    for y, x in np.ndindex(9, 9):
        got, want = (a[4:132, 4:132] - a[y : y + 128, x : x + 128] for a in (image, host))
        assert float(abs(got).sum()) == abs(want).sum()
    assert fl.stats()["compiles"] - before <= 6

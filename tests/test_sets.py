"""Distinct elements, and sets."""

import numpy as np
import pytest
from comparing import agree, random_bits, refuse, same, sample

import fusile as fl


@pytest.mark.parametrize("dtype", ["float32", pytest.param("bool", marks=pytest.mark.sweep)])
@pytest.mark.parametrize("shape", [(), (0,), (2,), (7, 90)])
@pytest.mark.parametrize("equal_nan", [True, False])
def test_unique_with_all_results(equal_nan, shape, dtype):
    host = random_bits(shape, dtype)
    agree(lambda xp, x: xp.unique(x, True, True, True, equal_nan=equal_nan), host)
    agree(lambda xp, x: xp.unique(x, return_counts=True, equal_nan=equal_nan), host)


def test_complex_nans_are_one():
    host = np.array([2j, complex(np.nan, 1), 1, complex(3, np.nan), 2j])
    agree(lambda xp, x: xp.unique(x, return_counts=True), host)


def test_the_array_api_forms_have_named_results():
    host = np.array([[2, np.nan, 1], [np.nan, 2, 2]])
    for name in ["unique_all", "unique_counts", "unique_inverse"]:
        got, want = getattr(fl, name)(host), getattr(np, name)(host)
        assert got._fields == want._fields
        same(got, want)
    same(fl.unique_values(host), np.array([1, 2, np.nan, np.nan]))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((200, 1), 0), ((200, 5), 0), ((2, 90, 2), -2), ((4, 999), 0), ((3, 0), 0), ((0, 3), 0)],
)
def test_unique_slices(shape, axis):
    agree(lambda xp, x: xp.unique(x, True, True, True, axis), sample(shape) // 3)


@pytest.mark.parametrize("name", ["union1d", "intersect1d", "setdiff1d", "setxor1d"])
@pytest.mark.parametrize("count", [0, 50])
def test_sets(name, count):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 60, (5, 9)).astype("float32"), rng.integers(0, 60, count) / 2
    a[0, :2], b[:1] = np.nan, np.nan
    agree(lambda xp, a, b: getattr(xp, name)(a, b), a, b)


def test_places_of_an_intersection_and_the_order_of_a_difference():
    a, b = np.array([5, 1, 9, 1, 3]), np.array([[3, 3], [7, 1]])
    agree(lambda xp, a, b: xp.intersect1d(a, b, return_indices=True), a, b)
    agree(lambda xp, a, b: xp.setdiff1d(a[2::-1], b, assume_unique=True), a, b)


def test_an_axis_out_of_range():
    refuse(lambda xp, x: xp.unique(x, axis=2), sample((3, 4)))

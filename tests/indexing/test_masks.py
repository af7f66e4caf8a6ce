"""`x[mask]`, which reads its count only when it must."""

import copy
import pickle

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl

HOST = sample((37, 50))


def shift(xp, x):
    x[x < 0] += 10
    return x


def reflect(xp, x):
    x[x < 0] = -x[x < 0]
    return x


def blend(xp, x):
    y, rows = x * 2, x[:, 0] > 0
    x[rows] = np.float64(3) * xp.abs(x[rows] - x.max()) + y[rows]
    return x


def fill(xp, x):
    x[:, x[0] > 0] = x[:, :1]
    x[x[:, 1] > 0] = x[2]
    x.T[x.T > 2] = 7
    return x


def totals(xp, x):
    return x[x > 0].sum(), xp.sum(x[x < 0] ** 2), (x[x != 1] == 1).any(), x[x == 2].mean()


@pytest.mark.parametrize("program", [shift, reflect, blend, fill, totals])
def test_these_launch_nothing_until_they_are_read(program):
    x = fl.asarray(HOST)
    fl.synchronize()
    before = fl.stats()["launches"]
    result = program(fl, x)
    assert fl.stats()["launches"] == before
    same(result, program(np, HOST.copy()))


def test_a_selection_keeps_the_values_that_it_was_made_from():
    def program(xp, x):
        mask = x > 0
        chosen, later = x[mask], x[mask]
        x += 100
        mask[0] = ~mask[0]
        x[mask] = 5
        return chosen.sum(), later, x

    agree(program, HOST)


@pytest.mark.sweep
def test_writing_back_under_another_mask_counts():
    def program(xp, x):
        mask = x > 0
        chosen = x[mask] * 2
        mask[:] = mask[::-1].copy()
        x[mask] = chosen
        return x

    def mismatch(xp, x):
        x[x > 0] = x[x > 1]

    agree(program, HOST)
    refuse(mismatch, HOST)


@pytest.mark.sweep
def test_a_selection_is_an_array_of_its_own():
    def program(xp, x):
        chosen = alias = x[x > 0]
        chosen *= 2
        alias[:3] = -1
        chosen += xp.arange(len(chosen))
        assert alias is chosen and isinstance(chosen, xp.ndarray)
        assert chosen.shape == (chosen.size,) and repr(chosen).startswith("array([")
        copies = copy.deepcopy(x[x > 1]), pickle.loads(pickle.dumps(x[x > 1]))
        return x, alias, xp.concatenate([x[x > 2], x[x < -2]]), x[0][x[0] > 0].max(), *copies

    agree(program, HOST)


@pytest.mark.sweep
def test_what_takes_only_fusile_arrays_takes_a_selection():
    x = fl.asarray(HOST)
    fl.evaluate(x[x > 0])
    assert "gather" in fl.explain(x[x > 0])
    same(fl.astype(x[x > 0], "int8"), HOST[HOST > 0].astype("int8"))
    same(np.sort(x[x > 0]), np.sort(HOST[HOST > 0]))


def test_a_selection_keeps_its_dtype_in_place():
    def halve(xp, x):
        x[x > 0] /= 2

    refuse(halve, sample(9, "int32"))
    refuse(lambda xp, x: x[x > 9].max(), HOST)


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 4097, 300_001])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 1])
def test_nonzero_at_block_edges(size, share):
    mask = np.random.default_rng(size).random(size) < share
    agree(lambda xp, mask: xp.flatnonzero(mask), mask)


@pytest.mark.sweep
def test_nonzero_and_its_forms():
    agree(lambda xp, x: (*x.nonzero(), *xp.where(x.T > 1), xp.argwhere(x)), HOST)
    agree(lambda xp, x: xp.argwhere(x), np.float64(2))
    refuse(lambda xp, x: xp.nonzero(x), np.float64(2))

"""Loops that walk through arrays: they give NumPy's values, and their rounds share a few plans."""

import numpy as np
import pytest
from comparing import agree

import fusile as fl

HERE = fl.zeros((), bool).device


def rows(xp, y):
    for i in range(1, len(y)):
        y[i] = y[i - 1] + y[i]
    return y


def columns(xp, y):
    return rows(xp, y.T)


def backwards(xp, y):
    return rows(xp, y[::-1, ::-2])


def history(xp, y):
    kept, state = xp.zeros(len(y), y.dtype), y[0].copy()
    for i in range(len(y)):
        state = xp.maximum(state - 1, y[i])
        kept[i] = state.max()
    return kept


def constant_steps(xp, y):
    steps, state = xp.full(y.shape, 2, y.dtype), y[0].copy()
    for step in steps:
        state += step
    return state


def overlapping(xp, y):
    flat = y.ravel()
    for i in range(len(y)):
        flat[i + 1 : i + 20] += flat[i : i + 19]
    return flat


def outlived(xp, y):
    """Each old value is still read after the write over it."""
    total = y[0] * 0
    for i in range(1, len(y)):
        old = y[i] * 2
        y[i] = y[i - 1] - 1
        total = total + y[i] * old
    return total, y


def copied(xp, y):
    copies = []
    for i in range(1, len(y)):
        y[i] += y[i - 1]
        if i % 97 == 0:
            copies.append(y.copy())
    return y, *copies


def products(xp, y):
    total = xp.zeros((y.shape[1],) * 2, y.dtype)
    for i in range(len(y) - 20):
        total += y[i : i + 20].T @ y[i + 1 : i + 21]
    return total


REPEATING = [rows, columns, backwards, history, constant_steps, overlapping]


def table(shape, dtype):
    return np.random.default_rng(0).integers(0, 4, shape).astype(dtype)


@pytest.mark.parametrize("loop", [*REPEATING, outlived, copied])
@pytest.mark.parametrize(
    ("width", "dtype"),
    [
        (12, "int64"),
        *(
            pytest.param(*case, marks=pytest.mark.sweep)
            for case in [(3, "uint8"), (257, "int16"), (1030, "int32")]
        ),
    ],
)
def test_a_walk_gives_numpys_values(loop, width, dtype):
    agree(loop, table((200, width), dtype))


@pytest.mark.parametrize("dtype", ["float32", pytest.param("complex128", marks=pytest.mark.sweep)])
def test_products_of_moving_batches(dtype):
    agree(products, table((150, 19), dtype))


@pytest.mark.skipif("opencl" in str(HERE), reason="its buffers have no addresses")
@pytest.mark.usual_budgets
@pytest.mark.parametrize("loop", [*REPEATING, products])
def test_a_long_walk_makes_few_plans(loop):
    y = fl.asarray(table((3000, 3000 if loop is columns else 20), "float32"))
    before = fl.stats()["plans"]
    fl.evaluate(loop(fl, y))
    assert fl.stats()["plans"] - before <= 12

"""Users' own functions, on whole arrays or item by item."""

import math

import numpy as np
import pytest
from comparing import agree, same, sample

import fusile as fl

pytestmark = pytest.mark.filterwarnings("error")


def test_formula_is_not_called_for_each_element():
    calls = []

    def formula(x, y, scale):
        calls.append(x)
        x += 1
        return x * scale[0] + y, x > y

    def program(xp, x, y):
        calls.clear()
        return *xp.vectorize(formula, excluded=["scale"])(x, y, scale=[2]), x

    agree(program, sample((50, 1)), sample(40))
    assert len(calls) < 10


@pytest.mark.parametrize(
    "function", [lambda x: x if x > 0 else 0.5, math.erf, lambda x: x - np.mean(x), lambda x: 1]
)
def test_other_functions_go_item_by_item_with_one_warning(function):
    host, ours = sample((4, 5)), fl.vectorize(function, otypes=[float])
    with pytest.warns(RuntimeWarning, match="each element") as caught:
        results = ours(host), ours(fl.asarray(host))
    assert len(caught) == 1
    same(results, (np.vectorize(function, otypes=[float])(host),) * 2)


@pytest.mark.sweep
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_functions_of_vectors_that_take_whole_arrays(axis):
    def program(xp, x):
        functions = xp.sum, lambda v: v[0] - v[-1], lambda v: v[:2, None] * v[None]
        return tuple(xp.apply_along_axis(function, axis, x) for function in functions)

    agree(program, sample((3, 4, 5)))


@pytest.mark.parametrize("function", [lambda v: v / v.max(), lambda v: v @ v, lambda v: len(v)])
def test_functions_that_look_across_vectors_go_one_by_one(function):
    host = np.full((9, 3), 2.0)
    host[1] = 1  # a vector that is not among the samples
    with pytest.warns(RuntimeWarning, match="each vector"):
        agree(lambda xp, x: xp.apply_along_axis(function, 1, x), host)

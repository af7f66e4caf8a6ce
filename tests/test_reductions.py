"""Reductions over any axes, with NumPy's keywords."""

import numpy as np
import pytest
from comparing import DTYPES, agree, refuse, same, sample

import fusile as fl

EXACT = ["sum", "prod", "min", "max", "any", "all", "argmin", "argmax", "count_nonzero"]
ROUNDED = ["mean", "var", "std"]


def tolerance(name, dtype):
    is_narrow = np.dtype(dtype).kind in "fc"
    return 8 * float(np.finfo(dtype if is_narrow else float).eps) if name in ROUNDED else 0


@pytest.mark.parametrize("name", [*EXACT, *ROUNDED, "ptp"])
def test_each_reduction_of_rows_and_of_everything(name):
    def program(xp, x):
        return getattr(xp, name)(x), getattr(xp, name)(x, axis=1, keepdims=1)

    agree(program, sample((3, 19)), rtol=tolerance(name, float))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", EXACT + ROUNDED)
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_each_reduction_of_each_dtype(axis, name, dtype):
    host = sample((2, 3) if name == "prod" else (5, 37), dtype)
    agree(lambda xp, x: getattr(xp, name)(x, axis), host, rtol=tolerance(name, dtype))


@pytest.mark.parametrize("n", [1, 2, 16, 17, 255, 256, 257, 1023, 1025, 4097, 70_001])
def test_lengths_around_block_edges(n):
    def program(xp, x):
        return x.sum(), x.sum(0), x.max(1), x[0].argmin()

    agree(program, sample((3, n), "float32", n))


@pytest.mark.sweep
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [(), 0, 2, -1, (0, 1), (3, 0), (1, 3), (0, 2, 3), (0, 1, 2, 3)])
def test_any_axes_of_a_strided_view(axis, keepdims):
    def program(xp, x):
        x = x[::-1, :, 1:].swapaxes(0, 3)
        return x.sum(axis, keepdims=keepdims), xp.amin(x, axis, keepdims=keepdims)

    agree(program, sample((67, 1, 6, 19), "int16"))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8"])
def test_narrow_integers_widen_unless_told_otherwise(dtype):
    agree(lambda xp, x: (x.sum(), x.sum(dtype=dtype), x.mean()), np.full(1000, 101).astype(dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_long_sums_do_not_stall(dtype):
    x = fl.asarray(np.full((300_000, 2), 0.1, dtype))
    tenth = np.dtype(dtype).type(0.1)
    want = np.full(2, float(tenth) * 300_000).astype(dtype)
    same(x.sum(axis=0), want, rtol=4 * float(np.finfo(dtype).eps))
    same(x.mean(), tenth, rtol=4 * float(np.finfo(dtype).eps))


def test_variance_survives_a_large_mean():
    host = 1e9 + sample(1000)
    agree(lambda xp, x: (x.var(), x.std(ddof=1), xp.var(x, correction=2)), host, rtol=1e-9)


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
def test_nan_wins_and_ties_go_to_the_first(name):
    real = sample((4, 300), "float32")
    real[1, [299, 70]] = np.nan
    real[2, [5, 9]] = np.inf, -np.inf
    real[3] = -np.inf
    agree(lambda xp, x: getattr(x, name)(axis=1), real)
    z = sample((3, 40), "complex64")
    z[1, [30, 7]] = complex(np.nan, 1), complex(2, np.nan)
    agree(lambda xp, x: (getattr(x, name)(axis=1).real, getattr(x, name)(axis=1).imag), z)


@pytest.mark.parametrize("name", ["any", "all", "argmin"])
def test_a_costly_row_is_whole_after_a_reduction_that_ends_early(name):
    def program(xp, x):
        costly = (x * x + x) // 3 % 5
        return costly + getattr(costly, name)(axis=1, keepdims=True)

    agree(program, np.arange(3 * 5003).reshape(3, 5003))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["int32", "complex128"])
@pytest.mark.parametrize("name", ["sum", "prod", "min", "max"])
def test_initial_and_where(name, dtype):
    def program(xp, x):
        reduce = getattr(xp, name)
        return reduce(x, 1, initial=2, where=x.real != 3), reduce(x[:, :0], 1, initial=-1)

    agree(program, sample((6, 5), dtype))


@pytest.mark.parametrize("name", ["any", "all", "mean", "var"])
def test_where_alone(name):
    mask = np.array([True, False, True, True, False])
    agree(lambda xp, x: getattr(x, name)(1, where=mask), sample((6, 5), "float32"), rtol=1e-6)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["sum", "prod", "any", "all", "count_nonzero", *ROUNDED])
def test_reductions_of_nothing(name):
    agree(lambda xp, x: tuple(getattr(xp, name)(x, axis) for axis in (None, 0, 1)), sample((0, 3)))


def test_extremes_over_full_axes_of_an_empty_array():
    agree(lambda xp, x: (x.max(1), x.argmin(1)), sample((0, 3)))


@pytest.mark.parametrize("name", EXACT + ROUNDED)
def test_reductions_of_one_value(name):
    agree(lambda xp, x: getattr(xp, name)(x), np.array(2.5))


def test_result_does_not_alias_its_input():
    def program(xp, x):
        x.sum(axis=())[...] = 9
        x.max(axis=0)[...] = 9
        return x

    agree(program, sample((1, 4)))


def test_softmax_of_huge_scores_subtracts_the_very_same_maximum():
    def program(xp, x):
        scores = x * 7.7e12
        raised = xp.exp(scores - scores.max(axis=-1, keepdims=True))
        return raised / raised.sum(axis=-1, keepdims=True)

    agree(program, np.random.default_rng(0).standard_normal((21, 257), "float32"))


def test_whole_array_comparisons():
    host = np.array([1.0, np.inf, np.nan])
    x = fl.asarray(host)
    assert fl.allclose(x, host * (1 + 1e-7), equal_nan=True) is True
    assert fl.allclose(x, host) is False
    assert fl.allclose(x[:1], 1.1, atol=0.2)
    assert fl.array_equal(x, host, equal_nan=True) is True
    assert not fl.array_equal(x, host)
    assert not fl.array_equal(x[:1], [[1.0]])
    agree(lambda xp, x: xp.isclose(x, 0.1, rtol=0, atol=0), np.array([0.1, 0.2], "float32"))


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: x.sum(2),
        lambda xp, x: x.sum((0, -2)),
        lambda xp, x: x.sum(1.0),
        lambda xp, x: x.mean(-3),
        lambda xp, x: x.argmax(2),
        lambda xp, x: x[:0].max(),
        lambda xp, x: x[:0].min(0),
        lambda xp, x: x[:0].argmax(),
        lambda xp, x: xp.ptp(x > 0),
        lambda xp, x: x.max(where=x > 0),
        lambda xp, x: x.sum(where=x),
        lambda xp, x: x[0].sum(where=x > 0),
        lambda xp, x: xp.var(x, ddof=1, correction=1),
    ],
)
def test_bad_reductions_raise_as_in_numpy(program):
    refuse(program, sample((2, 3)))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float64", "int16"])
@pytest.mark.parametrize("extra", [0, 1, 2047])
def test_the_first_extreme_of_a_stored_array_too_long_for_a_cache(dtype, extra):
    size = (34 << 20) // np.dtype(dtype).itemsize + extra
    host = np.zeros(size, dtype)
    for place in size - 1, size - 2000, 8192, 8191, 0:
        host[place] = np.nan if dtype == "float64" and place == 8192 else 7
        agree(lambda xp, x: (x.argmax(), x.argmin(keepdims=True)), host)
    agree(lambda xp, x: x.argmax(keepdims=True), host[None])


@pytest.mark.parametrize("shape", [(2111, 2050), (700_001, 3, 2)])
def test_places_of_the_extremes_of_long_columns(shape):
    host = np.random.default_rng(0).integers(0, 3000, shape).astype("float64")
    columns = host.reshape(shape[0], -1)
    columns[-1, :2], columns[[70, 2000], 2], columns[:, 3] = (-1, 3000), np.nan, 7
    x = fl.asarray(host)
    same(x.argmax(axis=0), host.argmax(axis=0))
    same(x.argmin(axis=0, keepdims=True), host.argmin(axis=0, keepdims=True))

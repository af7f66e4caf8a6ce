"""Running reductions."""

import numpy as np
import pytest
from comparing import DTYPES, agree, refuse, same, sample

import fusile as fl


@pytest.mark.parametrize("size", [0, 1, 2, 33, 255, 2047, 4096, 4097, 32_769, 300_001])
def test_cumsum_at_block_edges(size):
    agree(lambda xp, x: xp.cumsum(x), sample(size))
    agree(lambda xp, x: xp.cumsum(x), sample(size, "bool"))


@pytest.mark.parametrize(
    "shape", [(3001, 3), (700, 37), (3, 70_001), (5, 4099, 2), (2, 300, 300), (40_000, 2)]
)
def test_cumsum_along_each_axis(shape):
    for axis in range(len(shape)):
        agree(lambda xp, x, axis=axis: x.cumsum(axis), sample(shape))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["add", "multiply", "minimum", "maximum"])
def test_accumulate_for_every_dtype(name, dtype):
    for shape in [(40, 9), (40_001,)]:
        host = sample(shape, dtype)
        if name == "multiply" and host.dtype.kind in "fc":
            host = np.where(host == 0, 1, np.sign(host.real) + (host.real == 0)).astype(dtype)
        agree(lambda xp, x: getattr(xp, name).accumulate(x), host)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", ["subtract", "divide", "fmax", "logaddexp", "logical_xor", "logical_and", "bitwise_or"]
)
def test_accumulate_of_other_functions(name):
    host = sample((3, 21), "int16") | 1
    agree(lambda xp, x: getattr(xp, name).accumulate(x, 1), host, rtol=1e-5)


def test_nan_and_signed_zero_carry_on():
    host = np.array([-0.0, -0.0, 1, np.nan, 5])
    agree(lambda xp, x: (xp.signbit(x.cumsum()[:2]), xp.maximum.accumulate(x)), host)
    agree(lambda xp, x: (xp.nancumsum(x), xp.nancumprod(x[2:])), host)


def test_float_sums_are_accurate_and_repeat():
    host = np.random.default_rng(0).random(1_000_003, "float32")
    runs = [np.asarray(fl.cumsum(fl.asarray(host))) for _ in range(3)]
    np.testing.assert_allclose(runs[0], np.cumsum(host, dtype="float64"), rtol=5e-6)
    assert runs[0].tobytes() == runs[1].tobytes() == runs[2].tobytes()


@pytest.mark.sweep
def test_keywords():
    host = sample((4, 6), "int32")
    agree(lambda xp, x: xp.cumsum(x.T, dtype="float64"), host)
    agree(lambda xp, x: xp.cumulative_sum(x, axis=1, include_initial=True), host)
    agree(lambda xp, x: xp.cumulative_prod(x[0, :0], include_initial=True), host)
    agree(lambda xp, x: xp.cumsum(x, 0, out=x), host)
    same(np.add.accumulate(fl.asarray(host), axis=1), host.cumsum(1))
    refuse(lambda xp, x: xp.cumulative_sum(x), host)
    refuse(lambda xp, x: xp.cumsum(x, 2), host)
    refuse(lambda xp, x: xp.negative.accumulate(x), host)
    refuse(lambda xp, x: xp.less.accumulate(x), host)


@pytest.mark.sweep
@pytest.mark.parametrize("starts", [[1, 4, 5], [0, 4, 1, 5, 5, 2, 8], []])
@pytest.mark.parametrize("name", ["add", "bitwise_xor"])
def test_reduceat(name, starts):
    agree(lambda xp, x: getattr(xp, name).reduceat(x, starts, axis=1), sample((3, 9), "int8"))
    refuse(lambda xp, x: getattr(xp, name).reduceat(x, [9], axis=1), sample((3, 9), "int8"))


@pytest.mark.sweep
def test_unwrap():
    phases = np.random.default_rng(1).uniform(-9, 9, (2, 40))
    agree(lambda xp, x: xp.unwrap(x), phases, rtol=1e-12)
    agree(lambda xp, x: xp.unwrap(x, period=4), np.array([0, 2, 0, 3, 1, -2, 7]))


@pytest.mark.sweep
def test_unwrap_keywords():
    agree(lambda xp, x: xp.unwrap(x, period=5), np.array([0, 2, 0, 3, 1, -2, 7]))
    agree(lambda xp, x: xp.unwrap(x, 5.0, 0, period=3.0), sample((30, 2), "float32") * 2)

"""Arrays and scalars among Python's and NumPy's own objects."""

import copy
import math
import operator
import pickle

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl

BINARY = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le eq ne gt ge".split()


@pytest.mark.sweep
@pytest.mark.parametrize("apply", [*(getattr(operator, name) for name in BINARY), divmod])
def test_operator_works_from_both_sides(apply):
    agree(lambda xp, x: (apply(x, 3), apply(3, x)), np.arange(1, 6))


def test_unary_operators():
    agree(lambda xp, x: (-x, +x, abs(x), ~x), sample(5, "int8"))


@pytest.mark.parametrize(
    "other",
    [True, 2, 2.5, 1j, np.float64(2), np.int8(2), np.array(2.0), np.ones(3), [1, 2, 3], range(3)],
    ids=repr,
)
def test_only_pythons_own_numbers_are_weak(other):
    agree(lambda xp, x: (x * other, other * x, xp.add(x, other)), sample(3, "float32"))


def test_lazy_scalars_are_strong():
    agree(lambda xp, x, y: x * y.sum(), sample(3, "float32"), sample(3))


def test_integers_beyond_the_dtype():
    agree(lambda xp, x: (x < 300, x == -(10**50), x / 10**50), sample(3, "uint8"))
    refuse(lambda xp, x: x + 300, sample(3, "uint8"))
    refuse(lambda xp, x: x + 10**30, sample(3, "int64"))


def test_formulas_with_the_same_operations_in_another_order_are_told_apart():
    hosts = np.random.default_rng(0).uniform(1, 2, (3, 70))
    for picks in [(0, 1, 2), (0, 2, 1), (1, 0, 2), (0, 0, 1), (0, 1, 0), (1, 0, 0)]:

        def program(xp, a, b, c, picks=picks):
            first, second, third = ([a + b, b * c, c][pick] for pick in picks)
            return (first - second) / third

        agree(program, *hosts)


def test_unknown_operands_get_their_turn():
    class Other:
        def __radd__(self, x):
            return "add"

        def __rmatmul__(self, x):
            return "matmul"

    x = y = fl.ones(2)
    y += Other()
    assert (x + Other(), x @ Other(), y) == ("add", "matmul", "add")
    assert operator.eq(x, None) is False
    with pytest.raises(TypeError, match="unsupported operand"):
        x * {}
    with pytest.raises(TypeError):
        pow(x, 2, 3)


def test_numpys_functions_hand_over_or_convert():
    host = sample((2, 3))
    x = fl.asarray(host)
    same(np.negative(x), -host)
    same(np.sum(x, axis=0), host.sum(0))
    same(np.reshape(x, -1), host.ravel())
    total = alias = np.ones((2, 3))
    total += x
    assert total is alias
    np.testing.assert_array_equal(total, host + 1)
    np.testing.assert_array_equal(np.array([x[0, 0], x.sum()]), [host[0, 0], host.sum()])
    assert np.asarray(x, "int8").dtype == np.int8


def test_scalar_converts_as_numpys_does():
    total = fl.asarray([1.25, 1.5]).sum()
    assert (float(total), int(total), complex(total), bool(total)) == (2.75, 2, 2.75 + 0j, True)
    assert (round(total), math.floor(total), total.item()) == (3, 2, 2.75)
    same(round(total, 1), np.float64(2.8))
    assert (f"{total:.1e}", str(total), repr(total)) == ("2.8e+00", "2.75", "np.float64(2.75)")
    assert {2.75: "found"}[total] == "found"
    assert "abc"[fl.asarray([1, 2])[1]] == "c"
    assert str(fl.asarray([0.1], "float32")[0]) == "0.1"
    assert int(fl.asarray([2**64 - 1])[0]) == 2**64 - 1


def test_scalar_is_immutable_but_a_0d_array_is_not():
    def program(xp, x):
        scalar = kept = x.sum()
        scalar += 1
        xp.asarray(kept)[...] = 9
        kept.reshape(1)[0] = 9
        kept[None][0] = 9
        array = alias = xp.array(1.0)
        array += 1
        return scalar, kept, alias

    agree(program, sample(3))


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: bool(x),
        lambda xp, x: float(x),
        lambda xp, x: float(x.sum() * 1j + x),
        lambda xp, x: int(x.sum() * np.nan),
        lambda xp, x: operator.index(x.sum()),
        lambda xp, x: operator.index(x.any()),
        lambda xp, x: round(x),
        lambda xp, x: hash(x),
        lambda xp, x: hash(xp.array(1)),
        lambda xp, x: len(x.sum()),
        lambda xp, x: iter(x.sum()),
        lambda xp, x: x.item(),
        lambda xp, x: x.item(6),
        lambda xp, x: f"{x:.2f}",
    ],
)
def test_bad_conversions_raise_as_in_numpy(program):
    refuse(program, sample((2, 3)))


def test_arrays_are_sequences():
    host = sample((3, 4), "int16")
    x = fl.asarray(host)
    assert (len(x), x.tolist(), x.T.tobytes()) == (3, host.tolist(), host.T.tobytes())
    assert (x.item(5), x.item(2, -1), x.item((1, 1))) == (host.item(5), host[2, -1], host[1, 1])
    same(tuple(x), tuple(host))
    same(tuple(reversed(x[0])), tuple(host[0, ::-1]))
    assert host[1, 2] in x
    assert 99 not in x


@pytest.mark.parametrize("dtype", ["int64", "float32"])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (1001,), (40, 50), (2, 7, 100)])
def test_text_is_numpys(shape, dtype):
    host = (np.arange(math.prod(shape)).reshape(shape) * 1234.5).astype(dtype)
    host = np.asarray(host)
    x = fl.asarray(host)
    assert (str(x), f"{x}") == (str(host), f"{host}")
    if np.lib.NumpyVersion(np.__version__) >= "2.2.0":  # which added the shape to summaries
        assert repr(x) == repr(host)


def test_printing_reads_only_the_edges():
    assert str(fl.arange(10**12) % 10) == "[0 1 2 ... 7 8 9]"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_are_independent(clone):
    host = sample((3, 4), "complex64")
    x = fl.asarray(host)
    twin, scalar = clone(x[:, ::2]), clone(x[0, 0])
    x[...] = 0
    same(twin, host[:, ::2])
    assert hash(scalar) == hash(complex(host[0, 0]))
    assert clone(fl.exp) is fl.exp

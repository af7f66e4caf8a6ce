"""Writes: through views, in place, and to `out`."""

import operator

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl


@pytest.mark.parametrize(
    "value", [2.9, True, np.float32(-1.5), [7, 8, 9], np.ones((1, 1, 2, 1))], ids=repr
)
def test_values_are_cast_and_broadcast(value):
    def program(xp, x):
        x[1:3, ::2] = value
        return x

    agree(program, sample((4, 5), "int16"))


@pytest.mark.parametrize("n", [2, 17, 513])
def test_overlapping_writes_read_the_old_values(n):
    def program(xp, square, line):
        earlier = square + 1
        square += 3 * square.T
        line[1:] = line[:-1]
        line[:-1] -= line[1:]
        line[::-1] = line
        return earlier, square, line

    agree(program, sample((n, n), "int32"), np.arange(n * 9) ** 2)


def test_pending_readers_and_copies_keep_the_old_values():
    def program(xp, x):
        view, copy, total, first = x[1:], x.copy(), x.sum(), x[1]
        x[1] = 50
        x *= 2
        return view, copy, total, first, x

    agree(program, sample(300))


def test_elements_swap():
    def program(xp, x):
        x[0], x[-1] = x[-1], x[0]
        x[1] += 10
        return x

    agree(program, np.arange(5))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_writes_touch_only_their_elements_and_parts(dtype):
    def program(xp, z):
        z[1:-1, 1::3] *= 2 - 1j
        z[2, 5] = 7j
        z.real[::2, 3:] = -9
        z[3].imag += z[4].real
        z[0].imag = 5
        return z

    agree(program, sample((5, 29), dtype))


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", "add sub mul floordiv mod pow and or xor lshift rshift matmul".split()
)
def test_in_place_operator_writes_to_the_same_array(name):
    def program(xp, x, y):
        alias = x[::-1]
        assert getattr(operator, f"__i{name}__")(x, y) is x
        return alias

    agree(program, sample((3, 3), "int32"), sample((3, 3), "uint8") + 1)


def test_in_place_result_is_rounded_once_to_the_target():
    rng = np.random.default_rng(0)
    hosts = rng.random(99, "float32"), rng.random(99)
    agree(lambda xp, x, y: operator.itruediv(x, y), *hosts)


def test_fill_and_copyto():
    def program(xp, x, y):
        x[0].fill(4)
        xp.copyto(x[1], 2)
        xp.copyto(x[2:], y, where=y > 0)
        xp.copyto(y, 2.5, casting="unsafe", where=[True, False, False])
        return x, y

    agree(program, sample((4, 3), "float32"), sample(3, "int64"))


def test_ufuncs_take_out_where_and_dtype():
    def program(xp, x, y):
        assert xp.add(x, 1, out=y) is y
        xp.multiply(x, x, y[::-1], where=x > 0)
        xp.negative(y[0], out=(x,))
        whole = xp.zeros(3, "int8")
        xp.divide(x[0], 2, out=whole, casting="unsafe")
        return x, y, whole, xp.add(whole, 100, dtype="float32"), xp.add(1, 2, out=xp.ones(2))

    agree(program, sample((4, 3)), sample((4, 3), seed=1))


def test_reductions_and_products_take_out():
    def program(xp, x):
        out = xp.zeros((4, 3), "float32")
        row = out[0]
        assert xp.sum(x, axis=0, out=row) is row
        x.max(0, out[1])
        xp.matmul(x, x[0], out=out[2])
        xp.concatenate([x[0, :1], x[1, 1:]], out=out[3])
        return out

    agree(program, sample((3, 3)))


def test_loop_that_brings_a_new_input_each_round_needs_no_evaluate():
    def program(xp):
        level, history = xp.ones(7), xp.zeros(7)
        for inflow in sample((1500, 3, 7)):
            level -= xp.asarray(inflow).max(axis=0)
            history += level
        return history

    agree(program)


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: operator.iadd(x, 1.5),
        lambda xp, x: operator.itruediv(x, x),
        lambda xp, x: operator.iadd(x[0], x),
        lambda xp, x: operator.imatmul(x, x.T),
        lambda xp, x: operator.imul(xp.broadcast_to(x[0], (900, 3)), 2),
        lambda xp, x: operator.setitem(xp.broadcast_to(x, (2, 2, 3))[0], 0, 1),
        lambda xp, x: operator.setitem(x.diagonal(), 0, 1),
        lambda xp, x: operator.setitem(x.imag, 0, 1),
        lambda xp, x: operator.setitem(x, 0, [1, 2]),
        lambda xp, x: operator.setitem(x, 0, 300),
        lambda xp, x: operator.setitem(x, 0, [1, 2, 300]),
        lambda xp, x: operator.setitem(x, (0, 0), np.nan),
        lambda xp, x: operator.setitem(x, (0, 0), np.inf),
        lambda xp, x: operator.setitem(x, (0, 0), 1j),
        lambda xp, x: operator.setitem(x, 2, 0),
        lambda xp, x: operator.setitem(x.sum(), (), 0),
        lambda xp, x: operator.delitem(x, 0),
        lambda xp, x: setattr(x, "imag", 1),
        lambda xp, x: xp.copyto(x, 1.5),
        lambda xp, x: xp.copyto(x, x, where=x),
        lambda xp, x: xp.add(x, 1.5, out=x),
        lambda xp, x: xp.add(x, x, out=x[0]),
        lambda xp, x: xp.add(x, x, out=[0]),
        lambda xp, x: xp.add(x),
        lambda xp, x: xp.add(x, x, colour=1),
        lambda xp, x: xp.sum(x, axis=0, out=x),
    ],
)
def test_bad_writes_raise_as_in_numpy_and_change_nothing(program):
    host = sample((2, 3), "int8")
    x = fl.asarray(host)
    refuse(lambda xp: program(xp, x if xp is fl else host.copy()))
    same(x, host)

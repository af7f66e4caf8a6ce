"""Splitting, repeating and padding; grids; and views that are described in bytes."""

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl

MATRIX = np.arange(35, dtype="int32").reshape(5, 7)


def windows(xp, *args):
    return xp.lib.stride_tricks.sliding_window_view(*args)


def strided(xp, *args):
    return xp.lib.stride_tricks.as_strided(*args)


PROGRAMS = {
    "split": lambda xp, x: (*xp.split(x, 5), *xp.split(x, [2, -2, 50], 1)),
    "array_split": lambda xp, x: (*xp.array_split(x, 3, -1), *xp.array_split(x, 7)),
    "unstack": lambda xp, x: xp.unstack(x, axis=1),
    "tile": lambda xp, x: (xp.tile(x, 2), xp.tile(x[0], (2, 1, 3)), xp.tile(x, (0, 1))),
    "stacks": lambda xp, x: (xp.dstack([x, x]), xp.column_stack([x, x[:, 0], [1] * 5])),
    "append": lambda xp, x: (xp.append(x, 1.5), xp.append(x, x[:1], 0)),
    "flips": lambda xp, x: (xp.fliplr(x), xp.flipud(x), *(xp.rot90(x, k) for k in range(-1, 3))),
    "diag": lambda xp, x: (xp.diag(x, 1), xp.diag(x[0]), xp.diag(x[0], 2), xp.diag(x[0], -1)),
    "trace": lambda xp, x: (xp.trace(x), x.trace(-1, dtype=float)),
    "windows": lambda xp, x: (windows(xp, x, (2, 3)), windows(xp, x[::-1], (2, 2), (0, 0))),
    "as_strided": lambda xp, x: (strided(xp, x, (4, 3), (8, 4)), strided(xp, x[2], (3,), (-28,))),
    "select": lambda xp, x: xp.select([x < 9, x % 2 == 0], [x * 2, 7], -1),
    "r_": lambda xp, x: (xp.r_[x[0], 3, 1:4], xp.r_[0:1:5j, [2]], xp.r_["0,2", x[0], x]),
    "c_": lambda xp, x: (xp.c_[x, x[:, 0]], xp.c_[0:3, 1.5:4], xp.r_["1,3,1", x[0], x[1]]),
    "mgrid": lambda xp, x: (xp.mgrid[:3, 1:7:2], xp.mgrid[-1:1:7j, 0:1:0.3], xp.mgrid[0:1:4j]),
    "ogrid": lambda xp, x: (*xp.ogrid[:3, 0:1:4j], xp.ogrid[2:9]),
    "indices": lambda xp, x: (xp.indices((2, 3)), *xp.indices((2, 3), "int8", sparse=True)),
    "fromfunction": lambda xp, x: xp.fromfunction(lambda i, j, k: i * k + j, (3, 4), k=9),
    "contiguous": lambda xp, x: (xp.ascontiguousarray(x.T), xp.asfortranarray(x, float)),
}


@pytest.mark.sweep
@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_matches_numpy(program):
    agree(program, MATRIX)


@pytest.mark.parametrize(
    "mode", ["constant", "edge", "reflect", "symmetric", "wrap", "maximum", "minimum", "mean"]
)
@pytest.mark.parametrize(
    "width", [((1, 2), (0, 3)), *(pytest.param(n, marks=pytest.mark.sweep) for n in (0, 5, 23))]
)
def test_pad(width, mode):
    agree(lambda xp, x: (xp.pad(x, width, mode), xp.pad(x[:1], width, mode)), MATRIX**2)


def test_pad_corners_take_the_last_axis_constants():
    agree(lambda xp, x: xp.pad(x, (1, 2), constant_values=((1, 2), (3, 4.5))), MATRIX)


def test_writes_through_split_diagonal_and_strided_views():
    def program(xp, x):
        xp.split(x, [3], 1)[1][...] = 0
        xp.fill_diagonal(x, [-1, -2])
        strided(xp, x, (2, 2), (56, 8))[...] = 9
        return x

    agree(program, MATRIX)


def test_strided_views_stay_inside_and_do_not_race():
    x = fl.asarray(MATRIX)
    for shape, strides in ((36,), (4,)), ((2,), (-4,)), ((2,), (2,)), ((2**40,), (2**62,)):
        with pytest.raises(ValueError, match="as_strided"):
            strided(fl, x, shape, strides)
    assert not strided(fl, x, (3, 3), (4, 4)).flags.writeable


@pytest.mark.parametrize("dtype", ["float32", "uint8", "int64", "complex64"])
def test_view_as_another_dtype_shares_its_bytes(dtype):
    def program(xp, x):
        other = x[1:, 2:].view(dtype)
        before = other.copy()
        other[1, 0] = 3
        x[3] = 2**30
        return before, other, x

    agree(program, sample((4, 6), "uint8").astype("int32") << 28)


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[::-2, 1:], np.real])
def test_strides_and_flags(view):
    host = sample((5, 4), "complex64")
    ours, theirs = view(fl.asarray(host)), view(host)
    assert ours.strides == theirs.strides
    assert [ours.flags[flag] for flag in "CFW"] == [theirs.flags[flag] for flag in "CFW"]


def test_logspace():
    same(fl.logspace(-2, 3, 11), np.logspace(-2, 3, 11), rtol=1e-15)
    agree(lambda xp: xp.logspace(0, 3, 4, base=[2.0, 3.0], axis=-1), rtol=1e-15)


def test_isscalar():
    x = fl.ones(2)
    assert [fl.isscalar(a) for a in (x[0], 2.5, x, fl.array(1))] == [True, True, False, False]


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: xp.split(x, 2),
        lambda xp, x: xp.array_split(x, 0),
        lambda xp, x: xp.tile(x, -1),
        lambda xp, x: xp.pad(x, -1),
        lambda xp, x: xp.pad(x, 1.5),
        lambda xp, x: xp.pad(x, (1, 2, 3)),
        lambda xp, x: xp.pad(x[:0], 1, "edge"),
        lambda xp, x: xp.pad(x, 1, "mirror"),
        lambda xp, x: xp.fliplr(x[0]),
        lambda xp, x: xp.rot90(x, axes=(0, 0)),
        lambda xp, x: xp.diag(x[None]),
        lambda xp, x: xp.fill_diagonal(x[0], 1),
        lambda xp, x: windows(xp, x, 6, 0),
        lambda xp, x: windows(xp, x, 2),
        lambda xp, x: xp.select([x], [x]),
        lambda xp, x: xp.select([x > 0], []),
        lambda xp, x: xp.indices((-1,)),
        lambda xp, x: x.view("int64"),
        lambda xp, x: x.T.view("int8"),
        lambda xp, x: xp.broadcast_shapes((2,), (3,)),
    ],
)
def test_bad_arguments_raise_as_in_numpy(program):
    refuse(program, MATRIX)

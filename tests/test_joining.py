"""Arrays made of pieces: concatenate, stack, roll and diff."""

import numpy as np
import pytest
from comparing import agree, refuse, sample


@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_concatenate_fuses_with_work_on_both_sides(axis):
    def program(xp, x):
        return xp.concatenate([x * 2, x[::-1], x[:, :, ::-1] + 1], axis) - 1

    agree(program, sample((3, 5, 43), "float32"))


@pytest.mark.parametrize("dtypes", ["bool int8", "int8 uint8 float16", "uint64 int8", "f8 c8"])
def test_concatenate_promotes(dtypes):
    agree(lambda xp, *pieces: xp.concat(pieces), *(sample(3, dtype) for dtype in dtypes.split()))


def test_concatenate_takes_empty_pieces_host_data_and_a_dtype():
    agree(lambda xp, x: xp.concatenate([x[:0], x, [1, 2], np.ones(3)], dtype="f4"), sample(4))
    agree(lambda xp, x: xp.concatenate([x[:0], x[:0]]), sample((2, 3)))
    agree(lambda xp, x: xp.concatenate(x), sample((2, 3, 4)))


def test_a_single_piece_or_no_shift_still_copies():
    def program(xp, x):
        for copy in xp.concatenate([x]), xp.stack([x]), xp.roll(x, 0), xp.roll(x, 4, 0):
            copy[...] = 9
        return x

    agree(program, sample(4))


def test_many_pieces():
    agree(lambda xp, x: xp.stack([row * 2 for row in x], axis=1), sample((700, 3)))


@pytest.mark.sweep
@pytest.mark.parametrize("shape", [(), (3,), (2, 3)])
@pytest.mark.parametrize("name", ["stack", "vstack", "hstack"])
def test_stacking(name, shape):
    agree(lambda xp, x, y: getattr(xp, name)((x, y)), sample(shape), sample(shape, seed=1))


@pytest.mark.parametrize(
    ("shift", "axis"),
    [(1, 0), (-70, -1), (5, None), ((1, -2), (0, 2)), (3, (0, 1, 2)), ((1, 2), 1), (2**62, 1)],
)
def test_roll(shift, axis):
    agree(lambda xp, x: xp.roll(x, shift, axis) - x, np.arange(4 * 5 * 33).reshape(4, 5, 33))


def test_roll_of_nothing():
    agree(lambda xp, x: (xp.roll(x, 2), xp.roll(x, 1, 0), xp.roll(x.sum(), 1)), sample((0, 3)))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "complex64"])
@pytest.mark.parametrize("n", [0, 1, 2, 257])
def test_diff(n, dtype):
    agree(lambda xp, x: xp.diff(x[:, ::-1]), sample((3, n), dtype))


def test_diff_takes_an_order_and_edges():
    def program(xp, x):
        edged = xp.diff(x, axis=0, prepend=0, append=x[:2])
        return xp.diff(x, 0), xp.diff(x, 3), xp.diff(x, 9, 0), edged

    agree(program, sample((4, 9)))


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: xp.concatenate([]),
        lambda xp, x: xp.concatenate([x, x.T]),
        lambda xp, x: xp.concatenate([x, x[0]]),
        lambda xp, x: xp.concatenate([x, x], 2),
        lambda xp, x: xp.concatenate([x.sum(), x.sum()]),
        lambda xp, x: xp.concatenate([x], dtype=int),
        lambda xp, x: xp.concatenate(row for row in x),
        lambda xp, x: xp.stack([x, x[1:]]),
        lambda xp, x: xp.stack([x], 3),
        lambda xp, x: xp.roll(x, 1, 2),
        lambda xp, x: xp.roll(x, (1, 2, 3), (0, 1)),
        lambda xp, x: xp.diff(x, -1),
        lambda xp, x: xp.diff(x.sum()),
        lambda xp, x: xp.diff(x, axis=2),
    ],
)
def test_bad_pieces_raise_as_in_numpy(program):
    refuse(program, sample((2, 3)))

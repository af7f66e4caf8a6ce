"""Products of vectors and matrices, and norms."""

import numpy as np
import pytest
from comparing import DTYPES, agree, refuse, same, sample

import fusile as fl

SHAPES = [
    ((257,), (257,)),
    ((33, 65), (65,)),
    ((65,), (65, 33)),
    ((2, 5, 19), (19,)),
    ((19,), (2, 19, 5)),
    ((3, 3), (3, 3)),
    ((300, 3), (3, 2)),
    ((33, 17), (17, 65)),
    ((2, 3, 9, 17), (17, 11)),
    ((9, 17), (3, 17, 11)),
    ((2, 1, 9, 17), (3, 17, 11)),
    ((9, 17), (1, 1, 17, 11)),
    ((4, 0), (0, 5)),
    ((0, 40), (40, 50)),
    ((0, 20, 40), (40, 50)),
]


@pytest.mark.parametrize(("left", "right"), SHAPES, ids=str)
def test_matmul_shapes(left, right):
    agree(lambda xp, a, b: a @ b, sample(left, "float32"), sample(right, "float32", 1))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("left", "right"), SHAPES, ids=str)
def test_matmul_and_dot_of_each_dtype(left, right, dtype):
    hosts = sample(left, dtype), sample(right, dtype, 1)
    agree(lambda xp, a, b: (xp.matmul(a, b), a.dot(b)), *hosts)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float64", "complex64"])
def test_matmul_of_views_leaves_them_alone(dtype):
    agree(lambda xp, x: (x.T @ x, x[::-1, 1::2] @ x[3:21, ::-1], x), sample((40, 37), dtype))


def test_matmul_promotes_and_takes_host_operands():
    host = sample((20, 20), "int32")
    agree(lambda xp, x: (x @ host, host @ x, [1] * 20 @ x), sample((20, 20), "float32"))


def test_float16_products_add_in_float32():
    ones = fl.ones(5000, "float16")
    same(ones @ ones, np.float16(5000))


def test_other_products():
    def program(xp, a, b):
        along_rows = xp.vecdot(a, b[:, :1], axis=0)
        return xp.vdot(a, b.T), xp.vecdot(a, b[0]), along_rows, xp.outer(a, b[0]), xp.dot(a, 2)

    agree(program, sample((4, 21), "complex128"), sample((4, 21), "complex64", 1))


@pytest.mark.sweep
@pytest.mark.parametrize("order", [None, 0, 1, 2, 3, -1, np.inf, -np.inf])
def test_vector_norms(order):
    agree(lambda xp, x: xp.linalg.norm(x, order, axis=1), sample((3, 21)) + 0.5, rtol=1e-14)


@pytest.mark.parametrize("order", [None, "fro", 1, -1, np.inf, -np.inf])
def test_matrix_norms(order):
    def program(xp, x):
        return xp.linalg.norm(x[0], order), xp.linalg.norm(x, order, (2, 0), keepdims=True)

    agree(program, sample((3, 4, 5), "int32"), rtol=1e-14)


def test_norm_of_all_elements_is_real():
    def program(xp, x):
        return xp.linalg.norm(x), xp.linalg.vector_norm(x, axis=(0, 1)), xp.linalg.norm(x[:0])

    agree(program, sample((3, 4, 5), "complex64"), rtol=1e-6)


def test_misaligned_shapes_are_named():
    refuse(lambda xp, x: x @ x, sample((2, 3)), match=r"\(2, 3\) and \(2, 3\).*3 is not 2")


@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: x @ 2,
        lambda xp, x: x @ x[0, :1],
        lambda xp, x: x[:, :1] @ x.T,
        lambda xp, x: xp.ones((2, 3, 3)) @ xp.ones((4, 3, 3)),
        lambda xp, x: xp.dot(x, xp.ones((3, 2, 3))),
        lambda xp, x: xp.vdot(x, x[0]),
        lambda xp, x: xp.vecdot(x, x[:, :1]),
        lambda xp, x: xp.linalg.norm(x, 3),
        lambda xp, x: xp.linalg.norm(x[0], "fro"),
        lambda xp, x: xp.linalg.norm(x[None], 1),
        lambda xp, x: xp.linalg.norm(x, axis=2),
    ],
)
def test_bad_products_raise_as_in_numpy(program):
    refuse(program, sample((2, 3)))

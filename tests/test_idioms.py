"""Formulas that the CPU runs as one loop, or stops early, at the edges of their blocks."""

import numpy as np
import pytest
import scipy.sparse
from comparing import INTEGERS, agree, random_bits, same, sample

import fusile as fl
import fusile.sparse


def some(usual, *others):
    return [usual, *(pytest.param(other, marks=pytest.mark.sweep) for other in others)]


@pytest.mark.parametrize("dtype", some("int32", *(name for name in INTEGERS if name != "int32")))
def test_division_by_a_scalar(dtype):
    limits = np.iinfo(dtype)
    near = [0, 1, 2, 3, 7, 10, 64, limits.max // 2, limits.max // 2 + 1, limits.max // 2 + 2]
    near += [limits.max - 1, limits.max, limits.min, limits.min + 1]
    near += [-1, -2, -3, -7, -64] if limits.min else []
    values = np.concatenate([np.array(near, dtype), random_bits(1000, dtype)])
    for divisor in values[:40]:
        agree(lambda xp, x, d=divisor: (x // d, x % d, xp.fmod(x, d)), values)


@pytest.mark.parametrize("last", [0, 2**31 - 1, 2**31, -1])
def test_division_of_int64_values_that_nearly_all_fit_31_bits(last):
    values = np.append(np.random.default_rng(0).integers(0, 2**31, 999), last)
    for divisor in (1, 2, 3, 7, 641, 2**30, 2**30 + 1, 2**31 - 1, 2**31, -5):
        agree(lambda xp, x, d=divisor: (x // d, x % d), values)


@pytest.mark.parametrize("bounds", [(-1, 2), (2, -1), (np.nan, 1), (0, np.nan)])
def test_a_minimum_of_a_maximum(bounds):
    least, greatest = bounds
    agree(lambda xp, x: xp.minimum(xp.maximum(x, least), greatest), random_bits(999, "float32"))


@pytest.mark.sweep
def test_division_of_each_row_by_its_own_scalar():
    agree(
        lambda xp, x, d: xp.divmod(x, d), random_bits((7, 5000), "int64"), sample((7, 1), "int64")
    )


@pytest.mark.parametrize("dtype", some("float32", "float64", "int64", "uint8", "bool", "float16"))
@pytest.mark.parametrize("n", some(4097, 31, 32, 33, 2**20 + 2**14, 2**20 + 2**14 + 5))
def test_the_first_extreme_is_found_wherever_it_lies(n, dtype):
    for place in {0, 31 % n, 32 % n, n // 2, n - 6, n - 1}:
        x = np.zeros(n, dtype)
        x[place] = x[-1] = 1
        agree(lambda xp, x, y: (x.argmax(), y.argmin()), x, (x == 0).astype(dtype))
        if x.dtype.kind == "f":
            x[0], x[place], x[-1] = np.inf, np.nan, np.nan
            agree(lambda xp, x: (x.argmax(), x.argmin()), x)
    agree(lambda xp, x: (x.argmax(), x.argmin()), np.zeros(n, dtype))


@pytest.mark.sweep
@pytest.mark.parametrize(
    "shape", [(2, 140_001), (700, 300), (3, 200, 257), (140_001, 2), (900, 40)]
)
def test_extremes_of_large_arrays_along_any_axis(shape):
    x = np.random.default_rng(0).integers(0, 300, shape).astype(float)
    for axis in (None, 0, -1):
        agree(lambda xp, x, a=axis: (x.argmax(a), abs(x.T - 9).argmin(a, keepdims=True)), x)


@pytest.mark.parametrize("dtype", some("float32", "float64", "float16"))
@pytest.mark.parametrize("n", some(65, 17, 31, 32, 33, 63, 64, 200, 1000))
def test_each_rows_first_extreme_is_found_wherever_it_lies(n, dtype):
    def both(xp, x):
        return x.argmax(1), (-x).argmin(1)

    later_too = np.triu(np.ones((n, n), dtype))
    for x in np.eye(n, dtype=dtype), later_too:
        agree(both, x)
        agree(both, np.where(x, np.nan, later_too[::-1]))
        agree(both, np.where(x, np.inf, -np.inf).astype(dtype))
        agree(both, np.where(x, -0.0, 0.0).astype(dtype))
        agree(lambda xp, x: (x - x.max(1, keepdims=True)).argmax(1) + x.argmax(1), x)


@pytest.mark.parametrize("otherwise", [-1, 20_000, 10**6])
def test_a_minimum_of_positions_that_is_no_search(otherwise):
    positions = np.arange(100_000)
    for mask in (positions >= 0, positions != 90_000, positions > 50_000, positions < 0):
        agree(lambda xp, m: xp.where(m, xp.arange(m.size), otherwise).min(), mask)


@pytest.mark.parametrize("n", some(257, 255, 256, 16385, 5_000_000))
def test_any_and_all_stop_without_losing_other_results(n):
    def program(xp, mask):
        rows = xp.stack([mask, mask & False])
        copy, both = mask ^ True, (mask.any(), (~mask).any())
        if xp is fl:
            fl.evaluate(copy, *both)
        return (
            mask.any(),
            (~mask).all(),
            rows.any(1),
            (~rows).all(1),
            rows.any(1).all(),
            copy,
            *both,
        )

    for place in (0, 254, n // 2, n - 1, n):
        agree(program, np.arange(n) == place)


@pytest.mark.parametrize("dtype", some("float64", "float32", "int16", "bool"))
@pytest.mark.parametrize("n", some(1000, 31, 32, 33, 70_000))
def test_writes_under_a_sparse_mask(n, dtype):
    def program(xp, x, y, mask):
        x[mask] = 1
        np.asarray(x)
        y[mask] = x[mask]
        x[...] = xp.where(mask, x, y)
        return x, y

    mask = np.isin(np.arange(n), [0, 31, 64, 500, n - 1])
    agree(program, random_bits(n, dtype), random_bits(n, dtype, 1), mask)


@pytest.mark.parametrize("width", some(65, 3, 63, 64, 5000))
def test_gathers_of_rows_and_of_columns(width):
    def program(xp, x, rows, columns):
        return x[rows], x[1:, 1:][rows], x[:, ::-1][rows], x[:, columns], x[0][columns // 2 + 1]

    columns = np.arange(width)
    columns[[1, width // 2]] = columns[[width // 2, 1]]
    agree(program, random_bits((20, width), "int32"), np.array([18, -1, 0, 3, 3, -19]), columns)


@pytest.mark.parametrize("dtype", some("complex64", "complex128"))
def test_complex_arithmetic_keeps_its_bits_when_fused(dtype):
    a, b = (fl.asarray(random_bits(1001, dtype, seed)) for seed in (0, 1))
    product = a * b
    fl.evaluate(product)
    same(product.real, a.real * b.real - a.imag * b.imag)
    same(product.imag, a.real * b.imag + a.imag * b.real)
    agree(lambda xp, a, b: (a + b, a - b[0], a * b + a), sample(99, dtype), sample(99, dtype, 1))


@pytest.mark.parametrize("dtype", some("float64", "float32"))
@pytest.mark.parametrize("width", some(31, 2, 16, 1025))
def test_sparse_rows_times_a_dense_matrix(width, dtype):
    pattern = sample((40, 4200), dtype) * (sample((40, 4200), seed=1) > 2)
    pattern[3], pattern[7] = 0, 1
    host, dense = scipy.sparse.csr_array(pattern), sample((4200, width), dtype)
    matrix, block = fusile.sparse.csr_array(host), fl.asarray(dense)
    same(matrix @ block, host @ dense)
    same((2 * (matrix @ block) - block[:40]).T.ravel(), (2 * (host @ dense) - dense[:40]).T.ravel())
    same((matrix @ block).sum(), (host @ dense).sum())


@pytest.mark.parametrize("n", some(1000, 63, 64, 65, 300_000))
def test_positions_of_sparse_and_dense_masks(n):
    for share in (0.01, 0.5, 1):
        agree(lambda xp, mask: xp.flatnonzero(mask), np.random.default_rng(n).random(n) < share)

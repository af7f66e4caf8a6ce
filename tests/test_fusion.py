"""What fuses: launch and byte counts, with the answers checked beside them."""

import numpy as np
import pytest
import scipy.sparse as sp

import fusile as fl
import fusile.sparse
from fusile import _core

ROWS, COLUMNS = 257, 129


def uniform(*shape, seed=0):
    return np.random.default_rng(seed).uniform(1, 2, shape)


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def run(program, *hosts):
    """The launches and the peak of new bytes that `program` takes. Its results are NumPy's."""
    arrays = [fl.asarray(host) for host in hosts]
    fl.synchronize()
    _core.reset_peak_bytes()
    before = fl.stats()
    results = as_tuple(program(fl, *arrays))
    fl.evaluate(*results)
    after = fl.stats()
    wanted = as_tuple(program(np, *(host.copy() for host in hosts)))
    for got, want in zip(results, wanted, strict=True):
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-10, atol=1e-12, strict=True)
    return after["launches"] - before["launches"], after["peak_bytes"] - before["bytes_in_use"]


def softmax(xp, x):
    e = xp.exp(x - xp.max(x, axis=1, keepdims=True))
    return e / xp.sum(e, axis=1, keepdims=True)


ONE_KERNEL = {
    "formula": lambda xp, x: xp.tanh(x * x + 1) / xp.sqrt(x) - xp.exp(-x),
    "views of a formula": lambda xp, x: (x * 3 + 1)[::-2, 5:].T + 1,
    "broadcast": lambda xp, x: x - (x[0] * 2 + 1) * x[:, :1],
    "stencil": lambda xp, x: x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:],
    "periodic stencil": lambda xp, x: sum(xp.roll(x, s, a) for s in (1, -1) for a in (0, 1)) - x,
    "concatenation": lambda xp, x: xp.concatenate([x[:3] * 2, x, -x[9:]]) + 1,
    "stack": lambda xp, x: xp.stack([xp.sin(x), xp.cos(x), x], axis=-1),
    "count": lambda xp, x: xp.sum(xp.abs(x - 1.5) / x > 0.1),
    "row sums, then a formula": lambda xp, x: xp.sqrt(xp.sum(x * x, axis=1)) + 1,
    "column means": lambda xp, x: xp.mean(x * 2, axis=0),
    "largest row sum": lambda xp, x: xp.max(xp.sum(x, axis=1)),
    "softmax": softmax,
    "standardised rows": lambda xp, x: (
        (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    ),
    "siblings": lambda xp, x: (x + 1, x * x, xp.sum(x), xp.min(x)),
    "sibling row reductions": lambda xp, x: (x.min(axis=1), x.max(axis=1), x.sum(axis=1)),
    "quadratic form": lambda xp, x: x[:, 0] @ (x @ x[0]),
    "short reduction": lambda xp, x: xp.sum(x[:, :, None] * x[0, :3], axis=2).T * 2,
}


@pytest.mark.parametrize("program", ONE_KERNEL.values(), ids=ONE_KERNEL)
def test_one_kernel_stores_only_its_results(program):
    host = uniform(ROWS, COLUMNS)
    result_bytes = sum(result.nbytes for result in as_tuple(program(np, host)))
    assert run(program, host) == (1, result_bytes)


@pytest.mark.parametrize("width", [3, 6, 16])
def test_short_rows_that_feed_back_are_one_kernel_on_a_gpu(width):
    def nearest(xp, x):
        return xp.linalg.norm(x[:, None, :2] - x[:12, :2], axis=2).argmin(axis=1)

    def standardised(xp, x):
        return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)

    for program in softmax, nearest, standardised:
        launches, _ = run(program, uniform(1558, width))
        assert launches <= (4 if fl.zeros(1).device == "cpu" else 1)


def test_standardising_large_columns_reads_them_twice():
    def standardised(xp, x):
        return (x - x.mean(axis=0)) / x.std(axis=0)

    host = uniform(140_001, 31)
    with fl.profile() as profile:
        got = np.asarray(standardised(fl, fl.asarray(host)))
    moved = sum(row.bytes for row in profile.kernels)
    assert moved < 3.1 * host.nbytes
    np.testing.assert_allclose(got, standardised(np, host), atol=1e-10)


def test_pairwise_distances_never_reach_memory():
    def accelerations(xp, x, y):
        dx, dy = x[:, None] - x, y[:, None] - y
        weight = (dx**2 + dy**2 + 0.01) ** -1.5
        return xp.sum(dx * weight, axis=1), xp.sum(dy * weight, axis=1)

    def potential(xp, points):
        squared = xp.sum((points[:, None, :] - points[None, :, :]) ** 2, axis=2)
        return xp.sum(1 / xp.sqrt(squared + 0.01), axis=1)

    assert run(accelerations, uniform(700), uniform(700, seed=1)) == (1, 2 * 700 * 8)
    assert run(potential, uniform(700, 3)) == (1, 700 * 8)


def test_sparse_product_fuses_with_the_work_after_it():
    matrix = sp.random_array((300, 300), density=0.03, format="csr", rng=1)
    matrices = {np: matrix, fl: fusile.sparse.csr_array(matrix)}

    def residual(xp, x, b):
        r = b - matrices[xp] @ x
        return r, r @ r

    assert run(residual, uniform(300), uniform(300, seed=1)) == (1, 301 * 8)


def test_writing_a_row_costs_a_row():
    def program(xp, u):
        u[0] = 0
        u[-1] = u[-2] * 2
        u[1:-1, 0] += 1
        return u

    assert run(program, uniform(ROWS, COLUMNS)) == (3, 0)


def test_in_place_operators_fuse_and_reuse_the_buffer():
    def program(xp, x, y):
        x += y
        x *= 3
        x[:] = xp.sqrt(x)
        return x

    assert run(program, uniform(1000), uniform(1000, seed=1)) == (1, 0)


def test_stencil_written_into_its_own_input_is_one_pass():
    def program(xp, u):
        u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
        return u

    assert run(program, uniform(ROWS, COLUMNS)) == (1, ROWS * COLUMNS * 8)


def test_interleaved_halves_are_updated_in_place():
    def program(xp, u):
        u[1:-1:2] = u[:-2:2] + u[2::2]
        return u

    assert run(program, uniform(1001)) == (1, 0)


def test_chained_stencils_are_cut_before_recomputation_multiplies():
    def program(xp, u):
        for _ in range(24):
            u = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
        return u

    launches, peak = run(program, uniform(ROWS, COLUMNS))
    assert 6 <= launches <= 24
    assert peak <= 2 * ROWS * COLUMNS * 8


def test_assigning_a_view_to_itself_does_nothing():
    def program(xp, x):
        x[3:] = x[3:]
        return x

    assert run(program, uniform(50)) == (0, 0)


def test_evaluate_stores_only_what_it_is_given():
    x = fl.asarray(uniform(1000))
    doubled = x * 2
    shifted = doubled + 1
    before = fl.stats()["bytes_in_use"]
    fl.evaluate(shifted)
    assert fl.stats()["bytes_in_use"] - before == 8000
    np.testing.assert_array_equal(np.asarray(doubled), uniform(1000) * 2)


def test_a_read_also_computes_named_arrays_that_share_its_work():
    x = fl.asarray(uniform(1000))
    fl.synchronize()
    shared = fl.exp(x)
    sibling, unrelated = shared * 2, x - 1
    float(fl.sum(shared))
    before = fl.stats()["launches"]
    fl.evaluate(shared, sibling)
    assert fl.stats()["launches"] == before
    fl.evaluate(unrelated)
    assert fl.stats()["launches"] == before + 1


def test_synchronize_leaves_constants_and_large_broadcasts_as_formulas():
    x = fl.asarray(uniform(2000))
    fl.synchronize()
    before = fl.stats()["bytes_in_use"]
    blank, table, doubled = fl.zeros((2000, 2000)), x[:, None] * x, x * 2
    fl.synchronize()
    assert fl.stats()["bytes_in_use"] - before == doubled.nbytes
    assert float((table + blank)[5, 7]) == uniform(2000)[5] * uniform(2000)[7]


def test_explain_lists_kernels_operations_and_bytes_without_running():
    x = fl.asarray(uniform(ROWS, COLUMNS))
    result = softmax(fl, x)
    before = fl.stats()["launches"]
    text = fl.explain(result)
    assert fl.stats()["launches"] == before
    for expected in ["1 kernel ", "max, ", "exp", "sum", "divide", f"({2 * x.nbytes} bytes)"]:
        assert expected in text
    fl.evaluate(result)
    assert "already computed" in fl.explain(result)


def test_a_formula_too_large_to_store_stays_usable_by_name():
    huge = fl.arange(2**40) * 2
    fl.synchronize()
    assert [int(huge[i]) for i in range(10)] == list(range(0, 20, 2))
    assert str(fl.ones((2**28, 2**28), "int8") + 1).startswith("[[2 2 2 ... 2 2 2]")


def test_short_sums_start_from_zero_as_long_ones_do():
    for length in (2, 40):
        assert not np.signbit(float(fl.sum(fl.asarray(np.full(length, -0.0)))))

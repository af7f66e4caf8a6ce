"""Arithmetic, products and reductions of sparse arrays, against SciPy's."""

from math import inf

import numpy as np
import pytest
import scipy.sparse as sp
from comparing import sample
from comparing_sparse import KINDS, agree, alike, ours, programs, refuse, swept, untidy

import fusile as fl
import fusile.sparse as fs
from fusile import _core
from fusile.sparse._norm import norm

SHAPE = 9, 13


def operands(kind, dtype="float64"):
    return {
        "A": untidy(kind, SHAPE, dtype),
        "B": untidy("csr_array", SHAPE, dtype, seed=1, count=30),
        "C": untidy("csc_matrix", SHAPE[::-1], dtype, seed=2),
        "D": sample(SHAPE, dtype, 3),
        "v": sample(SHAPE[1], dtype, 4),
    }


@pytest.mark.parametrize("kind", swept(KINDS))
@programs(
    """
    A + B, (A + B).nnz, A - 2 * A, (A - A).nnz
    A @ C, (A @ C).nnz, A.T @ A
    A.multiply(v), A.multiply(D), A.multiply(D[:, :1])
    B + A, B - A, A + 0, 0 - A, sum([A, A, A]), A + D, D - A, A + v
    A.multiply(B), A.multiply(B).nnz, A.multiply(2), A.multiply(v.tolist())
    A.multiply(sp.csr_array(D[:1])).tocsr(), A.multiply(sp.csr_array(D[:, :1])).tocsr()
    sp.csr_array(D[:1]).multiply(D), sp.csr_array(D[:, :1]).multiply(B[:1])
    A * 2.5, 3 * A, A / 4, -A, abs(A), A * 1j, A * np.float32(2), round(A / 3)
    A / (v * v + 1), A.power(2), A.power(3, "float32"), A.sin(), A.sign(), abs(A).sqrt()
    A.maximum(B), A.minimum(B), A.maximum(0), A.minimum(1), A.maximum(1), A.maximum(D)
    A > 0, A >= 1, A < B, A != B, A != 0, (A != A).nnz, A > D, A == D
    A == 0, A <= 1, A == B, A >= B, A != 2
    A.astype(bool), A.astype("int8"), A.astype(complex).conj(), (A * (1 + 2j)).imag, A.real
    A *= 3; A /= 2; A += B; A -= 2 * B; A
    A.dot(C), A.dot(v), A.dot(2), D.T @ A, C @ A
    A.sum(), A.sum(0), A.sum(axis=1), A.sum(-1, "float32"), A.mean(), A.mean(0), A.mean(1)
    A.max(), A.min(), A.max(0), A.min(1), (-abs(A)).max(1), abs(A).min()
    A.argmax(), A.argmin(), A.argmax(0), A.argmax(1), A.argmin(0), (-abs(A)).argmax(1)
    A.diagonal(), A.diagonal(5), A.diagonal(-3), A.diagonal(40), A.trace(1)
    np.abs(A - B).max(), np.sum(A, axis=0), np.mean(A), np.max(A), np.real(A), np.sin(A)
    A.count_nonzero(), A.count_nonzero(0), A.count_nonzero(1)
    """,
    everywhere=3,
)
def test_untidy_arrays_give_scipys_results(program, kind):
    agree(program, **operands(kind))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "complex64"])
@programs(
    """
    A + B, A.multiply(B), A @ C, A.T.tocsr(), A != B, A.toarray()
    A * 2, A * 0.5, A / 2, A.multiply(D), abs(A), A.power(3), A.astype("float32") + 1j * B
    A.sum(), A.sum(0), A.sum(1), A.mean(1), A.diagonal()
    """
)
def test_every_dtype(program, dtype):
    agree(program, **operands("csr_array", dtype))


@pytest.mark.sweep
@pytest.mark.parametrize("shape", [(3, 4), (0, 4), (3, 0), (0, 0), (1, 1)])
def test_arrays_without_entries(shape):
    program = "A + A, A @ A.T, A.T @ A, A.multiply(A), 2 * A, A.sum(0), A.sum(1), A.diagonal()"
    agree(program, A=sp.csr_array(shape))
    agree("A + B, B - A, A @ B.T", A=sp.csr_array(shape), B=sp.csr_array(np.ones(shape)))


@programs(
    """
    M * M.T, M * v, M.T * np.ones((9, 2)), np.ones(9) * M, (M * M.T) ** 3
    ((M * M.T) ** 0).toarray()
    A * A, A * v, A**2, D * A, M.getrow(1), M.getcol(-1), M.getH(), M.getnnz(0), M.getnnz(1)
    A / A
    """
)
def test_star_is_a_product_for_matrices_only(program):
    agree(program, M=untidy("csr_matrix", SHAPE), **operands("csr_array"))


@programs(
    """
    (lambda x: (x, x.shape, x.sum(), x[3], x[2:], 2 * x, x + x, x @ v, x @ x, x.max()))(A[0])
    A[0] @ A.T, A @ A[0], D @ A[1], A[0] @ D.T, A[0].reshape(1, -1), A[0].multiply(v)
    sp.coo_array(v), sp.csr_array(v).toarray(), sp.coo_array(([1.0], ([2],)), shape=(5,))
    """
)
def test_rows_of_an_array_are_vectors(program):
    agree(program, formats=False, **operands("csr_array"))


@pytest.mark.sweep
def test_nan_and_infinity_meet_the_zeros_that_are_not_stored():
    a, b = sp.csr_array([[np.nan, 0, inf], [1, 2, 0]]), sp.csr_array([[0, 1.0, 0], [inf, 0, 0]])
    agree("A.multiply(B), A + B, A.max(), A.max(1), A.maximum(B)", A=a, B=b)
    agree("A.multiply(B), B.multiply(A)", A=sp.csr_array([[1.0, 0, 3], [0, 2, 4]]), B=b)
    alike(ours(a).argmax(1), a.toarray().argmax(1))


@programs(
    """
    A + C
    A @ B
    A.multiply(C)
    A.multiply(np.ones(5))
    A + 1
    A.power(0)
    sp.csr_array((0, 3)).max()
    sp.csr_matrix(A) ** 2
    bool(A)
    len(A)
    """
)
def test_wrong_operands_are_refused_as_in_scipy(program):
    refuse(program, **operands("csr_array"))


@programs(
    """
    sp.diags(np.arange(9.0)) @ A, A @ sp.diags(v), (sp.diags(np.arange(9.0)) @ A).nnz
    sp.eye(9, k=2) @ A, sp.eye(4, 9) @ A, A @ sp.eye(13, k=-1), sp.eye(9).tocsr()[::-1] @ A
    """,
    everywhere=1,
)
def test_products_with_one_entry_in_each_row(program):
    agree(program, **operands("csr_matrix"))


@pytest.mark.sweep
def test_a_result_that_fills_the_array_is_warned_of():
    with pytest.warns(fs.SparseEfficiencyWarning, match="opposite comparison") as caught:
        assert (fs.eye_array(3) == 0).nnz == 6
    assert caught[0].filename == __file__


def test_scaling_and_sums_on_one_pattern_do_not_sort():
    matrix = fs.csr_array(sp.random_array((300, 300), density=0.1, format="csr", rng=0))
    scale = fs.diags_array(fl.arange(1.0, 301))
    scale @ matrix @ scale
    fl.synchronize()
    before = fl.stats()["launches"]
    fl.evaluate((scale @ matrix @ scale + matrix).data)
    assert fl.stats()["launches"] - before <= 12


@pytest.mark.sweep
@pytest.mark.parametrize("spread", [1, 100_000])  # So wide a result is sorted on the CPU too.
def test_a_product_with_many_terms_takes_memory_for_few(spread):
    host = sp.random_array((400, 400), density=0.55, format="csr", rng=0)
    matrix, terms = fs.csr_array(host), host.nnz**2 // 400
    wide = fs.csr_array((host.data, host.indices * spread, host.indptr))
    fl.synchronize()
    _core.reset_peak_bytes()
    before = fl.stats()["peak_bytes"]
    product = matrix @ wide
    assert fl.stats()["peak_bytes"] - before < 16 * terms
    assert product.has_canonical_format
    dense = fs.csr_array((product.data, product.indices // spread, product.indptr)).toarray()
    np.testing.assert_allclose(np.asarray(dense), host.toarray() @ host.toarray())


@pytest.mark.sweep
def test_long_and_short_rows_merge():
    a, b = (untidy("csr_array", (700, 5000), seed=seed, count=40_000) for seed in (0, 1))
    got, want = ours(a) + ours(b), (a + b).sorted_indices()
    alike((got.indptr, got.indices, got.data), (want.indptr, want.indices, want.data))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float64", "int8", "complex128"])
def test_norms(dtype):
    host = untidy("csr_array", SHAPE, dtype)
    cases = [(order, None) for order in (None, "fro", 1, -1, inf, -inf)]
    cases += [(order, axis) for order in (None, 1, 2, 3, inf, -inf) for axis in (0, -1)]
    for order, axis in [*cases, (1, (1, 0)), (0, 1)]:
        want = np.linalg.norm(host.toarray(), order, axis)
        np.testing.assert_allclose(np.asarray(norm(ours(host), order, axis)), want, rtol=1e-13)
    with pytest.raises(TypeError, match="linalg"):
        norm(fl.ones((2, 2)))
    with pytest.raises(ValueError, match="not 3"):
        norm(ours(host), 3)


@programs("""
    A.nanmax(), A.nanmin(), A.nanmax(axis=0), A.nanmin(axis=1), A.astype(bool).nanmax(axis=0)
    B = A.astype(bool) * 2; sp.linalg.matrix_power(B, 3), sp.linalg.matrix_power(B, 0).toarray()
    A.has_sorted_indices = False; A.sort_indices(); A.check_format(); A.prune(); A
""")
def test_extremes_past_nan_powers_and_housekeeping(program):
    agree(program, A=sp.csr_array([[np.nan, -2, 0], [np.nan, np.nan, np.nan], [np.nan, -1, 3]]))

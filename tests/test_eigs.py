"""`eigs` against dense eigenvalues and SciPy's."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as spl
from numpy.testing import assert_allclose
from spectra import INEXACT, N, accuracy, check_pairs, general, mass, normal, real_matrix

from fusile.sparse.linalg import ArpackNoConvergence, eigs

pytestmark = pytest.mark.filterwarnings("error")
sweep = pytest.mark.sweep


def merit(values, which, is_real):
    part = {"M": abs(values), "R": values.real, "I": abs(values.imag) if is_real else values.imag}
    return part[which[1]] * (1 if which[0] == "L" else -1)


def check(host, k, which="LM", weight=None, sigma=None, **options):
    """The values must be the best of all, in order."""
    values, vectors = eigs(host, k, M=weight, sigma=sigma, which=which, **options)
    assert values.dtype == vectors.dtype == np.result_type(host.dtype, "complex64")
    dense = host.toarray().astype(np.result_type(host.dtype, "float64"))
    every = scipy.linalg.eigvals(dense, None if weight is None else weight.toarray())
    got, every = (
        merit(found if sigma is None else 1 / (found - sigma), which, host.dtype.kind == "f")
        for found in (np.asarray(values), every)
    )
    tolerance = 10 * accuracy(host.dtype)
    assert_allclose(got, np.sort(every)[::-1][:k], rtol=tolerance, atol=tolerance)
    check_pairs(host, values, vectors, weight, orthogonal=False)
    return np.asarray(vectors)


@pytest.mark.parametrize("which", ["LM", "LR", "SR", "LI"])
@pytest.mark.parametrize(
    "dtype",
    ["float64", *(pytest.param(dtype, marks=sweep) for dtype in INEXACT if dtype != "float64")],
)
def test_each_edge_of_the_spectrum(which, dtype):
    check(general(dtype), 5, which)


@sweep
def test_the_smallest_in_magnitude_and_in_imaginary_part():
    check(general() + 5 * sp.eye_array(N), 3, "SM")
    check(general("complex128"), 3, "SI")
    values = np.asarray(eigs(general(), 2, which="SI", return_eigenvectors=False))
    assert not values.imag.any()


@sweep
@pytest.mark.parametrize(
    ("dtype", "sigma"), [("float64", None), ("float64", 0.2), ("complex128", 0.2 + 0.1j)]
)
@pytest.mark.parametrize("weight", [None, mass()])
def test_shifts_and_masses(dtype, sigma, weight):
    check(general(dtype), 4, weight=weight, sigma=sigma)


@sweep
@pytest.mark.parametrize("part", [None, "i"])
def test_a_complex_shift_of_a_real_matrix_follows_scipy(part):
    options = {"k": 4, "sigma": 0.5 + 1j, "OPpart": part, "v0": normal(N)}
    values, vectors = eigs(general(), **options)
    check_pairs(general(), values, vectors, orthogonal=False)
    got, want = np.asarray(values), spl.eigs(general(), **options)[0]
    assert_allclose(np.sort(abs(got)), np.sort(abs(want)), rtol=1e-9)


@sweep
@pytest.mark.parametrize(
    "host",
    [
        2.5 * sp.eye_array(N),
        sp.csr_array((N, N)),
        sp.csr_array(normal((N, 2)) @ normal((2, N), seed=1)),
        sp.block_diag([general(n=40)] * 3),
        sp.block_diag([general("complex128", n=40)] * 3),
        sp.block_diag([sp.csr_array([[1.0, 2], [-2, 1]])] * 30),
    ],
)
def test_repeated_values_have_independent_vectors(host):
    assert np.linalg.matrix_rank(check(host, 6), 1e-6) == 6


@sweep
def test_the_zero_values_of_a_matrix_of_low_rank_have_independent_vectors():
    for seed in range(60):
        host = sp.csr_array(normal((N, 2), seed=seed) @ normal((2, N), seed=seed + 100))
        assert np.linalg.matrix_rank(check(host, 6), 1e-6) == 6


@sweep
def test_a_matrix_that_is_far_from_normal_has_small_residuals():
    host = sp.diags_array([-1.0, 1, 1, 1, 1], offsets=[-1, 0, 1, 2, 3], shape=(N, N))
    check_pairs(host, *eigs(host, 4, ncv=40), orthogonal=False)


@sweep
def test_the_stationary_distribution_of_a_markov_chain():
    links = sp.random_array((N, N), density=0.1, rng=0)
    walk = (links / links.sum(axis=0)).tocsr()
    for options in {}, {"sigma": 1 + 1e-5}:
        values, vectors = eigs(walk, 3, **options)
        assert_allclose(complex(values[0]), 1)
        check_pairs(walk, values, vectors, orthogonal=False)


def test_running_out_of_restarts_keeps_what_converged():
    host = general() + sp.diags_array(np.r_[np.zeros(N - 1), 90])
    with pytest.raises(ArpackNoConvergence, match="1/4") as caught:
        eigs(host, 4, maxiter=1)
    check_pairs(host, caught.value.eigenvalues, caught.value.eigenvectors)


def test_limits_of_k_and_ncv():
    with pytest.raises(TypeError, match="too large"):
        eigs(general(), N - 1)
    with pytest.raises(ValueError, match="at least 6"):
        eigs(general(), 4, ncv=5)
    with pytest.raises(ValueError, match="OPpart"):
        eigs(general(), OPpart="i")


@sweep
@pytest.mark.parametrize("name", ["Pd", "rajat19", "young1c"])
@pytest.mark.parametrize("sigma", [None, 2.5])
def test_real_matrices(name, sigma):
    host = real_matrix(name)
    values, vectors = eigs(host, 4, sigma=sigma)
    check_pairs(host, values, vectors, orthogonal=False)
    want = spl.eigs(host, 4, sigma=sigma, v0=normal(host.shape[0], host.dtype))[0]
    got, want = (np.sort(abs(np.asarray(found) - (sigma or 0))) for found in (values, want))
    assert_allclose(got, want, rtol=1e-4)

"""Factorisations and contractions against NumPy's."""

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl

KINDS = [
    "float64",
    pytest.param("complex128", marks=pytest.mark.sweep),
    pytest.param("float32", marks=pytest.mark.sweep),
]


def noise(shape, dtype="float64", seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=shape) + 1j * rng.normal(size=shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def close(got, want):
    """Equal but for rounding of the largest value."""
    want = np.asarray(want)
    allowed = 2000 * np.finfo(want.dtype).eps * np.abs(want).max(initial=1)
    np.testing.assert_allclose(np.asarray(got), want, rtol=0, atol=allowed, strict=True)


def check(name, *hosts, **options):
    got = getattr(fl.linalg, name)(*map(fl.asarray, hosts), **options)
    want = getattr(np.linalg, name)(*hosts, **options)
    for one, other in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
        if np.asarray(other).dtype.kind == "i":
            assert np.array_equal(np.asarray(one), other)
        else:
            close(one, other)


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize(
    "shape",
    [
        (5, 5),
        (7, 2, 2),
        *(
            pytest.param(shape, marks=pytest.mark.sweep)
            for shape in [
                (1, 1),
                (0, 0),
                (0, 3, 3),
                (3, 1, 1),
                (2, 5, 3, 3),
                (9, 4, 4),
                (2, 33, 33),
            ]
        ),
    ],
    ids=str,
)
def test_square_systems(shape, dtype):
    a = noise(shape, dtype)
    for name in ["inv", "det", "slogdet"]:
        check(name, a)
    check("solve", a, noise(shape[-1:], dtype, 1))
    check("solve", a, noise((shape[-1], 2), dtype, 2))
    check("matrix_power", a, n=3)


@pytest.mark.parametrize("stack", [(), (3,)])
def test_singular_matrices_raise_at_the_call(stack):
    a = np.broadcast_to([[0.0, 1, 2], [0, 2, 4], [0, 1, 1]], (*stack, 3, 3))
    refuse(lambda xp, a: xp.linalg.inv(a), a, match="Singular")
    refuse(lambda xp, a: xp.linalg.cholesky(a), a, match="positive definite")
    agree(lambda xp, a: (xp.linalg.det(a), *xp.linalg.slogdet(a), xp.linalg.matrix_rank(a)), a)


@pytest.mark.parametrize("dtype", KINDS)
def test_hermitian_matrices_are_read_from_one_triangle(dtype):
    root = noise((2, 6, 6), dtype)
    a = root @ root.conj().mT + np.eye(6, dtype=dtype)
    check("cholesky", np.tril(a))
    check("cholesky", np.triu(a), upper=True)
    check("eigvalsh", np.triu(a), UPLO="U")
    values, vectors = map(np.asarray, fl.linalg.eigh(fl.asarray(np.tril(a))))
    close(vectors * values[:, None] @ vectors.conj().mT, a)


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize(
    "shape",
    [
        (7, 4),
        pytest.param((2, 3, 5), marks=pytest.mark.sweep),
        pytest.param((3, 0), marks=pytest.mark.sweep),
    ],
    ids=str,
)
def test_rectangular_decompositions(shape, dtype):
    a = noise(shape, dtype)
    for complete in [False, True]:
        mode = "complete" if complete else "reduced"
        (q, r), want = map(np.asarray, fl.linalg.qr(fl.asarray(a), mode)), np.linalg.qr(a, mode)
        close(q @ r, a)
        close(abs(r), abs(want.R))
        close(q.conj().mT @ q, want.Q.conj().mT @ want.Q)
        u, s, vh = map(np.asarray, fl.linalg.svd(fl.asarray(a), complete))
        assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, complete)]
        close(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], a)
    check("svdvals", a)
    check("pinv", a)


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_raw_qr_is_lapacks(dtype):
    for a in [noise((6, 3), dtype), noise((2, 3, 5), dtype), np.triu(noise((3, 3), dtype))]:
        check("qr", a, mode="raw")


@pytest.mark.sweep
def test_real_qr_has_lapacks_signs():
    for shape in [(6, 3), (4, 4), (3, 5)]:
        check("qr", noise(shape))


@pytest.mark.sweep
@pytest.mark.parametrize(
    "a", [noise((6, 6)), noise((4, 4), "complex64"), np.triu(noise((4, 4))), np.eye(3)]
)
def test_general_eigenvalues(a):
    values, vectors = map(np.asarray, fl.linalg.eig(fl.asarray(a)))
    close(a @ vectors, vectors * values)
    close(np.linalg.norm(vectors, axis=0), np.ones(len(a), values.real.dtype))
    close(np.sort(abs(np.asarray(fl.linalg.eigvals(a)))), np.sort(abs(np.linalg.eigvals(a))))


@pytest.mark.parametrize("scale", [1, 1e-20])
@pytest.mark.parametrize("copies", [1, 3])
def test_eigenvectors_of_repeated_or_tiny_complex_eigenvalues(copies, scale):
    turn = np.linalg.qr(noise((7 * copies,) * 2, seed=1))[0]
    a = turn @ np.kron(np.eye(copies), noise((7, 7))) @ turn.T
    values, vectors = map(np.asarray, fl.linalg.eig(fl.asarray(a * scale)))
    close(a @ vectors, vectors * values / scale)
    assert np.linalg.cond(vectors) < 1e6


@pytest.mark.sweep
def test_least_squares_and_norms():
    tall, deficient = noise((9, 3)), np.repeat(noise((9, 2)), 2, axis=1)
    for a in [tall, deficient, tall.T]:
        check("lstsq", a, noise(len(a), seed=1))
        check("lstsq", a, noise((len(a), 2), seed=1))
    for order in [2, -2, "nuc", 1, "fro"]:
        check("matrix_norm", noise((2, 4, 3)), ord=order, keepdims=True)
        check("norm", noise((4, 2, 3)), ord=order, axis=(2, 0))
        check("cond", noise((4, 4)), p=order)
    assert fl.linalg.cond(fl.ones((2, 2)), 1) == np.inf
    x, y, w = np.linspace(0, 3, 20), noise((20, 2)), np.linspace(1, 2, 20)
    close(fl.polyfit(x, y, 3, w=w), np.polyfit(x, y, 3, w=w))
    close(fl.polyfit(x, y[:, 0], 1), np.polyfit(x, y[:, 0], 1))


@pytest.mark.sweep
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_magnitudes_neither_overflow_nor_vanish(scale):
    a = noise((5, 5), "complex128")
    for name, options in [("svdvals", {}), ("eigvalsh", {}), ("qr", {"mode": "r"})]:
        got = np.asarray(getattr(fl.linalg, name)(a * scale, **options))
        close(abs(got / scale), abs(getattr(np.linalg, name)(a, **options)))


def tridiagonal(diagonal, beside):
    return np.diag(np.asarray(diagonal, float)) + np.diag(beside, -1)


HARD_SPECTRA = {
    "zero": np.zeros((9, 9)),
    "one_repeated": np.ones((40, 40)),
    "zero_diagonal": tridiagonal(np.zeros(41), np.ones(40)),
    "near_pairs": tridiagonal(abs(np.arange(-20, 21)), np.ones(40)),
    "glued": tridiagonal(np.tile(abs(np.arange(-5, 6)), 6), np.tile([1] * 10 + [1e-9], 6)[:-1]),
    "rising": tridiagonal(10.0 ** np.arange(-290, 1, 10), 10.0 ** np.arange(-286, 0, 10)),
    "falling": tridiagonal(10.0 ** -np.arange(0, 291, 10), 10.0 ** -np.arange(6, 290, 10)),
    "tiny_pivot": tridiagonal([1e-160, 1, 0, 0], [1, 1e-3, 1e-158]),
}


@pytest.mark.parametrize("name", HARD_SPECTRA)
def test_eigenvalues_of_matrices_that_converge_badly(name):
    check("eigvalsh", HARD_SPECTRA[name])


def test_bad_matrices_are_refused():
    refuse(lambda xp, a: xp.linalg.inv(a), noise((2, 3)), match=r"square.*\(2, 3\)")
    refuse(lambda xp, a: xp.linalg.det(a), noise(3), match="2 axes")
    refuse(lambda xp, a, b: xp.linalg.solve(a, b), noise((2, 2)), noise(3), match=r"\(2, 2\)")
    refuse(lambda xp, a: xp.linalg.inv(a), noise((2, 2), "float16"), match="float16")
    for name in ["svd", "eig"]:
        refuse(lambda xp, a, name=name: getattr(xp.linalg, name)(a), np.full((3, 3), np.nan))


CONTRACTIONS = {
    "ij,jk": [(3, 40), (40, 5)],
    "qd,dxy->qxy": [(9, 2), (2, 4, 5)],
    "e,edi,edj->eij": [(6,), (6, 2, 3), (6, 2, 3)],
    "ii": [(4, 4)],
    "iji->ji": [(3, 2, 3)],
    "ba": [(2, 3)],
    "...ij,...jk->...ik": [(2, 1, 3, 20), (4, 20, 2)],
    "i...,i->...": [(3, 4, 2), (3,)],
    "ij,ij->": [(3, 1), (3, 4)],
    "ab,cd,bc,de->ea": [(2, 30), (30, 30), (30, 30), (30, 3)],
    "i,j,->ij": [(0,), (3,), ()],
    "ijk,l->kl": [(2, 3, 1), (2,)],
}


@pytest.mark.parametrize(
    "dtype",
    [
        "float64",
        *(pytest.param(dtype, marks=pytest.mark.sweep) for dtype in ["bool", "int8", "complex64"]),
    ],
)
@pytest.mark.parametrize("subscripts", CONTRACTIONS)
def test_einsum(subscripts, dtype):
    hosts = [sample(shape, dtype, seed) for seed, shape in enumerate(CONTRACTIONS[subscripts])]
    agree(lambda xp, *arrays: xp.einsum(subscripts, *arrays), *hosts)


def test_einsum_contracts_in_a_cheap_order_and_gives_views():
    thin, row = fl.asarray(sample((3000, 20))), fl.asarray(sample(3000))
    assert "(3000, 3000)" not in fl.explain(fl.einsum("ik,jk,j->i", thin, thin, row))
    square = fl.zeros((3, 3))
    fl.einsum(square, [0, 0], [0])[:] = 1
    same(square, np.eye(3))


@pytest.mark.parametrize(
    "subscripts",
    ["ij,jk,kl", "ijk,jk", "ij,kj->ii", "ij,jk->z", "i1,jk", "ij,ji", "ii,jk", "...,jk->j"],
)
def test_bad_subscripts_are_refused(subscripts):
    refuse(
        lambda xp, a, b: xp.einsum(subscripts, a, b), sample((2, 3)), sample((3, 4)), match="einsum"
    )


@pytest.mark.parametrize("axes", [0, 1, ([0, 2], [2, 0]), (1, -2)], ids=str)
def test_tensordot(axes):
    agree(lambda xp, a, b: xp.tensordot(a, b, axes), sample((5, 3, 4)), sample((4, 3, 5), seed=1))


@pytest.mark.sweep
@pytest.mark.parametrize("repeats", [2, 20])
def test_a_determinant_whose_running_product_leaves_the_range_of_floats(repeats):
    for diagonal in [1e200, -1e-200], [1e-200, 1e200]:
        found = fl.linalg.det(fl.asarray(np.diag(np.repeat(diagonal, repeats))))
        assert float(found) == pytest.approx(1, rel=1e-10)

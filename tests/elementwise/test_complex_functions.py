"""Ufuncs of complex numbers against NumPy in extended precision."""

import numpy as np
import pytest
from comparing import COMPLEX
from grids import (
    COMPARISONS,
    EXTREMA,
    Mismatches,
    close,
    computed,
    from_parts,
    identical,
    sample_pairs,
    samples,
    scattered,
    widened,
    words,
)

import fusile as fl

pytestmark = pytest.mark.parametrize("dtype", COMPLEX)

ULPS = 8


def check(mismatches, name, got, exact, size=None, excused=False):
    right = close(got, exact, ULPS, size)
    mismatches.check(name, got, exact, right | excused)


def unsigned(z):
    return from_parts(np.abs(z.real), np.abs(z.imag))


def test_exact_unary_functions(dtype):
    z = samples(dtype)
    names = words("negative positive conjugate reciprocal rint isnan isinf isfinite logical_not")
    with Mismatches(z) as mismatches:
        for name, got in computed(names, z).items():
            want = getattr(np, name)(z)
            assert got.dtype == want.dtype, name
            mismatches.check(name, got, want, identical(got, want))


def test_exact_binary_functions(dtype):
    a, b = sample_pairs(dtype)
    names = ["add", "subtract", "divide", "logical_and", "logical_xor", *COMPARISONS, *EXTREMA]
    with Mismatches(a, b) as mismatches:
        for name, got in computed(names, a, b).items():
            want = getattr(np, name)(a, b)
            assert got.dtype == want.dtype, name
            mismatches.check(name, got, want, identical(got, want))


def test_products_round_each_step(dtype):
    # NumPy's own product uses multiply-add on some processors.
    def product(a, b):
        return from_parts(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)

    a, b = sample_pairs(dtype)
    x, y = fl.asarray(a), fl.asarray(b)
    got_product, got_square = map(np.asarray, (x * y, x**2))
    with Mismatches(a, b) as mismatches:
        for got, want in [(got_product, product(a, b)), (got_square, product(a, a))]:
            mismatches.check("multiply", got, want, identical(got, want))


@pytest.mark.parametrize(
    "names",
    [
        "absolute sign sqrt exp log log2 log10",
        pytest.param("sin cos tan sinh cosh tanh", marks=pytest.mark.sweep),
        pytest.param("arcsin arccos arctan arcsinh arccosh arctanh", marks=pytest.mark.sweep),
    ],
)
def test_accuracy_cuts_and_special_values(dtype, names):
    turns = np.exp(1j * np.linspace(-np.pi, np.pi, 200))
    near_one = 1 + np.outer([1e-3, 1e-6, 1e-12], turns).ravel()
    z = np.concatenate([samples(dtype), turns, near_one, 1j * near_one], dtype=dtype)
    with Mismatches(z) as mismatches:
        for name, got in computed(names.split(), z).items():
            exact = getattr(np, name)(widened(z))
            # C99 leaves signs open where an argument is NaN, or an angle is infinite.
            is_open = np.isnan(z)
            if name in ("exp", "sinh", "cosh", "tanh"):
                is_open |= np.isinf(z.imag)
            if name in ("sin", "cos", "tan"):
                is_open |= np.isinf(z.real)
            excused = is_open & close(unsigned(got), unsigned(exact), ULPS)
            # Where one part overflows by a factor beyond the square root of the largest float, the
            # other may too.
            largest = widened(np.finfo(dtype).max)
            excused |= np.isfinite(z) & (np.abs(exact) > largest**1.5) & ~np.isnan(got)
            check(mismatches, name, got, exact, excused=excused)


@pytest.mark.sweep
def test_functions_that_numpy_composes(dtype):
    """NumPy's own formulas for these lose digits near zero, or overflow early."""
    z = scattered(dtype, 3)
    z = z[np.abs(z) < 80]
    wide = widened(z)
    is_small = np.abs(z) < 1e-2
    powers = [wide**n for n in range(1, 11)]
    series = sum((-1) ** n * powers[n] / (n + 1) for n in reversed(range(10)))
    got = computed(["expm1", "log1p", "exp2"], z)
    with Mismatches(z) as mismatches:
        check(mismatches, "expm1", got["expm1"], np.expm1(wide))
        check(mismatches, "log1p", got["log1p"], np.where(is_small, series, np.log(1 + wide)))
        # The angle is rounded before its sine is taken.
        size = np.abs(np.exp2(wide)) * np.maximum(1, np.abs(z.imag))
        check(mismatches, "exp2", got["exp2"], np.exp2(wide), size)


def test_power(dtype):
    rng = np.random.default_rng(0)
    base, exponent = (rng.normal(size=(2, 2000, 2)) @ [1, 1j]).astype(dtype)
    exponent[::2] = rng.integers(-12, 12, 1000)
    base[:40] = 0
    got = computed(["power"], base, exponent)["power"]
    np.testing.assert_allclose(got, base**exponent, rtol=100 * np.finfo(dtype).eps, strict=True)


def test_whole_powers_of_gaussian_integers_are_exact(dtype):
    base = np.array([[1j], [-1], [1 + 1j], [1 - 1j]], dtype)
    exponent = np.arange(-99, 100).astype(dtype)
    got = computed(["power"], base, exponent)["power"]
    np.testing.assert_array_equal(got, base**exponent, strict=True)

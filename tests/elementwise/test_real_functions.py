"""Ufuncs of booleans, integers and floats against NumPy, and casts between all dtypes."""

import numpy as np
import pytest
from comparing import DTYPES, FLOATS, INTEGERS
from grids import (
    BINARY,
    COMPARISONS,
    EXTREMA,
    UNARY,
    Mismatches,
    close,
    computed,
    identical,
    mostly_swept,
    sample_pairs,
    samples,
    supported,
    together,
    widened,
    words,
)

import fusile as fl

ROUNDED = words("""
    cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh
    arccosh arctanh deg2rad rad2deg power float_power hypot logaddexp arctan2
""")


def check_floats(names, *hosts):
    with Mismatches(*hosts) as mismatches:
        for name, got in computed(supported(names, *(x.dtype for x in hosts)), *hosts).items():
            want = getattr(np, name)(*hosts)
            assert got.dtype == want.dtype, name
            if name in ROUNDED:
                want = getattr(np, name)(*map(widened, hosts))
                # Its sum may cancel, so its error is relative to the terms.
                size = np.maximum(np.abs(want), 1) if name == "logaddexp" else None
                right = close(got, want, 1 if got.dtype == "float16" else 4, size)
            else:
                # Which of two zeros these give varies between NumPy's own loops.
                right = identical(got, want, signed_zeros=name not in [*EXTREMA, "nextafter"])
            mismatches.check(name, got, want, right)


@pytest.mark.parametrize("dtype", FLOATS)
def test_unary_float_functions(dtype):
    check_floats(UNARY, samples(dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_binary_float_functions(dtype):
    check_floats(BINARY, *sample_pairs(dtype))


@pytest.mark.parametrize("dtype", mostly_swept(["bool", *INTEGERS], ["bool", "int8", "uint64"]))
def test_integer_functions_are_exact(dtype):
    a, b = sample_pairs(dtype)
    # NumPy refuses a negative exponent, and leaves the reciprocal of zero undefined.
    changed = {"power": (a, np.maximum(b, False)), "reciprocal": (np.where(a == 0, True, a),)}
    calls = dict.fromkeys(supported(UNARY, dtype), (a,))
    calls |= dict.fromkeys(supported(BINARY, dtype, dtype), (a, b))
    calls = {name: changed.get(name, hosts) for name, hosts in calls.items()}
    on_device = {id(host): fl.asarray(host) for hosts in calls.values() for host in hosts}
    lazy = {n: getattr(fl, n)(*(on_device[id(x)] for x in hosts)) for n, hosts in calls.items()}
    for name, got in together(lazy).items():
        want = getattr(np, name)(*calls[name])
        np.testing.assert_array_equal(got, want, err_msg=name, strict=True)


@pytest.mark.parametrize("dtypes", [("int64", "uint64"), ("uint64", "int64"), ("int8", "uint64")])
def test_signed_and_unsigned_integers_compare_exactly(dtypes):
    a, b = sample_pairs(*dtypes)
    for name, got in computed(COMPARISONS, a, b).items():
        np.testing.assert_array_equal(got, getattr(np, name)(a, b), err_msg=name, strict=True)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", mostly_swept(DTYPES, ["int64", "float16", "complex128"]))
def test_casts(source):
    host = samples(source)
    array = fl.asarray(host)
    with Mismatches(host) as mismatches:
        for target, got in together({target: array.astype(target) for target in DTYPES}).items():
            assert got.dtype == target
            want, defined = host.astype(target), np.full(len(host), True)
            if target in INTEGERS and host.dtype.kind in "fc":
                # C leaves the rest undefined, but programs rely on small negative values wrapping.
                whole, info = np.trunc(widened(host.real)), np.iinfo(target)
                defined = (whole >= min(info.min, -128)) & (whole < float(info.max + 1))
                want = np.where(whole < 0, whole.astype("int64").astype(target), want)
            mismatches.check(target, got, want, identical(got, want) | ~defined)


@pytest.mark.parametrize("dtype", mostly_swept(FLOATS, ["float32"]))
def test_constant_exponents(dtype):
    host = samples(dtype)
    x = fl.asarray(host)
    with Mismatches(host) as mismatches:
        for exponent, got in together({e: x**e for e in (2, 0.5, -1, 0, 1, 3, 4.0, -2.5)}).items():
            assert got.dtype == dtype
            if exponent in (2, 0.5, -1):
                want = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal}[exponent](host)
                right = identical(got, want)
            else:
                want = widened(host) ** exponent
                right = close(got, want, 4)
            mismatches.check(f"power {exponent}", got, want, right)


@pytest.mark.parametrize("dtype", mostly_swept(FLOATS, ["float32"]))
def test_each_operation_of_a_formula_rounds_as_in_numpy(dtype):
    def formula(xp, a, b):
        return (a * b + a) / (0.1 * b - 3) + 1 / xp.sqrt(abs(a - b) * b * b) + 0 * a + (b - b)

    a, b = sample_pairs(dtype)
    got, want = np.asarray(formula(fl, fl.asarray(a), fl.asarray(b))), formula(np, a, b)
    with Mismatches(a, b) as mismatches:
        mismatches.check("formula", got, want, identical(got, want))


@pytest.mark.parametrize(
    "dtype", mostly_swept([*FLOATS, "complex64", "complex128"], ["float32", "complex64"])
)
def test_fusion_changes_no_bit(dtype):
    def formula(a, b, step):
        wave = step(fl.exp(step(step(fl.sin(a)) * b)))
        return step(fl.tanh(step(wave + a))) * step(fl.log(step(abs(b))))

    def stored(x):
        fl.evaluate(x)
        return x

    hosts = sample_pairs(dtype)
    a, b = map(fl.asarray, hosts)
    fused, unfused = (np.asarray(formula(a, b, step)) for step in (lambda x: x, stored))
    with Mismatches(*hosts) as mismatches:
        mismatches.check("fused", fused, unfused, identical(fused, unfused))

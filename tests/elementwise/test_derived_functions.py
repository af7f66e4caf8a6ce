"""Elementwise functions that are not ufuncs."""

import numpy as np
import pytest
from grids import Mismatches, identical, mostly_swept, sample_pairs, scattered, together

import fusile as fl

CALLS = {
    "where": lambda xp, a, b: xp.where(a, b, 7),
    "clip": lambda xp, a, b: xp.clip(a, xp.real(b), 3),
    "clip to wide bounds": lambda xp, a, b: xp.clip(a, -1000, 1000),
    "clip below": lambda xp, a, b: xp.clip(a, 1, None),
    "round": lambda xp, a, b: xp.round(a),
    "round to hundredths": lambda xp, a, b: xp.round(a, 2),
    "round to tens": lambda xp, a, b: xp.round(a, -1),
    "nan_to_num": lambda xp, a, b: xp.nan_to_num(a),
    "nan_to_num given": lambda xp, a, b: xp.nan_to_num(a, nan=np.inf, posinf=2, neginf=np.nan),
    "isclose": lambda xp, a, b: xp.isclose(a, b),
    "isclose with NaN": lambda xp, a, b: xp.isclose(a, b, rtol=0.3, atol=0.01, equal_nan=True),
}
REAL_CALLS = {
    "quotient": lambda xp, a, b: xp.divmod(a, b)[0],
    "remainder": lambda xp, a, b: divmod(a, b)[1],
}


@pytest.mark.parametrize(
    "dtype",
    mostly_swept(["int8", "uint16", "float16", "float64", "complex64"], ["int8", "float64"]),
)
def test_exact_functions(dtype):
    hosts = sample_pairs(dtype)
    arrays = [fl.asarray(host) for host in hosts]
    calls = CALLS if dtype == "complex64" else CALLS | REAL_CALLS
    with Mismatches(*hosts) as mismatches:
        for name, got in together({n: call(fl, *arrays) for n, call in calls.items()}).items():
            want = calls[name](np, *hosts)
            assert got.dtype == want.dtype, name
            mismatches.check(name, got, want, identical(got, want, "clip" not in name))


@pytest.mark.parametrize("dtype", ["int16", "float64", "complex64"])
def test_angle_and_sinc(dtype):
    host = scattered(dtype, 0)
    host = np.append(host[np.abs(host) < 20], host.dtype.type(0))
    for name, got in together(
        {n: getattr(fl, n)(fl.asarray(host)) for n in ("angle", "sinc")}
    ).items():
        want = getattr(np, name)(host)
        tolerance = 16 * np.finfo(want.dtype).eps
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, strict=True)

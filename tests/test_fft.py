"""Fourier transforms against NumPy's."""

import numpy as np
import pytest
from comparing import agree, refuse, same, sample

import fusile as fl


def noise(shape, dtype="complex128"):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) + 1j * rng.normal(size=shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def check(name, host, **options):
    """The transform is NumPy's, to rounding of the largest value, and leaves its input alone."""
    x = fl.asarray(host)
    want = getattr(np.fft, name)(host, **options)
    got = np.asarray(getattr(fl.fft, name)(x, **options))
    allowed = 20 * np.finfo(want.dtype).eps * np.abs(want).max(initial=0)
    np.testing.assert_allclose(got, want, rtol=0, atol=allowed, strict=True)
    same(x, host)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize("n", [16, 15, 11])
def test_smooth_and_prime_lengths(name, n):
    check(name, noise((3, n), "float64" if name == "rfft" else "complex128"), n=n)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
@pytest.mark.parametrize("single", [False, True])
def test_lengths_around_block_edges(name, single):
    dtype = [["complex128", "complex64"], ["float64", "float32"]][name in ("rfft", "ihfft")][single]
    for n in [1, 2, 3, 7, 49, 210, 255, 256, 257, 1558, 40_000]:
        check(name, noise((2, 300), dtype), n=n)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"axes": (1, 2, 3), "norm": "ortho"},
        {"axes": (2, 0), "norm": "forward"},
        {"axes": (3, 1), "s": (-1, 9)},
        {"axes": (0, 2), "s": (1, 1)},
        {"axes": (1, 1)},
    ],
    ids=str,
)
def test_any_axes(name, options):
    check(name, noise((4, 6, 17, 10), "float64" if name == "rfftn" else "complex128"), **options)


@pytest.mark.parametrize("length", [6, 7])
def test_a_real_inverse_ignores_what_no_real_signal_has(length):
    check("irfft2", noise((4, 4)), s=(4, length))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32"])
def test_result_dtypes_and_empty_batches(dtype):
    for name in ["fft", "rfft", "irfft"]:
        check(name, sample((2, 4), dtype))
        check(name, sample((0, 4), dtype))


def test_a_spectrum_that_is_still_named_survives_its_inverse():
    field = noise((4, 8), "float64")
    spectrum = fl.fft.rfft2(fl.asarray(field)) * 2
    back = fl.fft.irfft2(spectrum, norm="forward")
    fl.evaluate(back)
    np.testing.assert_allclose(np.asarray(back), 64 * field, atol=1e-11)
    np.testing.assert_allclose(np.asarray(spectrum), 2 * np.fft.rfft2(field), atol=1e-11)


@pytest.mark.parametrize("n", [1, 8, 9])
def test_frequencies_and_shifts(n):
    agree(lambda xp: (xp.fft.fftfreq(n, 0.3), xp.fft.rfftfreq(n)))
    agree(lambda xp, x: (xp.fft.fftshift(x), xp.fft.ifftshift(x, axes=1)), sample((3, n)))


def test_bad_arguments_are_refused_at_the_call():
    refuse(lambda xp, x: xp.fft.fft(x, n=0), noise(4), match="number of data points")
    refuse(lambda xp, x: xp.fft.fft(x, n=-3), noise(4))
    refuse(lambda xp, x: xp.fft.irfft(x), noise(1), match="number of data points")
    refuse(lambda xp, x: xp.fft.fft(x, axis=1), noise(4))
    refuse(lambda xp, x: xp.fft.fft(x, norm="unit"), noise(4), match="ortho")
    refuse(lambda xp, x: xp.fft.rfft(x), noise(4), match="real")
    refuse(lambda xp, x: xp.fft.fftn(x, s=(4,), axes=(0, 1)), noise((4, 4)))

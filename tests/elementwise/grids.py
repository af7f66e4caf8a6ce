"""Awkward inputs for elementwise functions, and ways to compare the answers."""

import numpy as np
import pytest

import fusile as fl

words = str.split

UNARY = words("""
    negative positive absolute fabs sign conjugate square reciprocal sqrt cbrt exp exp2 expm1 log
    log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh deg2rad
    rad2deg floor ceil trunc rint signbit isnan isinf isfinite logical_not invert
""")
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
EXTREMA = ["minimum", "maximum", "fmin", "fmax"]
OTHER_BINARY = words("""
    add subtract multiply divide floor_divide remainder fmod power float_power hypot logaddexp
    arctan2 copysign nextafter logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
    left_shift right_shift
""")
BINARY = COMPARISONS + EXTREMA + OTHER_BINARY


def mostly_swept(dtypes, always):
    return [d if d in always else pytest.param(d, marks=pytest.mark.sweep) for d in dtypes]


def special(dtype):
    """The values of `dtype` at which functions change their behaviour."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        near = [0, 1, 2, 3, 7, bits - 1, bits, 100, high // 2, high // 2 + 1, high - 1, high]
        return np.array([v for v in [*near, *(-v for v in near[1:]), low] if v >= low], dtype)
    if dtype.kind == "c":
        return from_parts(*all_pairs(special(np.finfo(dtype).dtype)))
    info = np.finfo(dtype)
    edges = [info.smallest_subnormal, info.tiny, info.eps, 1 - info.epsneg, 1 + info.eps, info.max]
    powers = [np.sqrt(info.tiny), 2 * np.sqrt(info.max), np.log(info.max) + 0.25]
    sizes = np.array(
        [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, np.pi / 2, 30, *edges, *powers, np.inf], dtype
    )
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def scattered(dtype, seed, count=3000):
    """Seeded values: a third of any size, a third of modest size, and a third near 1."""
    dtype, rng = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return from_parts(scattered(part, seed, count), scattered(part, seed + 1000, count))
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    wild = np.frombuffer(rng.bytes(count // 3 * dtype.itemsize), dtype)
    if dtype.kind == "f":
        wild = np.where(np.isnan(wild), 0, wild)
    modest = (rng.normal(size=count // 3) * scale for scale in (20, 1))
    parts = [wild, *(part if dtype.kind == "f" else part.astype(int) for part in modest)]
    return rng.permutation(np.concatenate(parts, dtype=dtype, casting="unsafe"))


def from_parts(real, imag):
    """`real + 1j * imag`, without the NaNs that a product with an infinity makes."""
    return np.stack([real, imag], axis=-1).view(np.promote_types(real.dtype, "c8"))[..., 0]


def all_pairs(first, second=None):
    return [axis.ravel() for axis in np.meshgrid(first, first if second is None else second)]


def samples(dtype):
    return np.concatenate([special(dtype), scattered(dtype, 0)])


def sample_pairs(left, right=None):
    dtypes = [left, right or left]
    if np.dtype(left).kind == "c":
        parts = np.array([0, -0.0, 1, -1, 2.5, -3, np.inf, -np.inf, np.nan], np.finfo(left).dtype)
        grid = all_pairs(from_parts(*all_pairs(parts)))
    else:
        grid = all_pairs(*map(special, dtypes))
    return [np.concatenate([grid[i], scattered(dtypes[i], i + 1)]) for i in range(2)]


def supported(names, *dtypes):
    """The ufuncs among `names` that have a loop for exactly these dtypes."""
    inputs = [np.dtype(dtype) for dtype in dtypes]

    def has_loop(ufunc):
        return any([*map(np.dtype, loop.split("->")[0])] == inputs for loop in ufunc.types)

    return [name for name in names if has_loop(getattr(np, name))]


def together(arrays):
    """A dictionary of lazy arrays, computed at once so that they share kernels."""
    fl.evaluate(*arrays.values())
    return {name: np.asarray(array) for name, array in arrays.items()}


def computed(names, *hosts):
    arrays = [fl.asarray(host) for host in hosts]
    return together({name: getattr(fl, name)(*arrays) for name in names})


def widened(values):
    """In a type whose own rounding errors are negligible beside those of `values`."""
    return values.astype(np.clongdouble if values.dtype.kind == "c" else np.longdouble)


def identical(got, want, signed_zeros=True):
    """Where the values are equal, or both NaN."""
    if got.dtype.kind == "c":
        real = identical(got.real, want.real, signed_zeros)
        return real & identical(got.imag, want.imag, signed_zeros)
    equal = got == want
    if signed_zeros:
        equal &= np.signbit(got) == np.signbit(want)
    return equal | (np.isnan(got) & np.isnan(want))


def close(got, exact, ulps, size=None):
    """Where `got` is within `ulps` units in the last place of `size`, by default the modulus.

    Infinities, NaNs and the signs of zeros must match.
    """
    if size is None:
        size = np.hypot(*(np.where(np.isfinite(p), p, 0) for p in (exact.real, exact.imag)))
    if got.dtype.kind == "c":
        return close(got.real, exact.real, ulps, size) & close(got.imag, exact.imag, ulps, size)
    info, rounded = np.finfo(got.dtype), exact.astype(got.dtype)
    unit = np.ldexp(np.longdouble(info.eps), np.frexp(np.maximum(size, info.tiny))[1] - 1)
    near = np.isfinite(got) & (np.abs(got - exact) <= ulps * unit)
    wrong_zero = (got == 0) & (exact == 0) & (np.signbit(got) != np.signbit(exact))
    return identical(got, rounded) | (near & ~wrong_zero)


class Mismatches:
    """Gathers every function's first wrong answers, so that one run shows them all."""

    def __init__(self, *inputs):
        self.inputs, self.lines = inputs, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert not self.lines, "\n" + "\n".join(self.lines)

    def check(self, name, got, want, right):
        wrong = np.flatnonzero(~right)
        for i in wrong[:: max(1, len(wrong) // 4)]:
            arguments = ", ".join(str(values[i]) for values in self.inputs)
            self.lines.append(f"{name}({arguments}) = {got[i]}, not {want[i]} (1 of {len(wrong)})")

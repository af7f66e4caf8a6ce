"""NumPy's two classes of generator, over one counter-based stream."""

import math
import operator
import warnings
from collections.abc import MutableSequence, Sequence
from typing import Any, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import ArrayLike, DTypeLike

from fusile import _core
from fusile._core import ndarray

Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Seed: TypeAlias = ArrayLike | SeedSequence | None


def _population(a: Any) -> Any:
    """`a` as our array, or as NumPy's if it holds what ours cannot, such as text."""
    if isinstance(a, ndarray):
        return a
    host = np.asarray(a)
    return _core.asarray(host) if host.dtype.kind in "biufc" else host


def _pick(population: Any, positions: ndarray, axis: int) -> Any:
    if isinstance(population, ndarray):
        return _core.take(population, positions.to_device(population.device), axis)
    return population.take(np.asarray(positions), axis)


class _Distributions:
    """What both classes share.

    With no ``size`` and no array among the parameters, a method gives one Python number.
    """

    def _reseed(self, seed: Seed) -> None:
        if isinstance(seed, ndarray):
            seed = np.asarray(seed).tolist()
        self._seeds = seed if isinstance(seed, SeedSequence) else SeedSequence(seed)  # type: ignore[arg-type]
        low, high = map(int, self._seeds.generate_state(2, np.uint64))
        self._stream = _core.RandomStream(high << 64 | low, 0)

    def _draw(self, name: str, size: Size, *parameters: object, dtype: DTypeLike = float) -> Any:
        values = self._stream.draw(name, size, dtype, *parameters)
        return values.item() if size is None and values.ndim == 0 else values

    def _fill(self, name: str, size: Size, dtype: DTypeLike, out: ndarray | None) -> Any:
        if out is None:
            return self._draw(name, size, dtype=dtype)
        if out.dtype != dtype:
            raise TypeError(f"{name}: out has dtype {out.dtype}, but dtype is {np.dtype(dtype)}")
        values = self._draw(name, out.shape if size is None else size, dtype=dtype)
        if values.shape != out.shape:
            raise ValueError(f"{name}: out has shape {out.shape}, but size is {values.shape}")
        out[...] = values.to_device(out.device)
        return out

    def _integers(
        self, name: str, low: ArrayLike, high: ArrayLike | None, size: Size, dtype: DTypeLike
    ) -> Any:
        return self._draw(name, size, *((0, low) if high is None else (low, high)), dtype=dtype)

    def random(
        self, size: Size = None, dtype: DTypeLike = float, out: ndarray | None = None
    ) -> Any:
        """Uniform values in ``[0, 1)``, as float32 or float64."""
        return self._fill("random", size, dtype, out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = float, out: ndarray | None = None
    ) -> Any:
        """Normal values with mean 0 and deviation 1, as float32 or float64."""
        return self._fill("standard_normal", size, dtype, out)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        """Uniform values from ``low`` to ``high``."""
        return self._draw("uniform", size, low, high)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Normal values with mean ``loc`` and deviation ``scale``."""
        return self._draw("normal", size, loc, scale)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> Any:
        """The exponentials of normal values with this ``mean`` and deviation ``sigma``."""
        return self._draw("lognormal", size, mean, sigma)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Exponential values with mean ``scale``."""
        return self._draw("exponential", size, scale)

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Gamma values with mean ``shape * scale``."""
        return self._draw("gamma", size, shape, scale)

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> Any:
        """Beta values with mean ``a / (a + b)``."""
        return self._draw("beta", size, a, b)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Any:
        """Poisson counts with mean ``lam``."""
        return self._draw("poisson", size, lam)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Any:
        """The successes in ``n`` trials of probability ``p``."""
        return self._draw("binomial", size, n, p)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> ndarray:
        """Normal vectors with this mean and covariance. Every ``method`` is pivoted Cholesky."""
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(
                f"check_valid must be 'warn', 'raise' or 'ignore', not {check_valid!r}"
            )
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"method must be 'svd', 'eigh' or 'cholesky', not {method!r}")
        size = () if size is None else size
        try:
            return self._stream.multivariate_normal(mean, cov, size, tol)
        except ValueError as error:
            if check_valid == "raise":
                raise
            # Any fault but the tolerance's is raised again here.
            values = self._stream.multivariate_normal(mean, cov, size, math.inf)
            if check_valid == "warn":
                warnings.warn(str(error), RuntimeWarning, stacklevel=2)
            return values

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """A sample of the slices of ``a`` along ``axis``, or of ``range(a)``.

        It is in random order whatever ``shuffle`` says. Text and other objects stay on the host,
        so a sample of them is NumPy's array.
        """
        population = None if isinstance(a, int) else _population(a)
        if population is None or population.ndim == 0:
            positions = self._stream.choice(operator.index(a), size, bool(replace), p)
            return positions.item() if size is None else positions
        count = population.shape[np.lib.array_utils.normalize_axis_index(axis, population.ndim)]
        return _pick(population, self._stream.choice(count, size, bool(replace), p), axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """The slices of ``x`` along ``axis``, or ``range(x)``, in random order."""
        if isinstance(x, int | np.integer):
            return self._stream.permutation(max(int(x), 0))
        population = _population(x)
        count = population.shape[np.lib.array_utils.normalize_axis_index(axis, population.ndim)]
        return _pick(population, self._stream.permutation(count), axis)

    def shuffle(self, x: ndarray | np.ndarray | MutableSequence[Any], axis: int = 0) -> None:
        """Put the slices of an array along ``axis``, or the items of a list, in random order."""
        if isinstance(x, ndarray):
            self._stream.shuffle(x, axis)
        elif isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        elif axis != 0:
            raise NotImplementedError("shuffle: only an array has an axis other than 0")
        else:
            items = list(x)
            for place, source in enumerate(self._stream.permutation(len(items)).tolist()):
                x[place] = items[source]


class Generator(_Distributions):
    """Random numbers, as from ``numpy.random.Generator``. Make one with `default_rng`."""

    def __init__(self, seed: Seed = None) -> None:
        self._reseed(seed)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
        endpoint: bool = False,
    ) -> Any:
        """Uniform integers from ``low``, or from 0, up to ``high``, which ``endpoint`` includes."""
        return self._integers("closed" if endpoint else "integers", low, high, size, dtype)

    def spawn(self, n_children: int) -> list[Self]:
        """New generators, independent of this one and of each other."""
        return [type(self)(seeds) for seeds in self._seeds.spawn(n_children)]


class RandomState(_Distributions):
    """Random numbers, as from NumPy's legacy ``RandomState``."""

    def __init__(self, seed: Seed = None) -> None:
        self._reseed(seed)

    def seed(self, seed: Seed = None) -> None:
        """Start the stream for ``seed``."""
        self._reseed(seed)

    def rand(self, *shape: SupportsIndex) -> Any:
        """Uniform values in ``[0, 1)``."""
        return self.random(shape or None)

    def randn(self, *shape: SupportsIndex) -> Any:
        """Normal values with mean 0 and deviation 1."""
        return self.standard_normal(shape or None)

    def randint(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
    ) -> Any:
        """Uniform integers from ``low``, or from 0, up to but not including ``high``."""
        return self._integers("integers", low, high, size, dtype)

    random_sample = _Distributions.random


def default_rng(seed: Seed | Generator = None) -> Generator:
    """A `Generator` for an integer, integers or a `SeedSequence`, or with a fresh seed."""
    return seed if isinstance(seed, Generator) else Generator(seed)

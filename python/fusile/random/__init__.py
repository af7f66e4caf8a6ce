"""Random numbers, as in ``numpy.random``, but not the same numbers for a given seed.

A draw is a formula that fuses, and every device gives the same integers and uniform values.
"""

from numpy.random import SeedSequence

from fusile.random._generators import Generator, RandomState, default_rng

_shared = RandomState()

beta = _shared.beta
binomial = _shared.binomial
choice = _shared.choice
exponential = _shared.exponential
gamma = _shared.gamma
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
permutation = _shared.permutation
poisson = _shared.poisson
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_sample = _shared.random_sample
seed = _shared.seed
shuffle = _shared.shuffle
standard_normal = _shared.standard_normal
uniform = _shared.uniform

__all__ = [
    "Generator",
    "RandomState",
    "SeedSequence",
    "beta",
    "binomial",
    "choice",
    "default_rng",
    "exponential",
    "gamma",
    "lognormal",
    "multivariate_normal",
    "normal",
    "permutation",
    "poisson",
    "rand",
    "randint",
    "randn",
    "random",
    "random_sample",
    "seed",
    "shuffle",
    "standard_normal",
    "uniform",
]

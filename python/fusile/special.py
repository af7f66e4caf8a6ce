"""Special functions of real numbers, as in ``scipy.special``. They fuse as any formula does.

>>> from fusile import special
>>> special.softmax([1000.0, 1000.0]).tolist()
[0.5, 0.5]
"""

from fusile._core import (
    digamma,
    erf,
    erfc,
    erfinv,
    expit,
    gamma,
    gammaln,
    i0,
    j0,
    j1,
    log_softmax,
    logit,
    logsumexp,
    ndtr,
    ndtri,
    softmax,
    xlogy,
)

psi = digamma

__all__ = [
    "digamma",
    "erf",
    "erfc",
    "erfinv",
    "expit",
    "gamma",
    "gammaln",
    "i0",
    "j0",
    "j1",
    "log_softmax",
    "logit",
    "logsumexp",
    "ndtr",
    "ndtri",
    "psi",
    "softmax",
    "xlogy",
]

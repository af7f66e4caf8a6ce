"""The workloads that numexpr can express. Constants go in as float32, or it would use float64."""

import numexpr
import numpy as np


def _evaluate(expression, **values):
    narrowed = {name: np.asarray(value, dtype="float32") for name, value in values.items()}
    return numexpr.evaluate(expression, local_dict=narrowed)


def price(spot, strike, years):
    def normal_cdf(d):
        return f"half * (one + tanh(scale * ({d} + cubic * {d} * {d} * {d})))"

    deviation = "(sigma * sqrt(years))"
    d = f"((log(spot / strike) + drift * years) / {deviation})"
    lower = f"({d} - {deviation})"
    return _evaluate(
        f"spot * {normal_cdf(d)} - strike * exp(rate * years) * {normal_cdf(lower)}",
        spot=spot,
        strike=strike,
        years=years,
        half=0.5,
        one=1,
        scale=0.7978845608,
        cubic=0.044715,
        sigma=0.3,
        drift=0.065,
        rate=-0.02,
    )


def mismatch(got, want):
    # Its own `sum` runs on one thread and is slower than this.
    differs = _evaluate("abs(got - want) / want > limit", got=got, want=want, limit=1e-6)
    return np.count_nonzero(differs)


def stencil(grid):
    n, s, w, e = grid[:-2, 1:-1], grid[2:, 1:-1], grid[1:-1, :-2], grid[1:-1, 2:]
    return _evaluate("quarter * (n + s + w + e)", n=n, s=s, w=w, e=e, quarter=0.25)


def softmax(scores):
    weights = _evaluate("exp(scores - top)", scores=scores, top=scores.max(axis=1, keepdims=True))
    return _evaluate("weights / total", weights=weights, total=weights.sum(axis=1, keepdims=True))


def pairwise(points):
    x, y, z = np.ascontiguousarray(points.T)
    formula = "one / sqrt((a - x)**2 + (b - y)**2 + (c - z)**2 + soft)"
    columns = {"a": x[:, None], "b": y[:, None], "c": z[:, None]}
    return _evaluate(formula, x=x, y=y, z=z, one=1, soft=0.01, **columns).sum(axis=1)


def transposed_add(square):
    return _evaluate("a + b", a=square, b=square.T)

"""Checking an answer and timing a call."""

import statistics
import time
from dataclasses import dataclass

import numpy as np

SECONDS_PER_TIMING = 0.25
FEWEST_CALLS = 3


@dataclass(frozen=True)
class Measurement:
    """One library on one row."""

    seconds: float
    least_bytes: int = 0
    """What the best possible code must move through memory, where that is the limit."""
    note: str = ""


class WrongAnswerError(Exception):
    """A result differs from NumPy's."""


def check(got, want, tolerance):
    """The shapes are equal, and no element is off by more than `tolerance` of the largest."""
    got, want = np.asarray(got), np.asarray(want)
    if got.shape != want.shape or (want.ndim and got.dtype != want.dtype):
        raise WrongAnswerError(f"got {got.dtype} {got.shape}, not {want.dtype} {want.shape}")
    error, allowed = np.abs(got - want).max(), tolerance * np.abs(want).max()
    if not error <= allowed:
        raise WrongAnswerError(f"off by {error:.3g}, where {allowed:.3g} is allowed")


def seconds_for(call):
    """The wall time of one call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call):
    """The median wall time of a call, after one that is not counted."""
    call()
    times, deadline = [], time.perf_counter() + SECONDS_PER_TIMING
    while len(times) < FEWEST_CALLS or time.perf_counter() < deadline:
        times.append(seconds_for(call))
    return statistics.median(times)

"""Measurements that need a process of their own: cold caches, and peak memory."""

import multiprocessing
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from . import workloads
from .inputs import option_terms, poisson, uniform
from .libraries import LIBRARIES
from .measure import Measurement, check, seconds_for

CACHE_VARIABLES = (
    "FUSILE_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "POCL_CACHE_DIR",
    "CUPY_CACHE_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
)
MIB = 2**20


def in_fresh_process(measure, library, *arguments):
    """`measure(library, *arguments)` in a new process, with every kernel cache empty."""
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as caches, ProcessPoolExecutor(1, context) as process:
        job = (caches, measure, library.name, library.on_gpu, arguments)
        return process.submit(_start, *job).result()


def _start(caches, measure, name, on_gpu, arguments):
    for variable in CACHE_VARIABLES:
        os.environ[variable] = str(Path(caches, variable))
        os.mkdir(os.environ[variable])
    return measure(LIBRARIES[name](on_gpu), *arguments)


def _resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def first_call(library, count):
    """Copying the inputs makes the context, so what is timed is planning, compiling and one run."""
    host = option_terms(count)
    inputs, price = [library.put(array) for array in host], library.prepare(workloads.price)
    results = []
    seconds = seconds_for(lambda: results.append(library.finish(price(*inputs))))
    want = workloads.price(np, *(array[:1000] for array in host))
    check(library.get(results[0][:1000]), want, 1e-5)
    return Measurement(seconds)


def _growth(library, run, count):
    """Times `run(count)` beside a tenth of it, after a warm-up that compiles its kernels."""
    library.finish(run(count // 10))
    tenth = seconds_for(lambda: library.finish(run(count // 10)))
    host, device = _resident_bytes("VmRSS"), library.xp.stats()["bytes_in_use"]
    seconds = seconds_for(lambda: library.finish(run(count)))
    host, device = _resident_bytes("VmHWM") - host, library.xp.stats()["peak_bytes"] - device
    note = (
        f"{count:,} take {seconds / tenth:.1f} times as long as {count // 10:,}; peak memory adds "
        f"{host / MIB:.0f} MiB to the process and {device / MIB:.1f} MiB of arrays"
    )
    return Measurement(seconds, note=note)


def long_chain(library, operations):
    host = uniform(1000), uniform(1000)
    inputs = [library.put(array) for array in host]
    # The chain reaches a fixed point within 200 operations.
    check(library.get(workloads.chain(*inputs, operations)), workloads.chain(*host, 200), 1e-6)
    return _growth(library, lambda count: workloads.chain(*inputs, count), operations)


def wide_sum(library, terms):
    host = uniform((terms, 1000))
    arrays = [library.dense(row) for row in host]
    check(library.get(sum(arrays)), sum(host), 0)
    return _growth(library, lambda count: sum(arrays[:count]), terms)


def long_loop(library, side, rounds):
    # Convergence would end in 0 / 0, so the spectrum is made too wide for it.
    host = poisson(side)
    scale = np.geomspace(1, 1e4, side**2)
    matrix = library.put(host.multiply(scale).multiply(scale[:, None]).tocsr())
    b, cg = library.put(uniform(side**2, dtype="float64")), library.prepare(workloads.cg_by_hand)
    library.finish(cg(matrix, b, 100))
    before = library.xp.stats()
    seconds = seconds_for(lambda: library.finish(cg(matrix, b, rounds)))
    after = library.xp.stats()
    note = (
        f"{rounds:,} rounds compile {after['compiles'] - before['compiles']} more kernels than 100 "
        f"and peak at {after['peak_bytes'] / MIB:.1f} MiB against {before['peak_bytes'] / MIB:.1f}"
    )
    return Measurement(seconds, note=note)

"""What each rank runs: `mpiexec -n 4 python scenarios.py NAME...`. NumPy gives the answers."""

import doctest
import gc
import itertools
import math
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI

import fusile as fl
import fusile.distributed as fd
from fusile.distributed._ranks import connect

WORLD = MPI.COMM_WORLD
RANK, RANKS = WORLD.rank, WORLD.size
PENCILS = [(p, RANKS // p) for p in range(2, RANKS) if RANKS % p == 0]


def sample(shape, dtype="float64"):
    values = np.random.default_rng(0).normal(size=(2, *shape))
    is_complex = np.dtype(dtype).kind == "c"
    return (values[0] + 1j * values[1] if is_complex else 10 * values[0]).astype(dtype)


def spread(host, grid=None):
    return fd.scatter(host if RANK == 0 else None, grid=grid)


def close(got, want):
    got, want = np.asarray(got), np.asarray(want)
    scale = np.abs(want).max(initial=1) if want.dtype.kind in "fc" else 0
    tolerance = 100 * scale * np.finfo(want.dtype).eps if scale else 0
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, strict=True)


def same(got, want):
    assert got.shape == want.shape
    close(got.local, want[got.box])
    whole = got.gather()
    if RANK == 0:
        close(whole, want)
    else:
        assert whole is None


def ragged_box(shape):
    """Boxes that are no grid. With three ranks or more the last one's is empty."""
    rows, columns = shape[:2]
    if RANKS == 1 or RANK == 0:
        return (slice(0, rows if RANKS == 1 else 1),)
    cuts = [*np.linspace(0, columns, max(RANKS - 1, 2)).astype(int).tolist(), columns]
    return (slice(1, rows), slice(cuts[RANK - 1], cuts[RANK]))


def round_trips(x, host, norm=None):
    spectrum = fd.fftn(x, norm=norm)
    same(spectrum, np.fft.fftn(host, norm=norm))
    same(fd.ifftn(spectrum, norm=norm), host.astype(spectrum.dtype))
    if host.dtype.kind == "f":
        half = fd.rfftn(x, norm=norm)
        same(half, np.fft.rfftn(host, norm=norm))
        same(fd.irfftn(half, s=host.shape, norm=norm), host)
    same(x, host)


def pencils():
    host = sample((4, 4, 4), "float32")
    round_trips(spread(host, (2, 2)), host)


def transforms():
    norms = itertools.cycle([None, "ortho", "forward"])
    for grid in [None, *PENCILS]:
        for shape, dtype in [
            ((4, 4, 4), "complex64"),
            ((5, 7, 9), "float64"),
            ((64, 64, 64), "float32"),
            ((3, 10), "float64"),
        ]:
            host = sample(shape, dtype)
            round_trips(spread(host, grid), host, next(norms))
    host = sample((5, 7, 9))
    box = ragged_box(host.shape)
    round_trips(fd.from_local(host[box], box=box, shape=host.shape), host)

    # Whichever way the data lies, and whatever a half-spectrum holds.
    noise = sample((5, 7, 9), "complex128")
    for grid in [None, (1, RANKS), (1, 1, RANKS)]:
        same(fd.ifftn(spread(noise, grid)), np.fft.ifftn(noise))
        same(fd.irfftn(spread(noise, grid)), np.fft.irfftn(noise))


def wave_numbers():
    x = fd.zeros((5, 6, 9), "float32", grid=(PENCILS or [None])[0])
    for spectrum, last in [(fd.fftn(x), np.fft.fftfreq), (fd.rfftn(x), np.fft.rfftfreq)]:
        found = fd.wave_numbers(spectrum, (1, 2, 3), real=last is np.fft.rfftfreq)
        lines = [np.fft.fftfreq(5, 1 / 5), np.fft.fftfreq(6, 2 / 6), last(9, 3 / 9)]
        for got, want in zip(found, np.meshgrid(*lines, indexing="ij"), strict=True):
            same(got, (2 * np.pi * want).astype("float32"))
    for got, want in zip(fd.indices(x), np.indices(x.shape), strict=True):
        same(got, want)


def formulas():
    host, line = sample((5, 7, 9)), np.arange(9.0)
    x = spread(host)
    y = x.redistribute(box=ragged_box(host.shape))
    same(y, host)
    same(y.redistribute(like=x).redistribute(grid=(1, 1, RANKS)), host)
    same(2 * x + y * line - fl.asarray(line) / x, 2 * host + host * line - line / host)
    same(
        fl.where(x > 0, np.exp(-x), fl.clip(y, -1, 0)),
        np.where(host > 0, np.exp(-host), host.clip(-1, 0)),
    )
    same((x * 1j).conj().imag.astype("float32"), -host.astype("float32"))
    same(fl.angle(x.round(1).clip(y - 1, 5) + 1j), np.angle(host.round(1).clip(host - 1, 5) + 1j))
    assert (len(x), x.nbytes, np.shape(x)) == (5, host.nbytes, host.shape)
    assert (np.allclose(x, y), fl.allclose(x, abs(y))) == (True, False)

    before = fl.stats()["launches"]
    fl.evaluate((fl.sin(x) * x + 1).local)
    assert fl.stats()["launches"] - before == (x.local.size > 0)

    z, want = x.copy(), host.copy()
    for a, b in [(z, y), (want, host)]:
        a += b
        a[1:-1, ..., 2:] = b[2:, :, :-2] - b[:-2, :, 1:-1]
        a[:1] = 3
        a[b > 4] = 0
    same(z, want)
    same(x, host)


def reductions():
    for dtype, grid in [("float32", None), ("int8", (PENCILS or [None])[0])]:
        host = sample((4, 5, 3), dtype)
        x = spread(host, grid)
        for name in ["sum", "min", "max", "mean", "var", "std", "any", "all"]:
            for axis in [None, 0, (-1, 1)]:
                close(getattr(fl, name)(x, axis=axis), getattr(host, name)(axis=axis))
        close(np.prod(x[:2, :2], axis=0, keepdims=True), host[:2, :2].prod(0, keepdims=True))
    close(x.sum(0, "int8"), host.sum(0, "int8"))
    close(np.mean(x, dtype="float32"), host.mean(dtype="float32"))
    close(fl.count_nonzero(x, axis=1), np.count_nonzero(host, axis=1))
    close(np.linalg.norm(x), np.linalg.norm(host))
    host = sample((4, 5), "complex128")
    close(fl.linalg.norm(spread(host), axis=0), np.linalg.norm(host, axis=0))
    close(fl.vdot(spread(host), spread(2 * host)), np.vdot(host, 2 * host))
    close(spread(host).var(ddof=1), host.var(ddof=1))
    halves = np.array([[6e4], [6e4], [-6e4], [-6e4]], "f2").repeat(2, 1)
    close(spread(halves).sum(), np.float16(0))
    small = np.full((4, 2), 100, "i1")
    close(fl.vdot(spread(small), spread(small)), np.vdot(small, small))
    close(divmod(spread(small), 7)[1].sum(), divmod(small, 7)[1].sum())
    close(np.modf(spread(small / 8))[0].sum(), np.modf(small / 8)[0].sum())
    host[3, 4] = np.nan
    assert math.isnan(spread(host.real).max())
    close(spread(np.ones((0, 3))).sum(axis=0), np.zeros(3))


def neighbours():
    host = sample((5, 7, 4))
    slabs = spread(host)
    for x in [
        slabs,
        slabs.redistribute(box=ragged_box(host.shape)),
        *map(slabs.redistribute, PENCILS),
    ]:
        for shift, axis in [(1, 0), (-9, 1), ((2, 3), (0, 1)), (1, (0, 1, 2))]:
            same(np.roll(x, shift, axis), np.roll(host, shift, axis))
        for periodic, mode in [(True, "wrap"), (False, "constant")]:
            padded = np.pad(host, [(2, 2), (1, 1), (0, 0)], mode)
            box = tuple(
                slice(s.start, s.stop + 2 * w) for s, w in zip(x.box, (2, 1, 0), strict=True)
            )
            close(x.halo((2, 1, 0), periodic=periodic), padded[box])
    before = fd.stats()["bytes_sent"]
    fl.roll(fd.zeros((12, 10)), 1, axis=0)
    assert fd.stats()["bytes_sent"] - before == (80 if RANKS > 1 else 0)


def costs():
    """The bytes that docs/distributed.md gives, and its memory in boxes."""
    boxes = 4 if fl.zeros(1).device.startswith(("cpu", "cuda")) else 6
    for grid in [(RANKS,), *PENCILS]:
        gc.collect()
        x = fd.zeros((48, 48, 48), "complex128", grid=grid)
        x.local = fl.random.default_rng(RANK).random(x.local.shape)
        fl.synchronize()
        fl._core.reset_peak_bytes()
        before, share = fd.stats(), x.local.nbytes
        fd.fftn(x)
        sent = {name: fd.stats()[name] - before[name] for name in ["bytes_sent", "messages_sent"]}
        assert sent["bytes_sent"] == sum(share - share // count for count in grid)
        assert sent["messages_sent"] == 8 * sum(count - 1 for count in grid)
        assert fl.stats()["peak_bytes"] <= boxes * share, fl.stats()["peak_bytes"] / share


def on_every_rank(kind, text, call):
    with pytest.raises(kind, match=text) as caught:
        call()
    assert len(set(WORLD.allgather(str(caught.value)))) == 1


def disagreements():
    is_odd_one = RANK == RANKS - 1
    box, ones = (slice(RANK, RANK + 1),), np.ones((1, 3))

    def from_local(local=ones, box=box, shape=(RANKS, 3)):
        usual = {"local": ones, "box": (slice(RANK, RANK + 1),), "shape": (RANKS, 3)}
        odd = {"local": local, "box": box, "shape": shape}
        return lambda: fd.from_local(**(odd if is_odd_one else usual))

    on_every_rank(ValueError, "disagree.*float64.*float32", from_local(local=ones.astype("f4")))
    on_every_rank(ValueError, "disagree", from_local(shape=(RANKS + 1, 3)))
    on_every_rank(ValueError, "overlap", from_local(box=(slice(0, 1),)))
    on_every_rank(ValueError, "hold .* of the", from_local(local=ones[:0], box=(slice(0, 0),)))
    on_every_rank(ValueError, f"on rank {RANKS - 1}.*does not fill", from_local(local=ones.T))
    on_every_rank(TypeError, f"on rank {RANKS - 1}", from_local(shape="wide"))
    on_every_rank(ValueError, "rank 0 must give", lambda: fd.scatter(None))
    on_every_rank(ValueError, "but rank 1 gives", lambda: fd.scatter(np.ones(RANK + 1)))
    on_every_rank(ValueError, "places, but", lambda: spread(ones, (RANKS, 2)))
    on_every_rank(ValueError, "disagree", lambda: spread(ones, (1, RANKS) if is_odd_one else None))

    unlike = fd.zeros((6, 6), grid=(1, RANKS) if is_odd_one else None)
    on_every_rank(ValueError, "disagree.*boxes", unlike.sum)

    x = from_local()()
    on_every_rank(ValueError, "disagree.*fftn.*sum", x.sum if is_odd_one else lambda: fd.fftn(x))
    on_every_rank(ValueError, "disagree", lambda: x.roll(RANK, axis=0))
    on_every_rank(
        ValueError, "norm must be", lambda: fd.fftn(x, norm="unit" if is_odd_one else None)
    )
    on_every_rank(TypeError, "must be real", lambda: fd.rfftn(x * 1j))
    on_every_rank(TypeError, "use .local or .gather", lambda: fl.asarray(x))
    huge = fd.zeros((1 << 16,) * 3)
    on_every_rank(MemoryError, "fftn needs .* of the ranks use", lambda: fd.fftn(huge))
    bad = x.with_local(x.local[:, fl.asarray([0, 1, 7 if is_odd_one else 2]) + 0])
    on_every_rank(IndexError, "out of bounds", bad.gather)
    same(x, np.ones((RANKS, 3)))


def one_rank_out_of_memory():
    """The last rank has a low FUSILE_MEMORY_LIMIT."""
    x = fd.zeros((96, 96, 96)) + 1
    on_every_rank(MemoryError, f"(?s)on rank {RANKS - 1}.*MEMORY_LIMIT", lambda: fd.fftn(x))
    assert float(x.sum()) == x.size


def small_shared_memory():
    """With the real /dev/shm if it is small, or else with 64 MiB given to the check."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        connect(None, None, None if "--mounted" in sys.argv else 64 << 20)
        for dtype in ["complex64", "float32"]:
            host = sample((32, 32, 32), dtype)
            round_trips(spread(host, (2, 2)), host)
    expected = RANK == 0 and fl.zeros(1).device.startswith("cuda")
    assert ["--shm-size" in str(warning.message) for warning in caught] == [True] * expected
    assert fd.stats()["transport"] == "mpi"
    on_every_rank(MemoryError, "MPI needs.*--shm-size", lambda: connect(WORLD.Dup(), None, 8 << 20))


def through_nccl():
    assert fd.stats()["transport"] == "nccl"


def other_communicators():
    half = WORLD.Split(RANK % 2)
    x = fd.scatter(np.full((3, 3), RANK % 2), comm=half)
    assert (x.comm, int(x.sum())) == (half, 9 * (RANK % 2))
    with pytest.raises(ValueError, match="different communicators"):
        x + fd.zeros((3, 3))


def documentation():
    page = (Path(__file__).parents[2] / "docs" / "distributed.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    f, k2 = names["f"], names["k2"]
    laplacian = fd.irfftn(-k2 * fd.rfftn(names["u"]), s=f.shape)
    assert float(abs(laplacian - (f - f.mean())).max()) < 1e-10
    for module in fd, fd._creation:
        assert doctest.testmod(module).failed == 0


def uncaught_exception():
    x = fd.zeros((8, 8))
    if RANK == 1:
        raise KeyError("only here")
    x.sum()


if __name__ == "__main__":
    for scenario in sys.argv[1:]:
        if not scenario.startswith("--"):
            globals()[scenario]()
    WORLD.barrier()
    if RANK == 0:
        print("finished")

"""Memory shared with other libraries: each side sees the other's writes, and old values keep."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from comparing import DTYPES, same, sample

import fusile as fl

VIEWS = [np.s_[...], np.s_[1:, ::2], np.s_[::-1, 3], np.s_[2, 1, ...], np.s_[:0]]
on_cuda = pytest.mark.skipif(not fl.zeros(()).device.startswith("cuda"), reason="needs CUDA")


def on_cpu(host):
    return fl.asarray(host, device="cpu")


@pytest.mark.parametrize("dtype", DTYPES)
def test_views_go_both_ways(dtype):
    host = sample((5, 7), dtype)
    for key in VIEWS:
        same(fl.from_dlpack(host[key]), host[key])
        np.testing.assert_array_equal(np.from_dlpack(on_cpu(host)[key]), host[key], strict=True)
    np.testing.assert_array_equal(np.from_dlpack(on_cpu(host).T.real), host.T.real, strict=True)


def test_parts_of_complex_arrays_are_shared():
    z = on_cpu(sample(9, "complex64"))
    np.from_dlpack(z.imag[::2])[:] = 7
    same(z.imag[::2], np.full(5, 7, "float32"))


def test_work_recorded_before_an_export_keeps_the_old_values():
    x = on_cpu(np.arange(5000.0))
    doubled, twin, table = x * 2, x.copy(), x[:, None] + x
    np.from_dlpack(x)[:] = -1
    same(x, np.full(5000, -1.0))
    same(
        (doubled, twin, table[3]), (np.arange(5000.0) * 2, np.arange(5000.0), np.arange(3.0, 5003))
    )


def test_operations_on_shared_memory_see_it_as_it_was_at_the_call():
    host = np.arange(6.0)
    x = fl.from_dlpack(host)
    results = x + 1, x.copy(), x[2], x.sum(), fl.concatenate([x, x])
    private = on_cpu(np.zeros(6))
    private[:] = x
    old = host.copy()
    host[:] = 100
    same((*results, private), (old + 1, old, old[2], old.sum(), np.tile(old, 2), old))
    same(x, host)


WRITES = {
    "whole": lambda x: x.__iadd__(1),
    "element": lambda x: x.__setitem__((1, 2), 9),
    "shifted": lambda x: x.__setitem__(np.s_[1:], x[:-1]),
    "transposed": lambda x: x.__isub__(x.T),
    "part": lambda x: x.imag.__imul__(3),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_writes_reach_the_other_library_at_once(write):
    want = sample((40, 40), "complex128")
    theirs, ours = want.copy(), on_cpu(want)
    lent = np.from_dlpack(ours)
    for x in (want, fl.from_dlpack(theirs), ours):
        write(x)
    np.testing.assert_array_equal(theirs, want)
    np.testing.assert_array_equal(lent, want)


def test_fusion_resumes_when_the_loan_ends():
    x = on_cpu(np.arange(9.0))
    lent = np.from_dlpack(x)
    del lent
    before = fl.stats()["launches"]
    result = (x + 1) * 2
    assert fl.stats()["launches"] == before
    same(result, np.arange(1.0, 10) * 2)


def test_each_side_keeps_the_memory_alive_only_while_it_needs_it():
    host = np.arange(1000.0)
    alive, view = weakref.ref(host), fl.from_dlpack(host)[10:]
    del host
    assert alive() is not None
    del view
    assert alive() is None

    gc.collect()
    fl.synchronize()
    before = fl.stats()["bytes_in_use"]
    lent, unused = np.from_dlpack(on_cpu(np.arange(1000.0))), on_cpu(np.ones(1000)).__dlpack__()
    on_cpu(np.zeros(1000))
    assert lent[999] == 999
    del lent, unused
    assert fl.stats()["bytes_in_use"] == before


def test_read_only_memory_stays_read_only():
    stretched = np.broadcast_to(np.arange(3), (4, 3))
    with pytest.raises(ValueError, match="read-only"):
        fl.from_dlpack(stretched)[0] = 1
    assert not np.from_dlpack(fl.broadcast_to(on_cpu(np.arange(3)), (4, 3))).flags.writeable


def test_copy_arguments_are_honoured():
    host = np.arange(4)
    copied, shared = fl.from_dlpack(host, copy=True), fl.asarray(host, copy=False)
    x = on_cpu(host)
    np.from_dlpack(x, copy=True)[1] = 50
    np.asarray(x, copy=False)[2] = 60
    host[0] = 70
    same((copied, shared, x), (np.arange(4), host, np.array([0, 1, 60, 3])))
    np.testing.assert_array_equal(np.from_dlpack(fl.arange(4) * 2, device="cpu"), [0, 2, 4, 6])
    with pytest.raises(ValueError, match="copy"):
        fl.asarray(host, dtype="float32", copy=False)


@on_cuda
@pytest.mark.parametrize("own_stream", [False, True])
def test_cupy_is_ordered_against_us(own_stream):
    cupy = pytest.importorskip("cupy")
    n = 1 << 24
    with cupy.cuda.Stream(non_blocking=True) if own_stream else cupy.cuda.Stream.null:
        theirs = cupy.zeros(n + 3, "float32")[3:]
        for _ in range(50):
            theirs += 1
        bare = SimpleNamespace(__cuda_array_interface__=theirs.__cuda_array_interface__)
        assert float(fl.asarray(bare).min()) == 50
        theirs += 1
        x = fl.from_dlpack(theirs)
        x *= 2
        assert float(theirs.min()) == float(theirs.max()) == 102
        for take in (cupy.from_dlpack, cupy.asarray):
            assert float(take(fl.sqrt(fl.full(n, 9.0))[::-2]).sum()) == 3 * n / 2


@on_cuda
def test_torch_shares_both_ways():
    torch = pytest.importorskip("torch")
    x = fl.arange(1000.0) * 2
    theirs = torch.from_dlpack(x)
    theirs += 1
    same(x, np.arange(1000.0) * 2 + 1)
    fl.from_dlpack(theirs[1::3])[:] = 0
    assert float(theirs[1::3].sum()) == 0


def test_threads_write_their_own_rows_of_shared_memory():
    host = np.zeros((4, 5000))
    shared = fl.from_dlpack(host)

    def count(row):
        for step in range(1, 101):
            shared[row] += 1
            assert np.asarray(shared[row])[-1] == step
            fl.synchronize()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count, range(4)))
    np.testing.assert_array_equal(host, 100)

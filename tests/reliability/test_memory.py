"""A full device, a full host, and sizes that no machine has."""

import gc

import numpy as np
import pytest
from loops import device_bytes_after, frame_pipeline, solver

import fusile as fl

HERE = fl.zeros((), bool).device
on_a_gpu = pytest.mark.skipif(HERE == "cpu", reason="the CPU's arrays are on the host already")

TWICE_THE_LIMIT = """
    rng = np.random.default_rng(0)
    hosts = [rng.integers(0, 99, 2**17) for _ in range(16)]
    arrays = [fl.asarray(host) for host in hosts]

    def check():
        for array, host in zip(arrays, hosts):
            np.testing.assert_array_equal(np.asarray(array), host)
        stats = fl.stats()
        assert stats["peak_bytes"] <= 8 << 20 <= stats["spilled_bytes"], stats
"""


def test_arrays_survive_a_memory_error(run):
    source = """
        x = fl.asarray(np.arange(2.0**19))
        big = x[:, None] + x[:8]
        try:
            fl.evaluate(big)
        except MemoryError as error:
            print(error)
        np.testing.assert_array_equal(np.asarray(x), np.arange(2.0**19))
        np.testing.assert_array_equal(np.asarray(big[3]), 3 + np.arange(8.0))
    """
    message = run(source, FUSILE_MEMORY_LIMIT="16MiB")
    for part in "32.00 MiB", HERE, "16.00 MiB, set by FUSILE_MEMORY_LIMIT", "script.py:3":
        assert part in message


@pytest.mark.parametrize(
    "write",
    [
        "x.sort()",
        "x[:400_000].sort()",
        "x[1:] = x[:-1]",
        "x += x[::-1]",
        "fl.cumsum(x, out=x)",
        "fl.random.shuffle(x)",
    ],
)
def test_a_write_that_can_never_fit_is_refused_and_changes_nothing(run, write):
    source = f"""
        host = np.arange(700_000)[::-1]
        x = fl.asarray(host)
        x += 1
        try:
            {write}
        except MemoryError as error:
            print(error)
        np.testing.assert_array_equal(np.asarray(x), host + 1)
    """
    assert "8.00 MiB, set by FUSILE_MEMORY_LIMIT" in run(source, FUSILE_MEMORY_LIMIT="8MiB")


@pytest.mark.usual_budgets
def test_writes_in_place_need_no_second_array(run):
    source = """
        host = np.arange(900_000)
        x = fl.asarray(host)
        for y in x, host:
            y *= 3
            y[1:] += 1
            y[::2] = y[::2] - y[1::2]
        np.testing.assert_array_equal(np.asarray(x), host)
        for _ in range(1100):
            x += 1
        np.testing.assert_array_equal(np.asarray(x), host + 1100)
        assert fl.stats()["compiles"] < 20
    """
    run(source, FUSILE_MEMORY_LIMIT="8MiB")


def test_cached_blocks_of_other_sizes_make_way(run):
    source = """
        for size in 900_000, 500_000, 1_000_000, 100_000, 800_000:
            assert np.asarray(fl.asarray(np.arange(size)))[-1] == size - 1
        assert fl.stats()["spilled_bytes"] == 0
    """
    run(source, FUSILE_MEMORY_LIMIT="8MiB")


@on_a_gpu
def test_a_working_set_of_twice_the_limit_finishes(run):
    source = """
    for _ in range(3):
        for values in arrays, hosts:
            for i in range(16):
                values[i] = values[i] + values[i - 1]
    check()
    np.testing.assert_array_equal(np.asarray(sum(arrays)), sum(hosts))
    for values in arrays, hosts:
        for value in values:
            value[5:9] = 7
        values[2].sort()
    check()
    del arrays, values, value
    assert fl.stats()["spilled_bytes"] == fl.stats()["bytes_in_use"] == 0
    """
    run(TWICE_THE_LIMIT + source, FUSILE_MEMORY_LIMIT="8MiB")


@on_a_gpu
@pytest.mark.usual_budgets
def test_what_cannot_fit_even_alone_is_refused_and_spilled_arrays_survive(run):
    source = """
    try:
        fl.evaluate(fl.sort(fl.concatenate(arrays[:6])))
    except MemoryError as error:
        print(error)
    check()
    """
    message = run(TWICE_THE_LIMIT + source, FUSILE_MEMORY_LIMIT="8MiB")
    for part in "6.00 MiB", "8.00 MiB, set by FUSILE_MEMORY_LIMIT", "moved to the host":
        assert part in message


@pytest.mark.skipif(not HERE.startswith("cuda"), reason="needs addresses on a GPU")
def test_memory_that_another_library_can_see_is_never_spilled(run):
    source = """
    shared = fl.from_dlpack(arrays[0])
    for array in arrays:
        array += 1
        fl.evaluate(array)
    np.testing.assert_array_equal(np.asarray(shared), hosts[0] + 1)
    """
    run(TWICE_THE_LIMIT + source, FUSILE_MEMORY_LIMIT="8MiB")


@pytest.mark.skipif(HERE != "cpu", reason="it is the host that would be overdrawn")
def test_memory_that_the_system_would_promise_but_not_give_is_refused(run):
    source = """
        import os
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
        x = fl.ones(installed - 2**25, "uint8")
        for use in np.asarray, lambda x: fl.evaluate(x + 1), fl.sort:
            try:
                use(x)[0].item()
            except MemoryError:
                print("refused")
        assert int(x[-1]) == 1
    """
    assert run(source).split() == ["refused"] * 3


@pytest.mark.parametrize(
    "call",
    [
        "np.asarray(vast)",
        "fl.evaluate(fl.sort(vast))",
        "fl.stack(vast)",
        "fl.unstack(vast)",
        "fl.split(vast, vast)",
        "fl.array_split(vast, 10**12)",
        "fl.select(vast, vast)",
        "fl.choose(0, vast)",
        "fl.lexsort(vast)",
        "fl.evaluate(fl.linalg.svd(fl.ones((10**7, 2)))[0])",
        "fl.evaluate(fl.fft.fft(vast))",
    ],
)
def test_an_absurd_size_is_a_memory_error(call):
    with pytest.raises(MemoryError):
        eval(call, {"np": np, "fl": fl, "vast": fl.arange(1e12)})
    assert float(fl.arange(4.0).sum()) == 6


@pytest.mark.sweep
@pytest.mark.parametrize("make_loop", [solver, frame_pipeline])
def test_a_loop_holds_flat_memory(make_loop):
    gc.collect()
    loop = make_loop()
    settled = device_bytes_after(loop, 10)
    # An unread check of indices keeps its 8 bytes until 64 of them have been made.
    assert device_bytes_after(loop, 30) <= settled + 64 * 8

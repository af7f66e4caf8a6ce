"""Threads, forks and exits."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fusile as fl

HERE = fl.zeros((), bool).device

BUSY_THREADS = """
    import os, signal, threading
    stop, started = threading.Event(), threading.Barrier(4)
    counter = fl.zeros(200_000, "int64")

    def repeat(work):
        work()
        started.wait()
        while not stop.is_set():
            work()

    def count():
        counter[...] += 1
        fl.evaluate(counter)

    x = fl.asarray(np.arange(100_000.0))
    works = [count, lambda: float((x * x).sum()), lambda: fl.asarray(np.ones(1000)) + 1]
    threads = [threading.Thread(target=repeat, args=(work,), daemon=True) for work in works]
    for thread in threads:
        thread.start()
    started.wait()
"""


def test_threads_share_an_array_that_each_writes_a_row_of():
    table = fl.zeros((4, 3000), "int64")

    def fill(row):
        for step in range(60):
            table[row] += row + 1
            if step % 7 == row:
                assert int(table[row, 5]) == (row + 1) * (step + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    np.testing.assert_array_equal(np.asarray(table).T, [[60, 120, 180, 240]] * 3000)


def test_an_array_outlives_the_thread_that_made_it():
    made = []
    thread = threading.Thread(target=lambda: made.append(fl.arange(9.0) * 2))
    thread.start()
    thread.join()
    assert float(made[0].sum()) == 72


def test_children_forked_beside_busy_threads_work_on_the_cpu(run):
    source = """
    for _ in range(12):
        if (child := os.fork()) == 0:
            signal.alarm(60)
            y = fl.asarray(np.arange(500_000)[::-1], device="cpu")
            assert int(fl.sort(y * 2)[1]) == 2
            fl.synchronize()
            if x.device == "cpu":
                assert int(counter.max()) == int(counter.min())
            else:
                try:
                    float(x.sum())
                except fl.DeviceError as error:
                    print(error, flush=True)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    stop.set()
    assert float(x.sum()) == 4999950000
    """
    assert run(BUSY_THREADS + source).count("'spawn'") == (0 if HERE == "cpu" else 12)


@pytest.mark.skipif(HERE != "cpu", reason="a GPU's kernel would run to its end")
def test_a_fork_does_not_wait_for_another_threads_long_kernel(run):
    source = """
    import os, signal, threading, time
    x = fl.asarray(np.arange(1e6))
    endless = fl.sin(x[:, None, None] * x[:1000, None] + x).sum()
    threading.Thread(target=float, args=(endless,), daemon=True).start()
    time.sleep(0.1)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        for _ in range(600):
            x = x + 1
        fl.synchronize()
        os._exit(float(x[0]) != 600)
    assert os.waitpid(child, 0)[1] == 0
    """
    run(source)


def test_a_pool_of_forked_processes_takes_and_gives_arrays(run):
    source = """
    import multiprocessing

    def work(x):
        return fl.cumsum(x) + shared[:5]

    shared = fl.asarray(np.arange(1e6), device="cpu") * 2
    assert float(shared.max()) == 1999998
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        results = pool.map(work, [fl.ones(5, device="cpu") * i for i in range(4)])
    for i, result in enumerate(results):
        np.testing.assert_array_equal(np.asarray(result), np.arange(1, 6) * i + np.arange(5) * 2)
    """
    run(source, FUSILE_DEVICE="cpu")


@pytest.mark.parametrize("ending", ["", "raise SystemExit", "fl.evaluate(fl.tanh(x) * x)"])
def test_an_exit_with_work_pending_and_threads_busy_is_clean(run, ending):
    source = f"""
    import atexit, sys
    sys.stderr = sys.stdout
    pending = fl.exp(x).sum()
    atexit.register(lambda: print(float(x[3] + 1)))
    {ending}
    """
    assert run(BUSY_THREADS + source) == "4.0\n"


def test_threads_allocate_copy_and_compile_at_once(run, tmp_path):
    source = """
    def upload():
        for n in range(1, 60):
            assert float(fl.asarray(np.full(n * 4999, n))[-1]) == n
        uploaded.append(True)

    uploaded = []
    uploaders = [threading.Thread(target=upload) for _ in range(2)]
    for thread in uploaders:
        thread.start()
    for function in fl.tanh, fl.sqrt, fl.floor, fl.sign:
        fl.evaluate(function(x) * x)
    for thread in uploaders:
        thread.join()
    print(len(uploaded))
    """
    assert run(BUSY_THREADS + source, FUSILE_CACHE_DIR=tmp_path) == "2\n"

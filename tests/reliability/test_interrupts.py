"""Ctrl-C. The work would outlast its process's time limit, so no test reads a clock."""

import pytest

import fusile as fl

HERE = fl.zeros((), bool).device
on_the_cpu = pytest.mark.skipif(HERE != "cpu", reason="a GPU's kernel would run to its end")

PRELUDE = """
    import os, signal, threading

    def interrupted(work, after=0.15):
        timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
        timer.start()
        try:
            work()
        except KeyboardInterrupt:
            return True
        finally:
            timer.cancel()

    def endless():
        x = fl.asarray(np.arange(1e6))
        return fl.sin(x[:, None, None] * x[:1000, None] + x).sum()

    def is_usable():
        x = fl.asarray(np.arange(300_000.0)[::-1])
        for _ in range(600):
            x = x + 1
        fl.synchronize()
        return float(fl.sort(x)[0]) == 600

    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng = np.random.default_rng(0)
"""


@on_the_cpu
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.usual_budgets
def test_a_long_kernel_stops_and_is_not_started_again(run, threads):
    source = """
    for wait in float, fl.evaluate, lambda _: fl.synchronize():
        total = endless()
        assert interrupted(lambda: wait(total))
        assert is_usable()
    """
    run(PRELUDE + source, FUSILE_THREADS=threads)


@pytest.mark.skipif(HERE.startswith("cuda"), reason="the GPU may factorise it")
def test_a_factorisation_is_left_behind(run):
    source = """
    host = rng.random((4000, 4000))
    matrix = fl.asarray(host)
    assert interrupted(lambda: np.asarray(fl.linalg.eig(matrix)[0]), after=1)
    matrix[0] = 7
    host[0] = 7
    np.testing.assert_array_equal(np.asarray(matrix[:2]), host[:2])
    assert is_usable()
    """
    run(PRELUDE + source)


@on_the_cpu
def test_an_interrupted_result_is_right_when_it_is_read_again(run):
    source = """
    host, square = rng.random(2_200_000), rng.integers(0, 9, (700, 700)).astype(float)

    def in_place(xp):
        x = xp.asarray(host.copy())
        x[1:] = xp.sqrt(x[1:]) * 2
        for _ in range(40):
            x = xp.sqrt(x * x + 1)
        return x

    for program in [
        in_place,
        lambda xp: xp.sort(xp.tile(xp.asarray(host), 2)),
        lambda xp: xp.argsort(xp.tile(xp.asarray(host), 2), kind="stable"),
        lambda xp: xp.asarray(square) @ xp.tile(xp.asarray(square), 4),
    ]:
        result = program(fl)
        for delay in 0, 0.002:
            try:
                signal.signal(signal.SIGALRM, signal.default_int_handler)
                signal.setitimer(signal.ITIMER_REAL, delay + 1e-4)
                fl.evaluate(result)
                threading.Event().wait()
            except KeyboardInterrupt:
                pass
        np.testing.assert_array_equal(np.asarray(result), program(np))
    """
    run(PRELUDE + source)


@on_the_cpu
@pytest.mark.usual_budgets
def test_a_handler_may_use_arrays_and_need_not_raise(run):
    source = """
    x, seen = fl.asarray(np.arange(4000.0)), []

    def handler(*_):
        seen.append(float((x + 1).sum()))

    signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.03)
    while len(seen) < 3:
        assert int((x[:, None, None] + x[:40, None] > x + 5000).sum()) == 0
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert set(seen) == {4000 * 4001 / 2}

    def leave(*_):
        raise TimeoutError("its own exception")

    signal.signal(signal.SIGALRM, leave)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        float(endless())
    except TimeoutError as error:
        print(error)
    assert is_usable()
    """
    assert "its own exception" in run(PRELUDE + source)


@on_the_cpu
@pytest.mark.usual_budgets
def test_waiting_for_another_threads_work_is_interrupted_and_exit_does_not_wait_for_it(run):
    source = """
    threading.Thread(target=float, args=(endless(),), daemon=True).start()

    def wait():
        while True:
            float(fl.arange(5.0).sum())

    assert interrupted(wait)
    """
    run(PRELUDE + source)


@on_the_cpu
def test_solvers_stop(run):
    source = """
    import fusile.sparse as sp, fusile.sparse.linalg as sla
    n = 200_000
    matrix = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")
    b = fl.asarray(rng.random(n))
    sla.cg(matrix, b, maxiter=30)
    assert interrupted(lambda: sla.cg(matrix, b, rtol=0, maxiter=10**9))
    assert is_usable()
    """
    run(PRELUDE + source)


@on_the_cpu
def test_a_sparse_factorisation_is_left_behind(run):
    source = """
    import fusile.sparse as sp, fusile.sparse.linalg as sla
    n = 15_000
    rows, columns = rng.integers(0, n, (2, 10 * n))
    matrix = sp.csc_array((rng.random(10 * n), (rows, columns)), shape=(n, n)) + sp.eye_array(n)
    fl.synchronize()
    assert interrupted(lambda: sla.splu(matrix), after=0.3)
    assert is_usable()
    """
    run(PRELUDE + source)


@pytest.mark.parametrize(
    "lists", ["[1.5] * 20_000_000", "functools.reduce(lambda x, _: [x, x], range(50), 1.0)"]
)
def test_converting_lists_ends_in_the_interrupt(run, lists):
    source = f"""
    import functools, signal
    lists = {lists}
    # A thread could not send the signal, as lists are read under the GIL.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        while True:
            fl.asarray(lists)
    except KeyboardInterrupt:
        print(fl.asarray([1, 2]).sum())
    """
    assert run(source) == "3\n"


def test_functions_of_text_stop(run):
    source = """
    from fusile.frame import Series

    words = Series([f"{n}{'A' * 1000}" for n in range(200_000)])
    # Each match makes the search look to the end of the word.
    assert interrupted(lambda: words.str.count(".*[^A-Z]|[A-Z]"))
    assert int(words.str.len().min()) == 1001
    """
    run(PRELUDE + source)

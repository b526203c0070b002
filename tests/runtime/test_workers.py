"""Who runs what, and how workers behave when the process is interrupted, forks or exits."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from mrskel.runtime import Options, Run, progress, single_threaded_blas, threads
from mrskel.skeletons import DaC, Map, Seq

PATIENCE = 30  # seconds after which a test gives up; one that passes never waits this long


def thread_of(x):
    return threading.current_thread()


def test_only_sequential_uses_the_callers_thread():
    program = Map(range, thread_of, set)
    assert program.run(9, backend="sequential") == {threading.current_thread()}
    assert threading.current_thread() not in program.run(9, workers=2)


def test_threads_are_reused():
    assert len({Seq(thread_of).run(None) for _ in range(100)}) < 20


@pytest.mark.parametrize("workers", [2, 5, 80])
def test_all_workers_run_at_once_and_no_more(workers):
    together = threading.Barrier(workers, timeout=PATIENCE)
    trace = Map(range, lambda i: together.wait(), len).trace(2 * workers, workers=workers)
    assert {task.worker for task in trace.tasks} == set(range(workers))


def test_workers_spread_over_nested_parts():
    together = threading.Barrier(8, timeout=PATIENCE)
    program = DaC(lambda n: n > 1, lambda n: [n // 2] * 2, lambda n: together.wait(), sum)
    assert program.run(8, workers=8) == sum(range(8))


def test_a_long_part_holds_up_no_other():
    last_ran = threading.Event()

    def part(i):
        if i == 999:
            last_ran.set()
        return last_ran.wait(PATIENCE) if i == 500 else True

    assert Map(range, part, all).run(1000, workers=2)


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.usefixtures("frequent_switches")
def test_many_threads_may_run_one_skeleton():
    program = Map(range, Map(range, abs, sum), list)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: program.run(n, workers=3), range(65, 73)))
    assert results == [[sum(range(i)) for i in range(n)] for n in range(65, 73)]


@pytest.mark.usefixtures("frequent_switches")
def test_counters_and_shared_values_are_safe_across_workers():
    run = Run(Options())

    def part(i):
        run.count("pairs", 2)
        run.peak("peak_bytes", i)
        return run.shared("key", object)

    assert len(Map(range, part, set).run(2000, workers=4)) == 1
    assert {k: n for k, n in run.counters.items() if n} == {"pairs": 4000, "peak_bytes": 1999}


def test_a_refused_thread_fails_the_run(monkeypatch):
    def split(n):
        monkeypatch.setattr(threads, "start", refuse)
        return range(n)

    def refuse(job):
        raise RuntimeError("can't start new thread")

    with pytest.raises(RuntimeError, match="can't start new thread"):
        Map(split, abs, sum).run(9, workers=2, progress=False)


def test_an_idle_thread_retires(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.001)
    thread = Seq(thread_of).run(None)
    thread.join(PATIENCE)
    assert not thread.is_alive()


@pytest.mark.parametrize("backend", ["sequential", "threads"])
def test_a_bar_is_shown_only_when_wanted(backend, capsys, monkeypatch):
    program = Map(range, abs, sum)
    program.run(3, backend=backend, progress=True)
    assert "parts" in capsys.readouterr().err
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    program.run(3, backend=backend)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    program.run(3, backend=backend, progress=False)
    assert capsys.readouterr().err == ""
    program.run(3, backend=backend)
    assert "parts" in capsys.readouterr().err


def test_blas_is_restored_by_the_last_to_leave():
    def limits():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    before = limits()
    if before <= {1}:
        pytest.skip("this BLAS has no threads to limit")
    first, second = single_threaded_blas(), single_threaded_blas()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert limits() == {1}
    elsewhere = threading.Thread(target=second.__exit__, args=(None, None, None))
    elsewhere.start()
    elsewhere.join()
    assert limits() == before


def output_of(script):
    header = "import os, signal, threading, time\nfrom mrskel.skeletons import *\n"
    command = [sys.executable, "-W", "ignore", "-c", header + textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("backend", ["sequential", "threads"])
def test_an_interrupt_stops_the_run_and_spares_the_next(backend):
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cleaned_up = threading.Event()

        class Endless(Skeleton):
            def plan(self, x, run):
                try:
                    threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
                    yield from For(10**12, Map(lambda x: range(5), abs, sum)).plan(x, run)
                finally:
                    cleaned_up.set()

        for _ in range(10):
            cleaned_up.clear()
            try:
                Endless().run(0, backend={backend!r})
            except KeyboardInterrupt:
                print(cleaned_up.wait(20), Map(range, abs, sum).run(5, backend={backend!r}))
    """
    assert output_of(script) == ["True", "10"] * 10


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_an_interrupt_reaches_plain_muscles_that_would_never_return():
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        both_running = threading.Barrier(2, lambda: os.kill(os.getpid(), signal.SIGINT))
        ended = threading.Semaphore(0)

        def spin(x):
            try:
                both_running.wait()
                while True:
                    x += 1
            finally:
                ended.release()

        parts = Map(range, spin, sum)
        for start in (
            lambda: parts.run(9, workers=2),
            lambda: Seq(lambda x: parts.run(x, workers=2)).run(9),
            lambda: list(Farm(spin, 2).stream(range(99))),
        ):
            try:
                start()
            except KeyboardInterrupt:
                print(ended.acquire(timeout=9), ended.acquire(timeout=9))
                print(Map(range, abs, sum).run(5))
    """
    assert output_of(script) == ["True", "True", "10"] * 3


def test_exit_waits_for_no_muscle():
    script = """
        running = threading.Event()
        Pipe(lambda x: running.set(), lambda x: time.sleep(3600)).submit(None)
        While(bool, abs).submit(1)
        results = Farm(time.sleep).stream([0, 3600] * 99)
        next(results)
        print(running.wait())
    """
    assert output_of(script) == ["True"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_its_own_workers():
    script = """
        program = Map(range, abs, sum)
        program.run(9, workers=2)
        if os.fork() == 0:
            signal.alarm(20)
            os._exit(program.run(5, workers=2))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert output_of(script) == ["10"]

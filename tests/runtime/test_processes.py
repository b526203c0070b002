"""What is particular to `backend="processes"`: the life of its workers and of its files."""

import importlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

import mrskel as ms

PROCESSES = {"backend": "processes"}


def pid(_):
    return os.getpid()


def announce_and_spin(folder):
    (folder / str(os.getpid())).touch()
    while True:
        pass


def announced(folder):
    deadline = time.monotonic() + 60
    while not (names := list(folder.iterdir())) and time.monotonic() < deadline:
        time.sleep(0.01)
    return psutil.Process(int(names[0].name))


def has_ended(process):
    deadline = time.monotonic() + 20
    try:
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.01)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_a_script_needs_no_main_guard_and_is_not_forked(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, mrskel as ms\n"
        "sys.inherited = print('started') or True\n"
        "print(ms.Seq(lambda _: hasattr(sys, 'inherited')).run(0, backend='processes'))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=100)
    assert (done.stdout, done.stderr) == ("started\nFalse\n", "")


def test_a_death_is_reported_and_spares_other_runs(tmp_path):
    def await_file(path):
        while not path.exists():
            time.sleep(0.01)
        return "done"

    bystander = ms.Seq(await_file).submit(tmp_path / "go", **PROCESSES)
    with pytest.raises(RuntimeError, match="worker process died"):
        ms.Seq(os._exit).run(1, **PROCESSES)
    (tmp_path / "go").touch()
    assert bystander.result() == "done"
    assert ms.Map(range, abs, sum).run(5, workers=1, **PROCESSES) == 10


def test_cancelling_ends_a_muscle_that_would_never_return(tmp_path):
    future = ms.Seq(announce_and_spin).submit(tmp_path, **PROCESSES)
    worker = announced(tmp_path)
    assert future.cancel()
    assert has_ended(worker)
    assert ms.Seq(abs).run(-1, **PROCESSES) == 1


def test_exit_is_not_blocked_by_a_running_muscle(tmp_path, start_python):
    script = f"""
        import pathlib, time, mrskel as ms
        from {__name__} import announce_and_spin
        folder = pathlib.Path({str(tmp_path)!r})
        ms.Seq(announce_and_spin).submit(folder, backend="processes")
        while not any(folder.iterdir()):
            time.sleep(0.01)
    """
    process = start_python(script)
    worker = announced(tmp_path)
    assert process.communicate(timeout=60) == ("", None)
    assert has_ended(worker)


def test_workers_are_kept_and_leave_ctrl_c_to_us():
    first = ms.Seq(pid).run(0, **PROCESSES)
    os.kill(first, signal.SIGINT)
    assert ms.Seq(pid).run(0, **PROCESSES) == first


def test_workers_keep_blas_to_one_thread():
    pools = ms.Seq(lambda _: threadpool_info()).run(0, **PROCESSES)
    assert {pool["num_threads"] for pool in pools} == {1}


def test_workers_follow_a_change_of_folder_and_an_edited_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert ms.Seq(Path.resolve).run(Path(), **PROCESSES) == tmp_path.resolve()
    source = tmp_path / "edited_muscles.py"
    source.write_text("def answer(_): return 1")
    module = importlib.import_module(source.stem)
    assert ms.Seq(module.answer).run(0, **PROCESSES) == 1
    source.write_text("def answer(_): return 22")
    assert ms.Seq(importlib.reload(module).answer).run(0, **PROCESSES) == 22
    del sys.modules[source.stem]


def test_a_large_array_is_shared_not_copied_for_each_task(temporary):
    def look(job):
        files = [path.stat().st_size for path in temporary.rglob("*") if path.is_file()]
        owner = job[0].base
        return tuple(files), owner.flags.owndata, job[0][job[1]]

    x = np.arange(1_000_000)
    seen = ms.Map(lambda a: [(a, i) for i in range(20)], look, list).run(x, **PROCESSES)
    assert seen == [((x.nbytes,), False, i) for i in range(20)]
    assert not any(temporary.iterdir())


def test_files_do_not_pile_up_in_a_loop_or_stay_after_a_failure(temporary):
    def step(a):
        assert sum(path.is_file() for path in temporary.rglob("*")) <= 3
        return a + 1

    assert ms.For(20, step).run(np.zeros(100_000), **PROCESSES)[0] == 20
    with pytest.raises(IndexError):
        ms.Seq(lambda a: a[len(a)]).run(np.zeros(100_000), **PROCESSES)
    assert not any(temporary.iterdir())


def test_a_change_that_the_caller_makes_meanwhile_is_kept(tmp_path):
    def read_slowly(a):
        (tmp_path / str(os.getpid())).touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.01)
        return a[0]

    x = np.zeros(100_000)
    future = ms.Seq(read_slowly).submit(x, **PROCESSES)
    announced(tmp_path)
    x[:] = 1
    (tmp_path / "go").touch()
    future.result()
    assert x.all()


def test_a_change_reaches_the_file_behind_a_memmap(tmp_path):
    x = np.memmap(tmp_path / "numbers", np.int64, "w+", shape=100_000)
    ms.Seq(lambda a: a.fill(7)).run(x[50_000:], **PROCESSES)
    x.flush()
    assert np.fromfile(tmp_path / "numbers", np.int64).sum() == 7 * 50_000

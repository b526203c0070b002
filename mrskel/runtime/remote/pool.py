"""Worker processes that are kept between runs, since starting one takes about a second.

Each has a loky executor to itself. So one can be stopped, or die, while other runs go on.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from mrskel.runtime.remote.backend import POLL_SECONDS
from mrskel.runtime.run import Cancelled, Run

IDLE_SECONDS = 300
GRACE_SECONDS = 0.3  # for a muscle of a stopped run to end by itself, which spares its process

# The workers use the cores, so their libraries must not.
_ONE_THREAD = dict.fromkeys(
    ("MKL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_MAY_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # it would take a large job for a leak


class _Worker:
    def __init__(self) -> None:
        self.born = time.time()
        # Ctrl-C reaches every process of a terminal or a kernel, but it is ours to handle.
        self.executor = ProcessPoolExecutor(
            max_workers=1,
            timeout=IDLE_SECONDS,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env=_ONE_THREAD | _MAY_GROW,
        )

    def kill(self) -> None:
        self.executor.shutdown(wait=False, kill_workers=True)


_idle: list[_Worker] = []


def call_in_worker(run: Run, function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, in the process that rested last or else in a new one."""
    worker, future = _submit(_at_home, Path.cwd(), sys.path, function, arguments)
    if not _has_ended(future, run):
        worker.kill()
        raise Cancelled
    if isinstance(future.exception(), BrokenProcessPool):
        worker.kill()
        raise RuntimeError(
            "A worker process died in this muscle. It may have called os._exit, crashed, or been "
            "killed for want of memory. The next run gets a new process."
        )
    _idle.append(worker)
    return future.result()


def retire_outdated() -> None:
    """End the workers that may have imported one of the user's files before its last edit."""
    edited = max(map(_edited_at, _own_files()), default=0.0)
    for worker in [each for each in _idle if each.born < edited <= time.time()]:
        try:
            _idle.remove(worker)
        except ValueError:  # another run has just taken it
            continue
        worker.kill()


def _submit(*call: Any) -> tuple[_Worker, Future[Any]]:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            worker = _Worker()
            return worker, worker.executor.submit(*call)
        try:
            return worker, worker.executor.submit(*call)
        except BrokenProcessPool:  # it died while it was idle
            worker.kill()


def _has_ended(future: Future[Any], run: Run) -> bool:
    """Wait for it, unless the run stops or Python exits, which loky would hold up."""
    while not (run.stopped or process_executor._global_shutdown):
        if wait([future], POLL_SECONDS).done:
            return True
    return bool(wait([future], GRACE_SECONDS).done)


def _at_home(cwd: Path, path: list[str], function: Callable[..., Any], arguments: Any) -> Any:
    """A worker outlives the caller's changes of folder, so it follows them."""
    os.chdir(cwd)
    sys.path[:] = path
    try:
        return function(*arguments)
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _own_files() -> list[str]:
    files = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    return [each for each in files if each and not each.startswith((sys.prefix, sys.base_prefix))]


def _edited_at(file: str) -> float:
    try:
        return Path(file).stat().st_mtime
    except OSError:
        return 0.0


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)

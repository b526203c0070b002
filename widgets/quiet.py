"""Drawing waits until nothing is being measured: it would turn a speedup of 1.9 into 1.3."""

import threading
from collections.abc import Callable

from mrskel.measure.stopwatch import Stopwatch

_waiting: dict[Callable[[], None], None] = {}  # in order, and each job once
_guard = threading.Lock()
_in_line = threading.Lock()  # held while a thread waits for the machine; one is enough


def when_quiet(job: Callable[[], None]) -> None:
    """Return at once. `job` runs between two points of any Explorer, or once no sweep is on."""
    with _guard:
        _waiting[job] = None
    if _in_line.acquire(blocking=False):
        threading.Thread(target=_wait_in_line, daemon=True).start()


def catch_up() -> None:
    """Wait for the machine, then run the jobs. A sweep that has it calls this between points."""
    with Stopwatch().turn():
        while job := _next_job():
            job()


def _wait_in_line() -> None:
    with Stopwatch().turn():
        _in_line.release()
        catch_up()


def _next_job() -> Callable[[], None] | None:
    with _guard:
        job = next(iter(_waiting), None)
        if job:
            del _waiting[job]
        return job

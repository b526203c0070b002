"""Threads that are kept between runs, since starting one costs more than a small run.

There is no limit here: each run keeps to its own number of workers. So a job never queues
behind another, and a muscle that starts a run of its own cannot deadlock.
"""

import atexit
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

IDLE_SECONDS = 60.0
EXIT_GRACE_SECONDS = 0.5


class Job(NamedTuple):
    """Something for a thread to do, and a way to ask it to finish early."""

    work: Callable[[], object]
    stop: Callable[[], object]


_idle: list[SimpleQueue[Job]] = []  # the inboxes of the threads that have no job
_busy: dict[SimpleQueue[Job], Job] = {}


def start(job: Job) -> None:
    """Begin `job` at once, on the thread that rested last or else on a new one."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="mrskel-worker", daemon=True).start()
    inbox.put(job)


def _serve(inbox: SimpleQueue[Job]) -> None:
    while _await_job(inbox):
        try:
            _busy[inbox].work()  # in no variable, so that an idle thread keeps nothing alive
        finally:
            del _busy[inbox]
        _idle.append(inbox)


def _await_job(inbox: SimpleQueue[Job]) -> bool:
    """False if none came, and the thread should retire."""
    while True:
        with suppress(Empty):
            _busy[inbox] = inbox.get(timeout=IDLE_SECONDS)
            return True
        with suppress(ValueError):  # someone has just picked us, so a job is on its way
            _idle.remove(inbox)
            return False


@atexit.register
def _stop_jobs() -> None:
    """Give workers a moment to leave compiled code before Python is dismantled around them."""
    deadline = time.monotonic() + EXIT_GRACE_SECONDS
    while _busy and time.monotonic() < deadline:
        for job in _busy.copy().values():
            job.stop()
        time.sleep(0.001)


def _forget_threads() -> None:
    """A forked child has none of its parent's threads."""
    _idle.clear()
    _busy.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)

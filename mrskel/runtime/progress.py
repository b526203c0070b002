"""Waiting for a run, with a progress bar if it takes long and someone is watching."""

import sys
import threading
from collections.abc import Callable
from importlib import import_module
from itertools import count
from typing import Any

lazy from tqdm.auto import tqdm

from mrskel.runtime import threads
from mrskel.runtime.scheduler import Scheduler, current_run

QUIET_SECONDS = 2.0
TICK_SECONDS = 0.1  # waits are short, as an endless one cannot be interrupted on every system


def wants_bar(progress: bool | None) -> bool:
    """Whether a run that the caller waits for should get a bar."""
    if progress is not None:
        return progress
    at_terminal = hasattr(sys.stderr, "isatty") and not sys.stderr.closed and sys.stderr.isatty()
    return (at_terminal or "ipykernel" in sys.modules) and current_run.get() is None


def prepare_bar() -> None:
    """In a notebook, tqdm warns as it loads, under a filter that a compiling thread may undo."""
    if "ipykernel" in sys.modules:
        import_module("tqdm.auto")


def wait(scheduler: Scheduler, bar: bool) -> None:
    """Return when the run has ended."""
    quiet_ticks = 0 if scheduler.run.options.progress else round(QUIET_SECONDS / TICK_SECONDS)
    for tick in count():
        if bar and tick == quiet_ticks:
            _show_bar(scheduler)
        if scheduler.ended.wait(TICK_SECONDS):
            return
        if scheduler.run.interrupted:
            scheduler.interrupt_muscles()


def interrupt(scheduler: Scheduler) -> None:
    """After Ctrl-C: have the workers wind down behind the caller's back."""
    scheduler.run.interrupt()
    if scheduler.has_workers:
        threads.start(threads.Job(lambda: wait(scheduler, bar=False), scheduler.run.stop))


def show_from_another_thread(scheduler: Scheduler) -> Callable[[], object]:
    """Show the bar for a caller who is busy. Gives a function that waits until it is gone."""
    gone = threading.Event()

    def show() -> None:
        try:
            wait(scheduler, bar=True)
        finally:
            gone.set()

    threads.start(threads.Job(show, scheduler.run.stop))
    return gone.wait


def item_bar() -> Any:
    """A count of the results that a stream has given."""
    return tqdm(desc="mrskel", unit=" items", leave=False)


def _show_bar(scheduler: Scheduler) -> None:
    with tqdm(desc="mrskel", unit=" parts", leave=False, initial=scheduler.parts_ended) as bar:
        while not scheduler.ended.wait(TICK_SECONDS):
            bar.n = scheduler.parts_ended
            bar.total = max(scheduler.parts_known, bar.n) or None  # it grows with each split
            bar.refresh()
        bar.total = bar.n  # a notebook keeps an unfinished bar on the page, in red

"""The process's one stopwatch. Two measurements at once would each slow the other."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, ClassVar

from mrskel.measure.plan import Configuration
from mrskel.runtime import RunFuture, Trace
from mrskel.skeletons import Skeleton

# Waits are cut into ticks, so that Cancel and Ctrl-C are noticed on every system.
_TICK_SECONDS = 0.05


class Stopwatch:
    """One sweep's access to the machine: wait for a turn, time runs, stop when cancelled."""

    _turn = threading.RLock()
    _abandoned: ClassVar[list[RunFuture[Trace]]] = []

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Have the machine to ourselves, as far as other sweeps of this process go."""
        while not self._turn.acquire(timeout=_TICK_SECONDS):
            self._check()
        try:
            self._outwait_abandoned_runs()
            yield
        finally:
            self._turn.release()

    def trace(self, skeleton: Skeleton, x: Any, options: Configuration) -> Trace:
        """One timed run, which ends early with `CancelledError` if we are cancelled."""
        self._check()
        future = skeleton.submit_trace(x, **options)
        try:
            while not future.wait_stopped(_TICK_SECONDS):
                self._check()
        except BaseException:
            future.cancel()
            self._abandoned.append(future)
            raise
        return future.result()

    def _outwait_abandoned_runs(self) -> None:
        """A plain muscle cannot be stopped half-way, so a cancelled run may still hold a core."""
        while self._abandoned:
            self._check()
            if self._abandoned[-1].wait_stopped(_TICK_SECONDS):
                self._abandoned.pop()

    def _check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

"""The process's one stopwatch. Two measurements at once would each slow the other."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from time import perf_counter
from typing import Any, ClassVar

from mrskel.measure.plan import Configuration
from mrskel.runtime import RunFuture, Trace
from mrskel.skeletons import Skeleton

# Waits are cut into ticks, so that Cancel and Ctrl-C are noticed on every system.
_TICK_SECONDS = 0.05


class OverdueError(Exception):
    """A run was cut short, since it was not worth waiting for."""


class Stopwatch:
    """One sweep's access to the machine: wait for a turn, time runs, stop when cancelled.

    Reaching the `deadline`, by `perf_counter`, is the same as being cancelled.
    """

    _turn = threading.RLock()
    _abandoned: ClassVar[list[RunFuture[Trace]]] = []

    def __init__(self, deadline: float = math.inf) -> None:
        self.cancelled, self._deadline = threading.Event(), deadline

    @property
    def seconds_left(self) -> float:
        return self._deadline - perf_counter()

    def cancel(self) -> None:
        self.cancelled.set()

    def let_browser_paint(self, seconds: float = 0.1) -> None:
        """It paints what was just shown on the very cores that we are about to measure."""
        self.cancelled.wait(seconds)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Have the machine to ourselves, as far as other sweeps of this process go."""
        while not self._turn.acquire(timeout=_TICK_SECONDS):
            self._check()
        try:
            self.outwait_abandoned_runs()
            yield
        finally:
            self._turn.release()

    def trace(
        self,
        skeleton: Skeleton,
        x: Any,
        options: Configuration,
        patience: Callable[[], float] = lambda: math.inf,
    ) -> Trace:
        """One timed run, which ends early with `CancelledError` if we are cancelled.

        `patience()` gives the seconds that are left before it ends with `OverdueError`.
        """
        self._check()
        future = skeleton.submit_trace(x, **options)
        try:
            while not future.wait_stopped(min(_TICK_SECONDS, self.seconds_left, patience())):
                self._check()
                if patience() <= 0:
                    raise OverdueError
        except BaseException:
            future.cancel()
            self._abandoned.append(future)
            raise
        return future.result()

    def outwait_abandoned_runs(self) -> None:
        """A plain muscle cannot be stopped half-way, so a cancelled run may still hold a core."""
        while self._abandoned:
            self._check()
            if self._abandoned[-1].wait_stopped(_TICK_SECONDS):
                self._abandoned.pop()

    def _check(self) -> None:
        if self.cancelled.is_set() or self.seconds_left <= 0:
            raise CancelledError

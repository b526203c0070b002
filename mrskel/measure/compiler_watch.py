"""Know that numba is compiling while it is, so as to say so, or to wait longer for a run."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from numba.core import event


class CompilerWatch(event.Listener):  # type: ignore[misc]  # numba has no type hints
    """Knows when any thread is compiling, which a trace tells only once its run has ended."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth, self._seconds, self._since, self._idle_since = 0, 0.0, 0.0, 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, _event: object) -> None:
        with self._lock:
            if not self._depth:
                self._since = perf_counter()
            self._depth += 1

    def on_end(self, _event: object) -> None:
        with self._lock:
            if self._depth == 1:
                self._idle_since = perf_counter()
                self._seconds += self._idle_since - self._since
            self._depth = max(self._depth - 1, 0)  # It may have started before we watched.

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._seconds + (perf_counter() - self._since if self._depth else 0.0)

    def seconds_left(self, start: float, limit: float) -> float:
        """Of `limit`, for a run that began at `start`. Compiling starts the count anew."""
        return math.inf if self._depth else max(start, self._idle_since) + limit - perf_counter()


@contextmanager
def when_compiling(tell: Callable[[], object]) -> Iterator[None]:
    """Call `tell` whenever a function starts to compile, on any thread."""

    class Listener(event.Listener):  # type: ignore[misc]  # numba has no type hints
        def on_start(self, _event: object) -> None:
            tell()

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield

"""What the plans of one run share."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from typing import Any, cast

import numpy as np

from mrskel.native import Jit
from mrskel.runtime.memory_record import MemoryRecord
from mrskel.runtime.options import Options
from mrskel.runtime.requests import Muscle

Cancelled = CancelledError
_ALWAYS_COUNTED = (
    *("pairs", "distinct_keys", "peak_bytes"),
    *("minor_collections", "major_collections", "spilled_bytes"),
)


class Run:
    """One run of a program. Every plan is handed it, and any worker may use it.

    `counters` and `choices` end up in the trace. `stopped` turns true when the run is
    cancelled, is interrupted or fails; so does `stopping[0]`, for compiled code to poll.

    >>> run = Run(Options(workers=2))
    >>> run.count("pairs", 3)
    >>> run.peak("peak_bytes", 64)
    >>> run.counters["pairs"], run.counters["peak_bytes"]
    (3, 64)
    """

    def __init__(self, options: Options, stores_at_once: int = 1) -> None:
        self.options = options
        self.workers = options.workers
        self.cores = options.workers  # a stream may have more workers than it expects cores
        self.backend = options.new_backend()
        self.counters = dict.fromkeys(_ALWAYS_COUNTED, 0)
        self.memory = MemoryRecord()
        self.stores_at_once = stores_at_once
        self.choices: dict[str, str] = {}
        self.stopped = self.interrupted = False
        self.stopping = np.zeros(1, np.int64)
        self.has_inner_runs = self.is_traced = False
        self._inner_runs: set[Run] = set()
        self._error: BaseException | None = None
        self._lock = threading.RLock()  # Python's collector may stop a stream at any moment
        self._memo: dict[Hashable, Any] = {}
        self._memo_lock = threading.RLock()  # apart from `_lock`, since `make` may be slow

    def count(self, name: str, n: int = 1) -> None:
        """Add `n` to a counter."""
        with self._lock:
            self.counters[name] = self.counters.get(name, 0) + int(n)

    def peak(self, name: str, n: int) -> None:
        """Raise a counter to `n`, if it is lower."""
        with self._lock:
            self.counters[name] = max(self.counters.get(name, 0), int(n))

    def choose(self, option: str, value: str, why: str) -> None:
        """Tell the trace what was picked for an option, and why."""
        self.choices |= {option: value, f"why_{option}": why}

    def shared[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """The run's one value for `key`. The first to ask makes it; the run's end drops it."""
        if key not in self._memo:
            with self._memo_lock:
                if key not in self._memo:
                    self._memo[key] = make()
        return cast(T, self._memo[key])

    def frozen(self, muscle: Muscle) -> Muscle:
        """What to call for `muscle`: a compiled one captures its globals once per run."""
        return self.shared(muscle, muscle.freeze) if isinstance(muscle, Jit) else muscle

    def check(self) -> None:
        """Raise `Cancelled` if the run has stopped. Long muscles call this now and then."""
        if self.stopped:
            raise Cancelled

    def stop(self, error: BaseException | None = None) -> bool:
        """Stop the run, and any that its muscles started. True for the first to ask."""
        with self._lock:
            if self.stopped:
                return False
            self._error, self.stopped = error, True
            self.stopping[0] = 1
            inner_runs = list(self._inner_runs)
        for inner in inner_runs:
            inner.stop()
        return True

    def interrupt(self) -> None:
        """Stop because of Ctrl-C, which the running muscles should then get too."""
        self.interrupted = True
        self.stop()
        with self._lock:
            inner_runs = list(self._inner_runs)
        for inner in inner_runs:
            inner.interrupt()

    def adopt(self, inner: Run) -> None:
        """Have a run that one of our muscles started stop when this one does."""
        with self._lock:
            self.has_inner_runs = True
            self._inner_runs.add(inner)
        if self.stopped:
            inner.stop()

    def disown(self, inner: Run) -> None:
        """Forget an adopted run that has ended."""
        with self._lock:
            self._inner_runs.discard(inner)

    def take_error(self) -> BaseException:
        """Why the run stopped. Its traceback refers to us, so keeping it would make a cycle."""
        error, self._error = self._error, None
        return Cancelled() if error is None else error

    def drop_shared(self) -> None:
        """Let go of the shared values, once no plan is left to use them."""
        self._memo.clear()
        self.backend.close()

"""A sweep for exploring: a configuration that fails costs only its own points."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from numba.core import event

from mrskel.measure.machine import describe_machine
from mrskel.measure.plan import Configuration, SweepPlan, describe, on_one_worker
from mrskel.measure.records import Sweep
from mrskel.measure.sweeping import AnswerMismatchError, LiveSweep
from mrskel.native import CompileError
from mrskel.runtime import usable_cores
from mrskel.skeletons import SkeletonLike


class TolerantSweep(LiveSweep):
    """Leaves out what fails, and keeps the reasons in `failures`. It raises if everything fails.

    >>> import mrskel as ms
    >>> rows = [{"store": "phoenix", "buckets": n, "heap": "2MB", "workers": 1} for n in (8, 2**20)]
    >>> live = TolerantSweep(ms.apps.word_count(), "to be", SweepPlan.of(rows, rows[0]))
    >>> len(live.run(show=id).rows), live.failures[0][1]
    (1, 'HeapFullError: ...')
    """

    def __init__(self, skeleton: SkeletonLike, x: Any, plan: SweepPlan, repeats: int = 5) -> None:
        super().__init__(skeleton, x, plan, repeats)
        self.failures: list[tuple[Configuration, str]] = []

    def run(self, show: Callable[[Sweep], object] | None = None) -> Sweep:
        """As `LiveSweep.run`. With no `show` to tell of failures, they give a warning."""
        so_far = Sweep(self._plan, (), usable_cores(), machine=describe_machine())
        with self._stopwatch.turn():
            self._report(so_far, show)
            for options in self._plan.schedule:
                so_far = self._extended(so_far, options)
                self._report(so_far, show)
        for line in () if show else self.failures_in_words():
            warnings.warn(line, stacklevel=2)
        return so_far

    def failures_in_words(self) -> list[str]:
        """A line for each reason, with the configurations that it cost."""
        lost: dict[str, list[str]] = {}
        for options, reason in self.failures:
            lost.setdefault(reason, []).append(f"({describe(options)})")
        return [f"Left out {' and '.join(names)}. {reason}" for reason, names in lost.items()]

    def _extended(self, so_far: Sweep, options: Configuration) -> Sweep:
        for failed, reason in self.failures:
            if failed == on_one_worker(options):  # so it would have nothing to be compared with
                return self._without(so_far, options, reason)
        try:
            point = self._measure(options)
        except (CancelledError, AnswerMismatchError, CompileError):
            raise
        except Exception as error:
            if not so_far.points and self._is_last_hope(options):
                raise
            return self._without(so_far, options, f"{type(error).__name__}: {error}")
        _, answer = next(iter(self._first_answers.values()))
        return replace(so_far, points=(*so_far.points, point), answer=answer)

    def _without(self, so_far: Sweep, options: Configuration, reason: str) -> Sweep:
        self.failures.append((options, reason))
        return so_far

    def _is_last_hope(self, options: Configuration) -> bool:
        failed = [options, *(each for each, _ in self.failures)]
        return all(row in failed or on_one_worker(row) in failed for row in self._plan.schedule)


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

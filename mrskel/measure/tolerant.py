"""A sweep for exploring: a configuration that fails costs only its own points."""

import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from mrskel.measure.plan import Configuration, SweepPlan, on_one_worker
from mrskel.measure.sweep_results import Sweep
from mrskel.measure.sweeping import AnswerMismatchError, LiveSweep
from mrskel.measure.wording import describe
from mrskel.native import CompileError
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
        sweep = super().run(show)
        for line in () if show else self.failures_in_words():
            warnings.warn(line, stacklevel=2)
        return sweep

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
            return super()._extended(so_far, options)
        except CancelledError, AnswerMismatchError, CompileError:
            raise
        except Exception as error:
            if not so_far.points and self._is_last_hope(options):
                raise
            return self._without(so_far, options, f"{type(error).__name__}: {error}")

    def _without(self, so_far: Sweep, options: Configuration, reason: str) -> Sweep:
        self.failures.append((options, reason))
        return so_far

    def _is_last_hope(self, options: Configuration) -> bool:
        failed = [options, *(each for each, _ in self.failures)]
        return all(row in failed or on_one_worker(row) in failed for row in self._plan.schedule)

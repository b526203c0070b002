"""Measure a plan point by point: warm up, repeat, and compare every answer with the first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from mrskel.measure.answers import first_difference
from mrskel.measure.features import sample_features
from mrskel.measure.machine import describe_machine
from mrskel.measure.memory_use import MemoryUse
from mrskel.measure.plan import Configuration, SweepPlan, check_rereadable, combinations, without
from mrskel.measure.prediction import counts_from, forecast, work_and_span
from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.summary import time_by_phase
from mrskel.measure.sweep_results import Point, Sweep
from mrskel.measure.wording import describe
from mrskel.runtime import Trace, usable_cores
from mrskel.runtime.options import checked_integer
from mrskel.skeletons import SkeletonLike, as_skeleton

_MOST_COMPILING_RUNS = 5


class AnswerMismatchError(ValueError):
    """Two runs of a sweep gave different answers, so their times cannot be compared."""


def sweep(
    skeleton: SkeletonLike,
    x: Any,
    repeats: int = 5,
    baseline: Configuration | None = None,
    **options: Any,
) -> Sweep:
    """Time `skeleton` on `x` under every combination of the options given as lists.

    `workers` is 1 to all cores unless given. Each point is the median of `repeats` runs, with
    compilation left out. `speedup` is against the options in `baseline` (on one worker, unless
    they say otherwise), or else against the sweep's fastest setting on one worker, with
    no heap limit.

    >>> import mrskel as ms
    >>> result = sweep(ms.Map(range, abs, sum), 100, workers=[1, 2])
    >>> result.table[["workers", "seconds", "speedup"]].shape
    (2, 3)
    """
    plan = SweepPlan.of(combinations(**options), baseline)
    measured = LiveSweep(skeleton, x, plan, repeats).run()
    features = sample_features(as_skeleton(skeleton), x, plan.rows[0].get("seed"))
    return replace(measured, features=features)


class LiveSweep:
    """A sweep that reports each point as it is measured, and that any thread may cancel.

    >>> live = LiveSweep(sorted, [2, 1], SweepPlan.of(combinations(workers=[1, 2])))
    >>> finished = live.run(lambda so_far: print(len(so_far.points), end=" "))
    0 1 2
    """

    def __init__(self, skeleton: SkeletonLike, x: Any, plan: SweepPlan, repeats: int = 5) -> None:
        check_rereadable(x)
        self._skeleton, self._x, self._plan = as_skeleton(skeleton), x, plan
        self._repeats = checked_integer("repeats", repeats, least=1)
        self._stopwatch = Stopwatch()
        self._first_answers: dict[int | None, tuple[Configuration, Any]] = {}
        for options in plan.schedule:
            self._skeleton.new_run(dict(options))  # Refuses bad options before any is measured.

    def run(self, show: Callable[[Sweep], object] | None = None) -> Sweep:
        """Measure the plan, and call `show` at the start and after each point.

        Nothing is measured while `show` runs. After `cancel`, this raises `CancelledError`.
        """
        so_far = Sweep(self._plan, (), usable_cores(), machine=describe_machine())
        with self._stopwatch.turn():
            self._report(so_far, show)
            for options in self._plan.schedule:
                so_far = self._extended(so_far, options)
                self._report(so_far, show)
        return so_far

    def cancel(self) -> None:
        """End the sweep now, even in the middle of a run."""
        self._stopwatch.cancel()

    def _extended(self, so_far: Sweep, options: Configuration) -> Sweep:
        point = self._measure(options)
        _, answer = next(iter(self._first_answers.values()))
        return replace(so_far, points=(*so_far.points, point), answer=answer)

    def _report(self, so_far: Sweep, show: Callable[[Sweep], object] | None) -> None:
        if show:
            show(so_far)
            self._stopwatch.let_browser_paint()

    def _measure(self, options: Configuration) -> Point:
        self._checked_run(options)  # Warms caches and memory, and compiles what is missing.
        runs = list(islice(self._timed_runs(options), self._repeats))
        median = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        counts = counts_from(median.workers) if self._is_worth_replaying(options) else []
        return Point(
            options,
            tuple(run.seconds for run in runs),
            max(MemoryUse.of(run).peak_bytes for run in runs),
            MemoryUse.of(median),
            time_by_phase(median),
            median.summary,
            forecast(median, counts) if counts else (),
            *work_and_span(median),
            counters=dict(median.counters),
        )

    def _is_worth_replaying(self, options: Configuration) -> bool:
        """One worker shows the tasks alone, and the most real cores the most contention."""
        setting = without(options, "workers")
        counts = [row["workers"] for row in self._plan.rows if without(row, "workers") == setting]
        most = max((count for count in counts if count <= usable_cores()), default=1)
        is_parallel = bool(counts) and options.get("backend") != "sequential"
        return is_parallel and options["workers"] in (1, most)

    def _timed_runs(self, options: Configuration) -> Iterator[Trace]:
        """Run after run, without its result, leaving out those that compiled."""
        discarded = 0
        while discarded < _MOST_COMPILING_RUNS:
            trace = self._checked_run(options)
            if trace.compile_seconds:
                discarded += 1
            else:
                yield replace(trace, result=None)
        raise RuntimeError(
            f"Run after run with ({describe(options)}) compiles, so none can be timed. "
            "Define each @ms.jit function once, outside the muscles."
        )

    def _checked_run(self, options: Configuration) -> Trace:
        try:
            trace = self._stopwatch.trace(self._skeleton, self._x, options)
        except Exception as error:
            # Not add_note, which an exception that is a frozen dataclass refuses.
            vars(error).setdefault("__notes__", []).append(f"While measuring {describe(options)}")
            raise
        self._compare(options, trace.result)
        return trace

    def _compare(self, options: Configuration, answer: Any) -> None:
        # Another seed asks another question, so each seed has a first answer of its own.
        first, expected = self._first_answers.setdefault(options.get("seed"), (options, answer))
        if difference := first_difference(expected, answer):
            raise AnswerMismatchError(
                f"({describe(first)}) and {'a repeat of ' * (first == options)}"
                f"({describe(options)}) gave different answers: {difference}. "
                "Does a muscle depend on the chunks, on timing, on an earlier run, "
                "or on random numbers without seed=?"
            )

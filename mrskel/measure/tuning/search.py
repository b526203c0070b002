"""Search for a program's best options: climb from the default, then doubt the winner.

Among many settings some will be lucky. So the best must beat the default again, on fresh runs.
"""

import math
from concurrent.futures import CancelledError
from contextlib import suppress
from numbers import Real
from time import perf_counter
from typing import Any

from mrskel.measure.answers import first_difference
from mrskel.measure.compiler_watch import CompilerWatch
from mrskel.measure.plan import Configuration, check_rereadable
from mrskel.measure.stopwatch import OverdueError, Stopwatch
from mrskel.measure.tuning import duel
from mrskel.measure.tuning.neighbours import Space
from mrskel.measure.tuning.outcome import Trial, Tuning
from mrskel.runtime import Trace
from mrskel.runtime.trace import duration_text
from mrskel.skeletons import Seq, Skeleton, SkeletonLike, as_skeleton

_CLIMBING_SHARE = 0.65  # of the budget
_HOPELESS = 3  # times the best time so far
_LEAST_PATIENCE = 0.02  # seconds, for which a busy machine may stall any run
_WORTH_A_STEP = 1.03
_RUNS, _ROUNDS = 3, 9
_OUT_OF_TIME = "out of time"


def tune(skeleton: SkeletonLike, x: Any, budget: float = 10.0, **fixed: Any) -> Tuning:
    """Search for up to `budget` seconds for the options that run `skeleton` on `x` fastest.

    The `fixed` options hold for every run, and are part of the result. The default is kept
    unless another setting gives the same answer, and is faster beyond doubt.

    >>> import mrskel as ms
    >>> program = ms.Map(range, abs, sum)
    >>> program.run(100, **tune(program, 100, budget=1, backend="threads"))
    4950
    """
    if isinstance(budget, bool) or not isinstance(budget, Real) or not budget > 0:
        raise ValueError(f"budget must be a number of seconds above 0, not {budget!r}")
    check_rereadable(x)
    given = {name: value for name, value in fixed.items() if value is not None}
    search = _Search(as_skeleton(skeleton), x, given, float(budget))
    search.skeleton.new_run(fixed)  # Refuses bad options before any is measured.
    return search.run()


class _Search:
    def __init__(self, skeleton: Skeleton, x: Any, fixed: Configuration, budget: float) -> None:
        self.skeleton, self.x, self.fixed, self.start = skeleton, x, fixed, perf_counter()
        self.end_of_climb = self.start + _CLIMBING_SHARE * budget
        self.stopwatch, self.compiler = Stopwatch(self.start + budget), CompilerWatch()
        self.default = self.chosen = Trial({}, remark=_OUT_OF_TIME)
        self.trials, self.is_complete = [self.default], False
        self.verdict = "The default is kept, since its first run did not end within the budget."

    def run(self) -> Tuning:
        with suppress(CancelledError), self.compiler.watching(), self.stopwatch.turn():
            first = self._trace(self.default)
            self.default.remark = ""
            self.verdict = "The default is kept: nothing was shown to be faster."
            self._climb(Space(self.skeleton, self.fixed, first.counters["distinct_keys"]))
            self._choose(first.result)
        self.chosen.remark = self.chosen.remark or "chosen"
        verdict = self.verdict + " A larger budget would try more." * (not self.is_complete)
        times = perf_counter() - self.start, self.compiler.seconds
        return Tuning({**self.fixed, **self.chosen.setting}, tuple(self.trials), verdict, *times)

    def _climb(self, space: Space) -> None:
        """Try the best setting's neighbours, and move on as soon as one is better."""
        best = self.default
        while len(best.times) < _RUNS and self._has_time_for(_RUNS * best.seconds):
            self._trace(best)
        while perf_counter() < self.end_of_climb:
            tried = [trial.setting for trial in self.trials]
            setting = next((s for s in space.neighbours(best.setting) if s not in tried), None)
            if setting is None:
                self.is_complete = True
                return
            trial = self._tried(setting, best.seconds)
            if not trial.remark and trial.seconds * _WORTH_A_STEP < best.seconds:
                best = trial

    def _has_time_for(self, seconds: float) -> bool:
        return perf_counter() + seconds < self.end_of_climb

    def _tried(self, setting: Configuration, best: float) -> Trial:
        trial, limit = Trial(setting, remark=_OUT_OF_TIME), _HOPELESS * best + _LEAST_PATIENCE
        self.trials.append(trial)
        try:
            # Processes must start and compile, out of our sight, on their first run.
            backend = {**self.fixed, **setting}.get("backend", "threads")
            is_here = backend in ("threads", "sequential")
            self._trace(trial, limit if is_here else math.inf, self.end_of_climb)
            while len(trial.times) < _RUNS and self._has_time_for(min(trial.seconds, limit)):
                self._trace(trial, limit, self.end_of_climb)
        except OverdueError:
            if not trial.times and self._has_time_for(0):
                trial.remark = f"cut short after {duration_text(limit)}"
        except CancelledError:
            raise
        except Exception as error:
            trial.remark = f"failed: {_first_line(error)}"
            return trial
        trial.remark = "" if trial.times else trial.remark
        return trial

    def _choose(self, expected: Any) -> None:
        for trial in sorted(self.trials, key=lambda each: each.seconds):
            if trial.seconds * duel.LEAST_GAIN > self.default.seconds:
                return
            if not trial.remark and self._answers_alike(trial, expected):
                self._duel(trial)
                return

    def _answers_alike(self, trial: Trial, expected: Any) -> bool:
        trial.remark = "no time to confirm it"
        try:
            answers = expected, self._trace(trial).result
            # As a run, so that comparing two huge answers cannot outlast the budget.
            comparing = Seq(lambda both: first_difference(*both))
            difference = self.stopwatch.trace(comparing, answers, {"workers": 1}).result
        except CancelledError:
            raise
        except Exception as error:
            trial.remark = f"could not be checked: {_first_line(error)}"
            return False
        trial.remark = f"gave another answer: {difference}" if difference else trial.remark
        return not difference

    def _duel(self, challenger: Trial) -> None:
        rounds, pair = 0, (self.default, challenger)
        before = [len(trial.times) for trial in pair]
        with suppress(CancelledError):
            while rounds < _ROUNDS and self.stopwatch.seconds_left > sum(t.seconds for t in pair):
                for trial in pair[:: -1 if rounds % 2 else 1]:
                    self._trace(trial)
                rounds += 1
        default, ours = (t.times[n : n + rounds] for t, n in zip(pair, before, strict=True))
        if duel.wins(default, ours):
            self.chosen, challenger.remark = challenger, ""
            self.verdict = (
                f"The choice ran {duel.gain(default, ours):.2f}× as fast as the default in "
                f"{rounds} fresh rounds, and gave the same answer."
            )
        elif rounds == _ROUNDS:
            challenger.remark = "not clearly faster on fresh runs"

    def _trace(self, trial: Trial, limit: float = math.inf, end: float = math.inf) -> Trace:
        self.stopwatch.outwait_abandoned_runs()
        options, start = {"progress": False, **self.fixed, **trial.setting}, perf_counter()

        def patience() -> float:
            return min(self.compiler.seconds_left(start, limit), end - perf_counter())

        trace = self.stopwatch.trace(self.skeleton, self.x, options, patience)
        trial.times.append(trace.seconds - trace.compile_seconds)
        return trace


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]

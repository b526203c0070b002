"""What each task of a trace costs, whichever worker runs it and whenever.

    a worker:  ── gap ──[ task ...... pause ...... ]── gap ──[ compiling, task ]──

A gap is Python between two muscles. Compiling is left out, and pauses are kept apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mrskel.measure.intervals import Intervals, Times
from mrskel.measure.memory_use import pauses_by_kind
from mrskel.runtime import Task, Trace

# The phases and names of stock muscles whose input is cut into so many shares for each worker.
# `export` and `flush` are not here: more workers have more of them, each about as long.
_CUT_BY_WORKERS = {
    ("store", "store_row"),
    ("store", "store_stretch"),
    ("join", "join_columns"),
    ("join", "merge_share"),
    ("join", "fold_stretch"),
    ("partition", "lay_out"),
    ("partition", "with_keys"),
    ("reduce", "reduce"),
}
_LEAST_SHARE_SECONDS = 2e-4  # The engine makes no tiny shares either.
_HANDOVER_SECONDS = 1e-5  # A shorter task is over before another thread can take the GIL.


class Step(NamedTuple):
    """The task at `position` in the trace, or a share of it, and the steps that it waits for.

    Its worker spends `gap` and then `seconds` on it, and needs the GIL for `locked` of those.
    """

    position: int
    gap: float
    seconds: float
    locked: float
    after: tuple[int, ...]


class TaskGraph:
    """A trace's steps, in the order in which they started, and the time outside them."""

    def __init__(self, trace: Trace) -> None:
        self.trace, tasks = trace, trace.tasks
        self.pauses = pauses_of(trace)
        self.starts = np.array([task.start for task in tasks])
        self.ends = np.array([task.end for task in tasks])
        self.tail = max(trace.seconds - self.ends.max(initial=0.0), 0.0)
        if not tasks:
            self.tail = trace.seconds - trace.compile_seconds
        self.steps = self._steps()
        self._has_shares = any(task.phase == "reduce" for task in tasks)

    def steps_for(self, workers: int) -> list[Step]:
        """The steps, with those that the engine would cut finer for more workers cut finer."""
        finer, tasks = -(-workers // self.trace.workers), self.trace.tasks
        if finer == 1 or not self._has_shares:
            return self.steps
        steps: list[Step] = []
        shares: list[range] = []
        usual = float(np.median([step.gap for step in self.steps]))  # A fork's first gap is longer.
        for position, gap, seconds, locked, after in self.steps:
            is_cut = (tasks[position].phase, tasks[position].name) in _CUT_BY_WORKERS
            count = max(1, min(finer, int(seconds / _LEAST_SHARE_SECONDS))) if is_cut else 1
            waits = tuple([share for earlier in after for share in shares[earlier]])
            shares.append(range(len(steps), len(steps) + count))
            in_gap, held = min(locked, gap), max(locked - gap, 0) / count
            steps.append(Step(position, gap, seconds / count, in_gap + held, waits))
            steps += [Step(position, usual, seconds / count, usual + held, waits)] * (count - 1)
        return steps

    def _steps(self) -> list[Step]:
        tasks = self.trace.tasks
        order = np.argsort(self.starts, kind="stable").tolist()
        places = np.argsort(order).tolist()
        (gaps, in_turn), (seconds, held) = self._gaps(order), self._seconds()
        costs = np.array([gaps, seconds, in_turn * gaps + held])[:, order].tolist()
        afters = [tasks[position].after for position in order]
        # Siblings wait for the same tasks, so there are few different ones to renumber.
        moved = {after: tuple([places[earlier] for earlier in after]) for after in set(afters)}
        return list(map(Step, order, *costs, map(moved.__getitem__, afters), strict=True))

    def _gaps(self, order: list[int]) -> tuple[Times, float]:
        """The time from when each task could have started, and the part of it that took turns."""
        ready = np.array(_ready_times(self.trace.tasks, order))
        stopped = Intervals([*self.trace.compiling, *self.pauses.pairs])
        gaps = np.maximum(self.starts - ready - stopped.within(ready, self.starts), 0)
        if self.trace.workers == 1 or not gaps.any():
            return gaps, 1.0
        # Gaps that overlapped were waiting for the GIL or for a thread to wake, not holding it.
        covered = Intervals(zip((self.starts - gaps).tolist(), self.starts.tolist(), strict=True))
        return gaps, covered.seconds / gaps.sum()

    def _seconds(self) -> tuple[Times, Times]:
        """Each task's own time, and how much of that it held the GIL."""
        trace = self.trace
        compiling = np.array([task.compile_seconds for task in trace.tasks])
        paused = self.pauses.within(self.starts, self.ends)
        seconds = np.maximum(self.ends - self.starts - compiling - paused, 0)
        cpu = np.minimum([task.cpu_seconds or 0.0 for task in trace.tasks], seconds)
        if trace.advice:  # The rest of a plain muscle's time was spent waiting for the GIL.
            is_plain = np.array([task.cpu_seconds is not None for task in trace.tasks])
            return np.where(is_plain, cpu, seconds), cpu
        shares = [trace.gil_shares.get(task.name, 0.0) for task in trace.tasks]
        held = np.minimum(cpu, seconds * shares)
        return seconds, np.where(seconds < _HANDOVER_SECONDS, seconds, held)


def pauses_of(trace: Trace) -> Intervals:
    """When the mappers were stopped for a collection or a spill."""
    return Intervals(pause for pauses in pauses_by_kind(trace).values() for pause in pauses)


def _ready_times(tasks: Sequence[Task], order: list[int]) -> list[float]:
    """When each task's worker was free, and all that the task waited for had ended."""
    ready, free = [0.0] * len(tasks), dict[int, float]()
    ended = {
        after: max([tasks[earlier].end for earlier in after], default=0.0)
        for after in {task.after for task in tasks}
    }
    for position in order:
        task = tasks[position]
        ready[position] = max(free.get(task.worker, 0.0), ended[task.after])
        free[task.worker] = task.end
    return ready

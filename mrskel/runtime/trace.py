"""The record of a run: its tasks, who ran them when, and what they waited for."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

lazy from matplotlib.figure import Figure

from mrskel.runtime.memory_record import Collection, MemorySample
from mrskel.tables import counted
lazy from mrskel.measure.chrome import write_chrome_trace
lazy from mrskel.measure.prediction import predict, replay
lazy from mrskel.measure.summary import summary
lazy from mrskel.plots import plot_memory, plot_timeline, trace_html


class Task(NamedTuple):
    """One call of a muscle. Times are in seconds since the run began.

    `after` holds the positions, in `Trace.tasks`, of the tasks that this one waited for.
    `cpu_seconds` is its thread's time on a core, noted for plain muscles that have siblings.
    `compile_seconds` is the part of it that went to compiling.

    >>> Task("merge", phase=None, worker=0, start=1.0, end=1.5, after=(1, 2)).seconds
    0.5
    """

    name: str
    phase: str | None
    worker: int
    start: float
    end: float
    after: tuple[int, ...]
    cpu_seconds: float | None = None
    compile_seconds: float = 0.0

    @property
    def seconds(self) -> float:
        """How long the task took."""
        return self.end - self.start


@dataclass(frozen=True, eq=False)
class Trace:
    """A run's result and how it came about. A task is listed after all that it waited for.

    `seconds` is wall time, of which `compile_seconds` had some worker compiling. `memory` and
    `collections` tell what became of the intermediate data, within the limit `heap`. `advice`
    is empty unless the GIL kept plain muscles from running side by side. `compiling` has the
    start and end of each compilation. `gil_shares` tells, for plain muscles on one worker, what
    part of their time they held the GIL. `is_predicted` marks a trace that `replay` made.

    >>> import mrskel as ms
    >>> trace = ms.Map(range, abs, sum).trace(2)
    >>> trace.result, [task.name for task in trace.tasks]
    (1, ['range', 'abs', 'abs', 'sum'])
    >>> trace.span <= trace.work
    True
    """

    result: Any
    seconds: float
    compile_seconds: float
    workers: int
    tasks: tuple[Task, ...]
    choices: dict[str, str]
    counters: dict[str, int]
    memory: tuple[MemorySample, ...] = ()
    collections: tuple[Collection, ...] = ()
    heap: float | None = None
    advice: str = ""
    compiling: tuple[tuple[float, float], ...] = ()
    gil_shares: dict[str, float] = field(default_factory=dict)
    is_predicted: bool = False

    @cached_property
    def work(self) -> float:
        """The seconds of all tasks together: what one worker would need.

        >>> import mrskel as ms
        >>> trace = ms.Map(range, abs, sum).trace(4)
        >>> trace.work == sum(task.seconds for task in trace.tasks)
        True
        """
        return sum((task.seconds for task in self.tasks), 0.0)

    @cached_property
    def span(self) -> float:
        """The seconds of the longest chain of tasks: what endless workers would need.

        >>> import mrskel as ms
        >>> trace = ms.Map(range, abs, sum).trace(4)
        >>> trace.work / trace.span >= 1  # the most speedup that there can be
        True
        """
        return min(max(self._chain_ends, default=0.0), self.work)  # the sums may round apart

    @cached_property
    def phases(self) -> dict[str, float]:
        """For each phase, in order of first start, the wall seconds in which it had a task.

        >>> import mrskel as ms
        >>> list(ms.MapReduce(lambda chunk, emit: emit(0, 1)).trace([1]).phases)
        ['map', 'store', 'reduce']
        """
        intervals: dict[str, list[tuple[float, float]]] = {}
        for task in sorted(self.tasks, key=lambda task: task.start):
            if task.phase is not None:
                intervals.setdefault(task.phase, []).append((task.start, task.end))
        return {phase: covered_seconds(times) for phase, times in intervals.items()}

    @cached_property
    def critical_path(self) -> tuple[int, ...]:
        """The positions in `tasks` of the longest chain, first to last.

        >>> import mrskel as ms
        >>> trace = ms.Map(range, abs, sum).trace(4)
        >>> [trace.tasks[i].name for i in trace.critical_path]
        ['range', 'abs', 'sum']
        """
        path, candidates = [], tuple(reversed(range(len(self.tasks))))
        while candidates:
            path.append(max(candidates, key=self._chain_ends.__getitem__))
            candidates = self.tasks[path[-1]].after
        return tuple(reversed(path))

    @cached_property
    def _chain_ends(self) -> list[float]:
        return chain_ends(self.tasks)

    @cached_property
    def summary(self) -> str:
        """One sentence on where the time went.

        >>> import mrskel as ms
        >>> ms.Seq(abs).trace(-1, workers=1).summary
        'Of ... on 1 worker, ...'
        """
        return summary(self)

    def predict(self, workers: int) -> float:
        """The seconds that these tasks would take on that many cores, without compiling.

        >>> import mrskel as ms
        >>> ms.Map(range, abs, sum).trace(4).predict(16) > 0
        True
        """
        return predict(self, workers)

    def replay(self, workers: int) -> Trace:
        """The schedule behind `predict`, as a trace.

        >>> import mrskel as ms
        >>> ms.Map(range, abs, sum).trace(4).replay(16)
        <Predicted trace: ..., 6 tasks on 16 workers, ...>
        """
        return replay(self, workers)

    def plot(
        self, colour: Literal["phase", "muscle"] = "phase", window: Sequence[float] | None = None
    ) -> Figure:
        """Draw a row for each worker, for the whole run or a `(start, end)` of it in seconds.

        >>> import mrskel as ms
        >>> figure = ms.Map(range, abs, sum).trace(4).plot(colour="muscle")
        """
        return plot_timeline(self, colour, window)

    def to_chrome(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file in Chrome's trace format, for Perfetto or chrome://tracing.

        >>> import mrskel as ms, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ms.Seq(abs).trace(-1).to_chrome(f"{folder}/run.json")
        """
        write_chrome_trace(self, path)

    def _repr_html_(self) -> str:
        return trace_html(self)

    def plot_memory(self) -> Figure:
        """Draw the bytes in use over time, by space, with the limit and the collections.

        >>> import mrskel as ms
        >>> figure = ms.apps.word_count().trace("to be or not", heap="8MB").plot_memory()
        """
        return plot_memory(self)

    def __repr__(self) -> str:
        times = {"work": self.work, "span": self.span}
        if self.compile_seconds:
            times["compiling"] = self.compile_seconds
        details = ", ".join(f"{name} {duration_text(seconds)}" for name, seconds in times.items())
        size = f"{counted(len(self.tasks), 'task')} on {counted(self.workers, 'worker')}"
        advice = self.advice and f"\n{self.advice}"
        kind = "Predicted trace" if self.is_predicted else "Trace"
        return f"<{kind}: {duration_text(self.seconds)}, {size}, {details}>{advice}"


def chain_ends(tasks: Iterable[Any]) -> list[float]:
    """When each task would end if it could start as soon as those that it is `after` had ended."""
    ends: list[float] = []
    for task in tasks:
        ends.append(max([ends[earlier] for earlier in task.after], default=0.0) + task.seconds)
    return ends


def covered_seconds(intervals: Iterable[tuple[float, float]]) -> float:
    """The time that lies in at least one of the intervals.

    >>> covered_seconds([(0, 2), (1, 3), (10, 11)])
    4.0
    """
    total, reached = 0.0, float("-inf")
    for start, end in sorted(intervals):
        if end > reached:
            total += end - max(start, reached)
            reached = end
    return total


def duration_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"

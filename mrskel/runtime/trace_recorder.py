"""Takes the notes from which a `Trace` is made."""

import threading
from time import perf_counter
from typing import Any

from mrskel.native.clock import compile_seconds
from mrskel.runtime.gil import gil_advice, is_plain
from mrskel.runtime.gil_probe import GilProbe
from mrskel.runtime.requests import Call, Muscle
from mrskel.runtime.run import Run
from mrskel.runtime.trace import Task, Trace, covered_seconds


class Recorder:
    """The clock and the task list of one traced run."""

    def __init__(self, origin: float) -> None:
        self._origin = origin
        self._lock = threading.Lock()
        self._tasks: list[Task] = []
        self._compiling: list[tuple[float, float]] = []
        self._unclaimed: dict[int, list[tuple[float, float]]] = {}  # the same, by thread
        self._probe, self._is_alone = GilProbe(), True

    def now(self) -> float:
        """Seconds since the run began."""
        return perf_counter() - self._origin

    def add(self, task: Task) -> int:
        """Record a finished task, and give its position."""
        if self._unclaimed:
            task = self._with_compiling(task)
        if task.worker:  # with several workers, the tasks themselves show the GIL
            self._is_alone = False
        with self._lock:
            self._tasks.append(task)
            return len(self._tasks) - 1

    def watch(self, step: Muscle, x: Any) -> Any:
        """Give `step(x)`, and note any time that it spent compiling."""
        start, before = self.now(), compile_seconds()
        try:
            if self._is_alone and type(x) is Call and is_plain(x.muscle):
                self._probe.watch(x.muscle)
            return step(x)
        finally:
            self._probe.muscle = None
            if spent := compile_seconds() - before:
                # Kept as intervals, so that workers who wait for one compiler count once.
                self._compiling.append((start, start + spent))
                self._unclaimed.setdefault(threading.get_ident(), []).append((start, start + spent))

    def _with_compiling(self, task: Task) -> Task:
        """What this thread compiled after the task's end belongs to the rest of its convoy."""
        spells = self._unclaimed.pop(threading.get_ident(), [])
        if later := [spell for spell in spells if spell[1] > task.end]:
            self._unclaimed[threading.get_ident()] = later
        inside = (min(end, task.end) - max(start, task.start) for start, end in spells)
        return task._replace(compile_seconds=sum(max(seconds, 0.0) for seconds in inside))

    def trace(self, result: Any, run: Run) -> Trace:
        """The record of the run, which has just ended."""
        seconds = self.now()
        is_on_threads = not run.backend.is_remote and not self._compiling
        return Trace(
            result=result,
            seconds=seconds,
            compile_seconds=min(covered_seconds(self._compiling), seconds),
            workers=run.workers,
            tasks=tuple(self._tasks),
            choices=dict(run.choices),
            counters=dict(run.counters),
            memory=tuple(run.memory.samples),
            collections=tuple(sorted(run.memory.collections, key=lambda each: each.start)),
            heap=run.memory.limit,
            advice=gil_advice(self._tasks) if is_on_threads else "",
            compiling=tuple(self._compiling),
            gil_shares=self._probe.shares() if self._is_alone else {},
        )

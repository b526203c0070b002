"""What a recorded run would do on another number of cores, each as fast as the recorded ones."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mrskel.measure.intervals import Times
from mrskel.measure.task_graph import TaskGraph
from mrskel.measure.virtual_cores import Schedule
from mrskel.runtime import Task, Trace
from mrskel.runtime.memory_record import Collection
from mrskel.runtime.options import MAX_WORKERS, checked_integer
from mrskel.runtime.trace import chain_ends

CORE_COUNTS = (1, 2, 4, 8, 16, 32, 64)


def predict(trace: Trace, workers: int) -> float:
    """The seconds of `trace`'s run on that many cores. `Trace.predict` is the short way.

    >>> tasks = tuple(Task("f", None, 0, start, start + 1, ()) for start in range(4))
    >>> predict(Trace(None, 4.0, 0.0, 1, tasks, {}, {}), 3)
    2.0
    """
    return forecast(trace, [workers])[0][1]


def counts_from(workers: int) -> list[int]:
    """The counts worth predicting from a trace: fewer workers would not have its contention.

    >>> counts_from(12)
    [12, 16, 32, 64]
    """
    return [workers, *(count for count in CORE_COUNTS if count > workers)]


def forecast(trace: Trace, counts: Iterable[int]) -> tuple[tuple[int, float], ...]:
    """Each number of workers, with its predicted seconds."""
    graph = TaskGraph(trace)
    return tuple((count, _seconds(graph, _schedule(graph, count))) for count in counts)


def work_and_span(trace: Trace) -> tuple[float, float]:
    """Unlike the trace's own, these leave out compiling and cut shares as for the most cores."""
    graph = TaskGraph(trace)
    ends = chain_ends(graph.steps_for(CORE_COUNTS[-1]))
    work = sum(step.seconds for step in graph.steps) + graph.pauses.seconds
    return work, min(max(ends, default=0.0) + graph.pauses.seconds, work)


def replay(trace: Trace, workers: int) -> Trace:
    """The predicted run as a trace. `Trace.replay` is the short way to call this."""
    graph = TaskGraph(trace)
    schedule = _schedule(graph, workers)
    pauses = _Pauses(graph, schedule)
    return replace(
        trace,
        seconds=_seconds(graph, schedule),
        workers=int(workers),
        tasks=_tasks(trace, schedule, pauses),
        collections=pauses.collections(),
        memory=(),
        compile_seconds=0.0,
        compiling=(),
        advice="",
        gil_shares=trace.gil_shares | _kept_waiting(trace),
        is_predicted=True,
    )


def _schedule(graph: TaskGraph, workers: int) -> Schedule:
    workers = checked_integer("workers", workers, least=1, most=MAX_WORKERS)
    return Schedule(graph.steps_for(workers), workers)


def _seconds(graph: TaskGraph, schedule: Schedule) -> float:
    return float(max(schedule.ends, default=0.0) + graph.pauses.seconds + graph.tail)


def _kept_waiting(trace: Trace) -> dict[str, float]:
    return {task.name: 1.0 for task in trace.tasks if trace.advice and task.cpu_seconds}


class _Pauses:
    """A pause stops every worker, so it is let into the schedule afterwards.

    It comes when as much of the work is done as was done when it really came.
    """

    def __init__(self, graph: TaskGraph, schedule: Schedule) -> None:
        self._graph, pauses = graph, graph.pauses
        self.ends = np.array(schedule.ends)
        self.starts = self.ends - [step.seconds for step in schedule.steps]
        self._places = np.zeros(len(pauses.starts))
        if pauses.seconds and schedule.steps:
            real = (graph.starts, graph.ends, pauses.starts)
            starts, ends, places = (times - pauses.before(times) for times in real)
            done = np.interp(places, *_progress(starts, ends))
            self._places = np.interp(done, *_progress(self.starts, self.ends)[::-1])
        self._passed = np.r_[0.0, np.cumsum(pauses.lengths)]

    def delayed(self, times: Times) -> Times:
        return np.asarray(times + self._passed[np.searchsorted(self._places, times)])

    def collections(self) -> tuple[Collection, ...]:
        real = self._graph.pauses.starts
        shifts = (self._places + self._passed[:-1] - real).tolist()
        return tuple(
            each._replace(start=each.start + shifts[np.searchsorted(real, each.start, "right") - 1])
            for each in self._graph.trace.collections
            if each.seconds > 0
        )


def _progress(starts: Times, ends: Times) -> tuple[Times, Times]:
    """Times, and the share of these tasks' seconds that has been spent by each."""
    times = np.r_[starts, ends]
    order = np.argsort(times)
    running = np.cumsum(np.where(order < len(starts), 1, -1))[:-1]
    done = np.r_[0.0, np.cumsum(running * np.diff(times[order]))]
    return times[order], done / (done[-1] or 1)


def _tasks(trace: Trace, schedule: Schedule, pauses: _Pauses) -> tuple[Task, ...]:
    starts, ends = pauses.delayed(pauses.starts).tolist(), pauses.delayed(pauses.ends).tolist()
    places, tasks = np.argsort(schedule.order).tolist(), []
    for number in schedule.order:
        step = schedule.steps[number]
        real, after = trace.tasks[step.position], tuple(sorted([places[i] for i in step.after]))
        cpu = real.cpu_seconds and min(real.cpu_seconds, step.seconds)
        worker = schedule.workers[number]
        tasks.append(Task(real.name, real.phase, worker, starts[number], ends[number], after, cpu))
    return tuple(tasks)

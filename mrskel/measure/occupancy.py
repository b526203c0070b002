"""What each worker of a run was doing: a task, waiting out a pause or the compiler, or nothing."""

import numpy as np

from mrskel.measure.intervals import Intervals, Times
from mrskel.measure.memory_use import pauses_by_kind
from mrskel.runtime import Trace


class Occupancy:
    """A trace's tasks as arrays, and the `stops` of each kind that it had.

    >>> from mrskel.runtime import Task
    >>> trace = Trace(None, 4.0, 0.0, 2, (Task("f", None, 0, 0.0, 3.0, ()),), {}, {})
    >>> Occupancy(trace).idle_shares(0, 4).tolist()
    [0.25, 1.0]
    """

    def __init__(self, trace: Trace) -> None:
        self.workers = np.array([task.worker for task in trace.tasks], np.int64)
        self.starts: Times = np.array([task.start for task in trace.tasks])
        self.ends: Times = np.array([task.end for task in trace.tasks])
        self.worker_count = max(trace.workers, int(self.workers.max(initial=0)) + 1)
        stops = pauses_by_kind(trace) | {"compiling": list(trace.compiling)}
        self.stops = {kind: pairs for kind, pairs in stops.items() if pairs}
        self.stopped = Intervals(pair for pairs in stops.values() for pair in pairs)

    def idle_shares(self, start: float, end: float) -> Times:
        """For each worker, the share of this time in which it had no task and was not stopped."""
        starts, ends = self.starts.clip(start, end), self.ends.clip(start, end)
        seconds = ends - starts - self.stopped.within(starts, ends)
        busy = np.bincount(self.workers, seconds, self.worker_count)
        taken = busy + self.stopped.within([start], [end])
        return np.maximum(1 - taken / (end - start), 0.0)

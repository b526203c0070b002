"""A trace in Chrome's Trace Event Format, which Perfetto and chrome://tracing open."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mrskel.measure.occupancy import Occupancy
from mrskel.runtime import Trace
from mrskel.runtime.memory_record import SPACES

Event = dict[str, Any]
_PROCESS = 1


def write_chrome_trace(trace: Trace, path: str | os.PathLike[str]) -> None:
    """Write a JSON file. `Trace.to_chrome` is the short way to call this."""
    document = {"traceEvents": list(chrome_events(trace)), "displayTimeUnit": "ms"}
    Path(path).write_text(json.dumps(document, separators=(",", ":")), "ascii")


def chrome_events(trace: Trace) -> Iterator[Event]:
    """A thread for each worker, each kind of pause and the compiler, and a counter for memory.

    >>> import mrskel as ms
    >>> [(each["ph"], each["name"]) for each in chrome_events(ms.Seq(abs).trace(1, workers=1))]
    [('M', 'process_name'), ('M', 'thread_name'), ('M', 'thread_sort_index'), ('X', 'abs')]
    """
    run = Occupancy(trace)
    kinds = list(run.stops)
    names = [f"worker {number}" for number in range(run.worker_count)] + kinds
    title = "mrskel: predicted, not measured" if trace.is_predicted else "mrskel"
    yield _metadata("process_name", 0, name=title)
    for row, name in enumerate(names):
        yield _metadata("thread_name", row, name=name)
        yield _metadata("thread_sort_index", row, sort_index=row)
    yield from _tasks(trace)
    for row, kind in enumerate(kinds, run.worker_count):
        yield from (_slice(kind, "pause", row, *times) for times in run.stops[kind])
    for sample in trace.memory:
        event = {"ph": "C", "name": "bytes", "pid": _PROCESS, "ts": _microseconds(sample.time)}
        yield event | {"args": {space: int(getattr(sample, space)) for space in SPACES}}


def _tasks(trace: Trace) -> Iterator[Event]:
    critical = set(trace.critical_path)
    for position, task in enumerate(trace.tasks):
        event = _slice(task.name, task.phase or "task", task.worker, task.start, task.end)
        yield event | {"args": {"task": position, "critical": position in critical}}


def _metadata(kind: str, row: int, **args: Any) -> Event:
    return {"ph": "M", "name": kind, "pid": _PROCESS, "tid": row + 1, "args": args}


def _slice(name: str, category: str, row: int, start: float, end: float) -> Event:
    """A "complete" event. Both ends are rounded alike, so that neighbours never overlap."""
    first, last = _microseconds(start), _microseconds(end)
    where = {"pid": _PROCESS, "tid": row + 1}
    times = {"ts": first, "dur": round(last - first, 3)}
    return {"ph": "X", "name": name, "cat": category} | where | times


def _microseconds(seconds: float) -> float:
    return round(seconds * 1e6, 3)

"""Where a run's time went: by phase, and in one sentence."""

import numpy as np

from mrskel.measure.intervals import Intervals, Times
from mrskel.measure.prediction import work_and_span
from mrskel.measure.task_graph import pauses_of
from mrskel.runtime import Trace
from mrskel.runtime.trace import duration_text
from mrskel.tables import counted

COLLECTING, COMPILING, BETWEEN = "collecting", "compiling", "between tasks"
_WORTH_A_WORD = 0.1


def time_by_phase(trace: Trace) -> dict[str, float]:
    """The wall time, divided among the phases, or the muscles of tasks that are in no phase.

    Tasks that run at once share the moment equally, so the parts add up to `trace.seconds`.

    >>> from mrskel.runtime import Task
    >>> tasks = Task("f", None, 0, 0, 3, ()), Task("g", None, 1, 1, 3, ())
    >>> time_by_phase(Trace(None, 4.0, 0.0, 2, tasks, {}, {}))
    {'f': 2.0, 'g': 1.0, 'between tasks': 1.0}
    """
    moments, parts = _Moments(trace), dict[str, float]()
    shares = moments.shares()
    for position in np.argsort(moments.starts, kind="stable").tolist():
        task = trace.tasks[position]
        name = task.phase or task.name
        parts[name] = parts.get(name, 0.0) + shares[position]
    compiling = Intervals(trace.compiling).seconds
    others = {
        COLLECTING: moments.stopped.seconds - compiling,
        COMPILING: compiling,
        BETWEEN: float(moments.lengths[moments.running == 0].sum()),
    }
    for name, seconds in others.items():
        parts[name] = parts.get(name, 0.0) + seconds
    return {name: seconds for name, seconds in parts.items() if seconds > 0}


class _Moments:
    """The run, cut wherever a task starts or ends, without its pauses and its compiling."""

    def __init__(self, trace: Trace) -> None:
        self.stopped = Intervals([*trace.compiling, *pauses_of(trace).pairs])
        self.starts: Times = np.array([task.start for task in trace.tasks])
        self.ends: Times = np.array([task.end for task in trace.tasks])
        self.times = times = np.unique(np.r_[0.0, self.starts, self.ends, trace.seconds])
        self.lengths = np.maximum(np.diff(times - self.stopped.before(times)), 0)
        started, ended = (
            np.searchsorted(np.sort(each), times[:-1], "right") for each in (self.starts, self.ends)
        )
        self.running = started - ended

    def shares(self) -> list[float]:
        earned = np.r_[0.0, np.cumsum(self.lengths / np.maximum(self.running, 1))]
        first, last = (np.searchsorted(self.times, each) for each in (self.starts, self.ends))
        return list((earned[last] - earned[first]).tolist())


def summary(trace: Trace) -> str:
    """One sentence on where the time went. `Trace.summary` is the short way to get it."""
    parts = sorted(time_by_phase(trace).items(), key=lambda part: -part[1])
    workers = counted(trace.workers, "worker")
    whole = f"{'a predicted ' * trace.is_predicted}{duration_text(trace.seconds)} on {workers}"
    if not parts or not trace.seconds:
        return f"The run took {whole}."
    named = [
        f"{seconds / trace.seconds:.0%} {'went ' * (rank == 0)}{_destination(name, trace)}"
        for rank, (name, seconds) in enumerate(parts)
        if rank == 0 or seconds >= _WORTH_A_WORD * trace.seconds
    ]
    return f"Of {whole}, {_listed(named[:3])}{_limit(trace)}."


def _destination(name: str, trace: Trace) -> str:
    if name == COLLECTING and trace.collections:
        return f"to {counted(len(trace.collections), 'pause')} for memory"
    if name == BETWEEN:
        return "to scheduling between tasks"
    return f"to the {name} phase" if name in trace.phases else f"to {name}"


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _limit(trace: Trace) -> str:
    """What most held the run back, or would on more workers."""
    remedy = 'use @ms.jit or backend="processes"'
    if trace.advice:
        return f"; the GIL kept plain Python muscles from overlapping, so {remedy}"
    if holder := _gil_holder(trace):
        return f"; {holder} holds the GIL, so {remedy}"
    if trace.compile_seconds >= trace.seconds / 2:
        return "; trace it again to see it without compiling"
    if trace.workers > 1:
        return _idleness(trace)
    is_plain_graph = not trace.compile_seconds and "reduce" not in trace.phases
    work, span = (trace.work, trace.span) if is_plain_graph else work_and_span(trace)
    return f"; its longest serial chain is {span / work:.0%} of the work" if work else ""


def _gil_holder(trace: Trace) -> str | None:
    held = dict.fromkeys(trace.gil_shares, 0.0)
    for task in trace.tasks if held else ():
        if task.name in held:
            held[task.name] += min(
                trace.gil_shares[task.name] * task.seconds, task.cpu_seconds or 0
            )
    return max(held, key=held.__getitem__) if sum(held.values()) > trace.seconds / 2 else None


def _idleness(trace: Trace) -> str:
    moments = _Moments(trace)
    alone = moments.lengths[moments.running == 1].sum() / trace.seconds
    idle = moments.lengths @ (trace.workers - moments.running) / trace.workers / trace.seconds
    serial = f"one task ran alone for {alone:.0%} of the time, and " * bool(alone >= _WORTH_A_WORD)
    return f"; {serial}workers were idle for {idle:.0%} of {'theirs' if serial else 'their time'}"

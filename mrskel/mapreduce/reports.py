"""What a task in another process tells the caller's trace."""

from dataclasses import dataclass
from typing import Any

from mrskel.mapreduce.combiner_check import Samples
from mrskel.runtime import Options, Run
from mrskel.runtime.memory_record import ACCOUNTS, SPACES, MemoryRecord, MemorySample, thinned

_KEPT_SAMPLES = 1024


@dataclass(frozen=True)
class Report:
    counters: dict[str, int]
    peaks: set[str]  # the counters that do not add up
    choices: dict[str, str]
    memory: MemoryRecord
    seconds: float
    samples: list[Any]


class TaskRun(Run):
    """The run inside one task."""

    def __init__(self, options: Options, stores_at_once: int) -> None:
        super().__init__(options, stores_at_once)
        self.peaks: set[str] = set()
        self.memory.is_sampled = True  # the caller may be tracing

    def peak(self, name: str, n: int) -> None:
        self.peaks.add(name)
        super().peak(name, n)

    def report(self, samples: Samples) -> Report:
        account = self.counters, self.peaks, self.choices, self.memory, self.memory.now()
        return Report(*account, samples.values)


def enter(reports: list[Report], ends: list[float], run: Run) -> None:
    """Add tasks to the run's accounts. `ends` are by our clock, since theirs may differ."""
    starts = [max(end - each.seconds, 0) for each, end in zip(reports, ends, strict=True)]
    for report, start in zip(reports, starts, strict=True):
        for name, n in report.counters.items():
            (run.peak if name in report.peaks else run.count)(name, n)
        run.choices.update(report.choices)
        pauses = report.memory.collections
        run.memory.collections += [each._replace(start=start + each.start) for each in pauses]
        run.memory.limit = run.memory.limit or report.memory.limit
    _add_memory([each.memory.samples for each in reports], starts, run)


def _add_memory(histories: list[list[MemorySample]], starts: list[float], run: Run) -> None:
    """The bytes in use in all these tasks together, over time."""
    events = sorted(
        (start + sample.time, task, sample[1:])
        for task, (history, start) in enumerate(zip(histories, starts, strict=True))
        for sample in history
    )
    nothing, samples = (0,) * len(SPACES), []
    totals, latest = nothing, dict[int, tuple[int, ...]]()
    for time, task, sizes in events:
        changes = zip(totals, latest.get(task, nothing), sizes, strict=True)
        totals, latest[task] = tuple(total - old + new for total, old, new in changes), sizes
        samples.append(MemorySample(time, *totals))
    run.peak("peak_bytes", max((sample.total for sample in samples), default=0))
    if samples:
        with ACCOUNTS:
            run.memory.samples = thinned(sorted(run.memory.samples + samples), _KEPT_SAMPLES)

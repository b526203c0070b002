"""What one run did with its heap: the part of a trace that is small enough for a sweep to keep."""

from dataclasses import dataclass
from typing import Self

from mrskel.runtime import Trace
from mrskel.runtime.memory_record import Collection, MemorySample

PAUSE_KINDS = ("minor", "major", "spill")


@dataclass(frozen=True)
class MemoryUse:
    """A run of `seconds` under the limit `heap`, which is None if it had no compiled MapReduce.

    >>> major, minor = Collection("major", 2, 3, 90, 40), Collection("minor", 1, 2, 90, 20)
    >>> use = MemoryUse(seconds=10, collections=(major, minor))
    >>> use.paused_seconds, use.pauses("minor")
    (5.0, [(1, 5)])
    """

    seconds: float = 0.0
    heap: float | None = None
    samples: tuple[MemorySample, ...] = ()
    collections: tuple[Collection, ...] = ()
    spilled_bytes: int = 0

    @classmethod
    def of(cls, trace: Trace) -> Self:
        spilled = trace.counters["spilled_bytes"]
        return cls(trace.seconds, trace.heap, trace.memory, trace.collections, spilled)

    @property
    def peak_bytes(self) -> int:
        return max((sample.total for sample in self.samples), default=0)

    @property
    def paused_seconds(self) -> float:
        """The time spent in collections and spills."""
        return sum((each.seconds for each in self.collections), 0.0)

    @property
    def paused_share(self) -> float:
        return self.paused_seconds / self.seconds if self.collections else 0.0

    def count(self, kind: str) -> int:
        """How many pauses were a "minor" or a "major" collection, or a "spill"."""
        return sum(each.kind == kind for each in self.collections)

    def pauses(self, kind: str) -> list[tuple[float, float]]:
        """The start and the length of each pause of a kind, with any that it set off."""
        in_time = sorted(self.collections, key=lambda each: each.start)
        return [
            (each.start, _with_inner_pauses(in_time, position))
            for position, each in enumerate(in_time)
            if each.kind == kind
        ]


def pauses_by_kind(trace: Trace) -> dict[str, list[tuple[float, float]]]:
    """The start and the end of each collection and spill, in which the mappers were stopped."""
    use = MemoryUse(collections=trace.collections)
    return {kind: [(at, at + length) for at, length in use.pauses(kind)] for kind in PAUSE_KINDS}


def _with_inner_pauses(in_time: list[Collection], position: int) -> float:
    """A pause's own seconds leave out those inside it, so each of those moves its end on."""
    start, seconds = in_time[position].start, in_time[position].seconds
    for later in range(position + 1, len(in_time)):
        if in_time[later].start >= start + seconds:
            break
        seconds += in_time[later].seconds
    return seconds

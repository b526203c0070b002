"""What a run's intermediate data took over time, and what was done to reclaim it."""

import threading
from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

SPACES = ("young", "old", "working")
_MOST_SAMPLES = 4096

# Python's own collector may free a block of any heap at any moment, even while we count another.
# With a lock for each count, two threads could then take two of them in opposite orders.
ACCOUNTS = threading.RLock()


class MemorySample(NamedTuple):
    """The bytes in use in each space, from `time` (seconds since the run began) on.

    >>> MemorySample(time=0.1, young=300, old=200, working=0).total
    500
    """

    time: float
    young: int
    old: int
    working: int

    @property
    def total(self) -> int:
        return self.young + self.old + self.working


class Collection(NamedTuple):
    """A pause of `kind` "minor", "major" or "spill", with the bytes in use before and after.

    >>> Collection("minor", start=0.1, seconds=0.02, before=900, after=300).seconds
    0.02
    """

    kind: str
    start: float
    seconds: float
    before: int
    after: int


class MemoryRecord:
    """One for each run. All its MapReduces report here."""

    def __init__(self) -> None:
        self.origin = perf_counter()
        self.in_use = dict.fromkeys(SPACES, 0)
        self.total = self.peak = 0
        self.limit: float | None = None  # known once a compiled MapReduce has started
        self.is_sampled = False  # only a trace needs the history
        self.samples: list[MemorySample] = []
        self.collections: list[Collection] = []

    def now(self) -> float:
        return perf_counter() - self.origin

    def change(self, space: str, size: int) -> None:
        with ACCOUNTS:
            self.in_use[space] += size
            self.total += size
            self.peak = max(self.peak, self.total)
            if self.is_sampled:
                self._sample()

    def _sample(self) -> None:
        self.samples.append(MemorySample(self.now(), *self.in_use.values()))
        if len(self.samples) > _MOST_SAMPLES:
            self.samples = thinned(self.samples, _MOST_SAMPLES // 4)


def thinned(samples: Sequence[MemorySample], count: int) -> list[MemorySample]:
    """In each of `count` equal stretches of time, the lowest and highest sample: peaks survive."""
    stretches: dict[int, list[MemorySample]] = {}
    for sample in samples:
        number = int(sample.time / samples[-1].time * count)
        stretches.setdefault(number, []).append(sample)
    extremes = (pick(each, key=_total) for each in stretches.values() for pick in (min, max))
    return sorted({*extremes, *samples[-1:]})


def _total(sample: MemorySample) -> int:
    return sample.total

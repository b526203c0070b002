"""What an experiment measured. Runs are kept round by round, so that they compare in pairs."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mrskel.measure.plan import Configuration
from mrskel.measure.summary import COLLECTING, time_by_phase
from mrskel.runtime import Trace

ByRound = NDArray[np.float64]

PAUSES = {"minor": "minor collections", "major": "major collections", "spill": "spilling"}


@dataclass(frozen=True)
class Lap:
    """One timed run. `parts` divides its seconds among phases and kinds of pause."""

    seconds: float
    parts: Mapping[str, float] = field(default_factory=dict)
    counters: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, trace: Trace) -> Self:
        parts = time_by_phase(trace)
        parts.pop(COLLECTING, None)
        for pause in trace.collections:
            parts[PAUSES[pause.kind]] = parts.get(PAUSES[pause.kind], 0.0) + pause.seconds
        bypasses = int(trace.choices.get("bypass") == "taken")
        return cls(trace.seconds, parts, {**trace.counters, "bypasses": bypasses})


@dataclass(frozen=True)
class Timing:
    """One point of the curve `label`, with a lap from each round.

    >>> Timing("phoenix", {}, (Lap(3.0, {"map": 1.0}), Lap(4.0))).spent("map", "store")
    array([1., 0.])
    """

    label: str
    options: Configuration
    laps: tuple[Lap, ...]

    @property
    def seconds(self) -> ByRound:
        return np.array([lap.seconds for lap in self.laps])

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    def spent(self, *parts: str) -> ByRound:
        """The seconds in these phases or pauses."""
        return np.array([sum(lap.parts.get(part, 0.0) for part in parts) for lap in self.laps])

    def count(self, counter: str) -> int:
        """A counter of the trace, in the middle round by that counter."""
        return statistics.median_low(lap.counters.get(counter, 0) for lap in self.laps)


@dataclass(frozen=True)
class Panel:
    """One application's curves, each from its least x to its greatest, and their one baseline."""

    name: str
    input: str
    baseline: Timing
    curves: Mapping[str, Sequence[Timing]]

    @property
    def timings(self) -> list[Timing]:
        return [timing for curve in self.curves.values() for timing in curve]

    def speedups(self, timing: Timing) -> ByRound:
        """The baseline's median time, over each round's."""
        return self.baseline.median / timing.seconds


def fastest(timings: Sequence[Timing]) -> Timing:
    return min(timings, key=lambda timing: timing.median)

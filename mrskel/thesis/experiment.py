"""What an experiment is: the curves to measure, the figure to draw, a claim and its test."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mrskel.measure.plan import Configuration
from mrskel.thesis.findings import Finding
from mrskel.thesis.records import ByRound, Panel, Timing
from mrskel.thesis.scale import Scale
from mrskel.thesis.workloads import Workload


class ByHand(NamedTuple):
    """A program with no skeleton. `run` takes a number of threads; `read` is not timed."""

    run: Callable[[int], Any]
    read: Callable[[Any], Any] = lambda answer: answer


class Contest(NamedTuple):
    """The plan of one panel. Each of `curves` is a label, with run options or a program.

    `baseline` has options for one worker. Without it, the fastest curve on one worker serves.
    """

    workload: Workload
    curves: Mapping[str, Configuration | ByHand]
    baseline: Configuration | None = None


class Quantity(NamedTuple):
    """What a row of panels shows. `unit` is "s", "%" for a share, or nothing for a speedup."""

    label: str
    of: Callable[[Panel, Timing], ByRound]
    unit: str = ""


SPEEDUP = Quantity("Speedup", Panel.speedups)


@dataclass(frozen=True)
class Experiment:
    """One of the thesis's experiments. `background` must be true whatever the verdict.

    >>> from mrskel.thesis import EXPERIMENTS
    >>> EXPERIMENTS["6.11"].against
    'workers'
    """

    id: str
    title: str
    claim: str
    background: str
    against: Literal["workers", "heap", "buckets"]
    contests: Callable[[Scale], Sequence[Contest]]
    test: Callable[[Sequence[Panel]], Iterable[Finding]]
    quantities: Sequence[Quantity] = (SPEEDUP,)
    stretch: int = 1  # times the usual rounds, so that a short one outlasts a spell of the machine

    def places(self, workload: Workload, scale: Scale) -> list[Configuration]:
        """The options along the x axis, least first. Off that axis, all cores are used."""
        if self.against == "workers":
            return [{"workers": count} for count in scale.workers]
        sizes = scale.buckets if self.against == "buckets" else scale.heaps(workload.roomy_heap)
        return [{self.against: size, "workers": scale.cores} for size in sizes]

"""What the textbook says of a row of stages, and of its normal form."""

import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mrskel.runtime.options import checked_integer

MOST_STAGES, MOST_WIDTH = 6, 16
LEAST_SECONDS, MOST_SECONDS = 0.001, 0.5


class SleepingStage(NamedTuple):
    """`width` replicas, each of which sleeps for `seconds` over an item.

    >>> SleepingStage("blur", seconds=0.06, width=3).service_time
    0.02
    """

    name: str
    seconds: float
    width: int = 1

    @property
    def service_time(self) -> float:
        """The seconds between its results, if it is never kept waiting."""
        return self.seconds / self.width


@dataclass(frozen=True)
class StreamModel:
    """A `Pipe` of farms with a worker for each replica, and no cost but the stages' own.

    >>> model = StreamModel.of([("read", 0.25), ("blur", 0.5)])
    >>> model.service_time, model.normal_form.service_time
    (0.5, 0.375)
    """

    stages: tuple[SleepingStage, ...]

    @classmethod
    def of(cls, stages: Iterable[Sequence[Any]]) -> StreamModel:
        """From `(name, seconds)` or `(name, seconds, width)` for each stage."""
        given = list(stages)
        if not 1 <= len(given) <= MOST_STAGES:
            raise ValueError(f"There must be 1 to {MOST_STAGES} stages, not {len(given)}")
        return cls(tuple(_checked(stage, number) for number, stage in enumerate(given, 1)))

    @property
    def workers(self) -> int:
        return sum(stage.width for stage in self.stages)

    @property
    def latency(self) -> float:
        """The seconds that an item takes from end to end, if it never queues."""
        return sum(stage.seconds for stage in self.stages)

    @property
    def service_time(self) -> float:
        """The seconds between results, which the slowest stage sets."""
        return max(stage.service_time for stage in self.stages)

    @property
    def bottlenecks(self) -> list[SleepingStage]:
        """The slowest stage, and any that tie with it."""
        return [each for each in self.stages if math.isclose(each.service_time, self.service_time)]

    @property
    def normal_form(self) -> StreamModel:
        """One farm of the composed stages, on the same workers. It is never slower."""
        return StreamModel((SleepingStage("all stages", self.latency, self.workers),))

    @property
    def verdict(self) -> str:
        """One sentence that names the bottleneck."""
        first, *others = slowest = self.bottlenecks
        pace = f"a result every {milliseconds(self.service_time)}"
        if len(slowest) == len(self.stages):
            return f"No stage holds up another: each gives {pace}."
        if others:
            return f"The bottlenecks are {' and '.join(each.name for each in slowest)}: {pace}."
        division = f"{milliseconds(first.seconds)} / width {first.width}"
        return f"The bottleneck is {first.name}: {division} gives {pace}."


def milliseconds(seconds: float) -> str:
    """A time to three figures, always in one unit so that stages compare at a glance.

    >>> milliseconds(0.02 / 3), milliseconds(1.5)
    ('6.67 ms', '1500 ms')
    """
    return f"{float(f'{1000 * seconds:.3g}'):g} ms"


def _checked(stage: Sequence[Any], number: int) -> SleepingStage:
    if not isinstance(stage, tuple | list) or len(stage) < 2 or not isinstance(stage[0], str):
        raise TypeError(f"A stage is (name, seconds) or (name, seconds, width), not {stage!r}")
    name, seconds, width = SleepingStage(*stage)
    name = " ".join(name.split()) or f"stage {number}"
    if not isinstance(seconds, numbers.Real) or not LEAST_SECONDS <= float(seconds) <= MOST_SECONDS:
        raise ValueError(f"{name} must take {LEAST_SECONDS} to {MOST_SECONDS} s, not {seconds!r}")
    if checked_integer(f"The width of {name}", width, least=1) > MOST_WIDTH:
        raise ValueError(f"The width of {name} must be at most {MOST_WIDTH}, not {width}")
    return SleepingStage(name, float(seconds), int(width))

"""Time real streams of stages that sleep: a `Pipe` of farms, and then its normal form.

A sleeping stage needs no core, so two cores can show what a hundred workers would do.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

lazy from matplotlib.figure import Figure

from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.stream_model import StreamModel, milliseconds
from mrskel.skeletons import Farm, Pipe
lazy from mrskel.plots import plot_streams

_TIMED_SECONDS = 0.8  # for each form, unless the limits below say otherwise
_MOST_ITEMS = 1000
_REPORTS = 10  # for each form: few, since a browser that paints takes a core from the stream


class Visit(NamedTuple):
    """An item's time in a stage, in seconds since the stream began."""

    item: int
    stage: int
    start: float
    end: float


@dataclass(frozen=True)
class StreamRun:
    """One stream: its `model`, what its items did, and when each result reached the consumer."""

    model: StreamModel
    visits: tuple[Visit, ...] = field(repr=False)
    arrivals: tuple[float, ...] = field(repr=False)

    @property
    def service_time(self) -> float:
        """The mean seconds between results, once the stream has filled.

        A farm gives its results in bursts, so we compare results that lie whole rounds of the
        slowest one apart, and many such pairs.
        """
        width = self.model.bottlenecks[0].width
        apart = width * (len(self.arrivals) // (2 * width))
        steady = self.arrivals[len(self.arrivals) // 4 :]
        return fmean(b - a for a, b in zip(steady, steady[apart:], strict=False)) / apart

    @property
    def throughput(self) -> float:
        """Results per second."""
        return 1 / self.service_time


@dataclass(frozen=True, repr=False)
class StreamComparison:
    """The measured streams of a `pipeline` and of its `normal_form`.

    >>> time_stream([("read", 0.001), ("blur", 0.002, 16)], seconds=0.01)
    <StreamComparison: pipeline ... ms per result (textbook 1 ms), normal form ...>
    """

    pipeline: StreamRun
    normal_form: StreamRun

    def plot(self) -> Figure:
        """Draw throughput beside the textbook's, and the first items on their way."""
        return plot_streams(self)

    def __repr__(self) -> str:
        pipeline, normal_form = (
            f"{milliseconds(run.service_time)} per result "
            f"(textbook {milliseconds(run.model.service_time)})"
            for run in (self.pipeline, self.normal_form)
        )
        return f"<StreamComparison: pipeline {pipeline}, normal form {normal_form}>"


def time_stream(
    stages: Iterable[Sequence[Any]], seconds: float = _TIMED_SECONDS
) -> StreamComparison:
    """Measure a pipeline of `(name, seconds, width)` stages that sleep, and its normal form.

    Each runs for about `seconds`, but long enough to fill, and for at most 1,000 items.

    >>> timed = time_stream([("read", 0.002), ("blur", 0.006, 2)], seconds=0.02)
    >>> timed.pipeline.model.service_time, timed.pipeline.throughput > 0
    (0.003, True)
    """
    return LiveStreams(StreamModel.of(stages), seconds).run()


class LiveStreams:
    """`time_stream`, which reports its progress and which any thread may cancel.

    >>> live = LiveStreams(StreamModel.of([("nap", 0.001)]), seconds=0.001)
    >>> timed = live.run(lambda form, share: print(form, share) if share == 1 else None)
    normal form 1.0
    """

    def __init__(self, model: StreamModel, seconds: float = _TIMED_SECONDS) -> None:
        if not 0 < seconds < math.inf:
            raise ValueError(f"seconds must be a positive number, not {seconds!r}")
        self._model, self._seconds, self._stopwatch = model, seconds, Stopwatch()
        self._visits: list[Visit] = []
        self._origin = 0.0

    def run(
        self,
        report: Callable[[str, float], object] = lambda form, share: None,
        show: Callable[[StreamComparison], object] = lambda timed: None,
    ) -> StreamComparison:
        """Call `report` now and then, with the share of all the work that is done, and then `show`.

        Nothing is measured while `show` runs. After `cancel`, this raises `CancelledError`.
        """
        model, numbers = self._model, range(len(self._model.stages))
        apart = [partial(self._visit, [number]) for number in numbers]
        composed = [partial(self._visit, numbers)]
        with self._stopwatch.turn():
            first = self._time(model, apart, lambda done: report("pipeline", done / 2))
            second = self._time(
                model.normal_form, composed, lambda done: report("normal form", (1 + done) / 2)
            )
            show(timed := StreamComparison(first, second))
        return timed

    def cancel(self) -> None:
        """End the measurement with `CancelledError`, as soon as the sleeping stages wake."""
        self._stopwatch.cancel()

    def _time(
        self,
        model: StreamModel,
        muscles: Sequence[Callable[[int], int]],
        report: Callable[[float], object],
    ) -> StreamRun:
        farms = (Farm(f, stage.width) for f, stage in zip(muscles, model.stages, strict=True))
        items, arrivals = self._items_for(model), []
        report(0)
        self._stopwatch.let_browser_paint()
        self._visits, self._origin = [], time.perf_counter()
        with Pipe(*farms).stream(range(items), workers=model.workers) as results:
            for item in results:
                arrivals.append(self._now())
                if (items - 1 - item) % math.ceil(items / _REPORTS) == 0:
                    report((item + 1) / items)
        return StreamRun(model, tuple(sorted(self._visits)), tuple(arrivals))

    def _items_for(self, model: StreamModel) -> int:
        """Whole rounds of the slowest stage: enough to fill the row of stages twice, at least."""
        _, seconds, width = model.bottlenecks[0]
        rounds = min(math.ceil(self._seconds / seconds), _MOST_ITEMS // width)
        return width * max(rounds, 2 + math.ceil(2 * model.latency / seconds))

    def _visit(self, stages: Iterable[int], item: int) -> int:
        for stage in stages:
            if self._stopwatch.cancelled.is_set():
                raise CancelledError
            start = self._now()
            time.sleep(self._model.stages[stage].seconds)
            self._visits.append(Visit(item, stage, start, self._now()))
        return item

    def _now(self) -> float:
        return time.perf_counter() - self._origin

"""What a sweep measured, and the speedups that follow from it."""

import os
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

lazy import pandas as pd
lazy from matplotlib.figure import Figure

from mrskel.measure import laws, sweep_display
from mrskel.measure.features import Features
from mrskel.measure.machine import Machine
from mrskel.measure.memory_use import MemoryUse
from mrskel.measure.plan import Configuration, SweepPlan, on_one_worker, without
from mrskel.measure.scaling import Scaling
from mrskel.measure.spreadsheet import to_csv
from mrskel.measure.wording import describe, plain
lazy from mrskel.measure.saving import save_sweep
lazy from mrskel.plots import plot_laws, plot_memory, plot_phases, plot_sweep

Measure = Literal["speedup", "self_speedup"]

_COLUMNS = (
    *("seconds", "seconds_min", "seconds_max", "peak_bytes"),
    *("speedup", "self_speedup", "karp_flatt", "oversubscribed"),
    *("paused_seconds", "minor_collections", "major_collections", "spilled_bytes"),
)


@dataclass(frozen=True)
class Point:
    """One configuration, run several times. All after `peak_bytes` is of the median run.

    `phases` divides its wall time among its phases or muscles. `forecast` has pairs of workers
    and predicted seconds, if its trace was replayed. `counters` are its trace's.

    >>> Point({"workers": 1}, times=(0.5, 0.4, 0.9), peak_bytes=0).seconds
    0.5
    """

    options: Configuration
    times: tuple[float, ...]
    peak_bytes: int
    memory: MemoryUse = field(default=MemoryUse(), repr=False)
    phases: dict[str, float] = field(default_factory=dict, repr=False)
    summary: str = field(default="", repr=False)
    forecast: tuple[tuple[int, float], ...] = field(default=(), repr=False)
    work: float = field(default=0.0, repr=False)
    span: float = field(default=0.0, repr=False)
    counters: dict[str, int] = field(default_factory=dict, repr=False)

    @property
    def seconds(self) -> float:
        """The median time, which one disturbed run cannot move far."""
        return statistics.median(self.times)

    @property
    def spread(self) -> tuple[float, float, float]:
        """The fastest, the median and the slowest time."""
        return min(self.times), self.seconds, max(self.times)

    def plot_memory(self) -> Figure:
        """Draw the median run's memory over time, with the limit and the collections."""
        return plot_memory(self.memory, describe(self.options))


@dataclass(frozen=True, repr=False)
class Sweep:
    """The points of a plan that have been measured, on a machine with `cores` cores.

    `answer` is the result of the first run, with which every other run agreed. `features`
    describe the workload, for the learned tuner.

    >>> one, two = Point({"workers": 1}, (3.0,), 0), Point({"workers": 2}, (2.0,), 0)
    >>> made = Sweep(SweepPlan.of([two.options]), (one, two), cores=2)
    >>> made.speedup(two), round(made.karp_flatt(two), 2), made.reference(two, "speedup") is one
    (1.5, 0.33, True)
    >>> made.series(two) == [one, two], round(made.scaling(two).columns["serial_fraction"], 2)
    (True, 0.33)
    """

    plan: SweepPlan
    points: tuple[Point, ...]
    cores: int
    answer: Any = field(default=None, compare=False)
    machine: Machine | None = None
    features: Features | None = None

    @property
    def rows(self) -> list[Point]:
        """The points that were asked for, without those measured only to compare with.

        >>> import mrskel as ms
        >>> measured = ms.sweep(abs, -1, workers=2)
        >>> len(measured.rows), len(measured.points)
        (1, 2)
        """
        return [point for row in self.plan.rows for point in self.points if point.options == row]

    @property
    def baseline(self) -> Point | None:
        """What `speedup` compares every row with, or None while nothing is measured.

        >>> import mrskel as ms
        >>> ms.sweep(abs, -1, workers=2).baseline.options
        {'workers': 1}
        """
        candidates = [point for point in self.points if point.options in self.plan.baselines]
        return min(candidates, key=lambda point: point.seconds, default=None)

    @property
    def fastest(self) -> Point | None:
        """The row with the least time, or None while no row is measured.

        >>> import mrskel as ms
        >>> ms.Seq(abs).run(-1, **ms.sweep(abs, -1, workers=[1, 2]).fastest.options)
        1
        """
        return min(self.rows, key=lambda point: point.seconds, default=None)

    def reference(self, row: Point, measure: Measure) -> Point:
        """The point whose time, divided by that of `row`, is its `speedup` or `self_speedup`."""
        if measure == "speedup" and self.baseline:
            return self.baseline
        return next(point for point in self.points if point.options == on_one_worker(row.options))

    def speedup(self, row: Point, measure: Measure = "speedup") -> float:
        """A point's `speedup` or `self_speedup`."""
        return self.reference(row, measure).seconds / row.seconds

    def karp_flatt(self, row: Point) -> float:
        """The serial fraction that a point's `self_speedup` implies. NaN on one worker."""
        return float(laws.karp_flatt(self.speedup(row, "self_speedup"), row.options["workers"]))

    def series(self, row: Point) -> list[Point]:
        """The points that differ from `row` in their workers at most, fewest workers first."""
        setting = without(row.options, "workers")
        points = [each for each in self.points if without(each.options, "workers") == setting]
        return sorted(points, key=lambda each: each.options["workers"])

    def predicted(self, row: Point, measure: Measure = "speedup") -> list[tuple[int, float, float]]:
        """Numbers of cores, each with the least and the most speedup predicted for `row`'s setting.

        They differ by which point's trace is replayed: more workers have seen more contention.

        >>> import mrskel as ms
        >>> measured = ms.sweep(ms.Map(range, abs, sum), 4, workers=1)
        >>> measured.predicted(measured.fastest)[-1]
        (64, ..., ...)
        """
        reference = self.reference(row, measure).seconds
        speedups: dict[int, list[float]] = {}
        for point in self.series(row):
            for workers, seconds in point.forecast:
                speedups.setdefault(workers, []).append(reference / seconds)
        return [(workers, min(each), max(each)) for workers, each in sorted(speedups.items())]

    def scaling(self, row: Point, *, oversubscribed: bool = False) -> Scaling:
        """The laws of speedup for `row`'s setting. See `laws`."""
        alone = self.reference(row, "self_speedup")
        speedups = {
            point.options["workers"]: alone.seconds / point.seconds
            for point in self.series(row)
            if oversubscribed or point.options["workers"] <= self.cores
        }
        return Scaling.fitted(alone.work, alone.span, speedups)

    def laws(self, *, oversubscribed: bool = False) -> pd.DataFrame:
        """A row for each setting: work, span, and the fits of Amdahl's law and the Universal one.

        Points beyond the real cores are fitted only on request, as for muscles that sleep.

        >>> import mrskel as ms
        >>> ms.sweep(abs, -1, workers=[1, 2]).laws()[["work", "span", "serial_fraction"]].shape
        (1, 3)
        """
        records = [
            plain(without(row.options, "workers"))
            | self.scaling(row, oversubscribed=oversubscribed).columns
            for row in self.rows
            if row is self.series(row)[-1]
        ]
        names = [*self.plan.option_names[:-1], *Scaling(0, 0, None, None).columns]
        return pd.DataFrame(records, columns=names)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each configuration: its options, its times, its memory and its speedups.

        >>> import mrskel as ms
        >>> ms.sweep(abs, -1, workers=1).table[["workers", "speedup"]]
           workers  speedup
        0        1      1.0
        """
        columns = [*self.plan.option_names, *_COLUMNS]
        return pd.DataFrame([self._record(row) for row in self.rows], columns=columns)

    def to_csv(self, path: str | Path | None = None) -> str | None:
        """Write `table` to a file, or give it as text. No cell can act as a formula.

        >>> import mrskel as ms
        >>> ms.sweep(abs, -1, workers=1).to_csv()
        'workers,seconds,...'
        """
        return to_csv(self.table, path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all but `answer` as JSON, for `load_sweep`. A failure leaves an old file whole.

        >>> import mrskel as ms, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ms.sweep(abs, -1, workers=1).save(f"{folder}/abs.json")
        """
        save_sweep(self, path)

    def plot(
        self,
        measure: Measure = "speedup",
        against: str | None = None,
        *,
        predict: bool = True,
        pinned: Iterable[Sweep] | Mapping[str, Sweep] = (),
    ) -> Figure:
        """Draw `"speedup"` or `"self_speedup"` against `"workers"`, `"buckets"` or `"heap"`.

        Against workers, `predict` adds a panel out to 64 cores. `pinned` sweeps, in a list or
        by name, are drawn fainter.

        >>> import mrskel as ms
        >>> figure = ms.sweep(abs, -1, workers=[1, 2]).plot("self_speedup", predict=False)
        """
        return plot_sweep(self, measure, against, predict=predict, pinned=pinned)

    def plot_phases(self) -> Figure:
        """Draw a bar for each row, divided into the phases or muscles of its median run.

        >>> import mrskel as ms
        >>> figure = ms.sweep(ms.Map(range, abs, sum), 4, workers=1).plot_phases()
        """
        return plot_phases(self)

    def plot_laws(self, row: Point | None = None, *, oversubscribed: bool = False) -> Figure:
        """Draw the setting of `row`, by default the fastest, among the laws of speedup.

        >>> import mrskel as ms
        >>> figure = ms.sweep(ms.Map(range, abs, sum), 4, workers=[1, 2]).plot_laws()
        """
        return plot_laws(self, row, oversubscribed=oversubscribed)

    def _record(self, row: Point) -> dict[str, Any]:
        return {
            **plain(row.options),
            "seconds": row.seconds,
            "seconds_min": min(row.times),
            "seconds_max": max(row.times),
            "peak_bytes": row.peak_bytes,
            "speedup": self.speedup(row),
            "self_speedup": self.speedup(row, "self_speedup"),
            "karp_flatt": self.karp_flatt(row),
            "oversubscribed": row.options["workers"] > self.cores,
            "paused_seconds": row.memory.paused_seconds,
            "minor_collections": row.memory.count("minor"),
            "major_collections": row.memory.count("major"),
            "spilled_bytes": row.memory.spilled_bytes,
        }

    def __repr__(self) -> str:
        return sweep_display.as_text(self)

    def _repr_html_(self) -> str:
        return sweep_display.as_html(self)

"""What a sweep is drawn against: workers, buckets or heap size."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mrskel.measure import Sweep
from mrskel.measure.plan import Configuration, is_number
from mrskel.plots.style import INK, label_x

_OVERSUBSCRIBED: dict[str, Any] = {"color": INK, "alpha": 0.1, "linewidth": 0}
_LAST_CORE: dict[str, Any] = {"color": INK, "alpha": 0.5, "linewidth": 1, "linestyle": "-."}
_MOST_TICKS = 7


class Axis(ABC):
    """The x axis that all panels share. Off it, workers and heap are held at their largest."""

    option: str
    remark = ""  # for the end of the caption

    def __init__(self, sweep: Sweep, pinned: Sequence[Sweep]) -> None:
        self.cores, self.held = sweep.cores, self.held_in(sweep)
        self.values = sorted(
            {x for each in (sweep, *pinned) for x in each.plan.values(self.option)}
        )
        self.most_workers = sweep.plan.values("workers")[-1]

    def held_in(self, sweep: Sweep) -> Configuration:
        values = {name: sweep.plan.values(name) for name in ("heap", "workers")}
        return {name: each[-1] for name, each in values.items() if each and name != self.option}

    def can_place(self, row: Configuration) -> bool:
        return is_number(row.get(self.option))

    @abstractmethod
    def place(self, row: Configuration) -> float:
        """Where a row lies along the axis."""

    @abstractmethod
    def workers_along(self) -> list[tuple[float, int]]:
        """Places from one end of the axis to the other, each with the workers there."""

    @abstractmethod
    def draw(self, axes: Axes) -> None:
        """Give a panel the axis's range, ticks and label."""

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return []


class WorkersAxis(Axis):
    option = "workers"

    def __init__(self, sweep: Sweep, pinned: Sequence[Sweep]) -> None:
        super().__init__(sweep, pinned)
        self.most_workers = self.values[-1]
        # Shading starts where the largest machine runs out of cores. Lines mark where others do.
        *self.fewer_cores, self.cores = sorted({each.cores for each in (sweep, *pinned)})

    def place(self, row: Configuration) -> float:
        return int(row["workers"])

    def workers_along(self) -> list[tuple[float, int]]:
        return [(count, count) for count in range(1, self.most_workers + 1)]

    def draw(self, axes: Axes) -> None:
        most, margin = self.most_workers, 0.1 + 0.03 * self.most_workers
        axes.set_xlim(1 - margin, most + margin)
        ticks = MaxNLocator(
            _room_for_ticks(axes, most), integer=True, min_n_ticks=1, steps=[1, 2, 4, 8]
        )
        axes.xaxis.set_major_locator(ticks)
        counts = " or ".join(map(str, [*self.fewer_cores, self.cores]))
        label_x(axes, f"Workers (on {counts} core{'s' * (self.cores > 1)})")
        for cores in self._outgrown():
            axes.axvline(cores + 0.5, **_LAST_CORE, gid="last-core")
        shade_oversubscribed(axes, self.cores, most, most + margin)

    def legend_entries(self) -> list[tuple[Artist, str]]:
        line: tuple[Artist, str] = Line2D([], [], **_LAST_CORE), "a smaller machine's last core"
        keys = [line] * bool(self._outgrown())
        return keys + [oversubscribed_key()] * (self.most_workers > self.cores)

    def _outgrown(self) -> list[int]:
        return [cores for cores in self.fewer_cores if cores < self.most_workers]


def _room_for_ticks(axes: Axes, most: int) -> int:
    return 4 if most > 9 and axes.get_position().width < 0.2 else 8


def shade_oversubscribed(axes: Axes, cores: int, most_workers: int, end: float) -> None:
    if most_workers > cores:
        axes.axvspan(cores + 0.5, end, **_OVERSUBSCRIBED, gid="oversubscribed")


def oversubscribed_key() -> tuple[Artist, str]:
    return Patch(**_OVERSUBSCRIBED), "oversubscribed"


class SizeAxis(Axis):
    """Logarithmic. An infinite size lies one step beyond the largest other."""

    title: str

    def __init__(self, sweep: Sweep, pinned: Sequence[Sweep]) -> None:
        super().__init__(sweep, pinned)
        sizes = self.values
        self.places = {size: math.log2(size) for size in sizes if size < math.inf}
        if math.inf in sizes:
            finite = list(self.places.values()) or [0.0]
            step = (finite[-1] - finite[0]) / min(max(len(finite) - 1, 1), 4)
            self.places[math.inf] = finite[-1] + (step or 1)
        first, last = self.places[sizes[0]], self.places[sizes[-1]]
        margin = 0.08 * (last - first) or 1
        self.ends = first - margin, last + margin

    @abstractmethod
    def tick_label(self, size: float) -> str: ...

    def place(self, row: Configuration) -> float:
        return self.places[row[self.option]]

    def workers_along(self) -> list[tuple[float, int]]:
        return [(end, self.most_workers) for end in self.ends]

    def draw(self, axes: Axes) -> None:
        sizes = self._sizes_with_room_for_a_label()
        axes.set_xticks([self.places[size] for size in sizes], map(self.tick_label, sizes))
        axes.set_xlim(self.ends)
        label_x(axes, self.title)

    def _sizes_with_room_for_a_label(self) -> list[float]:
        room = (self.ends[1] - self.ends[0]) / _MOST_TICKS
        kept: list[float] = []
        for size in reversed(self.places):
            if not kept or self.places[kept[-1]] - self.places[size] >= room:
                kept.append(size)
        return kept[::-1]


class HeapAxis(SizeAxis):
    option, title = "heap", "Heap limit (MB)"
    remark = " Collecting includes storing the pairs, which every run must do."

    def tick_label(self, size: float) -> str:
        if size == math.inf:
            return "none"
        return f"{size / 10**6:.3g}" if size < 10**8 else f"{size / 10**6:.0f}"


class BucketsAxis(SizeAxis):
    """A setting that leaves the buckets alone has no place here, and is drawn as a level."""

    option, title = "buckets", "Buckets"

    def tick_label(self, size: float) -> str:
        for unit, letter in (2**20, "Mi"), (2**10, "Ki"):
            if size % unit == 0 and size > 9999:
                return f"{size // unit}{letter}"
        return str(size)


_AXES: dict[str, type[Axis]] = {"workers": WorkersAxis, "buckets": BucketsAxis, "heap": HeapAxis}
_MISSING = {
    "buckets": "This sweep has no bucket counts. Give it some, as in buckets=[16, 256, 4096]",
    "heap": 'This sweep has no heap sizes. Give it some, as in heap=["4MB", "16MB"]',
}


def axis_for(sweep: Sweep, against: str | None, pinned: Sequence[Sweep] = ()) -> Axis:
    """The axis that is named, or else the first of heap, workers and buckets that is swept."""
    swept = (name for name in ("heap", "workers", "buckets") if len(sweep.plan.values(name)) > 1)
    name = next(swept, "workers") if against is None else against
    if name not in tuple(_AXES):
        raise ValueError(f"against must be 'workers' or 'buckets' or 'heap', not {against!r}")
    if not sweep.plan.values(name):
        raise ValueError(_MISSING[name])
    return _AXES[name](sweep, pinned)

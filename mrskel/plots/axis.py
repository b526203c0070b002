"""What a sweep is drawn against: workers or heap size. The other is held at its largest."""

import math
from abc import ABC, abstractmethod
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mrskel.measure import Sweep
from mrskel.measure.plan import Configuration
from mrskel.plots.style import INK, label_x

_OVERSUBSCRIBED: dict[str, Any] = {"color": INK, "alpha": 0.1, "linewidth": 0}
_MOST_HEAP_TICKS = 7


class Axis(ABC):
    """The x axis that all panels of a plot share."""

    held_option: str
    remark = ""  # for the end of the caption

    def __init__(self, sweep: Sweep) -> None:
        self.cores, self.most_workers = sweep.cores, sweep.plan.values("workers")[-1]
        values = sweep.plan.values(self.held_option)
        self.held: Configuration = {self.held_option: values[-1]} if values else {}

    def shows(self, row: Configuration) -> bool:
        return all(row[name] == value for name, value in self.held.items())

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
    held_option = "heap"

    def place(self, row: Configuration) -> float:
        return int(row["workers"])

    def workers_along(self) -> list[tuple[float, int]]:
        return [(count, count) for count in range(1, self.most_workers + 1)]

    def draw(self, axes: Axes) -> None:
        most, margin = self.most_workers, 0.1 + 0.03 * self.most_workers
        axes.set_xlim(1 - margin, most + margin)
        ticks = MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 4, 8])
        axes.xaxis.set_major_locator(ticks)
        label_x(axes, f"Workers (on {self.cores} core{'s' * (self.cores > 1)})")
        if most > self.cores:
            axes.axvspan(self.cores + 0.5, most + margin, **_OVERSUBSCRIBED, gid="oversubscribed")

    def legend_entries(self) -> list[tuple[Artist, str]]:
        is_shaded = self.most_workers > self.cores
        return [(Patch(**_OVERSUBSCRIBED), "oversubscribed")] if is_shaded else []


class HeapAxis(Axis):
    """Logarithmic, with no limit at all one step beyond the largest size."""

    held_option = "workers"
    remark = " Collecting includes storing the pairs, which every run must do."

    def __init__(self, sweep: Sweep) -> None:
        super().__init__(sweep)
        sizes = sweep.plan.values("heap")
        self.places = {size: math.log2(size) for size in sizes if size < math.inf}
        if math.inf in sizes:
            finite = list(self.places.values()) or [0.0]
            step = (finite[-1] - finite[0]) / min(max(len(finite) - 1, 1), 4)
            self.places[math.inf] = finite[-1] + (step or 1)
        first, last = self.places[sizes[0]], self.places[sizes[-1]]
        margin = 0.08 * (last - first) or 1
        self.ends = first - margin, last + margin

    def place(self, row: Configuration) -> float:
        return self.places[row["heap"]]

    def workers_along(self) -> list[tuple[float, int]]:
        return [(end, self.most_workers) for end in self.ends]

    def draw(self, axes: Axes) -> None:
        sizes = self._sizes_with_room_for_a_label()
        labels = ["none" if size == math.inf else _megabytes(size) for size in sizes]
        axes.set_xticks([self.places[size] for size in sizes], labels)
        axes.set_xlim(self.ends)
        label_x(axes, "Heap limit (MB)")

    def _sizes_with_room_for_a_label(self) -> list[float]:
        room = (self.ends[1] - self.ends[0]) / _MOST_HEAP_TICKS
        kept: list[float] = []
        for size in reversed(self.places):
            if not kept or self.places[kept[-1]] - self.places[size] >= room:
                kept.append(size)
        return kept[::-1]


def _megabytes(size: float) -> str:
    return f"{size / 10**6:.3g}" if size < 10**8 else f"{size / 10**6:.0f}"


def axis_for(sweep: Sweep, against: str | None) -> Axis:
    """The axis that is named or, by default, the heap's if the sweep has several sizes."""
    sizes = sweep.plan.values("heap")
    if against not in (None, "workers", "heap"):
        raise ValueError(f"against must be 'workers' or 'heap', not {against!r}")
    if against == "heap" and not sizes:
        raise ValueError('This sweep has no heap sizes. Give it some, as in heap=["4MB", "16MB"]')
    is_heap = against == "heap" if against else len(sizes) > 1
    return HeapAxis(sweep) if is_heap else WorkersAxis(sweep)

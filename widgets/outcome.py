"""What one run of the Explorer has measured, and one way of looking at it. It holds no widget."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from matplotlib.figure import Figure

from mrskel.measure import Measure, Point, Sweep
from mrskel.measure.plan import without
from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.wording import describe
from mrskel.plots.answers import plot_answer
from mrskel.plots.captioned import captioned_png
from mrskel.plots.figures import PIXELS_PER_INCH
from mrskel.widgets.choices import Choices

VIEWS = ("cores", "buckets", "heap", "phases", "memory", "answer")
SPEEDUP_VIEWS = {"cores": "workers", "buckets": "buckets", "heap": "heap"}


@dataclass(frozen=True, repr=False, eq=False)
class Outcome:
    """Shows in a notebook as an ordinary image, which is saved and exported with it.

    `sweep` has the measurements, `code` repeats them, and `notes` tell of anything left out.

    >>> from mrskel.widgets import explore
    >>> explore(sorted, [2, 1], workers=1).showing("answer").sweep.answer
    [1, 2]
    """

    choices: Choices
    sweep: Sweep
    data: Any
    code: str
    notes: tuple[str, ...] = ()
    view: str = "cores"
    measure: Measure = "speedup"
    predict: bool = True
    point: int | None = None
    pinned: Mapping[str, Sweep] = field(default_factory=dict)

    def showing(self, view: str, **how: Any) -> Self:
        """Another view. `how` may be `measure`, `predict`, `pinned`, or the number of a `point`."""
        return replace(self, view=checked_view(view), **how)

    @property
    def title(self) -> str:
        """The program and the input that were measured."""
        return self.choices.title()

    @property
    def chosen_point(self) -> Point | None:
        """The `point` asked for, or else the newest of those that the view is about."""
        points = self.sweep.points
        if self.point is not None:
            return points[self.point]
        if self.view in ("cores", "buckets"):  # these hold the heap at its largest
            roomy = [each for each in points if each.options.get("heap", math.inf) == math.inf]
            points = tuple(roomy) or points
        return points[-1] if points else None

    @property
    def summary(self) -> str:
        """Where the time went at the chosen point."""
        if (point := self.chosen_point) is None:
            return ""
        setting = describe(without(point.options, "workers"))
        return f"{setting}: {point.summary}" if setting else point.summary

    def why_empty(self) -> str:
        """Why the view has nothing to draw, if so."""
        option = SPEEDUP_VIEWS.get(self.view)
        if option and not self.sweep.plan.values(option):
            advice = self.choices.reasons().get(option, "Tick some, then press Run.")
            return f"This sweep has no {self.view.removesuffix('s')} sizes. {advice}"
        return "" if self.sweep.points else "No point has been measured yet."

    def figure(self) -> Figure:
        """The view as a matplotlib Figure."""
        if (point := self.chosen_point) is None or self.why_empty():
            raise ValueError(self.why_empty())
        if self.view == "phases":
            return self.sweep.plot_phases()
        if self.view == "memory":
            return point.plot_memory()
        if self.view == "answer":
            return plot_answer(self.sweep.answer, self.data)
        against = SPEEDUP_VIEWS[self.view]
        return self.sweep.plot(self.measure, against, predict=self.predict, pinned=self.pinned)

    def png(self) -> bytes:
        """The view, with the title above it and the summary and notes below."""
        with Stopwatch().turn(), warnings.catch_warnings(action="ignore", category=UserWarning):
            return captioned_png(self.figure(), self.title, [self.summary, *self.notes])

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        return None if self.why_empty() else (self.png(), {"width": 10 * PIXELS_PER_INCH})

    def __repr__(self) -> str:
        parts = self.title, repr(self.sweep), self.summary, *self.notes, self.why_empty()
        return "\n".join(filter(None, parts))


def checked_view(view: str) -> str:
    if view not in VIEWS:
        raise ValueError(f"view must be among {VIEWS}, not {view!r}")
    return view

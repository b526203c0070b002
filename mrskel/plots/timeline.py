"""Who ran what, and when: a row for each worker, and rows for the critical path and the pauses."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from mrskel.measure.occupancy import Occupancy
from mrskel.native import Array
from mrskel.plots.figures import framed_figure
from mrskel.plots.lanes import (
    IDLE,
    MOST_BARS,
    Bars,
    Window,
    draw_bars,
    outline_bars,
    set_up_lanes,
    shade,
    short,
)
from mrskel.plots.style import FONT_SIZE, INK, PHASE_COLOURS, label_x, phase_colours
from mrskel.runtime import Trace
from mrskel.runtime.trace import duration_text
from mrskel.tables import counted

Colouring = Literal["phase", "muscle"]

_CRITICAL: dict[str, Any] = {"edgecolor": INK, "linewidth": 1.2}
_PREDICTED: dict[str, Any] = {"fill": False, "edgecolor": INK, "linestyle": "--", "linewidth": 1.5}
_CAVEAT = (
    "Predicted by replaying the recorded tasks. It leaves out memory bandwidth, and does not "
    "extrapolate contention that it has not seen."
)
_STOPPED: dict[str, Any] = {"facecolor": PHASE_COLOURS["collecting"], "alpha": 0.3, "linewidth": 0}
_STOP_NAMES = {"minor": "minor collections", "major": "major collections", "spill": "spills"}
_OTHERS, _OTHERS_COLOUR = "all others", "#999999"
_MOST_COLOURS, _MOST_NAMED_WORKERS, _MOST_OUTLINES = 10, 16, 40
_ROW_HEIGHT, _GAP_HEIGHT = 0.26, 0.12  # inches


def plot_timeline(
    trace: Trace, colour: Colouring = "phase", window: Sequence[float] | None = None
) -> Figure:
    """Draw a run, or the `window` of it from one second to another. `Trace.plot` calls this.

    >>> import mrskel as ms
    >>> figure = plot_timeline(ms.Map(range, abs, sum).trace(4, workers=2))
    >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
    ['worker 0', 'worker 1']
    """
    return TimelinePlot(trace).draw(colour, window)


class TimelinePlot:
    """A trace as arrays, which makes it quick to draw one view of it after another."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self._run = trace, Occupancy(trace)
        self._lanes, self._stops = self._run.worker_count, self._run.stops
        self._coloured: dict[str, tuple[Bars, dict[str, str]]] = {}

    def draw(
        self,
        colour: Colouring = "phase",
        window: Sequence[float] | None = None,
        is_small: bool = False,
    ) -> Figure:
        """The timeline. A small one has no caption, and thinner rows."""
        (bars, colours), shown = self._bars(colour), self._checked(window)
        tallest = 1.1 if is_small else 3.4
        rows = min(tallest, self._lanes * (_ROW_HEIGHT if is_small else 1.7 * _ROW_HEIGHT))
        heights = [rows, _GAP_HEIGHT, _ROW_HEIGHT * (1 + len(self._stops))]
        path = bars.only(self._critical).within(shown)
        is_outlined = len(path.lane) <= _MOST_OUTLINES and self._lanes <= _MOST_NAMED_WORKERS
        caption = "" if is_small else self._caption(bars, shown)
        figure = framed_figure(caption, self._legend(colours, is_outlined), sum(heights))
        figure.subplots_adjust(left=0.155, right=0.9, hspace=0)
        grid = figure.add_gridspec(3, 1, height_ratios=heights)
        workers, below = figure.add_subplot(grid[0]), figure.add_subplot(grid[2])
        self._draw_workers(workers, bars, list(colours.values()), shown, is_small)
        if is_outlined:
            outline_bars(workers, path, self._lanes, shown, **_CRITICAL, gid="critical-path")
        self._draw_below(below, path, list(colours.values()), shown)
        return figure

    def _draw_workers(
        self, axes: Axes, bars: Bars, colours: list[str], window: Window, is_small: bool
    ) -> None:
        kind = "Predicted, not measured:" if self.trace.is_predicted else "Measured:"
        title = f"{kind} {counted(self.trace.workers, 'worker')}"
        set_up_lanes(axes, title, self._lanes, window)
        shade(axes, self._run.stopped, self._lanes, window, **_STOPPED)
        draw_bars(axes, bars, self._lanes, colours, window)
        axes.tick_params(bottom=False, labelbottom=False)
        axes.spines["bottom"].set_visible(False)
        self._label_workers(axes, window, 4 if is_small else _MOST_NAMED_WORKERS)
        if self.trace.is_predicted:
            frame = Rectangle((0, 0), 1, 1, transform=axes.transAxes, clip_on=False, **_PREDICTED)
            axes.spines["left"].set_visible(False)
            axes.add_artist(frame).set(gid="predicted-frame", zorder=3)

    def _label_workers(self, axes: Axes, window: Window, most_named: int) -> None:
        """Names on the left. On the right, each worker's idle share, or that of all together."""
        idle = self._run.idle_shares(*window)
        named = places = list(range(self._lanes))
        if self._lanes > most_named:
            ticks = MaxNLocator(most_named // 2, integer=True, steps=[1, 2, 4, 8])
            named = [int(n) for n in ticks.tick_values(0, self._lanes) if 0 <= n < self._lanes]
            places, idle = [self._lanes // 2], idle.mean(keepdims=True)
        axes.set_yticks(named, [f"worker {number}" for number in named])
        style = {"color": INK, "size": FONT_SIZE - 1, "transform": axes.get_yaxis_transform()}
        for place, share in zip(places, idle, strict=True):
            axes.text(1.01, place, f"{share:.0%} idle", style, va="center")

    def _draw_below(self, axes: Axes, path: Bars, colours: list[str], window: Window) -> None:
        lanes = 1 + len(self._stops)
        set_up_lanes(axes, "", lanes, window, shows_idle=False)
        draw_bars(axes, path._replace(lane=0 * path.lane), lanes, colours, window)
        for lane, (kind, pairs) in enumerate(self._stops.items(), 1):
            colour = PHASE_COLOURS.get(kind, PHASE_COLOURS["collecting"])
            draw_bars(axes, _in_lane(pairs, lane), lanes, [colour], window)
        names = [_STOP_NAMES.get(kind, kind) for kind in self._stops]
        axes.set_yticks(range(lanes), ["critical path", *names])
        label_x(axes, f"{'Predicted time' if self.trace.is_predicted else 'Time'} since the start")

    def _caption(self, bars: Bars, window: Window) -> str:
        lines = [short(self.trace.summary, 380), *[_CAVEAT] * self.trace.is_predicted]
        if window[1] - window[0] < self.trace.seconds:
            lines.append(f"Idle shares are of the {duration_text(window[1] - window[0])} in view.")
        if (count := len(bars.within(window).lane)) > MOST_BARS:
            lines.append(f"{count:,} tasks are in view, so they merge: fainter means more idle.")
        return "\n".join(lines)

    def _legend(self, colours: dict[str, str], is_outlined: bool) -> list[tuple[Artist, str]]:
        return [
            *((Patch(color=colour), short(name)) for name, colour in colours.items()),
            (Patch(**IDLE), "idle"),
            *[(Patch(**_STOPPED), "held up")] * bool(self._stops),
            *[(Patch(fill=False, **_CRITICAL), "on the critical path")] * is_outlined,
        ]

    def _checked(self, window: Sequence[float] | None) -> Window:
        if window is None:
            return 0.0, self.trace.seconds or 1e-6
        if np.shape(window) != (2,) or not 0 <= window[0] < window[1] < math.inf:
            raise ValueError(f"window must be (start, end) in seconds, from 0 up, not {window!r}")
        return float(window[0]), float(window[1])

    def _bars(self, colour: Colouring) -> tuple[Bars, dict[str, str]]:
        if colour not in get_args(Colouring):
            raise ValueError(f"colour must be 'phase' or 'muscle', not {colour!r}")
        if colour not in self._coloured:
            names = [(colour == "phase" and task.phase) or task.name for task in self.trace.tasks]
            run = self._run
            series, colours = _series(names, run.ends - run.starts)
            self._coloured[colour] = Bars(run.workers, run.starts, run.ends, series), colours
        return self._coloured[colour]

    @cached_property
    def _critical(self) -> Array:
        return np.array(self.trace.critical_path, np.int64)


def _series(names: list[str], seconds: Array) -> tuple[Array, dict[str, str]]:
    """Each task's place in the legend, and the legend. Minor names share its last entry."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    series, distinct = np.array([numbers[name] for name in names], np.int64), list(numbers)
    if len(distinct) <= _MOST_COLOURS:
        return series, phase_colours(distinct)
    totals = np.bincount(series, seconds)
    totals[[numbers[_OTHERS]] if _OTHERS in numbers else []] = -1
    kept = np.sort(np.argsort(-totals)[: _MOST_COLOURS - 1])
    places = np.full(len(distinct), len(kept))
    places[kept] = range(len(kept))
    return places[series], phase_colours(distinct[n] for n in kept) | {_OTHERS: _OTHERS_COLOUR}


def _in_lane(pairs: list[tuple[float, float]], lane: int) -> Bars:
    starts, ends = np.array(pairs).T
    return Bars(np.full(len(pairs), lane), starts, ends, np.zeros(len(pairs), np.int64))

"""Intervals of time in lanes: as bars while they can be told apart, and then as an image."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import EngFormatter, MaxNLocator

from mrskel.measure.intervals import Intervals
from mrskel.native import Array
from mrskel.plots.style import INK, style_axes

IDLE: dict[str, Any] = {"facecolor": INK, "alpha": 0.08, "linewidth": 0}
MOST_BARS = 400
_COLUMNS = 800  # About one for each pixel.
_MOST_IMAGE_ROWS = 128
_MOST_LANES_WITH_GAPS = 32
_PALEST = 0.35  # Any paler, and a worker with tiny tasks would seem to have none.
_GAP = 0.0012  # Of the window. It parts a bar from the next one of its colour.

Window = tuple[float, float]


class Bars(NamedTuple):
    """One entry in each array for each interval. `series` picks its colour."""

    lane: Array
    start: Array
    end: Array
    series: Array

    def only(self, rows: Any) -> Bars:
        return Bars(*(column[rows] for column in self))

    def within(self, window: Window) -> Bars:
        """Those that reach into the window, cut to fit it."""
        lane, start, end, series = self.only((self.end >= window[0]) & (self.start <= window[1]))
        return Bars(lane, start.clip(*window), end.clip(*window), series)


def set_up_lanes(
    axes: Axes, title: str, lanes: int, window: Window, shows_idle: bool = True
) -> None:
    """Empty lanes, from the top down. What no bar will cover is idle time."""
    style_axes(axes, title)
    axes.grid(visible=False, axis="y")
    axes.tick_params(left=False)
    axes.set(xlim=window, ylim=(lanes - 0.5, -0.5))
    _mark_times(axes, window)
    if shows_idle:
        bands = lanes if lanes <= _MOST_LANES_WITH_GAPS else 1
        middles = (np.arange(bands) + 0.5) * lanes / bands - 0.5
        left, right = (np.full(bands, end) for end in window)
        boxes = _boxes(middles, left, right, _height(lanes) * lanes / bands)
        axes.add_artist(PathPatch(boxes, **IDLE))


def draw_bars(axes: Axes, bars: Bars, lanes: int, colours: Sequence[str], window: Window) -> None:
    """Draw any number of intervals in a bounded number of bytes."""
    bars = bars.within(window)
    if len(bars.lane) > MOST_BARS:
        extent = (*window, lanes - 0.5, -0.5)
        image = _image(bars, lanes, colours, window)
        axes.imshow(image, extent=extent, aspect="auto", interpolation="none", zorder=2)
        return
    for number, colour in enumerate(colours):
        _add_boxes(axes, bars.only(bars.series == number), lanes, window, fc=colour, linewidth=0)


def outline_bars(axes: Axes, bars: Bars, lanes: int, window: Window, **style: Any) -> None:
    """Draw a line around some of the bars."""
    _add_boxes(axes, bars.within(window), lanes, window, fill=False, **style)


def shade(axes: Axes, times: Intervals, lanes: int, window: Window, **style: Any) -> None:
    """Tint all the lanes, behind their bars, in each column that lies mostly within `times`."""
    edges = np.linspace(*window, _COLUMNS + 1)
    is_within = times.within(edges[:-1], edges[1:]) > np.diff(edges) / 2
    starts, ends = edges[np.flatnonzero(np.diff(is_within, prepend=0, append=0))].reshape(-1, 2).T
    if len(starts):
        boxes = _boxes(np.full(len(starts), (lanes - 1) / 2), starts, ends, lanes)
        axes.add_artist(PathPatch(boxes, **style))


def short(name: str, most: int = 24) -> str:
    """A user's name, cut to leave room for the plot.

    >>> short("read the file", 8)
    'read th…'
    """
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 1]}…"


def busy_shares(bars: Bars, shape: tuple[int, int, int], window: Window) -> Array:
    """For each series, lane and column of the window, the share that bars within it cover.

    A bar is a step up at its start and a step down at its end, so a running sum gives them all.

    >>> one = Bars(*map(np.array, ([0], [0.5], [2.0], [0])))
    >>> busy_shares(one, (1, 1, 4), (0, 4)).tolist()
    [[[0.5, 1.0, 0.0, 0.0]]]
    """
    series, lanes, columns = shape
    steps = np.zeros((series, lanes, columns + 2))
    first = (bars.series * lanes + bars.lane) * (columns + 2)
    for times, sign in (bars.start, 1), (bars.end, -1):
        part, whole = np.modf((times - window[0]) / (window[1] - window[0]) * columns)
        places = first + whole.astype(np.int64)
        np.add.at(steps.reshape(-1), places, sign * (1 - part))
        np.add.at(steps.reshape(-1), places + 1, sign * part)
    return steps.cumsum(axis=2)[..., :columns]


def _image(bars: Bars, lanes: int, colours: Sequence[str], window: Window) -> Array:
    """A pixel has the colour that fills most of it, and is as pale as it is idle."""
    rows = min(lanes, _MOST_IMAGE_ROWS)
    folded = bars._replace(lane=bars.lane * rows // lanes)
    shares = busy_shares(folded, (len(colours), rows, _COLUMNS), window)
    lanes_in_row = np.bincount(np.arange(lanes) * rows // lanes)[:, None]
    image: Array = to_rgba_array(list(colours))[shares.argmax(axis=0)]
    busy = (shares.sum(axis=0) / lanes_in_row).clip(0, 1)
    image[..., 3] = _PALEST + (1 - _PALEST) * np.round(8 * busy) / 8  # Few shades pack well.
    image[busy < 1e-9] = 0
    if lanes <= _MOST_LANES_WITH_GAPS:
        image = image.repeat(10, axis=0)
        image[0::10] = image[9::10] = 0
    return (255 * image).round().astype(np.uint8)


def _add_boxes(axes: Axes, bars: Bars, lanes: int, window: Window, **style: Any) -> None:
    if len(bars.lane):
        gap = _GAP * (window[1] - window[0])
        ends = np.maximum(bars.end - gap, bars.start + gap)  # The shortest bar is still seen.
        boxes = _boxes(bars.lane, bars.start, ends, _height(lanes))
        axes.add_artist(PathPatch(boxes, zorder=2, **style))


def _boxes(middles: Array, left: Array, right: Array, height: float) -> Path:
    top, bottom = middles - height / 2, middles + height / 2
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))


def _height(lanes: int) -> float:
    return 0.8 if lanes <= _MOST_LANES_WITH_GAPS else 1.0


def _mark_times(axes: Axes, window: Window) -> None:
    """All ticks share a unit, and have the digits that tell them apart however far one zooms."""
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*window)
    ticks = [tick for tick in ticks if window[0] <= tick <= window[1]]
    power = int(np.clip(3 * (np.log10(window[1]) // 3), -9, 0))
    unit = f"{EngFormatter.ENG_PREFIXES[power]}s"
    axes.set_xticks(ticks, [f"{tick / 10**power:.10g} {unit}" for tick in ticks])

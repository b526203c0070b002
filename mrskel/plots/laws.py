"""One setting's measured speedups among the textbook laws, and its Karp-Flatt serial fraction."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from mrskel.measure import Point, Sweep, laws
from mrskel.measure.plan import without
from mrskel.measure.prediction import CORE_COUNTS
from mrskel.measure.scaling import Scaling
from mrskel.measure.wording import describe
from mrskel.plots.axis import oversubscribed_key, shade_oversubscribed
from mrskel.plots.figures import framed_figure
from mrskel.plots.forecast import CAVEAT, band_key, draw_band, scale_cores
from mrskel.plots.style import (
    IDEAL,
    INK,
    label_x,
    scale_speedups,
    seconds_text,
    setting_colour,
    style_axes,
)
from mrskel.tables import counted


class _Law(NamedTuple):
    label: str
    speedups: Any
    colour: str
    dashes: tuple[float, ...]  # so that colour is not all that tells the laws apart

    @property
    def style(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": (0, self.dashes), "linewidth": 1.8}


def plot_laws(sweep: Sweep, row: Point | None = None, *, oversubscribed: bool = False) -> Figure:
    """Draw the laws for the setting of `row`. `Sweep.plot_laws` is the short way to call this.

    >>> import mrskel as ms
    >>> figure = plot_laws(ms.sweep(ms.Map(range, abs, sum), 9))
    >>> [axes.get_title("left") for axes in figure.axes]
    ['Self-speedup', 'Karp-Flatt serial fraction']
    """
    row = row or sweep.fastest
    if not isinstance(row, Point) or row not in sweep.points:
        raise ValueError("The laws need a measured row of this sweep, such as sweep.rows[0]")
    points, scaling = sweep.series(row), sweep.scaling(row, oversubscribed=oversubscribed)
    most = max(CORE_COUNTS[-1], points[-1].options["workers"])
    counts = np.geomspace(1, most, 61)
    curves, colour = _curves(scaling, counts), setting_colour(row.options)
    style: dict[str, Any] = {"color": colour, "marker": "o", "linewidth": 2, "zorder": 3}
    legend = [(Line2D([], [], **style), "measured"), *_keys(sweep, points, curves, colour)]
    figure = framed_figure(_caption(sweep, row, scaling, oversubscribed), legend, panel_height=3.0)
    speedup, serial = figure.subplots(1, 2, width_ratios=[2, 1])
    figure.subplots_adjust(wspace=0.2, right=0.98)
    _draw_curves(speedup, counts, curves)
    heights = draw_band(speedup, sweep.predicted(row, "self_speedup"), colour, alpha=0.15)
    heights += _draw_measured(speedup, sweep, points, style)
    scale_cores(speedup, most)
    scale_speedups(speedup, min(heights), most)
    label_x(speedup, f"Workers (measured on {counted(sweep.cores, 'core')})")
    _draw_karp_flatt(serial, sweep, points, style)
    return figure


def _curves(scaling: Scaling, counts: Any) -> list[_Law]:
    curves = []
    if scaling.span:
        _, most = laws.work_span_bounds(scaling.work, scaling.span, counts)
        curves.append(_Law("limit from work and span", most, "#888888", (8, 2)))
    if (serial := scaling.serial) is not None:
        curves += [
            _Law(f"Amdahl, {serial:.1%} serial", laws.amdahl(serial, counts), "#ee6677", (4, 2)),
            _Law("Gustafson (growing input)", laws.gustafson(serial, counts), "#44aa99", (2, 1.5)),
        ]
    if law := scaling.scalability:
        curves.append(
            _Law("Universal Scalability Law", law.speedup(counts), "#8877dd", (5, 1, 1, 1))
        )
    return curves


def _keys(
    sweep: Sweep, points: list[Point], curves: list[_Law], colour: str
) -> list[tuple[Artist, str]]:
    return [
        (Line2D([], [], **IDEAL), "ideal speedup"),
        *((Line2D([], [], **curve.style), curve.label) for curve in curves),
        *[band_key(colour)] * any(point.forecast for point in points),
        *[oversubscribed_key()] * (points[-1].options["workers"] > sweep.cores),
    ]


def _draw_curves(axes: Axes, counts: Any, curves: list[_Law]) -> None:
    style_axes(axes, "Self-speedup")
    axes.plot(counts, counts, **IDEAL)
    for curve in curves:
        axes.plot(counts, curve.speedups, **curve.style, gid="law")


def _draw_measured(
    axes: Axes, sweep: Sweep, points: list[Point], style: dict[str, Any]
) -> list[float]:
    counts = [point.options["workers"] for point in points]
    speedups = [sweep.speedup(point, "self_speedup") for point in points]
    axes.plot(counts, speedups, **style, gid="measured")
    shade_oversubscribed(axes, sweep.cores, counts[-1], 1.15 * counts[-1])
    return speedups


def _draw_karp_flatt(axes: Axes, sweep: Sweep, points: list[Point], style: dict[str, Any]) -> None:
    style_axes(axes, "Karp-Flatt serial fraction")
    counts = [point.options["workers"] for point in points]
    fractions = [sweep.karp_flatt(point) for point in points]
    axes.plot(counts[1:], fractions[1:], **style, gid="karp-flatt")
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set_ylim(1.2 * min([0, *fractions[1:]]), 1.2 * max([0.05, *fractions[1:]]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    scale_cores(axes, max(counts[-1], 2))
    label_x(axes, "Workers")
    shade_oversubscribed(axes, sweep.cores, counts[-1], 1.15 * counts[-1])


def _caption(sweep: Sweep, row: Point, scaling: Scaling, oversubscribed: bool) -> str:
    setting = describe(without(row.options, "workers")) or "Default options"
    where = "all points" if oversubscribed else "the points on real cores"
    if scaling.serial is None:
        fits = f"No law can be fitted to {where}: none has more than one worker."
    elif law := scaling.scalability:
        fits = (
            f"Laws are fitted to {where}: contention {law.contention:.2g}, "
            f"coherence {law.coherence:.2g}."
        )
    else:
        fits = f"Laws are fitted to {where}, too few for the Universal Scalability Law."
    times = f"work {seconds_text(scaling.work)}, span {seconds_text(scaling.span)}"
    return f"{setting}: {times}.\n{fits}" + f"\n{CAVEAT}" * bool(sweep.predicted(row))

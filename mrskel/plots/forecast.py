"""Predicted speedup out to 64 cores, in a panel of its own so that measured points keep theirs."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from mrskel.measure import Measure, Sweep
from mrskel.measure.prediction import CORE_COUNTS
from mrskel.plots.curves import Curve
from mrskel.plots.style import IDEAL, INK, label_x, scale_speedups, style_axes

CAVEAT = (
    "Dashed bands are predicted by replaying the recorded tasks. They leave out memory "
    "bandwidth, and do not extrapolate contention that they have not seen."
)


def band_key(colour: str = INK) -> tuple[Artist, str]:
    return Patch(facecolor=to_rgba(colour, 0.15), edgecolor=colour, linestyle="--"), "predicted"


def draw_forecast(axes: Axes, sweep: Sweep, curves: list[Curve], measure: Measure) -> None:
    style_axes(axes, "Predicted speedup")
    sharers = sweep.plan.baselines[0]["workers"] if measure == "speedup" else 1
    axes.plot(CORE_COUNTS, np.divide(CORE_COUNTS, min(sharers, sweep.cores)), **IDEAL)
    speedups = [1.0]
    for curve in filter(lambda curve: curve.points, curves):
        band, alpha = sweep.predicted(curve.points[0], measure), 0.25 / len(curves) ** 0.5
        speedups += draw_band(axes, band, curve.style["color"], alpha)
        speedups += _draw_measured(axes, curve, measure)
    scale_cores(axes, CORE_COUNTS[-1])
    scale_speedups(axes, min(speedups), max(2, *speedups))


def draw_band(
    axes: Axes, band: list[tuple[int, float, float]], colour: str, alpha: float
) -> list[float]:
    """Draw what `Sweep.predicted` gives, and give the heights that it reaches."""
    counts, low, high = np.reshape(band, (-1, 3)).T
    # An outline would draw the two edges of a thin band over each other, and so not look dashed.
    axes.fill_between(counts, low, high, color=colour, alpha=alpha, lw=0, gid="predicted-band")
    for edge in low, high:
        axes.plot(counts, edge, color=colour, linestyle="--", linewidth=1.2, gid="predicted-edge")
    return [*low, *high]


def _draw_measured(axes: Axes, curve: Curve, measure: Measure) -> list[float]:
    """Only the points on real cores, since this axis counts cores."""
    real = [point for point in curve.points if point.options["workers"] <= curve.sweep.cores]
    speedups = [curve.sweep.speedup(point, measure) for point in real]
    axes.plot(curve.x[: len(real)], speedups, **curve.style)[0].set_markersize(5)
    return speedups


def scale_cores(axes: Axes, most: int) -> None:
    """A logarithmic x axis, on which one and two cores lie as far apart as 32 and 64."""
    axes.set_xscale("log", base=2)
    axes.set_xlim(0.85, 1.15 * most)
    ticks = [2**power for power in range(most.bit_length())]
    axes.set_xticks(ticks, map(str, ticks))
    axes.xaxis.set_minor_locator(NullLocator())
    label_x(axes, "Cores")

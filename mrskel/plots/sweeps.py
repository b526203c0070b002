"""A sweep as panels side by side: speedup, time and peak memory, each against workers."""

from collections.abc import Sequence
from typing import Any, get_args

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter

from mrskel.measure import Measure, Sweep
from mrskel.measure.plan import describe
from mrskel.plots.curves import Curve, curves_of
from mrskel.plots.figures import framed_figure
from mrskel.plots.style import FONT_SIZE, INK, scale_to, style_axes

_IDEAL: dict[str, Any] = {"color": INK, "alpha": 0.6, "linestyle": ":"}
_OVERSUBSCRIBED: dict[str, Any] = {"color": INK, "alpha": 0.1, "linewidth": 0}


def plot_sweep(sweep: Sweep, measure: Measure = "speedup") -> Figure:
    """Draw what a sweep has measured so far. `Sweep.plot` is the short way to call this.

    >>> import mrskel as ms
    >>> figure = plot_sweep(ms.sweep(ms.Seq(sorted), range(1000)), "self_speedup")
    >>> [axes.get_title("left") for axes in figure.axes]
    ['Self-speedup', 'Time']
    """
    if measure not in get_args(Measure):
        raise ValueError(f"measure must be 'speedup' or 'self_speedup', not {measure!r}")
    curves = curves_of(sweep)
    figure = framed_figure(_caption(sweep, measure), _legend_entries(sweep, curves))
    speedup, time, *memory = figure.subplots(1, 3 if _counts_memory(sweep) else 2)
    _draw_speedup(speedup, sweep, curves, measure)
    _draw_time(time, curves)
    for axes in memory:
        _draw_memory(axes, curves)
    for axes in figure.axes:
        _draw_workers(axes, sweep)
    return figure


def _counts_memory(sweep: Sweep) -> bool:
    """Only stores count their memory, so other programs would leave that panel empty."""
    return "store" in sweep.plan.option_names or any(row.peak_bytes for row in sweep.rows)


def _draw_speedup(axes: Axes, sweep: Sweep, curves: list[Curve], measure: Measure) -> None:
    style_axes(axes, "Speedup" if measure == "speedup" else "Self-speedup")
    for number, curve in enumerate(curves):
        spreads = [
            [sweep.reference(point, measure).seconds / seconds for seconds in point.spread[::-1]]
            for point in curve.points
        ]
        _draw_with_spread(axes, curve, spreads).set_gid(f"speedup-curve-{number}")
    _draw_ideal(axes, sweep, measure)
    axes.set_ylim(0, axes.get_ylim()[1])
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}×"))


def _draw_ideal(axes: Axes, sweep: Sweep, measure: Measure) -> None:
    """Speed in proportion to the cores in use, so it levels off where the cores run out."""
    baseline_workers = sweep.plan.baselines[0]["workers"] if measure == "speedup" else 1
    workers = range(1, _most_workers(sweep) + 1)
    ideal = [min(count, sweep.cores) / min(baseline_workers, sweep.cores) for count in workers]
    axes.plot(workers, ideal, **_IDEAL, gid="ideal", zorder=1)


def _draw_time(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Time")
    for curve in curves:
        _draw_with_spread(axes, curve, [point.spread for point in curve.points])
    scale_to(axes, [t for curve in curves for point in curve.points for t in point.times], "s")


def _draw_memory(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Peak intermediate data")
    for curve in curves:
        axes.plot(curve.workers, [point.peak_bytes for point in curve.points], **curve.style)
    scale_to(axes, [point.peak_bytes for curve in curves for point in curve.points], "B")


def _draw_with_spread(axes: Axes, curve: Curve, spreads: Sequence[Sequence[float]]) -> Line2D:
    """Join the middle of each (low, middle, high), with a whisker from low to high."""
    low, middle, high = ([spread[part] for spread in spreads] for part in range(3))
    axes.vlines(curve.workers, low, high, color=curve.style["color"], alpha=0.55, linewidth=2)
    return axes.plot(curve.workers, middle, **curve.style)[0]


def _draw_workers(axes: Axes, sweep: Sweep) -> None:
    most = _most_workers(sweep)
    margin = 0.1 + 0.03 * most
    axes.set_xlim(1 - margin, most + margin)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 4, 8]))
    cores = f"{sweep.cores} core{'s' * (sweep.cores > 1)}"
    axes.set_xlabel(f"Workers (on {cores})", color=INK, fontsize=FONT_SIZE)
    if most > sweep.cores:
        axes.axvspan(sweep.cores + 0.5, most + margin, **_OVERSUBSCRIBED, gid="oversubscribed")


def _most_workers(sweep: Sweep) -> int:
    return int(max(row["workers"] for row in sweep.plan.rows))


def _caption(sweep: Sweep, measure: Measure) -> str:
    if measure == "self_speedup":
        return "Baseline: each curve's own setting on 1 worker."
    if sweep.baseline is None:
        return "Baseline: not measured yet."
    seconds = EngFormatter("s", places=1)(sweep.baseline.seconds)
    why = ", the fastest setting on one worker" if len(sweep.plan.baselines) > 1 else ""
    return f"Baseline: {describe(sweep.baseline.options)} ({seconds}){why}."


def _legend_entries(sweep: Sweep, curves: list[Curve]) -> list[tuple[Artist, str]]:
    entries: list[tuple[Artist, str]] = [(Line2D([], [], **c.style), c.label) for c in curves]
    entries.append((Line2D([], [], **_IDEAL), "ideal speedup"))
    whisker = Line2D([], [], color=INK, alpha=0.55, linestyle="", marker="|", ms=11, mew=2)
    entries.append((whisker, "fastest to slowest run"))
    if _most_workers(sweep) > sweep.cores:
        entries.append((Patch(**_OVERSUBSCRIBED), "oversubscribed"))
    return entries

"""A sweep as panels side by side: speedup, and what explains it, against one option."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import get_args

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mrskel.measure import Measure, Sweep
from mrskel.measure.wording import describe
from mrskel.plots.axis import Axis, HeapAxis, WorkersAxis, axis_for
from mrskel.plots.curves import Curve, curves_of
from mrskel.plots.figures import framed_figure
from mrskel.plots.forecast import CAVEAT, band_key, draw_forecast
from mrskel.plots.pinned import answer_alike, machines_in_words, named_sweeps
from mrskel.plots.style import (
    IDEAL,
    INK,
    scale_from_zero,
    scale_speedups,
    scale_to,
    seconds_text,
    style_axes,
)

Panel = Callable[[Axes, list[Curve]], None]


def plot_sweep(
    sweep: Sweep,
    measure: Measure = "speedup",
    against: str | None = None,
    *,
    predict: bool = True,
    pinned: Iterable[Sweep] | Mapping[str, Sweep] = (),
) -> Figure:
    """Draw what a sweep has measured so far. `Sweep.plot` is the short way to call this.

    >>> import mrskel as ms
    >>> figure = plot_sweep(ms.sweep(ms.Seq(sorted), range(1000)), "self_speedup")
    >>> [axes.get_title("left") for axes in figure.axes]
    ['Self-speedup', 'Time', 'Predicted speedup']
    """
    if measure not in get_args(Measure):
        raise ValueError(f"measure must be 'speedup' or 'self_speedup', not {measure!r}")
    named = named_sweeps(sweep, pinned)
    shared = [name for name, each in named.items() if answer_alike(sweep, each)]
    axis = axis_for(sweep, against, list(named.values()))
    curves, panels = curves_of(sweep, axis, named), _panels_beside_speedup(sweep, axis)
    predict = predict and isinstance(axis, WorkersAxis) and _has_forecasts(sweep)
    caption = (
        _caption(sweep, measure, axis, [name for name in named if name not in shared])
        + machines_in_words(sweep, named)
        + f"\n{CAVEAT}" * predict
    )
    figure = framed_figure(caption, _legend_entries(curves, axis) + [band_key()] * predict)
    widths = [1.0] * (1 + len(panels)) + [1.35] * predict
    speedup, *others = figure.subplots(1, len(widths), width_ratios=widths)
    figure.subplots_adjust(wspace=0.12 * len(widths))
    _draw_ideal(speedup, sweep, axis, measure)
    _draw_speedup(speedup, curves, measure, sweep, shared)
    _scale_speedup(speedup, axis)
    for draw, axes in zip(panels, others, strict=False):
        draw(axes, curves)
    for axes in figure.axes[: 1 + len(panels)]:
        axis.draw(axes)
    if predict:
        draw_forecast(others[-1], sweep, [each for each in curves if not each.is_pinned], measure)
    return figure


def _has_forecasts(sweep: Sweep) -> bool:
    """Before its first row, a live plot keeps room for them."""
    return not sweep.rows or any(point.forecast for point in sweep.points)


def _panels_beside_speedup(sweep: Sweep, axis: Axis) -> list[Panel]:
    if isinstance(axis, HeapAxis):
        return [_draw_pauses, _draw_spills]
    # Only stores count their memory, so other programs would leave that panel empty.
    has_store = "store" in sweep.plan.option_names or any(row.peak_bytes for row in sweep.rows)
    return [_draw_time, _draw_memory] if has_store else [_draw_time]


def _draw_speedup(
    axes: Axes, curves: list[Curve], measure: Measure, sweep: Sweep, shared: list[str]
) -> None:
    """The pinned sweeps named in `shared` are held against the baseline of `sweep`."""
    style_axes(axes, "Speedup" if measure == "speedup" else "Self-speedup")
    for number, curve in enumerate(curves):
        owner = sweep if measure == "speedup" and curve.pin in shared else curve.sweep
        spreads = [
            [owner.reference(point, measure).seconds / seconds for seconds in point.spread[::-1]]
            for point in curve.points
        ]
        kind = "pinned" if curve.is_pinned else "speedup"
        _draw_with_spread(axes, curve, spreads).set_gid(f"{kind}-curve-{number}")


def _scale_speedup(axes: Axes, axis: Axis) -> None:
    """From zero, unless that would flatten what a small heap costs a store that is slow anyway."""
    low, high = axes.dataLim.intervaly
    if isinstance(axis, HeapAxis) and high > 8 * low:
        scale_speedups(axes, low, high)
    else:
        axes.set_ylim(0, 1.08 * high)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("{x:g}×")


def _draw_ideal(axes: Axes, sweep: Sweep, axis: Axis, measure: Measure) -> None:
    """Speed in proportion to the cores in use, so it levels off where the cores run out."""
    baseline_workers = sweep.plan.baselines[0]["workers"] if measure == "speedup" else 1
    places, workers = zip(*axis.workers_along(), strict=True)
    ideal = [min(count, axis.cores) / min(baseline_workers, sweep.cores) for count in workers]
    axes.plot(places, ideal, **IDEAL, gid="ideal", zorder=1)


def _draw_time(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Time")
    for curve in curves:
        _draw_with_spread(axes, curve, [point.spread for point in curve.points])
    scale_to(axes, [t for curve in curves for point in curve.points for t in point.times], "s")


def _draw_memory(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Peak heap use")
    for curve in curves:
        axes.plot(curve.x, [point.peak_bytes for point in curve.points], **curve.style)
    scale_to(axes, [point.peak_bytes for curve in curves for point in curve.points], "B")


def _draw_pauses(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Time spent collecting")
    for curve in curves:
        shares = [point.memory.paused_share for point in curve.points]
        axes.plot(curve.x, shares, **curve.style, clip_on=False)
    axes.set_ylim(0, max(1, axes.dataLim.y1))  # MapReduces that run at once also pause at once.
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_spills(axes: Axes, curves: list[Curve]) -> None:
    style_axes(axes, "Spilled to disk")
    for curve in curves:
        spilled = [point.memory.spilled_bytes for point in curve.points]
        axes.plot(curve.x, spilled, **curve.style, clip_on=False)
    scale_from_zero(axes, max(axes.dataLim.y1, 10**6), "B")


def _draw_with_spread(axes: Axes, curve: Curve, spreads: Sequence[Sequence[float]]) -> Line2D:
    """Join the middle of each (low, middle, high), with a whisker from low to high."""
    low, middle, high = ([spread[part] for spread in spreads] for part in range(3))
    if not curve.is_pinned:
        axes.vlines(curve.x, low, high, color=curve.style["color"], alpha=0.55, linewidth=2)
    return axes.plot(curve.x, middle, **curve.style)[0]


def _caption(sweep: Sweep, measure: Measure, axis: Axis, apart: list[str]) -> str:
    crowded = ", oversubscribed" * (axis.held.get("workers", 0) > sweep.cores)
    held = f"\nEvery point: {describe(axis.held)}{crowded}." if axis.held else ""
    own = f" On a baseline of its own: {', '.join(apart)}." * bool(apart and measure == "speedup")
    return f"Baseline: {_baseline_text(sweep, measure)}.{own}{held}{axis.remark}"


def _baseline_text(sweep: Sweep, measure: Measure) -> str:
    if measure == "self_speedup":
        return "each point's own setting on 1 worker"
    if sweep.baseline is None:
        return "not measured yet"
    why = ", the fastest on one worker" if len(sweep.plan.baselines) > 1 else ""
    return f"{describe(sweep.baseline.options)} ({seconds_text(sweep.baseline.seconds)}){why}"


def _legend_entries(curves: list[Curve], axis: Axis) -> list[tuple[Artist, str]]:
    whisker = Line2D([], [], color=INK, alpha=0.55, linestyle="", marker="|", ms=11, mew=2)
    return [
        *((Line2D([], [], **curve.style), curve.label) for curve in curves),
        (Line2D([], [], **IDEAL), "ideal speedup"),
        (whisker, "fastest to slowest run"),
        *axis.legend_entries(),
    ]

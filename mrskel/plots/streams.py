"""A measured stream beside the textbook and the normal form, and its first items on their way."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mrskel.measure.stream_model import StreamModel, milliseconds
from mrskel.measure.stream_timing import StreamComparison, StreamRun, Visit
from mrskel.plots.figures import framed_figure
from mrskel.plots.lanes import IDLE, Bars, Window, draw_bars, set_up_lanes, short
from mrskel.plots.style import FONT_SIZE, INK, SERIES_COLOURS, label_x, style_axes
from mrskel.tables import counted

_MEASURED: dict[str, Any] = {"color": INK, "alpha": 0.55, "linewidth": 0}
_TEXTBOOK: dict[str, Any] = {"fill": False, "edgecolor": INK, "linestyle": "--", "linewidth": 1.2}
_TEXT: dict[str, Any] = {"color": INK, "fontsize": FONT_SIZE - 1, "va": "center"}
_DARK_STAGES = (0, 2, 5)  # An item's number is white on these, and black on the others.
_MOST_NUMBERED_LANES = 12
_LEAST_NUMBERED_SHARE = 0.022  # of the window
_LONGEST_NAME = 10


def plot_streams(timed: StreamComparison) -> Figure:
    """Draw what `time_stream` measured. `StreamComparison.plot` is the short way to call this.

    >>> from mrskel.measure import time_stream
    >>> figure = plot_streams(time_stream([("read", 0.001), ("blur", 0.003)], seconds=0.01))
    >>> figure.axes[1].get_title("left")
    'Throughput'
    """
    model = timed.pipeline.model
    lanes = float(np.clip(0.22 * model.workers, 0.24 * len(model.stages), 2.0))
    heights = [1.35, 1.05, lanes, 0.45, lanes]  # Every other row is left empty, for labels.
    figure = framed_figure(_caption(timed), _legend_entries(model), panel_height=sum(heights))
    figure.subplots_adjust(left=0.14, right=0.96, hspace=0, wspace=0.42)
    grid = figure.add_gridspec(5, 2, height_ratios=heights)
    _draw_service_times(figure.add_subplot(grid[0, 0]), model)
    _draw_throughputs(figure.add_subplot(grid[0, 1]), timed)
    window = _first_moments(timed)
    _draw_pipeline(figure.add_subplot(grid[2, :]), timed.pipeline, window)
    _draw_normal_form(figure.add_subplot(grid[4, :]), timed.normal_form, window)
    return figure


def _draw_service_times(axes: Axes, model: StreamModel) -> None:
    _set_up_bars(axes, "Stage time / width", _names(model))
    for number, stage in enumerate(model.stages):
        axes.barh(number, 1000 * stage.service_time, 0.7, color=SERIES_COLOURS[number])
        is_blamed = stage in model.bottlenecks and len(model.bottlenecks) < len(model.stages)
        label = f" {milliseconds(stage.service_time)}{', bottleneck' * is_blamed}"
        axes.text(1000 * stage.service_time, number, label, **_TEXT)
    axes.set_xlim(0, 1900 * model.service_time)
    label_x(axes, "Textbook service time (ms)")


def _draw_throughputs(axes: Axes, timed: StreamComparison) -> None:
    _set_up_bars(axes, "Throughput", ["pipeline", "normal form"])
    for number, run in enumerate((timed.pipeline, timed.normal_form)):
        measured, textbook = run.throughput, 1 / run.model.service_time
        axes.barh(number - 0.19, measured, 0.32, **_MEASURED, gid=f"measured-{number}")
        axes.barh(number + 0.19, textbook, 0.32, **_TEXTBOOK, gid=f"textbook-{number}")
        axes.text(measured, number - 0.19, f" {_rate(measured)} measured", **_TEXT)
        axes.text(textbook, number + 0.19, f" {_rate(textbook)} textbook", **_TEXT)
    axes.set_xlim(0, 1.65 * axes.dataLim.x1)
    label_x(axes, "Results per second")


def _set_up_bars(axes: Axes, title: str, names: Sequence[str]) -> None:
    style_axes(axes, title)
    axes.grid(visible=False, axis="y")
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    _name_lanes(axes, range(len(names)), names)


def _name_lanes(axes: Axes, places: Sequence[float], names: Sequence[str]) -> None:
    axes.set_yticks(places, names, parse_math=False)


def _names(model: StreamModel) -> list[str]:
    return [short(stage.name, _LONGEST_NAME) for stage in model.stages]


def _first_moments(timed: StreamComparison) -> Window:
    """Long enough to see the stages fill and keep step, and no longer than either stream."""
    model = timed.pipeline.model
    wanted = 2 * model.latency + 2 * model.bottlenecks[0].seconds
    return 0.0, min(wanted, timed.pipeline.arrivals[-1], timed.normal_form.arrivals[-1])


def _draw_pipeline(axes: Axes, run: StreamRun, window: Window) -> None:
    stages, visits = run.model.stages, sorted(run.visits, key=lambda visit: visit.start)
    firsts = [0, *accumulate(stage.width for stage in stages)]
    lane_of: dict[Visit, int] = {}
    for number, stage in enumerate(stages):
        own = [visit for visit in visits if visit.stage == number]
        replicas = _replicas([(visit.start, visit.end) for visit in own], stage.width)
        lane_of |= {v: firsts[number] + each for v, each in zip(own, replicas, strict=True)}
    _draw_visits(axes, "Pipeline: the first items, a row for each replica", run, lane_of, window)
    is_roomy = run.model.workers <= _MOST_NUMBERED_LANES  # If not, the legend names the colours.
    middles = [first + (stage.width - 1) / 2 for first, stage in zip(firsts, stages, strict=False)]
    _name_lanes(axes, middles * is_roomy, _names(run.model) * is_roomy)
    axes.tick_params(labelbottom=False)


def _draw_normal_form(axes: Axes, run: StreamRun, window: Window) -> None:
    stays: dict[int, Window] = {}
    for visit in run.visits:
        stays[visit.item] = stays.get(visit.item, (visit.start,))[0], visit.end
    items = sorted(stays, key=stays.__getitem__)
    replicas = _replicas([stays[item] for item in items], run.model.workers)
    replica_of = dict(zip(items, replicas, strict=True))
    lane_of = {visit: replica_of[visit.item] for visit in run.visits}
    _draw_visits(axes, "Normal form: each replica runs every stage", run, lane_of, window)
    _name_lanes(axes, [(run.model.workers - 1) / 2], [f"farm of {run.model.workers}"])
    label_x(axes, "Time since the stream began")


def _replicas(stays: Sequence[Window], width: int) -> list[int]:
    """Replicas have no identity, so each stay, in order of start, goes to the longest idle."""
    free_from, chosen = [0.0] * width, []
    for _, end in stays:
        chosen.append(free_from.index(min(free_from)))
        free_from[chosen[-1]] = end
    return chosen


def _draw_visits(
    axes: Axes, title: str, run: StreamRun, lane_of: dict[Visit, int], window: Window
) -> None:
    lanes = run.model.workers
    set_up_lanes(axes, title, lanes, window)
    _, stage, start, end = map(np.array, zip(*lane_of, strict=True))
    bars = Bars(np.array(list(lane_of.values())), start, end, stage)
    draw_bars(axes, bars, lanes, SERIES_COLOURS, window)
    for visit, lane in lane_of.items() if lanes <= _MOST_NUMBERED_LANES else ():
        right = min(visit.end, window[1])
        if right - visit.start >= _LEAST_NUMBERED_SHARE * window[1]:
            colour = "white" if visit.stage in _DARK_STAGES else "black"
            style: dict[str, Any] = {"color": colour, "ha": "center", "va": "center_baseline"}
            axes.text((visit.start + right) / 2, lane, str(visit.item + 1), size=9, **style)


def _rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 100 else f"{per_second:.3g}"


def _caption(timed: StreamComparison) -> str:
    model, runs = timed.pipeline.model, (timed.pipeline, timed.normal_form)
    pipeline, normal = (
        f"{milliseconds(run.service_time)} (textbook {milliseconds(run.model.service_time)})"
        for run in runs
    )
    return (
        f"{model.verdict}\nMeasured: a result every {pipeline}; normal form {normal}.\n"
        f"Both are real streams on {counted(model.workers, 'worker')}. "
        "Their stages sleep, so they do not compete for cores."
    )


def _legend_entries(model: StreamModel) -> list[tuple[Artist, str]]:
    stages = zip(SERIES_COLOURS, model.stages, strict=False)
    keys: list[tuple[Artist, str]] = [(Patch(color=c), short(each.name)) for c, each in stages]
    return [*keys, (Patch(**IDLE), "idle")]

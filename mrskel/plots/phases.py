"""Time by phase: a bar for each row of a sweep, as long as its median run."""

from collections import Counter

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

from mrskel.measure import Point, Sweep
from mrskel.measure.plan import Configuration
from mrskel.measure.summary import BETWEEN
from mrskel.measure.wording import describe
from mrskel.plots.figures import framed_figure
from mrskel.plots.style import INK, label_x, phase_colours, style_axes

_MOST_PARTS, _LONGEST_LABEL, _OTHERS = 9, 48, "other muscles"
_BAR_INCHES, _WIDTH_OF_A_CHARACTER = 0.3, 0.0088


def plot_phases(sweep: Sweep) -> Figure:
    """Draw where each row's time went. `Sweep.plot_phases` is the short way to call this.

    >>> import mrskel as ms
    >>> plot_phases(ms.sweep(ms.Map(range, abs, sum), 9)).axes[0].get_title("left")
    'Time by phase'
    """
    colours, rows = phase_colours(_names(sweep.rows)), sweep.plan.rows
    shared = {
        name: value
        for name, value in rows[0].items()
        if name != "workers" and all(row.get(name) == value for row in rows)
    }
    caption = "Wall time of the median run. Tasks that run at once share the moment equally."
    legend = [(Patch(color=colour), name) for name, colour in colours.items()]
    figure = framed_figure(
        caption + (f"\nEvery bar: {describe(shared)}." if shared else ""),
        legend,
        panel_height=max(1.2, _BAR_INCHES * len(rows)),
    )
    labels = [_label(row, shared, sweep.cores) for row in rows]
    figure.subplots_adjust(left=0.03 + _WIDTH_OF_A_CHARACTER * max(map(len, labels)), right=0.97)
    axes = figure.subplots()
    _draw_axes(axes, labels)
    _draw_bars(axes, sweep, colours)
    return figure


def _names(points: list[Point]) -> list[str]:
    """The parts in the order in which they come, with the least of too many put together."""
    totals, names = Counter[str](), list[str]()
    for point in points:
        totals.update(point.phases)
        place = 0
        for name in point.phases:
            if name not in names:
                names.insert(place, name)
            place = names.index(name) + 1
    if len(names) > _MOST_PARTS + 2:
        largest = dict(totals.most_common(_MOST_PARTS))
        names = [*(name for name in names if name in largest or name == BETWEEN), _OTHERS]
    return sorted(names, key=lambda name: name == BETWEEN)


def _label(row: Configuration, shared: Configuration, cores: int) -> str:
    text = describe({name: value for name, value in row.items() if name not in shared})
    mark = " (oversubscribed)" if row["workers"] > cores else ""
    if len(text) > _LONGEST_LABEL:  # The end tells the workers.
        text = f"{text[: _LONGEST_LABEL // 2]}…{text[-_LONGEST_LABEL // 2 :]}"
    return text + mark


def _draw_axes(axes: Axes, labels: list[str]) -> None:
    style_axes(axes, "Time by phase")
    axes.grid(False, axis="y")
    axes.grid(axis="x", color=INK, alpha=0.12)
    axes.set_axisbelow(True)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.xaxis.set_major_formatter(EngFormatter("s"))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    label_x(axes, "Time")


def _draw_bars(axes: Axes, sweep: Sweep, colours: dict[str, str]) -> None:
    for point in sweep.rows:
        others = sum(seconds for name, seconds in point.phases.items() if name not in colours)
        parts, spans, left = {_OTHERS: others, **point.phases}, [], 0.0
        for name in colours:
            spans.append((left, parts.get(name, 0.0)))
            left += spans[-1][1]
        lane = sweep.plan.rows.index(point.options)
        axes.broken_barh(spans, (lane - 0.35, 0.7), facecolors=list(colours.values()), gid="phases")
    axes.set_xlim(0, 1.02 * max((sum(row.phases.values()) for row in sweep.rows), default=0) or 1)

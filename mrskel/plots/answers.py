"""A look at what a program computed: top keys, a histogram, clusters, an image, or just text."""

import heapq
import math
import reprlib
import textwrap
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from mrskel.apps import Clustering, Fit, PrincipalComponents
from mrskel.mapreduce import Result
from mrskel.plots.figures import NotebookFigure
from mrskel.plots.style import FONT_SIZE, INK, SERIES_COLOURS, label_x, style_axes
from mrskel.tables import counted

_CHANNELS = {
    1: [("grey", INK, "-")],
    3: [("red", "#ee6677", "-"), ("green", "#228833", "--"), ("blue", "#4477aa", ":")],
}
_BARS, _DOTS, _PIXELS = 12, 4000, 500


def plot_answer(answer: Any, x: Any = None) -> Figure:
    """Draw a program's result in the way that suits it. Clusters and fits need the input, `x`.

    >>> plot_answer({"to": 2, "be": 2, "or": 1}).axes[0].get_title("left")
    'The largest values of 3 keys'
    """
    figure = NotebookFigure(figsize=(10, 3.9), facecolor="white")
    figure.set_layout_engine("none")
    figure.subplots_adjust(0.09, 0.14, 0.97, 0.91)
    _draw(figure.subplots(), answer, x)
    return figure


def _draw(axes: Axes, answer: Any, x: Any) -> None:
    if isinstance(answer, Clustering) and _is_table(x, rows=len(answer.labels)):
        _draw_clusters(axes, answer, np.asarray(x))
    elif isinstance(answer, Fit) and _is_table(x) and np.shape(x)[1] == 2:
        _draw_fit(axes, answer, np.asarray(x))
    elif isinstance(answer, PrincipalComponents):
        _draw_series(axes, answer.variances, "Variance along each component", "Component")
    elif _is_in_arrays(answer) or _has_only(answer, _is_drawable):
        _draw_largest(axes, answer)
    elif _has_only(answer, lambda value: isinstance(value, list)):
        _draw_lists(axes, answer)
    elif _is_table(answer) and _is_histogram(np.asarray(answer)):
        _draw_histogram(axes, np.asarray(answer))
    elif _is_table(answer):
        _draw_image(axes, np.asarray(answer))
    elif _is_numeric(answer) and answer.ndim == 1:
        _draw_series(axes, answer, f"{len(answer):,} values", "Position")
    else:
        _draw_text(axes, answer)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 0


def _is_table(value: Any, rows: int | None = None) -> bool:
    return _is_numeric(value) and value.ndim == 2 and rows in (None, len(value))


def _is_histogram(table: NDArray[Any]) -> bool:
    """Each channel counts every pixel once."""
    is_shaped = len(table) <= 4 and table.shape[1] in (2**8, 2**16) and table.dtype.kind in "iu"
    return is_shaped and len(set(table.sum(axis=1))) == 1


def _has_only(answer: Any, suits: Callable[[Any], bool]) -> bool:
    return isinstance(answer, Mapping) and len(answer) > 0 and all(map(suits, answer.values()))


def _is_drawable(value: Any) -> bool:
    is_real = isinstance(value, Real)
    return is_real and bool(abs(value) < 1e300)


def _is_in_arrays(answer: Any) -> bool:
    """Such a result can find its top keys without making an object of each pair."""
    if not isinstance(answer, Result) or not answer:
        return False
    values = answer.columns()[-1]
    is_number = isinstance(answer[next(iter(answer))], Real)
    return is_number and _is_numeric(values) and bool(np.isfinite(values).all())


def _draw_largest(axes: Axes, answer: Mapping[Any, Any]) -> None:
    if isinstance(answer, Result) and _is_in_arrays(answer):
        top = answer.top(_BARS)
    else:
        top = heapq.nlargest(_BARS, answer.items(), key=lambda pair: pair[1])
    style_axes(axes, f"The largest values of {counted(len(answer), 'key')}")
    _draw_bars(axes, [(key, value, _number(value)) for key, value in top])


def _draw_lists(axes: Axes, answer: Mapping[Any, list[Any]]) -> None:
    """The longest lists of an index are all alike, so take some of every length."""
    pairs = sorted(answer.items(), key=lambda pair: -len(pair[1]))
    shown = [pairs[rank] for rank in _sample(len(pairs), _BARS)]
    style_axes(axes, f"{len(shown)} of {len(pairs):,} lists, from the longest to the shortest")
    _draw_bars(axes, [(key, len(each), f"{len(each):,}: {_short(each)}") for key, each in shown])
    axes.margins(x=0.3)


def _draw_bars(axes: Axes, rows: list[tuple[Any, Any, str]]) -> None:
    keys, lengths, labels = zip(*rows, strict=True)
    axes.set_position((0.2, 0.03, 0.7, 0.88))
    bars = axes.barh(range(len(rows)), list(map(float, lengths)), color=SERIES_COLOURS[0])
    axes.bar_label(bars, labels, padding=4, color=INK, fontsize=FONT_SIZE, parse_math=False)
    axes.set_yticks(range(len(rows)), map(_short, keys), parse_math=False)
    axes.set(xticks=[], ylim=(max(len(rows), 5) - 0.4, -0.6))
    axes.spines["bottom"].set_visible(False)
    axes.grid(visible=False)


def _number(value: Any) -> str:
    return f"{int(value):,}" if value == int(value) and abs(value) < 1e15 else f"{float(value):.4g}"


def _short(key: Any) -> str:
    text = "".join(each if each.isprintable() else " " for each in str(key)[:21])
    return text if len(text) <= 20 else f"{text[:19]}…"


def _draw_histogram(axes: Axes, counts: NDArray[Any]) -> None:
    style_axes(axes, "Pixels at each level")
    colours = _CHANNELS[1 if len(counts) < 3 else 3]
    edges = np.linspace(0, counts.shape[1], 257)
    looks = [*colours, (f"channel {len(counts)}", "#999999", "-.")]
    for row, (name, colour, dash) in zip(counts, looks, strict=False):
        binned = row.reshape(256, -1).sum(axis=1)
        axes.stairs(binned, edges, label=name, color=colour, linestyle=dash, linewidth=2)
    axes.legend(frameon=False, labelcolor=INK, fontsize=FONT_SIZE)
    axes.yaxis.set_major_formatter(EngFormatter())
    label_x(axes, "Level" if counts.shape[1] == 256 else "Level, in bins of 256")


def _draw_clusters(axes: Axes, found: Clustering, points: NDArray[Any]) -> None:
    rounds = counted(found.iterations, "round")
    style_axes(axes, f"{len(found.centers)} clusters and their centres after {rounds}")
    rows = _sample(len(points))
    colours = np.take(SERIES_COLOURS, found.labels[rows], mode="wrap")
    axes.scatter(*_in_a_plane(points[rows]), s=9, c=colours, linewidths=0, rasterized=True)
    axes.scatter(*_in_a_plane(found.centers), s=70, marker="X", color=INK, linewidths=0)
    label_x(axes, f"Column 1 ({len(rows):,} of {len(points):,} points shown)")
    axes.set_ylabel("Column 2" * (points.shape[1] > 1), color=INK, fontsize=FONT_SIZE)


def _in_a_plane(points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    return points[:, 0], points[:, 1] if points.shape[1] > 1 else np.zeros(len(points))


def _draw_fit(axes: Axes, fit: Fit, table: NDArray[Any]) -> None:
    slope = np.asarray(fit.slope).item()
    style_axes(axes, f"y = {slope:.4g} x {fit.intercept:+.4g}, with r² = {fit.r_squared:.3f}")
    x, y = table[_sample(len(table))].T
    axes.scatter(x, y, s=9, color=SERIES_COLOURS[0], linewidths=0, rasterized=True)
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, slope * ends + fit.intercept, color=INK, linewidth=2)
    label_x(axes, f"x ({len(x):,} of {len(table):,} samples shown)")


def _draw_image(axes: Axes, table: NDArray[Any]) -> None:
    height, width = table.shape
    step = math.ceil(max(height, width) / _PIXELS)
    thinned = f" (one row and column in {step} shown)" * (step > 1)
    style_axes(axes, f"{height:,} × {width:,} values{thinned}")
    shown = table[::step, ::step].astype(float)
    aspect: Any = "equal" if 0.2 < height / width < 5 else "auto"
    is_skewed = shown.min() > 0 and shown.max() > 50 * np.median(shown)  # as escape counts are
    look: dict[str, Any] = {"cmap": "cividis", "norm": "log" if is_skewed else "linear"}
    image = axes.imshow(shown, extent=(0, width, height, 0), aspect=aspect, **look)
    axes.set_anchor("W")
    axes.grid(visible=False)
    scale = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 0.9)))
    scale.ax.tick_params(which="both", colors=INK, labelsize=FONT_SIZE)
    scale.ax.spines[:].set_visible(False)
    axes.figure.subplots_adjust(right=0.86)


def _draw_series(axes: Axes, values: NDArray[Any], title: str, along: str) -> None:
    style_axes(axes, title)
    rows = _sample(len(values))
    axes.plot(rows, values[rows], color=SERIES_COLOURS[0], marker="o" if len(rows) <= 64 else "")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter())
    label_x(axes, along if len(rows) == len(values) else f"{along} ({len(rows):,} shown)")


def _sample(count: int, most: int = _DOTS) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _draw_text(axes: Axes, answer: Any) -> None:
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = brief.maxlong = 600
    brief.maxlist = brief.maxtuple = brief.maxdict = brief.maxset = 30
    is_huge = isinstance(answer, int) and answer.bit_length() > 2000
    text = f"An integer of {answer.bit_length():,} bits" if is_huge else brief.repr(answer)
    lines = textwrap.wrap(text, 90, max_lines=12, placeholder=" …")
    size = 3 * FONT_SIZE if len(text) < 25 else FONT_SIZE
    style_axes(axes, "The answer")
    axes.set_axis_off()
    look: dict[str, Any] = {"color": INK, "family": "monospace", "parse_math": False}
    axes.text(0, 0.95, "\n".join(lines), va="top", fontsize=size, **look)

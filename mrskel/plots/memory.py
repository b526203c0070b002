"""One run's memory over time: the spaces stacked under the limit, and a lane for each pause."""

import math
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from mrskel.measure import MemoryUse
from mrskel.measure.memory_use import PAUSE_KINDS
from mrskel.measure.wording import size_text
from mrskel.plots.figures import framed_figure
from mrskel.plots.style import (
    INK,
    SPACE_COLOURS,
    label_x,
    scale_from_zero,
    seconds_text,
    style_axes,
)
from mrskel.runtime import Trace
from mrskel.runtime.memory_record import thinned

_LIMIT: dict[str, Any] = {"color": "#ee3355", "linewidth": 2}
_PAUSE: dict[str, Any] = {"color": INK, "linewidth": 0.4}  # The edge keeps a short pause visible.
_COLUMNS = 600  # About one for each pixel. More would only keep the browser busy.
_MOST_HEADROOM = 8  # A limit further above the peak would squash the spaces into a line.


def plot_memory(run: Trace | MemoryUse, name: str = "") -> Figure:
    """Draw a run's intermediate data. `Trace.plot_memory` is the short way to call this.

    >>> import mrskel as ms
    >>> figure = plot_memory(ms.apps.word_count().trace("to be or not to be"))
    >>> figure.axes[0].get_title("left")
    'Intermediate data'
    """
    use = MemoryUse.of(run) if isinstance(run, Trace) else run
    limit = use.heap if use.heap and use.heap <= _MOST_HEADROOM * use.peak_bytes else None
    figure = framed_figure(_caption(use, name), _legend_entries(use, limit), panel_height=3.0)
    figure.subplots_adjust(left=0.11, right=0.97, hspace=0.08)
    spaces, pauses = figure.subplots(2, 1, sharex=True, height_ratios=[3, 1])
    _draw_spaces(spaces, use, limit)
    _draw_pauses(pauses, use)
    return figure


def _draw_spaces(axes: Axes, use: MemoryUse, limit: float | None) -> None:
    style_axes(axes, "Intermediate data")
    samples = thinned(use.samples, _COLUMNS)
    times = [sample.time for sample in samples]
    layers = [[getattr(sample, space) for sample in samples] for space in SPACE_COLOURS]
    axes.stackplot(times, layers, colors=list(SPACE_COLOURS.values()), step="post", linewidth=0)
    if limit:
        axes.axhline(limit, **_LIMIT, gid="heap-limit")
    scale_from_zero(axes, limit or use.peak_bytes or 1000, "B")
    axes.tick_params(bottom=False)


def _draw_pauses(axes: Axes, use: MemoryUse) -> None:
    style_axes(axes, "")
    for lane, kind in enumerate(PAUSE_KINDS):
        axes.broken_barh(use.pauses(kind), (lane - 0.3, 0.6), **_PAUSE, gid=f"pauses-{kind}")
    axes.set_yticks(
        range(len(PAUSE_KINDS)), [f"{kind} × {use.count(kind):,}" for kind in PAUSE_KINDS]
    )
    axes.set_ylim(len(PAUSE_KINDS) - 0.4, -0.6)
    axes.set_xlim(0, use.seconds or None)
    axes.xaxis.set_major_formatter(EngFormatter("s"))
    label_x(axes, "Time since the run began")


def _caption(use: MemoryUse, name: str) -> str:
    run = f"{name}\n{seconds_text(use.seconds)} in all".lstrip()
    if use.heap is None:
        return f"{run}. It has no compiled MapReduce, and so no heap."
    of_limit = f" of {size_text(use.heap)}" if use.heap < math.inf else ""
    peak = f"Peak {size_text(use.peak_bytes)}{of_limit}"
    if not use.collections:
        return f"{run}. {peak}; nothing had to be collected."
    spilled = size_text(use.spilled_bytes) if use.spilled_bytes else "nothing"
    return f"{run}, {use.paused_share:.0%} collecting. {peak}; {spilled} spilled to disk."


def _legend_entries(use: MemoryUse, limit: float | None) -> list[tuple[Artist, str]]:
    entries: list[tuple[Artist, str]] = [
        (Patch(color=colour), f"{space} space") for space, colour in SPACE_COLOURS.items()
    ]
    if limit:
        entries.append((Line2D([], [], **_LIMIT), "heap limit"))
    if use.collections:
        entries.append((Patch(**_PAUSE), "pause"))
    return entries

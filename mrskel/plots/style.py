"""One look for every plot: a store's colour, a variant's marker, and axes with units."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from mrskel.measure.wording import option_text

# Text and axes. In a widget this colour is swapped for the theme's, so use it for nothing else.
INK = "#212122"
FONT_SIZE = 11

# Okabe and Ito's palette for colour-blind readers. Grey stands in for its yellow, lost on white.
STORE_COLOURS = {
    "auto": INK,
    "serial": "#8f8f8f",
    "concurrent": "#cc79a7",
    "cached": "#e69f00",
    "phoenix": "#d55e00",
    "hash": "#0072b2",
    "partitioned": "#56b4e9",
    "dense": "#009e73",
}
_SPARE_COLOURS = ("#aa4499", "#999933", "#8877dd", "#44aa99")

# For curves that name no store. Any other back end is a Dask cluster.
_BACKEND_COLOURS = {"threads": INK, "sequential": "#999933", "processes": "#aa4499"}
_CLUSTER_COLOUR = "#44aa99"

# From the bottom of a stack to its top. Paul Tol's colours, so that no space looks like a store.
SPACE_COLOURS = {"old": "#7766cc", "young": "#44aa99", "working": "#ddcc77"}

# Paul Tol's colours again. Neighbours in a run differ in lightness as well as in hue.
PHASE_COLOURS: dict[str, str] = {
    "map": "#4477aa",
    "store": "#ccbb44",
    "flush": "#aa3377",
    "bypass": "#997700",
    "join": "#ee6677",
    "partition": "#66ccee",
    "reduce": "#228833",
    "collecting": "#994455",
    "compiling": "#777777",
    "between tasks": "#bbbbbb",
}
_MUSCLE_COLOURS = (
    *("#77aadd", "#ee8866", "#44bb99", "#eedd88", "#aa4499"),
    *("#99ddff", "#cc3311", "#ffaabb", "#6655bb", "#117733", "#004488"),
)

# For anything else that is told apart by colour, such as clusters or a stream's stages.
SERIES_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#bbbbbb")

IDEAL: dict[str, Any] = {"color": INK, "alpha": 0.6, "linestyle": ":"}

# Dashes are kept for predictions. Each marker comes filled, and then half filled in two ways.
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")
_FILLS = ("full", "left", "top")


def store_colour(name: str) -> str:
    """The colour of a store in every plot. A user's own store gets one from its name.

    >>> store_colour("hash")
    '#0072b2'
    """
    spare = _SPARE_COLOURS[_number(name) % len(_SPARE_COLOURS)]
    return STORE_COLOURS.get(name, spare)


def setting_colour(options: Mapping[str, Any]) -> str:
    """The colour of the store that these options name, or else of their back end."""
    if (store := option_text(options.get("store", "auto"))) != "auto":
        return store_colour(store)
    return _BACKEND_COLOURS.get(option_text(options.get("backend", "threads")), _CLUSTER_COLOUR)


def phase_colour(name: str) -> str:
    """The colour of a phase in every plot. Any other name, such as a muscle's, gets one too.

    >>> phase_colour("map")
    '#4477aa'
    """
    return PHASE_COLOURS.get(name) or _MUSCLE_COLOURS[_number(name) % len(_MUSCLE_COLOURS)]


def phase_colours(names: Iterable[str]) -> dict[str, str]:
    """`phase_colour` for the names of one plot, but muscles share no colour while any is free.

    >>> len(set(phase_colours("abcdefgh").values()))
    8
    """
    colours: dict[str, str] = {}
    for name in dict.fromkeys(names):
        choices = (phase_colour(name), *_MUSCLE_COLOURS)
        free = (colour for colour in choices if colour not in colours.values())
        colours[name] = next(free, choices[0])
    return colours


def _number(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def variant_style(number: int) -> dict[str, Any]:
    """The marker that tells apart curves of one colour, such as bucket sizes.

    >>> variant_style(1)
    {'marker': 's', 'fillstyle': 'full'}
    """
    fill, marker = divmod(number, len(_MARKERS))
    return {"marker": _MARKERS[marker], "fillstyle": _FILLS[fill % len(_FILLS)]}


def style_axes(axes: Axes, title: str) -> None:
    """Give a panel its title, a faint grid, and only colours that follow the theme."""
    axes.set_title(title, loc="left", color=INK, fontsize=FONT_SIZE + 1, fontweight="bold")
    axes.set_facecolor("none")
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(INK)
    axes.tick_params(colors=INK, labelsize=FONT_SIZE)
    axes.grid(axis="y", color=INK, alpha=0.12)


def scale_to(axes: Axes, values: Sequence[float], unit: str) -> None:
    """Fit the y axis to `values`: from zero, or by powers of ten if they lie far apart."""
    positive = [value for value in values if value > 0]
    if not positive:
        axes.set_yticks([])
        return
    low, high = min(positive), max(positive)
    if high <= 20 * low:
        scale_from_zero(axes, high, unit)
        return
    axes.set_yscale("log")
    axes.set_ylim(min(10 ** math.floor(math.log10(low)), low / 1.3), 2 * high)
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(EngFormatter(unit))


def scale_from_zero(axes: Axes, high: float, unit: str) -> None:
    """Let the y axis run from zero to a little above `high`."""
    axes.set_ylim(0, 1.1 * high)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(EngFormatter(unit))


def scale_speedups(axes: Axes, low: float, high: float) -> None:
    """A logarithmic y axis, on which a slow store's points stay apart from zero."""
    axes.set_yscale("log")
    axes.set_ylim(low / 1.25, high * 1.25)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter("{x:g}×")


def label_x(axes: Axes, label: str) -> None:
    axes.set_xlabel(label, color=INK, fontsize=FONT_SIZE)


def seconds_text(seconds: float) -> str:
    """A time, for a caption.

    >>> seconds_text(0.01234)
    '12.3 ms'
    """
    return EngFormatter("s", places=1)(seconds)

"""The frame around a plot's panels, and how it reaches a notebook: as an image, or as SVG."""

import html
import io
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text

from mrskel.plots.style import FONT_SIZE, INK

PIXELS_PER_INCH = 90

# Sizes are in inches, and fixed: automatic layout is too slow for a live plot, and jumps about.
_WIDTH, _LINE_HEIGHT = 10.0, 0.24
_CHARACTERS_PER_LINE = 95
_CHARACTERS_PER_LEGEND_KEY = 7


class NotebookFigure(Figure):
    """A Figure that a notebook shows as an ordinary image, though pyplot was never imported."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return to_png(self), {"width": round(PIXELS_PER_INCH * self.get_figwidth())}


def framed_figure(
    caption: str, legend: Sequence[tuple[Artist, str]], panel_height: float = 2.4
) -> Figure:
    """An empty figure with room for a row of panels, a caption above and a legend below.

    >>> framed_figure("Nothing yet", [(Figure().patch, "a key")]).axes
    []
    """
    lines = [
        line for part in caption.splitlines() for line in textwrap.wrap(part, _CHARACTERS_PER_LINE)
    ]
    columns = _columns_that_fit([label for _, label in legend])
    above = 0.45 + _LINE_HEIGHT * len(lines)
    below = 0.7 + _LINE_HEIGHT * max(1, math.ceil(len(legend) / columns))
    height = above + panel_height + below
    figure = NotebookFigure(figsize=(_WIDTH, height), facecolor="white")
    figure.set_layout_engine("none")
    figure.subplots_adjust(0.07, below / height, 0.99, 1 - above / height, wspace=0.36)
    caption_text = figure.text(0.01, 1 - 0.06 / height, "\n".join(lines), va="top")
    for text in caption_text, *_add_legend(figure, legend, columns):
        # Without parse_math=False, a user's name with two dollar signs would become a formula.
        text.set(color=INK, fontsize=FONT_SIZE, parse_math=False)
    return figure


def _columns_that_fit(labels: Sequence[str]) -> int:
    widths = [len(label) + _CHARACTERS_PER_LEGEND_KEY for label in labels]
    for columns in range(len(labels), 1, -1):
        if sum(map(max, np.array_split(widths, columns))) <= _CHARACTERS_PER_LINE:
            return columns
    return 1


def _add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]], columns: int) -> list[Text]:
    keys = [key for key, _ in entries]
    labels = [textwrap.shorten(label, _CHARACTERS_PER_LINE - 15) for _, label in entries]
    legend = figure.legend(
        keys, labels, loc="lower center", ncols=columns, frameon=False, handlelength=2.8
    )
    return legend.get_texts()


def to_png(figure: Figure, **saving: Any) -> bytes:
    """On white, and with twice the pixels that are shown, to stay sharp on a dense screen."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=2 * PIXELS_PER_INCH, facecolor="white", **saving)
    return image.getvalue()


def to_svg(figure: Figure, description: str) -> str:
    """The figure as inline SVG that fits its container and takes the page's text colour.

    >>> to_svg(Figure(), "An empty plot")
    '<svg role="img" aria-label="An empty plot" ...</svg>...'
    """
    document = io.StringIO()
    figure.savefig(document, format="svg", transparent=True)
    svg = document.getvalue()
    # Inside a page, matplotlib's style sheet would apply to every other drawing too.
    svg = re.sub(r"<(style|metadata)\b.*?</\1>", "", svg, flags=re.DOTALL)
    style = "display: block; max-width: 100%; height: auto; stroke-linejoin: round"
    opening = f'<svg role="img" aria-label="{html.escape(description)}" style="{style}"'
    return opening + svg.partition("<svg")[2].replace(INK, "currentColor")

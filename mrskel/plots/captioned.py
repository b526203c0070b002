"""A figure as a picture that can stand alone on a slide."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from mrskel.plots.figures import to_png
from mrskel.plots.style import FONT_SIZE, INK


def captioned_png(figure: Figure, title: str, remarks: Sequence[str]) -> bytes:
    """The figure on white, with `title` added above it and `remarks` below.

    >>> captioned_png(Figure(), "Nothing", ["at all"])[1:4]
    b'PNG'
    """
    look: dict[str, Any] = {"color": INK, "parse_math": False}
    heading = textwrap.fill(title, 80)
    figure.text(0.01, 1.01, heading, va="bottom", weight="bold", size=FONT_SIZE + 2, **look)
    below = "\n".join(textwrap.fill(each, 110) for each in remarks)
    figure.text(0.01, -0.01, below, va="top", size=FONT_SIZE, **look)
    return to_png(figure, bbox_inches="tight")

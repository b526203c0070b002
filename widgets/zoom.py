"""Controls that choose which part of a time axis is in view."""

from collections.abc import Callable

import ipywidgets as w

from mrskel.widgets.parts import button, labelled

_NARROWEST = 2.0**-20


class Zoom:
    """A slider with two handles, and buttons that move them. `shares` are of the whole axis.

    >>> zoom = Zoom(on_change=lambda: None)
    >>> zoom.scale(0.5)
    >>> zoom.shift(1)
    >>> zoom.shares
    (0.5, 1.0)
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.slider = w.FloatRangeSlider(
            value=(0, 1), min=0, max=1, step=_NARROWEST / 4, readout=False, continuous_update=False
        )
        self.slider.layout = {"flex": "1", "min_width": "120px", "padding": "0 12px 0 0"}
        self.slider.observe(lambda _: on_change(), "value")
        moves = (
            ("In", "search-plus", lambda: self.scale(0.5)),
            ("Out", "search-minus", lambda: self.scale(2)),
            ("Earlier", "arrow-left", lambda: self.shift(-0.5)),
            ("Later", "arrow-right", lambda: self.shift(0.5)),
            ("All", "arrows-h", lambda: self.scale(1 / _NARROWEST)),
        )
        buttons = w.HBox([button(*move, least="0") for move in moves])
        self.view = labelled("Zoom", buttons, self.slider)

    @property
    def shares(self) -> tuple[float, float]:
        """The ends of the view. They differ even if the handles are on top of each other."""
        low, high = self.slider.value
        return _fitted((low + high) / 2, high - low)

    def scale(self, factor: float) -> None:
        low, high = self.shares
        self.slider.value = _fitted((low + high) / 2, factor * (high - low))

    def shift(self, widths: float) -> None:
        low, high = self.shares
        self.slider.value = _fitted((low + high) / 2 + widths * (high - low), high - low)


def _fitted(middle: float, width: float) -> tuple[float, float]:
    width = min(max(width, _NARROWEST), 1.0)
    low = min(max(middle - width / 2, 0.0), 1 - width)
    return low, low + width

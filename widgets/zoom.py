"""Controls that choose which part of a time axis is in view."""

from collections.abc import Callable

import ipywidgets as w

from mrskel.widgets.parts import labelled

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
        buttons = (
            _button("In", "search-plus", lambda: self.scale(0.5)),
            _button("Out", "search-minus", lambda: self.scale(2)),
            _button("Earlier", "arrow-left", lambda: self.shift(-0.5)),
            _button("Later", "arrow-right", lambda: self.shift(0.5)),
            _button("All", "arrows-h", lambda: self.scale(1 / _NARROWEST)),
        )
        self.view = labelled("Zoom", w.HBox(buttons), self.slider)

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


def _button(label: str, icon: str, action: Callable[[], None]) -> w.Button:
    made = w.Button(description=label, icon=icon, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made

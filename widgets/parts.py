"""Small pieces that any widget can use. Whatever text they are given is shown as text."""

import html
import traceback
from collections.abc import Callable, Container, Iterable
from typing import Any

import ipywidgets as w

from mrskel.tables import NO_FORMULAS


def as_html(text: str, style: str = "") -> str:
    """A paragraph that keeps its line breaks and wraps at the widget's edge.

    >>> as_html("<b>")
    '<div class="..." style="...">&lt;b&gt;</div>'
    """
    wrapping = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4; padding: 4px 0"
    return f'<div class="{NO_FORMULAS}" style="{wrapping}; {style}">{html.escape(text)}</div>'


def note(text: str) -> str:
    """A quiet remark beside a control, or nothing at all if there is no text."""
    return as_html(text, "opacity: 0.75") if text else ""


def error_report(error: BaseException) -> str:
    """An exception's message and notes, without the traceback."""
    words = "".join(traceback.format_exception_only(error)).strip()
    bar = "border-left: 4px solid var(--jp-error-color1, red); padding-left: 8px"
    return as_html(words, f"{bar}; font-family: var(--jp-code-font-family, monospace)")


def button(
    label: str, icon: str, action: Callable[[], object], least: str = "100px", **look: Any
) -> w.Button:
    """As wide as its label needs, and no narrower than `least`."""
    layout = {"width": "auto", "min_width": least}
    made = w.Button(description=label, icon=icon, layout=layout, **look)
    made.on_click(lambda _: action())
    return made


def labelled(label: str, *controls: w.Widget) -> w.HBox:
    """A row of a form. Its controls wrap when the notebook is narrow."""
    heading = w.Label(label, layout={"flex": "0 0 90px"}, style={"font_weight": "bold"})
    return w.HBox([heading, wrapping_row(*controls)])


def wrapping_row(*controls: w.Widget) -> w.HBox:
    """Controls side by side, for as long as they fit."""
    layout = {"flex_flow": "row wrap", "align_items": "center", "flex": "1", "grid_gap": "0 12px"}
    return w.HBox(controls, layout=layout)


class Ticks:
    """A check box for each value. `chosen` leaves out those that are disabled.

    >>> Ticks([1, 2, 3], ticked=[2], on_change=print).chosen
    [2]
    """

    def __init__(
        self, values: Iterable[Any], ticked: Container[Any], on_change: Callable[[Any], None]
    ) -> None:
        self.boxes = {
            value: w.Checkbox(
                value in ticked, description=str(value), indent=False, layout={"width": "auto"}
            )
            for value in values
        }
        for box in self.boxes.values():
            box.add_class("mrskel-tick").observe(on_change, "value")

    @property
    def chosen(self) -> list[Any]:
        """The values that are ticked and apply."""
        return [value for value, box in self.boxes.items() if box.value and not box.disabled]


def show_if(widget: w.Widget, is_shown: bool) -> None:
    """A hidden widget takes no room."""
    widget.layout.display = None if is_shown else "none"

"""A sweep's plot inside a widget, with a switch between the two kinds of speedup."""

import ipywidgets as w

from mrskel.measure import Measure, Sweep
from mrskel.plots import to_svg

_MEASURES: dict[str, Measure] = {"Speedup": "speedup", "Self-speedup": "self_speedup"}


class LivePlot:
    """`picture` shows the sweep last passed to `show`, in the way that `switch` says."""

    def __init__(self) -> None:
        self.picture = w.HTML()
        self.switch = w.ToggleButtons(
            options=list(_MEASURES.items()),
            tooltips=["Against one baseline for all", "Against each setting on one worker"],
            style={"button_width": "110px"},
        )
        self.switch.observe(self._refresh, "value")
        self._drawings: dict[Measure, str] = {}

    def show(self, sweep: Sweep) -> None:
        """Draw both kinds now: to draw when the switch is pressed would disturb a measurement."""
        self._drawings = {
            measure: to_svg(sweep.plot(measure), f"{name}, time and memory against workers")
            for name, measure in _MEASURES.items()
        }
        self._refresh()

    def _refresh(self, _change: object = None) -> None:
        self.picture.value = self._drawings.get(self.switch.value, "")

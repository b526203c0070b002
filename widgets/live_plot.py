"""A sweep's plots inside a widget, and the switches that choose among them."""

from itertools import product

import ipywidgets as w

from mrskel.measure import Measure, Sweep
from mrskel.measure.plan import describe
from mrskel.plots import to_svg
from mrskel.widgets.parts import note, wrapping_row

_VIEWS = {"Against cores": "workers", "Against heap size": "heap", "Memory over time": "memory"}
_MEASURES: dict[str, Measure] = {"Speedup": "speedup", "Self-speedup": "self_speedup"}
_NO_HEAP_SIZES = "This sweep has no heap sizes. Tick some, then press Run."


class LivePlot:
    """`picture` shows the sweep last passed to `show`, in the way that the `switches` say."""

    def __init__(self) -> None:
        self.picture = w.HTML()
        self.view = w.ToggleButtons(options=list(_VIEWS.items()), style={"button_width": "140px"})
        self.measure = w.ToggleButtons(
            options=list(_MEASURES.items()),
            tooltips=["Against one baseline for all", "Against each setting on one worker"],
            style={"button_width": "110px"},
        )
        self.point = w.Dropdown(layout={"flex": "1", "min_width": "200px"})
        self.switches = wrapping_row(self.view, self.measure, self.point)
        self._speedups: dict[tuple[str, Measure], str] = {}
        self._memories: dict[str, str] = {}
        for switch in self.switches.children:
            switch.observe(self._refresh, "value")
        self._refresh()

    def show(self, sweep: Sweep) -> None:
        """Draw every view now: to draw when a switch is pressed would disturb a measurement."""
        self._speedups = {
            (against, measure): _speedup_picture(sweep, name, against)
            for against, (name, measure) in product(("workers", "heap"), _MEASURES.items())
        }
        self._offer_points(sweep)
        self._refresh()

    def _offer_points(self, sweep: Sweep) -> None:
        """Follow the newest point, unless the user has picked an earlier one."""
        picked, is_following = self.point.value, self.point.index == len(self._memories) - 1
        points = {describe(point.options): point for point in sweep.points}
        self._memories = {
            name: self._memories.get(name) or to_svg(point.plot_memory(), f"Memory of {name}")
            for name, point in points.items()
        }
        with self.picture.hold_sync():  # New options select the first, which must not flash by.
            self.point.options = names = list(points)
            if names:
                self.point.value = names[-1] if is_following or picked not in names else picked

    def _refresh(self, _change: object = None) -> None:
        is_memory = self.view.value == "memory"
        self.measure.layout.display = "none" if is_memory else None
        self.point.layout.display = None if is_memory else "none"
        if is_memory:
            self.picture.value = self._memories.get(self.point.value, note("No run to show yet."))
        else:
            self.picture.value = self._speedups.get((self.view.value, self.measure.value), "")


def _speedup_picture(sweep: Sweep, name: str, against: str) -> str:
    if not sweep.plan.values(against):
        return note(_NO_HEAP_SIZES)
    return to_svg(sweep.plot(_MEASURES[name], against), f"{name} against {against}")

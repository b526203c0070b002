"""The Explorer's form. `Choices` knows what applies; this shows it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets as w

from mrskel.measure import SweepPlan
from mrskel.runtime import usable_cores
from mrskel.widgets.catalogue import Application
from mrskel.widgets.choices import OFFERS, USUAL_HEAPS, Choices, buckets_meaning
from mrskel.widgets.data_sets import is_own_file
from mrskel.widgets.input_form import InputForm
from mrskel.widgets.parts import Ticks, labelled, note

_ROWS = {
    "store": ("Stores", "How pairs are grouped by key. Each store has one colour."),
    "buckets": ("Buckets", "With none ticked, each store picks its own."),
    "key_pool": ("Key pool", "On: each key is kept once, and a pair holds its number."),
    "heap": ("Heap", "Memory for the pairs. Each size is compared with no limit at all."),
    "young": ("Young", "The share of the heap in which pairs are born."),
    "collector": ("Collector", "Copying needs a reserve; compacting works in place."),
    "backend": ("Back end", "Plain Python holds the GIL, and so overlaps only on processes."),
}
_WORDING: dict[str, Callable[[Any], str]] = {
    "key_pool": lambda is_on: "on" if is_on else "off",
    "young": "{:.0%}".format,
}


class Controls:
    """The application, its input, and the options to sweep. `view` is the form itself."""

    def __init__(self, applications: Sequence[Application], start: Choices) -> None:
        self._start = start
        self.input = InputForm(applications, start, self._explain)
        self.application, self.grain = self.input.application, self.input.grain
        self.ticks = {name: self._ticks(name) for name in _ROWS}
        self.stores, self.buckets, self.key_pool, self.heaps, *others = self.ticks.values()
        self.young, self.collectors, self.backends = others
        most = max(2 * usable_cores(), start.workers)
        self.workers = w.IntSlider(start.workers, min=1, max=most, layout={"width": "190px"})
        self.workers.tooltip = "Measures from 1 worker to this many"
        self.workers.observe(self._explain, "value")
        self.input.data_set.observe(self._follow_data_set, "value")
        self._is_on_file = is_own_file(start.data_set)
        self._other_heaps: Sequence[Any] = USUAL_HEAPS if self._is_on_file else ()
        self.reasons = w.HTML()
        self.view = self._lay_out()
        self._explain()

    @property
    def chosen(self) -> Application:
        """The application, at the grain that is picked."""
        application: Application = self.grain.value
        return application

    def choices(self) -> Choices:
        """The form as it is now."""
        ticked: dict[str, Any] = {
            name: [value for value, box in ticks.boxes.items() if box.value]
            for name, ticks in self.ticks.items()
        }
        return replace(self._start, **self.input.values(), **ticked, workers=self.workers.value)

    def plan(self) -> SweepPlan:
        """The sweep that the form describes."""
        return self.choices().plan()

    def _ticks(self, name: str) -> Ticks:
        ticked = getattr(self._start, name)
        ticks = Ticks(dict.fromkeys([*OFFERS[name], *ticked]), ticked, self._explain)
        for value, box in ticks.boxes.items():
            box.description = _WORDING.get(name, str)(value)
        return ticks

    def _follow_data_set(self, _change: object) -> None:
        """The user's file has heap ticks of its own, apart from those of the other data sets."""
        if is_own_file(self.input.data_set.value) != self._is_on_file:
            self._is_on_file = not self._is_on_file
            wanted, self._other_heaps = self._other_heaps, self.choices().heap
            for size, box in self.heaps.boxes.items():
                box.value = size in wanted

    def _lay_out(self) -> w.VBox:
        stores, *others = (
            labelled(label, *self.ticks[name].boxes.values()) for name, (label, _) in _ROWS.items()
        )
        columns = w.Box(others).add_class("mrskel-columns")
        return w.VBox([*self.input.rows, stores, columns, self.reasons])

    def _explain(self, _change: object = None) -> None:
        choices = self.choices()
        reasons = choices.reasons()
        unfit = [] if "store" in reasons else choices.unfit_stores()
        promise = f"{', '.join(unfit)} needs keys=range(n)."
        for name, ticks in self.ticks.items():
            for value, box in ticks.boxes.items():
                reason = promise if name == "store" and value in unfit else reasons.get(name)
                box.disabled, box.tooltip = bool(reason), reason or _help(name, choices)
        remarks = [promise] * bool(unfit) + [*dict.fromkeys(reasons.values())]
        if choices.workers > (cores := usable_cores()):
            remarks.append(f"Above {cores}, workers must share cores.")
        self.reasons.value = note(" ".join(remarks))


def _help(name: str, choices: Choices) -> str:
    stores = filter(buckets_meaning, choices.store) if name == "buckets" else ()
    meanings = [f"For {store}: the {buckets_meaning(store)}." for store in stores]
    return "\n".join([*meanings, _ROWS[name][1]])

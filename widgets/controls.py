"""The Explorer's form: what can be picked, what does not apply and why, and the plan it gives."""

import math
from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from mrskel.measure import SweepPlan, combinations
from mrskel.measure.plan import Configuration
from mrskel.runtime import usable_cores
from mrskel.runtime.options import COLLECTORS
from mrskel.stores import STORES
from mrskel.widgets.catalogue import Application
from mrskel.widgets.parts import STYLE_SHEET, Ticks, labelled, note

_BUCKET_SIZES = (16, 256, 4096, 65536)
_HEAP_SIZES = ("4 MB", "8 MB", "16 MB", "32 MB", "64 MB")


class Controls:
    """The application, and the options to sweep. `view` is the form itself."""

    def __init__(self, applications: Sequence[Application]) -> None:
        cores = usable_cores()
        self._applications = tuple(applications)
        names = dict.fromkeys(each.name for each in applications)
        self.application = w.Dropdown(options=list(names), layout={"width": "180px"})
        self.grain = w.Dropdown(layout={"width": "130px"})
        self._offer_grains()
        self.stores = Ticks(["auto", *STORES], ["auto", "phoenix"], self._explain)
        self.buckets = Ticks(_BUCKET_SIZES, [16, 4096], self._explain)
        self.key_pool = Ticks(["off", "on"], ["off"], self._explain)
        self.heaps = Ticks(_HEAP_SIZES, ["4 MB", "16 MB"], self._explain)
        self.collectors = Ticks(COLLECTORS, COLLECTORS[:1], self._explain)
        self.workers = w.IntSlider(cores, min=1, max=2 * cores, layout={"width": "240px"})
        self._input_note, self._worker_note = w.HTML(), w.HTML()
        self.view = self._lay_out()
        self.application.observe(self._offer_grains, "value")
        self.grain.observe(self._explain, "value")
        self.workers.observe(self._explain, "value")
        self._explain()

    @property
    def chosen(self) -> Application:
        """The application, at the grain that is picked."""
        application: Application = self.grain.value
        return application

    def plan(self) -> SweepPlan:
        """The sweep that the form describes."""
        return SweepPlan.of(row for store in self.stores.chosen for row in self._rows_for(store))

    def _rows_for(self, store: str) -> list[Configuration]:
        setting, most = self._options_for(store), self.workers.value
        if not self.heaps.chosen:
            return combinations(**setting, workers=range(1, most + 1))
        # Just what the views draw: cores with no heap limit, and heap sizes on the most cores.
        return [
            *combinations(**setting, heap=math.inf, workers=range(1, most + 1)),
            *combinations(**setting, heap=self.heaps.chosen, workers=most),
        ]

    def _options_for(self, store: str) -> dict[str, Any]:
        """Options that stay at their default are left out, which keeps the legend short."""
        options: dict[str, Any] = {"store": store}
        if _buckets_meaning(store) and self.buckets.chosen:
            options["buckets"] = self.buckets.chosen
        if _can_pool(store) and "on" in self.key_pool.chosen:
            options["key_pool"] = [each == "on" for each in self.key_pool.chosen]
        if "compacting" in self.collectors.chosen:
            options["collector"] = self.collectors.chosen
        return options

    def _offer_grains(self, _change: object = None) -> None:
        grains = [each for each in self._applications if each.name == self.application.value]
        self.grain.options = [(f"grain: {each.grain}", each) for each in grains]
        self.grain.value = grains[0]
        self.grain.layout.display = None if len(grains) > 1 else "none"

    def _lay_out(self) -> w.VBox:
        return w.VBox(
            [
                w.HTML(STYLE_SHEET, layout={"display": "none"}),
                labelled("Application", self.application, self.grain, self._input_note),
                self.stores.row("Stores"),
                self.buckets.row("Buckets"),
                self.key_pool.row("Key pool"),
                self.heaps.row("Heap"),
                self.collectors.row("Collector"),
                labelled("Cores", self.workers, self._worker_note),
            ]
        )

    def _explain(self, _change: object = None) -> None:
        self._input_note.value = note(self.chosen.about_input)
        self._explain_stores()
        self._explain_buckets()
        self._explain_key_pool()
        self._explain_heaps()
        self._explain_collectors()
        self._explain_workers()

    def _explain_stores(self) -> None:
        application = self.chosen
        for name, store in STORES.items():
            self.stores.boxes[name].disabled = (
                store.needs_key_range and not application.has_key_range
            )
        unfit = ", ".join(name for name, box in self.stores.boxes.items() if box.disabled)
        reason = f"{unfit} needs keys=range(n), which {application.name} does not promise."
        self.stores.remark.value = note(reason if unfit else "")

    def _explain_buckets(self) -> None:
        meanings = [
            f"For {store}: the {meaning}."
            for store in self.stores.chosen
            if (meaning := _buckets_meaning(store))
        ]
        if not meanings:
            self.buckets.explain(
                "None of the ticked stores lets you set its buckets.", applies=False
            )
        elif not self.buckets.chosen:
            self.buckets.explain("With no size ticked, each store picks its own.", applies=True)
        else:
            self.buckets.explain("\n".join(meanings), applies=True)

    def _explain_key_pool(self) -> None:
        if any(map(_can_pool, self.stores.chosen)):
            self.key_pool.explain(
                "On: each key is kept once, and a pair holds its number.", applies=True
            )
        else:
            self.key_pool.explain(
                "None of the ticked stores has any use for the pool.", applies=False
            )

    def _explain_heaps(self) -> None:
        if self.chosen.fills_heap:
            self.heaps.explain("Each size is compared with no limit at all.", applies=True)
        else:
            self.heaps.explain("This program emits too few pairs to fill a heap.", applies=False)

    def _explain_collectors(self) -> None:
        if self.heaps.chosen:
            self.collectors.explain(
                "Copying needs a reserve; compacting works in place.", applies=True
            )
        else:
            self.collectors.explain("Without a heap size, nothing needs collecting.", applies=False)

    def _explain_workers(self) -> None:
        most, cores = self.workers.value, usable_cores()
        text = f"Measures 1 to {most} workers." if most > 1 else "Measures 1 worker only."
        if most > cores:
            text += f" Above {cores}, they must share cores."
        self._worker_note.value = note(text)


def _can_pool(store: str) -> bool:
    """A key in a known range is a small number already."""
    return store not in STORES or not STORES[store].needs_key_range


def _buckets_meaning(store: str) -> str | None:
    return STORES[store].buckets_meaning if store in STORES else None

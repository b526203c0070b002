"""The Explorer's form: what can be picked, what does not apply and why, and the plan it gives."""

from collections.abc import Sequence

import ipywidgets as w

from mrskel.measure import SweepPlan, combinations
from mrskel.measure.plan import Configuration
from mrskel.runtime import usable_cores
from mrskel.stores import STORES
from mrskel.widgets.catalogue import Application
from mrskel.widgets.parts import STYLE_SHEET, Ticks, labelled, note

_BUCKET_SIZES = (16, 256, 4096, 65536)


class Controls:
    """Application, grain, stores, bucket sizes and cores. `view` is the form itself."""

    def __init__(self, applications: Sequence[Application]) -> None:
        cores = usable_cores()
        self._applications = tuple(applications)
        names = dict.fromkeys(each.name for each in applications)
        self.application = w.Dropdown(options=list(names), layout={"width": "180px"})
        self.grain = w.Dropdown(layout={"width": "130px"})
        self._offer_grains()
        self.stores = Ticks(["auto", *STORES], ["auto", "phoenix"], self._explain)
        self.buckets = Ticks(_BUCKET_SIZES, [16, 4096], self._explain)
        self.workers = w.IntSlider(cores, min=1, max=2 * cores, layout={"width": "240px"})
        self._input_note, self._store_note, self._bucket_note, self._worker_note = (
            w.HTML() for _ in range(4)
        )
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
        workers = range(1, self.workers.value + 1)
        if _buckets_meaning(store) and self.buckets.chosen:
            return combinations(store=store, buckets=self.buckets.chosen, workers=workers)
        return combinations(store=store, workers=workers)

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
                labelled("Stores", *self.stores.boxes.values(), self._store_note),
                labelled("Buckets", *self.buckets.boxes.values(), self._bucket_note),
                labelled("Cores", self.workers, self._worker_note),
            ]
        )

    def _explain(self, _change: object = None) -> None:
        self._input_note.value = note(self.chosen.about_input)
        self._explain_stores()
        self._explain_buckets()
        self._explain_workers()

    def _explain_stores(self) -> None:
        application = self.chosen
        for name, store in STORES.items():
            self.stores.boxes[name].disabled = (
                store.needs_key_range and not application.has_key_range
            )
        unfit = ", ".join(name for name, box in self.stores.boxes.items() if box.disabled)
        reason = f"{unfit} needs keys=range(n), which {application.name} does not promise."
        self._store_note.value = note(reason if unfit else "")

    def _explain_buckets(self) -> None:
        meanings = [
            f"For {store}: the {meaning}."
            for store in self.stores.chosen
            if (meaning := _buckets_meaning(store))
        ]
        for box in self.buckets.boxes.values():
            box.disabled = not meanings
        if not meanings:
            meanings = ["None of the ticked stores lets you set its buckets."]
        elif not self.buckets.chosen:
            meanings = ["With no size ticked, each store picks its own."]
        self._bucket_note.value = note("\n".join(meanings))

    def _explain_workers(self) -> None:
        most, cores = self.workers.value, usable_cores()
        text = f"Measures 1 to {most} workers." if most > 1 else "Measures 1 worker only."
        if most > cores:
            text += f" Above {cores}, they must share cores."
        self._worker_note.value = note(text)


def _buckets_meaning(store: str) -> str | None:
    return STORES[store].buckets_meaning if store in STORES else None

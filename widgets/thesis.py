"""The Thesis widget: pick an experiment, press Run, and see its figure and its verdict."""

import ipywidgets as w
from matplotlib.figure import Figure

from mrskel.plots import to_svg
from mrskel.thesis import EXPERIMENTS, LiveReproduction, Reproduction, Scale, page
from mrskel.thesis.catalogue import experiment_named
from mrskel.widgets.parts import as_html, labelled
from mrskel.widgets.quiet import catch_up
from mrskel.widgets.runner import Job, MeasuringWidget, Runner

_PAINT_SECONDS = 0.1


class Thesis(MeasuringWidget):
    """Repeat the thesis's experiments, one at a time. `done` holds the latest run of each.

    `mrskel.thesis.reproduce` does the same without a widget, and waits.

    >>> Thesis("6.11").choice.label
    '6.11  Bypassing the store'
    """

    def __init__(self, id: str = "5-schemes", quick: bool = True) -> None:
        titles = {f"{key}  {each.title}": key for key, each in EXPERIMENTS.items()}
        self.done: dict[str, Reproduction] = {}
        self._sections: dict[str, str] = {}
        self.choice = w.Dropdown(
            options=titles, value=experiment_named(id).id, layout={"width": "auto"}
        )
        self.quick = w.Checkbox(quick, description="Quick", indent=False, layout={"width": "auto"})
        self.progress = w.FloatProgress(max=1, layout={"flex": "1", "min_width": "80px"})
        self.runner, self.report = Runner(self._prepare, self.progress), w.HTML()
        form = labelled("Experiment", self.choice, self.quick)
        super().__init__([form, self.runner.view, self.report])
        self.choice.observe(lambda _: self._show(), "value")
        self._show()

    def plot(self) -> Figure:
        """The chosen experiment's figure, as an ordinary image. It measures it if need be."""
        self.wait()
        id = self.choice.value
        if id not in self.done:
            self._keep(self._live().run())
        return self.done[id].plot()

    def __repr__(self) -> str:
        return f"Thesis({self.choice.value!r}, quick={self.quick.value})"

    def _live(self) -> LiveReproduction:
        return LiveReproduction(self.choice.value, Scale.here(self.quick.value))

    def _prepare(self) -> Job:
        live = self._live()
        self.progress.value = 0
        self.runner.say("Waiting for any other measurement to finish…")
        return Job(lambda: self._measure(live), live.cancel)

    def _measure(self, live: LiveReproduction) -> str:
        done = live.run(lambda number: self._report(live, number), pause=_PAINT_SECONDS)
        self._keep(done)
        self.progress.value = 1
        return f"Done. The verdict on {done.experiment.id}: {done.verdict}."

    def _report(self, live: LiveReproduction, number: int) -> None:
        rounds = live.scale.rounds
        step = f"round {number} of {rounds}" if number else "compiling, and comparing the answers"
        self.progress.value = number / (rounds + 1)
        self.runner.say(f"Measuring {live.experiment.id}: {step}…")
        catch_up()

    def _keep(self, done: Reproduction) -> None:
        id, picture = done.experiment.id, to_svg(done.plot(), done.experiment.title)
        self.done[id], self._sections[id] = done, page.section(done, picture)
        self._show()

    def _show(self) -> None:
        id = self.choice.value
        claim = as_html(f"The claim: {EXPERIMENTS[id].claim}")
        self.report.value = self._sections.get(id, claim)

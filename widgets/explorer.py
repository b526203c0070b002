"""The Explorer: run the sweep that the form describes, in the background, and show it grow."""

import sys
import threading
from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from mrskel.measure import Sweep
from mrskel.skeletons import SkeletonLike
from mrskel.widgets.catalogue import APPLICATIONS, Application, own_application
from mrskel.widgets.choices import Choices
from mrskel.widgets.controls import Controls
from mrskel.widgets.experiment import Experiment
from mrskel.widgets.explorer_style import STYLE
from mrskel.widgets.live_plot import LivePlot
from mrskel.widgets.outcome import Outcome, checked_view
from mrskel.widgets.parts import button, labelled
from mrskel.widgets.quiet import catch_up, when_quiet
from mrskel.widgets.runner import Job, MeasuringWidget, Runner
from mrskel.widgets.script import name_of, sources

_NO_DATA: Any = sentinel("_NO_DATA")  # None may be a program's input.


class Explorer(MeasuringWidget):
    """Pick a program, its input and the options to compare; press Run; watch the points arrive.

    Give it a `skeleton` and its `data` to explore your own. `choices` preset the form, as in
    `application="k-means"` or `buckets=[64, 1024]`. Leave it as the last line of a cell.

    >>> Explorer(application="N-queens", size=12)
    <Explorer of N-queens on a board of 12 × 12: not run yet>
    """

    def __init__(
        self,
        skeleton: SkeletonLike | None = None,
        data: Any = _NO_DATA,
        *,
        applications: Sequence[Application] = APPLICATIONS,
        view: str = "cores",
        **choices: Any,
    ) -> None:
        self.runner = runner = Runner(self._prepare)
        self._namespace = sys._getframe(1).f_globals  # for the user's names, in the Code view
        self.applications, start = _starting_from(skeleton, data, applications, choices)
        self.controls = Controls(self.applications, start)
        self.plot = LivePlot()
        self.plot.view.value = view if view == "code" else checked_view(view)
        self.run_button, self.cancel_button = runner.run_button, runner.cancel_button
        self.status = runner.status
        self.pin_button = button("Pin", "thumb-tack", self.pin)
        self.pin_button.tooltip = "Keep this run, to compare later ones with"
        self.unpin_button = button("Unpin", "times", self.unpin)
        self.progress = w.IntProgress(layout={"flex": "1", "min_width": "80px"})
        super().__init__(self._lay_out())
        self.add_class("mrskel-explorer")
        self._offer_pins()

    @property
    def latest(self) -> Outcome | None:
        """The latest run as it is shown. As a cell's output it is an image, and so is saved."""
        return self.plot.as_shown()

    @property
    def sweep(self) -> Sweep | None:
        """What the latest run has measured."""
        return self.plot.outcome.sweep if self.plot.outcome else None

    def pin(self) -> None:
        """Keep the latest run's curves, to compare later runs with."""
        self.plot.pin()
        self._offer_pins()

    def unpin(self) -> None:
        """Forget all pinned runs."""
        self.plot.unpin()
        self._offer_pins()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the sweep has ended and is drawn. False means that time ran out first."""
        drawn = threading.Event()
        if not super().wait(timeout):
            return False
        when_quiet(drawn.set)
        return drawn.wait(timeout)

    def __repr__(self) -> str:
        if (outcome := self.plot.outcome) is None:
            return f"<Explorer of {self.controls.choices().title()}: not run yet>"
        done, planned = len(outcome.sweep.points), len(outcome.sweep.plan.schedule)
        return f"<Explorer of {outcome.title}: {done} of {planned} points measured>"

    def _lay_out(self) -> list[w.Widget]:
        buttons = self.run_button, self.cancel_button, self.pin_button, self.unpin_button
        return [
            w.HTML(STYLE, layout={"display": "none"}),
            self.controls.view,
            labelled("Cores", self.controls.workers, *buttons, self.progress),
            self.status,
            self.plot.panel,
        ]

    def _path_to(self, application: Application) -> str:
        name = name_of(self, self._namespace) or "explorer"
        return f"{name}.applications[{self.applications.index(application)}]"

    def _prepare(self) -> Job:
        choices = self.controls.choices()
        names = sources(choices, self._namespace, self._path_to(choices.application))
        experiment = Experiment(choices, names, self.runner.say, self._show)
        self.progress.value, self.progress.max = 0, experiment.steps
        return Job(lambda: self._measure(experiment), experiment.cancel)

    def _measure(self, experiment: Experiment) -> str:
        try:
            return _closing_words(experiment.run())
        finally:
            self.plot.finish()

    def _show(self, outcome: Outcome, steps_done: int) -> None:
        self.progress.value = steps_done
        self.plot.show(outcome)
        self._offer_pins()
        catch_up()

    def _offer_pins(self) -> None:
        self.pin_button.disabled = not (self.sweep and self.sweep.rows)
        self.unpin_button.disabled = not self.plot.pinned


def explore(
    skeleton: SkeletonLike | None = None,
    data: Any = _NO_DATA,
    *,
    applications: Sequence[Application] = APPLICATIONS,
    view: str = "cores",
    **choices: Any,
) -> Outcome:
    """The Explorer's blocking twin: the same arguments, and an image that survives saving.

    >>> explore(application="N-queens", size=6, workers=1, view="answer").sweep.answer
    4
    """
    checked_view(view)
    _, chosen = _starting_from(skeleton, data, applications, choices)
    names = sources(chosen, sys._getframe(1).f_globals, "outcome.choices.application")
    return Experiment(chosen, names).run().showing(view)


def _starting_from(
    skeleton: SkeletonLike | None,
    data: Any,
    applications: Sequence[Application],
    choices: dict[str, Any],
) -> tuple[Sequence[Application], Choices]:
    if (skeleton is None) != (data is _NO_DATA):
        raise TypeError("Give both a skeleton and its data, as in Explorer(word_count, text)")
    if skeleton is not None:
        # An input of unknown size is safest under the default heap.
        applications, choices = [own_application(skeleton, data)], {"heap": [], **choices}
    return applications, Choices.among(applications, **choices)


def _closing_words(outcome: Outcome) -> str:
    done, planned = len(outcome.sweep.points), len(outcome.sweep.plan.schedule)
    if done < planned:
        return (
            f"Done: {done} of {planned} points gave the same answer; the rest failed (see below)."
        )
    return f"Done: all {done} points gave the same answer." if done > 1 else "Done: 1 point."

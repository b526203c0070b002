"""The Explorer: run the sweep that the form describes, in the background, and show it grow."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError

import ipywidgets as w

from mrskel.measure import LiveSweep, Sweep
from mrskel.measure.plan import describe
from mrskel.widgets.catalogue import APPLICATIONS, Application
from mrskel.widgets.controls import Controls
from mrskel.widgets.live_plot import LivePlot
from mrskel.widgets.parts import as_html, error_report, wrapping_row


class Explorer(w.VBox):  # type: ignore[misc]  # ipywidgets has no type hints
    """Pick an application, stores, buckets, heaps and cores; press Run; watch the points arrive.

    Leave it as the last line of a notebook cell. `sweep` holds what the latest run has measured.

    >>> explorer = Explorer()
    >>> explorer.controls.application.label
    'Word count'
    """

    def __init__(self, *, applications: Sequence[Application] = APPLICATIONS) -> None:
        self.sweep: Sweep | None = None
        self._live: LiveSweep | None = None
        self._idle = threading.Event()
        self.controls = Controls(applications)
        self.plot = LivePlot()
        self.run_button = _button("Run", "play", self.run, button_style="primary")
        self.cancel_button = _button("Cancel", "stop", self.cancel)
        self.progress = w.IntProgress(layout={"flex": "1", "min_width": "80px"})
        self.status = w.HTML(as_html("Press Run to measure."))
        actions = wrapping_row(self.run_button, self.cancel_button, self.progress)
        super().__init__(
            [self.controls.view, actions, self.status, self.plot.switches, self.plot.picture]
        )
        self._set_running(False)

    def run(self) -> None:
        """Start a sweep and return at once, as the Run button does."""
        if not self._idle.is_set():
            return
        if not self.controls.stores.chosen:
            self._say("Tick at least one store, then press Run.")
            return
        self._set_running(True)
        self._say("Preparing the input…")
        try:
            self._live = self._prepare()
        except Exception as error:
            self._finish(error_report(error))
        else:
            self._say("Waiting for any other sweep to finish…")
            threading.Thread(target=self._measure, args=[self._live], daemon=True).start()

    def cancel(self) -> None:
        """Stop the sweep and keep its points, as the Cancel button does."""
        if self._live:
            self._live.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the sweep has ended. False means that `timeout` seconds passed first."""
        return self._idle.wait(timeout)

    def close(self) -> None:
        """Remove the widget, and leave nothing running behind it."""
        self.cancel()
        super().close()

    def _prepare(self) -> LiveSweep:
        plan, application = self.controls.plan(), self.controls.chosen
        return LiveSweep(application.make_skeleton(), application.make_input(), plan)

    def _measure(self, live: LiveSweep) -> None:
        try:
            points = len(live.run(self._show).points)
        except CancelledError:
            self._finish(as_html("Cancelled."))
        except BaseException as error:  # Nobody else can report what this thread raises.
            self._finish(error_report(error))
        else:
            self._finish(as_html(f"Done: all {points} points gave the same answer."))

    def _show(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.plot.show(sweep)
        schedule, done = sweep.plan.schedule, len(sweep.points)
        self.progress.max, self.progress.value = len(schedule), done
        if done < len(schedule):
            self._say(f"Measuring point {done + 1} of {len(schedule)}: {describe(schedule[done])}…")

    def _say(self, text: str) -> None:
        self.status.value = as_html(text)

    def _finish(self, report: str) -> None:
        self._live = None  # Lets go of the input, which is large.
        self.status.value = report
        self._set_running(False)

    def _set_running(self, running: bool) -> None:
        self.run_button.disabled, self.cancel_button.disabled = running, not running
        if running:
            self._idle.clear()
        else:
            self._idle.set()


def _button(label: str, icon: str, action: Callable[[], None], button_style: str = "") -> w.Button:
    button = w.Button(
        description=label, icon=icon, button_style=button_style, layout={"width": "100px"}
    )
    button.on_click(lambda _: action())
    return button

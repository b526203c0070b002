"""Run, Cancel and a line of status, for a widget that measures in the background."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import NamedTuple

import ipywidgets as w

from mrskel.widgets.parts import as_html, button, error_report, wrapping_row


class Job(NamedTuple):
    """`work` runs on a thread of its own and returns the closing words. `cancel` ends it."""

    work: Callable[[], str]
    cancel: Callable[[], None]


class Runner:
    """Runs one job at a time. `prepare` reads the controls, so later changes do not reach it.

    >>> runner = Runner(lambda: Job(lambda: "Done.", print))
    >>> runner.run()
    >>> runner.wait(), runner.status.value
    (True, '<div ...>Done.</div>')
    """

    def __init__(self, prepare: Callable[[], Job], *beside: w.Widget) -> None:
        self._prepare, self._idle = prepare, threading.Event()
        self._job: Job | None = None
        self.run_button = button("Run", "play", self.run, button_style="primary")
        self.cancel_button = button("Cancel", "stop", self.cancel)
        self.status = w.HTML(as_html("Press Run to measure."))
        self.view = w.VBox(
            [wrapping_row(self.run_button, self.cancel_button, *beside), self.status]
        )
        self._set_running(False)

    def run(self) -> None:
        if not self._idle.is_set():
            return
        try:
            self._job = self._prepare()
        except Exception as error:
            self.status.value = error_report(error)
        else:
            self._set_running(True)
            threading.Thread(target=self._work, args=[self._job], daemon=True).start()

    def cancel(self) -> None:
        if job := self._job:
            job.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        return self._idle.wait(timeout)

    def say(self, text: str) -> None:
        self.status.value = as_html(text)

    def _work(self, job: Job) -> None:
        try:
            self.say(job.work())
        except CancelledError:
            self.say("Cancelled.")
        except BaseException as error:  # Nobody else can report what this thread raises.
            self.status.value = error_report(error)
        finally:
            self._job = None
            self._set_running(False)

    def _set_running(self, running: bool) -> None:
        self.run_button.disabled, self.cancel_button.disabled = running, not running
        if running:
            self._idle.clear()
        else:
            self._idle.set()


class MeasuringWidget(w.VBox):  # type: ignore[misc]  # ipywidgets has no type hints
    """A widget with a `runner`, whose buttons code can press too."""

    runner: Runner

    def run(self) -> None:
        """Start measuring and return at once, as the Run button does."""
        self.runner.run()

    def cancel(self) -> None:
        """Stop measuring, as the Cancel button does."""
        self.runner.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the measuring has ended. False means that `timeout` seconds passed first."""
        return self.runner.wait(timeout)

    def close(self) -> None:
        """Remove the widget, and leave nothing running behind it."""
        if hasattr(self, "runner"):  # Python also closes a widget whose arguments were refused.
            self.cancel()
        super().close()

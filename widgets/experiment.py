"""One press of Run: read the input and sweep it. The Explorer and its blocking twin share this."""

import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from mrskel.measure import Sweep, TolerantSweep
from mrskel.measure.compiler_watch import when_compiling
from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.wording import describe
from mrskel.widgets.choices import Choices
from mrskel.widgets.outcome import Outcome
from mrskel.widgets.script import script


class Experiment:
    """The choices are frozen, so nothing that the user does later can mislabel the outcome.

    `say` is told what is going on. Between points, `show` gets the outcome and the steps so far.
    """

    def __init__(
        self,
        choices: Choices,
        sources: tuple[str, str],
        say: Callable[[str], object] = id,
        show: Callable[[Outcome, int], object] = lambda outcome, steps_done: None,
    ) -> None:
        self._choices, self._sources, self._say, self._show = choices, sources, say, show
        self._plan, self._make_input = choices.plan(), choices.input_maker()
        self._stopwatch = Stopwatch()
        self._live: TolerantSweep | None = None
        self._data: Any = None
        self._notes: list[str] = []
        self._doing = ""
        self.steps = len(self._plan.schedule)

    def run(self) -> Outcome:
        """Loading takes the machine's turn too, or it would slow another sweep's points."""
        self._say("Waiting for another sweep to finish…")
        with self._stopwatch.turn(), when_compiling(self._tell_of_compiling):
            self._say("Preparing the input…")
            self._load()
            skeleton = self._choices.application.make_skeleton()
            live = TolerantSweep(skeleton, self._data, self._plan, self._choices.repeats)
            self._live = live
            if self._stopwatch.cancelled.is_set():
                raise CancelledError
            sweep = live.run(lambda so_far: self._report(live, so_far))
            return self._outcome(live, sweep)

    def cancel(self) -> None:
        self._stopwatch.cancel()
        if self._live:
            self._live.cancel()

    def _load(self) -> None:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            self._data = self._make_input()
        self._notes = [str(each.message) for each in caught or ()]

    def _report(self, live: TolerantSweep, so_far: Sweep) -> None:
        done = len(so_far.points) + len(live.failures)
        self._show(self._outcome(live, so_far), done)
        if done < self.steps:
            self._doing = f"point {done + 1} of {self.steps}: {describe(self._plan.schedule[done])}"
            self._say(f"Measuring {self._doing}…")

    def _tell_of_compiling(self) -> None:
        if doing := self._doing:
            self._doing = ""
            self._say(f"Compiling (not timed), then measuring {doing}…")

    def _outcome(self, live: TolerantSweep, sweep: Sweep) -> Outcome:
        code = script(self._choices, *self._sources, has_failures=bool(live.failures))
        notes = (*self._notes, *live.failures_in_words())
        return Outcome(self._choices, sweep, self._data, code, notes)

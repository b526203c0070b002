"""Run an experiment, and keep its data with the findings and the verdict that follow from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from mrskel.measure.machine import describe_machine
from mrskel.measure.stopwatch import Stopwatch
from mrskel.thesis import page
from mrskel.thesis.catalogue import experiment_named
from mrskel.thesis.experiment import Experiment
from mrskel.thesis.findings import Finding
from mrskel.thesis.records import PAUSES, Panel, Timing
from mrskel.thesis.rounds import measure
from mrskel.thesis.scale import Scale
from mrskel.thesis.verdicts import Verdict, all_of
lazy from mrskel.thesis.drawing import as_png, draw

_COUNTERS = "pairs", "distinct_keys", "minor_collections", "major_collections", "spilled_bytes"


@dataclass(frozen=True, repr=False)
class Reproduction:
    """An experiment as it went on one machine. A notebook shows its figure and its findings.

    >>> done = reproduce("6.11", quick=True)
    >>> done.verdict in list(Verdict), len(done.findings), len(done.plot().axes)
    (True, 2, 1)
    """

    experiment: Experiment
    scale: Scale
    panels: Sequence[Panel]
    machine: str
    day: date

    @cached_property
    def findings(self) -> list[Finding]:
        """The statements that the claim is made of, and any condition that was not met."""
        return list(self.experiment.test(self.panels))

    @property
    def verdict(self) -> Verdict:
        """What the findings add up to."""
        return all_of(finding.verdict for finding in self.findings)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each point and baseline: options, medians, counters and each round's time."""
        rows = [(panel, timing) for panel in self.panels for timing in _with_baseline(panel)]
        names = [{"application": panel.name, "curve": timing.label} for panel, timing in rows]
        options = [dict(timing.options) for _, timing in rows]
        measured = [self._measured(*row) for row in rows]
        parts = [pd.DataFrame(part) for part in (names, options, measured)]
        return pd.concat(parts, axis="columns").convert_dtypes()

    def plot(self) -> Figure:
        """The figure: a panel for each application, with its curves on one baseline."""
        return draw(self.experiment, self.panels, self.scale.cores, self.verdict)

    def png(self) -> bytes:
        """That figure, as the bytes of an image file."""
        return as_png(self.plot())

    def _measured(self, panel: Panel, timing: Timing) -> dict[str, Any]:
        drawn = {
            each.label.lower().replace(" ", "_"): np.median(each.of(panel, timing))
            for each in self.experiment.quantities
        }
        return {
            "is_baseline": timing == panel.baseline,
            "seconds": timing.median,
            "seconds_min": timing.seconds.min(),
            "seconds_max": timing.seconds.max(),
            **drawn,
            "paused_seconds": np.median(timing.spent(*PAUSES.values())),
            **{name: timing.count(name) for name in _COUNTERS if timing.laps[0].counters},
            **{f"round_{number}": lap.seconds for number, lap in enumerate(timing.laps, 1)},
        }

    def __repr__(self) -> str:
        heading = f"{self.experiment.id}: {self.experiment.claim} [{self.verdict}]"
        return "\n  ".join([heading, *map(str, self.findings)])

    def _repr_html_(self) -> str:
        return page.section(self, page.image(self.png(), self.experiment))


def _with_baseline(panel: Panel) -> list[Timing]:
    return panel.timings if panel.baseline in panel.timings else [panel.baseline, *panel.timings]


class LiveReproduction:
    """An experiment that reports each round, and that any thread may cancel.

    >>> LiveReproduction("6.11", Scale.here(quick=True)).scale.rounds
    5
    """

    def __init__(self, id: str, scale: Scale) -> None:
        self.experiment, self.scale = experiment_named(id), scale
        if not scale.is_quick:
            self.scale = replace(scale, rounds=scale.rounds * self.experiment.stretch)
        self._stopwatch = Stopwatch()

    def run(self, show: Callable[[int], object] = lambda _: None, pause: float = 0) -> Reproduction:
        """Measure, and call `show` before each round with its number. Round 0 is the warm-up.

        Nothing is measured while `show` runs, nor for `pause` seconds more, in which a browser can
        paint. After `cancel`, this raises `CancelledError`.
        """

        def report(number: int) -> None:
            show(number)
            self._stopwatch.cancelled.wait(pause)

        panels = measure(self.experiment, self.scale, self._stopwatch, report)
        machine = str(describe_machine())
        return Reproduction(self.experiment, self.scale, panels, machine, date.today())

    def cancel(self) -> None:
        """End the experiment now, even in the middle of a run."""
        self._stopwatch.cancelled.set()


def reproduce(id: str, quick: bool = False) -> Reproduction:
    """Run one experiment, and wait for it. `quick` takes smaller inputs and fewer points.

    >>> reproduce("7")
    Traceback (most recent call last):
    ValueError: There is no experiment '7'. Choose from: 5-schemes, 5-manual, 5.5, ...
    """
    return LiveReproduction(id, Scale.here(quick)).run()

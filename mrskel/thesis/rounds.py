"""Measure an experiment in rounds. Unlike a sweep, it never repeats a setting in one burst.

round 0   A B  A B  A B  A B      untimed: compiles, and compares every answer
round 1   B A  B A  B A  B A
round 2   A B  A B  A B  A B      curves A and B, side by side at each of four places
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mrskel.measure import AnswerMismatchError
from mrskel.measure.answers import first_difference
from mrskel.measure.plan import Configuration
from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.wording import describe
from mrskel.thesis.experiment import ByHand, Contest, Experiment
from mrskel.thesis.records import Lap, Panel, Timing, fastest
from mrskel.thesis.scale import Scale

BASELINE = "baseline"


def measure(
    experiment: Experiment, scale: Scale, stopwatch: Stopwatch, report: Callable[[int], object]
) -> list[Panel]:
    """`report` is told the number of each round, from 0, before that round starts."""
    with stopwatch.turn():
        report(0)
        races = [
            _Race(contest, experiment.places(contest.workload, scale), stopwatch)
            for contest in experiment.contests(scale)
        ]
        for race in races:
            race.warm_up()
        for number in range(1, scale.rounds + 1):
            report(number)
            for race in races:
                race.run_round(number)
    return [race.panel() for race in races]


@dataclass
class _Entrant:
    label: str
    options: Configuration
    by_hand: ByHand | None = None
    laps: list[Lap] = field(default_factory=list)

    def timing(self) -> Timing:
        return Timing(self.label, self.options, tuple(self.laps))


def _entrant(label: str, curve: Configuration | ByHand, place: Configuration) -> _Entrant:
    if isinstance(curve, ByHand):
        return _Entrant(label, place, curve)
    return _Entrant(label, {**curve, **place})


class _Race:
    """One panel while it is measured. A heat is all the curves at one place."""

    def __init__(
        self, contest: Contest, places: Sequence[Configuration], stopwatch: Stopwatch
    ) -> None:
        self.workload, self.stopwatch = contest.workload, stopwatch
        self.heats = [
            [_entrant(label, curve, place) for label, curve in contest.curves.items()]
            for place in places
        ]
        # A small heap gives kept memory back to the system, so those run last.
        self.order = self.heats[::-1] if "heap" in places[0] else list(self.heats)
        if contest.baseline is not None:
            self.order.insert(0, [_entrant(BASELINE, contest.baseline, {"workers": 1})])

    def warm_up(self) -> None:
        first, *others = (entrant for heat in self.order for entrant in heat)
        expected = self._answer(first)
        for entrant in others:
            if difference := first_difference(expected, self._answer(entrant)):
                raise AnswerMismatchError(
                    f"{self.workload.name}: {first.label} ({describe(first.options)}) and "
                    f"{entrant.label} ({describe(entrant.options)}) disagree: {difference}"
                )

    def run_round(self, number: int) -> None:
        self._run(self.order[0][0])  # Otherwise the first would pay alone for fresh memory.
        for heat in self.order:
            turn = number % len(heat)
            for entrant in heat[turn:] + heat[:turn]:
                entrant.laps.append(self._run(entrant)[0])

    def panel(self) -> Panel:
        baseline = fastest([entrant.timing() for entrant in self.order[0]])
        curves = {
            curve[0].label: [entrant.timing() for entrant in curve]
            for curve in zip(*self.heats, strict=True)
        }
        return Panel(self.workload.name, self.workload.input, baseline, curves)

    def _answer(self, entrant: _Entrant) -> Any:
        _, answer = self._run(entrant)
        return entrant.by_hand.read(answer) if entrant.by_hand else answer

    def _run(self, entrant: _Entrant) -> tuple[Lap, Any]:
        if entrant.by_hand:
            start = time.perf_counter()
            answer = entrant.by_hand.run(entrant.options["workers"])
            return Lap(time.perf_counter() - start), answer
        program, x = self.workload.skeleton, self.workload.x
        trace = self.stopwatch.trace(program, x, entrant.options)
        if trace.compile_seconds:  # A rare path, such as a spill, may first be taken in any round.
            trace = self.stopwatch.trace(program, x, entrant.options)
        return Lap.of(trace), trace.result

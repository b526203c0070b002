"""The statements that a claim is made of, each with its verdict and its cause, from the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mrskel.measure.wording import size_text
from mrskel.runtime.trace import duration_text
from mrskel.thesis.records import PAUSES, ByRound, Panel, Timing
from mrskel.thesis.verdicts import Ratio, Verdict, all_of

Side = Sequence[Timing]  # of a comparison: points of one curve, whose times are added up

ALIKE = 1.15


@dataclass(frozen=True)
class Finding:
    """One statement about the data. `cause` says where the time went, whatever the verdict.

    >>> print(Finding("A is faster than B.", Verdict.NOISE, "Ratio 1.01."))
    A is faster than B. [within noise] Ratio 1.01.
    """

    statement: str
    verdict: Verdict
    evidence: str
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.statement} [{self.verdict}] {self.evidence} {self.cause}".strip()


def above(statement: str, what: str, ratio: Ratio, bar: float = 1, cause: str = "") -> Finding:
    """That `ratio`, which measures `what`, is more than `bar`."""
    return Finding(statement, ratio.above(bar), f"{what}: {ratio}; the bar is {bar:g}.", cause)


def slower(statement: str, slow: Side, fast: Side, bar: float = 1) -> Finding:
    """That `slow` takes more than `bar` times as long as `fast`."""
    return above(statement, "Ratio of times", time_ratio(slow, fast), bar, cause_of_gap(slow, fast))


def alike(statement: str, one: Side, other: Side) -> Finding:
    """That neither takes `ALIKE` times as long as the other."""
    ratio = time_ratio(one, other)
    verdict = all_of([ratio.above(1 / ALIKE), ratio.below(ALIKE)])
    evidence = f"Ratio of times: {ratio}; the bars are {1 / ALIKE:.2f} and {ALIKE}."
    return Finding(statement, verdict, evidence, cause_of_gap(one, other))


def needs(condition: bool, statement: str) -> Iterator[Finding]:
    """Nothing if the experiment met this condition of its claim, or else a finding that says so."""
    if not condition:
        yield Finding(statement, Verdict.UNTESTED, "This run did not meet that condition.")


def needs_distinct_keys(panel: Panel) -> Iterator[Finding]:
    pairs, keys = map(panel.baseline.count, ("pairs", "distinct_keys"))
    return needs(pairs == keys > 0, f"{panel.name}: all keys are distinct.")


def time_ratio(one: Side, other: Side) -> Ratio:
    return Ratio.of(_seconds(one), _seconds(other))


def cause_of_gap(one: Side, other: Side) -> str:
    """The part of a run that adds most to the slower side's time, and what each side collected."""
    slow, fast = sorted([one, other], key=lambda side: -float(np.median(_seconds(side))))
    parts = {part for side in (one, other) for each in side for part in each.laps[0].parts}
    if not parts:
        return ""
    widest = max(sorted(parts), key=lambda part: _spent(slow, part) - _spent(fast, part))
    where = widest if widest in PAUSES.values() else f"“{widest}”"
    first, second = (duration_text(_spent(side, widest)) for side in (one, other))
    return f"The gap is widest in {where}: {first} against {second}.{_collections(one, other)}"


def _seconds(side: Side) -> ByRound:
    total: ByRound = np.sum([timing.seconds for timing in side], axis=0)
    return total


def _spent(side: Side, part: str) -> float:
    return sum(float(np.median(timing.spent(part))) for timing in side)


def _collections(one: Side, other: Side) -> str:
    minor, major, spilled = (
        [sum(timing.count(counter) for timing in side) for side in (one, other)]
        for counter in ("minor_collections", "major_collections", "spilled_bytes")
    )
    if not any(minor):
        return ""
    return (
        f" Minor collections: {minor[0]} against {minor[1]}. Major: {major[0]} against {major[1]}."
        f" Spilled: {size_text(spilled[0])} against {size_text(spilled[1])}."
    )

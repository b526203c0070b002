"""The noise rule: from times measured side by side, to a verdict.

Repeats in one burst agree better than two runs of an experiment do. So what is compared runs
in turn, round after round, and each round gives one ratio, in which a slow moment mostly cancels.
What does not cancel, because it lasts a whole run, is left to `MARGIN`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from mrskel.thesis.records import ByRound

MARGIN = 1.05
LEAST_ROUNDS = 5  # Fewer tosses of a coin would agree too often.
_ROUNDS_FOR_AN_OUTLIER = 6
_NO_TIME = 1e-9

RULE = (
    "The settings of an experiment run in turn, round after round, and each round gives one ratio "
    f"for a comparison. At each end, one ratio in {_ROUNDS_FOR_AN_OUTLIER} is set aside. A "
    f"statement holds if all the others pass its bar by {MARGIN - 1:.0%}, and does not hold if "
    "they all miss it by as much. Otherwise it is within noise. A claim holds if all its "
    "statements do, and does not hold if one does not."
)


class Verdict(StrEnum):
    """What the data say. `UNTESTED` means that the experiment missed the claim's conditions.

    >>> print(Verdict.FAILS)
    does not hold here
    """

    HOLDS = "holds"
    FAILS = "does not hold here"
    NOISE = "within noise"
    UNTESTED = "not tested"


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on "all of these are true"."""
    worst_first = Verdict.UNTESTED, Verdict.FAILS, Verdict.NOISE, Verdict.HOLDS
    return min(verdicts, key=worst_first.index)


def any_of(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on "at least one of these is true"."""
    best_first = Verdict.HOLDS, Verdict.NOISE, Verdict.UNTESTED, Verdict.FAILS
    return min(verdicts, key=best_first.index)


@dataclass(frozen=True)
class Ratio:
    """The median of the rounds' ratios, and their range without its outliers.

    >>> ratio = Ratio.of(np.array([3, 4, 5, 4, 4, 90]), np.full(6, 2))
    >>> print(ratio, ratio.above(1), ratio.above(2), ratio.above(3), sep="; ")
    2.00 (2.00 to 2.50); holds; within noise; does not hold here
    """

    median: float
    low: float
    high: float
    rounds: int

    @classmethod
    def of(cls, numerators: ByRound, denominators: ByRound) -> Self:
        ratios = np.sort(numerators / np.maximum(denominators, _NO_TIME))
        outliers = len(ratios) // _ROUNDS_FOR_AN_OUTLIER
        low, high = float(ratios[outliers]), float(ratios[-1 - outliers])
        return cls(float(np.median(ratios)), low, high, len(ratios))

    def above(self, bar: float) -> Verdict:
        return self._verdict(self.low > bar * MARGIN, self.high < bar / MARGIN)

    def below(self, bar: float) -> Verdict:
        return self._verdict(self.high < bar / MARGIN, self.low > bar * MARGIN)

    def _verdict(self, passes: bool, misses: bool) -> Verdict:
        if self.rounds < LEAST_ROUNDS or not (passes or misses):
            return Verdict.NOISE
        return Verdict.HOLDS if passes else Verdict.FAILS

    def __str__(self) -> str:
        return f"{self.median:.2f} ({self.low:.2f} to {self.high:.2f})"

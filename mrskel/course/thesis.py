"""Lesson 9: a fair experiment, its verdict, and the limit of a claim."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mrskel.course.exercise import exercise, expect, require
from mrskel.course.keys import as_keys, tally
from mrskel.thesis import Verdict

_LEAST_REPEATS, _MOST_HITS = 20, 0.01
_VERDICTS = [
    ([1.3, 1.2, 1.4, 1.3, 1.2], 1.1, Verdict.HOLDS),
    ([1.3, 1.2, 1.4, 1.3, 1.2], 1.5, Verdict.FAILS),
    ([1.3, 1.4, 0.9, 1.3, 1.4], 1.1, Verdict.NOISE),
    ([0.8, 0.9, 1.3, 0.8, 0.9], 1.1, Verdict.NOISE),
    ([1.12, 1.13, 1.12, 1.14, 1.13], 1.1, Verdict.NOISE),
    ([1.08, 1.07, 1.08, 1.06, 1.07], 1.1, Verdict.NOISE),
    ([1.3, 1.4, 0.9, 1.3, 1.4, 1.3], 1.1, Verdict.HOLDS),
    ([1.3, 0.9, 0.9, 1.3, 1.4, 1.3], 1.1, Verdict.NOISE),
    ([0.8, 2.0, 0.9, 0.8, 0.7, 3.0, 0.9, 0.8, 0.9, 0.8, 0.7, 0.9], 1.1, Verdict.FAILS),
]


@exercise(hint="Start each round one setting further on than the last.")
def schedule(plan: Callable[[list[str], int], list[list[str]]]) -> str:
    for settings, count in ("AB", 4), ("ABC", 6), ("ABCD", 9):
        rounds = [list(each) for each in plan(list(settings), count)]
        shown = " ".join(map("".join, rounds))
        require(len(rounds) == count, f"Asked for {count} rounds, you gave {len(rounds)}.")
        is_whole = all(sorted(each) == list(settings) for each in rounds)
        require(is_whole, f"In {shown}, a round does not have each of {settings} once.")
        for place, runners in enumerate(zip(*rounds, strict=True), 1):
            turns = {setting: runners.count(setting) for setting in settings}
            is_fair = max(turns.values()) - min(turns.values()) <= 1
            require(is_fair, f"In {shown}, the turns in place {place} are {turns}.")
    return "Whatever it costs to go first, all settings now pay it alike."


@exercise(hint="Sort the ratios and drop the ends. Then look at the least and the greatest.")
def verdict(judge: Callable[[list[float], float], str]) -> str:
    for ratios, bar, wanted in _VERDICTS:
        expect(judge(list(ratios), bar), wanted.value, f"for {ratios} and the bar {bar}")
    return "That is how the figures here are judged. With more rounds, a bad one can be set aside."


@exercise(hint="What happens to a key's slot between one of its turns and the next?")
def defeat(answer: Any) -> str:
    keys = as_keys(answer)
    rarest = np.unique(keys, return_counts=True)[1].min()
    require(rarest >= _LEAST_REPEATS, f"The rarest key has a count of only {rarest}.")
    hits = tally.trace(keys, store="cached", cache_slots=256, workers=1).counters["hits"]
    outcome = f"{hits / len(keys):.1%} of the pairs hit the cache."
    require(hits < _MOST_HITS * len(keys), outcome)
    return f"{outcome} So the claim needs keys that repeat soon, and not just often."

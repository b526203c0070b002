"""Lesson 8: a rule, a search, a sample and a regret. No cost here is a measured time."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require
from mrskel.course.keys import as_keys, tally
from mrskel.measure.features import sample_features

_PAIRS, _MOST_BUCKETS = 100_000, 2**16
_MOST_COMPARISONS_FOR_A_PAIR, _MOST_BUCKETS_FOR_A_KEY = 1.5, 4
_LEAST_KEYS = 50_000

# A start, the cost of each power of two, and the powers at which a climb may stop.
_HILLS: list[tuple[int, Callable[[float], float], range]] = [
    (16, lambda power: abs(power - 12), range(12, 13)),
    (4096, lambda power: abs(power - 5), range(5, 6)),
    (256, lambda power: abs(power - 8), range(8, 9)),
    (8, lambda power: power, range(1)),
    (2, lambda power: max(abs(power - 9), 3), range(6, 13)),
]


@exercise(hint="Keep the buckets in proportion to the keys, as far as the cache allows.")
def rule(buckets_for: Callable[[int], int]) -> str:
    for keys in 50, 1000, 14_000, 10**6:
        buckets, most = buckets_for(keys), min(_MOST_BUCKETS_FOR_A_KEY * keys, _MOST_BUCKETS)
        said = f"For {keys:,} keys you choose {buckets} buckets"
        require(isinstance(buckets, Integral), f"{said}, which is no integer.")
        require(1 <= buckets <= most, f"{said}, but the limits are 1 and {most:,}.")
        if keys <= _MOST_BUCKETS:
            each = _comparisons(keys, buckets) / _PAIRS
            require(each <= _MOST_COMPARISONS_FOR_A_PAIR, f"{said}: {each:.2f} comparisons a pair.")
    return "One line suits every input. But its cap suits only one machine."


@exercise(hint="Keep the costs that you know. Look both ways, and move only if it is cheaper.")
def climb(search: Callable[[Callable[[int], float], int], int]) -> str:
    for start, shape, tops in _HILLS:
        asked: list[int] = []
        stop = search(_counted(shape, asked), start)
        story = f"From {start} you tried {asked}"
        require(
            stop in [2**power for power in tops], f"{story}, and gave {stop}: not the cheapest."
        )
        steps = abs(math.log2(stop / start))
        require(len(asked) <= steps + 3, f"{story}, which is more than a climb needs.")
    return "A few runs in place of a sweep. But on two hills, you would find only the nearer."


@exercise(hint="The sample reads short stretches. In what order does a stretch show few keys?")
def fool(answer: Any) -> str:
    keys = as_keys(answer)
    distinct, features = len(np.unique(keys)), sample_features(tally, keys)
    require(distinct >= _LEAST_KEYS, f"There are only {distinct:,} different keys.")
    assert features is not None
    outcome = f"There are {distinct:,} keys, and the sample suggests {features.distinct_keys:,}."
    require(features.distinct_keys < distinct / 10, outcome)
    return f"{outcome} A tuner would plan for far too small a table."


@exercise(hint="Divide each row by its least time. Then find each column's greatest.")
def safest(choose: Callable[[Any], int]) -> str:
    for seconds, setting in (
        ([[1, 2, 9], [9, 2, 1]], 1),
        ([[4, 3, 1], [100, 150, 120]], 2),
        ([[15, 10], [15, 10], [15, 10], [10, 20]], 0),
    ):
        chosen = np.asarray(choose(np.array(seconds, float))).tolist()
        expect(chosen, setting, f"for {seconds}")
    return "The safest setting may be the fastest for no job at all."


def _comparisons(keys: int, buckets: int) -> int:
    text = ms.generate.text(_PAIRS, distinct=keys, skew=0)
    trace = ms.apps.word_count().trace(text, store="phoenix", buckets=buckets, workers=1)
    return trace.counters["comparisons"]


def _counted(shape: Callable[[float], float], asked: list[int]) -> Callable[[int], float]:
    """A cost that notes its calls. Refusing a repeat also ends a climb that goes in circles."""

    def cost(buckets: int) -> float:
        require(buckets not in asked, f"After {asked}, you asked for {buckets} again.")
        require(1 <= buckets <= 2**30, f"After {asked}, you asked for {buckets} buckets.")
        asked.append(buckets)
        return shape(math.log2(buckets))

    return cost

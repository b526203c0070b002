"""Check every answer, keep each contender's best setting, time them together, and report."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tests.benchmarks.errors import BenchmarkError
from tests.benchmarks.timing import interleaved

ROUNDS = 9
TRIAL_ROUNDS = 3


class Contender(NamedTuple):
    """`run()` is timed. `read` puts its result in the oracle's form, and is not.

    Contenders with one name are settings of one program, and only the fastest competes.
    """

    name: str
    run: Callable
    read: Callable = lambda result: result
    setting: str = ""


def identical(answer, expected):
    if isinstance(expected, tuple):
        return len(answer) == len(expected) and all(map(identical, answer, expected, strict=True))
    if isinstance(expected, np.ndarray):
        return np.array_equal(answer, expected)
    return answer == expected


def compare(title, expected, ours, peers, target, extras=(), same=identical, rounds=ROUNDS):
    """Each of `ours` should be `target` times as fast as the best of `peers`. `extras` need not."""
    print(f"\n{title}")
    for contender in (*ours, *peers, *extras):
        check(contender, expected, same)  # which also warms it up
    ours, peers = best_settings(ours), best_settings(peers)
    field = [*peers, *ours, *extras]
    timings = interleaved([contender.run for contender in field], rounds)
    best_peer = min(timing.median for timing in timings[: len(peers)])
    for contender, timing in zip(field, timings, strict=True):
        ratio = best_peer / timing.median
        judged = f"target {target:g}x: {verdict(ratio >= target)}" if contender in ours else ""
        print(f"  {label(contender):46}{timing}  {ratio:6.2f}x  {judged}".rstrip())


def check(contender, expected, same):
    if not same(contender.read(contender.run()), expected):
        raise BenchmarkError(f"{label(contender)} disagrees with the oracle")


def best_settings(contenders):
    names = dict.fromkeys(contender.name for contender in contenders)
    return [fastest([each for each in contenders if each.name == name]) for name in names]


def fastest(settings):
    if len(settings) == 1:
        return settings[0]
    timings = interleaved([each.run for each in settings], TRIAL_ROUNDS)
    for each, timing in zip(settings, timings, strict=True):
        print(f"    tried {label(each)}: {timing.median:.4f} s")
    return settings[timings.index(min(timings))]


def label(contender):
    return f"{contender.name}, {contender.setting}" if contender.setting else contender.name


def verdict(met):
    return "met" if met else "MISSED"

"""The collectors' trade: the time for each byte collected, against the room that can be used."""

import math
from bisect import bisect
from functools import partial

import numpy as np

from mrskel.memory import Heap, PairRun
from mrskel.memory.old_space import COLLECTORS
from mrskel.native import Layout
from tests.benchmarks.contest import verdict
from tests.benchmarks.timing import interleaved

ROUNDS = 5
OLD_SPACE = 32_000_000
SUMS, LISTS = Layout(2, 1, ("sum int64",)), Layout(1, 1)
CONTENTS = {  # layout, rows, distinct keys, values in a row
    "word counts": (SUMS, 400_000, 100_000, 1),
    "short lists": (LISTS, 400_000, 100_000, 3),
    "long lists": (LISTS, 10_000, 1000, 200),
}


def main():
    for name, (layout, rows, keys, length) in CONTENTS.items():
        run = uncollected(layout, rows, keys, length)
        print(f"\n{name}, {run.size / 1e6:.1f} MB")
        costs = nanoseconds_per_byte(layout, run)
        rooms = {name: usable_share(each, layout, length) for name, each in COLLECTORS.items()}
        for each in COLLECTORS:
            print(f"  {each:14}{costs[each]:6.2f} ns a byte, and can fill {rooms[each]:4.0%}")
        is_trade = costs["copying"] < costs["compacting"] and rooms["copying"] < rooms["compacting"]
        print(f"  copying is quicker, and compacting holds more: {verdict(is_trade)}")


def uncollected(layout, rows, keys, length):
    lanes = np.full((rows, layout.counting.width), length)
    lanes[:, 0] = np.random.default_rng(0).integers(0, keys, rows)
    return PairRun(lanes, np.ones((rows * length, 1), np.int64))


def nanoseconds_per_byte(layout, run):
    """Each round gets a copy of its own, since compacting changes what it is given."""

    def collect_next(collector, copies):
        return collector.collect(layout, next(copies), Heap(math.inf), 0)

    jobs = []
    for collector in COLLECTORS.values():
        copies = [PairRun(run.rows.copy(), run.values.copy()) for _ in range(ROUNDS + 1)]
        jobs.append(partial(collect_next, collector, iter(copies)))
        jobs[-1]()
    timings = zip(COLLECTORS, interleaved(jobs, ROUNDS), strict=True)
    return {name: timing.median * 1e9 / run.size for name, timing in timings}


def usable_share(collector, layout, length):
    """How much of the old space may be filled, with the collector's reserve left free."""
    row_bytes = 8 * (layout.counting.width + length)

    def footprint(rows):
        return rows * row_bytes + collector.reserve(layout, rows, rows * length)

    return (bisect(range(OLD_SPACE), OLD_SPACE, key=footprint) - 1) * row_bytes / OLD_SPACE

"""100 M pairs, whose reducer needs every value, through a heap of 64 MB."""

import math
from functools import partial

from tests.benchmarks import large_jobs
from tests.benchmarks.contest import verdict
from tests.benchmarks.resident import growth_and_counters
from tests.benchmarks.timing import interleaved

PAIRS, HEAP = 100_000_000, 64_000_000
MOST_GROWTH = 1.25 * HEAP + 32e6
MOST_SLOWDOWN = 3


def main():
    for reducer, rounds in (("compiled", 5), ("plain", 1)):
        print(f"\n{PAIRS:,} pairs over {large_jobs.KEYS:,} keys, with a {reducer} reducer")
        report_memory(reducer)
        report_time(reducer, rounds)


def report_memory(reducer):
    growth, counters = growth_and_counters(reducer, PAIRS, heap=HEAP)
    print(f"  {'spilled':46}{counters['spilled_bytes'] / 1e6:8.1f} MB")
    for name, size, most in (
        ("peak_bytes", counters["peak_bytes"], HEAP),
        ("resident growth", growth, MOST_GROWTH),
    ):
        judged = f"target {most / 1e6:g} or less: {verdict(size <= most)}"
        print(f"  {name:46}{size / 1e6:8.1f} MB  {judged}")


def report_time(reducer, rounds):
    run = large_jobs.PROGRAMS[reducer].run
    run(range(large_jobs.WARM_UP_PAIRS), heap="1MB")
    jobs = [partial(run, range(PAIRS), heap=heap) for heap in (math.inf, HEAP)]
    unlimited, bounded = interleaved(jobs, rounds)
    ratio = bounded.median / unlimited.median
    judged = f"target {MOST_SLOWDOWN}x or less: {verdict(ratio <= MOST_SLOWDOWN)}"
    print(f"  {'heap=math.inf':46}{unlimited}")
    print(f"  {f'heap={HEAP:,}':46}{bounded}  {ratio:6.2f}x  {judged}")
    # A virtual machine may be slow to give out fresh memory, which flatters the bounded run.
    print(f"  {'quickest against quickest':46}{bounded.least / unlimited.least:8.2f}x")

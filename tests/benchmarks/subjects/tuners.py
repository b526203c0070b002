"""The rule and the learned tuner against the best fixed setting, on workloads new to both.

The best is found by trying every setting. It is then timed afresh, in turns with the two tuners,
so that its luck in the search does not count. The learned tuner's time includes its sample.
"""

import gc
import math
import statistics
import time
from functools import partial

import mrskel as ms
from mrskel.measure import Workload, training_sweeps
from mrskel.measure.answers import first_difference
from mrskel.measure.compiler_watch import CompilerWatch
from mrskel.measure.stopwatch import OverdueError, Stopwatch
from mrskel.measure.wording import describe
from tests.benchmarks.contest import verdict
from tests.benchmarks.errors import BenchmarkError
from tests.benchmarks.machine import CORES

MEAN_TARGET, WORST_TARGET = 1.1, 1.5
HOPELESS, FINALISTS = 2.5, 4
MOST_KEYS_COMPARED = 30_000  # Larger answers take longer to sort than the whole search.

HELD_OUT = [
    Workload(*job, seed=200 + number)
    for number, job in enumerate(
        [
            (12_000, 800),
            (95_000, 30_000, "zipf"),
            (210_000, 14_000, "uniform", "words"),
            (55_000, 2500, "zipf", "integers", "list"),
            (4_200_000, 1),
            (3_700_000, 1300),
            (3_900_000, 52_000),
            (2_900_000, 1_300_000),
            (3_600_000, 510_000, "zipf"),
            (3_100_000, 95_000, "sorted"),
            (2_100_000, 1_600_000, "sorted"),
            (2_700_000, 260_000, "drifting"),
            (1_900_000, 64_000, "zipf", "words"),
            (1_500_000, 410_000, "uniform", "words"),
            (1_600_000, 130_000, "drifting", "words"),
            (2_000_000, 11_000, "uniform", "tuples"),
            (1_700_000, 380_000, "zipf", "tuples"),
            (2_300_000, 45, "uniform", "integers", "list"),
            (1_900_000, 520_000, "uniform", "integers", "list"),
            (1_400_000, 38_000, "drifting", "integers", "list"),
            (1_300_000, 27_000, "zipf", "words", "list"),
            (1_000_000, 90_000, "sorted", "tuples", "list"),
            (11_000_000, 10_000_000),
        ]
    )
]


def main():
    tuner = trained()
    summarise([regrets(workload, tuner) for workload in HELD_OUT])


def trained():
    sweeps = training_sweeps()
    tuner = ms.learn(sweeps)
    print(f"Learned from {len(sweeps)} other workloads:\n{tuner}\n")
    return tuner


def regrets(workload, tuner):
    skeleton, x = workload.skeleton, workload.make_input()
    best = searched(skeleton, x, workload.keys)
    jobs = partial(skeleton.run, x, **best), partial(skeleton.run, x)
    jobs += (partial(tuner.run, skeleton, x),)
    check(workload, jobs)
    fixed, rule, learned = in_turns(jobs, rounds=5 if workload.keys > 10**6 else 7)
    print(
        f"  {workload!s:54}{fixed * 1000:7.2f} ms  rule {rule / fixed:.2f}  "
        f"learned {learned / fixed:.2f}  best: {describe(best)}; "
        f"learned: {describe(tuner.options(skeleton, x))}"
    )
    return rule / fixed, learned / fixed


def settings(keys):
    """Stores x buckets x workers x key pool. Likely winners come first, to cut the rest sooner."""
    room = 2 ** (2 * keys).bit_length()
    buckets = {
        "partitioned": [None, 16, 64, 1024],
        "hash": [None, *sorted({max(room // 16, 64), max(room // 4, 64), max(room, 64)})],
        **{store: [max(room, 256)] for store in ("cached", "phoenix", "concurrent", "serial")},
    }
    return [
        {"store": store, "workers": workers}
        | ({"buckets": count} if count else {})
        | ({"key_pool": True} if is_pooled else {})
        for is_pooled in (False, True)
        for workers in sorted({CORES, max(CORES // 2, 1), 1}, reverse=True)
        for store, counts in buckets.items()
        for count in counts
    ]


def searched(skeleton, x, keys):
    """Two runs of each setting, unless the first is hopeless, and then a final among the best."""
    times, field = [], settings(keys)
    for setting in field:
        limit = HOPELESS * min(times, default=math.inf)
        seconds = seconds_within(limit, skeleton, x, setting)
        # Fresh memory can slow a first run severalfold, so the fast stores always get a second.
        is_fast = setting["store"] in ("hash", "partitioned") and "key_pool" not in setting
        if is_fast or seconds < limit:
            seconds = min(seconds, seconds_within(limit, skeleton, x, setting))
        times.append(seconds)
    ranked = sorted(range(len(field)), key=times.__getitem__)
    finalists = [field[i] for i in ranked[:FINALISTS] if times[i] < 1.5 * min(times)]
    medians = in_turns([partial(skeleton.run, x, **each) for each in finalists], rounds=3)
    return finalists[medians.index(min(medians))]


def seconds_within(limit, skeleton, x, options):
    stopwatch, compiler = Stopwatch(), CompilerWatch()
    with stopwatch.turn(), compiler.watching():
        patience = partial(compiler.seconds_left, time.perf_counter(), limit)
        try:
            trace = stopwatch.trace(skeleton, x, options, patience)
        except OverdueError:
            stopwatch.outwait_abandoned_runs()
            return math.inf
    return trace.seconds - trace.compile_seconds


def check(workload, jobs):
    expected = jobs[0]()
    for answer in (job() for job in jobs[1:]):
        is_small = workload.keys <= MOST_KEYS_COMPARED and workload.reduce != "list"
        is_same = not (is_small and first_difference(expected, answer))
        if not (is_same and len(answer) == len(expected) == workload.keys):
            raise BenchmarkError(f"the answers differ on {workload}")


def in_turns(jobs, rounds):
    """Median seconds. Each timed run follows one of its own, which leaves it warm memory."""
    seconds = [[] for _ in jobs]
    gc.disable()
    for first in range(rounds):
        for turn in range(first, first + len(jobs)):
            job = jobs[turn % len(jobs)]
            job()
            start = time.perf_counter()
            answer = job()
            seconds[turn % len(jobs)].append(time.perf_counter() - start)
            del answer
    gc.enable()
    return list(map(statistics.median, seconds))


def summarise(rows):
    for name, ratios in zip(("rule", "learned"), zip(*rows, strict=True), strict=True):
        mean, worst = statistics.geometric_mean(ratios), max(ratios)
        print(
            f"{name:8} geometric mean {mean:.3f} (target {MEAN_TARGET}: "
            f"{verdict(mean <= MEAN_TARGET)}), worst {worst:.2f} (target {WORST_TARGET}: "
            f"{verdict(worst <= WORST_TARGET)})"
        )

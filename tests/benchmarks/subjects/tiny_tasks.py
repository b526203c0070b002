"""What a task costs: a `Map` over parts that take no time, against the usual pools."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from joblib import Parallel, delayed

import mrskel as ms
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.machine import CORES

PARTS, TARGET = 100_000, 5
JOBLIB_SETTINGS = [  # its automatic batches are several times slower than any of these
    *(("threading", size) for size in (1000, PARTS // CORES)),
    *(("loky", size) for size in (1000, 10_000)),
]


def main():
    program = ms.Map(range, increment, list)
    with ThreadPoolExecutor(CORES) as pool:
        executor = Contender("ThreadPoolExecutor.map", lambda: [*pool.map(increment, range(PARTS))])
        compare(
            f"Map over {PARTS:,} trivial parts",
            list(range(1, PARTS + 1)),
            ours=[Contender("mrskel", partial(program.run, PARTS))],
            peers=[executor, *(joblib_with(*each) for each in JOBLIB_SETTINGS)],
            target=TARGET,
            rounds=3,
        )


def increment(x):
    return x + 1


def joblib_with(backend, batch_size):
    parallel, task = Parallel(CORES, backend=backend, batch_size=batch_size), delayed(increment)
    setting = f"{backend}, batches of {batch_size}"
    return Contender("joblib", lambda: parallel(map(task, range(PARTS))), setting=setting)

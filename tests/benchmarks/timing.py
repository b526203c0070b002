"""One way to time everybody."""

import gc
import statistics
import time
from typing import NamedTuple

GLANCE_SECONDS = 0.02
MOST_GLANCES = 100


class Timing(NamedTuple):
    median: float
    least: float
    most: float

    @classmethod
    def of(cls, seconds):
        return cls(statistics.median(seconds), min(seconds), max(seconds))

    def __str__(self):
        return f"{self.median:8.4f} s ({self.least:.4f}-{self.most:.4f})"


def interleaved(jobs, rounds):
    """A `Timing` for each job. They take turns, so a slow spell of the machine hits them all."""
    seconds = [[] for _ in jobs]
    for first in range(rounds):
        for turn in range(first, first + len(jobs)):
            seconds[turn % len(jobs)].append(seconds_of(jobs[turn % len(jobs)]))
    return list(map(Timing.of, seconds))


def seconds_of(job):
    settle()
    gc.disable()  # a collection would charge this job for walking the oracle's objects
    try:
        start = time.perf_counter()
        _result = job()  # held, so that freeing it is not timed
        return time.perf_counter() - start
    finally:
        gc.enable()


def settle():
    """Wait until this process is idle: thread pools spin for a while after their work ends."""
    for _ in range(MOST_GLANCES):
        before = time.process_time()
        time.sleep(GLANCE_SECONDS)
        if time.process_time() - before < GLANCE_SECONDS / 10:
            return
    print("  warning: some thread is still busy, and may slow the next timing")

"""A thousand mixed runs, and what the process holds after them. `test_long_use.py` runs it."""

import gc
import json
import os
import signal
import sys
import threading
import time
from concurrent.futures import CancelledError
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import psutil
import pytest

import mrskel as ms
from mrskel.memory import pages
from mrskel.runtime import threads
from tests.memory.pressure import HEAP, scattered

STORES = cycle(["auto", "hash", "partitioned", "serial", "concurrent", "cached", "phoenix"])
TEXT = "To be, or not to be: antidisestablishmentarianism\n" * 2000


@ms.jit
def fussy(keys, values, emit):
    doubled = np.ones(100_000) * 2
    for i in range(len(keys)):
        if keys[i] < 0:
            raise ValueError("A negative key")
        while values[i] < 0:
            emit(0, 0)
        emit(keys[i], values[i] * int(doubled[0]))


@ms.jit
def reciprocal(window):
    return 1 // window[1]


sums, lists = ms.MapReduce(fussy, "sum"), ms.MapReduce(fussy)


def sum_by_key():
    assert sum(sums.run(scattered(5000, 50), store=next(STORES)).values()) == 5000 * 4999


def count_words():
    assert ms.apps.word_count().run(TEXT + "again").top(1) == [("be", 4000)]


def spill():
    assert lists.trace(scattered(50_000, 50), heap=HEAP).counters["spilled_bytes"]


def fail_after_spilling():
    keys, values = scattered(50_000, 50)
    keys[-1] = -1
    with pytest.raises(ValueError, match="negative"):
        lists.run((keys, values), heap=HEAP, store="serial")


def fail_in_a_stencil():
    with pytest.raises(ZeroDivisionError):
        ms.Stencil(reciprocal).run(np.arange(50_000))


def cancel():
    keys, values = scattered(20_000, 50)
    values[-1] = -1
    future = sums.submit((keys, values), store="hash")
    time.sleep(0.002)  # either way is right: still mapping, or in the endless loop
    assert future.cancel()
    assert future.wait_stopped(60)
    with pytest.raises(CancelledError):
        future.result()


def interrupt():
    def spin(part):
        if part[0] == 0:
            os.kill(os.getpid(), signal.SIGINT)
        while True:
            part[0] += 1

    with pytest.raises(KeyboardInterrupt):
        ms.Map(list, spin, list).run(np.arange(2)[:, None] * np.ones(20_000), workers=2)


def abandon_a_stream():
    stream = ms.Pipe(np.ones, ms.Farm(np.sum)).stream(count(10_000))
    assert list(islice(stream, 3)) == [10_000, 10_001, 10_002]


def fail_in_a_stream():
    with pytest.raises(ZeroDivisionError):
        list(ms.Farm(lambda n: np.ones(20_000) * (1 / n)).stream(range(-5, 5)))


def on_processes():
    program = ms.Map(lambda x: np.split(x, 2), lambda part: 1 // int(part[0]), sum)
    assert program.run(np.ones(300_000), backend="processes", workers=2) == 2
    with pytest.raises(ZeroDivisionError):
        program.run(np.zeros(300_000), backend="processes", workers=2)


QUICK = [sum_by_key, count_words, fail_in_a_stencil, cancel, abandon_a_stream, fail_in_a_stream]
KINDS = [*QUICK * 4, *[spill, fail_after_spilling] * 2, interrupt, on_processes]


def held():
    gc.collect()
    deadline = time.monotonic() + 60
    while threads._busy and time.monotonic() < deadline:
        time.sleep(0.01)
    gc.collect()
    pages.trim(0)
    process = psutil.Process()
    return {
        "bytes": process.memory_info().rss,
        "objects": sys.getallocatedblocks(),
        "busy threads": len(threads._busy),
        "threads": threading.active_count(),
        "processes": len(process.children()),
        "open files": process.num_fds(),
        "temporary files": len(list(Path(os.environ["TMPDIR"]).rglob("*"))),
    }


def growth(runs):
    """Print how much more is held after so many runs than after a warming up."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    readings = []
    for length in (3 * len(KINDS), runs):
        for kind in islice(cycle(KINDS), length):
            kind()
        readings.append(held())
    print(json.dumps({name: readings[1][name] - before for name, before in readings[0].items()}))

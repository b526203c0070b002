"""Streams: the service time of sleeping stages against the textbook's, and the cost of an item."""

import statistics
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import Queue

import mrskel as ms
from tests.benchmarks.contest import Contender, compare, verdict
from tests.benchmarks.errors import BenchmarkError

TOLERANCE = 0.1
ROUNDS = 3
FILLING, STEADY = 12, 36  # items; a farm gives results in bursts, so every width divides both
TINY_ITEMS = 10_000


def nap(milliseconds):
    return lambda x: time.sleep(milliseconds / 1000) or x


def shapes():
    """Name, program, options, and the milliseconds between results, worked out by hand."""
    line = ms.Pipe(nap(10), nap(30), nap(10))
    farmed = ms.Pipe(nap(10), ms.Farm(nap(30), 3), nap(10))
    farms = ms.Pipe(ms.Farm(nap(40), 4), ms.Farm(nap(60), 6))
    parts = ms.Pipe(nap(10), ms.Map(lambda x: [x] * 3, nap(15), min))
    return [
        ("Pipe(10, 30, 10)", line, {}, 30),
        ("Pipe(10, Farm(30, 3), 10)", farmed, {}, 10),
        ("Pipe(10, Farm(60, 4), 10)", ms.Pipe(nap(10), ms.Farm(nap(60), 4), nap(10)), {}, 15),
        ("Farm(Pipe(10, 30, 10), 3)", ms.Farm(line, 3), {}, 10),
        ("Pipe(Farm(40, 4), Farm(60, 6))", farms, {}, 10),
        ("Pipe(10, Map of 3 x 15), 4 workers", parts, {"workers": 4}, 15),
        ("Farm(20, 6), 2 workers", ms.Farm(nap(20), 6), {"workers": 2}, 10),
    ]


def service_milliseconds(program, options):
    """The mean gap between results, once the pipe is full and before it drains."""
    items = range(FILLING + STEADY + FILLING)
    results, times = zip(
        *((x, time.perf_counter()) for x in program.stream(items, **options)), strict=True
    )
    if results != tuple(items):
        raise BenchmarkError("a stream lost its order")
    return (times[FILLING + STEADY] - times[FILLING]) / STEADY * 1000


def service_times():
    print("\nMilliseconds between results, for stages that sleep")
    for name, program, options, textbook in shapes():
        measured = statistics.median(service_milliseconds(program, options) for _ in range(ROUNDS))
        excess = measured / textbook - 1
        judged = f"within {TOLERANCE:.0%}: {verdict(abs(excess) <= TOLERANCE)}"
        print(f"  {name:38}{measured:6.2f}, textbook {textbook}  {excess:+6.1%}  {judged}")


def queue_pipeline(stages, items, look_ahead):
    """A thread for each stage, with bounded queues between them."""
    end, queues = object(), [Queue(look_ahead) for _ in range(len(stages) + 1)]

    def relay(f, source, outbox):
        for x in source:
            outbox.put(f(x))
        outbox.put(end)

    sources = [items, *(iter(queue.get, end) for queue in queues)]
    for arguments in zip([int, *stages], sources, queues, strict=False):
        threading.Thread(target=relay, args=arguments).start()
    return list(sources[-1])


def bounded_map(pool, f, items, look_ahead):
    """`pool.map` reads all its input first. This is the usual way to bound it."""
    results, futures = [], deque()
    for x in items:
        futures.append(pool.submit(f, x))
        if len(futures) == look_ahead:
            results.append(futures.popleft().result())
    return results + [future.result() for future in futures]


def streamed(program, items, look_ahead):
    return list(program.stream(items, look_ahead=look_ahead))


def overheads(look_ahead):
    items = range(TINY_ITEMS)
    title = f"{TINY_ITEMS:,} trivial items, at most {look_ahead} ahead"
    with ThreadPoolExecutor(2) as pool:
        compare(
            f"{title}: a farm of two",
            list(items),
            [Contender("mrskel", partial(streamed, ms.Farm(abs, 2), items, look_ahead))],
            [Contender("ThreadPoolExecutor", partial(bounded_map, pool, abs, items, look_ahead))],
            target=2,
            extras=[
                Contender("ThreadPoolExecutor.map, unbounded", lambda: list(pool.map(abs, items)))
            ],
            rounds=5,
        )
    compare(
        f"{title}: a pipe of three",
        list(items),
        [Contender("mrskel", partial(streamed, ms.Pipe(abs, abs, abs), items, look_ahead))],
        [
            Contender(
                "threads and queues", partial(queue_pipeline, [abs] * 3, items, look_ahead // 4)
            )
        ],
        target=2,
        rounds=5,
    )


def main():
    service_times()
    overheads(look_ahead=16)
    overheads(look_ahead=256)

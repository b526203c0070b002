"""How far the time predicted from a one-worker trace is from the time measured on more workers."""

import hashlib
import statistics
import time

import numpy as np

import mrskel as ms
from tests.benchmarks.contest import verdict
from tests.benchmarks.timing import settle

SLEEPING_TARGET, COMPUTING_TARGET = 0.10, 0.15


def main():
    print("\nMuscles that sleep")
    for title, (program, x) in sleeping_programs().items():
        report(title, program, x, (2, 4, 8, 16), rounds=3, target=SLEEPING_TARGET)
    print("\nMuscles that compute")
    for title, (program, x, options) in computing_programs().items():
        program.run(x, workers=2, **options)
        report(title, program, x, (2,), rounds=3, target=COMPUTING_TARGET, **options)
    print("\nApplications")
    for title, program, x, options in applications():
        for workers in 1, 2:
            program.run(x, workers=workers, **options)
        report(title, program, x, (2,), rounds=5, **options)


def report(title, program, x, counts, rounds, target=None, **options):
    """Medians over rounds. Each traces one worker, and then times untraced runs on more."""
    traces, times = [], {workers: [] for workers in counts}
    for _ in range(rounds):
        traces.append(program.trace(x, workers=1, **options))
        for workers in counts:
            start = time.perf_counter()
            program.run(x, workers=workers, **options)
            times[workers].append(time.perf_counter() - start)
    alone = statistics.median(trace.seconds for trace in traces)
    on_16 = statistics.median(trace.seconds / trace.predict(16) for trace in traces)
    for workers in counts:
        predicted = statistics.median(trace.predict(workers) for trace in traces)
        measured = statistics.median(times[workers])
        error = predicted / measured - 1
        judged = f"target {target:.0%}: {verdict(abs(error) <= target)}" if target else ""
        print(
            f"  {title:30} 1: {alone * 1000:5.0f} ms  {workers:2}: {measured * 1000:5.0f} ms, "
            f"predicted {predicted * 1000:5.0f} ms ({error:+6.1%})  "
            + (judged or f"on 16 cores {on_16:.1f}x")
        )
    settle()


def sleeping_programs():
    uneven = np.random.default_rng(0).exponential(0.012, 40).tolist()
    return {
        "Uneven Map": (ms.Map(list, time.sleep, len), uneven),
        "DaC": (ms.DaC(lambda n: n > 3, split_unevenly, nap_for_each, nap_and_sum), 60),
        "Serial merge": (ms.Map(list, time.sleep, nap_for_all), [0.012] * 24),
    }


def split_unevenly(n):
    time.sleep(0.003)
    return n // 3, n - n // 3


def nap_for_each(n):
    time.sleep(0.004 * n)
    return n


def nap_and_sum(parts):
    time.sleep(0.003)
    return sum(parts)


def nap_for_all(parts):
    time.sleep(0.003 * len(parts))


def scramble(steps):
    state = 1
    for _ in range(steps):
        state = (state * state + 12345) % 1_000_003
    return state


def digest(size):
    return hashlib.sha256(BYTES[:size]).digest()


BYTES = memoryview(bytes(30_000_000))


def computing_programs():
    sizes, compiled = np.random.default_rng(1).uniform(0.1, 1, 12), ms.jit(scramble)

    def scaled(most):
        return (sizes * most).astype(int).tolist()

    halving = ms.DaC(lambda n: n > 4_000_000, lambda n: (n // 3, n - n // 3), compiled, sum)
    merging = ms.Map(list, compiled, lambda parts: compiled(15_000_000))
    plain = ms.Map(list, scramble, sum)
    return {
        "Uneven Map, compiled": (ms.Map(list, compiled, sum), scaled(6_000_000), {}),
        "DaC, compiled": (halving, 40_000_000, {}),
        "Serial merge, compiled": (merging, scaled(4_000_000), {}),
        "Plain, releases the GIL": (ms.Map(list, digest, len), scaled(len(BYTES)), {}),
        "Plain, holds the GIL": (plain, scaled(400_000), {}),
        "Plain, on processes": (plain, scaled(400_000), {"backend": "processes"}),
    }


def applications():
    apps, generate, random = ms.apps, ms.generate, np.random.default_rng(2)
    novels = ms.datasets.novels()
    text, floats = ms.Text(novels.documents * 10), random.random(5_000_000)
    yield "word_count", apps.word_count(), text, {}
    yield "word_count, phoenix", apps.word_count(), novels, {"store": "phoenix"}
    yield "word_count, concurrent", apps.word_count(), novels, {"store": "concurrent"}
    yield (
        "word_count, phoenix, 4 MB",
        apps.word_count(),
        novels,
        {"store": "phoenix", "heap": "4MB"},
    )
    yield "inverted_index", apps.inverted_index(), text, {}
    yield "string_match", apps.string_match(["Emma", "sense"]), text, {}
    yield "histogram", apps.histogram(), np.tile(ms.datasets.photograph(), (10, 10, 1)), {}
    points = generate.points(300_000, 8)
    yield "kmeans", apps.kmeans(32, init=points[:32], max_iter=10), points, {}
    yield "pca", apps.pca(), random.random((400_000, 32)), {}
    yield "linear_regression", apps.linear_regression(), random.random((10_000_000, 2)), {}
    pair = generate.matrices(1400, dtype=np.float64)
    yield "matmul", apps.matmul(), pair, {}
    yield "matmul, chunks=16", apps.matmul(), pair, {"chunks": 16}
    yield "strassen", apps.strassen(cutoff=700), pair, {}
    yield "mandelbrot", apps.mandelbrot(2000), 600, {}
    yield "n_queens", apps.n_queens(), 13, {}
    yield "life", apps.life(10), random.random((2000, 2000)) < 0.3, {}
    yield "pi_digits", apps.pi_digits(), 50_000, {}
    for sort in apps.merge_sort, apps.quicksort:
        yield sort.__name__, sort(), floats, {}
        yield f"{sort.__name__}, cutoff=2**18", sort(cutoff=2**18), floats, {}

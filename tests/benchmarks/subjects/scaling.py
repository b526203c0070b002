"""What is serial in each application, and the speedup that a one-worker trace predicts."""

from collections import Counter

import numpy as np

import mrskel as ms
from mrskel.apps.sorting import default_cutoff
from tests.benchmarks.contest import verdict

CORES, TARGET, ROUNDS = 16, 12, 3


def main():
    print(f"\nPredicted from one-worker traces, not measured on {CORES} cores")
    for application in applications():
        report(*application)


def report(title, program, x, chunks=None):
    """The median trace. The first may compile, which a prediction leaves out."""
    traces = [program.trace(x, workers=1, chunks=chunks) for _ in range(ROUNDS)]
    trace = sorted(traces, key=predicted_speedup)[ROUNDS // 2]
    speedup, alone = predicted_speedup(trace), trace.replay(1)
    print(
        f"  {title:44} work {alone.work * 1000:5.0f} ms, span {alone.span * 1000:5.1f} ms, "
        f"predicted {speedup:4.1f}x  target {TARGET}x: {verdict(speedup >= TARGET)}"
    )
    serial = serial_seconds(trace.replay(CORES)).most_common(4)
    print("      serial:", ", ".join(f"{name} {each * 1000:.1f} ms" for name, each in serial))


def predicted_speedup(trace):
    return trace.predict(1) / trace.predict(CORES)


def serial_seconds(trace):
    """For each muscle, how long it ran with no other. The time when none ran is the engine's."""
    edges = [(task.start, 1, task.name) for task in trace.tasks]
    edges += [(task.end, -1, task.name) for task in trace.tasks]
    seconds, running, last = Counter(), Counter(), 0.0
    for time, change, name in [*sorted(edges), (trace.seconds, 0, "")]:
        if running.total() <= 1:
            seconds[next(running.elements(), "between tasks")] += time - last
        running[name] += change
        last = time
    return seconds


def applications():
    """Those that cut their input by the number of workers are told to cut it as for CORES."""
    apps, generate, random = ms.apps, ms.generate, np.random.default_rng(2)
    novels = ms.datasets.novels().documents
    yield "word_count, the novels x 80", apps.word_count(), ms.Text(novels * 80)
    yield "inverted_index, the novels x 15", apps.inverted_index(), ms.Text(novels * 15)
    matching = apps.string_match(["Emma", "sense"])
    yield "string_match, the novels x 130", matching, ms.Text(novels * 130)
    photograph = ms.datasets.photograph()
    yield "histogram, the photograph x 2,000", apps.histogram(), np.tile(photograph, (2000, 1, 1))
    points = generate.points(10**6, 3, clusters=100, spread=3)
    given = apps.kmeans(100, points[:100], max_iter=10)
    yield "kmeans, 10⁶ x 3, k=100, 10 rounds", given, points
    yield "kmeans, the same with its seeding", apps.kmeans(100, max_iter=10), points
    longer = apps.kmeans(100, points[:100], max_iter=2)
    yield "kmeans, 10⁷ x 3, k=100, 2 rounds", longer, np.tile(points, (10, 1))
    table = np.tile(random.random((10**5, 100)), (15, 1))
    yield "pca, 1,500,000 x 100", apps.pca(), table
    yield "linear_regression, 75,000,000 points", apps.linear_regression(), table.reshape(-1, 2)
    del table
    pair = generate.matrices(2000, dtype=np.float64)
    yield "matmul, 2000² floats", apps.matmul(), pair, CORES
    yield "matmul, 2500² integers", apps.matmul(), generate.matrices(2500)
    yield "strassen, 2500²", apps.strassen(), generate.matrices(2500, dtype=np.float64)
    yield "mandelbrot, 1600², 2,000 steps", apps.mandelbrot(2000), 1600
    yield "n_queens, 14", apps.n_queens(), 14
    board = np.tile(random.random((500, 500)) < 0.3, (14, 14))
    yield "life, 7000², 4 rounds", apps.life(4), board
    floats = random.random(10**7)
    cutoff = default_cutoff(floats, CORES)
    for sort in apps.merge_sort, apps.quicksort:
        yield f"{sort.__name__}, 10⁷ floats", sort(cutoff), floats

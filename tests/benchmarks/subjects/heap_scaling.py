"""Word count as the text grows, and as the heap shrinks."""

import math
from functools import partial

import mrskel as ms
from tests.benchmarks import texts
from tests.benchmarks.contest import verdict
from tests.benchmarks.errors import BenchmarkError
from tests.benchmarks.timing import interleaved

COPIES, MOST_SLOWDOWN = 10, 11
HEAPS = (math.inf, "256MB", "128MB", "64MB", "32MB", "16MB", "8MB", "4MB")
PHOENIX = {"store": "phoenix", "buckets": 4096}

word_count = ms.apps.word_count()


def main():
    corpus = texts.english()
    ratio = report_growth(corpus, rounds=9)
    print(f"  target {MOST_SLOWDOWN}x or less: {verdict(ratio <= MOST_SLOWDOWN)}")
    report_growth(corpus, rounds=3, heap="8MB")
    report_shrinking(corpus)


def checked_trace(corpus, text, copies, **options):
    trace, counts = word_count.trace(text, **options), texts.expected_counts(corpus)[0]
    if dict(trace.result.items()) != {word: copies * count for word, count in counts.items()}:
        raise BenchmarkError(f"word count with {options} disagrees with the oracle")
    return trace


def report_growth(corpus, rounds, **options):
    """The copies bring no new word, so they should need no more memory."""
    print(f"\n{corpus.name}, once and {COPIES} times over, {options or 'default options'}")
    inputs = {copies: f"{corpus.text}\n" * copies for copies in (1, COPIES)}
    traces = [checked_trace(corpus, text, copies, **options) for copies, text in inputs.items()]
    jobs = [partial(word_count.run, text, **options) for text in inputs.values()]
    timings = interleaved(jobs, rounds)
    for copies, trace, timing in zip(inputs, traces, timings, strict=True):
        print(f"  {copies:2}x  {timing}  peak_bytes {trace.counters['peak_bytes'] / 1e6:.1f} MB")
    ratio = timings[1].median / timings[0].median
    print(f"  {ratio:.2f}x the time")
    return ratio


def report_shrinking(corpus):
    print(f"\n{corpus.name}, {PHOENIX}")
    print("  collector     heap  seconds  paused  minor  major  spilled MB")
    for collector in ("copying", "compacting"):
        for heap in HEAPS:
            options = {"heap": heap, "collector": collector, **PHOENIX}
            checked_trace(corpus, corpus.text, 1, **options)  # which also warms it up
            trace = word_count.trace(corpus.text, **options)
            paused, counters = sum(each.seconds for each in trace.collections), trace.counters
            print(
                f"  {collector:11}{heap:>7}{trace.seconds:9.3f}{paused:8.3f}"
                f"{counters['minor_collections']:7}{counters['major_collections']:7}"
                f"{counters['spilled_bytes'] / 1e6:12.1f}"
            )

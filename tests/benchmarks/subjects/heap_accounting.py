"""Whether `peak_bytes` tells the truth, and what a limit costs when it is never reached."""

import math
from functools import partial

import mrskel as ms
from tests.benchmarks import large_jobs, texts
from tests.benchmarks.contest import verdict
from tests.benchmarks.resident import growth_and_counters
from tests.benchmarks.timing import interleaved

PAIRS = 30_000_000
STORES = ("hash", "partitioned", "serial", "concurrent", "cached", "phoenix")
MOST_ERROR, MOST_COST = 0.25, 0.03


def main():
    report_agreement()
    report_cost()


def report_agreement():
    print(f"\n{PAIRS:,} pairs: peak_bytes against resident growth")
    for store in STORES:
        growth, counters = growth_and_counters("compiled", PAIRS, store=store)
        error = counters["peak_bytes"] / growth - 1
        sizes = f"{counters['peak_bytes'] / 1e6:8.1f} MB {growth / 1e6:8.1f} MB  {error:+6.1%}"
        judged = f"target within {MOST_ERROR:.0%}: {verdict(abs(error) <= MOST_ERROR)}"
        print(f"  {store:46}{sizes}  {judged}")


def report_cost():
    print("\nThe default heap against heap=math.inf")
    count_words = partial(ms.apps.word_count().run, texts.english().text)
    for name, run in (
        ("word count", count_words),
        ("word count, phoenix", partial(count_words, store="phoenix", buckets=2**16)),
        ("value lists", partial(large_jobs.PROGRAMS["compiled"].run, range(PAIRS // 10))),
    ):
        run()
        unlimited, default = interleaved([partial(run, heap=math.inf), run], rounds=25)
        cost = default.median / unlimited.median - 1
        judged = f"target under {MOST_COST:.0%}: {verdict(cost < MOST_COST)}"
        print(f"  {name:46}{default}  {cost:+6.1%}  {judged}")

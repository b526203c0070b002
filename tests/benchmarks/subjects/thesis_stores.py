"""Word count with the thesis's stores, each at its best setting, against Polars."""

from mrskel.stores import STORES
from tests.benchmarks import texts
from tests.benchmarks.contest import compare
from tests.benchmarks.word_counters import by_mrskel, by_polars

SETTINGS = {
    "phoenix": [{"buckets": 2**bits} for bits in (14, 16, 18, 20)],
    "cached": [
        {"buckets": 2**bits, "cache_slots": 2**cache_bits}
        for bits in (16, 19)
        for cache_bits in (14, 16, 18)
    ],
}


def main():
    corpus = texts.english()
    for store in SETTINGS.keys() - STORES.keys():
        print(f"Not timed: there is no store {store!r}.")
    ours = [
        by_mrskel(corpus, f"mrskel {store}", store=store, **options)
        for store in SETTINGS
        if store in STORES
        for options in SETTINGS[store]
    ]
    expected = texts.expected_counts(corpus)
    compare(f"Word count, {corpus.name}", expected, ours, by_polars(corpus), target=1)

"""What generality costs: mrskel against programs written by hand for these very inputs."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import mrskel as ms
from mrskel.thesis.by_hand.histogram import by_bytes, by_pairs, histogram
from mrskel.thesis.by_hand.word_count import code_units, word_count
from tests.benchmarks import images, texts
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.machine import CORES
from tests.benchmarks.word_counters import by_mrskel, reading

TARGET = 0.9
ROUNDS = 15


def main():
    with ThreadPoolExecutor(CORES) as pool:
        for load in (texts.english, texts.russian):
            count_words(load(), pool)
        for make in (images.enlarged, images.tiled, images.noise):
            count_levels(make, pool)


def count_words(corpus, pool):
    text = code_units(corpus.text)

    def run(slots):
        counts = word_count(text, slots, pool, CORES)
        return counts, counts.top(texts.TOP), counts[corpus.wanted]

    read = reading(lambda counts: counts.items())
    peers = [
        Contender("by hand", partial(run, 2**bits), read, f"from 2^{bits} slots")
        for bits in (14, 16, 17, 18, 19)
    ]
    title, expected = f"Word count, {corpus.name}", texts.expected_counts(corpus)
    compare(title, expected, [by_mrskel(corpus)], peers, TARGET, rounds=ROUNDS)


def count_levels(make, pool):
    image = make()
    ours = [Contender("mrskel", partial(ms.apps.histogram().run, image))]
    peers = [
        Contender("by hand", partial(histogram, image, count, pool, CORES), setting=setting)
        for setting, count in (("single bytes", by_bytes), ("pairs of bytes", by_pairs))
    ]
    title, expected = images.title_of(make, image), images.expected_histogram(image)
    compare(title, expected, ours, peers, TARGET, rounds=ROUNDS)

"""The applications that the Explorer offers. To add one, add an entry to APPLICATIONS.

Size an input so that the fastest store needs some milliseconds for it, while a staged store, which
keeps about 30 bytes for every pair, still fits a laptop's memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel import apps, datasets, generate
from mrskel.inputs.text import Text
from mrskel.skeletons import Skeleton


@dataclass(frozen=True)
class Application:
    """A program to explore, and its input. Neither is made until Run is pressed.

    Entries that share a name are the grains of one application, and the first is preselected.

    >>> Application("One novel", apps.word_count, lambda: datasets.novel("emma"), "Emma").name
    'One novel'
    """

    name: str
    make_skeleton: Callable[[], Skeleton]
    make_input: Callable[[], Any]
    about_input: str
    has_key_range: bool = False
    grain: str = ""
    fills_heap: bool = True  # False if it emits too few pairs for the smallest heap on offer.


def five_times_the_novels() -> Text:
    return Text(datasets.novels().documents * 5)


def two_rounds_of_kmeans(grain: str) -> Skeleton:
    return apps.kmeans(100, generate.points(100, spread=3), max_iter=2, tol=0, grain=grain)


APPLICATIONS = (
    Application(
        "Word count",
        apps.word_count,
        five_times_the_novels,
        "Jane Austen's six novels, five times over: 20 MB of text",
    ),
    Application(
        "Histogram",
        lambda: apps.histogram("pixel"),
        lambda: np.tile(datasets.photograph(), (4, 4, 1)),
        "A photograph tiled to 2400 × 1600 pixels: 11.5 million pairs",
        has_key_range=True,
    ),
    Application(
        "Inverted index",
        apps.inverted_index,
        lambda: generate.documents(100, words=15_000, distinct=5000),
        "100 made-up documents: 1.5 million words, of which 5,000 differ",
    ),
    Application(
        "k-means",
        lambda: two_rounds_of_kmeans("point"),
        lambda: generate.points(10**6, spread=3),
        "2 rounds on a million points with 100 centres: a pair for each point in each round",
        has_key_range=True,
        grain="point",
    ),
    Application(
        "k-means",
        lambda: two_rounds_of_kmeans("block"),
        lambda: generate.points(10**6, spread=3),
        "2 rounds on a million points with 100 centres: so few pairs that the store hardly matters",
        has_key_range=True,
        grain="block",
        fills_heap=False,
    ),
    Application(
        "Matrix product",
        lambda: apps.matmul(grain="cell"),
        lambda: generate.matrices(400, 256, 400),
        "400 × 256 by 256 × 400: a pair for each of 160,000 cells, and no key twice",
        grain="cell",
    ),
    Application(
        "Matrix product",
        apps.matmul,
        lambda: generate.matrices(1200, dtype=float),
        "1200 × 1200 floats, each band written in place: no pairs, so the store does not matter",
        grain="block",
        fills_heap=False,
    ),
    Application(
        "Linear regression",
        apps.linear_regression,
        lambda: generate.samples(3 * 10**6),
        "3 million samples of x and y: three pairs for each block",
        fills_heap=False,
    ),
    Application(
        "String match",
        lambda: apps.string_match(["love", "money", "marriage", "letter"]),
        five_times_the_novels,
        "Four words, sought in 20 MB of Jane Austen: only a match makes a pair",
        fills_heap=False,
    ),
    Application(
        "PCA",
        apps.pca,
        lambda: generate.points(250_000, dimensions=64, clusters=100),
        "250,000 points in 64 dimensions: a pair for each row of a block's covariance",
        fills_heap=False,
    ),
)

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


def five_times_the_novels() -> Text:
    return Text(datasets.novels().documents * 5)


APPLICATIONS = (
    Application(
        "Word count",
        apps.word_count,
        five_times_the_novels,
        "Jane Austen's six novels, five times over: 20 MB of text",
    ),
    Application(
        "Histogram",
        apps.histogram,
        lambda: np.tile(datasets.photograph(), (4, 4, 1)),
        "A photograph tiled to 2400 × 1600 pixels: 11.5 million pairs",
        has_key_range=True,
    ),
    Application(
        "Inverted index",
        apps.inverted_index,
        lambda: generate.documents(1000, words=2000, distinct=30_000),
        "1,000 made-up documents: 2 million words, of which 30,000 differ",
    ),
    Application(
        "k-means",
        lambda: apps.kmeans(16, generate.points(16, 3), max_iter=4, tol=0, grain="point"),
        lambda: generate.points(250_000, dimensions=3, clusters=16, spread=3),
        "4 rounds on 250,000 points with 16 centres: a pair for each point in each round",
        has_key_range=True,
        grain="point",
    ),
    Application(
        "k-means",
        lambda: apps.kmeans(100, generate.points(100, 3, spread=3), max_iter=4, tol=0),
        lambda: generate.points(2 * 10**6, dimensions=3, clusters=16, spread=3),
        "4 rounds on 2 million points with 100 centres: so few pairs that the store hardly matters",
        has_key_range=True,
        grain="block",
    ),
    Application(
        "Matrix product",
        lambda: apps.matmul(grain="cell"),
        lambda: generate.matrices(400, 32, 400),
        "400 × 32 by 32 × 400: a pair for each of 160,000 cells, and no key twice",
        grain="cell",
    ),
    Application(
        "Matrix product",
        apps.matmul,
        lambda: generate.matrices(1500, dtype=float),
        "1500 × 1500 floats, each band written in place: no pairs, so the store does not matter",
        grain="block",
    ),
    Application(
        "Linear regression",
        apps.linear_regression,
        lambda: generate.samples(6 * 10**6),
        "6 million samples of x and y: three pairs for each block",
    ),
    Application(
        "String match",
        lambda: apps.string_match(["love", "money", "marriage", "letter"]),
        five_times_the_novels,
        "Four words, sought in 20 MB of Jane Austen: only a match makes a pair",
    ),
    Application(
        "PCA",
        apps.pca,
        lambda: generate.points(250_000, dimensions=64, clusters=100),
        "250,000 points in 64 dimensions: a pair for each row of a block's covariance",
    ),
)

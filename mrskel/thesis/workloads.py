"""The thesis's five applications, each with an input of the scale's size.

They emit a pair for every word, level, point or cell, as the thesis's do.
"""

import math
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from mrskel import apps, datasets, generate
from mrskel.apps.matmul import multiply_cells, rows_and_columns
from mrskel.inputs import Text
from mrskel.mapreduce import MapReduce
from mrskel.native import Array
from mrskel.skeletons import Skeleton
from mrskel.thesis.scale import Scale

# The thesis's key pool holds every key. Ours has a share of the heap, which must suffice.
_VOCABULARY = 4000
_WORDS_IN_A_DOCUMENT = 10_000
_CLUSTERS = 16

# Bytes of heap for a pair, with which nothing is collected: where keys repeat, and where none do.
_ROOM_FOR_A_WORD, _ROOM_FOR_A_CELL = 110, 1000


@dataclass(frozen=True)
class Workload:
    """A program and its input `x`, which `input` describes. `roomy_heap` is never filled."""

    name: str
    input: str
    skeleton: Skeleton
    x: Any
    roomy_heap: float = math.inf


def word_count(scale: Scale, vocabulary: int = _VOCABULARY) -> Workload:
    return _on_documents("Word count", apps.word_count(), scale, vocabulary)


def inverted_index(scale: Scale) -> Workload:
    return _on_documents("Inverted index", apps.inverted_index(), scale, _VOCABULARY)


def histogram(scale: Scale) -> Workload:
    image = photographs(math.ceil(2 * scale.size))
    return Workload("Histogram", pixels_text(image), apps.histogram("pixel"), image)


def kmeans(scale: Scale) -> Workload:
    points = generate.points(int(750_000 * scale.size), dimensions=3, clusters=_CLUSTERS)
    program = apps.kmeans(_CLUSTERS, points[:_CLUSTERS], max_iter=1, grain="point")
    about = f"one round over {len(points):,} points in {_CLUSTERS} clusters"
    return Workload("k-means", about, program, points)


def matrix_product(scale: Scale) -> Workload:
    """The MapReduce alone: sorting its cells into an array would hide what the stores differ in.

    Half of the growth goes to the inner dimension, as each distinct key takes much memory.
    """
    side, inner = round(500 * scale.size**0.25), math.ceil(16 * scale.size**0.5)
    x = rows_and_columns(generate.matrices(side, inner, side, dtype=float))
    about = f"{side} × {inner} times {inner} × {side}"
    program = MapReduce(multiply_cells, "sum")
    return Workload("Matrix product", about, program, x, _ROOM_FOR_A_CELL * side**2)


def novels(count: int) -> Text:
    """The shipped novels, over and over."""
    return Text(islice(cycle(datasets.novels().documents), count))


def photographs(count: int) -> Array:
    """Copies of the shipped photograph, one above another."""
    return np.tile(datasets.photograph(), (count, 1, 1))


def pixels_text(image: Array) -> str:
    return f"{image[..., 0].size:,} pixels of a repeated photograph"


def _on_documents(name: str, program: Skeleton, scale: Scale, vocabulary: int) -> Workload:
    count = math.ceil(150 * scale.size)
    text = generate.documents(count, _WORDS_IN_A_DOCUMENT, vocabulary)
    words = count * _WORDS_IN_A_DOCUMENT
    about = f"{words:,} made-up words of {min(vocabulary, words):,} kinds, in {count:,} documents"
    return Workload(name, about, program, text, _ROOM_FOR_A_WORD * words)

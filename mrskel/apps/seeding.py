"""Where k-means starts: k-means++, which prefers points far from the centres chosen so far.

The textbook measures every point after each choice. Here one pass draws a pool of far points,
which stands for them all until the centres chosen from it have left it out of date.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import mrskel as ms
from mrskel.apps.common import Array, beside, blocks, check_finite

_POOL, _POOL_PER_CENTER = 2048, 16
_OUT_OF_DATE = 1 / 4  # of the pool's first sum of squared distances
_OVERHEAD = 8  # reading a point and noting its label cost as much as some centres and columns


class Start(NamedTuple):
    points: Array
    centers: Array


def kmeans_plus_plus(k: int, seed: int) -> ms.Skeleton:
    """Points -> a `Start` with k of them as centres."""

    def first_center(points: Array) -> Start:
        return Start(points, points[np.random.default_rng(seed).integers(len(points), size=1)])

    def more_centers(start: Start, assigned: list[Array]) -> Start:
        (points, centers), (_, distances) = start, assigned
        check_finite(distances.sum(dtype=float), points)
        if not distances.any():  # there are fewer than k distinct points
            return Start(points, np.resize(centers, (k, points.shape[1])))
        random = np.random.default_rng([seed, len(centers)])
        draws = drawn(distances, _POOL + _POOL_PER_CENTER * k, random)
        rows, repeats = np.unique(draws, return_counts=True)
        chosen = choices(points[rows], distances[rows], repeats, 2 + int(np.log(k)), random)
        return Start(points, np.vstack([centers, *islice(chosen, k - len(centers))]))

    def needs_more(start: Start) -> bool:
        return len(start.centers) < k

    return ms.Pipe(first_center, ms.While(needs_more, beside(assign, more_centers)))


def choices(
    pool: Array, distances: Array, repeats: Array, trials: int, random: Generator
) -> Iterator[Array]:
    """Centres from the pool, each the best of a few trials.

    Each draw stands for an equal part of the whole sum of squared distances. `left` is how much
    of its part the new centres have not yet removed.
    """
    left = np.ones(len(pool))
    while np.average(left, weights=repeats) > _OUT_OF_DATE:
        candidates = pool[drawn(repeats * left, trials, random)]
        to_candidates = [ms.nearest(pool, [each])[1] for each in candidates]
        outcomes = np.minimum(left, np.minimum(to_candidates, distances) / distances)
        best = (repeats * outcomes).sum(axis=1).argmin()
        left = outcomes[best]
        yield candidates[best]


def drawn(weights: Array, count: int, random: Generator) -> Array:
    """Row numbers, each as likely as its weight says."""
    bounds = np.cumsum(weights, dtype=float)
    return np.searchsorted(bounds / bounds[-1], random.random(count), side="right")


def in_blocks(start: Start) -> list[tuple[Array, Array]]:
    points, centers = start.points, start.centers
    work_per_row = (points.shape[1] + _OVERHEAD) * (len(centers) + _OVERHEAD)
    return [(points[rows], centers) for rows in blocks(len(points), work_per_row)]


def nearest_centers(block: tuple[Array, Array]) -> tuple[Array, Array]:
    return ms.nearest(*block)


def joined(parts: list[tuple[Array, Array]]) -> list[Array]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


assign = ms.Map(in_blocks, nearest_centers, joined)
"""Points and centres -> each point's label and squared distance."""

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

    def more_centers(start: Start, running: list[Array]) -> Start:
        (points, centers), total = start, sum(float(each[-1]) for each in running)
        check_finite(np.array(total), points)
        if total == 0:  # there are fewer than k distinct points
            return Start(points, np.resize(centers, (k, points.shape[1])))
        random = np.random.default_rng([seed, len(centers)])
        draws = drawn_from_blocks(running, _POOL + _POOL_PER_CENTER * k, random)
        rows, repeats = np.unique(draws, return_counts=True)
        pool = points[rows]
        chosen = choices(pool, ms.nearest(pool, centers)[1], repeats, 2 + int(np.log(k)), random)
        return Start(points, np.vstack([centers, *islice(chosen, k - len(centers))]))

    def needs_more(start: Start) -> bool:
        return len(start.centers) < k

    measuring = ms.Map(in_blocks, running_totals, list)
    return ms.Pipe(first_center, ms.While(needs_more, beside(measuring, more_centers)))


def choices(
    pool: Array, distances: Array, repeats: Array, trials: int, random: Generator
) -> Iterator[Array]:
    """Centres from the pool, each the best of a few trials.

    Each draw stands for an equal part of the whole sum of squared distances. `left` is how much
    of its part the new centres have not yet removed.
    """
    left, whole = np.ones(len(pool)), repeats.sum()
    while (parts := repeats * left).sum() > _OUT_OF_DATE * whole:
        candidates = pool[drawn(parts, trials, random)]
        to_candidates = [ms.nearest(pool, each)[1] for each in candidates[:, np.newaxis]]
        outcomes = np.minimum(left, np.minimum(to_candidates, distances) / distances)
        best = (repeats * outcomes).sum(axis=1).argmin()
        left = outcomes[best]
        yield candidates[best]


def drawn(weights: Array, count: int, random: Generator) -> Array:
    """Row numbers, each as likely as its weight says."""
    bounds = np.cumsum(weights, dtype=float)
    return np.searchsorted(bounds / bounds[-1], random.random(count), side="right")


def drawn_from_blocks(running: list[Array], count: int, random: Generator) -> Array:
    """The same, from each block's running totals, so that no task reads all the weights."""
    bounds = np.cumsum([0, *(each[-1] for each in running)])
    marks = np.sort(random.random(count)) * np.nextafter(bounds[-1], 0)
    ends, rows, first = marks.searchsorted(bounds), [], 0
    for i, totals in enumerate(running):
        own = marks[ends[i] : ends[i + 1]] - bounds[i]
        own = np.minimum(own, np.nextafter(totals[-1], 0))  # rounding must not pass the last row
        rows.append(first + totals.searchsorted(own, side="right"))
        first += len(totals)
    return np.concatenate(rows)


def running_totals(block: tuple[Array, Array]) -> Array:
    """Of the squared distances from the points to their centres."""
    with np.errstate(over="ignore"):
        return np.cumsum(ms.nearest(*block)[1], dtype=float)


def in_blocks(start: Start) -> list[tuple[Array, Array]]:
    return [(start.points[rows], start.centers) for rows in cuts(start)]


def cuts(start: Start) -> list[slice]:
    count, width = start.points.shape
    return blocks(count, (width + _OVERHEAD) * (len(start.centers) + _OVERHEAD))

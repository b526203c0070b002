"""Lloyd's k-means: give each point to its nearest centre, move each centre to its points' mean.

A round is one MapReduce. A key is a cluster, and a value is a row of totals:

    [ the sum of each coordinate ...,  the sum of squared distances,  the number of points ]
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import (
    Array,
    InPlace,
    add_in_order,
    as_points,
    beside,
    check_finite,
    checked_grain,
)
from mrskel.apps.seeding import Start, cuts, in_blocks, kmeans_plus_plus

_BATCH, _WIDE_BATCH = 1024, 128  # points, few enough to be still in the cache when added up
_WIDE = 32  # columns


@dataclass(frozen=True, eq=False)
class Clustering:
    """`inertia` is the sum of the squared distances from the points to their centres.

    >>> kmeans(1).run([[0.0], [2.0]])
    Clustering(centers=array([[1.]]), labels=array([0, 0]), inertia=2.0, iterations=2)
    """

    centers: Array
    labels: Array
    inertia: float
    iterations: int

    def _repr_html_(self) -> str:
        tables, (k, width) = ms.tables, self.centers.shape
        sizes = np.bincount(self.labels, minlength=k)
        shown = range(min(k, tables.MOST_ROWS))
        return tables.table(
            ["cluster", "points", *tables.first_cells([f"centre[{j}]" for j in range(width)])],
            ([i, sizes[i], *tables.first_cells(self.centers[i])] for i in shown),
            f"{tables.counted(k, 'cluster', len(shown))}, from "
            f"{tables.counted(len(self.labels), 'point')}. Inertia {self.inertia:.5g} after "
            f"{tables.counted(self.iterations, 'iteration')}.",
        )


class Round(NamedTuple):
    points: Array
    centers: Array
    members: bytes = b""  # the sums and counts, which stay the same if no point changes cluster
    number: int = 0
    has_settled: bool = False


def kmeans(
    k: int,
    init: Any = None,
    max_iter: int = 300,
    tol: float = 1e-4,
    seed: int = 0,
    grain: str = "block",
) -> ms.Skeleton:
    """Points, one in each row -> a `Clustering` into k groups, as scikit-learn's Lloyd finds it.

    It starts from the centres `init`, or else from k-means++. It stops once the centres' squared
    moves add up to at most `tol` times the columns' mean variance. `grain="point"` emits a pair
    for each point, and `"block"` one for each cluster of a block.

    >>> found = kmeans(2, init=[[0], [1]]).run([[0], [2], [10], [12]])
    >>> found.centers.tolist(), found.labels.tolist()
    ([[1.0], [11.0]], [0, 0, 1, 1])
    """
    check_settings(k, max_iter, tol, seed)

    def checked(points: Any) -> Array:
        return as_points(points, f"The points for {k} clusters", least=k)

    def first_round(start: Start) -> Round:
        return Round(*start)

    def goes_on(last: Round) -> bool:
        return last.number < max_iter and not last.has_settled

    def move_centers(last: Round, result: ms.Result) -> Round:
        return next_round(last, result, tol)

    starting = kmeans_plus_plus(k, seed) if init is None else starting_from(init, k)
    rounds = ms.While(goes_on, beside(totalling(k, grain), move_centers))
    labelling = beside(InPlace(blocks_to_label, label_block), as_clustering)
    return ms.Pipe(checked, starting, first_round, rounds, labelling)


def totalling(k: int, grain: str) -> ms.Skeleton:
    if checked_grain(grain, "point") == "block":
        return ms.MapReduce(total_block, add_in_order, split=in_blocks, keys=range(k))
    return ms.Pipe(sharing_centers, ms.MapReduce(total_each_point, add_in_order, keys=range(k)))


def sharing_centers(last: Round) -> tuple[Array, ms.Shared]:
    return last.points, ms.Shared(last.centers)


@ms.jit
def total_each_point(points: Array, centers: Array, emit: ms.Emit) -> None:
    labels, distances = ms.nearest(points, centers)
    row = np.ones(points.shape[1] + 2)
    for i in range(len(points)):
        for j in range(points.shape[1]):
            row[j] = points[i, j]
        row[-2] = distances[i]
        emit(labels[i], row)


@ms.jit
def total_block(points: Array, centers: Array, emit: ms.Emit) -> None:
    width = points.shape[1]
    totals = np.zeros((len(centers), width + 2))
    step = _BATCH if width < _WIDE else _WIDE_BATCH
    for start in range(0, len(points), step):
        batch = points[start : start + step]
        if width == 2:  # given a constant, the compiler unrolls the loop over the columns
            add_points(batch, centers, totals, 2)
        elif width == 3:
            add_points(batch, centers, totals, 3)
        else:
            add_points(batch, centers, totals, width)
    for label in range(len(totals)):
        emit(label, totals[label])


def add_points(points: Array, centers: Array, totals: Array, width: int) -> None:
    labels, distances = ms.nearest(points, centers)
    for i in range(len(points)):
        row = totals[np.uint64(labels[i])]  # an unsigned index needs no test for being negative
        row[width + 1] += 1
        row[width] += distances[i]
        for j in range(width):
            row[j] += points[i, j]


def next_round(last: Round, result: ms.Result, tol: float) -> Round:
    labels, rows = result.columns()
    totals = np.zeros((len(last.centers), last.centers.shape[1] + 2))
    totals[labels] = rows
    check_finite(totals, last.points)
    centers = means(refilled(totals, last)).astype(last.points.dtype)
    moved = np.square(centers - last.centers, dtype=float).sum()
    members = np.delete(totals, -2, axis=1).tobytes()
    negligible = tol * mean_variance(totals, last.centers) if tol else 0
    has_settled = members == last.members or moved <= negligible
    return Round(last.points, centers, members, last.number + 1, has_settled)


def refilled(totals: Array, last: Round) -> Array:
    """Each empty cluster takes one of the points that are farthest from their centres."""
    empty = np.flatnonzero(totals[:, -1] == 0)
    if len(empty) == 0 or not totals[:, -2].any():
        return totals
    totals, (labels, distances) = totals.copy(), ms.nearest(last.points, last.centers)
    farthest = np.argpartition(distances, -len(empty))[::-1]
    for cluster, i in zip(empty, farthest, strict=False):
        totals[cluster] = [*last.points[i], 0, 1]
        totals[labels[i]] -= totals[cluster]
    return totals


def means(totals: Array) -> Array:
    """A cluster that is still empty joins the largest."""
    totals = np.where(totals[:, -1:] > 0, totals, totals[totals[:, -1].argmax()])
    return totals[:, :-2] / totals[:, -1:]


def mean_variance(totals: Array, centers: Array) -> float:
    """From the totals, to save a pass: the scatter within the clusters plus that between them."""
    counts, own_means = totals[:, -1:], means(totals)
    within = totals[:, -2].sum() - (counts * (own_means - centers) ** 2).sum()
    between = (counts * (own_means - totals[:, :-2].sum(axis=0) / counts.sum()) ** 2).sum()
    return float((max(within, 0) + between) / (counts.sum() * centers.shape[1]))


def blocks_to_label(last: Round) -> tuple[tuple[Array, Array], list[Any]]:
    points, centers, parts = last.points, last.centers, cuts(Start(last.points, last.centers))
    labels, inertias = np.empty(len(points), np.int64), np.empty((len(parts), 1))
    blocks = [(points[rows], centers, labels[rows], inertias[i]) for i, rows in enumerate(parts)]
    return (labels, inertias), blocks


def label_block(points: Array, centers: Array, labels: Array, inertia: Array) -> None:
    labels[:], distances = ms.nearest(points, centers)
    inertia[:] = distances.sum(dtype=float)


def as_clustering(last: Round, labelled: tuple[Array, Array]) -> Clustering:
    labels, inertias = labelled
    return Clustering(last.centers, labels, float(inertias.sum()), last.number)


def starting_from(init: Any, k: int) -> ms.Skeleton:
    if isinstance(init, str):
        raise ValueError(f"init must be an array of centres, or None for k-means++, not {init!r}")
    centers = as_points(init, "init", least=1).copy()
    if len(centers) != k or not np.isfinite(centers).all():
        raise ValueError(f"init must be {k} rows of finite numbers, one for each cluster")

    def given_centers(points: Array) -> Start:
        if points.shape[1] != centers.shape[1]:
            raise ValueError(f"init has {centers.shape[1]} columns, the points {points.shape[1]}")
        return Start(points, centers.astype(points.dtype))

    return ms.Seq(given_centers)


def check_settings(k: int, max_iter: int, tol: float, seed: int) -> None:
    for name, value, least in ("k", k, 1), ("max_iter", max_iter, 1), ("seed", seed, 0):
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
            raise ValueError(f"{name} must be an integer of {least} or more, not {value!r}")
    if not (isinstance(tol, int | float | np.number) and tol >= 0):
        raise ValueError(f"tol must be a number of 0 or more, not {tol!r}")

"""The mean and covariance of a table's columns, in one pass: the MapReduce of PCA and regression.

The textbook E[xy] - E[x]E[y] cancels when the numbers are far from zero. So they are first
measured from an origin among them: the median of a few rows.
"""

from typing import NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, SingleThreadedBlas, add_in_order, beside, blocks, check_finite

_BATCH = 512  # rows, few enough to stay in the cache
_SAMPLE = 128
_COLUMNS_OF_OVERHEAD = 8  # BLAS pads a narrow table to the width of its vectors


class Moments(NamedTuple):
    mean: Array
    covariance: Array


@ms.jit
def multiply_columns(points: Array, origin: Array, emit: ms.Emit) -> None:
    """Row j of the sums of products. A last column of ones brings the plain sums and the count."""
    width = len(origin) + 1
    shifted, products = np.ones((min(_BATCH, len(points)), width)), np.zeros((width, width))
    for start in range(0, len(points), _BATCH):
        rows = points[start : start + _BATCH]
        for i in range(len(rows)):
            for j in range(len(origin)):
                shifted[i, j] = rows[i, j] - origin[j]
        add_to(products, np.dot(shifted[: len(rows)].T, shifted[: len(rows)]))
    for j in range(width):
        emit(j, products[j])


def add_to(total: Array, more: Array) -> None:
    """`total += more`, which takes longer to compile."""
    for i in range(len(total)):
        for j in range(total.shape[1]):
            total[i, j] += more[i, j]


def moments() -> ms.Skeleton:
    """Points, as `as_points` gives them -> their `Moments`."""
    products = SingleThreadedBlas(ms.MapReduce(multiply_columns, add_in_order, split=in_blocks))
    return beside(products, as_moments)


def origin_of(points: Array) -> Array:
    sample = np.sort(points[:: len(points) // _SAMPLE + 1], axis=0)
    return np.array(sample[len(sample) // 2], np.float64)


def in_blocks(points: Array) -> list[tuple[Array, Array]]:
    origin, work_per_row = origin_of(points), (points.shape[1] + _COLUMNS_OF_OVERHEAD) ** 2
    cuts = blocks(len(points), work_per_row, least_rows=_BATCH)
    return [(points[rows], origin) for rows in cuts]


def as_moments(points: Array, rows: ms.Result) -> Moments:
    _, products = rows.columns()
    check_finite(products, points)
    sums, offset = products[-1, :-1], products[-1, :-1] / len(points)
    scatter = products[:-1, :-1] - np.outer(sums, offset)
    return Moments(origin_of(points) + offset, (scatter + scatter.T) / (2 * len(points) - 2))

"""The mean and covariance of a table's columns, in one pass: the MapReduce of PCA and regression.

The textbook E[xy] - E[x]E[y] cancels when the numbers are far from zero. So they are first
measured from an origin among them: the median of a few rows.
"""

from typing import NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, SingleThreadedBlas, add_in_order, beside, blocks, check_finite
from mrskel.apps.tiles import add_up

_BATCH, _NARROW_BATCH = 512, 1024  # rows, few enough to stay in the cache
_SAMPLE = 128
_COLUMNS_OF_OVERHEAD = 8  # BLAS pads a narrow table to the width of its vectors
_NARROW, _WIDE = 10, 100  # columns


class Tables(NamedTuple):
    """Two tables that count as one, side by side. To join them would take longer than the rest."""

    left: Array
    right: Array

    @classmethod
    def of(cls, table: Array) -> "Tables":
        return cls(table, np.empty((len(table), 0), table.dtype))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left), self.left.shape[1] + self.right.shape[1]


class Moments(NamedTuple):
    mean: Array
    covariance: Array


@ms.jit
def multiply_columns(left: Array, right: Array, origin: Array, emit: ms.Emit) -> None:
    """Row j of the sums of products. A last column of ones brings the plain sums and the count."""
    width, middle = len(origin) + 1, left.shape[1]
    shifted, products = np.ones((min(_BATCH, len(left)), width)), np.zeros((width, width))
    for start in range(0, len(left), _BATCH):
        batch = shifted[: len(left) - start]
        for i in range(len(batch)):
            np.subtract(left[start + i], origin[:middle], batch[i, :middle])
            for j in range(right.shape[1]):
                batch[i, middle + j] = right[start + i, j] - origin[middle + j]
        add_to(products, np.dot(batch.T, batch))
    for j in range(width):
        emit(j, products[j])


@ms.jit
def multiply_few_columns(left: Array, right: Array, origin: Array, emit: ms.Emit) -> None:
    """The same, a pair of columns at a time, since rows this short would not fill a vector."""
    width, middle = len(origin) + 1, left.shape[1]
    shifted, products = np.ones((width, _NARROW_BATCH)), np.zeros((width, width))
    for start in range(0, len(left), _NARROW_BATCH):
        count = min(_NARROW_BATCH, len(left) - start)
        shift_columns(left[start : start + count], origin[:middle], shifted[:middle])
        shift_columns(right[start : start + count], origin[middle:], shifted[middle:])
        for j in range(width):
            for k in range(j + 1):
                products[j, k] += np.dot(shifted[j, :count], shifted[k, :count])
                products[k, j] = products[j, k]
    for j in range(width):
        emit(j, products[j])


def multiply_many_columns(block: tuple[Array, Array, Array]) -> Array:
    """All the rows at once. NumPy, unlike numba, knows that half of these products repeat."""
    left, right, origin = block
    width, middle = len(origin) + 1, left.shape[1]
    shifted, products = np.ones((min(_BATCH, len(left)), width)), np.zeros((width, width))
    with np.errstate(all="ignore"):
        for start in range(0, len(left), _BATCH):
            batch, rows = shifted[: len(left) - start], slice(start, start + _BATCH)
            np.subtract(left[rows], origin[:middle], batch[:, :middle])
            np.subtract(right[rows], origin[middle:], batch[:, middle:-1])
            products += batch.T @ batch
    return products


def shift_columns(rows: Array, origin: Array, columns: Array) -> None:
    if rows.shape[1] == 1:  # its items are neighbours, so this takes a vector at a time
        np.subtract(rows.reshape(-1), origin[0], columns[0, : len(rows)])
        return
    for j in range(rows.shape[1]):
        column, zero = columns[j], origin[j]
        for i in range(len(rows)):
            column[i] = rows[i, j] - zero


def add_to(total: Array, more: Array) -> None:
    """`total += more`, which takes longer to compile."""
    for i in range(len(total)):
        for j in range(total.shape[1]):
            total[i, j] += more[i, j]


def moments() -> ms.Skeleton:
    """`Tables`, each as `as_points` gives it -> their `Moments`."""
    narrow, usual = (
        ms.Pipe(ms.MapReduce(mapper, add_in_order, split=in_blocks), as_matrix)
        for mapper in (multiply_few_columns, multiply_columns)
    )
    wide = ms.Map(in_blocks, multiply_many_columns, add_up)
    products = ms.If(is_narrow, narrow, ms.If(is_wide, wide, usual))
    return beside(SingleThreadedBlas(products), as_moments)


def is_narrow(tables: Tables) -> bool:
    return tables.shape[1] <= _NARROW


def is_wide(tables: Tables) -> bool:
    return tables.shape[1] > _WIDE


def as_matrix(rows: ms.Result) -> Array:
    return rows.columns()[-1]


def origin_of(tables: Tables) -> Array:
    sample = np.hstack([each[:: len(each) // _SAMPLE + 1] for each in tables], dtype=np.float64)
    return np.array(np.sort(sample, axis=0)[len(sample) // 2])


def in_blocks(tables: Tables) -> list[tuple[Array, Array, Array]]:
    origin, (count, width) = origin_of(tables), tables.shape
    cuts = blocks(count, (width + _COLUMNS_OF_OVERHEAD) ** 2, least_rows=max(_BATCH, 4 * width))
    return [(tables.left[rows], tables.right[rows], origin) for rows in cuts]


def as_moments(tables: Tables, products: Array) -> Moments:
    count = len(tables.left)
    check_finite(products, *tables)
    sums, offset = products[-1, :-1], products[-1, :-1] / count
    scatter = products[:-1, :-1] - np.outer(sums, offset)
    return Moments(origin_of(tables) + offset, (scatter + scatter.T) / (2 * count - 2))

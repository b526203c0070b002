"""The mean and covariance of a table's columns, in one pass: the work of PCA and regression.

The textbook E[xy] - E[x]E[y] cancels when the numbers are far from zero. So they are first
measured from an origin among them: the median of a few rows.
"""

from typing import NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import (
    Array,
    SingleThreadedBlas,
    add_in_order,
    beside,
    blocks,
    check_finite,
    slices,
)
from mrskel.apps.tiles import add_up

_BATCH = 512  # rows, few enough to stay in the cache
_WIDE_BATCH = 2**16  # numbers, enough to be worth two calls from Python
_CACHE_LINE = 64  # bytes
_SAMPLE = 128
_COLUMNS_OF_OVERHEAD = 8  # BLAS pads a narrow table to the width of its vectors
_NARROW = 10  # columns


class Tables(NamedTuple):
    """Two tables that count as one, side by side. To join them would take longer than the rest."""

    left: Array
    right: Array

    @classmethod
    def of(cls, table: Array) -> Tables:
        return cls(table, np.empty((len(table), 0), table.dtype))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left), self.left.shape[1] + self.right.shape[1]


class Moments(NamedTuple):
    mean: Array
    covariance: Array


@ms.jit
def multiply_few_columns(left: Array, right: Array, origin: Array, emit: ms.Emit) -> None:
    """Row j of the sums of products. A last column of ones brings the plain sums and the count.

    Columns are multiplied a pair at a time, since rows this short would not fill a vector.
    """
    width, middle = len(origin) + 1, left.shape[1]
    shifted, products = np.ones((width, _BATCH)), np.zeros((width, width))
    share = 1 + _BATCH // (width * (width + 1) // 2 - 1)  # rows to fetch during each product
    for start in range(0, len(left), _BATCH):
        count, upcoming = min(_BATCH, len(left) - start), start + _BATCH
        shift_columns(left[start : start + count], origin[:middle], shifted[:middle])
        shift_columns(right[start : start + count], origin[middle:], shifted[middle:])
        for j in range(width - 1):
            for k in range(j, width):
                fetch_rows(left, upcoming, share)
                fetch_rows(right, upcoming, share)
                upcoming += share
                products[j, k] += np.dot(shifted[j, :count], shifted[k, :count])
                products[k, j] = products[j, k]
    products[-1, -1] = len(left)
    for j in range(width):
        emit(j, products[j])


def fetch_rows(table: Array, first: int, count: int) -> None:
    """Have them come from memory while the core does something else."""
    for i in range(first, first + count, max(1, _CACHE_LINE // max(1, table.strides[0]))):
        ms.prefetch(table, i)


def multiply_many_columns(block: tuple[Array, Array, Array]) -> Array:
    """The same rows, all at once. NumPy, unlike numba, knows that half of these products repeat."""
    left, right, origin = block
    width = len(origin) + 1
    batches = slices(len(left), len(left) // max(2 * _BATCH, _WIDE_BATCH // width))
    room, products = np.empty((len(left) // len(batches) + 1, width)), np.zeros((width, width))
    with np.errstate(all="ignore"):
        for rows in batches:
            shifted = room[: rows.stop - rows.start]
            shift_rows(left[rows], right[rows], origin, shifted)
            products += np.dot(shifted.T, shifted)  # `@` would keep the GIL for a small product
    return products


@ms.jit
def shift_rows(left: Array, right: Array, origin: Array, shifted: Array) -> None:
    middle = left.shape[1]
    for i in range(len(shifted)):
        for j in range(middle):
            shifted[i, j] = left[i, j] - origin[j]
        for j in range(right.shape[1]):
            shifted[i, middle + j] = right[i, j] - origin[middle + j]
        shifted[i, -1] = 1


def shift_columns(rows: Array, origin: Array, columns: Array) -> None:
    if rows.shape[1] == 1:  # its items are neighbours, so this takes a vector at a time
        np.subtract(rows.reshape(-1), origin[0], columns[0, : len(rows)])
        return
    for j in range(rows.shape[1]):
        column, zero = columns[j], origin[j]
        for i in range(len(rows)):
            column[i] = rows[i, j] - zero


def moments() -> ms.Skeleton:
    """`Tables`, each as `as_points` gives it -> their `Moments`."""
    narrow = ms.Pipe(ms.MapReduce(multiply_few_columns, add_in_order, split=in_blocks), as_matrix)
    wide = ms.Map(in_blocks, multiply_many_columns, add_up)
    multiply = SingleThreadedBlas(ms.If(is_narrow, narrow, wide))
    return ms.Pipe(with_origin, beside(multiply, as_moments))


def is_narrow(measured: tuple[Tables, Array]) -> bool:
    return measured[0].shape[1] <= _NARROW


def as_matrix(rows: ms.Result) -> Array:
    return rows.columns()[-1]


def with_origin(tables: Tables) -> tuple[Tables, Array]:
    sample = np.hstack([each[:: len(each) // _SAMPLE + 1] for each in tables], dtype=np.float64)
    return tables, np.array(np.sort(sample, axis=0)[len(sample) // 2])


def in_blocks(measured: tuple[Tables, Array]) -> list[tuple[Array, Array, Array]]:
    tables, origin = measured
    count, width = tables.shape
    cuts = blocks(count, (width + _COLUMNS_OF_OVERHEAD) ** 2, least_rows=max(_BATCH, 4 * width))
    return [(tables.left[rows], tables.right[rows], origin) for rows in cuts]


def as_moments(measured: tuple[Tables, Array], products: Array) -> Moments:
    tables, origin = measured
    count = len(tables.left)
    check_finite(products, *tables)
    sums, offset = products[-1, :-1], products[-1, :-1] / count
    scatter = products[:-1, :-1] - np.outer(sums, offset)
    return Moments(origin + offset, (scatter + scatter.T) / (2 * count - 2))

"""`nearest`: the closest centre to each point, for plain and compiled muscles alike.

A tile of points is turned on its side, so that a vector holds one coordinate of them all.
Four centres are measured at a time, so each load feeds four sums that never leave the registers.
Gaps are squared as they are: the usual |x|² - 2x·c + |c|² cancels when points are far from zero.
"""

import functools
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from mrskel.native import number_vectors as simd
from mrskel.native.arguments import as_argument
from mrskel.native.compiler import ENTRY, cached, call_loaded, inline, intrinsic
from mrskel.native.hints import prefetch
from mrskel.native.structs import Array

_CACHE_LINE = 64
_TURNS_TO_FETCH = 8  # the next tile arrives from memory while 8 fours of centres are measured
_WRONG_SHAPES = "nearest needs two tables with equally many columns, and at least one centre"


def nearest(points: Any, centers: Any) -> tuple[Array, Array]:
    """For each row of `points`: which row of `centers` is closest, and the squared distance.

    A tie goes to the first centre. Distances are float32 if both tables are, else float64.
    A point with no finite distance gets centre 0 and infinity. Compiled code can call it too.

    >>> import mrskel as ms
    >>> ms.nearest([[0, 1], [9, 9]], [[10, 10], [0, 3]])
    (array([1, 0]), array([4., 2.]))
    """
    tables = [as_argument(np.asanyarray(each)) for each in (points, centers)]
    if any(each.ndim != 2 or each.dtype.kind not in "biuf" for each in tables):
        raise ValueError(_WRONG_SHAPES)
    dtype = _precision(*(each.dtype for each in tables))
    labels, distances = _search_in(dtype)(*(np.ascontiguousarray(each, dtype) for each in tables))
    return labels, distances


@functools.cache
def _search_in(dtype: str) -> Any:
    return _search.compiled_for(_table_of(dtype), _table_of(dtype)).entry_point


def _precision(*dtypes: Any) -> str:
    return "float32" if all(str(each) == "float32" for each in dtypes) else "float64"


def _table_of(dtype: str) -> Any:
    return types.Array(getattr(types, dtype), 2, "C", readonly=True)


@overload(nearest, strict=False)
def _nearest_in_compiled_code(points: Any, centers: Any) -> Any:
    if not all(isinstance(each, types.Array) and each.ndim == 2 for each in (points, centers)):
        return None
    dtype = _precision(points.dtype, centers.dtype)
    if all(each.layout == "C" and str(each.dtype) == dtype for each in (points, centers)):
        return lambda points, centers: _call_search(points, centers)
    item = np.dtype(dtype)
    return lambda points, centers: _call_search(
        np.ascontiguousarray(np.asarray(points, item)),
        np.ascontiguousarray(np.asarray(centers, item)),
    )


@intrinsic
def _call_search(_: Any, points: Any, centers: Any) -> Any:
    kinds = (_table_of(str(points.dtype)),) * 2
    signature = _search.compiled_for(*kinds).signature
    return signature, lambda c, builder, s, args: call_loaded(c, builder, _search, kinds, args)


@inline
def _fill_tile(rows: Array, tile: Array) -> None:
    """`tile[:, : len(rows)] = rows.T`."""
    count, dimensions = rows.shape
    in_squares = dimensions - dimensions % simd.SQUARE if count == tile.shape[1] else 0
    for j in range(0, in_squares, simd.SQUARE):
        for i in range(0, count, simd.SQUARE):
            simd.transpose_square(rows, i, j, tile)
    for j in range(in_squares, dimensions):
        for i in range(count):
            tile[j, i] = rows[i, j]


@inline
def _search_tile(tile: Array, centers: Array, upcoming: Array) -> Any:
    """The tile's labels and distances. Unsigned indices are spared the test for a negative one."""
    least, last = simd.filled(tile, np.inf), len(centers) - 1
    labels, length = simd.no_labels(least), simd.vector_length(tile)
    for first in range(0, len(centers), 4):
        # Past the end, the last centre is measured again, and loses the tie.
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = simd.filled(tile, 0)
        for j in range(len(tile)):
            prefetch(upcoming, (first // 4 * len(tile) + j) * (length // _TURNS_TO_FETCH))
            coordinates = simd.load(tile, j * length)
            a = simd.add_squared_gap(a, coordinates, centers[np.uint64(first), j])
            b = simd.add_squared_gap(b, coordinates, centers[np.uint64(second), j])
            c = simd.add_squared_gap(c, coordinates, centers[np.uint64(third), j])
            d = simd.add_squared_gap(d, coordinates, centers[np.uint64(fourth), j])
        least, labels = simd.keep_least(least, labels, a, first)
        least, labels = simd.keep_least(least, labels, b, second)
        least, labels = simd.keep_least(least, labels, c, third)
        least, labels = simd.keep_least(least, labels, d, fourth)
    return labels, least


@inline
def _search_narrow_tile(tile: Array, centers: Array) -> Any:
    """The same in two or three dimensions, where the whole tile stays in the registers."""
    least, length = simd.filled(tile, np.inf), simd.vector_length(tile)
    labels, zero = simd.no_labels(least), simd.filled(tile, 0)
    x, y, z = simd.load(tile, 0), simd.load(tile, length), simd.load(tile, (len(tile) - 1) * length)
    for label in range(len(centers)):
        total = simd.add_squared_gap(zero, x, centers[label, 0])
        total = simd.add_squared_gap(total, y, centers[label, 1])
        if len(tile) == 3:
            total = simd.add_squared_gap(total, z, centers[label, 2])
        least, labels = simd.keep_least(least, labels, total, label)
    return labels, least


def _search_all(points: Array, centers: Array) -> tuple[Array, Array]:
    (count, dimensions), length = points.shape, simd.vector_length(points)
    if centers.shape[1] != dimensions or len(centers) == 0:
        raise ValueError(_WRONG_SHAPES)
    labels, distances = np.empty(count + length, np.int64), np.empty(count + length, points.dtype)
    room = np.zeros((dimensions + 1) * length, points.dtype)
    skip = -np.int64(room.ctypes.data) % _CACHE_LINE // room.itemsize  # no load straddles two lines
    tile = room[skip : skip + dimensions * length].reshape(dimensions, length)
    numbers = points.reshape(-1)
    for start in range(0, count, length):
        _fill_tile(points[start : start + length], tile)
        if 2 <= dimensions <= 3:
            tile_labels, least = _search_narrow_tile(tile, centers)
        else:
            upcoming = numbers[(start + length) * dimensions :]
            tile_labels, least = _search_tile(tile, centers, upcoming)
        simd.store(labels, start, tile_labels)
        simd.store(distances, start, least)
    return labels[:count], distances[:count]


_search = cached(_search_all, ENTRY)

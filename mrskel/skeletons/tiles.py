"""Cut a grid into tiles, and give each the halo of neighbours that its windows reach into.

┌───────────────┐
│ · · · · · · · │   the halo: cells of other tiles or,
│ · ┌───────┐ · │   beyond the grid, what `edge` says
│ · │ tile  │ · │
│ · └───────┘ · │
│ · · · · · · · │
└───────────────┘
"""

import numpy as np

from mrskel.native import Array
from mrskel.skeletons.arrays import even_slices

EDGES = ("nearest", "wrap", "zero")

type Tile = tuple[slice, slice]


def cut_tiles(shape: tuple[int, ...], count: int) -> list[Tile]:
    """Bands of rows or, if those are too few, parts of rows. So each is one stretch of the grid."""
    height, width = shape
    columns = even_slices(width, max(1, count // max(1, height)))
    return [(band, part) for band in even_slices(height, count) for part in columns]


def with_halo(grid: Array, tile: Tile, radii: tuple[int, int], edge: str) -> Array:
    """A copy of a tile and of the cells within `radii` of it."""
    rows, columns = (
        range(part.start - radius, part.stop + radius)
        for part, radius in zip(tile, radii, strict=True)
    )
    padded = np.empty((len(rows), len(columns)), grid.dtype)
    across = _stretches(columns, grid.shape[1], edge)
    for to_rows, from_rows in _stretches(rows, grid.shape[0], edge):
        for to_columns, from_columns in across:
            is_zero = from_rows is None or from_columns is None
            padded[to_rows, to_columns] = 0 if is_zero else grid[from_rows, from_columns]
    return padded


def _stretches(wanted: range, length: int, edge: str) -> list[tuple[slice, slice | None]]:
    """Along one axis: where each stretch of `wanted` goes, and where it comes from."""
    stretches, start = [], wanted.start
    while start < wanted.stop:
        size, source = _stretch_from(start, wanted.stop, length, edge)
        stretches.append((slice(start - wanted.start, start - wanted.start + size), source))
        start += size
    return stretches


def _stretch_from(start: int, stop: int, length: int, edge: str) -> tuple[int, slice | None]:
    if edge == "wrap" or 0 <= start < length:
        first = start % length
        size = min(stop - start, length - first)
        return size, slice(first, first + size)
    size, nearest = (-start, 0) if start < 0 else (stop - start, length - 1)
    return size, slice(nearest, nearest + 1) if edge == "nearest" else None

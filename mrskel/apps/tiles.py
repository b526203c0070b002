"""A product of floats, shared among workers with one memory. BLAS multiplies each piece."""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, InPlace, blocks, slices

_LITTLE_WORK, _MUCH_WORK = 2**22, 2**33  # multiply-adds: worth a task; slow to cancel
_SIDE = 600  # of a tile, below which reading its rows and columns is much of its work
_READING = 16  # multiply-adds that could be done while a number comes from memory
_LONG = 64  # times the product's sides


class InTiles(ms.Skeleton):
    """`(a, b, ...)` -> `a @ b`. Tiles are cut by the input, and finer if there are more workers."""

    def __init__(self) -> None:
        self._set()

    def plan(self, x: tuple[Any, ...], run: Any) -> Generator[Any, Any, Any]:
        a, b = x = x[:2]
        if len(b) > _LONG * (len(a) + b.shape[1]):
            return (yield from ms.Map(stretches, multiply_stretch, add_up).plan(x, run))
        count = run.options.chunks or tile_count(a, b, run.workers)
        return (yield from InPlace(partial(tiles, count), multiply).plan(x, run))


def tile_count(a: Array, b: Array, workers: int) -> int:
    cells = len(a) * b.shape[1]
    work = cells * len(b) + _READING * (a.size + b.size + cells)
    large = max(1, min(cells // _SIDE**2, work // (8 * _LITTLE_WORK)), work // _MUCH_WORK)
    turns = -(-(1 << (large.bit_length() - 1)) // workers)
    return max(1, min(turns * workers, work // _LITTLE_WORK))


def tiles(count: int, matrices: tuple[Array, Array]) -> tuple[Array, list[Any]]:
    """As nearly square as `count` allows, since a tile reads whole rows of a and columns of b."""
    a, b = matrices
    product = np.empty((len(a), b.shape[1]), a.dtype)
    count = min(count, max(1, *product.shape))
    divisors = [n for n in range(1, count + 1) if count % n == 0]
    across = min(divisors, key=lambda n: n * len(a) + count // n * b.shape[1])
    bands, columns = slices(len(a), count // across), slices(b.shape[1], across)
    return product, [(a[i], b[:, j], product[i, j]) for i in bands for j in columns]


def multiply(a: Array, b: Array, out: Array) -> None:
    with np.errstate(all="ignore"):
        np.matmul(a, b, out=out)


def stretches(matrices: tuple[Array, Array]) -> list[tuple[Array, Array]]:
    """A small product of long rows and columns is the sum of the products of their stretches."""
    a, b = matrices
    sides = len(a) + b.shape[1]
    cuts = blocks(len(b), len(a) * b.shape[1] + _READING * sides, least_rows=4 * sides + 1)
    return [(a[:, terms], b[terms]) for terms in cuts]


def multiply_stretch(matrices: tuple[Array, Array]) -> Array:
    with np.errstate(all="ignore"):
        product: Array = np.dot(*matrices)  # `@` would keep the GIL, since the product is small
    return product


def add_up(products: list[Array]) -> Array:
    with np.errstate(all="ignore"):
        return sum(products[1:], products[0])

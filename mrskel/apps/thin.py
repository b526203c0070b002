"""The exact product of many rows of integers and a small matrix, in one pass.

So thin a product has little arithmetic. Measuring, converting and converting back, each in a pass
over memory, would take several times as long. Here a batch of rows goes through them all while it
is in the cache, and we learn only at the end whether the numbers were small enough.
"""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, SingleThreadedBlas, slices
from mrskel.apps.digits import EXACT_IN_FLOAT64, magnitude
from mrskel.apps.tiles import tile_count

_BATCH = 2**15  # numbers
_MANY = 2**19  # numbers read and written. Fewer are not worth compiling for
_THIN = 16  # rows or columns


class ThinFirst(ms.Skeleton):
    """`general`, which multiplies any two matrices of integers, unless one pass will do."""

    general: ms.Skeleton

    def __init__(self, general: ms.Skeleton) -> None:
        self._set(general=general)

    def plan(self, x: tuple[Array, Array], run: Any) -> Generator[Any, Any, Any]:
        a, b = x
        if is_thin(a, b) and not run.backend.is_remote:
            product = np.empty((len(a), b.shape[1]), np.int64)
            split = partial(bands, product, run.options.chunks or tile_count(a, b, run.workers))
            largest = yield from SingleThreadedBlas(ms.Map(split, multiply_band, max)).plan(x, run)
            if largest < 2**31 and largest * magnitude(b) * len(b) <= EXACT_IN_FLOAT64:
                return product
        return (yield from self.general.plan(x, run))


def is_thin(a: Array, b: Array) -> bool:
    is_plain = a.dtype in (np.int32, np.int64) and a.flags.c_contiguous and a.flags.aligned
    is_long = len(a) * sum(b.shape) >= _MANY
    return is_plain and is_long and min(b.shape) <= _THIN and 0 < b.size <= _BATCH


def bands(product: Array, count: int, matrices: tuple[Array, Array]) -> list[Any]:
    a, b = matrices[0], np.array(matrices[1], np.float64, order="C")
    return [(a[rows], b, product[rows]) for rows in slices(len(a), count)]


@ms.jit
def multiply_band(band: tuple[Array, Array, Array]) -> int:
    """Fills the product's band. Gives a bound on the magnitudes in a's, which must be small."""
    a, b, product = band
    step, bits = 1 + _BATCH // (len(b) + b.shape[1]), 0
    floats, sums = np.empty((step, len(b))), np.empty((step, b.shape[1]))
    for start in range(0, len(a), step):
        count = min(step, len(a) - start)
        bits |= to_floats(a[start : start + count].reshape(-1), floats.reshape(-1))
        if b.shape[1] == 1:  # BLAS has a quicker way for a vector
            np.dot(floats[:count], b.reshape(-1), sums[:count].reshape(-1))
        else:
            np.dot(floats[:count], b, sums[:count])
        to_integers(sums.reshape(-1), product[start : start + count].reshape(-1))
    return bits if bits >= 0 else 2**63 - 1  # the least int64 is its own `abs`


def to_floats(integers: Array, floats: Array) -> int:
    """Gives the bits of all the magnitudes. Most CPUs convert only 32 bits a vector at a time."""
    bits = 0
    for i in range(min(len(integers), len(floats))):
        bits |= abs(int(np.int64(integers[i])))
        floats[i] = np.int32(integers[i])
    return bits


def to_integers(floats: Array, integers: Array) -> None:
    for i in range(min(len(floats), len(integers))):
        integers[i] = floats[i]

"""The Mandelbrot set, whose rows differ a hundredfold in cost: a lesson in load imbalance.

The task that computes each pixel:

    bands=2     bands=4     bands=2, interleaved=True
    0 0 0 0     0 0 0 0     0 0 0 0
    0 0 0 0     1 1 1 1     1 1 1 1
    1 1 1 1     2 2 2 2     0 0 0 0
    1 1 1 1     3 3 3 3     1 1 1 1
"""

import math
import reprlib
from numbers import Real
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, slices, whole

_STEPS_PER_BAND = 2**24  # at most; a few milliseconds
_LANES = 64  # pixels that step together, so that one instruction serves several


def mandelbrot(
    max_iter: int = 256,
    region: tuple[float, float, float, float] = (-2.0, 1.0, -1.5, 1.5),
    bands: int | None = None,
    interleaved: bool = False,
) -> ms.Skeleton:
    """A side, or `(height, width)` -> for each pixel c, the steps of z = z*z + c until |z| > 2.

    z starts at 0, and a pixel that never escapes gets `max_iter`. `region` is (left, right,
    bottom, top). Each of `bands` tasks takes neighbouring rows or, if `interleaved`, every
    `bands`-th row. By default there are many.

    >>> mandelbrot(max_iter=9).run((3, 4))
    array([[1, 2, 2, 2],
           [9, 9, 9, 3],
           [1, 2, 2, 2]], dtype=int32)
    """
    max_iter = whole("max_iter", max_iter, 1, 2**31 - 1)
    bands = None if bands is None else whole("bands", bands, 1)
    left, right, bottom, top = checked_region(region)
    if interleaved not in (True, False):
        raise TypeError(f"interleaved must be True or False, not {reprlib.repr(interleaved)}")

    def into_bands(size: Any) -> list[tuple[Array, Array, int]]:
        height, width = checked_size(size)
        xs, ys = np.linspace(left, right, width), np.linspace(top, bottom, height)
        count = min(height, bands or 1 + height * width * max_iter // _STEPS_PER_BAND)
        cuts = every_nth(count) if interleaved else slices(height, count)
        return [(xs, ys[rows].copy(), max_iter) for rows in cuts]

    return ms.Map(into_bands, escape_counts, woven if interleaved else np.concatenate)


@ms.jit
def escape_counts(band: tuple[Array, Array, int]) -> Array:
    xs, ys, max_iter = band
    counts = np.zeros((len(ys), len(xs)), np.int32)
    for row in range(len(ys)):
        for start in range(0, len(xs), _LANES):
            count_together(xs[start : start + _LANES], ys[row], max_iter, counts[row, start:])
    return counts


def count_together(xs: Array, y: float, max_iter: int, counts: Array) -> None:
    """Step a few pixels until all have escaped. Arrays of a fixed length compile to vectors."""
    x, real, imaginary = np.full(_LANES, xs[0]), np.zeros(_LANES), np.zeros(_LANES)
    steps = np.zeros(_LANES, np.int64)
    for i in range(len(xs)):
        x[i] = xs[i]
    for _ in range(max_iter):
        moved = 0
        for i in range(_LANES):
            a, b = real[i], imaginary[i]
            is_inside = a * a + b * b <= 4.0
            real[i] = a * a - b * b + x[i] if is_inside else a
            imaginary[i] = 2.0 * a * b + y if is_inside else b
            steps[i] += is_inside
            moved += is_inside
        if not moved:
            break
    for i in range(len(xs)):
        counts[i] = steps[i]


def every_nth(count: int) -> list[slice]:
    return [slice(first, None, count) for first in range(count)]


def woven(bands: list[Array]) -> Array:
    image = np.empty((sum(map(len, bands)), bands[0].shape[1]), np.int32)
    for rows, band in zip(every_nth(len(bands)), bands, strict=True):
        image[rows] = band
    return image


def checked_size(size: Any) -> tuple[int, int]:
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"A size is one side or (height, width), not {reprlib.repr(size)}")
    height, width = (whole("A side of the image", side, 1, 2**15) for side in sides)
    return height, width


def checked_region(region: Any) -> list[float]:
    edges = list(region) if np.iterable(region) else []
    if len(edges) == 4 and all(isinstance(each, Real) for each in edges):
        left, right, bottom, top = edges = [float(each) for each in edges]
        if 0 < right - left < math.inf and 0 < top - bottom < math.inf:
            return edges
    raise ValueError(
        "region must be four finite numbers (left, right, bottom, top), with left < right and "
        f"bottom < top, not {reprlib.repr(region)}"
    )

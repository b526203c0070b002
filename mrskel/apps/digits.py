"""An exact product of integer matrices, from a product of floats, which BLAS makes far faster.

A float64 holds every integer up to 2**53, so a sum that stays below that is never rounded.
Larger numbers are cut into digits that are small enough, and multiplied as at school.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, InPlace, beside
from mrskel.apps.passes import converting, copy, extremes

EXACT_IN_FLOAT32, EXACT_IN_FLOAT64 = 2**24, 2**53


class Digits(NamedTuple):
    """The digits of a, one matrix below another, and those of b, side by side. Lowest first."""

    a: Array
    b: Array
    counts: tuple[int, int] = (1, 1)
    bits: int = 0


def exactly(multiply: ms.Skeleton) -> ms.Skeleton:
    """`multiply`, which takes two matrices of floats, made to take two of integers."""
    cutting, joining = InPlace(as_digits, copy), InPlace(as_integers, copy)
    return ms.Pipe(
        beside(extremes(), with_magnitudes),
        cutting,
        beside(ms.Pipe(operands, multiply), with_digits),
        joining,
    )


def with_magnitudes(matrices: tuple[Array, Array], found: list[Array]) -> tuple[Any, ...]:
    return *matrices, *map(magnitude, found)


def as_digits(measured: tuple[Array, Array, int, int]) -> tuple[Digits, list[Any]]:
    """The digits, and the copies that are still to be made."""
    a, b, largest_a, largest_b = measured
    largest_sum = largest_a * largest_b * len(b)
    if largest_sum <= EXACT_IN_FLOAT64:
        dtype = np.float32 if largest_sum <= EXACT_IN_FLOAT32 else np.float64
        (a, copies_of_a), (b, copies_of_b) = converting(a, dtype), converting(b, dtype)
        return Digits(a, b), copies_of_a + copies_of_b
    bits = ((EXACT_IN_FLOAT64 // len(b)).bit_length() - 1) // 2
    of_a, of_b = cut(a, largest_a, bits), cut(b, largest_b, bits)
    return Digits(np.vstack(of_a), np.hstack(of_b), (len(of_a), len(of_b)), bits), []


def magnitude(matrix: Array) -> int:
    return max(-int(matrix.min(initial=0)), int(matrix.max(initial=0)))


def cut(matrix: Array, largest: int, bits: int) -> list[Array]:
    """Digits of `bits` bits. Only the highest has a sign."""
    wide = matrix.astype(np.uint64 if matrix.dtype.kind == "u" else np.int64, order="C")
    *lower, highest = (wide >> shift for shift in range(0, largest.bit_length(), bits))
    return [*((each & 2**bits - 1).astype(float) for each in lower), highest.astype(float)]


def operands(digits: Digits) -> tuple[Array, Array]:
    return digits.a, digits.b


def with_digits(digits: Digits, product: Array) -> tuple[Array, tuple[int, int], int]:
    return product, digits.counts, digits.bits


def as_integers(multiplied: tuple[Array, tuple[int, int], int]) -> tuple[Array, list[Any]]:
    product, counts, bits = multiplied
    if counts == (1, 1):
        return converting(product, np.int64)
    places: list[Any] = [0] * (sum(counts) - 1)
    for i, band in enumerate(np.vsplit(product, counts[0])):
        for j, part in enumerate(np.hsplit(band, counts[1])):
            places[i + j] += part.astype(np.int64)
    return carried(places, bits), []


def carried(places: list[Array], bits: int) -> Array:
    """The sum of `places[i] << (i * bits)`."""
    for lower, higher in pairwise(places):
        higher += lower >> bits
        lower &= 2**bits - 1
    total = places[-1]
    for digit in reversed(places[:-1]):
        if len(lost := np.argwhere((total << bits) >> bits != total)):
            raise OverflowError(f"Cell {lost[0].tolist()} of the product does not fit int64")
        total = total << bits | digit
    return total

"""An exact product of integer matrices, from a product of floats, which BLAS makes far faster.

A float64 holds every integer up to 2**53, so a sum that stays below that is never rounded.
Larger numbers are cut into digits that are small enough, and multiplied as at school.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, beside

_EXACT_IN_FLOAT32, _EXACT_IN_FLOAT64 = 2**24, 2**53


class Digits(NamedTuple):
    """The digits of a, one matrix below another, and those of b, side by side. Lowest first."""

    a: Array
    b: Array
    counts: tuple[int, int] = (1, 1)
    bits: int = 0


def exactly(multiply: ms.Skeleton) -> ms.Skeleton:
    """`multiply`, which takes two matrices of floats, made to take two of integers."""
    return ms.Pipe(as_digits, beside(ms.Pipe(operands, multiply), as_integers))


def as_digits(matrices: tuple[Array, Array]) -> Digits:
    a, b = matrices
    largest_a, largest_b, terms = magnitude(a), magnitude(b), len(b)
    largest_sum = largest_a * largest_b * terms
    if largest_sum <= _EXACT_IN_FLOAT64:
        dtype = np.float32 if largest_sum <= _EXACT_IN_FLOAT32 else np.float64
        return Digits(np.ascontiguousarray(a, dtype), np.ascontiguousarray(b, dtype))
    bits = ((_EXACT_IN_FLOAT64 // terms).bit_length() - 1) // 2
    of_a, of_b = cut(a, largest_a, bits), cut(b, largest_b, bits)
    return Digits(np.vstack(of_a), np.hstack(of_b), (len(of_a), len(of_b)), bits)


def magnitude(matrix: Array) -> int:
    return max(-int(matrix.min(initial=0)), int(matrix.max(initial=0)))


def cut(matrix: Array, largest: int, bits: int) -> list[Array]:
    """Digits of `bits` bits. Only the highest has a sign."""
    wide = matrix.astype(np.uint64 if matrix.dtype.kind == "u" else np.int64, order="C")
    *lower, highest = (wide >> shift for shift in range(0, largest.bit_length(), bits))
    return [*((each & 2**bits - 1).astype(float) for each in lower), highest.astype(float)]


def operands(digits: Digits) -> tuple[Array, Array]:
    return digits.a, digits.b


def as_integers(digits: Digits, product: Array) -> Array:
    if digits.counts == (1, 1):
        return product.astype(np.int64)
    places: list[Any] = [0] * (sum(digits.counts) - 1)
    for i, band in enumerate(np.vsplit(product, digits.counts[0])):
        for j, part in enumerate(np.hsplit(band, digits.counts[1])):
            places[i + j] += part.astype(np.int64)
    return carried(places, digits.bits)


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

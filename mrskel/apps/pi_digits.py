"""The digits of pi, from the Chudnovskys' series, summed exactly by binary splitting.

    pi = 426880 sqrt(10005) / the sum of (13591409 + 545140134 k) r(1) r(2) ... r(k), for k >= 0
    r(k) = -(6k - 5)(2k - 1)(6k - 1) / (k**3 640320**3 / 24)

The numbers are `Decimal`s. Python's `int` takes quadratic time to divide and to print, whereas
`decimal` multiplies and divides long numbers in close to linear time, and is in base ten already.
"""

import decimal
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import Any, NamedTuple

import mrskel as ms
from mrskel.apps.common import whole

_MOST_DECIMALS = 10**8
_DIGITS_PER_TERM = 14
_GUARD = 30  # rounding could reach a wanted digit only across some 25 nines or zeros in a row


class Sum(NamedTuple):
    """Some terms in a row. They add up to t / q, and their ratios multiply to p / q."""

    p: Decimal
    q: Decimal
    t: Decimal


def pi_digits(cutoff: int = 10_000) -> ms.Skeleton:
    """n -> pi as a string with n decimals, cut off and not rounded.

    One task sums up to `cutoff` terms, each of which is worth 14 digits.

    >>> pi_digits().run(12)
    '3.141592653589'
    """
    cutoff = whole("cutoff", cutoff, 1)

    def is_long(terms: range) -> bool:
        return len(terms) > cutoff

    series = ms.DaC(is_long, halves, sum_directly, joined)
    return ms.Fork(ingredients, [series, numerator, int], as_digits)


def ingredients(n: Any) -> tuple[range, int, int]:
    decimals = whole("The number of decimals", n, 0, _MOST_DECIMALS)
    digits = decimals + _GUARD
    return range(digits // _DIGITS_PER_TERM + 2), digits, decimals


def halves(terms: range) -> tuple[range, range]:
    return terms[: len(terms) // 2], terms[len(terms) // 2 :]


def sum_directly(terms: range) -> Sum:
    with precision(decimal.MAX_PREC):
        return sum_of(terms.start, terms.stop)


def joined(sums: list[Sum]) -> Sum:
    with precision(decimal.MAX_PREC):
        return join(*sums)


def sum_of(start: int, stop: int) -> Sum:
    if stop - start == 1:
        return term(start)
    middle = (start + stop) // 2
    return join(sum_of(start, middle), sum_of(middle, stop))


def term(k: int) -> Sum:
    p = -(6 * k - 5) * (2 * k - 1) * (6 * k - 1) if k else 1
    q = k**3 * (640320**3 // 24) if k else 1
    return Sum(Decimal(p), Decimal(q), Decimal(p * (13591409 + 545140134 * k)))


def join(left: Sum, right: Sum) -> Sum:
    return Sum(left.p * right.p, left.q * right.q, left.t * right.q + left.p * right.t)


def numerator(digits: int) -> Decimal:
    with precision(digits):
        return 426880 * 10005 * inverse_root(10005, digits)


def inverse_root(x: int, digits: int) -> Decimal:
    """Each of Newton's steps doubles the digits, with no long division. `Decimal.sqrt` has many."""
    with precision(digits):
        if digits <= 50:
            return 1 / Decimal(x).sqrt()
        guess = inverse_root(x, digits // 2 + 5)
        return guess + guess * (1 - x * guess * guess) / 2


def as_digits(results: list[Any]) -> str:
    series, above, decimals = results
    with precision(decimals + _GUARD):
        pi = above * +series.q / +series.t  # a plus rounds away the digits that cannot matter
    return f"{pi:f}"[: decimals + 2].rstrip(".")


def precision(digits: int) -> AbstractContextManager[decimal.Context]:
    """Arithmetic to this many digits, whatever the caller's own settings are."""
    limits = decimal.MIN_EMIN, decimal.MAX_EMAX
    return decimal.localcontext(decimal.Context(digits, decimal.ROUND_HALF_EVEN, *limits, traps=[]))

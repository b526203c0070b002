import decimal
from functools import cache

import pytest

import mrskel as ms

MOST = 6000  # past the 4,300 digits that Python will print of an int


@cache
def by_machin():
    """pi = 16 arctan(1/5) - 4 arctan(1/239), in integers."""

    def arctan_of_inverse(x):
        total, power, odd = 0, 10 ** (MOST + 20) // x, 1
        while power:
            total += power // odd if odd % 4 == 1 else -(power // odd)
            power, odd = power // x**2, odd + 2
        return total

    digits = str(decimal.Decimal(16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)))
    return f"3.{digits[1:]}"


def test_digits_are_cut_off_and_not_rounded():
    assert [ms.apps.pi_digits().run(n) for n in (0, 1, 4)] == ["3", "3.1", "3.1415"]


@pytest.mark.parametrize("cutoff", [1, 7, 1000])
def test_agrees_with_machins_formula(cutoff):
    six_nines = range(759, 769)
    for n in (*range(1, 60), *six_nines, MOST):
        assert ms.apps.pi_digits(cutoff).run(n) == by_machin()[: n + 2]


def test_the_callers_decimal_settings_are_neither_used_nor_changed():
    with decimal.localcontext(prec=3, Emax=9, traps=[decimal.Inexact]) as context:
        digits = ms.apps.pi_digits(2).run(100, backend="sequential")
        assert (decimal.getcontext(), context.prec) == (context, 3)
    assert digits == by_machin()[:102]


@pytest.mark.parametrize(
    ("n", "error"), [(-1, ValueError), (10**9, ValueError), (1e3, TypeError), ("5", TypeError)]
)
def test_bad_counts_are_refused(n, error):
    with pytest.raises(error, match="number of decimals"):
        ms.apps.pi_digits().run(n)

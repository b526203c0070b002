import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import mrskel as ms
from mrskel.apps import linear_regression

SAMPLES = ms.generate.samples(3000, slope=[2, -1, 0.5], noise=3)
X, Y = SAMPLES[:, :-1], SAMPLES[:, -1]


def assert_as_scikit_learn(fit, x, y):
    wanted = LinearRegression().fit(x, y)
    np.testing.assert_allclose(fit.slope, wanted.coef_)
    assert fit.intercept == pytest.approx(wanted.intercept_)
    assert fit.r_squared == pytest.approx(wanted.score(x, y))


def test_every_store(general_store):
    assert_as_scikit_learn(linear_regression().run(SAMPLES, **general_store), X, Y)


@pytest.mark.parametrize("given", [(X[:, 0], Y), (X[:, :1], Y[:, None]), SAMPLES[:, [0, -1]]])
def test_one_column_of_x_gives_a_float(given):
    fit = linear_regression().run(given)
    assert type(fit.slope) is float
    assert_as_scikit_learn(fit, X[:, :1], Y)


def test_columns_of_very_different_sizes():
    scales = np.array([1e-9, 1, 1e9])
    fit = linear_regression().run((X * scales, Y))
    np.testing.assert_allclose(fit.slope * scales, LinearRegression().fit(X, Y).coef_)


def test_a_large_offset_costs_no_digits():
    milliseconds = 1_700_000_000_000 + np.arange(10_000)
    fit = linear_regression().run((milliseconds, 3 * milliseconds + 7))
    assert (fit.slope, fit.r_squared) == pytest.approx((3, 1), rel=1e-14)
    assert fit.intercept == pytest.approx(7, abs=0.01)


def test_a_constant_y_is_fitted_exactly():
    fit = linear_regression().run((X[:, 0], np.full(len(X), 0.1)))
    assert (fit.slope, fit.intercept, fit.r_squared) == (0, 0.1, 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((np.full(len(Y), 0.1), Y), "Column 0 of x is constant"),
        ((np.column_stack([X, X[:, 0] + X[:, 1] / 3]), Y), "follows from the others"),
        ((X, Y[1:]), "one number for each row"),
        ((X, np.ma.masked_less(Y, 0)), "masked"),
        (([1, 2, 3], [1, np.nan, 3]), "Row 1 holds NaN"),
        (([1], [1]), "2 or more rows"),
        (X[:, :1], "a column of y"),
        ([X[:, 0], Y], "go in a tuple"),
    ],
)
def test_bad_samples(given, message):
    with pytest.raises(ValueError, match=message):
        linear_regression().run(given)


def test_without_jit(without_jit):
    assert_as_scikit_learn(linear_regression().run((X, Y)), X, Y)


@pytest.mark.parametrize("width", [3, 12])
def test_x_and_y_apart_at_each_width(width):
    table = ms.generate.samples(3001, slope=list(range(width)))
    x, y = table[:, :-1], table[:, -1]
    wanted = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]
    fit = ms.apps.linear_regression().run((x, y))
    np.testing.assert_allclose([*fit.slope, fit.intercept], wanted, atol=1e-7)

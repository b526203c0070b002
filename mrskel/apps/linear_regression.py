"""The straight line, or plane, that fits some samples best."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, as_points
from mrskel.apps.moments import Moments, Tables, moments

_LEAST_INDEPENDENCE = 1e-12  # below this, rounding would leave the slopes few right digits


@dataclass(frozen=True, eq=False)
class Fit:
    """y ≈ slope · x + intercept. With several columns of x, `slope` is an array.

    >>> linear_regression().run([[0, 0, 1], [1, 0, 3], [0, 1, 0], [1, 1, 2]]).slope
    array([ 2., -1.])
    """

    slope: float | Array
    intercept: float
    r_squared: float

    def _repr_html_(self) -> str:
        slopes = np.atleast_1d(self.slope)
        names = [f"slope[{j}]" for j in range(len(slopes))] if np.ndim(self.slope) else ["slope"]
        return ms.tables.table(
            [*ms.tables.first_cells(names), "intercept", "R²"],
            [[*ms.tables.first_cells(slopes.tolist()), self.intercept, self.r_squared]],
            f"The least-squares fit of y to {ms.tables.counted(len(slopes), 'column')} of x.",
        )


def linear_regression() -> ms.Skeleton:
    """A tuple `(x, y)`, or a table whose last column is y -> the least-squares `Fit`.

    >>> linear_regression().run(([0, 1, 2], [1, 3, 5]))
    Fit(slope=2.0, intercept=1.0, r_squared=1.0)
    """
    return ms.Pipe(as_samples, moments(), fitted)


def as_samples(given: Any) -> Tables:
    is_pair = isinstance(given, tuple) and len(given) == 2
    samples = side_by_side(*given) if is_pair else Tables.of(checked(given))
    if not 2 <= samples.shape[1] <= samples.shape[0]:
        raise ValueError(
            "The samples need columns of x, a column of y, and at least as many rows as columns, "
            f"not shape {samples.shape}. Separate x and y go in a tuple: (x, y)"
        )
    return samples


def side_by_side(x: Any, y: Any) -> Tables:
    x, y = np.asanyarray(x), np.asanyarray(y)
    if x.ndim not in (1, 2) or y.shape not in ((len(x),), (len(x), 1)):
        raise ValueError(f"y needs one number for each row of x, not {y.shape} for {x.shape}")
    return Tables(*(checked(each[:, np.newaxis] if each.ndim == 1 else each) for each in (x, y)))


def checked(table: Any) -> Array:
    return as_points(table, "The samples", least=2)


def fitted(found: Moments) -> Fit:
    mean, covariance = found
    among_x, with_y, of_y = covariance[:-1, :-1], covariance[-1, :-1], covariance[-1, -1]
    check_independent(among_x)
    slopes = np.linalg.solve(among_x, with_y)
    intercept = mean[-1] - slopes @ mean[:-1]
    r_squared = np.clip(slopes @ with_y / of_y, 0, 1) if of_y else 1
    return Fit(slopes.item() if len(slopes) == 1 else slopes, float(intercept), float(r_squared))


def check_independent(covariance: Array) -> None:
    variances = covariance.diagonal()
    if variances.min() <= 0:
        raise ValueError(f"Column {variances.argmin()} of x is constant, so it has no slope")
    correlation = covariance / np.outer(variances**0.5, variances**0.5)
    if np.linalg.eigvalsh(correlation)[0] < _LEAST_INDEPENDENCE:
        raise ValueError("One column of x follows from the others, so no slopes are best. Drop it")

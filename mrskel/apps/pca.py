"""The directions in which points vary most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, SingleThreadedBlas, as_points
from mrskel.apps.moments import Moments, Tables, moments


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """`components` has a unit row for each direction, in the falling order of their `variances`.

    >>> pca().run([[0, 5], [2, 5], [4, 5]]).variances
    array([4., 0.])
    """

    mean: Array
    covariance: Array
    components: Array
    variances: Array

    def _repr_html_(self) -> str:
        tables, (count, width) = ms.tables, self.components.shape
        shown, total = range(min(count, tables.MOST_ROWS)), self.variances.sum()
        shares = [f"{each / total:.1%}" if total else "" for each in self.variances[: len(shown)]]
        axes = tables.first_cells([f"direction[{j}]" for j in range(width)])
        return tables.table(
            ["component", "variance", "share", *axes],
            (
                [i, self.variances[i], shares[i], *tables.first_cells(self.components[i])]
                for i in shown
            ),
            f"{tables.counted(count, 'principal component', len(shown))}.",
        )


def pca() -> ms.Skeleton:
    """Points, one in each row -> their mean, sample covariance and principal components.

    >>> found = pca().run([[0, 0], [3, 4], [6, 8]])
    >>> found.mean, found.covariance[0], found.components[0]
    (array([3., 4.]), array([ 9., 12.]), array([0.6, 0.8]))
    """
    return SingleThreadedBlas(ms.Pipe(checked, moments(), decomposed))


def checked(points: Any) -> Tables:
    return Tables.of(as_points(points, "pca's points", least=2))


def decomposed(found: Moments) -> PrincipalComponents:
    variances, columns = np.linalg.eigh(found.covariance)
    rows = columns.T[::-1]
    largest = np.take_along_axis(rows, np.abs(rows).argmax(axis=1, keepdims=True), axis=1)
    components = rows * np.sign(largest)  # either sign is right, so make the largest part positive
    return PrincipalComponents(*found, components, variances[::-1].clip(min=0))

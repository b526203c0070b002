"""Passes that only read or copy arrays. In one task, they would be the serial part of a run."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mrskel.apps.common import Array, InPlace, bands_to_copy


def extremes() -> InPlace:
    """Arrays -> for each, a short array that holds 0 and its least and greatest items."""
    return InPlace(bands_to_search, find_extremes)


def bands_to_search(arrays: Iterable[Array]) -> tuple[list[Array], list[Any]]:
    found, parts = [], []
    for array in arrays:
        bands = bands_to_copy(array)
        found.append(np.empty((len(bands), 2), array.dtype))
        parts += [(array[rows], found[-1][i]) for i, rows in enumerate(bands)]
    return found, parts


def find_extremes(band: Array, both: Array) -> None:
    both[:] = band.min(initial=0), band.max(initial=0)


def converting(array: Array, dtype: Any) -> tuple[Array, list[Any]]:
    """For `InPlace` with `copy`: the array as `dtype`."""
    result = np.empty(array.shape, dtype)
    return result, [(array[rows], result[rows]) for rows in bands_to_copy(array)]


def copy(source: Array, target: Array) -> None:
    target[...] = source

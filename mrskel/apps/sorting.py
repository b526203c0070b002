"""What the two sorts share: any input as an array with no NaN, and the sort of a short part."""

import reprlib
from collections.abc import Generator, Iterable
from typing import Any, NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, whole

_LEAST_CUTOFF = 2**17  # fewer items are sorted before a second worker could help
_MOST_CUTOFF = 2**24  # more would be slow to interrupt


class Part(NamedTuple):
    items: Array
    cutoff: int


def is_long(part: Part) -> bool:
    return len(part.items) > part.cutoff


def sort_directly(part: Part) -> Array:
    """A stable sort, by the quickest means that NumPy or Python has."""
    items = part.items
    if items.dtype == object:
        return as_objects(sorted(items.tolist()))
    if not is_compilable(items):
        return np.sort(items, kind="stable")
    result = np.sort(items)  # not stable, but the only equal numbers that differ are 0.0 and -0.0
    if items.dtype.kind == "f":
        zero = items.dtype.type(0)
        zeros = result[result.searchsorted(zero, "left") : result.searchsorted(zero, "right")]
        if len(zeros):
            zeros[:] = items[items == 0]
    return result


def is_compilable(items: Array) -> bool:
    return items.dtype.isnative and (items.dtype.kind in "iu" or items.dtype.char in "fd")


class Sorting(ms.Skeleton):
    """`body`, which sorts a `Part`, made to sort any list or array. NaN goes last."""

    body: ms.Skeleton
    cutoff: int | None

    def __init__(self, body: ms.Skeleton, cutoff: int | None) -> None:
        self._set(body=body, cutoff=None if cutoff is None else whole("cutoff", cutoff, 1))

    def plan(self, x: Any, run: Any) -> Generator[Any, Any, Any]:
        if self.cutoff is None and are_strings(x):  # one part, so an array would only be a detour
            return (yield from ms.Seq(sorted).plan(x, run))
        items, nans = yield from ms.Seq(set_nans_aside).plan(x, run)
        cutoff = self.cutoff or default_cutoff(items, run.workers)
        items = yield from self.body.plan(Part(items, cutoff), run)
        if len(nans):
            items = np.concatenate([items, nans])
        return items if isinstance(x, np.ndarray) else items.tolist()


def are_strings(x: Any) -> bool:
    is_short_list = isinstance(x, list) and 0 < len(x) <= _MOST_CUTOFF
    return is_short_list and type(x[0]) is str and set(map(type, x)) == {str}


def default_cutoff(items: Array, workers: int) -> int:
    """Every level copies all the items, so divide only until each worker has a part."""
    if items.dtype == object:  # comparing them holds the GIL, and sending them costs more
        return _MOST_CUTOFF
    share = len(items) * 5 // (4 * workers)  # with room for an uneven split
    return min(max(share, _LEAST_CUTOFF), _MOST_CUTOFF)


def set_nans_aside(x: Any) -> tuple[Array, Array]:
    """NaN is neither less nor more than anything, so no comparison could find its place."""
    items = checked_array(x) if isinstance(x, np.ndarray) else as_array(x)
    if items.dtype.kind not in "biuSU" and (is_nan := ~(items == items)).any():
        return items[~is_nan], items[is_nan]
    return items, items[:0]


def checked_array(array: Array) -> Array:
    if np.ma.is_masked(array):
        raise ValueError("An array to sort must have no masked values. Drop or fill them first")
    if array.ndim != 1:
        raise ValueError(f"An array to sort must have one dimension, not shape {array.shape}")
    if array.dtype.kind in "cV":
        raise TypeError(f"Items of type {array.dtype} have no `<`. Sort a list of tuples instead")
    return np.asarray(array)


def as_array(x: Any) -> Array:
    """Machine numbers, if those give the same items back. Otherwise the objects themselves."""
    if not isinstance(x, Iterable):
        raise TypeError(f"A sort takes a list or a 1-D array, not {reprlib.repr(x)}")
    items = x if isinstance(x, list) else list(x)
    kinds = set(map(type, items))
    if kinds == {float}:
        return np.fromiter(items, np.float64, len(items))
    if kinds == {int} and min(items) >= -(2**63) and max(items) < 2**63:
        return np.fromiter(items, np.int64, len(items))
    return as_objects(items)


def as_objects(items: list[Any]) -> Array:
    return np.fromiter(items, object, len(items))  # np.array would make rows of tuples

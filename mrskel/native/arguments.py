"""Python values in the forms that compiled code can take."""

import functools
from typing import Any

import numpy as np

from mrskel.native.structs import Array
from mrskel.native.word_sets import WordSet, is_set_of_strings


@functools.singledispatch
def as_argument(value: Any) -> Any:
    """`value`, or the nearest thing with the same contents that numba knows."""
    if isinstance(value, np.ndarray):
        return _as_known_array(value)
    if isinstance(value, range):
        return np.arange(value.start, value.stop, value.step, dtype=np.int64)
    if type(value) is tuple:
        return tuple(map(as_argument, value))
    if is_set_of_strings(value):
        return WordSet(value)
    if isinstance(value, frozenset) and value:
        return set(value)
    if isinstance(value, list | set | frozenset) and not value:
        return np.empty(0, np.int64)  # an empty list has no type of item
    return value


def _as_known_array(array: Array) -> Array:
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError(
            "Compiled code would ignore this array's mask. "
            "Pass array.compressed() or array.filled(value)."
        )
    if array.dtype.kind == "f" and array.dtype.itemsize == 2:
        return np.asarray(array, np.float32)
    if not array.dtype.isnative:
        return np.asarray(array, array.dtype.newbyteorder("="))
    return np.asarray(array)


def as_sequence(items: list[Any]) -> Any:
    """A list of numbers, or of equal rows of them, as an array. Any other list as it is."""
    if not items or not isinstance(items[0], int | float | np.number | np.bool_ | list):
        return items
    try:
        array = np.asarray(items)
    except ValueError:  # rows of unequal length
        return items
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and _is_rounded(items, array)):
        raise ValueError("Compiled code needs a list's numbers to fit one 64-bit type")
    return array if array.dtype.kind in "biufc" else items


def _is_rounded(items: list[Any], array: Array) -> bool:
    large = np.abs(array) >= 2**53
    return bool(large.any()) and np.array(items, object)[large].tolist() != array[large].tolist()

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
    if type(value) is list and value and _is_unknown_array(value[0]):
        return list(map(as_argument, value))
    if is_set_of_strings(value):
        return WordSet(value)
    if isinstance(value, frozenset) and value:
        return set(value)
    if isinstance(value, list | set | frozenset) and not value:
        return np.empty(0, np.int64)  # an empty list has no type of item
    return value


def _is_unknown_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and _as_known_array(value) is not value


def _as_known_array(array: Array) -> Array:
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):  # slow to import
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
    """A list whose items all have one type. Numbers, or equal rows of them, become an array."""
    first = items[0] if items else None
    if type(first) is tuple and all(
        type(each) is tuple and len(each) == len(first) for each in items
    ):
        columns = [_as_column(list(column)) for column in zip(*items, strict=True)]
        return list(zip(*columns, strict=True)) if first else items
    if isinstance(first, np.ndarray) and all(isinstance(each, np.ndarray) for each in items):
        dtype = np.result_type(*{as_argument(each).dtype for each in items})
        return [np.require(each, dtype, ["C", "W"]) for each in items]
    if not isinstance(first, int | float | np.number | np.bool_ | list):
        return items
    try:
        array = np.asarray(items)
    except ValueError:  # rows of unequal length
        return _as_ragged(items)
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and _has_large_integers(items, array)):
        raise ValueError("Compiled code needs a list's numbers to fit one 64-bit type")
    return array if array.dtype.kind in "biufc" else items


def _as_column(column: list[Any]) -> list[Any]:
    """Integers beside floats become floats."""
    is_mixed = set(map(type, column)) == {int, float}
    return list(as_sequence(column).tolist()) if is_mixed else column


def _as_ragged(rows: list[Any]) -> list[Any]:
    if not all(isinstance(row, list) for row in rows):
        return rows
    joined = as_sequence([item for row in rows for item in row])
    ends = np.cumsum(list(map(len, rows)))
    return np.split(joined, ends[:-1]) if isinstance(joined, np.ndarray) else rows


def _has_large_integers(items: list[Any], array: Array) -> bool:
    """Whether NumPy made floats of integers that floats cannot all hold."""
    large = np.abs(array) >= 2**53
    originals = np.array(items, object)[large] if large.any() else ()
    return any(isinstance(each, int | np.integer) for each in originals)

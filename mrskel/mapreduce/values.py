"""Keys and values as plain Python handles them, with the meanings that compiled code gives."""

import copy
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from mrskel.native import Array

SIMPLE = frozenset({int, float, bool, str})
KEY_FIRST = "The key comes first, as in emit(word, 1)."


def _is_numpy_scalar(value: Any) -> bool:
    """Dates are left out, since `item` would turn some into integers."""
    return isinstance(value, np.generic) and value.dtype.kind in "biufcSU"


def _each_part(change: Callable[[Any], Any], parts: tuple[Any, ...]) -> tuple[Any, ...]:
    rebuild: Callable[..., tuple[Any, ...]] = getattr(parts, "_make", tuple)  # for named tuples
    return rebuild(map(change, parts))


def snapshot(value: Any, depth: int = 4) -> Any:
    """A value as it is now, since a mapper may fill one array or list again and again.

    It looks only so deep, since a list may hold itself.
    """
    if isinstance(value, tuple) and SIMPLE.issuperset(map(type, value)):
        return value
    inner = functools.partial(snapshot, depth=depth - 1)
    if isinstance(value, tuple):
        return _each_part(inner, value)
    if depth > 0 and type(value) is list and not SIMPLE.issuperset(map(type, value)):
        return list(map(inner, value))
    if depth > 0 and type(value) is dict:
        return {key: inner(each) for key, each in value.items()}
    is_reusable = isinstance(value, np.ndarray | list | dict | set | bytearray)
    return copy.copy(value) if is_reusable else value


def canonical(key: Any) -> Any:
    """One key for all that are equal: one NaN, which a dict finds by identity, and one zero."""
    if _is_numpy_scalar(key):
        key = key.item()
    if isinstance(key, float):
        return math.nan if math.isnan(key) else key + 0.0
    return _each_part(canonical, key) if isinstance(key, tuple) else key


def widened(values: list[Any]) -> list[Any]:
    """NumPy's narrow numbers as Python's, which do not wrap round, and its arrays in 64 bits."""
    if SIMPLE.issuperset(map(type, values)):
        return values
    return list(map(_widened, values))


def _widened(value: Any) -> Any:
    if _is_numpy_scalar(value):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.itemsize < 8:
        return value.astype(np.float64 if value.dtype.kind == "f" else np.int64)
    return _each_part(_widened, value) if isinstance(value, tuple) else value


def total(values: list[Any]) -> Any:
    """The sum. Tuples and arrays are added item by item."""
    first = values[0]
    if isinstance(first, tuple):
        return tuple(total(list(column)) for column in zip(*values, strict=True))
    if isinstance(first, np.ndarray):
        return _total_of_arrays(_stacked(values))
    if isinstance(first, str):
        raise TypeError(
            f"A sum or a mean needs numbers, but a value is {first[:40]!r}. {KEY_FIRST}"
        )
    return sum(values) if isinstance(first, int | float) else functools.reduce(operator.add, values)


def _total_of_arrays(rows: Array) -> Any:
    if rows.dtype.kind not in "iu" or np.abs(rows, dtype=float).sum(axis=0).max(initial=0) < 2**62:
        return rows.sum(axis=0)
    return rows.sum(axis=0, dtype=object).astype(rows.dtype)  # exact, or an OverflowError


def _stacked(arrays: list[Array]) -> Array:
    if len(shapes := {each.shape for each in arrays}) > 1:
        raise ValueError(f"Emitted arrays must have one length, not {sorted(shapes)[:2]}")
    if {each.dtype.kind for each in arrays} == {"i", "u"}:  # NumPy would make floats of them
        return np.array(arrays, object).astype(np.int64)
    return np.array(arrays)


def extreme(name: str, values: list[Any]) -> Any:
    """The "min" or "max". Arrays are compared item by item, and a NaN wins."""
    if isinstance(values[0], np.ndarray):
        return getattr(_stacked(values), name)(axis=0)
    choose, side = (min, -1) if name == "min" else (max, 1)
    if {float, tuple}.isdisjoint(map(type, values)):
        return choose(values)
    return choose(values, key=functools.partial(_with_nan_at, side))


def _with_nan_at(side: int, value: Any) -> tuple[Any, ...]:
    if isinstance(value, tuple):
        return tuple(_with_nan_at(side, part) for part in value)
    return (side,) if value != value else (0, value)


def are_equal(a: Any, b: Any) -> bool:
    """`a == b`, where arrays are compared as wholes and a NaN equals a NaN."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.shape(a) == np.shape(b) and bool(np.all((a == b) | ((a != a) & (b != b))))
    if any(isinstance(a, each) and isinstance(b, each) for each in (list, tuple)):
        return len(a) == len(b) and all(map(are_equal, a, b, strict=True))
    return bool(a == b or (a != a and b != b))


def divided(value: Any, count: int) -> Any:
    return (
        tuple(divided(each, count) for each in value) if isinstance(value, tuple) else value / count
    )


class Values(list[Any]):
    """What a plain reducer gets: a list that also answers as a compiled reducer's array does.

    So a reducer still works when its `@jit` is removed. Only `values + values` is refused.

    >>> values = Values([1, 2, 3])
    >>> sorted(values), int((values**2).sum()), float(values.mean())
    ([1, 2, 3], 14, 2.0)
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.array(self), name)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple | np.ndarray):
            return np.array(self)[index]
        item = super().__getitem__(index)
        return Values(item) if isinstance(index, slice) else item


def _as_on_an_array(name: str) -> Callable[..., Any]:
    def method(self: Values, *other: Any) -> Any:
        if name in ("__add__", "__iadd__") and isinstance(other[0], Values):
            raise TypeError(
                "On a reducer's values, this + could join lists or do arithmetic. "
                "Say which, with list(values) or np.array(values)."
            )
        if name == "__radd__" and isinstance(other[0], list):
            return NotImplemented
        if other and type(other[0]) is list and hasattr(list, name):
            return getattr(list, name)(self, *other)
        if name in ("__eq__", "__ne__") and not isinstance(other[0], int | float | np.number):
            return getattr(list, name)(self, *other)
        return getattr(np.array(self), name)(*other)

    return method


_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]
for _name in [*_ARITHMETIC, *(f"r{each}" for each in _ARITHMETIC), "iadd", "neg", "abs", "matmul"]:
    setattr(Values, f"__{_name}__", _as_on_an_array(f"__{_name}__"))
for _name in ["lshift", "rshift", "invert", "lt", "le", "gt", "ge", "eq", "ne"]:
    setattr(Values, f"__{_name}__", _as_on_an_array(f"__{_name}__"))

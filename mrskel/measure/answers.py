"""Decide whether two runs gave the same answer, and if not, say where they part."""

import dataclasses
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FLOATS = (float, complex, np.inexact)
_PLAIN: set[type] = {int, str, bool, bytes}


def first_difference(a: Any, b: Any, where: str = "result") -> str | None:
    """Describe the first place where two answers differ, or return None if they agree.

    Floats may differ by rounding, and NaN equals NaN. All else must be equal.

    >>> first_difference({"x": [0.1 + 0.2]}, {"x": [0.3]}) is None
    True
    >>> first_difference({"x": [1, 2]}, {"x": [1, 3]})
    "result['x'][1] is 2 in the first and 3 in the second"
    """
    if a is b:
        return None
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return None if _same_columns(a, b) else _in_mappings(a, b, where)
    if _is_numeric(a) and _is_numeric(b):
        return _in_arrays(np.asanyarray(a), np.asanyarray(b), where)
    if _is_sequence(a) and _is_sequence(b):
        return _in_sequences(a, b, where)
    if type(a) is type(b) and (names := _field_names(a)):
        return _first(
            first_difference(getattr(a, name), getattr(b, name, None), f"{where}.{name}")
            for name in names
        )
    comparable = _is_sequence(a) == _is_sequence(b)  # an array's == would compare each element
    return None if comparable and a == b else _contrast(where, a, b)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, _FLOATS) or hasattr(value, "__array__")


def _is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _field_names(value: Any) -> list[str]:
    """The attributes of a dataclass, or of an object whose == knows only identity."""
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.compare]
    if not any("__eq__" in vars(cls) for cls in type(value).__mro__[:-1]):
        return list(getattr(value, "__dict__", None) or getattr(value, "__slots__", ()))
    return []


def _same_columns(a: Any, b: Any) -> bool:
    """A short cut for MapReduce results, which makes no Python object for each pair."""
    if not (hasattr(a, "columns") and hasattr(b, "columns")):
        return False
    return first_difference(a.columns(), b.columns()) is None


def _in_mappings(a: Mapping[Any, Any], b: Mapping[Any, Any], where: str) -> str | None:
    first, second = ({_findable(key): value for key, value in m.items()} for m in (a, b))
    for these, others, side in (first, second, "second"), (second, first, "first"):
        for key in these:
            if key not in others:
                return f"{where}[{_brief(key)}] is missing from the {side}"
    return _in_items(list(first), list(first.values()), [second[key] for key in first], where)


def _findable(key: Hashable) -> Hashable:
    """A dict finds NaN only by identity, so let one NaN stand for them all."""
    if isinstance(key, tuple):
        return tuple(map(_findable, key))
    return np.nan if key != key else key


def _in_sequences(a: Sequence[Any], b: Sequence[Any], where: str) -> str | None:
    if len(a) != len(b):
        return _contrast(f"len({where})", len(a), len(b))
    return _in_items(range(len(a)), a, b, where)


def _in_items(keys: Sequence[Any], a: Sequence[Any], b: Sequence[Any], where: str) -> str | None:
    kinds = {*map(type, a), *map(type, b)}
    if kinds == {list} and {*map(type, chain.from_iterable(chain(a, b)))} <= _PLAIN | {float}:
        kinds = _PLAIN  # == clears nearly all, so only the rest are looked into
    if kinds <= _PLAIN:
        suspects: Iterable[int] = (i for i, (x, y) in enumerate(zip(a, b, strict=True)) if x != y)
    elif kinds <= {float, np.float64}:
        suspects = np.flatnonzero(~_agree(np.array(a), np.array(b))).tolist()
    else:
        suspects = range(len(a))
    return _first(first_difference(a[i], b[i], f"{where}[{_brief(keys[i])}]") for i in suspects)


def _in_arrays(a: NDArray[Any], b: NDArray[Any], where: str) -> str | None:
    if a.shape != b.shape:
        return _contrast(f"{where}.shape", a.shape, b.shape)
    if a.dtype.names and a.dtype.names == b.dtype.names:
        return _first(_in_arrays(a[name], b[name], f"{where}[{name!r}]") for name in a.dtype.names)
    if "O" in (a.dtype.kind, b.dtype.kind):
        return first_difference(a.tolist(), b.tolist(), where)
    agree = _agree(a, b)
    if agree.all():
        return None
    index = np.unravel_index(agree.argmin(), a.shape)
    return _contrast(where + "".join(f"[{i}]" for i in index), a[index].item(), b[index].item())


def _agree(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    if not (a.dtype.kind in "fc" and b.dtype.kind in "fc"):
        return np.asarray(a == b)
    epsilon = max(float(np.finfo(array.dtype).eps) for array in (a, b))
    # Half the digits must match. A sum that cancels has none left, so its neighbours set a floor.
    largest = float(np.abs(a[np.isfinite(a)]).max(initial=0))
    floor = epsilon**0.75 * largest
    return np.asarray(np.isclose(a, b, rtol=epsilon**0.5, atol=floor, equal_nan=True))


def _first(differences: Iterable[str | None]) -> str | None:
    return next(filter(None, differences), None)


def _contrast(where: str, a: Any, b: Any) -> str:
    return f"{where} is {_brief(a)} in the first and {_brief(b)} in the second"


def _brief(value: Any) -> str:
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)

"""Records to strict JSON and back, led by their type annotations."""

import dataclasses
import math
import reprlib
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, cast, get_args, get_origin, get_type_hints

import numpy as np

from mrskel.measure.wording import plain_value

INFINITY = "inf"  # JSON has no such number
_LARGEST = 2**200
_NAMES: dict[type, str] = {bool: "true or false", int: "a whole number", float: "a number"}
_NAMES |= {str: "text", list: "a list", dict: "an object"}


def encoded(value: Any) -> Any:
    """A dataclass becomes an object, and any tuple a list.

    >>> encoded({"heap": math.inf, "times": (1.5,)})
    {'heap': 'inf', 'times': [1.5]}
    """
    if dataclasses.is_dataclass(value):
        return {name: encoded(getattr(value, name)) for name in _kinds(cast(Any, type(value)))}
    if isinstance(value, Mapping):
        return {name: encoded(each) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return list(map(encoded, value))
    if isinstance(value, np.generic):
        return encoded(value.item())
    return INFINITY if value == math.inf else plain_value(value)


def decoded(kind: Any, value: Any, where: str) -> Any:
    """`value` as a `kind`, without any fields that `kind` lacks, or else a `ValueError`.

    >>> decoded(tuple[float, ...], [1, "two"], "times")
    Traceback (most recent call last):
    ValueError: times[1] must be a number, not 'two'
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _optional(arguments[0], value, where)
    if origin in (dict, Mapping):
        items = _checked(dict, value, where).items()
        return {name: decoded(arguments[1], each, f"{where}.{name}") for name, each in items}
    if origin is tuple:
        return _tuple(arguments, value, where)
    if dataclasses.is_dataclass(kind):
        return _record(kind, value, where)
    if hasattr(kind, "_fields"):
        return kind(*_tuple(tuple(_kinds(kind).values()), value, where))
    return _option(value, where) if kind is Any else _checked(kind, value, where)


def _optional(kind: Any, value: Any, where: str) -> Any:
    if kind is float and value == INFINITY:  # Only a limit may be absent, or infinite.
        return math.inf
    return None if value is None else decoded(kind, value, where)


def _record(kind: Any, value: Any, where: str) -> Any:
    given, kinds = _checked(dict, value, where), _kinds(kind)
    places = {name: f"{where}.{name}".lstrip(".") for name in kinds}
    for field in dataclasses.fields(kind):
        is_needed = field.default is field.default_factory is dataclasses.MISSING
        if is_needed and field.name not in given:
            raise ValueError(f"{places[field.name]} is missing")
    return kind(**{n: decoded(kinds[n], given[n], places[n]) for n in kinds if n in given})


def _tuple(kinds: tuple[Any, ...], value: Any, where: str) -> tuple[Any, ...]:
    items = _checked(list, value, where)
    kinds = kinds[:1] * len(items) if kinds[-1] is ... else kinds
    if len(items) < len(kinds):
        raise ValueError(f"{where} must have {len(kinds)} items")
    return tuple(decoded(kind, items[i], f"{where}[{i}]") for i, kind in enumerate(kinds))


def _option(value: Any, where: str) -> Any:
    if not isinstance(value, str | int | float | NoneType):
        raise ValueError(f"{where} must be text or a number, not {reprlib.repr(value)}")
    return math.inf if value == INFINITY else value


def _checked(kind: type, value: Any, where: str) -> Any:
    if kind is float and type(value) is int and _is_in_range(value):
        return float(value)
    if type(value) is not kind or (isinstance(value, int | float) and not _is_in_range(value)):
        raise ValueError(f"{where} must be {_NAMES[kind]}, not {reprlib.repr(value)}")
    return value


def _is_in_range(number: float) -> bool:
    return -_LARGEST < number < _LARGEST


@cache
def _kinds(record: type) -> dict[str, Any]:
    """The fields that are kept. One that equality ignores, such as a sweep's answer, is not."""
    fields = dataclasses.fields(record) if dataclasses.is_dataclass(record) else ()
    ignored = [field.name for field in fields if not field.compare]
    return {name: kind for name, kind in get_type_hints(record).items() if name not in ignored}

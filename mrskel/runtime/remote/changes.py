"""Notices when a muscle changes something that is only a copy of the caller's.

Plain arrays need no watch, since their changes go home.
"""

import array
import pickle
import random
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from operator import is_
from types import BuiltinMethodType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from mrskel.runtime.remote.pickling import dump, is_plain_array, shared_generators
from mrskel.runtime.requests import muscle_name
from mrskel.runtime.tracebacks import is_library

ATOMS = frozenset({bool, bytes, complex, float, int, range, slice, str, type(None)})

type _Contents = list[Any] | bytes | None
_EMPTY_BY_DEFAULT = (dict, float, int, list, set, str)  # a mere look-up in a defaultdict adds one
_USED_UP = (Iterator, random.Random, np.random.Generator, np.random.RandomState)


class Watch:
    """Remembers what `root`, and all that it leads to, holds."""

    def __init__(self, root: Any, contents: Callable[[Any], _Contents]) -> None:
        self._contents = contents
        self._before = list(_walk(root, contents))

    def changed(self) -> list[Any]:
        return [each for each, held in self._before if _differ(held, self._contents(each))]


class _CopiedClass:
    """Stands in a watch for the attributes of a class itself."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self._before = self._data()

    def contents(self) -> list[Any]:
        methods = (
            each for each in vars(self.kind).copy().values() if isinstance(each, FunctionType)
        )
        return [*self._data().values(), *methods]

    def is_as_it_came(self) -> bool:
        """A Dask worker's threads share the class, and each new call fills it with equal copies."""
        before, now = self._before, self._data()
        with suppress(Exception):  # what cannot be pickled did not come from the caller
            return before.keys() == now.keys() and all(
                before[name] is now[name] or dump(before[name]) == dump(now[name]) for name in now
            )
        return False

    def _data(self) -> dict[str, Any]:
        public = ((name, each) for name, each in vars(self.kind).copy().items() if name[0] != "_")
        return {name: each for name, each in public if not hasattr(each, "__get__")}


def watch_input(x: Any) -> Watch:
    return Watch(x, _data)


def watch_muscles(muscles: list[Any], classes: list[type]) -> Watch:
    """`classes` are those that came as copies, with the muscles or with their inputs."""
    calls = (type(each).__call__ for each in muscles)
    return Watch([*muscles, *calls, *map(_CopiedClass, classes)], _state)


def check_input(watch: Watch, muscle: object, result: Any) -> None:
    """Raise if the input has changed, unless the result carries the change back."""
    changed = watch.changed()
    returned = {id(each) for each, _ in _walk(result, _data)} if changed else set()
    for kind in (type(each).__name__ for each in changed if id(each) not in returned):
        raise RuntimeError(
            f"{muscle_name(muscle)} changed its input, a {kind}, in place. In another process "
            f"that is a copy, so the change would be lost. Return the {kind}, or work on a copy."
        )


def check_muscles(watch: Watch, muscle: object) -> None:
    for each in watch.changed():
        what = "a variable" if isinstance(each, FunctionType) else f"a {type(each).__name__}"
        if isinstance(each, _CopiedClass):
            if each.is_as_it_came():
                continue
            what = f"an attribute of the class {each.kind.__name__}"
        raise RuntimeError(
            f"{muscle_name(muscle)} changed {what} that it keeps between calls. In another "
            "process each call gets a fresh copy, so the change would be lost. Pass it in the "
            'input and the result, make it inside the muscle, or use backend="threads".'
        )


def _walk(root: Any, contents: Callable[[Any], _Contents]) -> Iterator[tuple[Any, _Contents]]:
    seen, waiting = set(), [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and (held := contents(each)) is not None:
            seen.add(id(each))
            yield each, held
            if not isinstance(held, bytes) and not ATOMS.issuperset(map(type, held)):
                waiting += held


def _data(x: Any) -> _Contents:
    if isinstance(x, list | tuple | set | deque):
        return list(x)
    if isinstance(x, defaultdict) and (kind := x.default_factory) in _EMPTY_BY_DEFAULT:
        x = {key: value for key, value in x.items() if type(value) is not kind or value}
    if isinstance(x, dict):
        return list(chain.from_iterable(x.items()))
    if isinstance(x, np.ndarray):
        return None if is_plain_array(x) else x.tobytes()
    if isinstance(x, bytearray | array.array):
        return bytes(x)
    if (pandas := sys.modules.get("pandas")) and isinstance(x, pandas.DataFrame | pandas.Series):
        return [*x.axes, *(block.values for block in x._mgr.blocks)]
    has_attributes = hasattr(x, "__dict__") or hasattr(x, "__slots__")
    if isinstance(x, type) or not has_attributes or _keeps_own_books(type(x)):
        return None
    return _attributes(x)


def _attributes(x: Any) -> list[Any]:
    state: Any = object.__getstate__(x)  # a dict, or a pair of them if there are slots
    return [
        value
        for part in (state if isinstance(state, tuple) else [state])
        for name, value in (part or {}).items()
        if not _is_cache(type(x), str(name))
    ]


def _is_cache(kind: type, name: str) -> bool:
    return name.startswith("_") or isinstance(getattr(kind, name, None), cached_property)


def _keeps_own_books(kind: type) -> bool:
    """A library's objects, such as loggers, change for reasons of their own."""
    package = kind.__module__.partition(".")[0]
    file = str(getattr(sys.modules.get(package), "__file__", ""))
    is_theirs = package in sys.stdlib_module_names or is_library(file)
    return is_theirs and kind is not SimpleNamespace and package not in ("mrskel", "__main__")


def _state(x: Any) -> _Contents:
    """An input may be used up. What a muscle keeps may not, or every call would draw alike."""
    if isinstance(x, FunctionType):
        return _variables(x)
    if isinstance(x, _CopiedClass):
        return x.contents()
    if isinstance(x, MethodType | BuiltinMethodType):
        return [x.__self__, getattr(x, "__func__", None)]
    if isinstance(x, partial):
        return [x.func, x.args, x.keywords]
    if isinstance(x, _USED_UP) and not any(x is each for each in shared_generators()):
        with suppress(Exception):  # a file such as sys.stdout counts as an iterator
            return pickle.dumps(x)
        return None
    return _data(x)


def _variables(function: FunctionType) -> list[Any] | None:
    """None for a function that this process imported for itself, since that is no copy."""
    module = sys.modules.get(function.__module__)
    if function.__globals__ is getattr(module, "__dict__", None):
        return None
    values = [value for name, value in function.__globals__.items() if not name.startswith("__")]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            values.append(cell.cell_contents)
    return [*values, function.__defaults__]


def _differ(before: Any, after: Any) -> bool:
    if isinstance(before, bytes):
        return bool(before != after)
    return len(before) != len(after) or not all(map(is_, before, after, strict=True))

"""Notices when a muscle changes a list, dict or object that is only a copy of the caller's."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from operator import is_
from types import ModuleType
from typing import Any

import numpy as np

from mrskel.runtime.remote.pickling import is_plain_array
from mrskel.runtime.requests import muscle_name

ATOMS = frozenset({bool, bytes, complex, float, int, range, slice, str, type(None)})


class Watch:
    """Remembers what the containers in `x` hold. Plain arrays need no watch: they go home."""

    def __init__(self, x: Any) -> None:
        self._before = [(each, held) for each, held in _containers(x) if type(each) is not tuple]

    def check(self, muscle: object, result: Any) -> None:
        """Raise if something has changed, unless the result carries it back."""
        changed = [each for each, held in self._before if _has_changed(each, held)]
        returned = {id(each) for each, _ in _containers(result)} if changed else set()
        for each in changed:
            if id(each) not in returned:
                kind = type(each).__name__
                raise RuntimeError(
                    f"{muscle_name(muscle)} changed its input, a {kind}, in place. In another "
                    f"process that is a copy, so the change would be lost. Return the {kind}, "
                    "or work on a copy of it."
                )


def _containers(x: Any) -> Iterator[tuple[Any, Any]]:
    seen, waiting = set(), [x]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and (held := _contents(each)) is not None:
            seen.add(id(each))
            yield each, held
            inside = held.values() if isinstance(held, dict) else held
            if not isinstance(held, bytes) and not ATOMS.issuperset(map(type, inside)):
                waiting += inside


def _contents(x: Any) -> list[Any] | dict[str, Any] | bytes | None:
    if isinstance(x, list | tuple | set | deque):
        return list(x)
    if isinstance(x, dict):
        return list(chain.from_iterable(x.items()))
    if isinstance(x, np.ndarray):
        return None if is_plain_array(x) else x.tobytes()
    if isinstance(x, bytearray):
        return bytes(x)
    if callable(x) or isinstance(x, ModuleType) or not hasattr(x, "__dict__"):
        return None
    return {name: value for name, value in vars(x).items() if not name.startswith("_")}


def _has_changed(x: Any, before: Any) -> bool:
    if isinstance(before, dict):  # new and private attributes are mostly caches
        return any(vars(x).get(name) is not value for name, value in before.items())
    after: Any = _contents(x)
    if isinstance(before, bytes):
        return bool(before != after)
    return len(before) != len(after) or not all(map(is_, before, after))

"""Notice that a value, or a variable that muscles keep, is no longer what it was."""

import pickle
import random
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mrskel.runtime.remote.changes import Watch, _data

GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


class Snapshot(Watch):
    """Also of arrays and random generators. `reached` is all that the value leads to."""

    def __init__(self, value: Any) -> None:
        self.reached: dict[int, Any] = {}
        super().__init__([value], self._noted)

    def _noted(self, x: Any) -> Any:
        held = _contents(x)
        if held is not None or isinstance(x, Iterator):
            self.reached[id(x)] = x
        return held

    def is_spent(self) -> bool:
        """Whether a second call could not be given the same: reading an iterator uses it up."""
        return any(isinstance(x, Iterator) for x in self.reached.values()) or bool(self.changed())


class State:
    """The variables of some `Twins`, as they are now."""

    def __init__(self, variables: list[tuple[str, Callable[[], Any]]]) -> None:
        self._before = [(name, read, read(), Snapshot(read())) for name, read in variables]

    def first_change(self) -> tuple[str, Any] | None:
        """A variable's name, and the object that changed."""
        for name, read, value, snapshot in self._before:
            for changed in snapshot.changed() if read() is value else [value]:
                return name, changed
        return None


def memory_of(x: Any) -> int:
    """One number for an array and all its views."""
    while isinstance(x, np.ndarray) and isinstance(x.base, np.ndarray):
        x = x.base
    return id(x)


def _contents(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return list(x.flat) if x.dtype == object else zlib.crc32(x.tobytes()).to_bytes(4)
    if isinstance(x, GENERATORS) and not isinstance(x, random.SystemRandom):
        return pickle.dumps(x)
    return _data(x)

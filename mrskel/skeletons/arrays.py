"""What `Reduce`, `Scan` and `Stencil` share: their `Map`, and how they treat numbers."""

import contextlib
from itertools import pairwise
from typing import Any

import numpy as np

from mrskel.native import Array, Jit
from mrskel.native.arguments import as_argument
from mrskel.runtime import All, Call, Plan, Run
from mrskel.skeletons.data_parallel import Map

NUMBERS = "biufc"  # NumPy's letters for the kinds of dtype


class HomeMap(Map):
    """A `Map` that splits and merges in the calling process, so that only the parts travel."""

    @property
    def label(self) -> str:
        return "Map"

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        parts = yield Call(self.split, x, then=list, here=True)
        results = yield All((self.body.plan(part, run) for part in parts), len(parts))
        return (yield Call(self.merge, results, here=True))


def portable(muscle: Any, run: Run) -> Any:
    """`muscle`, as a stock muscle may hold it. Machine code cannot go to another process."""
    return muscle if run.backend.is_remote else run.frozen(muscle)


def frozen(muscle: Any) -> Any:
    """What to call for a `portable` muscle."""
    return muscle.freeze() if isinstance(muscle, Jit) else muscle


def even_slices(length: int, count: int) -> list[slice]:
    """`count` slices that cover `length` items, or fewer so that none is empty."""
    count = min(count, length)
    bounds = [length * i // count for i in range(count + 1)] if count else []
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def known_array(x: Any) -> Array:
    """`x` as an array of a kind that compiled code knows, whether or not any will see it."""
    if isinstance(x, np.ma.MaskedArray):
        raise TypeError("This array's mask would be ignored. Pass array.filled(value).")
    array: Array = as_argument(np.asarray(x))
    return array


def widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Muscles see narrow integers as int64, or NumPy would make 200 + 100 into 44."""
    return np.dtype(np.int64) if dtype.kind in "iu" and dtype.itemsize < 8 else dtype


def as_array(values: list[Any]) -> Array:
    """A plain muscle's results, in a dtype that holds them all: as objects, if no other does."""
    with contextlib.suppress(ValueError, OverflowError):
        array = np.array(values)
        if array.dtype.kind == "f" and all(isinstance(each, int | np.integer) for each in values):
            return np.array([*map(int, values)], np.uint64)  # NumPy gave up on int64
        if array.dtype.kind not in "SU" or all(isinstance(each, str | bytes) for each in values):
            return array
    return np.fromiter(values, object, len(values))

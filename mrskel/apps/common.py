"""What the applications share: checks on input, blocks of rows, and one reducer."""

import functools
import importlib
import math
import reprlib
from collections.abc import Callable, Generator
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrskel as ms

type Array = NDArray[Any]

# Counted in multiply-adds. A block should be worth a task, and soon over if the run is cancelled.
_LITTLE_WORK, _MUCH_WORK = 2**22, 2**30
_WORK_PER_BYTE = 16  # what it costs to fetch one from memory and put it back


def as_table(x: Any, name: str) -> Array:
    """`x` as a 2-D array of real numbers."""
    if np.ma.is_masked(x):
        raise ValueError(f"{name} must have no masked values. Drop or fill them first")
    table = np.asarray(x)
    if table.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {table.dtype}")
    is_huge = table.dtype.kind == "f" and isinstance(x, list) and (np.abs(table) >= 2**63).any()
    if is_huge and all(isinstance(each, int) for each in np.array(x, object).flat):
        raise OverflowError(f"{name} has integers that no one 64-bit type can hold")
    if table.ndim != 2:
        hint = " For one column, use .reshape(-1, 1)." * (table.ndim == 1)
        raise ValueError(f"{name} must have rows and columns, not shape {table.shape}.{hint}")
    return table


def as_points(x: Any, name: str, least: int) -> Array:
    """`x` as a table of at least `least` rows, in C order. float32 stays; all else is float64."""
    table = as_table(x, name)
    if len(table) < least or table.size == 0:
        raise ValueError(f"{name} must have {least} or more rows, and a column, not {table.shape}")
    return np.ascontiguousarray(table, np.float32 if table.dtype == np.float32 else np.float64)


def check_finite(sums: Array, *tables: Array) -> None:
    """Any NaN or infinity spoils the sums, so the points are searched only then."""
    if np.isfinite(sums).all():
        return
    points = np.hstack(tables)
    if len(rows := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        raise ValueError(f"Row {rows[0]} holds NaN or infinity. Drop or fill such rows first")
    raise ValueError(f"These numbers are too large to square in {points.dtype}. Scale them down")


def checked_grain(grain: str, fine: str) -> str:
    if grain not in ("block", fine):
        raise ValueError(f"grain must be 'block' or {fine!r}, not {grain!r}")
    return grain


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """`value` as an int, if it is a whole number in this range."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if not least <= int(value) <= most:
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return int(value)


def blocks(rows: int, work_per_row: int, least_rows: int = 1) -> list[slice]:
    """Cuts that depend on the input alone, so that sums round alike on any number of workers."""
    work = rows * work_per_row
    balanced = math.isqrt(work // _LITTLE_WORK)  # more work earns both more and larger blocks
    count = max(1, balanced, work // _MUCH_WORK)
    power_of_two = 1 << (count.bit_length() - 1)  # shared evenly by most counts of cores
    return slices(rows, min(power_of_two, rows // least_rows))


def bands_to_copy(array: Array) -> list[slice]:
    """Blocks for a pass that does little more than read the array."""
    return blocks(len(array), array[:1].nbytes * _WORK_PER_BYTE)


def slices(rows: int, most: int) -> list[slice]:
    count = max(1, min(rows, most))
    return [slice(*ends) for ends in pairwise(rows * i // count for i in range(count + 1))]


@ms.jit
def add_in_order(key: int, rows: Array) -> Array:
    """Like reduce="sum", whose order, and so its rounding, depends on which worker comes first."""
    total = np.zeros(rows.shape[1])
    for i in range(len(rows)):
        for j in range(len(total)):
            total[j] += rows[i, j]
    return total


def beside(body: ms.Skeleton, merge: Callable[[Any, Any], Any]) -> ms.Skeleton:
    """`merge(x, body(x))`, for a step that needs the input again."""
    return Beside(body, ms.Seq(spread(merge)))


def spread(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """`function`, as a muscle that takes a tuple of its arguments."""
    return functools.wraps(function)(lambda arguments: function(*arguments))


class Beside(ms.Skeleton):
    """`merge((x, body(x)))`. A `Fork` would do, but would send x to a worker twice for nothing."""

    body: ms.Skeleton
    merge: ms.Skeleton

    def __init__(self, body: ms.Skeleton, merge: ms.Skeleton) -> None:
        self._set(body=body, merge=merge)

    def plan(self, x: Any, run: Any) -> Generator[Any, Any, Any]:
        result = yield from self.body.plan(x, run)
        return (yield from self.merge.plan((x, result), run))


class InPlace(ms.Skeleton):
    """A `Map` with no merge: `split(x)` gives the result, still empty, and parts that write to it.

    Each part is a tuple of arguments for `fill`. Another process would write to a copy, so there
    one task does it all.
    """

    split: Callable[[Any], tuple[Any, list[Any]]]
    fill: Callable[..., Any]

    def __init__(self, split: Callable[[Any], Any], fill: Callable[..., Any]) -> None:
        self._set(split=split, fill=fill)

    def plan(self, x: Any, run: Any) -> Generator[Any, Any, Any]:
        if run.backend.is_remote:
            return (yield from ms.Seq(self.fill_all).plan(x, run))
        result, parts = yield from ms.Seq(self.split).plan(x, run)
        fill = ms.Seq(spread(self.fill))
        if len(parts) == 1:
            yield from fill.plan(parts[0], run)
        else:
            yield from ms.Map(list, fill, len).plan(parts, run)
        return result

    def fill_all(self, x: Any) -> Any:
        result, parts = self.split(x)
        for part in parts:
            self.fill(*part)
        return result


class SingleThreadedBlas(ms.Skeleton):
    """`body`, for muscles that call BLAS: the workers use the cores, so BLAS must not."""

    body: ms.Skeleton

    def __init__(self, body: ms.Skeleton) -> None:
        self._set(body=body)

    def plan(self, x: Any, run: Any) -> Generator[Any, Any, Any]:
        importlib.import_module("scipy.linalg")  # the BLAS of compiled code: load it, to limit it
        with ms.single_threaded_blas():
            return (yield from self.body.plan(x, run))

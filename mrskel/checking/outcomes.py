"""What a run came to, and whether two runs came to the same."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mrskel.checking.changes import Snapshot
from mrskel.measure.answers import first_difference

_MOST_DRAWN = 10**6  # from a result that is an iterator, and may be endless


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: Exception | None = None

    @classmethod
    def of(cls, function: Callable[..., Any], *args: Any, **keywords: Any) -> Outcome:
        try:
            return cls(function(*args, **keywords))
        except Exception as error:
            return cls(error=error)

    def result(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value

    def drawn(self) -> Outcome:
        """Iterators can be compared only by their items."""
        is_lazy = isinstance(self.value, Iterator)
        return Outcome.of(list, islice(self.value, _MOST_DRAWN)) if is_lazy else self

    def is_past_64_bits(self) -> bool:
        numbers = (each for each in _leaves(self.value) if isinstance(each, int))
        return isinstance(self.error, OverflowError) or any(abs(n) >= 2**63 for n in numbers)

    def __str__(self) -> str:
        if self.error is None:
            return "it works"
        return f"it raises {type(self.error).__name__}: {self.error}"


def difference(a: Outcome, b: Outcome, x: Any, first: str, second: str) -> str | None:
    """A sentence on where two outcomes for `x` part. `first` and `second` say how each was run."""
    if a.error is not None or b.error is not None:
        are_alike = type(a.error) is type(b.error)
        return None if are_alike else f"{first.capitalize()} {a}; {second} {b}"
    found = first_difference(a.value, b.value)
    if found:  # perhaps only by rounding, which depends on the numbers that went in
        slack = _slack(x, a.value, b.value)
        found = first_difference(_loosened(a.value, slack), _loosened(b.value, slack))
    if not found:
        return None
    for side, way in ("first", first), ("second", second):
        found = found.replace(f" in the {side}", f" {way}")
        found = found.replace(f" from the {side}", f" {way}")
    return f"{found}."


class _Near:
    """A float that equals those within rounding of it."""

    def __init__(self, value: complex, slack: tuple[float, float]) -> None:
        self.value, self.slack = value, slack

    def __eq__(self, other: Any) -> bool:
        a, b, (relative, absolute) = self.value, getattr(other, "value", other), self.slack
        if not isinstance(b, int | float | complex) or (isinstance(b, int) and abs(b) > 1e308):
            return False
        is_close = abs(a - b) <= relative * min(abs(a), abs(b)) + absolute
        return a == b or is_close or (a != a and b != b)

    def __repr__(self) -> str:
        return repr(self.value)


def _loosened(value: Any, slack: tuple[float, float]) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float | complex):
        return _Near(value, slack)
    if isinstance(value, list | tuple):
        return [_loosened(each, slack) for each in value]
    if isinstance(value, Iterator) or callable(value):
        return type(value).__name__  # there is no telling what it would give
    fields = getattr(value, "__dict__", {})
    if fields and (dataclasses.is_dataclass(value) or any(map(_is_float, fields.values()))):
        value = fields
    if isinstance(value, Mapping):
        return {key: _loosened(each, slack) for key, each in value.items()}
    return value


def _is_float(value: Any) -> bool:
    return isinstance(value, float | np.inexact)


def _slack(x: Any, *results: Any) -> tuple[float, float]:
    """Relative and absolute. A sum that cancels is only as exact as its terms were."""
    given = list(_leaves(x))
    arrays = (each for each in (*given, *_leaves(results)) if hasattr(each, "dtype"))
    kinds: set[Any] = {each.dtype for each in arrays if each.dtype.kind in "fc"}
    epsilon = float(max(np.finfo(kind).eps for kind in kinds | {float}))
    return 8 * math.sqrt(epsilon), 4 * epsilon * sum(map(_weight, given))


def _weight(leaf: Any) -> float:
    """The sum of its floats' sizes. Anything else may stand for a float of about 1."""
    if isinstance(leaf, float | complex | np.ndarray | np.inexact):
        array = np.asarray(leaf)
        is_inexact = array.dtype.kind in "fc"
        return float(
            np.abs(array[np.isfinite(array)]).sum(dtype=float) if is_inexact else array.size
        )
    return len(leaf) if isinstance(leaf, range | str) else 1


def _leaves(value: Any) -> Iterator[Any]:
    for each in Snapshot(value).reached.values():
        if isinstance(each, np.ndarray):
            yield from each.flat if each.dtype == object else [each]
        elif isinstance(each, Mapping):
            yield from (*each, *each.values())
        elif isinstance(each, list | tuple | set):
            yield from (item for item in each if not isinstance(item, np.ndarray))

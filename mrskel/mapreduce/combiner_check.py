"""Try a combiner on emitted values. If order or grouping matters, so would the scheduling."""

import contextlib
import copy
import dataclasses
import reprlib
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from mrskel.runtime.requests import muscle_name

_KEPT, _LOOKED_AT = 5, 16
_NUMBERS = (int, float, complex)
_ROUNDING = 1e-5  # enough for a combiner that works in float32


class LawError(ValueError):
    """An operator is not "associative", or not "commutative", as `example` shows."""

    def __init__(self, law: str, example: str, operator: Any = None) -> None:
        super().__init__(law, example)
        self.law, self.example, self.operator = law, example, operator

    def __str__(self) -> str:
        return (
            f"combine must be {self.law}, but {self.example}. "
            "Use reduce=f(key, values), which gets all the values in input order."
        )


def regrouping(op: Callable[[Any, Any], Any], *three: Any) -> LawError | None:
    """How `op` fails to be associative on three values in this order, if it does."""
    samples = Samples(op, unnamed="op")
    samples.values += three
    example = samples.disagreement(((0, 1), 2), (0, (1, 2)), _magnitude(three))
    return LawError("associative", example, op) if example else None


class Samples:
    """A few different values that went to `combine`."""

    def __init__(self, combine: Callable[[Any, Any], Any] | None, unnamed: str = "combine") -> None:
        self.unnamed = unnamed  # what to call a lambda
        self.combine = getattr(combine, "plain", combine)  # a few calls are not worth compiling
        self.values: list[Any] = []

    def places_in(self, count: int) -> list[int]:
        """Which of `count` values are worth offering."""
        is_full = len(self.values) >= _KEPT
        return [] if is_full else list(range(0, count, max(1, count // _LOOKED_AT)))

    def offer(self, values: Sequence[Any]) -> None:
        for value in map(values.__getitem__, self.places_in(len(values))):
            if len(self.values) < _KEPT and not any(_agree(value, kept) for kept in self.values):
                self.values.append(copy.deepcopy(value))

    def check(self) -> None:
        """Raise a `LawError`, if the samples hold a counterexample."""
        scale = _magnitude(self.values)
        for law, left, right in self._trials():
            if example := self.disagreement(left, right, scale):
                raise LawError(law, example, self.combine)

    def disagreement(self, left: Any, right: Any, scale: float) -> str | None:
        """What two expressions come to, if that differs by more than rounding."""
        # Values of different keys need not go together, so a failed call proves nothing.
        outcomes = []
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            outcomes = [self._evaluate(left), self._evaluate(right)]
        if not outcomes or _agree(outcomes[0], outcomes[1], scale):
            return None
        if _agree(outcomes[0], outcomes[1], _magnitude(outcomes)):
            return None
        return (
            f"{self._written(left)} is {reprlib.repr(outcomes[0])} and "
            f"{self._written(right)} is {reprlib.repr(outcomes[1])}"
        )

    def _trials(self) -> Iterator[tuple[str, Any, Any]]:
        """Two expressions that must agree. An expression is a sample's number, or two of them."""
        numbers = range(min(len(self.values), _KEPT))
        for a, b in combinations(numbers, 2):
            yield "commutative", (a, b), (b, a)
        for a, b, c in product(numbers, repeat=3):
            yield "associative", ((a, b), c), (a, (b, c))

    def _evaluate(self, expression: Any) -> Any:
        if isinstance(expression, int):
            return copy.deepcopy(self.values[expression])  # a combiner may work in place
        assert self.combine is not None
        return self.combine(*map(self._evaluate, expression))

    def _written(self, expression: Any) -> str:
        if isinstance(expression, int):
            return reprlib.repr(self.values[expression])
        name = muscle_name(self.combine).replace("<lambda>", self.unnamed)
        return f"{name}({', '.join(map(self._written, expression))})"


def _agree(a: Any, b: Any, scale: float = 0.0) -> bool:
    if _is_array(a) or _is_array(b):
        a, b = np.asarray(a), np.asarray(b)
        if a.shape != b.shape or "f" not in (a.dtype.kind, b.dtype.kind):
            return np.array_equal(a, b)
        return bool(np.allclose(a, b, rtol=0, atol=_ROUNDING * scale, equal_nan=True))
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(_agree(x, y, scale) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_agree(a[key], b[key], scale) for key in a)
    a, b = (each.item() if isinstance(each, np.number) else each for each in (a, b))
    if isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS):
        is_exact = isinstance(a, int) and isinstance(b, int)
        return a == b or a != a or b != b or (not is_exact and abs(a - b) <= _ROUNDING * scale)
    if a is not None and _is_compared_by_identity(a):
        return _agree(_fields(a), _fields(b), scale)
    if np.all(a == b):
        return True
    return _magnitude(_fields(a)) > 0 and _agree(_fields(a), _fields(b), scale)  # == saw rounding


def _is_array(value: Any) -> bool:
    """A pandas table is one too."""
    return hasattr(type(value), "__array__") and not isinstance(value, np.generic)


def _fields(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return getattr(value, "__dict__", {})


def _is_compared_by_identity(value: Any) -> bool:
    return not any("__eq__" in vars(base) for base in type(value).__mro__[:-1])


def _magnitude(value: Any) -> float:
    """The largest finite number in `value`, which bounds the rounding of sums."""
    if isinstance(value, dict | tuple | list):
        parts = value.values() if isinstance(value, dict) else value
        return max(map(_magnitude, parts), default=0.0)
    if isinstance(value, float | complex | np.inexact) or _is_array(value):
        array = np.asarray(value)
        is_inexact = array.dtype.kind in "fc"
        return float(np.abs(array[np.isfinite(array)]).max(initial=0)) if is_inexact else 0.0
    return max(map(_magnitude, _fields(value).values()), default=0.0)

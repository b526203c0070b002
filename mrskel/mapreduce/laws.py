"""Try a combiner on emitted values. If order or grouping matters, so would the scheduling."""

import contextlib
import copy
import reprlib
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from mrskel.runtime.requests import muscle_name

_KEPT, _LOOKED_AT = 5, 16
_NUMBERS = (int, float, complex)
_ROUNDING = 1e-5  # enough for a combiner that works in float32


class Samples:
    """A few different values that went to `combine`."""

    def __init__(self, combine: Callable[[Any, Any], Any] | None) -> None:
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
        """Raise `ValueError` with a counterexample, if the samples hold one."""
        sample_scale = _magnitude(self.values)
        for law, left, right in self._trials():
            # Values of different keys need not go together, so a failed call proves nothing.
            outcomes = []
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                outcomes = [self._evaluate(left), self._evaluate(right)]
            if not outcomes or _agree(outcomes[0], outcomes[1], sample_scale):
                continue
            if not _agree(outcomes[0], outcomes[1], _magnitude(outcomes)):
                raise ValueError(
                    f"combine must be {law}, but {self._written(left)} is "
                    f"{reprlib.repr(outcomes[0])} and {self._written(right)} is "
                    f"{reprlib.repr(outcomes[1])}. Use reduce=f(key, values), which gets all "
                    "the values in input order."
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
        name = muscle_name(self.combine).replace("<lambda>", "combine")
        return f"{name}({', '.join(map(self._written, expression))})"


def _agree(a: Any, b: Any, scale: float = 0.0) -> bool:
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        a, b = np.asarray(a), np.asarray(b)
        if a.shape != b.shape or "f" not in (a.dtype.kind, b.dtype.kind):
            return np.array_equal(a, b)
        return bool(np.allclose(a, b, rtol=0, atol=_ROUNDING * scale, equal_nan=True))
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(_agree(x, y, scale) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_agree(a[key], b[key], scale) for key in a)
    if isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS):
        is_exact = isinstance(a, int) and isinstance(b, int)
        return a == b or a != a or b != b or (not is_exact and abs(a - b) <= _ROUNDING * scale)
    if a is not None and _is_compared_by_identity(a):
        return _agree(getattr(a, "__dict__", {}), getattr(b, "__dict__", {}), scale)
    return bool(np.all(a == b))


def _is_compared_by_identity(value: Any) -> bool:
    return not any("__eq__" in vars(base) for base in type(value).__mro__[:-1])


def _magnitude(value: Any) -> float:
    """The largest finite number in `value`, which bounds the rounding of sums."""
    if isinstance(value, dict | tuple | list):
        parts = value.values() if isinstance(value, dict) else value
        return max(map(_magnitude, parts), default=0.0)
    if isinstance(value, float | complex | np.ndarray) and np.asarray(value).dtype.kind in "fc":
        return float(np.abs(np.asarray(value)[np.isfinite(value)]).max(initial=0))
    return _magnitude(vars(value)) if hasattr(value, "__dict__") else 0.0

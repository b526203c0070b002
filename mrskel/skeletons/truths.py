"""A window of booleans for plain Python, whose cells add up as they do in compiled code.

To NumPy, `True + True` is `True`, which would miscount a cell's neighbours. To Python it is 2,
but `~True` is -2. Compiled code gets both right, and so does a `Truth`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _logical(combine: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: int, other: Any) -> Any:
        result = combine(int(self), int(other) if isinstance(other, Truth) else other)
        return Truth(result) if isinstance(other, bool | np.bool_ | Truth) else result

    return method


class Truth(int):
    """0 or 1 in arithmetic, and a boolean in logic.

    >>> Truth(True) + Truth(True), ~Truth(True)
    (2, False)
    """

    __and__ = __rand__ = _logical(operator.and_)
    __or__ = __ror__ = _logical(operator.or_)
    __xor__ = __rxor__ = _logical(operator.xor)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        kind = int if ufunc in (np.add, np.subtract, np.multiply, np.negative) else bool
        plain = (kind(each) if isinstance(each, Truth) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **keywords)

    def __invert__(self) -> Truth:
        return Truth(not self)

    def __repr__(self) -> str:
        return repr(bool(self))


class Truths(np.ndarray[Any, Any]):
    """An array that gives its booleans as `Truth`s. What is computed from it is ordinary."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Truth(found) if isinstance(found, np.bool_) else found

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

"""`Seq`, the leaf of every program, and the checks on what a skeleton is built from."""

import copy
import reprlib
from collections.abc import Callable
from typing import Any

from mrskel.runtime import Call, Muscle, Plan, Run
from mrskel.skeletons.base import Skeleton, is_skeleton
from mrskel.skeletons.signatures import check_arity, check_returns, code_of

type SkeletonLike = Skeleton | Muscle

_BY_NAME = "Check the arguments' order, and pass a function by its name alone: f, not f(x)."
_NO_LIST = "Pass them one by one, with no list around them."
_ONE_VALUE = "Take one parameter, and unpack it inside: a, b = x."


class Seq(Skeleton):
    """`f(x)`, as one task.

    >>> import mrskel as ms
    >>> ms.Seq(abs).run(-3)
    3
    """

    f: Muscle

    def __init__(self, f: Muscle) -> None:
        self._set(f=as_muscle(f, "Seq's f"))

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        return (yield Call(self.f, x))

    def calling(self, stand_in: Muscle) -> Seq:
        """A twin with another muscle, which errors still trace to the line that built this one."""
        twin = copy.copy(self)
        vars(twin)["f"] = stand_in
        return twin


def as_skeleton(f: SkeletonLike, role: str = "A body") -> Skeleton:
    """A skeleton as it is, and a bare function as a `Seq`. Errors call `f` by its `role`.

    >>> as_skeleton(abs)
    Seq(abs)
    """
    if is_skeleton(f):
        return f
    if not callable(f):
        fault = f"{role} must be a skeleton or a function, not {reprlib.repr(f)}"
        raise TypeError(f"{fault}.\n{_NO_LIST if isinstance(f, list) else _BY_NAME}")
    return Seq(f)


def as_function(f: Any, role: str) -> Callable[..., Any]:
    """`f`, if it can be called.

    >>> as_function(3, "Map's split")
    Traceback (most recent call last):
    TypeError: Map's split must be a function, not 3...
    """
    if is_skeleton(f) or not callable(f):
        remedy = "To use a skeleton here, pass its .run." if is_skeleton(f) else _BY_NAME
        raise TypeError(f"{role} must be a function, not {reprlib.repr(f)}.\n{remedy}")
    return f  # type: ignore[no-any-return]


def as_muscle(f: Muscle, role: str, remedy: str = _ONE_VALUE) -> Muscle:
    """`f`, if it can be called with one argument."""
    if code_of(as_function(f, role)):  # a signature would be slow for the stock muscles
        check_arity(f, 1, f"{role}, with one argument", remedy)
    return f


def as_condition(f: Muscle, role: str) -> Muscle:
    check_returns(as_muscle(f, role), role)
    return f


def as_merge(f: Muscle, role: str) -> Muscle:
    return as_muscle(f, role, "It gets one list of all the results: def merge(results).")


def as_operator(f: Any, role: str) -> Callable[[Any, Any], Any]:
    """`f`, if it makes one value of two."""
    remedy = "It joins two values, as in lambda a, b: a + b."
    if as_function(f, role) is sum:
        raise TypeError(f"sum takes a whole list, so it cannot be {role}.\n{remedy}")
    check_arity(f, 2, f"{role}, with two arguments", remedy)
    check_returns(f, role)
    return f  # type: ignore[no-any-return]

"""`Seq`, the leaf of every program, and the checks on what a skeleton is built from."""

import copy
import reprlib
from typing import Any, TypeAlias

from mrskel.runtime import Call, Muscle, Plan, Run
from mrskel.skeletons.base import Skeleton

SkeletonLike: TypeAlias = Skeleton | Muscle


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

    def calling(self, stand_in: Muscle) -> "Seq":
        """A twin with another muscle, which errors still trace to the line that built this one."""
        twin = copy.copy(self)
        vars(twin)["f"] = stand_in
        return twin


def as_skeleton(f: SkeletonLike, role: str = "A body") -> Skeleton:
    """A skeleton as it is, and a bare function as a `Seq`. Errors call `f` by its `role`.

    >>> as_skeleton(abs)
    Seq(abs)
    """
    if isinstance(f, Skeleton):
        return f
    if not callable(f):
        raise TypeError(f"{role} must be a skeleton or a function, not {reprlib.repr(f)}")
    return Seq(f)


def as_muscle(f: Muscle, role: str) -> Muscle:
    """`f`, if it can be called.

    >>> as_muscle(3, "Map's split")
    Traceback (most recent call last):
    TypeError: Map's split must be a function, not 3
    """
    if not callable(f):
        raise TypeError(f"{role} must be a function, not {reprlib.repr(f)}")
    return f

"""The skeletons that choose and repeat. Their state lives in the plan, so they nest freely."""

from typing import Any

from mrskel.runtime import Call, Muscle, Plan, Run
from mrskel.runtime.options import checked_integer
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import SkeletonLike, as_muscle, as_skeleton


class If(Skeleton):
    """`then(x)` if `condition(x)` holds, else `otherwise(x)`.

    >>> import mrskel as ms
    >>> ms.If(str.isdigit, int, len).run("42")
    42
    """

    condition: Muscle
    then: Skeleton
    otherwise: Skeleton

    def __init__(self, condition: Muscle, then: SkeletonLike, otherwise: SkeletonLike) -> None:
        self._set(
            condition=as_muscle(condition, "If's condition"),
            then=as_skeleton(then, "If's then"),
            otherwise=as_skeleton(otherwise, "If's otherwise"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        holds = yield Call(self.condition, x, then=bool)
        branch = self.then if holds else self.otherwise
        return (yield from branch.plan(x, run))


class For(Skeleton):
    """`body`, `times` times over, each on the result of the last.

    >>> import mrskel as ms
    >>> ms.For(10, lambda x: 2 * x).run(1)
    1024
    """

    times: int
    body: Skeleton

    def __init__(self, times: int, body: SkeletonLike) -> None:
        self._set(
            times=checked_integer("For's times", times, least=0),
            body=as_skeleton(body, "For's body"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        for _ in range(self.times):
            x = yield from self.body.plan(x, run)
        return x


class While(Skeleton):
    """`body`, on its own result, for as long as `condition` holds. It tests first.

    >>> import mrskel as ms
    >>> ms.While(lambda x: x < 100, lambda x: 2 * x).run(1)
    128
    """

    condition: Muscle
    body: Skeleton

    def __init__(self, condition: Muscle, body: SkeletonLike) -> None:
        self._set(
            condition=as_muscle(condition, "While's condition"),
            body=as_skeleton(body, "While's body"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        while (yield Call(self.condition, x, then=bool)):
            x = yield from self.body.plan(x, run)
        return x

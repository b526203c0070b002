"""The skeletons that choose and repeat. Their state lives in the plan, so they nest freely."""

from dataclasses import replace
from typing import Any

from mrskel.runtime import Call, Muscle, Plan, Run, Stage
from mrskel.runtime.options import checked_integer
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import SkeletonLike, as_condition, as_skeleton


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
            condition=as_condition(condition, "If's condition"),
            then=as_skeleton(then, "If's then"),
            otherwise=as_skeleton(otherwise, "If's otherwise"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        holds = yield Call(self.condition, x, then=bool)
        branch = self.then if holds else self.otherwise
        return (yield from branch.plan(x, run))

    def stream_stages(self, workers: int) -> list[Stage]:
        """If a branch has a pipe or a farm: the test, and then the stages of both branches."""
        branches = (True, self.then), (False, self.otherwise)
        row = [(when, each) for when, branch in branches for each in branch.stream_stages(workers)]
        if sum(stage.width for _, stage in row) <= 2:
            return [Stage(self)]
        routed = [
            replace(stage, body=_Routed(stage.body, when, is_last=number == len(row)))
            for number, (when, stage) in enumerate(row, start=1)
        ]
        return [each.within(self) for each in (Stage(_Test(self.condition)), *routed)]


class _Test(Skeleton):
    """Gives an item the verdict that it carries through the branches of an `If`."""

    condition: Muscle

    def __init__(self, condition: Muscle) -> None:
        vars(self).update(condition=condition, _origin=None)

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        return (yield Call(self.condition, x, then=bool)), x


class _Routed(Skeleton):
    """A stage of one branch. Items of the other branch pass through it."""

    body: Skeleton
    when: bool
    is_last: bool

    def __init__(self, body: Skeleton, when: bool, is_last: bool) -> None:
        vars(self).update(body=body, when=when, is_last=is_last, _origin=None)

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        holds, x = x
        if holds == self.when:
            x = yield from self.body.plan(x, run)
        return x if self.is_last else (holds, x)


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

    def stream_stages(self, workers: int) -> list[Stage]:
        return [Stage(self, _narrowest(self.body, workers))]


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
            condition=as_condition(condition, "While's condition"),
            body=as_skeleton(body, "While's body"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        while (yield Call(self.condition, x, then=bool)):
            x = yield from self.body.plan(x, run)
        return x

    def stream_stages(self, workers: int) -> list[Stage]:
        return [Stage(self, _narrowest(self.body, workers))]


def _narrowest(body: Skeleton, workers: int) -> int:
    """A loop is one stage, which may hold as many items as every stage of its body may."""
    return min((stage.width for stage in body.stream_stages(workers)), default=1)

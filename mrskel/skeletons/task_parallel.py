"""The skeletons that arrange whole computations: one after another, or in replicas."""

from typing import Any

from mrskel.runtime import Plan, Run, Stage
from mrskel.runtime.options import checked_integer
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import SkeletonLike, as_skeleton


class Pipe(Skeleton):
    """Each stage in turn, on the result of the one before. On a stream, the stages overlap.

    >>> import mrskel as ms
    >>> ms.Pipe(str.split, len).run("to be or not")
    4
    """

    stages: tuple[Skeleton, ...]

    def __init__(self, *stages: SkeletonLike) -> None:
        self._set(stages=tuple(as_skeleton(stage, "Each stage of a Pipe") for stage in stages))

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        for stage in self.stages:
            x = yield from stage.plan(x, run)
        return x

    def stream_stages(self, workers: int) -> list[Stage]:
        return [each.within(self) for stage in self.stages for each in stage.stream_stages(workers)]


class Farm(Skeleton):
    """`body(x)`. On a stream, `width` replicas take items side by side: by default, one a worker.

    >>> import mrskel as ms
    >>> ms.Farm(abs, width=4).run(-3)
    3
    """

    body: Skeleton
    width: int | None

    def __init__(self, body: SkeletonLike, width: int | None = None) -> None:
        self._set(
            body=as_skeleton(body, "Farm's body"),
            width=None if width is None else checked_integer("Farm's width", width, least=1),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        return (yield from self.body.plan(x, run))

    def stream_stages(self, workers: int) -> list[Stage]:
        width = self.width or workers
        return [stage.within(self, width) for stage in self.body.stream_stages(workers)]

"""A name for one stretch of a program, so that a trace can say where the time went."""

from typing import Any

from mrskel.runtime import Label, Plan, Run, Stage
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import SkeletonLike, as_skeleton


class Phase(Skeleton):
    """`body(x)`, with its tasks labelled `name`. Of nested phases, the innermost wins.

    >>> import mrskel as ms
    >>> program = ms.Pipe(Phase("read", str.split), Phase("count", len))
    >>> list(program.trace("to be").phases)
    ['read', 'count']
    """

    name: str
    body: Skeleton

    def __init__(self, name: str, body: SkeletonLike) -> None:
        self._set(name=name, body=as_skeleton(body, "Phase's body"))

    @property
    def label(self) -> str:
        return f"{self.name} phase"

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        outer = yield Label(self.name)
        result = yield from self.body.plan(x, run)
        yield Label(outer)
        return result

    def stream_stages(self, workers: int) -> list[Stage]:
        return [stage.within(self) for stage in self.body.stream_stages(workers)]

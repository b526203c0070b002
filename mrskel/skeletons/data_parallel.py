"""The skeletons that split their input, work on the parts side by side, and merge."""

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from mrskel.runtime import All, Call, Muscle, Plan, Run
from mrskel.runtime.loops import SharedLoop
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import Seq, SkeletonLike, as_condition, as_merge, as_muscle, as_skeleton


class Map(Skeleton):
    """`merge([body(part) for part in split(x)])`, with the parts run side by side.

    >>> import mrskel as ms
    >>> ms.Map(str.split, str.title, " ".join).run("pride and prejudice")
    'Pride And Prejudice'
    """

    split: Muscle
    body: Skeleton
    merge: Muscle

    def __init__(self, split: Muscle, body: SkeletonLike, merge: Muscle) -> None:
        self._set(
            split=as_muscle(split, "Map's split"),
            body=as_skeleton(body, "Map's body"),
            merge=as_merge(merge, "Map's merge"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        parts = yield Call(self.split, x, then=_listed)
        if len(parts) == 1:  # a fork would only cost time
            results = [(yield from self.body.plan(parts[0], run))]
        elif type(self.body) is Seq and SharedLoop.suits(parts, run):
            loop = SharedLoop(self.body.f, parts, run)
            looping = self.body.calling(loop)
            yield All([looping.plan(stretch, run) for stretch in loop.stretches])
            results = loop.results
        else:
            results = yield All((self.body.plan(part, run) for part in parts), len(parts))
        return (yield Call(self.merge, results, spends_x=True))

    def stores_at_once(self, workers: int) -> int:
        return workers if self.body.stores_at_once(workers) else 0


class Fork(Skeleton):
    """A `Map` in which part i goes to body i.

    >>> import mrskel as ms
    >>> ms.Fork(lambda x: [x, x], [min, max], tuple).run([3, 1, 2])
    (1, 3)
    """

    split: Muscle
    bodies: tuple[Skeleton, ...]
    merge: Muscle

    def __init__(self, split: Muscle, bodies: Iterable[SkeletonLike], merge: Muscle) -> None:
        if not isinstance(bodies, Iterable):
            raise TypeError(f"Fork's bodies must be a list, not {reprlib.repr(bodies)}")
        self._set(
            split=as_muscle(split, "Fork's split"),
            bodies=tuple(as_skeleton(body, "Each body of a Fork") for body in bodies),
            merge=as_merge(merge, "Fork's merge"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        parts = yield Call(self.split, x, then=_listed)
        if len(parts) != len(self.bodies):
            raise ValueError(
                f"Fork needs one part for each body: it has {len(self.bodies)}, "
                f"but its split gave {len(parts)}"
            )
        pairs = zip(self.bodies, parts, strict=True)
        results = yield All([body.plan(part, run) for body, part in pairs])
        return (yield Call(self.merge, results, spends_x=True))

    def stores_at_once(self, workers: int) -> int:
        return min(workers, sum(body.stores_at_once(workers) for body in self.bodies))


class DaC(Skeleton):
    """Divide and conquer: split while `condition` holds, apply `body`, and merge back up.

    >>> import heapq
    >>> import mrskel as ms
    >>> def halves(items):
    ...     return items[: len(items) // 2], items[len(items) // 2 :]
    >>> sort = ms.DaC(lambda x: len(x) > 2, halves, sorted, lambda runs: [*heapq.merge(*runs)])
    >>> sort.run([5, 3, 4, 1, 2])
    [1, 2, 3, 4, 5]
    """

    condition: Muscle
    split: Muscle
    body: Skeleton
    merge: Muscle

    def __init__(self, condition: Muscle, split: Muscle, body: SkeletonLike, merge: Muscle) -> None:
        self._set(
            condition=as_condition(condition, "DaC's condition"),
            split=as_muscle(split, "DaC's split"),
            body=as_skeleton(body, "DaC's body"),
            merge=as_merge(merge, "DaC's merge"),
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        if not (yield Call(self.condition, x, then=bool)):
            return (yield from self.body.plan(x, run))
        parts = yield Call(self.split, x, then=_listed)
        results = yield All((self.plan(part, run) for part in parts), len(parts))
        return (yield Call(self.merge, results, spends_x=True))

    def stores_at_once(self, workers: int) -> int:
        return workers if self.body.stores_at_once(workers) else 0


def _listed(parts: Any) -> Sequence[Any]:
    """Done within the split's task, since a generator does its work only when it is read."""
    if not (hasattr(parts, "__iter__") or hasattr(parts, "__getitem__")):
        raise TypeError(f"A split must return an iterable of parts, not {reprlib.repr(parts)}")
    return parts if type(parts) is range else list(parts)

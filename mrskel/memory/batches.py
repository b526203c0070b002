"""Runs with their place in the input, so that value order survives collections and spills.

Workers hand over runs as they go, from whichever chunks they have. A collection may merge two
only if no pair of the input lies between them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from mrskel.memory.runs import PairRun

type Place = tuple[int, int]  # a chunk's number, and how many runs it has given so far


class Placed(Protocol):
    @property
    def start(self) -> Place: ...
    @property
    def stop(self) -> Place: ...


@dataclass(slots=True)
class Batch:
    """The pairs that were emitted from `start` up to `stop`."""

    start: Place
    stop: Place
    runs: list[PairRun]

    @property
    def size(self) -> int:
        return sum(run.size for run in self.runs)


def in_order[P: Placed](items: Iterable[P]) -> list[P]:
    return sorted(items, key=lambda each: each.start)


def stretches[P: Placed](items: Iterable[P], is_ordered: bool) -> list[list[P]]:
    """The groups that may each be merged into one. Values that fold need no order."""
    groups: list[list[P]] = []
    for item in in_order(items):
        if groups and (not is_ordered or groups[-1][-1].stop == item.start):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


class Outbox:
    """Where one worker's sink puts its runs: in the young space, marked with their place."""

    def __init__(self, young: list[Batch]) -> None:
        self.young, self.place = young, (0, 0)

    def begin_chunk(self, number: int) -> None:
        self.place = number, 0

    def add(self, run: PairRun) -> None:
        if not len(run.rows):  # its sink may not even know yet how wide a pair is
            return
        start, self.place = self.place, (self.place[0], self.place[1] + 1)
        self.young.append(Batch(start, self.place, [run]))

    def end_chunk(self) -> None:
        """An empty batch leads on to the next chunk."""
        self.young.append(Batch(self.place, (self.place[0] + 1, 0), []))

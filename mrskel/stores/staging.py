"""What the thesis's schemes share: all pairs are emitted first, and then stored in value lists.

A *combiner* is a key with its list of values. Pairs are numbered in input order, and a list is
a chain of those numbers, so appending a value and joining two lists each write one link.

    combiner  [ the | oldest 0 | newest 5 | count 3 ]
    links       0 <------- 3 <--- 5
    values    [ a | b | c | d | e | f ]                 the: a, d, f
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.lists import list_starts
from mrskel.native import Array, Lanes, Layout, Struct, inline, kernel
from mrskel.native.bits import scratch
from mrskel.native.hints import prefetch
from mrskel.native.pairs import set_value, value_at
from mrskel.runtime import Run
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Job, Sink, Store

type Chain = Lanes  # oldest, newest, count

MAX_PAIRS = 2**32 - 1
_VALUES_FOR_A_TASK = 2**12
_PAIRS_AT_ONCE = 2**15
_WALKERS = 32


class ValueLists(Struct):
    """The links and values of all lists. Each pair has its own place, so threads never clash."""

    pairs: Layout
    combiners: Layout
    links: Array

    def __init__(self, job: Job, count: int) -> None:
        if count > MAX_PAIRS:
            raise MemoryError(f"A staged store holds at most {MAX_PAIRS:,} pairs; try 'hash'")
        self.pairs, self.combiners = job.layout, Layout(job.layout.key_lanes, 3)
        self.links = job.heap.allocate(count, np.uint32)
        self.values = job.new_rows(count, job.layout.value_lanes)

    @inline
    def extend(self, combiners: Array, row: int, later: Chain) -> None:
        """Put the chain `later` at the end of a combiner's list."""
        oldest, newest, count = value_at(self.combiners, combiners, row)
        self.links[np.uint64(later[0])] = newest
        set_value(self.combiners, combiners, row, (oldest, later[1], count + later[2]))

    @kernel
    def walk(self, combiners: Array, numbers_out: Array) -> None:
        """Write out each list's pair numbers, oldest first, one list after another.

        Each step waits for memory, so several lists are walked at once, from their ends.
        """
        numbers, places, stops = scratch(_WALKERS), scratch(_WALKERS), scratch(_WALKERS)
        links, walking, row, end = self.links, 0, 0, 0
        while walking or row < len(combiners):
            while walking < _WALKERS and row < len(combiners):
                _, numbers[walking], count = value_at(self.combiners, combiners, row)
                stops[walking], places[walking] = end, end + count - 1
                walking, row, end = walking + 1, row + 1, end + count
            for each in range(walking - 1, -1, -1):
                numbers_out[places[each]] = numbers[each]
                if places[each] > stops[each]:
                    numbers[each], places[each] = links[numbers[each]], places[each] - 1
                    prefetch(links, numbers[each])
                else:
                    walking -= 1
                    numbers[each], places[each] = numbers[walking], places[walking]
                    stops[each] = stops[walking]


@dataclass(frozen=True)
class Stretch:
    """One store muscle's share of the pairs: consecutive ones, starting at number `first`."""

    run: Run
    lists: ValueLists
    first: int
    blocks: deque[Array]

    def __iter__(self) -> Iterator[tuple[Array, int]]:
        """Batches of pairs, each with its first one's number. A block is freed once stored."""
        first = self.first
        while self.blocks:
            block = self.blocks.popleft()
            for start in range(0, len(block), _PAIRS_AT_ONCE):
                self.run.check()
                pairs = block[start : start + _PAIRS_AT_ONCE]
                self.lists.values[first:][: len(pairs)] = pairs[:, self.lists.pairs.key_lanes :]
                yield pairs, first
                first += len(pairs)


class StagedStore(Store):
    """A scheme supplies `storing`, from the staged runs to arrays of combiners."""

    keeps_order = True  # false if threads add to one list, in whatever order they come
    lists: ValueLists

    @abstractmethod
    def storing(self) -> Skeleton:
        """From `stretches` of pairs to a list of arrays of combiners, with no key twice."""

    def sink(self) -> Sink:
        return BlockSink(self.job)

    def skeleton(self) -> Skeleton:
        return Pipe(self.storing(), Phase("partition", Map(self.partition, self.lay_out, list)))

    def stretches(self, runs: list[PairRun], count: int | None = None) -> list[Stretch]:
        """The pairs in equal shares, one for each worker."""
        ends = np.cumsum([0, *(len(run.rows) for run in runs)]).tolist()
        total, count = ends[-1], count or self.job.workers
        self.lists = ValueLists(self.job, total)
        blocks = [(run.rows, *span) for run, span in zip(runs, pairwise(ends), strict=True)]
        runs.clear()  # each block is freed as soon as it is stored
        return [
            Stretch(self.job.run, self.lists, first, deque(_between(blocks, first, last)))
            for first, last in pairwise(total * i // count for i in range(count + 1))
            if first < last
        ]

    def partition(self, groups: list[Array]) -> list[Array]:
        """Shares of the combiners with about equally many values, a few for each worker."""
        size = max(_VALUES_FOR_A_TASK, len(self.lists.links) // (4 * self.job.workers))
        shares = []
        for combiners in filter(len, groups):
            ends = list_starts(combiners, self.job.heap.allocate)[1:]
            cuts = np.unique(np.searchsorted(ends, np.arange(size, ends[-1], size), side="right"))
            shares += np.split(combiners, cuts)
        return shares

    def lay_out(self, combiners: Array) -> PairRun:
        """Combiners as a listed run, which has no links."""
        job, counts = self.job, combiners[:, -1]
        numbers = job.heap.allocate(int(counts.sum()), np.int64)
        self.lists.walk(combiners, numbers)
        if not self.keeps_order and not job.layout.fold:
            _sort_each_list(numbers, combiners)
        values = job.new_rows(len(numbers), job.layout.value_lanes)
        np.take(self.lists.values, numbers, axis=0, out=values, mode="clip")
        rows = job.new_rows(len(combiners), job.layout.counting.width)
        rows[:, :-1], rows[:, -1] = combiners[:, :-3], counts
        return PairRun(rows, values)


def _between(blocks: list[tuple[Array, int, int]], first: int, last: int) -> list[Array]:
    overlapping = (each for each in blocks if each[1] < last and first < each[2])
    return [rows[max(first - start, 0) : last - start] for rows, start, _ in overlapping]


def _sort_each_list(numbers: Array, combiners: Array) -> None:
    """One sort serves all lists, with each list's own number in the upper half."""
    _mark_lists(numbers, combiners)
    numbers.sort()
    numbers &= MAX_PAIRS


@kernel
def _mark_lists(numbers: Array, combiners: Array) -> None:
    start = 0
    for row in range(len(combiners)):
        for at in range(start, start + combiners[row, -1]):
            numbers[at] |= row << 32
        start += combiners[row, -1]

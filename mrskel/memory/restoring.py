"""Read spilled runs back, a share of the keys at a time, with each key's values in input order.

    run 0   | a | b | c | d |
    run 1   | a | b | c | d |      a share is the same partitions of every run
              '---'

A partition that does not fit the heap goes through a new old space, which spills it again in
256 finer ones, by the next bits of the hash. That ends at a single key, which must fit whole.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from mrskel.memory.batches import Batch, in_order
from mrskel.memory.heap import HeapFullError
from mrskel.memory.lists import joined_lists, joining_bytes, list_starts
from mrskel.memory.old_space import OldSpace
from mrskel.memory.runs import PARTITIONS, PairRun
from mrskel.memory.spill import SpilledRun
from mrskel.native import Array
from mrskel.runtime.sizes import as_heap_option

type NewSpace = Callable[[int], OldSpace]  # for a level of partitions

_LEVELS = 8  # of eight bits each
_USABLE = 0.9  # of the heap


@dataclass(frozen=True)
class Share:
    """Some keys. `load` gives their listed run, and takes up to `size` bytes of the heap."""

    size: int
    load: Callable[[], PairRun]


def shares_that_fit(old: OldSpace, new_space: NewSpace, workers: int) -> list[Share]:
    """All that an old space has been given. The error names a heap for the largest key of all."""
    shares = _shares_of(old, new_space, workers)
    largest = max((share.size for share in shares), default=0)
    if largest > _USABLE * old.heap.most:
        raise HeapFullError(
            f"One key has {largest // (8 * old.layout.value_lanes):,} values, and its reducer "
            f"needs them all at once: {largest:,} bytes. Use a reducer that folds, such as 'sum', "
            f"or {as_heap_option((largest / _USABLE + 1) * old.heap.sharers)}."
        )
    return shares


def _shares_of(old: OldSpace, new_space: NewSpace, workers: int) -> list[Share]:
    survivors = old.survivors()
    if not old.spilled and not old.level and len(survivors) == 1:
        return list(_in_memory(survivors[0].runs[0], workers))
    old.spill(survivors)
    del survivors
    return list(_Spilled(old, new_space, workers).shares())


def _in_memory(run: PairRun, workers: int) -> Iterator[Share]:
    assert run.values is not None
    assert run.row_bounds is not None
    assert run.value_bounds is not None
    cuts = np.linspace(0, PARTITIONS, min(4 * workers, PARTITIONS), endpoint=False, dtype=int)[1:]
    rows, values = (
        np.split(run.rows, run.row_bounds[cuts]),
        np.split(run.values, run.value_bounds[cuts]),
    )
    return (Share(0, partial(PairRun, *each)) for each in zip(rows, values, strict=True))


class _Spilled:
    def __init__(self, old: OldSpace, new_space: NewSpace, workers: int) -> None:
        self.layout, self.heap, self.file, self.level = old.layout, old.heap, old.file, old.level
        self.runs, self.new_space, self.workers = in_order(old.spilled), new_space, workers
        self.totals = np.zeros((PARTITIONS + 1, 2), np.int64)  # the bounds of all runs, added up
        for run in self.runs:
            self.totals += self.file.bounds(run)

    def shares(self) -> Iterator[Share]:
        room = _USABLE * self.heap.limit
        sizes = joining_bytes(self.layout, *self.totals.T)
        target, first = min(room / self.workers, sizes[-1] / (2 * self.workers)), 0
        while first < PARTITIONS:
            last = max(first + 1, int(np.searchsorted(sizes, sizes[first] + target, "right")) - 1)
            size = int(sizes[last] - sizes[first])
            if size > room:
                yield from self._too_large(first)
            elif size:
                yield Share(size, partial(self._joined, first, last))
            first = last

    def _joined(self, first: int, last: int) -> PairRun:
        return joined_lists(self.layout, *self._read(first, last), self.heap)

    def _read(self, first: int, last: int) -> tuple[Array, Array]:
        """The rows and the values of these partitions, one run after another."""
        row_count, value_count = (self.totals[last] - self.totals[first]).tolist()
        rows, values = self._new_rows(row_count), self._new_values(value_count)
        self.file.gather(self.runs, first, last, rows, values)
        return rows, values

    def _new_rows(self, count: int) -> Array:
        return self.heap.allocate((count, self.layout.counting.width), np.int64)

    def _new_values(self, count: int) -> Array:
        return self.heap.allocate((count, self.layout.value_lanes), np.int64)

    def _too_large(self, partition: int) -> list[Share]:
        if not self.layout.fold and (row := self._only_key(partition)) is not None:
            size = 8 * int(row[0, -1]) * self.layout.value_lanes
            return [Share(size, lambda: PairRun(row, self._read(partition, partition + 1)[1]))]
        if self.level + 1 == _LEVELS:
            raise HeapFullError("Too many keys have the same hash to fit in the heap")
        return _shares_of(self._in_finer_space(partition), self.new_space, self.workers)

    def _in_finer_space(self, partition: int) -> OldSpace:
        finer = self.new_space(self.level + 1)
        pieces = (piece for run in self.runs for piece in self._pieces(run, partition))
        for number, piece in enumerate(pieces):
            finer.promote(Batch((0, number), (0, number + 1), [piece]))
        return finer

    def _only_key(self, partition: int) -> Array | None:
        """The key's row, if the partition has no other key."""
        keys, row = set(), np.empty((1, self.layout.counting.width), np.int64)
        for run in self.runs:
            for number in self.file.spans(run, partition, partition + 1)[0]:
                self.file.read(run.rows_at, number, row)
                keys.add(row[0, :-1].tobytes())
                if len(keys) > 1:
                    return None
        row[0, -1] = self.totals[partition + 1, 1] - self.totals[partition, 1]
        return row

    def _pieces(self, run: SpilledRun, partition: int) -> Iterator[PairRun]:
        """One run's part of a partition, in small pieces. A long list is cut among several."""
        allocate = self.heap.allocate
        most = max(1, int(self.heap.limit) // (16 * 8 * (self.layout.width + 2)))
        its_rows, its_values = self.file.spans(run, partition, partition + 1)
        first_value = its_values.start
        for start in its_rows[::most]:
            rows = self._new_rows(min(most, its_rows.stop - start))
            self.file.read(run.rows_at, start, rows)
            starts = list_starts(rows, allocate)
            for low in range(0, int(starts[-1]), most):
                values = self._new_values(min(most, int(starts[-1]) - low))
                self.file.read(run.values_at, first_value + low, values)
                yield PairRun(rows_between(rows, starts, low, low + len(values), allocate), values)
            first_value += int(starts[-1])


def rows_between(
    rows: Array, starts: Array, low: int, high: int, allocate: Callable[..., Array]
) -> Array:
    """The rows that own values `low` to `high`, each counting only those."""
    first, last = np.searchsorted(starts, low, "right") - 1, np.searchsorted(starts, high)
    part = allocate(rows[first:last].shape, np.int64)
    part[:] = rows[first:last]
    part[0, -1] -= low - starts[first]
    part[-1, -1] -= starts[last] - high
    return part

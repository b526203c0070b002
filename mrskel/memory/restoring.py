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
from itertools import count

import numpy as np

from mrskel.memory.batches import Batch, in_order
from mrskel.memory.heap import HeapFullError
from mrskel.memory.lists import joined_lists, joining_bytes, list_starts
from mrskel.memory.old_space import OldSpace
from mrskel.memory.runs import PARTITIONS, PairRun
from mrskel.memory.spill import SpilledRun
from mrskel.native import Array
from mrskel.runtime.sizes import as_heap_option

_LEVELS = 8  # of eight bits each
_USABLE = 0.9  # of the heap


@dataclass(frozen=True)
class Share:
    """Some keys. `load` gives their listed run, and takes up to `size` bytes of the heap."""

    size: int
    load: Callable[[], PairRun]


def shares_of(old: OldSpace, new_space: Callable[[int], OldSpace], workers: int) -> list[Share]:
    """All that an old space has been given."""
    survivors = old.survivors()
    if not old.spilled and not old.level and len(survivors) == 1:
        return list(_in_memory(survivors[0].runs[0], workers))
    with old.pause("spill"):
        old.spill(survivors)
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
    def __init__(self, old: OldSpace, new_space: Callable[[int], OldSpace], workers: int) -> None:
        self.layout, self.heap, self.file, self.level = old.layout, old.heap, old.file, old.level
        self.runs, self.new_space, self.workers = in_order(old.spilled), new_space, workers
        self.rows_before = sum((run.row_bounds for run in self.runs), np.zeros(PARTITIONS + 1, int))
        self.values_before = sum(
            (run.value_bounds for run in self.runs), np.zeros(PARTITIONS + 1, int)
        )

    def shares(self) -> Iterator[Share]:
        room = _USABLE * self.heap.limit
        sizes = joining_bytes(self.layout, self.rows_before, self.values_before)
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
        rows = self._read(first, last, is_rows=True)
        return joined_lists(self.layout, rows, self._read(first, last, is_rows=False), self.heap)

    def _read(self, first: int, last: int, is_rows: bool) -> Array:
        before = self.rows_before if is_rows else self.values_before
        width = self.layout.counting.width if is_rows else self.layout.value_lanes
        out, end = self.heap.allocate((int(before[last] - before[first]), width), np.int64), 0
        for run in self.runs:
            at, bounds = (
                (run.rows_at, run.row_bounds) if is_rows else (run.values_at, run.value_bounds)
            )
            start, end = end, end + int(bounds[last] - bounds[first])
            self.file.read(at, int(bounds[first]), out[start:end])
        return out

    def _too_large(self, partition: int) -> list[Share]:
        if not self.layout.fold and (row := self._only_key(partition)) is not None:
            size = 8 * int(row[0, -1]) * self.layout.value_lanes
            if size > _USABLE * self.heap.limit:
                enough = as_heap_option((size / _USABLE + 1) * self.heap.sharers)
                raise HeapFullError(
                    f"One key has {row[0, -1]:,} values, and its reducer needs them all at once: "
                    f"{size:,} bytes. Use {enough}, or a reducer that folds, such as 'sum'."
                )
            return [Share(size, lambda: PairRun(row, self._read(partition, partition + 1, False)))]
        if self.level + 1 == _LEVELS:
            raise HeapFullError("Too many keys have the same hash to fit in the heap")
        finer, numbers = self.new_space(self.level + 1), count()
        for run in self.runs:
            for piece in self._pieces(run, partition):
                number = next(numbers)
                finer.promote(Batch((0, number), (0, number + 1), [piece]))
        return shares_of(finer, self.new_space, self.workers)

    def _only_key(self, partition: int) -> Array | None:
        """The key's row, if the partition has no other key."""
        if any(run.row_bounds[partition + 1] - run.row_bounds[partition] > 1 for run in self.runs):
            return None
        rows = self._read(partition, partition + 1, is_rows=True)
        is_one_key = (rows[:, :-1] == rows[0, :-1]).all()
        return np.append(rows[0, :-1], rows[:, -1].sum())[None] if is_one_key else None

    def _pieces(self, run: SpilledRun, partition: int) -> Iterator[PairRun]:
        """One run's part of a partition, in small pieces. A long list is cut among several."""
        layout, allocate = self.layout, self.heap.allocate
        most = max(1, int(self.heap.limit) // (16 * 8 * (layout.width + 2)))
        first_row, last_row = run.row_bounds[partition : partition + 2].tolist()
        first_value = int(run.value_bounds[partition])
        for start in range(first_row, last_row, most):
            rows = allocate((min(most, last_row - start), layout.counting.width), np.int64)
            self.file.read(run.rows_at, start, rows)
            starts = list_starts(rows, allocate)
            for low in range(0, int(starts[-1]), most):
                values = allocate((min(most, int(starts[-1]) - low), layout.value_lanes), np.int64)
                self.file.read(run.values_at, first_value + low, values)
                yield PairRun(_rows_between(rows, starts, low, low + len(values), allocate), values)
            first_value += int(starts[-1])


def _rows_between(
    rows: Array, starts: Array, low: int, high: int, allocate: Callable[..., Array]
) -> Array:
    """The rows that own values `low` to `high`, each counting only those."""
    first, last = np.searchsorted(starts, low, "right") - 1, np.searchsorted(starts, high)
    part = allocate(rows[first:last].shape, np.int64)
    part[:] = rows[first:last]
    part[0, -1] -= low - starts[first]
    part[-1, -1] -= starts[last] - high
    return part

"""The old space: listed runs, end to end and in input order, in two stretches of memory.

    rows     [the 2][cat 1] | [the 1][mat 1] |  free ...
    values    a b c         |  d e           |  free ...
              one promotion    the next

Its garbage is a key that stands more than once, and values that could be folded. A major
collection removes that. If the survivors still take half of the space, they are spilled.
"""

import mmap
from bisect import bisect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mrskel.memory import compacting, copying, pages
from mrskel.memory.batches import Batch, Place, stretches
from mrskel.memory.heap import Heap, HeapFullError
from mrskel.memory.runs import PairRun
from mrskel.memory.spill import SpilledRun, SpillFile
from mrskel.native import Array, Layout

COLLECTORS = {"copying": copying, "compacting": compacting}
Pause: TypeAlias = Callable[[str], AbstractContextManager[None]]

_MOST_BYTES = 2**33  # the compacting collector numbers values in 31 bits


@dataclass(frozen=True)
class _Extent:
    start: Place
    stop: Place
    rows: int
    values: int


class _Region:
    """Rows that grow at the end. Only those in use are counted, and take memory."""

    def __init__(self, width: int, most_bytes: int, heap: Heap) -> None:
        self.heap, self.row_bytes, self.length = heap, 8 * width, 0
        self.block = pages.fresh(most_bytes + mmap.PAGESIZE)
        self.all = np.ndarray((most_bytes // max(self.row_bytes, 1), width), np.int64, self.block)

    def resize(self, length: int) -> None:
        self.heap.charge("old", (length - self.length) * self.row_bytes)
        if length < self.length:
            end = length * self.row_bytes
            pages.advise(self.block, "MADV_DONTNEED", end + -end % mmap.PAGESIZE)
        self.length = length

    def put(self, at: int, rows: Array) -> int:
        """NumPy moves overlapping memory in place only in one dimension. Gives the end."""
        self.all[at : at + len(rows)].reshape(-1)[:] = rows.reshape(-1)
        return at + len(rows)

    def insert(self, at: int, arrays: list[Array]) -> None:
        later, added = self.all[at : self.length], sum(map(len, arrays))
        self.resize(self.length + added)
        self.put(at + added, later)
        for rows in arrays:
            at = self.put(at, rows)


class OldSpace:
    """`level` picks the bits of a hash that number a partition. See `restoring.py`."""

    def __init__(
        self,
        layout: Layout,
        heap: Heap,
        collector: str,
        file: SpillFile,
        pause: Pause,
        level: int = 0,
    ) -> None:
        self.layout, self.heap, self.file, self.pause, self.level = layout, heap, file, pause, level
        self.collector = COLLECTORS[collector]
        # A quarter of what the young space leaves is kept for a minor collection to work in.
        self.capacity = int(min(heap.limit * (1 - heap.young_share) * 3 / 4, _MOST_BYTES))
        self.rows = _Region(layout.counting.width, self.capacity, heap)
        self.values = _Region(layout.value_lanes, self.capacity, heap)
        self.extents: list[_Extent] = []
        self.spilled: list[SpilledRun] = []

    def promote(self, batch: Batch) -> None:
        """Take in listed runs, making room as needed."""
        rows = sum(len(run.rows) for run in batch.runs)
        values = sum(len(_values(run)) for run in batch.runs)
        self.make_room(rows, values)
        if not self._has_room(rows, values):  # too large for the old space, even when empty
            with self.pause("spill"):
                for run in batch.runs:
                    self._spill(batch.start, batch.stop, self._collected(run))
            return
        at = bisect(self.extents, batch.start, key=lambda extent: extent.start)
        self.rows.insert(sum(e.rows for e in self.extents[:at]), [run.rows for run in batch.runs])
        self.values.insert(sum(e.values for e in self.extents[:at]), list(map(_values, batch.runs)))
        self.extents.insert(at, _Extent(batch.start, batch.stop, rows, values))

    def make_room(self, rows: int, values: int) -> None:
        """A major collection, and then perhaps a spill, unless this much more would fit."""
        if not self.rows.length or self._has_room(rows, values):
            return
        with self.pause("major"):
            survivors = self.survivors()
        if 2 * self._footprint(0, 0) > self.capacity or not self._has_room(rows, values):
            with self.pause("spill"):
                self.spill(survivors)

    def evict(self) -> None:
        """Give up all memory."""
        self.make_room(self.capacity, 0)

    def survivors(self) -> list[Batch]:
        """Collect the space. Gives what is left, as partitioned runs that are views of it."""
        batches, read_rows, read_values, rows_end, values_end = [], 0, 0, 0, 0
        for group in stretches(self.extents, is_ordered=not self.layout.fold):
            rows = self.rows.all[read_rows:][: sum(extent.rows for extent in group)]
            values = self.values.all[read_values:][: sum(extent.values for extent in group)]
            read_rows, read_values = read_rows + len(rows), read_values + len(values)
            run = self._collected(PairRun(rows, values))
            rows = self.rows.all[rows_end : (rows_end := self.rows.put(rows_end, run.rows))]
            values = self.values.all[
                values_end : (values_end := self.values.put(values_end, _values(run)))
            ]
            run = PairRun(rows, values, run.row_bounds, run.value_bounds)
            batches.append(Batch(group[0].start, group[-1].stop, [run]))
        self._keep(batches)
        return batches

    def spill(self, survivors: list[Batch]) -> None:
        for batch in survivors:
            self._spill(batch.start, batch.stop, batch.runs[0])
        self._keep([])

    def _keep(self, batches: list[Batch]) -> None:
        self.extents = [
            _Extent(each.start, each.stop, len(each.runs[0].rows), len(_values(each.runs[0])))
            for each in batches
        ]
        self.rows.resize(sum(extent.rows for extent in self.extents))
        self.values.resize(sum(extent.values for extent in self.extents))

    def _collected(self, run: PairRun) -> PairRun:
        try:
            return self.collector.collect(self.layout, run, self.heap, self.level)
        except HeapFullError:  # a promotion in progress has eaten into the reserve
            pass
        return compacting.collect(self.layout, run, self.heap, self.level)

    def _spill(self, start: Place, stop: Place, run: PairRun) -> None:
        if len(run.rows):
            self.spilled.append(self.file.write(start, stop, run))

    def _footprint(self, more_rows: int, more_values: int) -> int:
        rows, values = self.rows.length + more_rows, self.values.length + more_values
        size = rows * self.rows.row_bytes + values * self.values.row_bytes
        return size + int(self.collector.reserve(self.layout, rows, values))

    def _has_room(self, rows: int, values: int) -> bool:
        more = rows * self.rows.row_bytes + values * self.values.row_bytes
        own = self.rows.length * self.rows.row_bytes + self.values.length * self.values.row_bytes
        pooled = self.heap.in_use["old"] - own
        is_within_heap = self.heap.bytes_in_use + more + values // 8 < self.heap.limit
        return is_within_heap and self._footprint(rows, values) + pooled <= self.capacity


def _values(run: PairRun) -> Array:
    assert run.values is not None
    return run.values

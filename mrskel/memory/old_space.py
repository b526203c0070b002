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
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from mrskel.memory import compacting, copying, pages
from mrskel.memory.batches import Batch, Place, stretches
from mrskel.memory.heap import Heap, HeapFullError
from mrskel.memory.runs import PairRun
from mrskel.memory.spill import SpilledRun, SpillFile
from mrskel.native import Array, Layout

COLLECTORS = {"copying": copying, "compacting": compacting}
type Pause = Callable[[str], AbstractContextManager[None]]

_MOST_BYTES = 2**33  # the compacting collector numbers values in 31 bits


@dataclass(frozen=True)
class _Extent:
    start: Place
    stop: Place
    rows: int
    values: int

    @classmethod
    def of(cls, batch: Batch) -> Self:
        rows = sum(len(run.rows) for run in batch.runs)
        return cls(batch.start, batch.stop, rows, sum(len(_values(run)) for run in batch.runs))


def _lengths(extents: list[_Extent]) -> tuple[int, int]:
    return sum(each.rows for each in extents), sum(each.values for each in extents)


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
        else:
            pages.trim(self.heap.most_spare)
        self.length = length

    def put(self, at: int, rows: Array) -> Array:
        """Gives the rows in their new place."""
        place = self.all[at : at + len(rows)]
        place.reshape(-1)[:] = rows.reshape(-1)  # only in one dimension does overlap need no copy
        return place

    def insert(self, at: int, arrays: list[Array]) -> None:
        later, added = self.all[at : self.length], sum(map(len, arrays))
        self.resize(self.length + added)
        self.put(at + added, later)
        for rows in arrays:
            at += len(self.put(at, rows))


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
        if not self._has_room(batch):
            batch = self._make_room(batch)
        if self._has_room(batch):
            self._insert(batch)
        else:
            self._pass_through(batch)

    def evict(self) -> None:
        """Give up all memory."""
        if self.rows.length:
            with self.pause("major"):
                survivors = self.survivors()
            self.spill(survivors)

    def survivors(self) -> list[Batch]:
        """Collect the space. Gives what is left, as partitioned runs that are views of it."""
        batches, rows, values = [], self.rows, self.values
        read_rows = read_values = kept_rows = kept_values = 0
        for group in stretches(self.extents, is_ordered=not self.layout.fold):
            row_count, value_count = _lengths(group)
            run = PairRun(rows.all[read_rows:][:row_count], values.all[read_values:][:value_count])
            run = self._collected(run)
            run = replace(
                run,
                rows=rows.put(kept_rows, run.rows),
                values=values.put(kept_values, _values(run)),
            )
            batches.append(Batch(group[0].start, group[-1].stop, [run]))
            read_rows, read_values = read_rows + row_count, read_values + value_count
            kept_rows, kept_values = kept_rows + len(run.rows), kept_values + len(_values(run))
        self._keep(batches)
        return batches

    def spill(self, survivors: list[Batch]) -> None:
        if self.rows.length:
            with self.pause("spill"):
                for batch in survivors:
                    self._spill(batch.start, batch.stop, batch.runs[0])
                self._keep([])

    def _make_room(self, coming: Batch) -> Batch:
        """A major collection, and then perhaps a spill. Gives `coming`, folded if need be."""
        extent = _Extent.of(coming)
        can_fold = bool(self.layout.fold) and extent.values > extent.rows
        if self.rows.length or can_fold:
            with self.pause("major"):
                survivors = self.survivors()
                if can_fold and not self._has_room(coming):
                    coming = replace(coming, runs=list(map(self._collected, coming.runs)))
            if 2 * self._footprint(0, 0) > self.capacity or not self._has_room(coming):
                self.spill(survivors)
        return coming

    def _insert(self, batch: Batch) -> None:
        at = bisect(self.extents, batch.start, key=lambda extent: extent.start)
        rows_before, values_before = _lengths(self.extents[:at])
        self.rows.insert(rows_before, [run.rows for run in batch.runs])
        self.values.insert(values_before, list(map(_values, batch.runs)))
        self.extents.insert(at, _Extent.of(batch))

    def _pass_through(self, batch: Batch) -> None:
        """What even an empty space cannot hold is collected where it is, and spilled."""
        with self.pause("major"):
            for run in map(self._collected, batch.runs):
                with self.pause("spill"):
                    self._spill(batch.start, batch.stop, run)
                del run  # before the next is made

    def _keep(self, batches: list[Batch]) -> None:
        self.extents = list(map(_Extent.of, batches))
        rows, values = _lengths(self.extents)
        self.rows.resize(rows)
        self.values.resize(values)

    def _collected(self, run: PairRun) -> PairRun:
        try:
            return cast(PairRun, self.collector.collect(self.layout, run, self.heap, self.level))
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

    def _has_room(self, coming: Batch) -> bool:
        rows, values = _lengths([_Extent.of(coming)])
        more = rows * self.rows.row_bytes + values * self.values.row_bytes
        own = self.rows.length * self.rows.row_bytes + self.values.length * self.values.row_bytes
        pooled = self.heap.in_use["old"] - own
        is_within_heap = self.heap.bytes_in_use + more + values // 8 < self.heap.limit
        return is_within_heap and self._footprint(rows, values) + pooled <= self.capacity


def _values(run: PairRun) -> Array:
    assert run.values is not None
    return run.values

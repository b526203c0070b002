"""Minor collections: when the young space is full, its pairs are stored, and promoted.

    mappers --> young --the job's store--> old --major collection--> old --spill--> disk

The mapper that finds the space full does the collecting, with the store's own skeleton on all
the workers. The other mappers stop when they next need memory.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from mrskel.memory.batches import Batch, in_order, stretches
from mrskel.memory.heap import Heap, HeapFullError
from mrskel.memory.lists import as_lists
from mrskel.memory.old_space import OldSpace
from mrskel.memory.restoring import Share, shares_that_fit
from mrskel.memory.runs import PairRun
from mrskel.memory.spill import SpillFile
from mrskel.native import Layout
from mrskel.runtime import Run
from mrskel.runtime.memory_record import Collection

_COUNTERS = {"minor": "minor_collections", "major": "major_collections"}
_GROUPED_SHARE = 1 / 8  # of the old space: the most grouped pairs to promote at once
_SMALL_SHARE = 1 / 32  # of the heap: if so little cannot be stored, the old space is in the way


class Owner(Protocol):
    """What the generations need of a job."""

    run: Run
    heap: Heap
    layout: Layout
    chunks: int
    young: list[Batch]

    @property
    def workers(self) -> int: ...
    def folding(self) -> AbstractContextManager[None]: ...


class Generations:
    def __init__(self, job: Owner, store: Callable[[list[PairRun]], list[PairRun]]) -> None:
        self.job, self.heap, self.store = job, job.heap, store
        self.young = job.young
        self.old: OldSpace | None = None  # until the first minor collection
        self.file = SpillFile(self._heap_without_spills)
        self.chunks_done = 0
        self._most_at_once = self.heap.limit  # young bytes that the store has room to work on
        self._paused = 0.0
        self.heap.collectors = self.collect_young, self.evict_old

    def young_runs(self) -> list[PairRun]:
        return [run for batch in in_order(self.young) for run in batch.runs]

    def collect_young(self) -> None:
        with self._world_stopped():
            if any(batch.runs for batch in self.young):
                with self.pause("minor"):
                    self._promote_young()

    def evict_old(self) -> None:
        if self.old is not None:
            with self._world_stopped():
                self.old.evict()

    def finish(self) -> list[Share]:
        """All pairs, in shares that have no key in common and that each fit the heap."""
        with self._world_stopped():
            self._promote_young()  # after the last minor collection, only ends of chunks are left
            assert self.old is not None
            return shares_that_fit(self.old, self._new_old_space, self.job.workers)

    def close(self) -> None:
        self.file.close()
        self.job.run.count("spilled_bytes", self.file.size)
        self.young.clear()
        self.old = None
        del self.store, self.file  # which refer back to us

    @contextmanager
    def pause(self, kind: str) -> Iterator[None]:
        """Record a collection. The time of one inside another counts for the inner one only."""
        self.job.run.check()
        record = self.heap.record
        start, before, paused = record.now(), record.total, self._paused
        yield
        seconds = record.now() - start - (self._paused - paused)
        self._paused += seconds
        record.collections.append(Collection(kind, start, seconds, before, record.total))
        if kind in _COUNTERS:
            self.job.run.count(_COUNTERS[kind])

    @contextmanager
    def _world_stopped(self) -> Iterator[None]:
        heap = self.heap
        with heap.world, heap.mapping(False), self.job.folding():
            heap.is_collecting = True
            try:
                yield
            finally:
                heap.is_collecting = False

    def _new_old_space(self, level: int = 0) -> OldSpace:
        collector = self.job.run.options.collector or "copying"
        return OldSpace(self.job.layout, self.heap, collector, self.file, self.pause, level)

    def _promote_young(self) -> None:
        self.old = self.old or self._new_old_space()
        taken = self.young.copy()
        del self.young[: len(taken)]  # mappers may have added more since
        groups = stretches(taken, is_ordered=not self.job.layout.fold)
        del taken
        for waiting in groups:
            while waiting:
                self.old.promote(self._store_some(self.old, waiting))

    def _store_some(self, old: OldSpace, waiting: list[Batch]) -> Batch:
        """Store as many of the first batches as there is room for, and drop them from the list."""
        if any(run.values is not None for batch in waiting for run in batch.runs):
            self._most_at_once = (
                old.capacity * _GROUPED_SHARE
            )  # grouped already, so they will not shrink
        while True:
            count, size = 1, waiting[0].size
            while count < len(waiting) and size + waiting[count].size <= self._most_at_once:
                count, size = count + 1, size + waiting[count].size
            try:
                runs = self._listed([run for batch in waiting[:count] for run in batch.runs])
                break
            except HeapFullError:
                is_small = count == 1 or size < self.heap.limit * _SMALL_SHARE
                if is_small and old.rows.length:
                    can_evict = True
                elif count == 1:
                    raise
                else:
                    can_evict, self._most_at_once = False, size * 2 // 3
            if can_evict:  # out here, where the failed attempt's memory has been freed
                old.evict()
        stored = Batch(waiting[0].start, waiting[count - 1].stop, runs)
        del waiting[:count]
        return stored

    def _listed(self, runs: list[PairRun]) -> list[PairRun]:
        stored = self.store(runs) if runs else []
        return [as_lists(self.job.layout, run, self.heap) for run in stored]

    def _heap_without_spills(self, spilled: int) -> float:
        """An estimate: the chunks to come are taken to be like those that are done."""
        share_done = max(self.chunks_done, 0.5) / self.job.chunks
        old_share = (1 - self.heap.young_share) * 3 / 4
        return (spilled + self.heap.limit) / share_done * 10 / old_share * self.heap.sharers

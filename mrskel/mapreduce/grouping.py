"""Between the mappers and the reducers: run the store, within the heap.

If all pairs are still young and the store has room, it groups them at once. Otherwise they
go the way of the earlier ones, through the old space, and come back a share at a time.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from mrskel.memory import Heap, HeapFullError, PairRun
from mrskel.memory.generations import Generations
from mrskel.memory.restoring import Share
from mrskel.runtime import Options, Plan, Run
from mrskel.runtime.attempts import attempt
from mrskel.runtime.launch import run_plan
from mrskel.runtime.options import USUAL_YOUNG
from mrskel.runtime.sizes import MIN_HEAP, as_heap_option, default_heap
from mrskel.skeletons import Phase
from mrskel.stores import Job, Store

_MOST_GROWTH = 64  # no store needs more than this many times the room of its pairs


def heap_for(run: Run) -> Heap:
    """One MapReduce's part of the run's heap. Only a size that the user chose is strict."""
    chosen, sharers = run.options.heap, run.stores_at_once
    least = MIN_HEAP * sharers
    run.memory.limit = limit = chosen or max(run.shared(default_heap, default_heap), least)
    if limit < least:
        raise ValueError(
            f"Up to {sharers} MapReduces of this program share the heap at once. "
            f"Use fewer workers, or at least {as_heap_option(least)}"
        )
    young = run.options.young or USUAL_YOUNG
    return Heap(limit, young, run.memory, sharers, may_borrow=not chosen, workers=run.workers)


class Grouping:
    def __init__(self, job: Job, store: Store) -> None:
        self.job, self.store = job, store
        self.generations = Generations(job, self.store_in_a_pause)
        self.was_collected = False
        self._room, self._room_freed = job.heap.limit, threading.Condition()

    def plan(self, run: Run) -> Plan[list[Share]]:
        if self.generations.old is None:
            runs = yield from attempt(self.store.plan(self._young_runs(), run), HeapFullError)
            if not isinstance(runs, HeapFullError):
                self.job.young.clear()
                return [Share(0, partial(_as_it_is, each)) for each in runs if len(each.rows)]
            if not self.job.young:
                raise runs
        self.was_collected = True
        shares: list[Share] = yield from Phase("join", self.finish).plan(None, run)
        return shares

    def store_in_a_pause(self, runs: list[PairRun]) -> list[PairRun]:
        """The heart of a minor collection: the store's own skeleton, as a run inside this one."""
        if all(each.values is not None for each in runs):  # its sinks have grouped them already
            return list(map(self.store.with_keys, runs))
        run = self.job.run
        inner = Run(Options(workers=self.job.workers, backend=run.options.backend, progress=False))
        stored = run_plan(attempt(self.store.plan(runs, run), HeapFullError), inner, traced=False)
        if isinstance(stored, HeapFullError):
            raise HeapFullError(*stored.args)
        return list(stored)

    def finish(self, _: object) -> list[Share]:
        self.generations.collect_young()
        del self.store  # and with it the key pool
        return self.generations.finish()

    @contextmanager
    def room_for(self, share: Share) -> Iterator[None]:
        """Reducers take turns where their shares would not fit the heap together."""
        size = min(share.size, self.job.heap.limit)  # one that borrows has its turn alone
        with self._room_freed:
            self._room_freed.wait_for(lambda: self._room >= size)
            self._room -= size
        try:
            yield
        finally:
            with self._room_freed:
                self._room += size
                self._room_freed.notify_all()

    def _young_runs(self) -> list[PairRun]:
        runs, heap = self.generations.young_runs(), self.job.heap
        if _MOST_GROWTH * heap.bytes_in_use < heap.limit:
            self.job.young.clear()  # no second try will need them, so each can die once stored
        return runs


def _as_it_is(value: Any) -> Any:
    return value

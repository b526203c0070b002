""" "concurrent": all threads store into one shared table.

    thread 0  --.                               lock 0: rows 0, 1024, ...
                 >--  [ the | cat | ... ]       lock 1: rows 1, 1025, ...
    thread 1  --'

Finding a key takes no lock, but adding to its list takes the lock of its stripe. Threads
collide on frequent keys, and even when they do not, the lock and the row must travel from
one core's cache to another's. There is no Join.
"""

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.shared_table import SharedTable, Visitor
from mrskel.native import Array, Lanes, Struct, inline, kernel
from mrskel.native.atomics import claim, store_release
from mrskel.native.pairs import key_at
from mrskel.skeletons import Map, Phase, Skeleton
from mrskel.stores.staging import Chain, StagedStore, Stretch, ValueLists

_STRIPES = 1024
_LOCK_SPACING = 16  # a cache line for each lock
_FREE, _HELD = 0, 1


class Writer(Struct):
    """One thread's means to add values to the shared table."""

    visitor: Visitor
    lists: ValueLists
    locks: Array

    def __init__(self, store: ConcurrentStore) -> None:
        self.visitor, self.lists, self.locks = Visitor(store.table), store.lists, store.locks

    @inline
    def add(self, key: Lanes, chain: Chain) -> None:
        row, is_new = self.visitor.row_of(key, chain)
        if not is_new:
            lock = (row & (_STRIPES - 1)) * _LOCK_SPACING
            while not claim(self.locks, lock, _HELD):
                self.visitor.wait_while(self.locks, lock, _HELD)
            self.lists.extend(self.visitor.table.rows, row, chain)
            store_release(self.locks, lock, _FREE)

    @kernel
    def store(self, pairs: Array, first: int) -> None:
        for i in range(len(pairs)):
            self.add(key_at(self.lists.pairs, pairs, i), (first + i, first + i, 1))


class ConcurrentStore(StagedStore):
    buckets_meaning = "slots that the shared table starts with"
    keeps_order = False

    def storing(self) -> Skeleton:
        return Phase("store", Map(self.open_table, self.store_stretch, self.combiners))

    def open_table(self, runs: list[PairRun]) -> list[Stretch]:
        job, stretches = self.job, self.stretches(runs)
        self.table = SharedTable(self.lists.combiners, job.heap.allocate, job.buckets)
        self.locks = job.heap.allocate(_STRIPES * _LOCK_SPACING, np.uint32)
        self.locks.fill(_FREE)
        return stretches

    def store_stretch(self, stretch: Stretch) -> Writer:
        writer = self.new_writer()
        for pairs, first in stretch:
            with writer.visitor:
                writer.store(pairs, first)
        return writer

    def new_writer(self) -> Writer:
        return Writer(self)

    def combiners(self, writers: list[Writer]) -> list[Array]:
        for writer in writers:
            self.job.run.count("comparisons", writer.visitor.comparisons)
            self.job.run.count("lock_waits", writer.visitor.lock_waits)
            self.job.run.peak("longest_probe", writer.visitor.longest_probe)
        return [self.table.filled]

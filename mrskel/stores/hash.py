""" "hash": a private table for each worker, folded into as pairs are emitted.

    worker 0  --emit-->  [ table ] --.
                                      >--  partitioned, and merged in parallel
    worker 1  --emit-->  [ table ] --'

Nothing is shared while mapping, and memory grows with the distinct keys, not with the pairs.
Values that cannot be folded are grouped instead, a block of one chunk's pairs at a time.
"""

from mrskel.memory import PairRun
from mrskel.memory.lists import listed, tallied
from mrskel.native import Array, Lanes, Table, inline
from mrskel.native.bits import usually
from mrskel.native.hints import prefetch
from mrskel.native.pairs import has_key, value_in_place
from mrskel.skeletons import Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Sink, Store
from mrskel.stores.merging import merging
from mrskel.stores.slots import SlotTable

_BATCH = 128
_MOST_CACHED_SLOTS = 2**16


class HashStore(Store):
    buckets_meaning = "slots that each worker's table starts with"

    def sink(self) -> Sink:
        return FoldingSink(self.job) if self.job.layout.fold else ListingSink(self.job)

    def skeleton(self) -> Skeleton:
        return merging(self.job)


class FoldingSink(Sink):
    table: SlotTable
    chunks_done: int
    chunks_expected: int

    def open(self) -> None:
        self.buffer = self.job.new_rows(self.job.rows_for_a_block(_BATCH))
        self.table = SlotTable(self.job, self.job.buckets or self.first_slots(), self.outbox)
        self.chunks_expected = max(1, self.job.chunks // self.job.crew.size)

    def first_slots(self) -> int | None:
        return None

    put = Sink.fold_or_append

    @inline
    def held_for(self, key: Lanes) -> tuple[bool, Array]:
        """While the table fits the cache, fold on the spot if the key is in its first slot.
        Otherwise the pair waits in the buffer, and meanwhile its slot arrives from memory."""
        table = self.table
        slot = table.first_slot(key)
        if table.mask >= _MOST_CACHED_SLOTS:
            prefetch(table.slots, slot)
        elif usually(has_key(table.layout, table.slots, slot, key)):
            return True, value_in_place(table.layout, table.slots, slot)
        return False, self.stopping

    @inline
    def fold_buffer(self) -> None:
        self.table.fold(self.buffer[: self.used])
        self.table.grow_if_it_pays(self.pairs * self.chunks_expected // (self.chunks_done + 1))
        self.used = 0

    drain = fold_buffer

    def end_chunk(self) -> None:
        super().end_chunk()
        self.chunks_done = min(self.chunks_done + 1, self.chunks_expected - 1)

    def export(self) -> list[PairRun]:
        return [self.table.emptied()]


class ListingSink(BlockSink):
    def as_run(self, pairs: Array) -> PairRun:
        job, keys = self.job, min(len(pairs), 2**15)
        slots = min(job.buckets or 4 * keys, 16 * len(self.buffer))
        table = Table(self.layout.counting, job.heap.allocate, keys, slots)
        rows, numbers = tallied(self.layout, pairs, table, job.heap)
        return listed(self.layout, pairs, rows, numbers, job.heap, job.partitions())

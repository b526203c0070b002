""" "hash": a private table for each worker, folded into as pairs are emitted.

    worker 0  --emit-->  [ table ] --.
                                      >--  partitioned, and merged in parallel
    worker 1  --emit-->  [ table ] --'

Nothing is shared while mapping, and memory grows with the distinct keys, not with the pairs.
Values that cannot be folded are grouped instead, a block of one chunk's pairs at a time.
"""

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.runs import partition
from mrskel.native import Array, Lanes, Table, inline
from mrskel.native.bits import usually
from mrskel.native.pairs import fold_value, has_key, hash_key
from mrskel.skeletons import Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Sink, Store
from mrskel.stores.listing import listed, tallied
from mrskel.stores.merging import PARTITIONS, merging


class HashStore(Store):
    buckets_meaning = "slots that each worker's table starts with"

    def sink(self) -> Sink:
        return FoldingSink(self.job) if self.job.layout.fold else ListingSink(self.job)

    def skeleton(self) -> Skeleton:
        return merging(self.job)


class FoldingSink(Sink):
    table: Table

    def open(self) -> None:
        super().open()
        slots = self.job.run.options.buckets
        self.table = Table(self.layout, self.job.heap.allocate, keys=256, slots=slots)

    @inline
    def put(self, key: Lanes, value: Lanes) -> None:
        """Try the key's first slot. A new key, or one further along, waits in the buffer."""
        table = self.table
        row = table.index[hash_key(key) >> np.uint64(table.shift)]
        if usually(row != 0) and usually(has_key(self.layout, table.rows, row, key)):
            fold_value(self.layout, table.rows, row, value)
        else:
            self.append(key, value)

    @inline
    def drain(self) -> None:
        self.table.fold(self.buffer[: self.used], None)
        self.used = 0

    def export(self) -> list[PairRun]:
        return [partition(self.layout, self.table.filled, PARTITIONS, self.job.heap)]


class ListingSink(BlockSink):
    def as_run(self, pairs: Array) -> PairRun:
        job, keys = self.job, min(len(pairs), 2**15)
        table = Table(self.layout.counting, job.heap.allocate, keys, job.run.options.buckets)
        return listed(job, pairs, *tallied(job, pairs, table), PARTITIONS)

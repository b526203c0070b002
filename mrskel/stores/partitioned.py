""" "partitioned": for very many keys, sort pairs by a few bits of their hash, and fold later.

    worker 0  --emit-->  [ block ]  -->  | a | b | c | d |
    worker 1  --emit-->  [ block ]  -->  | a | b | c | d |
                                           '-> one small table for all the a's, and so on

One table of ten million keys would miss the cache at every pair. Here memory is only written
and read in order, and each partition's table fits the cache. With few keys it is all waste.
"""

from mrskel.memory import PairRun
from mrskel.memory.runs import PARTITIONS, partition
from mrskel.native import Array
from mrskel.skeletons import Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Sink, Store
from mrskel.stores.merging import merging

BLOCK_LANES = 2**18
MAX_PARTITIONS = 2**16


class PartitionedStore(Store):
    buckets_meaning = "partitions"

    def sink(self) -> Sink:
        return _PartitioningSink(self.job)

    def skeleton(self) -> Skeleton:
        return merging(self.job)


class _PartitioningSink(BlockSink):
    most_lanes = BLOCK_LANES

    def as_run(self, pairs: Array) -> PairRun:
        most = self.job.rows_for_a_block(MAX_PARTITIONS, width=1)  # each run notes their bounds
        partitions = min(self.job.buckets or PARTITIONS, most)
        self.job.run.peak("partitions", partitions)
        return partition(self.layout, pairs, partitions, self.job.heap)

""" "partitioned": for very many keys, sort pairs by a few bits of their hash, and fold later.

    worker 0  --emit-->  [ block ]  -->  | a | b | c | d |
    worker 1  --emit-->  [ block ]  -->  | a | b | c | d |
                                           '-> one small table for all the a's, and so on

One table of ten million keys would miss the cache at every pair. Here memory is only written
and read in order, and each partition's table fits the cache. With few keys it is all waste.
"""

from mrskel.memory import PairRun
from mrskel.memory.runs import partition
from mrskel.native import Array
from mrskel.skeletons import Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.merging import PARTITIONS, merge_share, merging, split_partitions

BLOCK_LANES = 2**18
MAX_PARTITIONS = 2**16
_MOST_UNFOLDED_BYTES = 2**30  # for all workers together


class PartitionedStore(Store):
    buckets_meaning = "partitions"

    def sink(self) -> Sink:
        return _PartitioningSink(self.job)

    def skeleton(self) -> Skeleton:
        return merging(self.job)


class Backlog:
    """One worker's partitioned blocks. When they pile up they are folded, which keeps memory
    in proportion to the keys and not to the pairs."""

    def __init__(self, job: Job, partitions: int) -> None:
        self.job, self.partitions = job, partitions
        self.runs: list[PairRun] = []
        self.bytes, self.most_bytes = 0, _MOST_UNFOLDED_BYTES // job.run.workers

    def add(self, pairs: Array) -> None:
        self._keep(pairs)
        if self.bytes > self.most_bytes:
            shares, self.runs, self.bytes = split_partitions(self.job, self.runs), [], 0
            for share in shares:
                self._keep(merge_share(self.job, share).rows)
            self.most_bytes = max(self.most_bytes, 3 * self.bytes)
            self.job.run.count("early_folds")

    def _keep(self, pairs: Array) -> None:
        self.runs.append(partition(self.job.layout, pairs, self.partitions, self.job.heap))
        self.bytes += pairs.nbytes


class _PartitioningSink(BlockSink):
    most_lanes = BLOCK_LANES

    def open(self) -> None:
        super().open()
        partitions = min(self.job.run.options.buckets or PARTITIONS, MAX_PARTITIONS)
        self.job.run.peak("partitions", partitions)
        self.backlog = Backlog(self.job, partitions)

    def flush(self) -> None:
        pairs, self.used = self.buffer[: self.used], 0
        if self.layout.fold:
            self.backlog.add(pairs)
        else:  # values must stay in input order, so these runs go with their chunk
            self.runs.append(partition(self.layout, pairs, self.backlog.partitions, self.job.heap))

    def export(self) -> list[PairRun]:
        return self.backlog.runs

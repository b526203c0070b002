"""What "auto" uses for folds: "hash" at first, and "partitioned" once the keys prove too many.

Each worker decides for itself. Both schemes export the same kind of run, so a worker that
changes over just exports its table early, and no pair is handled twice.
"""

from mrskel.memory.runs import PARTITIONS, partition
from mrskel.native import inline
from mrskel.stores.contract import Sink
from mrskel.stores.hash import FoldingSink, HashStore
from mrskel.stores.partitioned import BLOCK_LANES

_FIRST_REVIEW = 2**18 - 2**10  # keys, just before the table would outgrow the caches
_MOST_NEW_KEYS = 0.2  # as a share of recent pairs; with fewer, frequent keys keep the table quick


class AdaptiveStore(HashStore):
    def sink(self) -> Sink:
        return _AdaptiveSink(self.job) if self.job.layout.fold else super().sink()


class _AdaptiveSink(FoldingSink):
    next_review: int  # when the table has so many keys; zero once the sink is partitioning

    def open(self) -> None:
        super().open()
        self.next_review, self.reviewed = _FIRST_REVIEW, (0, 0)

    @inline
    def drain(self) -> None:
        if self.next_review:
            self.fold_buffer()
        if self.table.count >= self.next_review:
            self.review()

    def review(self) -> None:
        if not self.next_review:
            block = self.buffer[: self.used]
            self.hand_over(partition(self.layout, block, PARTITIONS, self.job.heap))
            self.used = 0
            return
        keys, pairs = self.table.count - self.reviewed[0], self.pairs - self.reviewed[1]
        self.next_review, self.reviewed = 2 * self.table.count, (self.table.count, self.pairs)
        if keys > _MOST_NEW_KEYS * pairs:
            self._start_partitioning()

    def _start_partitioning(self) -> None:
        self.hand_over(self.table.emptied())  # from now on, every key misses it
        rows = self.job.rows_for_a_block(BLOCK_LANES // self.layout.width)
        self.buffer, self.next_review = self.job.new_rows(rows), 0
        self.job.run.choices["store"] = "partitioned"

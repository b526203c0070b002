"""What "auto" uses: "hash" while keys repeat, and "partitioned" while they do not.

The run is its own sample. Each worker starts with a table, and looks at its growth each time the
keys double. Both schemes give the same kind of run, so a worker can change over, and back, with
no pair handled twice.
"""

import math

from mrskel.memory import PairRun
from mrskel.memory.lists import tallied
from mrskel.memory.runs import PARTITIONS, partition
from mrskel.native import Array, Table, inline
from mrskel.runtime import Plan, Run
from mrskel.runtime.caches import caches
from mrskel.stores.contract import Job, Sink
from mrskel.stores.hash import FoldingSink, HashStore, ListingSink
from mrskel.stores.key_forecast import Forecast
from mrskel.stores.merging import is_joined
from mrskel.stores.partitioned import BLOCK_LANES

_FIRST_REVIEW = 2**11 - 2**7  # keys; each review comes just before the table would grow
_FEW_RECORDS = 2**17  # for a worker; a table is then quick enough, whatever the keys
_FIRST_BYTES = 2**19
_MOST_FORESIGHT = 8  # a table grows to at most so many times its keys on a forecast's word

_GLANCE = 2**11  # pairs of a block, by which to tell that the keys have changed
_BLOCKS_BETWEEN_GLANCES = 6
_FEW_PAIRS = 2**7  # in a block; making a table for them would take longer than their join
_BYTES_FOR_A_CHUNK = 2**16
_ROOM_TO_SPARE = 8  # ungrouped pairs take more room, which a tight heap cannot give


class AdaptiveStore(HashStore):
    def sink(self) -> Sink:
        return _FoldingSink(self.job) if self.job.layout.fold else _ListingSink(self.job)

    def plan(self, runs: list[PairRun], run: Run) -> Plan[list[PairRun]]:
        """A short job has one table, and is spared even the building of a join."""
        return runs if is_joined(runs) else (yield from super().plan(runs, run))


class _FoldingSink(FoldingSink):
    next_review: int  # when the table has so many keys; zero while the sink is partitioning

    def open(self) -> None:
        super().open()
        is_short = 0 < self._records <= _FEW_RECORDS
        self.next_review = _FEW_RECORDS if is_short else _FIRST_REVIEW
        self.forecast = Forecast(self.pairs)

    def first_slots(self) -> int:
        """Growing by steps would take a short job longer than all its pairs do."""
        return int(min(max(self._records, 2**10), _FIRST_BYTES / (8 * (self.layout.width + 1))))

    @property
    def _records(self) -> float:
        return self.job.records / self.job.crew.size

    @inline
    def drain(self) -> None:
        if self.next_review:
            self.fold_buffer()
        if self.table.count >= self.next_review:
            self.review()

    def review(self) -> None:
        if self.next_review:
            self._review_table()
        else:
            self._partition_block()

    def _review_table(self) -> None:
        job, forecast = self.job, self.forecast
        forecast.note(self.pairs, self.table.count)
        self.next_review = 2 * self.table.count
        coming = self._pairs_to_come()
        if not forecast.is_sure_about(coming):
            return
        new = forecast.new_keys_in(coming)
        size = 2 * (forecast.keys + new) * 8 * self.table.layout.stride
        seen = (
            f"a worker met {forecast.keys:,} keys in {forecast.pairs:,} pairs, and expects "
            f"{new / coming:.0%} of its next {coming:,.0f} to bring a new one"
        )
        if new > coming * _most_new(size, job.crew.size):
            _settle_partitions(job, (self.pairs + coming) * job.crew.size)
            _choose(job, "partitioned", f"{seen}: too many for a table")
            self._start_partitioning()
        else:
            self.table.reserve(min(forecast.keys + new, _MOST_FORESIGHT * forecast.keys), coming)
            _choose(job, "hash", f"{seen}: few enough for a table", len(self.table.slots))

    def _pairs_to_come(self) -> float:
        """By the chunks that are done or, until one is, by the size of the input."""
        job = self.job
        by_chunks = self.pairs * job.chunks / job.crew.size / (self.chunks_done + 1)
        by_input = 0 if self.chunks_done else self._records
        return max(by_chunks, by_input, 2 * self.pairs) - self.pairs

    def _start_partitioning(self) -> None:
        self.hand_over(self.table.emptied())  # from now on, no key is found there
        rows = self.job.rows_for_a_block(BLOCK_LANES // self.layout.width)
        self.buffer, self.next_review = self.job.new_rows(rows), 0
        self.blocks = self.most_keys_at_a_glance = 0

    def _partition_block(self) -> None:
        block, self.used = self.buffer[: self.used], 0
        self.hand_over(partition(self.layout, block, self.job.partitions(), self.job.heap))
        self.blocks += 1
        if self.blocks % _BLOCKS_BETWEEN_GLANCES == 1 and len(block) >= _GLANCE:
            keys = _keys_among(self.job, block[-_GLANCE:])
            self.most_keys_at_a_glance = max(self.most_keys_at_a_glance, keys)
            if keys < 0.9 * self.most_keys_at_a_glance or keys < _GLANCE / 10:
                _choose(self.job, "hash", "the keys were many at first, but then began to repeat")
                del block
                self.open()


class _ListingSink(ListingSink):
    """Grouping a block's values pays only if it leaves far fewer rows for the join."""

    is_grouping, largest_block = True, 0

    def as_run(self, pairs: Array) -> PairRun:
        job = self.job
        is_part_of_chunk = len(pairs) == len(self.buffer)
        _settle_partitions(job, math.inf if is_part_of_chunk else len(pairs) * job.chunks)
        is_worth_grouping = self.is_grouping and (is_part_of_chunk or len(pairs) > _FEW_PAIRS)
        if not is_worth_grouping and not job.heap.record.collections:
            return partition(self.layout, pairs, job.partitions(), job.heap)
        run = super().as_run(pairs)
        self.largest_block = max(self.largest_block, len(pairs))
        if 2 * len(pairs) < self.largest_block:  # the short end of a chunk would mislead
            return run
        seen = f"a block of {len(pairs):,} pairs had {len(run.rows):,} keys"
        size = job.chunks * pairs.nbytes
        has_room = _ROOM_TO_SPARE * size < job.heap.young_limit
        if len(run.rows) > _most_new_for_lists(size) * len(pairs) and has_room:
            self.is_grouping = False
            _choose(job, "partitioned", f"{seen}: too many to group before the join")
        else:
            _choose(job, "hash", f"{seen}, and grouping them at once saves room")
        return run


def _most_new(table_bytes: float, tables: int) -> float:
    """The share of pairs that may bring a new key while a table still beats partitioning.

    A key costs a table several times what a pair costs a partition, and more as the table leaves
    each cache.
    """
    if table_bytes <= 4 * caches().level2:
        return 0.4
    return 0.18 if table_bytes * tables <= caches().level3 else 0.1


def _most_new_for_lists(bytes_of_all_pairs: int) -> float:
    """Grouping early looks each key up twice, but leaves less to write out to memory."""
    return 0.04 if bytes_of_all_pairs <= 2 * caches().level3 else 0.2


def _settle_partitions(job: Job, pairs: float) -> None:
    """Few are quicker to fill and join, but each must fit the cache, and each worker get some."""
    least = max(pairs / (caches().level2 / 16), 16 * job.crew.size)
    # A run's own objects lie outside the heap. In a tight one, its bounds must stand for them.
    is_tight = job.chunks * _BYTES_FOR_A_CHUNK > job.heap.young_limit
    job.partitions(PARTITIONS if is_tight else int(min(least, PARTITIONS)))


def _keys_among(job: Job, pairs: Array) -> int:
    table = Table(job.layout.counting, job.heap.allocate, len(pairs))
    return len(tallied(job.layout, pairs, table, job.heap)[0])


def _choose(job: Job, store: str, why: str, slots: int | None = None) -> None:
    job.run.choose("store", store, why)
    if store == "partitioned":
        job.run.choose(
            "buckets", str(job.partitions()), "each partition's table then fits the cache"
        )
    elif slots:
        job.run.choose("buckets", str(slots), "room for the keys that a worker expects")
    else:
        job.run.choose("buckets", "as needed", "a table grows with its keys")

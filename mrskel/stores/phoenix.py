""" "phoenix": each thread stores into its own array of sorted buckets, and a Join merges them.

                    bucket 0     bucket 1    bucket 2
    thread 0      [ a, cat ]   [ the ]     [         ]       a row: written by one thread
    thread 1      [ cat, on ]  [ the ]     [ mat     ]
                      |            |           |
    Join          a, cat, on     the         mat             a column: merged by one task

Few buckets are long, so searching and inserting are slow. Many buckets are mostly empty,
crowd the cache, and must all be visited by the Join.
"""

import numpy as np

from mrskel.native import Array, Lanes, Struct, inline, kernel
from mrskel.native.bits import move_rows
from mrskel.native.pairs import (
    compare_key,
    hash_key,
    key_at,
    set_key,
    set_value,
    share_of,
    value_at,
)
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores.contract import Job
from mrskel.stores.staging import StagedStore, Stretch, ValueLists

DEFAULT_BUCKETS = 256


class HashArray(Struct):
    """One row of the matrix. A bucket is a stretch of `combiners`, moved when it outgrows it."""

    lists: ValueLists
    buckets: Array  # start and length; its room is the length rounded up to a power of two
    combiners: Array
    used: int
    comparisons: int

    def __init__(self, job: Job, lists: ValueLists, buckets: int) -> None:
        self.job, self.lists = job, lists
        self.buckets = job.heap.allocate((buckets, 2), np.int32)
        self.buckets.fill(0)
        self.combiners = job.new_rows(64, lists.combiners.width)

    def reserve(self, more: int) -> None:
        filled = self.combiners[: self.used]
        self.combiners = self.job.new_rows(2 * (self.used + more), filled.shape[1])
        self.combiners[: self.used] = filled

    @kernel
    def store(self, pairs: Array, first: int) -> None:
        lists = self.lists
        for i in range(len(pairs)):
            key, chain = key_at(lists.pairs, pairs, i), (first + i, first + i, 1)
            bucket = share_of(hash_key(key), len(self.buckets))
            place, is_found = self._search(bucket, key)
            if is_found:
                lists.extend(self.combiners, self.buckets[bucket, 0] + place, chain)
            else:
                row = self._open_gap(bucket, place)
                set_key(lists.combiners, self.combiners, row, key)
                set_value(lists.combiners, self.combiners, row, chain)

    @inline
    def _search(self, bucket: int, key: Lanes) -> tuple[int, bool]:
        """Binary search: the key's place in its bucket, and whether it is there."""
        start, low, high = self.buckets[bucket, 0], 0, self.buckets[bucket, 1]
        while low < high:
            middle = (low + high) >> 1
            order = compare_key(self.lists.combiners, self.combiners, start + middle, key)
            self.comparisons += 1
            if order == 0:
                return middle, True
            low, high = (middle + 1, high) if order < 0 else (low, middle)
        return low, False

    @inline
    def _open_gap(self, bucket: int, place: int) -> int:
        start, length = self.buckets[bucket, 0], self.buckets[bucket, 1]
        if length & (length - 1) == 0:  # the bucket is full
            room = max(1, 2 * length)
            if self.used + room > len(self.combiners):
                self.reserve(room)
            move_rows(self.combiners, self.used, start, length)
            start, self.used = self.used, self.used + room
        move_rows(self.combiners, start + place + 1, start + place, length - place)
        self.buckets[bucket, 0], self.buckets[bucket, 1] = start, length + 1
        return int(start + place)


class PhoenixStore(StagedStore):
    buckets_meaning = "sorted buckets in each thread's array"

    def storing(self) -> Skeleton:
        return Pipe(
            Phase("store", Map(self.stretches, self.store_row, list)),
            Phase("join", Map(self.split_columns, self.join_columns, list)),
        )

    @property
    def buckets(self) -> int:
        return self.job.buckets or DEFAULT_BUCKETS

    def store_row(self, stretch: Stretch) -> HashArray:
        row, run = HashArray(self.job, self.lists, self.buckets), self.job.run
        for pairs, first in stretch:
            row.store(pairs, first)
        run.count("comparisons", row.comparisons)
        run.peak("longest_bucket", row.buckets[:, 1].max())
        return row

    def split_columns(self, matrix: list[HashArray]) -> list[list[tuple[Array, Array]]]:
        """For each task, the same stretch of buckets from every row, with that row's combiners."""
        tasks = min(self.buckets, 2 * self.job.workers) if matrix else 0
        bounds = [self.buckets * task // max(tasks, 1) for task in range(tasks + 1)]
        return [
            [(row.buckets[bounds[task] : bounds[task + 1]], row.combiners) for row in matrix]
            for task in range(tasks)
        ]

    def join_columns(self, columns: list[tuple[Array, Array]]) -> Array:
        """Merge neighbouring rows until one is left, which keeps each list in input order."""
        nothing = self.job.heap.allocate(columns[0][0].shape, np.int32), columns[0][1]
        nothing[0].fill(0)
        while True:
            rows = [*columns, nothing]
            columns = [self.merge_rows(*rows[i], *rows[i + 1]) for i in range(0, len(columns), 2)]
            if len(columns) == 1:
                return columns[0][1]

    def merge_rows(self, upper: Array, a: Array, lower: Array, b: Array) -> tuple[Array, Array]:
        job = self.job
        buckets = job.heap.allocate(upper.shape, np.int32)
        merged = job.new_rows(int(upper[:, 1].sum() + lower[:, 1].sum()), a.shape[1])
        count, comparisons = _merge_buckets(self.lists, upper, a, lower, b, buckets, merged)
        job.run.count("comparisons", comparisons)
        return buckets, merged[:count]


@kernel
def _merge_buckets(
    lists: ValueLists, upper: Array, a: Array, lower: Array, b: Array, buckets: Array, out: Array
) -> tuple[int, int]:
    """Merge two rows, column by column. Gives the count of combiners, and of comparisons."""
    layout, count, comparisons = lists.combiners, 0, 0
    for column in range(len(buckets)):
        i, j, start = upper[column, 0], lower[column, 0], count
        i_end, j_end = i + upper[column, 1], j + lower[column, 1]
        while i < i_end or j < j_end:
            order = -1 if j == j_end else 1
            if i < i_end and j < j_end:
                order = compare_key(layout, a, i, key_at(layout, b, j))
                comparisons += 1
            source, row = (a, i) if order <= 0 else (b, j)
            set_key(layout, out, count, key_at(layout, source, row))
            set_value(layout, out, count, value_at(layout, source, row))
            if order == 0:
                lists.extend(out, count, value_at(layout, b, j))
            i, j, count = i + (order <= 0), j + (order >= 0), count + 1
        buckets[column, 0], buckets[column, 1] = start, count - start
    return count, comparisons

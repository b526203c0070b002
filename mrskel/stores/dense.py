""" "dense": for `keys=range(n)`, an array for each worker in which the key is the index.

    worker 0  --emit(2, v)-->  [ . | . | v | . ] --.
                                                    >--  folded, a stretch of keys to a task
    worker 1  --emit(0, w)-->  [ w | . | . | . ] --'

There is no hashing and no probing, but memory grows with n, however few keys are used.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.lists import listed
from mrskel.memory.runs import PARTITIONS
from mrskel.native import Array, Lanes, Layout, inline, kernel
from mrskel.native.bits import usually
from mrskel.native.pairs import (
    fold_value,
    has_key,
    key_at,
    set_key,
    set_value,
    value_at,
    value_in_place,
)
from mrskel.skeletons import Map, Phase, Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.merging import merging

MAX_KEY_RANGE = 2**26
_EMPTY = -1  # in the key lane of a slot
_KEYS_FOR_A_TASK = 2**15
_MOST_COPIED_KEYS = 2**12


class DenseStore(Store):
    needs_key_range = True

    def sink(self) -> Sink:
        if not self.job.layout.fold:
            return _ListingSink(self.job)
        return _CountingSink(self.job) if self.job.is_counting else _FoldingSink(self.job)

    def skeleton(self) -> Skeleton:
        job = self.job
        if not job.layout.fold:
            return merging(job)
        return Phase("join", Map(partial(split_keys, job), partial(fold_stretch, job), list))


class _FoldingSink(Sink):
    slots: Array

    def open(self) -> None:
        super().open()
        self.slots = _empty_slots(self.job, self.job.key_range or 0)

    put = Sink.fold_or_append

    @inline
    def held_for(self, key: Lanes) -> tuple[bool, Array]:
        if usually(has_key(self.layout, self.slots, key[0], key)):
            return True, value_in_place(self.layout, self.slots, key[0])
        return False, self.stopping

    @inline
    def drain(self) -> None:
        _fold_pairs(self.layout, self.buffer[: self.used], 0, self.slots)
        self.used = 0

    def export(self) -> list[PairRun]:
        return [_filled(self.layout, self.slots)]


class _CountingSink(Sink):
    """A count of zero marks an unused key, so a slot needs no key lane and `emit` no test.

    Neighbouring pixels have the same colour, and an addition to a counter must wait for the
    last. So emits take turns among four copies of the counters.
    """

    counts: Array
    first: int  # where each copy starts, in the order of their turns
    second: int
    third: int
    fourth: int

    def open(self) -> None:
        self.buffer, self.keys = self.job.new_rows(0), self.job.key_range or 0
        self.copies = 4 if self.keys <= min(_MOST_COPIED_KEYS, self.job.sink_bytes / 32) else 1
        stride = self.keys + 8  # keeps the copies of a key in different sets of the cache
        self.counts = self.job.heap.allocate(self.copies * stride, np.int64)
        self.counts.fill(0)
        self.first, self.second, self.third, self.fourth = (
            turn % self.copies * stride for turn in range(4)
        )

    @inline
    def put(self, key: Lanes, value: Lanes) -> None:
        turn = self.first
        self.counts[np.uint64(turn + key[0])] += value[0]
        self.first, self.second, self.third, self.fourth = (
            self.second,
            self.third,
            self.fourth,
            turn,
        )

    def export(self) -> list[PairRun]:
        copies = self.counts.reshape(self.copies, -1)
        for other in copies[1:]:
            copies[0] += other
        rows = self.job.new_rows(int(np.count_nonzero(copies[0])))
        _nonzero_counts(copies[0], rows)
        return [PairRun(rows)]


@kernel
def _nonzero_counts(counts: Array, rows_out: Array) -> None:
    row = 0
    for key in range(len(counts)):
        if counts[key]:
            rows_out[row, 0], rows_out[row, 1], row = key, counts[key], row + 1


class _ListingSink(BlockSink):
    def open(self) -> None:
        super().open()
        self.row_of_key = self.job.heap.allocate(self.job.key_range or 0, np.uint32)
        self.row_of_key.fill(0)

    def as_run(self, pairs: Array) -> PairRun:
        job = self.job
        rows = job.new_rows(min(len(pairs), len(self.row_of_key)), width=2)
        numbers = job.heap.allocate(len(pairs), np.uint32)
        rows = rows[: _tally(pairs, self.row_of_key, rows, numbers)]
        return listed(self.layout, pairs, rows, numbers, job.heap, PARTITIONS)


@kernel
def _tally(pairs: Array, row_of_key: Array, rows_out: Array, numbers_out: Array) -> int:
    """As `lists.tallied`, with an array for a table. It leaves the array clear again."""
    count = 0
    for i in range(len(pairs)):
        key = pairs[i, 0]
        if not row_of_key[key]:
            rows_out[count, 0], rows_out[count, 1], count = key, 0, count + 1
            row_of_key[key] = count
        rows_out[row_of_key[key] - 1, 1] += 1
        numbers_out[i] = row_of_key[key]
    for row in range(count):
        row_of_key[rows_out[row, 0]] = 0
    return count


def split_keys(job: Job, runs: list[PairRun]) -> list[tuple[range, list[Array]]]:
    """Stretches of keys, each with its rows from every run."""
    keys = job.key_range or 0
    bounds = [*range(0, keys, _KEYS_FOR_A_TASK), keys]
    pieces = [np.split(run.rows, np.searchsorted(run.rows[:, 0], bounds[1:-1])) for run in runs]
    return [(range(*ends), [each[i] for each in pieces]) for i, ends in enumerate(pairwise(bounds))]


def fold_stretch(job: Job, stretch: tuple[range, list[Array]]) -> PairRun:
    keys, pieces = stretch
    slots = _empty_slots(job, len(keys))
    with job.folding():
        for rows in pieces:
            _fold_pairs(job.layout, rows, keys.start, slots)
    return _filled(job.layout, slots)


def _empty_slots(job: Job, count: int) -> Array:
    slots = job.new_rows(count)
    slots[:, 0] = _EMPTY
    return slots


def _filled(layout: Layout, slots: Array) -> PairRun:
    """The used slots, slid to the front of their own array."""
    return PairRun(slots[: _slide_used(layout, slots)])


@kernel
def _slide_used(layout: Layout, slots: Array) -> int:
    count = 0
    for slot in range(len(slots)):
        if slots[slot, 0] != _EMPTY:
            set_key(layout, slots, count, key_at(layout, slots, slot))
            set_value(layout, slots, count, value_at(layout, slots, slot))
            count += 1
    return count


@kernel
def _fold_pairs(layout: Layout, pairs: Array, first_key: int, slots: Array) -> None:
    for i in range(len(pairs)):
        key, value = key_at(layout, pairs, i), value_at(layout, pairs, i)
        slot = key[0] - first_key
        if has_key(layout, slots, slot, key):
            fold_value(layout, slots, slot, value)
        else:
            set_key(layout, slots, slot, key)
            set_value(layout, slots, slot, value)

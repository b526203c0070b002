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
from mrskel.native import Array, Lanes, Layout, inline, kernel
from mrskel.native.bits import usually
from mrskel.native.pairs import fold_value, has_key, key_at, set_key, set_value, value_at
from mrskel.skeletons import Map, Phase, Skeleton
from mrskel.stores.buffering import BlockSink
from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.listing import listed
from mrskel.stores.merging import PARTITIONS, merging

MAX_KEYS = 2**26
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

    @inline
    def put(self, key: Lanes, value: Lanes) -> None:
        if usually(has_key(self.layout, self.slots, key[0], key)):
            fold_value(self.layout, self.slots, key[0], value)
        else:
            self.append(key, value)

    @inline
    def drain(self) -> None:
        _fold_pairs(self.layout, self.buffer[: self.used], 0, self.slots)
        self.used = 0

    def export(self) -> list[PairRun]:
        return [_filled(self.job, self.slots)]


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
        self.copies = 4 if self.keys <= _MOST_COPIED_KEYS else 1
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
        counts = self.counts.reshape(self.copies, -1).sum(axis=0)
        keys = np.flatnonzero(counts)
        rows = self.job.new_rows(len(keys))
        rows[:, 0], rows[:, 1] = keys, counts[keys]
        return [PairRun(rows)]


class _ListingSink(BlockSink):
    def as_run(self, pairs: Array) -> PairRun:
        counts = np.bincount(pairs[:, 0])
        keys = np.flatnonzero(counts)
        numbers = np.cumsum(counts > 0, dtype=np.uint32)[pairs[:, 0]]
        return listed(self.job, pairs, np.column_stack([keys, counts[keys]]), numbers, PARTITIONS)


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
    return _filled(job, slots)


def _empty_slots(job: Job, count: int) -> Array:
    slots = job.new_rows(count)
    slots[:, 0] = _EMPTY
    return slots


def _filled(job: Job, slots: Array) -> PairRun:
    used = np.flatnonzero(slots[:, 0] != _EMPTY)
    return PairRun(np.take(slots, used, axis=0, out=job.new_rows(len(used)), mode="clip"))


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

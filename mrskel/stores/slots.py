"""The quickest table for folding: a key's hash leads straight to its key and value.

    slots   [ 0: for the zero key | . | the, 2 | . | . | cat, 1 | mat, 1 | . ]
                                                          '--- taken, so try its neighbours

A look-up touches one cache line, where `Table` touches two, but empty slots take a row each.
A slot is empty if its key lanes are zero. So the key that really is zero gets slot 0, which
until then holds a decoy: a key that belongs elsewhere.
"""

from typing import Any

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.batches import Outbox
from mrskel.memory.runs import FoldedRun, partition
from mrskel.native import Array, Lanes, Layout, Struct, inline, kernel
from mrskel.native.bits import usually
from mrskel.native.pairs import (
    fold_value,
    has_key,
    hash_key,
    is_zero,
    key_at,
    set_key,
    set_value,
    swap_rows,
    value_at,
)
from mrskel.stores.contract import Job

# A key outside its first slot costs a wrong guess of the branch predictor, so a table is kept
# as empty as the caches allow. It grows through these sizes in bytes, each with so many slots
# for a key. After the last it doubles whenever it is half full.
_SIZES = {2**15: 32, 2**17: 32, 2**19: 16, 2**20: 6, 2**22: 8, 2**23: 4, 2**24: 2}
_PAIRS_TO_PAY_FOR_A_SLOT = 8
_NO_SLOTS = np.empty((0, 0), np.int64)


class SlotTable(Struct):
    pairs: Layout
    layout: Layout  # the same, with narrow rows padded so that none straddles two cache lines
    slots: Array
    mask: int
    count: int
    roomy_count: int  # with more keys than this, a larger table would be quicker

    def __init__(self, job: Job, slots: int | None, outbox: Outbox) -> None:
        """When the heap lets it grow no further, the table empties itself into `outbox`."""
        self.job, self.pairs, self.outbox = job, job.layout, outbox
        is_padded = job.layout.width == 3 and not job.layout.is_array
        self.layout = job.layout.padded if is_padded else job.layout
        self.most_slots = _power_of_two_within(
            min(job.sink_bytes, 2**50) / (8 * self.layout.stride)
        )
        self._resize(slots or self._next_size(after=0))

    @inline
    def first_slot(self, key: Lanes) -> Any:
        return hash_key(key) & np.uint64(self.mask)

    @kernel
    def fold(self, pairs: Array) -> None:
        """Fold each pair into its key's slot."""
        layout, slots, mask = self.layout, self.slots, np.uint64(self.mask)
        for i in range(len(pairs)):
            key, value = key_at(self.pairs, pairs, i), value_at(self.pairs, pairs, i)
            first = hash_key(key) & mask
            if usually(has_key(layout, slots, first, key)):
                fold_value(layout, slots, first, value)
            else:
                self._search_and_fold(first, key, value)
                slots, mask = self.slots, np.uint64(self.mask)

    @inline
    def _search_and_fold(self, first: Any, key: Lanes, value: Lanes) -> None:
        layout, slots, slot, tries = self.layout, self.slots, first, np.uint64(0)
        while not is_zero(key) and (
            slot == 0
            or not (has_key(layout, slots, slot, key) or is_zero(key_at(layout, slots, slot)))
        ):
            tries += np.uint64(1)
            slot = first ^ tries  # the first tries share a cache line
        if has_key(layout, slots, slot, key):
            fold_value(layout, slots, slot, value)
            if tries == 1 and first > 1:  # a frequent key soon wins its first slot this way
                swap_rows(layout, slots, slot, first)
            return
        set_key(layout, slots, slot, key)
        set_value(layout, slots, slot, value)
        self.count += 1
        if 2 * self.count > len(slots):
            self.grow()

    @inline
    def grow_if_it_pays(self, expected_pairs: int) -> None:
        """Clearing and scanning a large table would cost a short job more than it saves."""
        will_pay = expected_pairs > _PAIRS_TO_PAY_FOR_A_SLOT * len(self.slots)
        if will_pay and self.count > self.roomy_count:
            self.grow()

    def reserve(self, keys: float, pairs: float) -> None:
        """Grow in one step to the size that so many keys and pairs would bring it to."""
        size = len(self.slots)
        while size < self.most_slots and (
            size < 2 * keys
            or (keys > self._roomy_count(size) and pairs > _PAIRS_TO_PAY_FOR_A_SLOT * size)
        ):
            size = self._next_size(after=size)
        if size > len(self.slots):
            self._move_to(size)

    def emptied(self) -> PairRun:
        """Take out all pairs, as a partitioned run."""
        pairs, job = self._filled(), self.job
        self.slots, self.count = _NO_SLOTS, 0
        if not job.has_mapped:
            self._resize(0)
        if job.partitions() == 1:
            return FoldedRun(pairs, row_bounds=np.array([0, len(pairs)]))
        run = partition(self.pairs, pairs, job.partitions(), job.heap)
        return FoldedRun(run.rows, row_bounds=run.row_bounds)

    def grow(self) -> None:
        slots = len(self.slots)
        if slots == self.most_slots:
            self.outbox.add(self.emptied())
            self._resize(slots)
        else:
            self._move_to(self._next_size(after=slots))

    def _move_to(self, slots: int) -> None:
        pairs = self._filled()
        self._resize(slots)
        self.fold(pairs)

    def _filled(self) -> Array:
        pairs = self.job.new_rows(self.count + 1)
        self._copy_out(pairs)
        return pairs[:-1]

    def _next_size(self, after: int) -> int:
        sizes = (_power_of_two_within(size / (8 * self.layout.stride)) for size in _SIZES)
        return next((size for size in sizes if size > after), 2 * after)

    def _resize(self, least: int) -> None:
        self.slots = _NO_SLOTS  # the old ones are freed first
        slots = min(1 << max(2, (least - 1).bit_length()), self.most_slots)
        self.slots = self.job.new_rows(slots, self.layout.stride)
        self.slots.view(np.uint8).fill(0)
        self.mask, self.count = slots - 1, 0
        self.roomy_count = self._roomy_count(slots)
        self._place_decoy()

    def _roomy_count(self, slots: int) -> int:
        taken = 8 * slots * self.layout.stride
        spareness = next((n for size, n in _SIZES.items() if taken <= size), 2)
        return slots // (spareness if slots < self.most_slots else 1)

    @kernel
    def _place_decoy(self) -> None:
        while self.first_slot(key_at(self.layout, self.slots, 0)) == 0:
            self.slots[0, 0] += 1

    @kernel
    def _copy_out(self, out: Array) -> None:
        """Every slot is copied, and an empty one is overwritten by the next: there is no branch."""
        layout, slots, count = self.layout, self.slots, 0
        for slot in range(len(slots)):
            set_key(self.pairs, out, count, key_at(layout, slots, slot))
            set_value(self.pairs, out, count, value_at(layout, slots, slot))
            count += is_zero(key_at(layout, slots, slot)) == (slot == 0)


def _power_of_two_within(most: float) -> int:
    return 1 << max(2, int(most).bit_length() - 1)

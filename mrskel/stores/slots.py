"""The quickest table for folding: a key's hash leads straight to its key and value.

    slots   [ 0: for the zero key | . | the, 2 | . | . | cat, 1 | mat, 1 | . ]
                                                          '--- taken, so try its neighbours

A look-up touches one cache line, where `Table` touches two, but empty slots take a row each.
A slot is empty if its key lanes are zero. So the key that really is zero gets slot 0, which
until then holds a decoy: a key that belongs elsewhere.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.batches import Outbox
from mrskel.memory.runs import PARTITIONS, partition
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
    value_at,
)
from mrskel.stores.contract import Job

# A key outside its first slot costs a wrong guess of the branch predictor, so a table is kept
# as empty as the caches allow: (while it has fewer slots than this, so many for each key).
_SPARENESS = ((2**15, 32), (2**19, 8), (2**63, 2))
_WIDE = 4  # lanes; a wider row counts as several slots
_PAIRS_TO_PAY_FOR_A_SLOT = 4
_FIRST_SLOTS = 2**11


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
        self.layout = replace(job.layout, padding=int(is_padded))
        most = int(min(job.sink_bytes / (8 * self.layout.stride), 2**40))
        self.most_slots = 1 << max(2, most.bit_length() - 1)
        self._resize(slots or _FIRST_SLOTS // max(1, self.layout.stride // _WIDE))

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
            # The first two tries share a cache line, and choosing between them needs no branch.
            # Not so for slots 0 and 1, where the decoy or an empty slot could pass for a match.
            slot = first ^ np.uint64((first > 1) & (not has_key(layout, slots, first, key)))
            if not usually(has_key(layout, slots, slot, key)):
                slot, tries = first, np.uint64(0)
                while not is_zero(key) and (
                    slot == 0
                    or not (
                        has_key(layout, slots, slot, key) or is_zero(key_at(layout, slots, slot))
                    )
                ):
                    tries += np.uint64(1)
                    slot = first ^ tries
            if usually(has_key(layout, slots, slot, key)):
                fold_value(layout, slots, slot, value)
                continue
            set_key(layout, slots, slot, key)
            set_value(layout, slots, slot, value)
            self.count += 1
            if 2 * self.count > len(slots):
                self.grow()
                slots, mask = self.slots, np.uint64(self.mask)

    @inline
    def grow_if_it_pays(self, pairs_so_far: int) -> None:
        """Clearing and scanning a large table would cost a short job more than it saves."""
        has_paid = pairs_so_far > _PAIRS_TO_PAY_FOR_A_SLOT * len(self.slots)
        if has_paid and self.count > self.roomy_count:
            self.grow()

    def emptied(self) -> PairRun:
        """Take out all pairs, as a partitioned run."""
        pairs = self._filled()
        self._resize(0)
        return partition(self.pairs, pairs, PARTITIONS, self.job.heap)

    def grow(self) -> None:
        """Small tables grow fourfold, since each step must move every key."""
        slots = len(self.slots)
        if slots == self.most_slots:
            self.outbox.add(self.emptied())
            self._resize(slots)
            return
        pairs, is_small = self._filled(), self._spareness(2 * slots) > _SPARENESS[-1][1]
        self._resize(slots * (4 if is_small else 2))
        self.fold(pairs)

    def _filled(self) -> Array:
        pairs = self.job.new_rows(self.count + 1)
        self._copy_out(pairs)
        return pairs[:-1]

    def _spareness(self, slots: int) -> int:
        weight = slots * max(1, self.layout.stride // _WIDE)
        return next(spareness for most, spareness in _SPARENESS if weight < most)

    def _resize(self, least: int) -> None:
        self.slots = self.job.new_rows(0)  # the old ones are freed first
        slots = min(1 << max(2, (least - 1).bit_length()), self.most_slots)
        self.slots = self.job.new_rows(slots, self.layout.stride)
        self.slots.view(np.uint8).fill(0)
        self.mask, self.count = slots - 1, 0
        self.roomy_count = slots // (self._spareness(slots) if slots < self.most_slots else 1)
        self._place_decoy()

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

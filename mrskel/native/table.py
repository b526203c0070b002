"""A growing hash table from keys to rows, laid out like Python's own dict.

    index   [ . . 2 . . . . 1 . . . 3 . . . . ]     sparse: a key's hash picks its slot,
                  |         |       |               and a taken slot sends it to the next
    rows    [ unused | key, value | key, value | key, value | free ... ]      dense

Slots are four bytes, so the index can afford to be mostly empty, and nearly every key is in
the first slot tried. Frequent keys arrive early, so their rows share a few cache lines.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mrskel.native.bits import usually
from mrskel.native.compiler import inline, kernel
from mrskel.native.hints import prefetch
from mrskel.native.pairs import (
    Layout,
    fold_value,
    has_key,
    hash_key,
    key_at,
    set_key,
    set_value,
    value_at,
)
from mrskel.native.structs import Array, Struct

type Allocate = Callable[..., Array]  # called as `np.empty` is
type Lanes = Any  # a key or a value in compiled code

MAX_KEYS = 2**31
_LOOK_AHEAD = 16  # keys whose slots are fetched from memory while earlier ones are handled


class Table(Struct):
    """Rows are numbered from 1, in the order that their keys were first seen."""

    layout: Layout
    index: Array
    rows: Array
    count: int
    least_growth = 0

    def __init__(
        self, layout: Layout, allocate: Allocate, keys: int = 0, slots: int | None = None
    ) -> None:
        self.layout, self.allocate = layout, allocate
        self.rows = allocate((max(keys, 4) + 1, layout.width), np.int64)
        self._new_index(slots or slots_for(keys))

    @property
    def filled(self) -> Array:
        """The rows in use."""
        return self.rows[1 : self.count + 1]

    def grow(self) -> None:
        """Make room for one more key."""
        if self.count >= MAX_KEYS:
            raise MemoryError(f"A table holds at most {MAX_KEYS:,} keys")
        if self.count + 1 == len(self.rows):
            filled, keys = (
                self.filled,
                max(self.count * (4 if self.count < 2**20 else 2), self.least_growth),
            )
            rows = self.allocate((keys + 1, self.layout.width), np.int64)
            rows[1 : self.count + 1] = filled
            self.rows = rows  # only now, since a collection may be reading the key pool's
        if len(self.index) < slots_for(len(self.rows) - 1):
            self._new_index(slots_for(len(self.rows) - 1))
            self._index_rows()

    def _new_index(self, slots: int) -> None:
        bits = max(2, (slots - 1).bit_length())
        self.index = self.allocate(1 << bits, np.uint32)
        self.index.view(np.uint8).fill(0)

    @inline
    def slot_of(self, key: Lanes) -> Any:
        """The slot that has `key`, or else the empty one where it belongs."""
        layout, index, rows = self.layout, self.index, self.rows
        mask = np.uint64(len(index) - 1)
        slot = hash_key(key) & mask
        while index[slot] and not has_key(layout, rows, index[slot], key):
            slot = (slot + np.uint64(1)) & mask
        return slot

    @inline
    def row_of(self, key: Lanes) -> tuple[int, bool]:
        """The row of `key`, and whether it is new. A new row's value is still to be set."""
        slot = self.slot_of(key)
        if self.index[slot]:
            return self.index[slot], False
        if self.count + 1 == len(self.rows) or 2 * self.count >= len(self.index):
            self.grow()
            slot = self.slot_of(key)
        self.count += 1
        set_key(self.layout, self.rows, self.count, key)
        self.index[slot] = self.count
        return self.index[slot], True

    @kernel
    def fold(self, pairs: Array, rows_out: Array | None) -> None:
        """Fold each pair into the row of its key. Note that row, if there is `rows_out`."""
        layout = self.layout
        for i in range(len(pairs)):
            coming = key_at(layout, pairs, min(i + _LOOK_AHEAD, len(pairs) - 1))
            prefetch(self.index, hash_key(coming) & np.uint64(len(self.index) - 1))
            row, is_new = self.row_of(key_at(layout, pairs, i))
            if is_new:
                set_value(layout, self.rows, row, value_at(layout, pairs, i))
            else:
                fold_value(layout, self.rows, row, value_at(layout, pairs, i))
            if rows_out is not None:
                rows_out[i] = row

    @kernel
    def tally(self, layout: Layout, pairs: Array, rows_out: Array) -> None:
        """Count the pairs of each key in the last lane of its row, and note each pair's row."""
        counting, index, rows = self.layout, self.index, self.rows
        for i in range(len(pairs)):
            key = key_at(layout, pairs, i)
            row = index[hash_key(key) & np.uint64(len(index) - 1)]
            if not usually(row != 0 and has_key(counting, rows, row, key)):
                row, is_new = self.row_of(key)
                index, rows = self.index, self.rows  # they may have grown
                if is_new:
                    set_value(counting, rows, row, (0,))
            set_value(counting, rows, row, (value_at(counting, rows, row)[0] + 1,))
            rows_out[i] = row

    @kernel
    def _index_rows(self) -> None:
        for row in range(1, self.count + 1):
            self.index[self.slot_of(key_at(self.layout, self.rows, row))] = row


def slots_for(keys: int) -> int:
    """An index as empty as the caches allow: a key in its second slot costs a wrong guess."""
    return max(min(8 * keys, 2**16), min(4 * keys, 2**20), 2 * keys + 2)

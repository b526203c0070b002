"""Runs: pairs in plain arrays, with no address in them, as every store exports them.

    pairs       rows   [the 1] [cat 1] [the 1]        as emitted
    folded      rows   [the 2] [cat 1]                one value for each key
    listed      rows   [the 2] [cat 1]                a count for each key,
                values [1] [1] [1]                    and all their values, key after key

A run may also be partitioned: ordered by a share of the key's hash, so that one task can take
the same share from many runs. Runs are kept in chunk order, and so values are in input order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.memory.heap import Heap
from mrskel.native import Array, Lanes, Layout, inline, kernel
from mrskel.native.bits import copy_memory
from mrskel.native.hints import prefetch
from mrskel.native.pairs import hash_key, key_at, set_key, set_value, share_of, value_at
from mrskel.native.structs import address_of

PARTITIONS = 256
ROWS_AHEAD = 8  # by itself, the processor looks ahead in only a dozen or so streams of writes


@dataclass(frozen=True)
class PairRun:
    rows: Array
    values: Array | None = None
    row_bounds: Array | None = None  # where each partition starts, and the last one ends
    value_bounds: Array | None = None

    @property
    def size(self) -> int:
        return sum(lanes.nbytes for lanes in vars(self).values() if lanes is not None)

    def __post_init__(self) -> None:
        for name, lanes in vars(self).items():
            if lanes is not None:  # kernels check nothing, and a user's scheme may give views
                lanes = np.asarray(lanes)
                if lanes.size and lanes.dtype.kind not in "iu":
                    raise TypeError(f"A run's {name} must be int64 lanes, even for floats")
                vars(self)[name] = np.ascontiguousarray(lanes, np.int64)


class FoldedRun(PairRun):
    """One with no key twice. Alone, it needs no join."""


def partition(
    layout: Layout,
    rows: Array,
    count: int,
    heap: Heap,
    places_out: Array | None = None,
    level: int = 0,
) -> PairRun:
    """A copy of `rows` in `count` partitions. Within each, rows keep their order."""
    bounds, ordered = heap.allocate(count + 1, np.int64), heap.allocate(rows.shape, np.int64)
    _scatter(layout, rows, heap.allocate(len(rows), np.uint32), bounds, ordered, places_out, level)
    return PairRun(ordered, row_bounds=bounds)


@inline
def partition_of(key: Lanes, count: int, level: int) -> int:
    """Each `level` looks at the next eight bits of the hash."""
    return int(np.int64(share_of(hash_key(key) << np.uint64(8 * level), count)))


@kernel
def _scatter(
    layout: Layout,
    rows: Array,
    shares: Array,
    bounds: Array,
    out: Array,
    places_out: Array | None,
    level: int,
) -> None:
    count, cursors = len(bounds) - 1, bounds[1:]
    for each in range(count + 1):
        bounds[each] = 0
    for i in range(len(rows)):
        share = partition_of(key_at(layout, rows, i), count, level)
        shares[i] = share
        cursors[share] += 1
    total = 0
    for each in range(count):
        cursors[each], total = total, total + cursors[each]
    # Each cursor starts where its partition does, and so ends as the next one's bound.
    for i in range(len(rows)):
        place = cursors[shares[i]]
        cursors[shares[i]] = place + 1
        prefetch(out, place + ROWS_AHEAD)
        set_key(layout, out, place, key_at(layout, rows, i))
        set_value(layout, out, place, value_at(layout, rows, i))
        if places_out is not None:
            places_out[i] = place


class Partitions:
    """Takes the same partitions from many arrays at once. Python would be slow at thousands."""

    def __init__(self, arrays: Sequence[Array], bounds: Sequence[Any], heap: Heap) -> None:
        self.arrays, self.heap = arrays, heap
        self._addresses = np.array([address_of(each) for each in arrays])
        self._bounds = heap.allocate((len(bounds), np.size(bounds[0])), np.int64)
        np.concatenate(bounds, out=self._bounds.reshape(-1))
        self.totals = self._bounds.sum(axis=0)  # the rows before each partition, in all arrays

    def take(self, first: int, last: int) -> Array:
        """The rows of partitions `first` to `last` (exclusive), one array after another."""
        shape = int(self.totals[last] - self.totals[first]), self.arrays[0].shape[1]
        taken = self.heap.allocate(shape, np.int64)
        _gather(self._addresses, self._bounds, first, last, taken)
        return taken


@kernel
def _gather(addresses: Array, bounds: Array, first: int, last: int, out: Array) -> None:
    row_bytes, at = 8 * out.shape[1], 0
    for i in range(len(addresses)):
        size = (bounds[i, last] - bounds[i, first]) * row_bytes
        copy_memory(out, at, addresses[i] + bounds[i, first] * row_bytes, size)
        at += size

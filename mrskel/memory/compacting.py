"""The "compacting" collector: sort the old space where it is, and slide the survivors down.

    before   [the 2][cat 1][the 1]   a b | c | d
    sort     [cat 1][the 2][the 1]   c | a b | d
    slide    [cat 1][the 3]          c | a b d

It needs one bit for each value, so nearly all the old space can be used. But sorting, and
moving values round cycles, costs over ten times as much for each byte as copying does.
"""

import numpy as np

from mrskel.memory.heap import Heap
from mrskel.memory.runs import PARTITIONS, PairRun, partition_of
from mrskel.native import Array, Layout, inline, kernel
from mrskel.native.pairs import (
    compare_key,
    fold_value,
    has_key,
    key_at,
    set_key,
    set_value,
    value_at,
)

_LOW = 2**32 - 1  # while rows move, the count lane also holds where the row's values start


def reserve(layout: Layout, rows: int, values: int) -> int:
    """The free bytes that collecting so many rows and values may take."""
    return values // 8 + 1


def collect(layout: Layout, run: PairRun, heap: Heap, level: int) -> PairRun:
    """A listed run in which keys may repeat, as a partitioned one in the same memory."""
    assert run.values is not None
    rows, values, keys = run.rows, run.values, layout.counting
    if layout.fold:  # first, so that less is left to move
        kept = _slide_and_fold(keys, rows, layout.values_alone, values)
        rows, values = rows[:kept], values[:kept]
    _sort(keys, rows, level, np.zeros(PARTITIONS + 1, np.int64), np.zeros(PARTITIONS + 1, np.int64))
    is_placed = heap.allocate(len(values) // 8 + 1, np.uint8)
    is_placed.fill(0)
    _follow_rows(rows, values, is_placed)
    if layout.fold:
        kept = _slide_and_fold(keys, rows, layout.values_alone, values)
        rows, values = rows[:kept], values[:kept]
    else:
        rows = rows[: _slide(keys, rows)]
    row_bounds, value_bounds = np.zeros((2, PARTITIONS + 1), np.int64)
    _measure(keys, rows, level, row_bounds, value_bounds)
    return PairRun(rows, values, row_bounds, value_bounds)


@kernel
def _measure(keys: Layout, rows: Array, level: int, row_bounds: Array, value_bounds: Array) -> None:
    """Where each partition starts, or will once the rows are sorted."""
    for i in range(len(rows)):
        share = partition_of(key_at(keys, rows, i), PARTITIONS, level)
        row_bounds[share + 1] += 1
        value_bounds[share + 1] += rows[i, -1]
    for share in range(PARTITIONS):
        row_bounds[share + 1] += row_bounds[share]
        value_bounds[share + 1] += value_bounds[share]


@kernel
def _sort(keys: Layout, rows: Array, level: int, bounds: Array, cursors: Array) -> None:
    """Swap each row into its partition, then sort each partition, which fits the cache."""
    _measure(keys, rows, level, bounds, cursors)
    start = 0
    for i in range(len(rows)):
        rows[i, -1], start = start << 32 | rows[i, -1], start + rows[i, -1]
    for share in range(PARTITIONS):
        cursors[share] = bounds[share]
    for share in range(PARTITIONS):
        while cursors[share] < bounds[share + 1]:
            home = partition_of(key_at(keys, rows, cursors[share]), PARTITIONS, level)
            _swap(rows, cursors[share], cursors[home])
            cursors[home] += 1
        _heapsort(keys, rows[bounds[share] : bounds[share + 1]])


@inline
def _heapsort(keys: Layout, rows: Array) -> None:
    """By key, and equal keys by where their values start, which is input order."""
    unheaped, size = len(rows) // 2, len(rows)
    while size > 1:
        if unheaped:
            unheaped -= 1
        else:
            size -= 1
            _swap(rows, 0, size)
        parent = unheaped
        while 2 * parent + 1 < size:
            child = 2 * parent + 1
            child += child + 1 < size and _precedes(keys, rows, child, child + 1)
            if not _precedes(keys, rows, parent, child):
                break
            _swap(rows, parent, child)
            parent = child


@inline
def _precedes(keys: Layout, rows: Array, i: int, j: int) -> bool:
    order = compare_key(keys, rows, i, key_at(keys, rows, j))
    return bool(order < 0 or (order == 0 and rows[i, -1] < rows[j, -1]))


@inline
def _swap(rows: Array, i: int, j: int) -> None:
    for lane in range(rows.shape[1]):
        rows[i, lane], rows[j, lane] = rows[j, lane], rows[i, lane]


@kernel
def _follow_rows(rows: Array, values: Array, is_placed: Array) -> None:
    """Put the values in the order of their rows, one cycle of the permutation at a time."""
    end = 0
    for i in range(len(rows)):  # each row notes where its values end now, and where they will
        count = rows[i, -1] & _LOW
        end += count
        rows[i, -1] = (rows[i, -1] >> 32) + count << 32 | end
    for first in range(len(values)):
        place = first
        while not is_placed[place >> 3] >> (place & 7) & 1:
            is_placed[place >> 3] |= 1 << (place & 7)
            source = _source_of(rows, place)
            if source != first:
                _swap(values, place, source)
            place = source
    for i in range(len(rows) - 1, -1, -1):
        rows[i, -1] = (rows[i, -1] & _LOW) - (rows[i - 1, -1] & _LOW if i else 0)


@inline
def _source_of(rows: Array, place: int) -> int:
    """Where the value that belongs at `place` is, by a binary search for its row."""
    low, size = 0, len(rows)
    while size > 1:
        half = size >> 1
        low += half * (rows[low + half - 1, -1] & _LOW <= place)
        size -= half
    return int((rows[low, -1] >> 32) - ((rows[low, -1] & _LOW) - place))


@kernel
def _slide(keys: Layout, rows: Array) -> int:
    """Make one row of neighbours with equal keys. Gives how many rows are left."""
    kept = 0
    for i in range(len(rows)):
        if kept and has_key(keys, rows, kept - 1, key_at(keys, rows, i)):
            rows[kept - 1, -1] += rows[i, -1]
        else:
            set_key(keys, rows, kept, key_at(keys, rows, i))
            rows[kept, -1], kept = rows[i, -1], kept + 1
    return kept


@kernel
def _slide_and_fold(keys: Layout, rows: Array, alone: Layout, values: Array) -> int:
    """Like `_slide`, and each row is left with one value."""
    kept = read = 0
    for i in range(len(rows)):
        end = read + rows[i, -1]
        if not (kept and has_key(keys, rows, kept - 1, key_at(keys, rows, i))):
            set_key(keys, rows, kept, key_at(keys, rows, i))
            set_value(alone, values, kept, value_at(alone, values, read))
            rows[kept, -1], kept, read = 1, kept + 1, read + 1
        for later in range(read, end):
            fold_value(alone, values, kept - 1, value_at(alone, values, later))
        read = end
    return kept

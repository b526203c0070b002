"""The "copying" collector: build the survivors anew elsewhere, then drop the old space whole.

    from   [the 2][cat 1][the 1]   a b | c | d
    to     [the 3][cat 1]          a b d | c

Each byte is read once and written once. But the copy and its table need room of their own,
so at least half of the old space must be kept empty.
"""

from mrskel.memory.heap import Heap
from mrskel.memory.lists import as_lists, folded_lists, joined_lists, table_for
from mrskel.memory.runs import PARTITIONS, PairRun, partition
from mrskel.native import Layout

_TABLE_BYTES_PER_KEY = 40
_BOUNDS_BYTES = 3 * 8 * PARTITIONS


def reserve(layout: Layout, rows: int, values: int) -> int:
    """The free bytes that collecting so many rows and values may take."""
    row_bytes = 8 * (layout.counting.width + layout.value_lanes * bool(layout.fold))
    for_keys = rows * (2 * row_bytes + _TABLE_BYTES_PER_KEY)
    return for_keys + values * 8 * layout.value_lanes + _BOUNDS_BYTES


def collect(layout: Layout, run: PairRun, heap: Heap, level: int) -> PairRun:
    """A listed run in which keys may repeat, as a partitioned one in which none does."""
    assert run.values is not None
    if not layout.fold:
        return joined_lists(layout, run.rows, run.values, heap, PARTITIONS, level)
    table = table_for(layout, len(run.rows), heap)
    table.fold(folded_lists(layout, run.rows, run.values, heap.allocate), None)
    folded = partition(layout, table.filled, PARTITIONS, heap, level=level)
    del table
    return as_lists(layout, folded, heap)

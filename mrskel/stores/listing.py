"""Group pairs into value lists with a counting sort, which keeps each key's values in order."""

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.runs import list_starts, partition
from mrskel.native import Array, Layout, Table, kernel
from mrskel.native.pairs import fold_value, key_at, set_key, set_value, value_at
from mrskel.stores.contract import Job


def tallied(job: Job, pairs: Array, table: Table) -> tuple[Array, Array]:
    """Rows of key and count, and for each pair the number of its key's row, from 1."""
    numbers = job.heap.allocate(len(pairs), np.uint32)
    table.tally(job.layout, pairs, numbers)
    return table.filled, numbers


def listed(job: Job, pairs: Array, rows: Array, numbers: Array, partitions: int) -> PairRun:
    """The listed, partitioned run of `pairs`, given what `tallied` gives."""
    places = job.heap.allocate(len(rows) + 1, np.uint32)
    places[0] = 0
    keys = partition(job.layout.counting, rows, partitions, job.heap, places[1:])
    starts, values = list_starts(keys.rows), job.new_rows(len(pairs), job.layout.value_lanes)
    _spread_pairs(job.layout, pairs, numbers, starts[places], job.layout.values_alone, values)
    return PairRun(keys.rows, values, keys.row_bounds, starts[keys.row_bounds])


def joined_lists(job: Job, rows: Array, values: Array, table: Table) -> PairRun:
    """One list for each key, from listed `rows` in which a key may come more than once."""
    numbers = job.heap.allocate(len(rows), np.uint32)
    table.fold(rows, numbers)
    joined = job.new_rows(*values.shape)
    cursors = list_starts(table.filled)
    _spread_lists(job.layout.values_alone, rows, values, numbers, cursors, joined)
    return PairRun(table.filled, joined)


def folded_lists(job: Job, rows: Array, values: Array) -> Array:
    """Rows of key and value, from a listed run."""
    folded = job.new_rows(len(rows))
    layout = job.layout
    _fold_lists(layout.counting, rows, layout.values_alone, values, layout, folded)
    return folded


@kernel
def _spread_pairs(
    layout: Layout, pairs: Array, numbers: Array, cursors: Array, out_layout: Layout, out: Array
) -> None:
    for i in range(len(pairs)):
        set_value(out_layout, out, cursors[numbers[i]], value_at(layout, pairs, i))
        cursors[numbers[i]] += 1


@kernel
def _spread_lists(
    layout: Layout, rows: Array, values: Array, numbers: Array, cursors: Array, out: Array
) -> None:
    read = 0
    for i in range(len(rows)):
        count, write = rows[i, -1], cursors[numbers[i] - 1]
        for step in range(count):
            set_value(layout, out, write + step, value_at(layout, values, read + step))
        cursors[numbers[i] - 1], read = write + count, read + count


@kernel
def _fold_lists(
    counting: Layout, rows: Array, alone: Layout, values: Array, layout: Layout, out: Array
) -> None:
    start = 0
    for i in range(len(rows)):
        set_key(layout, out, i, key_at(counting, rows, i))
        set_value(layout, out, i, value_at(alone, values, start))
        for later in range(start + 1, start + rows[i, -1]):
            fold_value(layout, out, i, value_at(alone, values, later))
        start += rows[i, -1]

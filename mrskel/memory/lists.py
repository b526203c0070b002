"""Group pairs into value lists with a counting sort, which keeps each key's values in order."""

from typing import Any

import numpy as np

from mrskel.memory.heap import Heap
from mrskel.memory.runs import ROWS_AHEAD, PairRun, partition
from mrskel.native import Array, Layout, Table, kernel
from mrskel.native.hints import prefetch
from mrskel.native.pairs import fold_value, key_at, set_key, set_value, value_at
from mrskel.native.table import Allocate


def list_starts(rows: Array, allocate: Allocate = np.empty) -> Array:
    """Where each key's values start in a listed run, and the last one's end."""
    starts = allocate(len(rows) + 1, np.int64)
    starts[0] = 0
    np.cumsum(rows[:, -1], out=starts[1:])
    return starts


def table_for(layout: Layout, keys: int, heap: Heap) -> Table:
    """A table that holds so many keys without growing."""
    return Table(layout, heap.allocate, keys, slots=2 * keys + 2)


def tallied(layout: Layout, pairs: Array, table: Table, heap: Heap) -> tuple[Array, Array]:
    """Rows of key and count, and for each pair the number of its key's row, from 1."""
    numbers = heap.allocate(len(pairs), np.uint32)
    table.tally(layout, pairs, numbers)
    return table.filled, numbers


def listed(
    layout: Layout, pairs: Array, rows: Array, numbers: Array, heap: Heap, partitions: int
) -> PairRun:
    """The listed, partitioned run of `pairs`, given what `tallied` gives."""
    run, values, cursors = _unfilled(layout, rows, len(pairs), heap, partitions, 0)
    _spread_pairs(layout, pairs, numbers, cursors, layout.values_alone, values)
    return run


def in_one_form(layout: Layout, runs: list[PairRun], heap: Heap) -> list[PairRun]:
    """Partitioned runs, all as lists or all as pairs: whichever most of their bytes are."""
    in_lists = sum(run.size for run in runs if run.values is not None)
    if 2 * in_lists < sum(run.size for run in runs):
        return [run if run.values is None else _as_pairs(layout, run, heap) for run in runs]
    return [as_lists(layout, run, heap) for run in runs]


def joined_lists(
    layout: Layout,
    rows: Array,
    values: Array,
    heap: Heap,
    partitions: int = 1,
    level: int = 0,
    keys: int | None = None,
) -> PairRun:
    """One list for each key, from listed `rows` in which about `keys` keys come and come again."""
    table = table_for(
        layout.counting, len(rows) if keys is None else min(2 * keys, len(rows)), heap
    )
    numbers = heap.allocate(len(rows), np.uint32)
    table.fold(rows, numbers)
    distinct = table.filled
    del table
    run, room, cursors = _unfilled(layout, distinct, len(values), heap, partitions, level)
    _spread_lists(layout.values_alone, rows, values, numbers, cursors, room)
    return run


def joining_bytes(layout: Layout, rows: Any, values: Any) -> Any:
    """The most that so many rows and values take, with all that `joined_lists` adds."""
    return rows * (3 * 8 * layout.counting.width + 28) + values * 2 * 8 * layout.value_lanes


def _unfilled(
    layout: Layout, rows: Array, values: int, heap: Heap, partitions: int, level: int
) -> tuple[PairRun, Array, Array]:
    """A run with these keys, the room for their values, and where in it each of `rows` starts."""
    places = heap.allocate(len(rows) + 1, np.uint32)
    places[0] = 0
    keys = partition(layout.counting, rows, partitions, heap, places[1:], level)
    starts, cursors = heap.allocate((2, len(places)), np.int64)
    value_bounds = heap.allocate(partitions + 1, np.int64)
    assert keys.row_bounds is not None
    _lay_out(keys.rows, keys.row_bounds, places, starts, value_bounds, cursors)
    room = heap.allocate((values, layout.value_lanes), np.int64)
    return PairRun(keys.rows, room, keys.row_bounds, value_bounds), room, cursors


def folded_lists(layout: Layout, rows: Array, values: Array, allocate: Allocate) -> Array:
    """Rows of key and value, from a listed run."""
    folded = allocate((len(rows), layout.width), np.int64)
    _fold_lists(layout.counting, rows, layout.values_alone, values, layout, folded)
    return folded


def as_lists(layout: Layout, run: PairRun, heap: Heap) -> PairRun:
    """Each pair as a list of one value, unless the run is listed already."""
    if run.values is not None:
        return run
    rows = heap.allocate((len(run.rows), layout.counting.width), np.int64)
    values = heap.allocate((len(run.rows), layout.value_lanes), np.int64)
    rows[:, :-1], rows[:, -1] = run.rows[:, : layout.key_lanes], 1
    values[:] = run.rows[:, layout.key_lanes :]
    return PairRun(rows, values, run.row_bounds, run.row_bounds)


def _as_pairs(layout: Layout, run: PairRun, heap: Heap) -> PairRun:
    assert run.values is not None
    pairs = heap.allocate((len(run.values), layout.width), np.int64)
    _unlist(layout.counting, run.rows, layout.values_alone, run.values, layout, pairs)
    return PairRun(pairs, row_bounds=run.value_bounds)


@kernel
def _lay_out(
    rows: Array, row_bounds: Array, places: Array, starts: Array, bounds_out: Array, out: Array
) -> None:
    """Where the values start: of each partition, and of the row at each of `places`."""
    starts[0] = 0
    for i in range(len(rows)):
        starts[i + 1] = starts[i] + rows[i, -1]
    for i in range(len(row_bounds)):
        bounds_out[i] = starts[row_bounds[i]]
    for i in range(len(places)):
        out[i] = starts[places[i]]


@kernel
def _unlist(
    counting: Layout, rows: Array, alone: Layout, values: Array, layout: Layout, out: Array
) -> None:
    start = 0
    for i in range(len(rows)):
        for place in range(start, start + rows[i, -1]):
            set_key(layout, out, place, key_at(counting, rows, i))
            set_value(layout, out, place, value_at(alone, values, place))
        start += rows[i, -1]


@kernel
def _spread_pairs(
    layout: Layout, pairs: Array, numbers: Array, cursors: Array, out_layout: Layout, out: Array
) -> None:
    for i in range(len(pairs)):
        number = numbers[i]
        place = cursors[number]
        cursors[number] = place + 1
        prefetch(out, place + 2 * ROWS_AHEAD)
        set_value(out_layout, out, place, value_at(layout, pairs, i))


@kernel
def _spread_lists(
    layout: Layout, rows: Array, values: Array, numbers: Array, cursors: Array, out: Array
) -> None:
    read = 0
    for i in range(len(rows)):
        count, write = rows[i, -1], cursors[numbers[i]]
        for step in range(count):
            set_value(layout, out, write + step, value_at(layout, values, read + step))
        cursors[numbers[i]], read = write + count, read + count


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

"""Merge partitioned runs in parallel. Equal keys share a partition, so tasks never meet.

run 0   | a | b | c | d |
run 1   | a | b | c | d |
          '---'   '---'
          task 0  task 1      each with a table small enough to stay in the cache
"""

import threading
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from mrskel.memory import PairRun
from mrskel.memory.lists import in_one_form, joined_lists, listed, tallied
from mrskel.memory.runs import FoldedRun, Partitions
from mrskel.native import Array, Table
from mrskel.native.table import slots_for
from mrskel.runtime.caches import caches
from mrskel.skeletons import Map, Phase, Skeleton
from mrskel.stores.contract import Job

_ROWS_FOR_A_TASK, _MOST_EXPECTED_KEYS = 2**13, 2**18
_CACHE_BYTES_PER_ROW = 5  # a table may outgrow the level 2 cache, since a task has its price too
_VALUES_IN_CACHE = 2**18  # they are only copied, in order, so more will do


class _Output:
    """One array that all tasks add their folded rows to. What is never written takes no memory."""

    def __init__(self, room: Array) -> None:
        self.room, self.filled, self.lock = room, room[:0], threading.Lock()
        self.keys_per_row = 1.0  # partitions are alike, so each task sizes its table by the last

    def add(self, rows: Array) -> None:
        with self.lock:
            start = len(self.filled)
            self.filled = self.room[: start + len(rows)]
        self.room[start : start + len(rows)] = rows


@dataclass(frozen=True)
class _JoinTask:
    output: _Output
    rows: Partitions
    values: Partitions | None
    first: int
    last: int


def merging(job: Job) -> Skeleton:
    """The skeleton from runs with equally many partitions to runs with no key twice."""
    return Phase("join", Map(partial(split_partitions, job), partial(merge_share, job), _rejoined))


def _rejoined(parts: list[PairRun | _Output]) -> list[PairRun]:
    """All folded rows are in one array, and as one run they need never be copied again."""
    runs = [each for each in parts if isinstance(each, PairRun)]
    return [PairRun(parts[0].filled)] if parts and isinstance(parts[0], _Output) else runs


def split_partitions(job: Job, runs: list[PairRun]) -> list[_JoinTask] | list[PairRun]:
    return runs if is_joined(runs) else shares_of(job, runs)


def is_joined(runs: list[PairRun]) -> bool:
    return not runs or (len(runs) == 1 and isinstance(runs[0], FoldedRun))


def shares_of(job: Job, runs: list[PairRun]) -> list[_JoinTask]:
    runs = in_one_form(job.layout, runs, job.heap)
    rows = Partitions([run.rows for run in runs], [run.row_bounds for run in runs], job.heap)
    lists = [run.values for run in runs if run.values is not None]
    values = Partitions(lists, [run.value_bounds for run in runs], job.heap) if lists else None
    partitions, size = len(rows.totals) - 1, int((values or rows).totals[-1])
    rows_in_cache = max(caches().level2, 2**19) // _CACHE_BYTES_PER_ROW
    for_the_cache = max(int(rows.totals[-1]) // rows_in_cache, size // _VALUES_IN_CACHE)
    wanted = max(min(size // _ROWS_FOR_A_TASK, 2 * job.crew.size), for_the_cache)
    tasks = min(max(wanted, 1), partitions)
    job.crew.report_join(tasks)
    bounds = [partitions * task // tasks for task in range(tasks + 1)]
    output = _Output(
        job.heap.allocate_result((size if job.layout.fold else 0, job.layout.width), np.int64)
    )
    return [_JoinTask(output, rows, values, first, last) for first, last in pairwise(bounds)]


def merge_share(job: Job, share: _JoinTask | PairRun) -> PairRun | _Output:
    if isinstance(share, PairRun):
        return share
    output, rows = share.output, share.rows.take(share.first, share.last)
    keys = min(len(rows), int(len(rows) * output.keys_per_row) + 64, _MOST_EXPECTED_KEYS)
    run = _merged(job, share, rows, keys)
    output.keys_per_row = 1.1 * len(run.rows) / max(len(rows), 1)
    if not job.layout.fold:
        return run
    output.add(run.rows)
    return output


def _merged(job: Job, share: _JoinTask, rows: Array, keys: int) -> PairRun:
    layout, heap = job.layout, job.heap
    if share.values is not None:
        values = share.values.take(share.first, share.last)
        return joined_lists(layout, rows, values, heap, keys=keys)
    slots = max(3 * keys + 2, min(len(rows), slots_for(keys)))
    table = Table(layout if layout.fold else layout.counting, heap.allocate, keys, slots)
    if not layout.fold:
        return listed(layout, rows, *tallied(layout, rows, table, heap), heap, partitions=1)
    with job.folding():
        table.fold(rows, None)
    return PairRun(table.filled)

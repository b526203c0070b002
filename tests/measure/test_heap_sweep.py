import math

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import MemoryUse, SweepPlan, combinations
from mrskel.measure.plan import on_one_worker
from mrskel.runtime.memory_record import Collection


@ms.jit
def each_number(numbers, emit):
    for number in numbers:
        emit(number, 1)


@pytest.fixture(scope="module")
def squeezed():
    program, numbers = ms.MapReduce(each_number, reduce="sum"), np.arange(100_000)
    return ms.sweep(program, numbers, repeats=3, store="serial", heap=["1MB", 10**8], workers=1)


def test_the_table_gives_the_heap_in_bytes_and_what_it_cost(squeezed):
    tight, roomy = squeezed.table.to_dict("records")
    assert (tight["heap"], roomy["heap"]) == (10**6, 10**8)
    assert 0 < tight["peak_bytes"] <= 10**6 < roomy["peak_bytes"]
    assert 0 < tight["paused_seconds"] < tight["seconds"]
    for name in "paused_seconds", "minor_collections", "major_collections", "spilled_bytes":
        assert tight[name] > roomy[name] == 0


def test_the_baseline_has_no_heap_limit_though_no_row_is_without_one(squeezed):
    assert squeezed.baseline.memory.heap == math.inf
    assert squeezed.table["speedup"][0] == squeezed.baseline.seconds / squeezed.rows[0].seconds
    assert "Baseline: serial, no heap limit, 1 worker" in repr(squeezed)


def test_a_point_keeps_the_memory_of_its_median_run(squeezed):
    assert [point.memory.seconds for point in squeezed.points] == [
        point.seconds for point in squeezed.points
    ]


def test_the_display_has_columns_for_collections_only_if_there_were_any(squeezed):
    assert "spilled_bytes" in repr(squeezed)
    assert "100 MB" in repr(squeezed)
    assert "spilled_bytes" not in repr(ms.sweep(abs, 1, heap=None, workers=1))


def test_sizes_are_the_same_however_they_are_written():
    plan = SweepPlan.of(combinations(heap=["2MB", 2e6, "2000 kB", None, math.inf], workers=1))
    small, default, unlimited = (row["heap"] for row in plan.rows)
    assert 2_000_000 == small < default < unlimited


def test_a_given_baseline_keeps_its_heap():
    plan = SweepPlan.of(combinations(heap="2MB"), baseline={"heap": "4MB"})
    assert plan.baselines == ({"heap": 4_000_000, "workers": 1},)


def test_the_largest_heap_is_measured_first_and_each_point_after_its_reference():
    schedule = SweepPlan.of(combinations(heap=["1MB", "2MB"], workers=[2, 4])).schedule
    assert [row["heap"] for row in schedule] == [math.inf] + [2 * 10**6] * 3 + [10**6] * 3
    assert all(on_one_worker(row) in schedule[: at + 1] for at, row in enumerate(schedule))


def test_a_pause_spans_those_inside_it_in_the_order_that_a_trace_lists_them():
    pauses = ("minor", 2, 2), ("major", 3, 2), ("spill", 5, 1), ("minor", 8, 1)
    use = MemoryUse(12, collections=tuple(Collection(*each, 0, 0) for each in pauses))
    assert use.pauses("minor") == [(2, 5), (8, 1)]


def test_a_pause_spans_those_inside_it_but_not_the_one_before():
    pauses = ("minor", 0, 1), ("major", 3, 2), ("spill", 5, 1), ("minor", 2, 2)
    use = MemoryUse(12, collections=tuple(Collection(*each, 0, 0) for each in pauses))
    assert use.pauses("minor") == [(0, 1), (2, 5)]
    assert use.pauses("spill") == [(5, 1)]
    assert use.paused_share == 0.5

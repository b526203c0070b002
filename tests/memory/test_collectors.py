"""Both collectors against a dict, and the old space that they serve."""

import math
from contextlib import closing, nullcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrskel.memory import Heap, PairRun, compacting
from mrskel.memory.batches import Batch
from mrskel.memory.old_space import COLLECTORS, OldSpace
from mrskel.memory.restoring import shares_that_fit
from mrskel.memory.runs import PARTITIONS
from mrskel.memory.spill import SpillFile
from mrskel.native import Layout

LISTING, SUMMING = Layout(1, 1), Layout(1, 1, ("sum int64",))

each_collector = pytest.mark.parametrize("collector", COLLECTORS)
each_layout = pytest.mark.parametrize("layout", [LISTING, SUMMING], ids=["lists", "sums"])
keys = st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)
groups = st.lists(st.tuples(keys, st.lists(st.integers(-99, 99), min_size=1, max_size=5)))


def as_run(groups):
    rows = np.array([(key, len(values)) for key, values in groups], np.int64).reshape(-1, 2)
    values = np.array([each for _, values in groups for each in values], np.int64)
    return PairRun(rows, values.reshape(-1, 1))


def as_groups(run):
    values = iter(run.values[:, 0].tolist())
    return [(key, [next(values) for _ in range(count)]) for key, count in run.rows.tolist()]


def joined(layout, groups):
    lists = {}
    for key, values in groups:
        lists.setdefault(key, []).extend(values)
    return sorted((key, [sum(values)] if layout.fold else values) for key, values in lists.items())


@each_collector
@each_layout
@given(groups, st.integers(0, 7))
def test_each_key_survives_once_with_its_values(collector, layout, groups, level):
    run = COLLECTORS[collector].collect(layout, as_run(groups), Heap(math.inf), level)
    assert sorted(as_groups(run)) == joined(layout, groups)
    assert run.value_bounds.tolist() == [run.rows[:end, 1].sum() for end in run.row_bounds]
    assert run.row_bounds[-1] == len(run.rows)


@each_layout
@given(groups, st.integers(0, 7))
def test_the_collectors_agree_on_partitions(layout, groups, level):
    def partitions(collector):
        run = collector.collect(layout, as_run(groups), Heap(math.inf), level)
        return [set(each) for each in np.split(run.rows[:, 0], run.row_bounds[1:PARTITIONS])]

    first, second = map(partitions, COLLECTORS.values())
    assert first == second


def distinct(count):
    return as_run([(key, [key]) for key in range(count)])


@each_collector
@each_layout
@pytest.mark.parametrize("count", [1, 1025, 20_000])
def test_a_collector_keeps_within_its_reserve(collector, layout, count):
    heap = Heap(math.inf)
    COLLECTORS[collector].collect(layout, distinct(count), heap, 0)
    assert heap.record.peak <= COLLECTORS[collector].reserve(layout, count, count)


def test_compacting_works_in_place():
    before = distinct(1000)
    after = compacting.collect(LISTING, before, Heap(math.inf), 0)
    assert np.shares_memory(before.rows, after.rows)
    assert np.shares_memory(before.values, after.values)


@each_collector
@each_layout
@given(st.lists(st.tuples(groups, st.booleans()), max_size=6), st.randoms())
def test_batches_come_back_in_input_order_however_they_arrive(collector, layout, batches, random):
    heap, arrivals = Heap(10**6), random.sample(range(len(batches)), len(batches))
    with closing(SpillFile(float)) as file:

        def new_space(level):
            return OldSpace(layout, heap, collector, file, nullcontext, level)

        old = new_space(0)
        for chunk in arrivals:
            groups, is_evicted = batches[chunk]
            old.promote(Batch((chunk, 0), (chunk + 1, 0), [as_run(groups)]))
            if is_evicted:
                old.evict()
        shares = shares_that_fit(old, new_space, workers=2)
        restored = [joined(layout, as_groups(share.load())) for share in shares]
    everything = [group for groups, _ in batches for group in groups]
    assert sorted(group for share in restored for group in share) == joined(layout, everything)

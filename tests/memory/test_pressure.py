"""Whole programs in a tight heap: awkward inputs, nesting, and errors whose advice works."""

import gc
import math
import tracemalloc
import weakref

import numpy as np
import pytest

import mrskel as ms
from mrskel.mapreduce import grouping
from mrskel.memory import Heap, HeapFullError
from mrskel.memory.runs import PARTITIONS, partition
from mrskel.native import Layout
from mrskel.runtime.options import COLLECTORS
from tests.memory.pressure import (
    HEAP,
    assert_collected,
    assert_lists,
    assert_spilled,
    emit_rows,
    lists,
    named_heap,
    numbered,
    scattered,
    sums,
)


def refusal(program, x, error=HeapFullError, **options):
    with pytest.raises(error) as raised:
        program.run(x, **options)
    return raised.value


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_hot_key_is_parted_from_the_others(collector):
    keys, _ = scattered(200_000, 20_000)
    keys[::2] = 7  # its values take 80% of the heap, too much to be joined with other keys'
    trace = lists.trace(numbered(keys), heap=HEAP, collector=collector, workers=2)
    assert_spilled(trace)
    assert_lists(trace.result, numbered(keys))


def test_partitions_that_do_not_fit_are_cut_finer():
    run = partition(Layout(1, 0), np.arange(5_000_000)[:, None], PARTITIONS, Heap(math.inf))
    keys = run.rows[: run.row_bounds[1], 0]  # all of the first partition
    x = numbered(np.tile(keys, 2))
    listed, summed = (program.trace(x, heap=HEAP, workers=2) for program in (lists, sums))
    assert listed.counters["spilled_bytes"] > 2 * 24 * len(x[0])  # each pair went to disk twice
    assert_spilled(summed)
    assert_lists(listed.result, x)
    assert np.array_equal(summed.result.columns(), (keys, x[1].reshape(2, -1).sum(axis=0)))


def test_many_small_runs_do_not_escape_the_heap():
    x = scattered(6000, 10)
    lists.run(x)
    tracemalloc.start()
    try:
        lists.run(x, heap=HEAP, chunks=2000, workers=1)
        assert tracemalloc.get_traced_memory()[1] < 4 * HEAP  # chunks take 1 MB, bounds took 8
    finally:
        tracemalloc.stop()


def test_folding_in_the_old_space_spares_the_disk():
    trace = sums.trace(scattered(300_000, 1000), heap=HEAP, store="serial")
    assert trace.counters["major_collections"] > 0
    assert trace.counters["spilled_bytes"] == 0


def test_compacting_holds_what_copying_must_spill():
    x, options = scattered(200_000, 100), {"heap": 4 * HEAP, "store": "serial", "workers": 1}
    assert_spilled(lists.trace(x, collector="copying", **options))
    compacted = lists.trace(x, collector="compacting", **options)
    assert_collected(compacted)
    assert compacted.counters["spilled_bytes"] == 0


def test_a_trace_tells_each_collection_and_the_bytes_in_use():
    trace = lists.trace(scattered(100_000, 1000), heap=HEAP)
    kinds = [each.kind for each in trace.collections]
    assert kinds.count("minor") == trace.counters["minor_collections"]
    assert kinds.count("major") == trace.counters["major_collections"]
    assert "spill" in kinds
    assert max(each.total for each in trace.memory) == trace.counters["peak_bytes"]
    assert trace.memory[-1].total == 0


@pytest.mark.parametrize("options", [{}, {"store": "cached", "key_pool": True}])
def test_no_cycle_keeps_a_heap_alive(monkeypatch, options):
    x, heaps = scattered(100_000, 50_000), weakref.WeakSet()
    lists.run(x, heap=HEAP, **options)  # the compiler does make cycles

    def noted_heap(*arguments, make=grouping.Heap, **keywords):
        heaps.add(heap := make(*arguments, **keywords))
        return heap

    monkeypatch.setattr(grouping, "Heap", noted_heap)
    gc.disable()
    try:
        assert_spilled(lists.trace(x, heap=HEAP, backend="sequential", **options))
        assert not heaps
    finally:
        gc.enable()


def test_the_largest_key_decides_what_heap_is_advised():
    x = numbered(np.repeat([1, 2, 3, 4], [120_000, 130_000, 300_000, 140_000]))
    error = refusal(lists, x, heap=HEAP)
    assert "300,000 values" in str(error)
    assert_lists(lists.run(x, heap=named_heap(error)), x)


def test_a_heap_below_the_minimum_is_refused():
    x = scattered(1000, 10)
    assert_lists(lists.run(x, heap=named_heap(refusal(lists, x, ValueError, heap="10kB"))), x)


def test_a_dense_array_too_long_for_the_heap():
    program, x = ms.MapReduce(emit_rows, "count", keys=range(200_000)), scattered(1000, 10)
    error = refusal(program, x, heap=HEAP, store="dense", workers=7, chunks=7)
    result = program.run(x, heap=named_heap(error), store="dense", workers=7, chunks=7)
    assert np.array_equal(result.columns()[1], np.bincount(x[0]))


@pytest.mark.parametrize("store", ["serial", "concurrent", "cached", "phoenix"])
def test_too_many_buckets_for_the_heap(store):
    x, options = scattered(1000, 10), {"store": store, "buckets": 2**18, "workers": 7}
    error = refusal(lists, x, heap=HEAP, **options)
    assert_lists(lists.run(x, heap=named_heap(error), **options), x)


def test_a_value_too_wide_for_the_heap():
    program, x = ms.MapReduce(emit_rows, "mean"), (np.arange(8) % 2, np.ones((8, 50_000)))
    error = refusal(program, x, heap=HEAP, workers=2)
    assert program.run(x, heap=named_heap(error), workers=2)[1].sum() == 50_000


@pytest.mark.parametrize("workers", [1, 7])
def test_nested_mapreduces_share_one_heap(workers):
    inputs = [scattered(60_000 + part, 1000) for part in range(8)]
    trace = ms.Map(list, lists, list).trace(inputs, heap=workers * HEAP, workers=workers)
    assert_spilled(trace)
    for result, x in zip(trace.result, inputs, strict=True):
        assert_lists(result, x)


def test_a_heap_too_small_to_share():
    program, x = ms.Map(list, lists, list), scattered(1000, 10)
    error = refusal(program, [x], ValueError, heap=HEAP, workers=7)
    assert_lists(program.run([x], heap=named_heap(error), workers=7)[0], x)


@pytest.mark.parametrize("options", [{}, {"store": "phoenix", "buckets": 2**17}])
def test_the_default_heap_refuses_nothing_for_being_shared(monkeypatch, options):
    monkeypatch.setattr(grouping, "default_heap", lambda: 16 * HEAP)
    x = numbered(np.zeros(300_000, int))  # one key, of more than twice a worker's part
    trace = ms.Map(list, lists, list).trace([x], workers=32, **options)
    assert_collected(trace)
    assert_lists(trace.result[0], x)


def test_an_unlimited_heap_never_collects():
    trace = lists.trace(scattered(100_000, 1000), heap=math.inf, key_pool=True)
    assert not trace.collections
    assert trace.counters["peak_bytes"] > HEAP


def test_a_collection_knows_keys_that_were_pooled_in_the_same_visit():
    word_count, novels = ms.apps.word_count(), ms.datasets.novels()
    expected = word_count.run(novels)
    for heap in "6MB", "7MB", "8MB", "9MB", "10MB":
        pooled = word_count.run(novels, store="phoenix", key_pool=True, heap=heap, workers=3)
        assert pooled == expected


def test_kmeans_in_a_tight_heap():
    points = np.random.default_rng(0).integers(0, 100, (40_000, 2)).astype(float)
    program = ms.apps.kmeans(3, init=points[:3], max_iter=2, grain="point")
    trace = program.trace(points, heap=HEAP, store="serial", workers=1)
    assert_collected(trace)
    assert np.array_equal(trace.result.labels, program.run(points).labels)


def test_matmul_in_a_tight_heap():
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 200, 200))
    trace = ms.apps.matmul(grain="cell").trace((a, b), heap=HEAP, workers=1)
    assert_spilled(trace)
    assert np.array_equal(trace.result, a @ b)


def test_inverted_index_in_a_tight_heap():
    documents = ms.Text([" ".join(f"w{n}" for n in range(0, 40_000, step)) for step in (1, 2, 3)])
    trace = ms.apps.inverted_index().trace(documents, heap=HEAP, workers=1)
    assert_spilled(trace)
    assert {word: list(numbers) for word, numbers in trace.result.items()} == {
        f"w{n}": [step - 1 for step in (1, 2, 3) if n % step == 0] for n in range(40_000)
    }

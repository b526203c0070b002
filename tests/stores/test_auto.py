"""What store="auto" picks, that it recovers when the start misleads, and that it says why."""

import threading

import numpy as np
import pytest

import mrskel as ms
from mrskel.mapreduce import pace
from mrskel.measure.workloads import Workload
from mrskel.stores.key_forecast import Forecast

PAIRS = 2_000_000


def checked_trace(workload, **options):
    keys = workload.make_input()
    trace = workload.skeleton.trace(keys, **options)
    distinct, counts = np.unique(keys, return_counts=True)
    answer = trace.result.to_pandas().set_index("key")["value"]
    sums = answer.map(sum) if workload.reduce == "list" else answer
    assert np.array_equal(answer.index, distinct)
    assert np.array_equal(sums, counts * (distinct & 7))
    assert trace.counters["pairs"] == workload.pairs  # so no chunk was mapped twice
    return trace


@pytest.mark.parametrize(
    ("keys", "order", "store"),
    [
        (100, "uniform", "hash"),
        (30_000, "uniform", "hash"),
        (1_500_000, "uniform", "partitioned"),
        (20_000, "sorted", "hash"),
        (1_500_000, "sorted", "partitioned"),
        (500_000, "early", "hash"),
    ],
)
@pytest.mark.parametrize("workers", [1, 3])
def test_the_store_follows_the_keys(keys, order, store, workers):
    choices = checked_trace(Workload(PAIRS, keys, order), workers=workers).choices
    assert choices["store"] == store
    assert ("began to repeat" in choices["why_store"]) == (order == "early")


def test_it_changes_over_when_keys_come_late():
    keys = np.concatenate([np.zeros(PAIRS // 4, np.int64), np.arange(PAIRS)])
    trace = Workload(0, 0).skeleton.trace(keys, workers=1)
    assert (trace.choices["store"], len(trace.result)) == ("partitioned", PAIRS)


@pytest.mark.parametrize(("keys", "store"), [(10, "hash"), (100_000, "partitioned")])
def test_lists_are_grouped_early_only_if_keys_repeat(keys, store):
    assert checked_trace(Workload(200_000, keys, reduce="list")).choices["store"] == store


@pytest.mark.parametrize("workers", [1, 3])
def test_values_keep_their_order_across_a_change(workers):
    @ms.jit
    def numbered(keys, numbers, emit):
        for i in range(len(keys)):
            emit(keys[i], numbers[i])

    keys = np.concatenate([np.zeros(50_000, np.int64), np.arange(50_000), [0, 7]])
    trace = ms.MapReduce(numbered).trace((keys, np.arange(len(keys))), workers=workers)
    assert trace.result[0] == [*range(50_001), 100_000]
    assert trace.result[7] == [50_007, 100_001]


def test_every_choice_has_its_reason():
    choices = checked_trace(Workload(1000, 10)).choices
    for option in ("store", "buckets", "key_pool", "bypass", "workers"):
        assert choices[option]
        assert len(choices[f"why_{option}"].split()) > 3


@pytest.mark.parametrize(("pairs", "store"), [(100, "hash"), (PAIRS, "dense")])
def test_a_large_key_range_needs_an_input_to_match(pairs, store):
    program = ms.MapReduce(Workload(0, 0).skeleton.mapper, "sum", keys=range(400_000))
    assert program.trace(np.arange(pairs) % 400_000, workers=2).choices["store"] == store


def test_a_job_that_was_short_runs_on_one_worker_until_it_proves_long(monkeypatch):
    workload = Workload(PAIRS, 10)
    monkeypatch.setattr(pace, "SHORT_SECONDS", 1000)
    checked_trace(workload, workers=4)
    assert checked_trace(workload, workers=4).choices["workers"] == "map 1"
    assert "so quick" not in checked_trace(workload, workers=4, store="hash").choices["why_workers"]
    clock = iter(range(0, 10**6, 900))
    monkeypatch.setattr(pace, "perf_counter", lambda: next(clock))
    maps = [task for task in checked_trace(workload, workers=4).tasks if task.name == "map"]
    assert len({task.after for task in maps}) == 3  # two in turn, and then the rest together


def test_nested_jobs_plan_for_their_share_of_the_workers():
    barrier, inner = threading.Barrier(2, timeout=60), Workload(0, 0).skeleton

    def meet_then_join(key, values):
        barrier.wait()
        return len(values)

    program = ms.Map(lambda x: [x, x], ms.MapReduce(inner.mapper, meet_then_join), list)
    trace = program.trace(np.zeros(PAIRS, np.int64), workers=4, store="hash")
    assert [dict(each) for each in trace.result] == [{0: PAIRS}] * 2
    assert "2 MapReduces shared the run's 4" in trace.choices["why_workers"]


@pytest.mark.parametrize("store", ["auto", "phoenix", "serial", "cached"])
def test_buckets_can_follow_the_pools_count_of_keys(store):
    choices = checked_trace(Workload(20_000, 777), store=store, buckets="keys").choices
    assert (choices["buckets"], choices["key_pool"]) == ("777", "on")


@pytest.mark.parametrize("options", [{"store": "hash"}, {"key_pool": False}])
def test_buckets_by_keys_need_the_pool_and_a_staged_store(options):
    with pytest.raises(ValueError, match='buckets="keys" needs'):
        Workload(0, 0).skeleton.run([1], buckets="keys", **options)


@pytest.mark.parametrize("keys", [10_000, 100_000])
def test_the_forecast_finds_the_number_of_keys_from_a_few(keys):
    drawn, forecast = np.random.default_rng(0).integers(keys, size=16_000), Forecast()
    for pairs in (8000, 16_000):
        forecast.note(pairs, len(set(drawn[:pairs])))
    assert forecast.keys + forecast.new_keys_in(10**8) == pytest.approx(keys, rel=0.15)


def test_the_short_end_of_a_chunk_does_not_stop_the_grouping_of_lists():
    workload = Workload(2 * (2**18 + 2000), 3000, reduce="list")
    assert checked_trace(workload, chunks=2).choices["store"] == "hash"

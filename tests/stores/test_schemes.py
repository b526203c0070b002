"""What sets each scheme apart: its phases, its counts, and its own hard cases."""

from collections import Counter

import numpy as np
import pytest

import mrskel as ms


@ms.jit
def emit_rows(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


SUM, LISTS = ms.MapReduce(emit_rows, "sum"), ms.MapReduce(emit_rows)


def ones_for(keys):
    return np.array(keys, np.int64), np.ones(len(keys), np.int64)


def assert_counts(result, keys):
    assert np.array_equal(result.columns(), np.unique(keys, return_counts=True))


@pytest.mark.parametrize(
    ("store", "phases"),
    [
        ("hash", "map join reduce"),
        ("partitioned", "map join reduce"),
        ("serial", "map store partition reduce"),
        ("concurrent", "map store partition reduce"),
        ("cached", "map store flush partition reduce"),
        ("phoenix", "map store join partition reduce"),
    ],
)
def test_each_phase_ends_before_the_next_begins(store, phases):
    trace = SUM.trace(ones_for(np.arange(5000) % 70), store=store, workers=2)
    assert list(trace.phases) == phases.split()
    in_time = [task.phase for task in sorted(trace.tasks, key=lambda task: task.start)]
    assert in_time == sorted(in_time, key=phases.split().index)


def test_serial_stores_in_one_task():
    trace = SUM.trace(ones_for([7] * 1000), store="serial", workers=4)
    assert [task.phase for task in trace.tasks].count("store") == 1
    assert (trace.counters["comparisons"], trace.counters["longest_probe"]) == (999, 0)


def test_a_cache_of_one_slot_hits_only_on_a_repeat():
    x = ones_for([1, 1, 2, 2, 2, 1, 3])
    counters = SUM.trace(x, store="cached", cache_slots=1, workers=1).counters
    assert [counters[name] for name in ("hits", "misses", "evictions")] == [3, 4, 3]


def test_the_cache_spares_the_shared_table():
    x = ones_for(np.arange(50_000) % 10)
    plain, cached = (SUM.trace(x, store=each).counters for each in ("concurrent", "cached"))
    assert plain["comparisons"] >= 49_990
    assert cached["comparisons"] < 100


def test_phoenix_trades_buckets_for_comparisons():
    x = ones_for(np.arange(20_000) % 1000)
    one, many = (SUM.trace(x, store="phoenix", buckets=n, workers=1).counters for n in (1, 2**16))
    assert one["longest_bucket"] == 1000
    assert 7 * 20_000 < one["comparisons"] <= 10 * 20_000  # a binary search of 1,000
    assert many["longest_bucket"] <= 3
    assert many["comparisons"] < 20_000


@pytest.mark.parametrize(
    "options", [{"store": "concurrent"}, {"store": "cached", "cache_slots": 2}]
)
def test_the_shared_table_survives_a_hot_key_while_it_grows(options):
    keys = np.arange(40_000)
    keys[::2] = -1
    values = np.arange(len(keys))
    for _ in range(200):
        result = LISTS.run((keys, values), workers=8, buckets=1, **options)
        assert len(result) == 20_001
        assert result[-1] == values[::2].tolist()
    assert all(listed == [key] for key, listed in result.items() if key >= 0)


def test_threads_that_race_for_new_keys_pool_each_once():
    keys = np.tile(np.arange(30_000), 8)
    for _ in range(30):
        trace = SUM.trace(ones_for(keys), store="serial", key_pool=True, workers=8, chunks=8)
        assert trace.counters["pooled_keys"] == 30_000
        assert_counts(trace.result, keys)


@pytest.mark.parametrize("buckets", [1, 4, 64])
def test_hash_keeps_the_zero_key_and_its_decoy_apart(buckets):
    random = np.random.default_rng(0)
    for size in range(1, 60):
        keys = random.integers(0, 6, size)
        assert_counts(SUM.run(ones_for(keys), store="hash", buckets=buckets, chunks=3), keys)


@pytest.mark.parametrize("workers", [1, 2])
def test_auto_changes_to_partitions_only_for_very_many_keys(workers):
    many = np.random.default_rng(0).integers(0, 2**21, 2**21)
    for keys, store in ((many, "partitioned"), (many % 1000, "hash")):
        trace = SUM.trace(ones_for(keys), workers=workers)
        assert trace.choices["store"] == store
        assert_counts(trace.result, keys)


def test_the_pool_shrinks_staged_pairs_with_wide_keys():
    @ms.jit
    def bigrams(text, emit):
        previous = ""
        for word in ms.words(text):
            emit((previous, word), 1)
            previous = word

    program, text = ms.MapReduce(bigrams, "sum"), "to be or not to be\n" * 50_000
    own, pooled = (program.trace(text, store="serial", key_pool=on) for on in (False, True))
    assert own.result == pooled.result
    assert pooled.counters["peak_bytes"] < 0.7 * own.counters["peak_bytes"]


@pytest.mark.parametrize("store", ["serial", "concurrent", "cached", "phoenix", "auto"])
def test_the_bypass_skips_store_and_join_but_not_the_reducer(store):
    squares = ms.MapReduce(emit_rows, lambda key, values: values[0] ** 2)
    x = np.arange(500), np.arange(500)
    trace = squares.trace(x, store=store, bypass=True)
    assert list(trace.phases) == ["map", "bypass", "partition", "reduce"]
    assert trace.choices["bypass"] == "taken"
    assert dict(trace.result) == {key: key**2 for key in range(500)}


def test_the_bypass_is_not_taken_for_one_repeat_or_when_it_is_off():
    keys = [*range(500), 499]
    repeated = SUM.trace(ones_for(keys), store="phoenix", bypass=True)
    assert "join" in repeated.phases
    assert repeated.result == Counter(keys)
    assert (
        "join"
        in SUM.trace(ones_for(keys[:-1]), store="phoenix", key_pool=True, bypass=False).phases
    )


def test_the_bypass_needs_the_pool():
    with pytest.raises(ValueError, match="needs the key pool"):
        SUM.run(ones_for([1]), bypass=True, key_pool=False)

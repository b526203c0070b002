"""One contract for every store: the pairs that an oracle gives, whatever the options.

Each layout of a pair compiles a store's kernels anew. So the cases cover every kind of key,
of value and of reducer, but not every combination, and they share layouts where they can.
"""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrskel as ms
from mrskel.runtime.options import COLLECTORS, YOUNG_SHARES
from mrskel.stores import STORES
from tests.memory.pressure import HEAP, assert_collected, assert_spilled, emit_rows
from tests.oracles import assert_same_pairs, grouped
from tests.stores.own_schemes import SearchingStore, SortingStore

WORKERS = (1, 2, 7)
KEY_RANGE = 40_000
STORES_FOR_ANY_KEY = [name for name in STORES if not STORES[name].needs_key_range]


@ms.jit
def emit_constants(keys, values, emit):
    for i in range(len(keys)):
        if keys[i] == "":
            emit("", values[i])
        elif keys[i] == "Short":
            emit("Short", values[i])
        else:
            emit("A constant too long for two lanes", values[i])


@dataclass(frozen=True)
class Kind:
    """Keys or values, numbered: the awkward ones first, then as many others as are needed."""

    awkward: list
    ordinary: Callable
    dtype: type | None = None

    def items(self, numbers):
        return [self.awkward[n] if n < len(self.awkward) else self.ordinary(n) for n in numbers]

    def column(self, numbers):
        return np.array(self.items(numbers), self.dtype) if self.dtype else self.items(numbers)


def long_or_short(n):
    return f"{'приставка' * (n % 3)}{n}"


AWKWARD_WORDS = ["", "a", "a\0", "é", "\U0001d4b3", "x" * 16, "x" * 17, "x" * 16 + "a", "y" * 300]
CONSTANTS = ["", "Short", "A constant too long for two lanes"]

SMALL_KEYS = Kind([0, KEY_RANGE - 1, 2**15 - 1, 2**15], lambda n: n, np.int64)
INT_KEYS = Kind([0, -1, 2**53, 2**53 + 1, -(2**63), 2**63 - 1], lambda n: n << 32, np.int64)
UINT64S = Kind([0, 1, 2**63 - 1, 2**63, 2**64 - 1], lambda n: 2**64 - n, np.uint64)
FLOAT_KEYS = Kind([math.nan, -math.nan, 0.0, -0.0, math.inf, -math.inf], lambda n: n / 7, float)
BOOLS = Kind([], lambda n: n % 3 == 0, bool)
WORDS = Kind(AWKWARD_WORDS, long_or_short)
CONSTANT_KEYS = Kind([], lambda n: CONSTANTS[n % 3])
PAIR_KEYS = Kind(
    [(0, math.nan), (0, -math.nan), (0, 0.0), (0, -0.0)], lambda n: (n % 5 - 2, n // 5 / 2)
)
NESTED_KEYS = Kind([], lambda n: (n % 2 == 0, (long_or_short(n // 4), n % 4 - 2)))

INTS = Kind([0, -1, 2**40], lambda n: n * 7919 % 1001 - 500, np.int64)
BYTES = Kind([], lambda n: 255 - n % 100, np.uint8)
QUARTERS = Kind([], lambda n: n % 401 / 4 - 50.25, float)  # their sums are exact in any order
FLOATS = Kind([math.nan, math.inf, -math.inf], QUARTERS.ordinary, float)
PAIRS = Kind([], lambda n: (n % 7 - 3, n % 11 / 4))
ARRAYS = Kind([], lambda n: np.array([n % 5, -n % 7, 1.0]) / 4, float)


def weighted(key, values):
    total = 0
    for i in range(len(values)):
        total += (i + 1) * values[i]
    return total


def longer(a, b):
    return a if len(a) > len(b) or (len(a) == len(b) and a < b) else b


def squared(key, values):
    return values[0] ** 2 % 1000


def of_each(fold):
    return lambda key, values: fold(values)


@dataclass(frozen=True)
class Case:
    keys: Kind
    values: Kind
    answer: Callable
    reduce: object = None
    combine: object = None
    mapper: object = emit_rows

    def skeleton(self, is_compiled=True):
        muscles = self.mapper, self.reduce, self.combine
        if not is_compiled:
            muscles = [getattr(each, "plain", each) for each in muscles]
        keys = range(KEY_RANGE) if self.keys is SMALL_KEYS else None
        return ms.MapReduce(*muscles[:2], combine=muscles[2], keys=keys)

    def input(self, keys, values):
        return self.keys.column(keys), self.values.column(values)

    def expected(self, keys, values):
        groups = grouped(zip(self.keys.items(keys), self.values.items(values), strict=True))
        return [(key, self.answer(key, values)) for key, values in groups]


CASES = {
    "int-sum": Case(INT_KEYS, INTS, of_each(sum), "sum"),
    "range-sum-of-bytes": Case(SMALL_KEYS, BYTES, of_each(sum), "sum"),
    "range-count": Case(SMALL_KEYS, INTS, of_each(len), "count"),
    "range-list": Case(SMALL_KEYS, INTS, of_each(list), "list"),
    "range-mean-of-arrays": Case(SMALL_KEYS, ARRAYS, lambda k, v: sum(v) / len(v), "mean"),
    "range-both-compiled": Case(
        SMALL_KEYS,
        BYTES,
        lambda key, values: sum(values) ** 2 % 1000,
        ms.jit(squared),
        ms.jit(lambda a, b: a + b),
    ),
    "uint64-max": Case(UINT64S, UINT64S, of_each(max), "max"),
    "float-min": Case(FLOAT_KEYS, FLOATS, lambda key, values: float(np.min(values)), "min"),
    "bool-plain-combiner": Case(BOOLS, INTS, of_each(sum), combine=operator.add),
    "int-compiled-reducer": Case(INT_KEYS, INTS, weighted, ms.jit(weighted)),
    "word-plain-reducer": Case(WORDS, INTS, weighted, weighted),
    "word-compiled-combiner-of-words": Case(
        WORDS, WORDS, of_each(functools.partial(functools.reduce, longer)), None, ms.jit(longer)
    ),
    "constant-sum": Case(CONSTANT_KEYS, INTS, of_each(sum), "sum", mapper=emit_constants),
    "tuple-list-of-arrays": Case(PAIR_KEYS, ARRAYS, of_each(list)),
    "nested-sum-of-tuples": Case(
        NESTED_KEYS, PAIRS, lambda k, v: tuple(map(sum, zip(*v, strict=True))), "sum"
    ),
}

each_store_and_case = pytest.mark.parametrize(
    ("store", "name"),
    [
        (store, name)
        for name, case in CASES.items()
        for store in STORES
        if case.keys is SMALL_KEYS or not STORES[store].needs_key_range
    ],
)
numbered_pairs = st.lists(st.tuples(st.integers(0, 15), st.integers(0, 15)), max_size=40)


@functools.cache
def many_pairs(name, count=6000, skew=4):
    """Enough to fill buffers and grow tables: a few frequent keys among many rare ones."""
    random, case = np.random.default_rng(1), CASES[name]
    keys = (random.random(count) ** skew * count).astype(int).tolist()
    values = random.integers(0, 5000, len(keys)).tolist()
    return case.input(keys, values), case.expected(keys, values)


@each_store_and_case
@settings(max_examples=15)
@given(numbered_pairs, st.sampled_from(WORKERS), st.sampled_from([None, 1, 2, 3, 100]))
def test_a_few_awkward_pairs(store, name, pairs, workers, chunks):
    case, numbers = CASES[name], ([key for key, _ in pairs], [value for _, value in pairs])
    result = case.skeleton().run(case.input(*numbers), store=store, workers=workers, chunks=chunks)
    assert_same_pairs(result.items(), case.expected(*numbers))


@each_store_and_case
def test_many_pairs(store, name):
    x, expected = many_pairs(name)
    for workers, chunks in zip(WORKERS, (1, 5, 31), strict=True):
        result = CASES[name].skeleton().run(x, store=store, workers=workers, chunks=chunks)
        assert_same_pairs(result.items(), expected)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("options", [{"backend": "sequential"}, {"workers": 7, "chunks": 31}])
def test_plain_python_gives_the_same(name, options):
    x, expected = many_pairs(name)
    result = CASES[name].skeleton(is_compiled=False).run(x, **options)
    assert_same_pairs(result.items(), expected)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(("workers", "chunks"), [(1, 1), (2, None), (7, 3)])
def test_more_pairs_than_any_buffer_holds(store, workers, chunks):
    keys = np.random.default_rng(2).integers(0, KEY_RANGE, 600_000)
    values, options = np.arange(len(keys)), {"store": store, "workers": workers, "chunks": chunks}
    lists = CASES["range-list"].skeleton().trace((keys, values), **options)
    assert np.array_equal(np.concatenate(list(lists.result.values())), keys.argsort(kind="stable"))
    assert lists.counters["pairs"] == len(keys)
    assert lists.counters["distinct_keys"] == len(np.unique(keys))
    counts = CASES["range-count"].skeleton().run((keys, values), **options)
    assert np.array_equal(counts.columns(), np.unique(keys, return_counts=True))


@pytest.mark.parametrize("store", [name for name in STORES if STORES[name].buckets_meaning])
@pytest.mark.parametrize("buckets", [1, 3, 100_000])
@pytest.mark.parametrize("name", ["range-count", "range-list"])
def test_buckets_change_no_result(store, buckets, name):
    x, expected = many_pairs(name)
    result = CASES[name].skeleton().run(x, store=store, buckets=buckets, workers=2)
    assert_same_pairs(result.items(), expected)


@pytest.mark.parametrize("store", STORES)
def test_keys_that_are_all_distinct_are_still_reduced(store):
    x = np.arange(3000), np.full(3000, 3, np.uint8)
    result = CASES["range-both-compiled"].skeleton().run(x, store=store)
    assert dict(result) == dict.fromkeys(range(3000), 9)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("key", [-1, KEY_RANGE])
def test_a_key_outside_the_range_is_named(store, key):
    with pytest.raises(ValueError, match=f"key {key},"):
        CASES["range-count"].skeleton().run((np.array([0, key]), np.arange(2)), store=store)


@pytest.mark.parametrize("store", STORES)
def test_arrays_of_two_lengths_are_refused(store):
    pieces = [(np.array([0]), np.ones((1, 3))), (np.array([1]), np.ones((1, 4)))]
    program = ms.MapReduce(emit_rows, "mean", split=list, keys=range(KEY_RANGE))
    with pytest.raises(ValueError, match="one length"):
        program.run(pieces, store=store)


@pytest.mark.parametrize("store", STORES_FOR_ANY_KEY)
@pytest.mark.parametrize("chunks", [1, 3])
def test_a_sum_never_wraps_round(store, chunks):
    x = np.zeros(3, int), np.full(3, 2**62)
    with pytest.raises(OverflowError, match="int64"):
        CASES["int-sum"].skeleton().run(x, store=store, chunks=chunks)


@pytest.mark.parametrize("chunks", [1, 4])
def test_a_dense_sum_never_wraps_round_to_zero(chunks):
    program = ms.MapReduce(emit_rows, "sum", keys=range(KEY_RANGE))
    with pytest.raises(OverflowError, match="int64"):
        program.run((np.zeros(4, int), np.full(4, 2**62)), store="dense", chunks=chunks)


@pytest.mark.parametrize("store", STORES_FOR_ANY_KEY)
def test_sorted_keys_that_differ_only_in_their_high_bits(store):
    keys = np.arange(20_000) << 32
    result = CASES["int-sum"].skeleton().run((keys, keys + 1), store=store)
    assert np.array_equal(result.columns(), (keys, keys + 1))


@pytest.mark.parametrize("scheme", [SortingStore, SearchingStore])
@pytest.mark.parametrize("name", ["int-sum", "word-plain-reducer", "range-mean-of-arrays"])
@pytest.mark.parametrize("key_pool", [False, True])
def test_a_scheme_from_outside_the_package(scheme, name, key_pool):
    x, expected = many_pairs(name)
    trace = CASES[name].skeleton().trace(x, store=scheme, key_pool=key_pool, workers=2)
    assert trace.choices["store"] == scheme.__name__
    assert_same_pairs(trace.result.items(), expected)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("name", ["range-count", "range-list", "range-mean-of-arrays"])
def test_the_key_pool_changes_no_result(store, name):
    x, expected = many_pairs(name)
    for workers in WORKERS:
        result = CASES[name].skeleton().run(x, store=store, key_pool=True, workers=workers)
        assert_same_pairs(result.items(), expected)


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=15)
@given(numbered_pairs, st.booleans(), st.sampled_from(WORKERS))
def test_the_bypass_changes_no_result(name, pairs, is_distinct, workers):
    pairs = list(dict(pairs).items()) if is_distinct else pairs
    case, numbers = CASES[name], ([key for key, _ in pairs], [value for _, value in pairs])
    trace = case.skeleton().trace(
        case.input(*numbers), store="serial", bypass=True, workers=workers
    )
    expected = case.expected(*numbers)
    assert_same_pairs(trace.result.items(), expected)
    assert trace.counters["pooled_keys"] == len(expected)
    assert ("store" not in trace.phases) == (len(expected) == len(pairs))


def under_pressure(name, count=KEY_RANGE, **options):
    """The trace of a case in the smallest heap, once its result has been checked."""
    x, expected = many_pairs(name, count, skew=1.5)
    trace = CASES[name].skeleton().trace(x, heap=HEAP, **{"young": 0.5} | options)
    assert_same_pairs(trace.result.items(), expected)
    return trace


@pytest.mark.parametrize("store", ["auto", *STORES_FOR_ANY_KEY])
@pytest.mark.parametrize("name", ["range-count", "range-list"])
def test_a_tight_heap_changes_no_result(store, name):
    schedules = (1, 1), (2, None), (7, 31), (2, 3)
    for turn, (collector, key_pool) in enumerate(product(COLLECTORS, (False, True))):
        workers, chunks = schedules[(turn + len(store)) % len(schedules)]
        options = {"collector": collector, "key_pool": key_pool, "chunks": chunks}
        assert_spilled(under_pressure(name, store=store, workers=workers, **options))


@pytest.mark.parametrize(("turn", "name"), list(enumerate(CASES)))
def test_every_kind_of_pair_survives_collection(turn, name):
    trace = under_pressure(
        name,
        store=("serial", "concurrent", "cached", "phoenix")[turn % 4],
        key_pool=turn % 4 == 0,
        collector=COLLECTORS[turn // 4 % 2],
        workers=WORKERS[turn % 3],
    )
    assert_collected(trace)
    if CASES[name].keys is not CONSTANT_KEYS and CASES[name].keys is not BOOLS:
        assert_spilled(trace)


@pytest.mark.parametrize("collector", COLLECTORS)
def test_dense_lists_are_spilled(collector):
    assert_spilled(under_pressure("range-list", store="dense", collector=collector, workers=1))


@pytest.mark.parametrize("name", ["word-compiled-combiner-of-words", "range-mean-of-arrays"])
@pytest.mark.parametrize("key_pool", [False, True])
def test_a_collection_folds_what_other_workers_are_still_mapping(name, key_pool):
    assert_spilled(under_pressure(name, store="hash", key_pool=key_pool, workers=7, chunks=31))


@pytest.mark.parametrize("scheme", [SortingStore, SearchingStore])
def test_a_scheme_from_outside_is_collected_too(scheme):
    assert_spilled(under_pressure("int-sum", store=scheme, workers=2))


@pytest.mark.parametrize("store", ["hash", "cached"])
@pytest.mark.parametrize("name", ["range-count", "range-list"])
@pytest.mark.parametrize("young", YOUNG_SHARES)
def test_the_young_space_may_have_any_share(store, name, young):
    assert_spilled(under_pressure(name, store=store, young=young, backend="sequential"))

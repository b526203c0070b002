"""MapReduce on processes and on a Dask cluster."""

import math
import os
import signal
import threading
import time
import tracemalloc
from collections import Counter, UserString, namedtuple
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import mrskel as ms
from mrskel.apps.word_count import count_words
from mrskel.stores.hash import HashStore
from tests.oracles import assert_same_pairs, grouped, words_of

LONG = "pneumonoultramicroscopicsilicovolcanoconiosis"
DOCUMENTS = [f"one two {LONG}{i % 3}\r\nдостопримечательность {i}\n" * 20 for i in range(9)]
NUMBERS = np.random.default_rng(0).integers(0, 50_000, 120_000)


@ms.jit
def places(numbers, rows, emit):
    for i in range(len(numbers)):
        emit(numbers[i], rows[i])


def test_long_words_are_counted(remote):
    trace = ms.apps.word_count().trace(ms.Text(DOCUMENTS), backend=remote, workers=2, chunks=5)
    expected = Counter(words_of("".join(DOCUMENTS)))
    assert dict(trace.result) == expected
    assert trace.result[LONG + "1"] == 60
    assert (trace.counters["pairs"], trace.counters["distinct_keys"]) == (900, len(expected))
    assert trace.counters["peak_bytes"] > 0
    assert (trace.choices["store"], list(trace.phases)) == ("hash", ["map", "reduce"])


def test_documents_keep_their_numbers(remote):
    text = ms.Text(["", *DOCUMENTS])
    index = ms.apps.inverted_index().run(text, backend=remote, workers=2, chunks=4)
    assert (index["one"], index[LONG + "2"], index["7"]) == ([*range(1, 10)], [3, 6, 9], [8])


@pytest.mark.parametrize("options", [{"chunks": 7}, {"heap": "2MB"}], ids=str)
def test_values_stay_in_input_order(remote, options):
    x = NUMBERS, range(len(NUMBERS))
    trace = ms.MapReduce(places).trace(x, backend=remote, workers=2, **options)
    expected = {}
    for row, number in enumerate(NUMBERS.tolist()):
        expected.setdefault(number, []).append(row)
    assert dict(trace.result) == expected
    if "heap" in options:
        assert trace.counters["spilled_bytes"] > 0
        assert len(trace.collections) >= trace.counters["minor_collections"] > 0
        assert trace.counters["peak_bytes"] <= trace.heap == 2_000_000


@pytest.mark.parametrize(
    "options", [{"heap": "1MB"}, {"store": "cached", "bypass": True}], ids=["heap", "bypass"]
)
def test_sums_under_store_options(options):
    keys = np.arange(60_000) % 40_000  # no task sees a key twice, but two tasks share some
    sums = ms.MapReduce(places, "sum").run((keys, keys), backend="processes", workers=2, **options)
    assert np.array_equal(sums.columns()[1], np.bincount(keys, keys))


def test_a_long_word_as_a_folded_value_with_a_shared_set():
    @ms.jit
    def last_word(text, left_out, emit):
        for word in ms.words(text):
            if word not in left_out:
                emit(len(word) > 9, word)

    x = ms.Text(DOCUMENTS), ms.Shared({"two", "достопримечательность"})
    found = ms.MapReduce(last_word, "max").run(x, backend="processes", workers=2, chunks=3)
    assert dict(found) == {False: "one", True: LONG + "2"}


def test_a_combiner_is_tried_on_the_values_of_all_tasks(remote):
    program = ms.MapReduce(lambda chunk, emit: emit(chunk[0], chunk[0]), combine=lambda a, b: a - b)
    with pytest.raises(ValueError, match="combine must be commutative"):
        program.run([1, 2], backend=remote, workers=2)


def test_arrays_of_two_lengths_in_two_tasks_are_refused():
    program = ms.MapReduce(ms.jit(lambda row, emit: emit(len(row), row)), "sum", split=list)
    with pytest.raises(ValueError, match="one length, not 2 and 3"):
        program.run([np.ones(2), np.ones(3)], backend="processes", workers=2)


def test_seeds_follow_the_chunks(remote):
    program = ms.MapReduce(lambda chunk, emit: emit(0, np.random.rand()))  # noqa: NPY002
    found = program.run(range(20), backend=remote, workers=2, seed=3, chunks=20)
    assert found == program.run(range(20), seed=3, chunks=20)
    assert len(set(found[0])) == 20


@pytest.mark.parametrize("x", [[], "", ms.Text([])], ids=["list", "str", "Text"])
def test_no_input(remote, x):
    assert ms.MapReduce(lambda chunk, emit: None).run(x, backend=remote) == {}


def emit_all(items, emit):
    for key, value in items:
        emit(key, value)


def test_equal_compiled_keys_form_one_group():
    """The stores' contract has this layout too, so its kernels are compiled once."""
    x = np.array([math.nan, 0.0, -math.nan, -0.0]), np.arange(4.0)
    found = ms.MapReduce(places, "min").run(x, backend="processes", workers=2, chunks=4)
    assert_same_pairs(found.items(), [(0.0, 1.0), (math.nan, 0.0)])


def test_equal_plain_keys_form_one_group(remote):
    pair = namedtuple("pair", "a b")
    groups = [
        [1, 1.0, True, np.int8(1)],
        [math.nan, float("nan")],
        [0.0, -0.0],
        [None, None],
        [(float("nan"), "a"), pair(math.nan, "a")],
        [frozenset({"a", "b", 2}), frozenset({2.0, "b", "a"})],
        *([f"word{i}", f"word{i}"] for i in range(10)),
    ]
    items = [(key, number) for number, keys in enumerate(groups) for key in keys]
    program = ms.MapReduce(emit_all)
    found = program.run(items, backend=remote, workers=2, chunks=len(items))
    assert sorted(found.values()) == [[number] * len(keys) for number, keys in enumerate(groups)]
    assert found[math.nan] == [1, 1]


def test_keys_of_other_classes_meet_their_equals(remote):
    @dataclass(frozen=True)
    class Town:
        name: str

    keys = [*"abcdef", Town("Bath"), 0.5, *map(UserString, "abcdef"), Fraction(1, 2), Town("Bath")]
    found = ms.MapReduce(emit_all, "count").run([(k, 0) for k in keys], backend=remote, workers=2)
    assert dict(found) == dict.fromkeys([*"abcdef", Town("Bath"), 0.5], 2)


def test_a_key_known_only_by_identity_is_refused():
    with pytest.raises(TypeError, match="not equal to a copy of itself"):
        ms.MapReduce(emit_all).run([(object(), 1)] * 2, backend="processes")


def test_the_portable_hash_does_not_depend_on_the_hash_seed(start_python):
    script = """
        from mrskel.mapreduce.plain_parcels import portable_hash
        print(portable_hash(("word", b"b", None, float("nan"), frozenset("abc"), 2.5)))
    """
    started = [start_python(script, PYTHONHASHSEED=seed) for seed in (1, 2)]
    first, second = (int(process.communicate()[0]) for process in started)
    assert first == second


@pytest.mark.parametrize("reduce", ["mean", "min", None, lambda key, values: values[::-1]])
def test_plain_reducers(reduce):
    items = [(i % 3, i * i % 7) for i in range(30)]
    oracle = {"mean": lambda v: sum(v) / len(v), "min": min, None: list}.get(reduce, reversed)
    expected = [(key, oracle(values)) for key, values in grouped(items)]
    expected = [(key, list(each) if callable(reduce) else each) for key, each in expected]
    found = ms.MapReduce(emit_all, reduce).run(items, backend="processes", workers=2)
    assert_same_pairs(found.items(), expected)


def test_plain_mappers_run_in_the_workers(remote):
    program = ms.MapReduce(lambda chunk, emit: emit(os.getpid(), 1), "sum")
    assert os.getpid() not in program.run(range(8), backend=remote)


def test_a_mapper_may_change_its_own_chunk_but_not_a_shared_list():
    program = ms.MapReduce(lambda own, shared, emit: emit(own.pop(), shared and shared.pop()))
    assert list(program.run(([5, 6], ms.Shared([])), backend="processes")) == [5, 6]
    with pytest.raises(RuntimeError, match="the change would be lost"):
        program.run(([5, 6], ms.Shared([1, 2])), backend="processes")


def test_a_large_global_array_is_compiled_in_once():
    table = np.arange(200_000)
    program = ms.MapReduce(ms.jit(lambda rows, emit: emit(0, table[rows[0]])), "max")
    first, second = (program.trace(range(8), backend="processes", workers=1) for _ in range(2))
    assert dict(second.result) == {0: 7}
    assert first.compile_seconds > 0 == second.compile_seconds


def test_parcels_do_not_pass_through_the_caller(remote):
    """Sixteen megabytes of values cross between the workers. A number for each key returns."""

    def bulky(chunk, emit):
        for number in chunk:
            emit(number % 2, os.urandom(2 * 10**6))

    program = ms.MapReduce(bulky, lambda key, values: sum(map(len, values)))
    program.run(range(1), backend=remote)  # imports, which would be counted
    with peak_allocation() as peak:
        found = program.run(range(8), backend=remote)
    assert dict(found) == {0: 8 * 10**6, 1: 8 * 10**6}
    assert peak() < 1.5 * 10**6


@contextmanager
def peak_allocation():
    """The scheduler of a local cluster is in this process too, so it is counted."""
    tracemalloc.start()
    try:
        yield lambda: peak
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()


@pytest.fixture
def novels(tmp_path):
    """One file of 4 MB."""
    path = tmp_path / "novels.txt"
    path.write_text(str(ms.datasets.novels()))
    return path


def test_workers_read_one_large_file_between_them(remote, novels):
    text, count = ms.read_text(novels), ms.Pipe(lambda x: x, ms.apps.string_match(["emma", "the"]))
    expected = Counter(words_of(text.documents[0]))
    count.run("to import what is needed", backend=remote)
    with peak_allocation() as peak:
        trace = count.trace(text, backend=remote, workers=2)
    assert trace.result == {"emma": expected["emma"], "the": expected["the"]}
    assert [task.name for task in trace.tasks].count("map") == 2
    assert peak() < 1.5 * 10**6


def test_a_file_that_has_changed_or_gone_is_an_error(remote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("a.txt")
    path.write_text("one two")
    text, count = ms.read_text(path), ms.apps.word_count()
    assert dict(count.run(text, backend=remote)) == {"one": 1, "two": 1}
    path.write_text("one ten")
    with pytest.raises(ValueError, match=r"a\.txt is not as read_text found it"):
        count.run(text, backend=remote)
    path.unlink()
    with pytest.raises(FileNotFoundError, match=r"a\.txt .* Every worker must see the file"):
        count.run(text, backend=remote)
    assert dict(count.run(text)) == {"one": 1, "two": 1}


@pytest.fixture(scope="module")
def own_client():
    """A cluster of our own, since its workers get killed."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            n_workers=2,
            threads_per_worker=1,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("phase", ["map", "reduce"])
def test_the_count_is_exact_when_a_worker_is_killed(own_client, novels, tmp_path, phase):
    """One task is held until its worker, which has made parcels before, has been killed."""
    log, victim = tmp_path / "map tasks", tmp_path / "victim"

    def hold_once():
        if not victim.is_symlink() and log.exists() and str(os.getpid()) in log.read_text().split():
            with suppress(FileExistsError):
                victim.symlink_to(str(os.getpid()))
                threading.Event().wait(120)

    class Logged(HashStore):
        def sink(self):
            if phase == "map":
                hold_once()
            with log.open("a") as file:
                print(os.getpid(), file=file)
            return super().sink()

    def held_count(word, ones):
        if word.endswith("ing"):
            hold_once()
        return len(ones)

    text = ms.read_text(novels)
    program = ms.MapReduce(count_words, "sum" if phase == "map" else held_count)
    future = program.submit(text, backend=own_client, workers=2, chunks=8, store=Logged)
    while not (victim.is_symlink() or future.done()):
        time.sleep(0.01)
    assert not future.done()
    os.kill(int(str(victim.readlink())), signal.SIGKILL)
    assert dict(future.result(120)) == Counter(words_of(text.documents[0]))
    if phase == "reduce":
        assert len(log.read_text().split()) > 8  # parcels were lost, and made again

"""MapReduce as a skeleton: building one, nesting it, and stopping it."""

import gc
import operator
import random
import time
import weakref

import numpy as np
import pytest

import mrskel as ms


def by_parity(numbers, emit):
    for i in range(len(numbers)):
        if numbers[i] < 0:
            raise ValueError("negative")
        emit(numbers[i] % 2, numbers[i])


def yields(chunk, emit):
    yield chunk, 1


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"mapper": "sum"}, TypeError, "must be a function"),
        ({"mapper": lambda chunk: 1}, TypeError, r"mapper\(chunk, emit\)"),
        ({"mapper": yields}, TypeError, "not yield"),
        ({"mapper": ms.jit(yields)}, TypeError, "not yield"),
        ({"reduce": "summ"}, ValueError, "Did you mean 'sum'"),
        ({"reduce": sum}, TypeError, "in quotes"),
        ({"reduce": lambda values: 1}, TypeError, r"reduce\(key, values\)"),
        ({"reduce": "sum", "combine": operator.add}, ValueError, "cannot go with"),
        ({"combine": lambda a: a}, TypeError, r"combine\(a, b\)"),
        ({"keys": range(1, 5)}, ValueError, r"range\(n\)"),
    ],
)
def test_a_wrong_program_is_refused_when_it_is_built(arguments, error, message):
    with pytest.raises(error, match=message):
        ms.MapReduce(**{"mapper": by_parity} | arguments)


@pytest.mark.parametrize(
    ("mapper", "store", "message"),
    [
        (by_parity, "hash", "with a compiled mapper"),
        (ms.jit(by_parity), "pheonix", "Did you mean 'phoenix'"),
        (ms.jit(by_parity), "dense", r"keys=range\(n\)"),
    ],
)
def test_a_wrong_store_is_refused_before_the_run(mapper, store, message):
    with pytest.raises(ValueError, match=message):
        ms.Pipe(list, ms.MapReduce(mapper)).submit([1], store=store)


def test_a_plain_mapper_that_returns_its_pairs_is_refused():
    with pytest.raises(TypeError, match="Call emit"):
        ms.MapReduce(lambda chunk, emit: [(each, 1) for each in chunk]).run([1])


def test_a_plain_mapper_may_be_a_comprehension_that_emits_nothing():
    program = ms.MapReduce(lambda rows, emit: [[emit(n, 1) for n in row] for row in rows], "sum")
    assert program.run([[], [5]]) == {5: 1}


@pytest.mark.parametrize("options", [{"backend": "sequential"}, {"workers": 1}, {"workers": 7}])
def test_nesting(muscle, options):
    sums = ms.MapReduce(muscle(by_parity), "sum")
    step = ms.Pipe(sums, lambda result: [2 * sum(result.values()), 1])
    program = ms.Map(lambda n: [range(size) for size in range(n)], ms.For(2, step), list)
    assert program.run(5, **options) == [[4 * total + 2, 1] for total in (0, 0, 1, 3, 6)]


def test_a_mapper_may_run_another_mapreduce():
    def count_inside(lines, emit):
        for line in lines:
            emit(0, len(ms.apps.word_count().run(line, workers=1)))

    assert ms.MapReduce(count_inside).run(["a b a", "c"], workers=1) == {0: [2, 1]}


def test_one_skeleton_serves_many_runs_at_once(muscle):
    program = ms.MapReduce(muscle(by_parity), "sum")
    futures = {n: program.submit(range(2 * n)) for n in range(1000, 1008)}
    assert all(future.result() == {0: n * (n - 1), 1: n * n} for n, future in futures.items())


def test_a_trace_counts_pairs_and_keys(muscle):
    trace = ms.MapReduce(muscle(by_parity), "sum").trace(range(100))
    assert (trace.counters["pairs"], trace.counters["distinct_keys"]) == (100, 2)
    assert {"map", "reduce"} <= set(trace.phases)


def test_a_seed_gives_one_result_for_any_workers(muscle):
    def draw(chunk, emit):
        emit(0, random.random())
        emit(0, np.random.random())  # noqa: NPY002

    def drawn(**options):
        return ms.MapReduce(muscle(draw)).run(range(50), **options)[0]

    assert drawn(seed=1, workers=1) == drawn(seed=1, workers=7) != drawn(seed=2)
    assert len(set(drawn(seed=1))) == len(drawn(seed=1))


def test_a_mapper_that_raises_does_not_leak_its_input(muscle):
    numbers = np.arange(1000)[::-1] - 1
    watch = weakref.ref(numbers)
    with pytest.raises(ValueError, match="negative") as raised:
        ms.MapReduce(muscle(by_parity), "sum").run(numbers)
    assert "MapReduce" in raised.value.__notes__[0]
    del numbers, raised
    gc.collect()
    assert watch() is None


def test_cancelling_stops_a_compiled_mapper_in_mid_chunk():
    @ms.jit
    def endless(numbers, started, emit):
        while True:
            started[0] += 1
            emit(started[0] % 1000, 1)
            emit(-(started[0] // 1000), 1)

    started = np.zeros(1, int)
    future = ms.MapReduce(endless, "sum").submit(([0], ms.Shared(started)))
    while not (started[0] or future.done()):
        time.sleep(0.01)
    assert future.cancel()
    future.wait_stopped()
    assert ms.MapReduce(ms.jit(by_parity), "sum").run(range(4)) == {0: 2, 1: 4}


def test_python_exits_while_a_compiled_mapper_runs(start_python):
    script = """
        import time
        import numpy as np
        import mrskel as ms

        @ms.jit
        def endless(text, turns, emit):
            while True:
                for word in ms.words(text):
                    turns[0] += 1
                    emit(word, 1)

        turns = np.zeros(1, int)
        future = ms.MapReduce(endless, "sum").submit(("a b\\n" * 10**5, ms.Shared(turns)))
        while not (turns[0] or future.done()):
            time.sleep(0.01)
        print(future.done())
    """
    process = start_python(script)
    assert (process.communicate(timeout=300)[0], process.returncode) == ("False\n", 0)


def test_a_seed_does_not_outlast_its_run():
    program = ms.MapReduce(ms.jit(lambda chunk, emit: emit(0, np.random.random())), "sum")  # noqa: NPY002
    drawn = [program.run([1], seed=seed, backend="sequential")[0] for seed in (1, None, 1, None)]
    assert drawn[0] == drawn[2]
    assert drawn[1] != drawn[3]


def test_chunks_of_a_list_beside_a_range_may_differ_in_type():
    @ms.jit
    def mapper(rows, items, emit):
        for _, value in items:
            emit(0, value)

    x = range(64), [(1, True)] * 32 + [(1, 0.5)] * 32
    assert ms.MapReduce(mapper, "sum").run(x)[0] == 48


def test_large_arrays_of_a_mappers_old_versions_are_freed():
    def run_with(table):
        mapper = ms.jit(lambda chunk, emit: emit(0, table[chunk[0]]))
        assert ms.MapReduce(mapper, "sum").run([1])[0] == table[1]
        return weakref.ref(table)

    first, *_ = [run_with(np.full(200_000, version)) for version in range(3)]
    for _ in range(3):  # numba lets go of a function in several steps
        gc.collect()
    assert first() is None

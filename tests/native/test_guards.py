"""A mistake in compiled code costs an error: no memory, no thread and not the process."""

import gc
import math
import time
import tracemalloc
import weakref

import numba
import numpy as np
import pytest

import mrskel as ms
from tests.memory.pressure import emit_rows, scattered

SIZE = 10**6


def made(size):
    return np.ones(size), [0.0] * size


def beyond(numbers):
    return numbers[len(numbers)]


def wasteful(numbers, emit):
    array, items = made(SIZE)
    doubled = array * 2
    chosen = doubled[doubled > 0]
    for turn in range(200):
        emit(0, np.full(300, turn)[1] + items[turn])
    if numbers[0] == 1:
        raise ValueError("No", numbers[0])
    if numbers[0] == 2:
        emit(0, beyond(chosen[5:]))
    emit(numbers[0], array[0] + doubled[0] + chosen[0] + items[0])


@pytest.fixture
def traced_bytes():
    """numba allocates through Python's raw allocator, which tracemalloc watches."""
    yield lambda: (gc.collect(), tracemalloc.get_traced_memory()[0])[1]
    tracemalloc.stop()


@pytest.mark.parametrize(("first", "error"), [(1, ValueError), (2, IndexError), (3, ValueError)])
def test_a_mapper_that_raises_frees_what_it_made(first, error, traced_bytes):
    program = ms.MapReduce(ms.jit(wasteful), "sum", keys=range(3))
    assert program.run([0]) == {0: sum(range(200)) + 5}
    tracemalloc.start()
    for _ in range(20):
        with pytest.raises(error):
            program.run([first])
    assert tracemalloc.get_traced_memory()[1] > 4 * 8 * SIZE
    assert traced_bytes() < SIZE


def test_dead_temporaries_do_not_add_to_the_peak(traced_bytes):
    @ms.jit
    def thrice(size):
        return np.ones(size)[0] + np.ones(size)[1] + np.ones(size)[2]

    assert thrice(3) == 3
    tracemalloc.start()
    thrice(SIZE)
    assert 8 * SIZE < tracemalloc.get_traced_memory()[1] < 9 * SIZE
    assert traced_bytes() < SIZE


def test_a_muscle_that_raises_lets_go_of_its_input():
    numbers = np.arange(10)
    watch = weakref.ref(numbers)
    with pytest.raises(IndexError):
        ms.Seq(ms.jit(lambda x: beyond(x[1:]) + x.sum())).run(numbers)
    del numbers
    gc.collect()
    assert watch() is None


def complain(numbers):
    raise ValueError("These are wrong", numbers)


def caught_in_a_loop(numbers, last):
    total = 0
    for i in range(5):
        try:
            total += 10 // numbers[i]
        except Exception:
            total += 100
    return total + int(beyond(numbers[:0]) if last else 0)


def caught_twice(numbers, last):
    try:
        try:
            total = beyond(numbers)
        except Exception:
            total = 1
        if total:
            total += beyond(numbers)
    except Exception:
        total = 2
    return total + int(beyond(numbers[:0]) if last else 0)


@pytest.mark.parametrize("function", [caught_in_a_loop, caught_twice])
def test_an_error_after_a_handled_one_is_not_swallowed(function):
    compiled = ms.jit(function)
    assert compiled(np.array([5, 0, 2]), False) == function([5, 0, 2], False)
    with pytest.raises(IndexError):
        compiled(np.array([5, 0, 2]), True)


def test_what_outlives_a_raise_is_not_freed():
    @ms.jit
    def survivor(size):
        rows = [np.full(size, i) for i in range(100)]
        last = rows[-1][1:]
        try:
            beyond(last)
        except Exception:
            last[0] += 1
        if last[0] == 100 and size == SIZE // 10:
            complain(np.full(size, 7))
        return last, rows[3]

    assert [each.tolist() for each in survivor(200)] == [[100] + [99] * 198, [3] * 200]
    with pytest.raises(ValueError, match="wrong") as raised:
        survivor(SIZE // 10)
    survivor(SIZE // 10 - 1)
    assert (raised.value.args[1] == 7).all()


def test_recursion_without_end_is_an_error(start_python):
    script = """
        import mrskel as ms

        def even(n):
            return 0 if n == 0 else odd(n - 1) * 3 % 7

        def odd(n):
            return 1 if n == 0 else even(n - 1) + 1

        @ms.jit
        def depth(n):
            return 0 if n == 0 else depth(n - 1) + 1

        for muscle in (depth, ms.jit(even)):
            for backend in ("sequential", "threads", "threads"):
                try:
                    ms.Seq(muscle).run(-1, backend=backend)
                except RecursionError as error:
                    print("base case" in str(error))
        print(depth(10_000))
    """
    assert start_python(script).communicate(timeout=120)[0].split() == ["True"] * 6 + ["10000"]


def forgets_to_step(numbers, started, emit):
    i, started[0] = 0, 1
    while i < len(numbers):
        emit(numbers[i], 1)


def steps_only_sometimes(numbers, started, emit):
    i, started[0] = 0, 1
    while i < len(numbers):
        if numbers[i]:
            emit(numbers[i], 1)
            i += 1


def starts_again(numbers, started, emit):
    i, started[0] = 0, 1
    while i <= len(numbers):
        emit(0, 1)
        i *= numbers[0]
        i += 1


@pytest.mark.parametrize("endless", [forgets_to_step, steps_only_sometimes, starts_again])
def test_a_mapper_that_never_fills_its_buffer_can_be_cancelled(endless):
    started = np.zeros(1, int)
    program = ms.MapReduce(ms.jit(endless), "sum", keys=range(1))
    future = program.submit(([0], ms.Shared(started)))
    while not (started[0] or future.done()):
        time.sleep(0.01)
    assert future.cancel()
    assert future.wait_stopped(60)


def test_a_flat_index_is_checked():
    @ms.jit
    def move(grid, source, target):
        grid.flat[target] = grid.flat[source]

    grid = np.arange(4).reshape(2, 2)
    move(grid, -1, -4)
    assert grid.tolist() == [[3, 1], [2, 3]]
    for places in ((4, 0), (0, 4), (-5, 0), (0, -5)):
        with pytest.raises(IndexError):
            move(grid, *places)


def test_bincount_refuses_a_negative_first_number():
    count = ms.jit(lambda numbers: np.bincount(numbers))
    assert count(np.array([0, 2])).tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="non-negative"):
        count(np.array([-1, 2]))


def test_python_cannot_be_handed_an_array_in_mid_call():
    kept = []

    @ms.jit
    def keep(size):
        array = np.ones(size)
        with numba.objmode():
            kept.append(array)

    with pytest.raises(ms.CompileError, match="objmode"):
        keep(3)


def test_division_by_zero_raises():
    divide = ms.jit(lambda a, b: (a // b, a % b))
    with pytest.raises(ZeroDivisionError):
        divide(1, 0)
    assert divide(-(2**63), -1)[1] == 0  # the processor's own division would end the process


def times(a, b):
    return a * b


@pytest.mark.parametrize("skeleton", [ms.Reduce, ms.Scan])
def test_a_compiled_fold_is_exact_or_raises(skeleton):
    program = skeleton(ms.jit(lambda a, b: times(a, b)))
    assert np.max(program.run(range(1, 21))) == math.factorial(20)
    for chunks in (1, None, 21):
        with pytest.raises(OverflowError, match="does not fit"):
            program.run(range(1, 22), chunks=chunks)


def test_a_compiled_combiner_is_exact_or_raises(muscle):
    @muscle
    def each(numbers, emit):
        for number in numbers:
            emit(0, number)

    program = ms.MapReduce(each, combine=ms.jit(times))
    assert program.run(range(1, 21)) == {0: math.factorial(20)}
    with pytest.raises(OverflowError, match="int64"):
        program.run(range(1, 22))


def test_a_fold_of_uint64_wraps_round():
    assert ms.Reduce(ms.jit(times)).run(np.full(3, 2**32 + 1, np.uint64)) == 3 * 2**32 + 1


@pytest.mark.parametrize("role", ["reduce", "combine"])
def test_a_plain_reducers_stop_iteration_surfaces_after_a_compiled_mapper(role):
    with pytest.raises(StopIteration):
        ms.MapReduce(emit_rows, **{role: lambda a, b: next(iter(()))}).run(scattered(100, 5))

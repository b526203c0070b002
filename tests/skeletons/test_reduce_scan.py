import operator
from functools import reduce
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrskel as ms

RANDOM = np.random.default_rng(1)


def add(a, b):
    return a + b


def then(first, second):
    """Compose two maps x -> m * x + c."""
    return first[0] * second[0], first[1] * second[0] + second[1]


def check(op, x, expected, **options):
    scanned = ms.Scan(op).run(x, **options)
    assert isinstance(scanned, np.ndarray if isinstance(x, np.ndarray) else list)
    np.testing.assert_array_equal(scanned, expected, strict=True)
    np.testing.assert_array_equal(ms.Reduce(op).run(x, **options), expected[-1], strict=True)


@given(st.text("abc", min_size=1), st.sampled_from([None, 1, 3, 100]))
def test_order_is_kept(text, chunks):
    for x in (text, list(text), tuple(text)):
        check(add, x, list(accumulate(text)), chunks=chunks)
    assert ms.Reduce(add).run(iter(text)) == text


@pytest.mark.parametrize("op", [add, ms.jit(add), np.add], ids=["plain", "compiled", "ufunc"])
def test_nothing_is_truncated(op):
    check(op, np.full(300, 200, np.uint8), 200 * np.arange(1, 301))
    check(op, np.ones(20, bool), np.arange(1, 21))
    check(op, range(40, 0, -3), list(accumulate(range(40, 0, -3))))
    check(op, [1, 2, 0.5], [1, 3, 3.5])
    check(op, np.array([7]), np.array([7]))


def test_integers_may_give_floats(muscle):
    check(muscle(lambda a, b: a + b + 0.5), np.arange(9), np.arange(9).cumsum() + np.arange(9) / 2)


def test_rows_and_tuples(muscle):
    maps = RANDOM.integers(-2, 3, (30, 2)) | 1
    expected = list(accumulate(map(tuple, maps.tolist()), then))
    check(muscle(then), maps, np.array(expected))
    assert ms.Scan(muscle(then)).run(list(map(tuple, maps.tolist()))) == expected
    matrices = RANDOM.integers(0, 3, (20, 2, 2)) + 0.0
    check(muscle(lambda a, b: a @ b), matrices, np.array(list(accumulate(matrices, np.dot))))


def test_compiled_ops_on_other_items():
    assert ms.Reduce(ms.jit(add)).run(["to", "ge", "ther"]) == "together"
    highest = ms.Reduce(ms.jit(lambda a, b: a if a[0] > b[0] else b))
    assert highest.run([(0.5, 1), (2.5, 2**53 + 1)]) == (2.5, 2**53 + 1)


def test_floats_round_alike_everywhere():
    x = RANDOM.random(10_001)
    expected = ms.Scan(add).run(x, workers=1)
    np.testing.assert_allclose(expected, x.cumsum())
    for workers in (1, 3):
        check(ms.jit(add), x, expected, workers=workers)


@pytest.mark.parametrize("left_over", range(4))
def test_a_long_chunk_is_folded_whole_and_in_order(left_over):
    def then_packed(first, second):
        """`then`, modulo a prime, with m and c as the two digits of one number."""
        m, c = divmod(second, 10_007)
        return first // 10_007 * m % 10_007 * 10_007 + (first * m + c) % 10_007

    x = RANDOM.integers(10_007, 10_007**2, 2**16 + left_over)
    assert ms.Reduce(ms.jit(then_packed)).run(x, chunks=1) == reduce(then_packed, x.tolist())


def test_chunks_are_honoured():
    tasks = ms.Reduce(add).trace(range(100), chunks=5).tasks
    assert [task.name for task in tasks].count("total") == 5


def test_none_and_nothing():
    first_known = ms.Scan(lambda a, b: b if a is None else a)
    assert first_known.run([None, None, 3, None]) == [None, None, 3, 3]
    assert first_known.run(np.array([None, "a", None])).tolist() == [None, "a", "a"]
    assert first_known.run([]) == []
    assert ms.Scan(np.add).run(np.empty((0, 3))).shape == (0, 3)
    with pytest.raises(ValueError, match="at least one item"):
        ms.Reduce(add).run([])


def test_nesting():
    program = ms.Map(list, ms.Reduce(operator.mul), list)
    assert program.run([[2, 3], [4, 5]]) == [6, 20]
    assert repr(program) == "Map(list, Reduce(mul), list)"


def test_on_processes():
    x = np.arange(1000)
    for op in (ms.jit(lambda a, b: a + b), np.add, operator.add):
        check(op, x, x.cumsum(), backend="processes", workers=2)
    stencil = ms.Stencil(ms.jit(lambda w: w[2] - w[0]), edge="wrap")
    found = stencil.run(x, backend="processes", workers=2, chunks=3)
    np.testing.assert_array_equal(found, np.roll(x, -1) - np.roll(x, 1))

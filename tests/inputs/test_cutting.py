"""Every form of input, with a compiled mapper and a plain one."""

import numpy as np
import pytest

import mrskel as ms

NUMBERS = np.arange(20)
GRID = np.arange(40).reshape(20, 2)


def each_number(numbers, emit):
    for number in numbers:
        emit(0, number)


def each_row(rows, emit):
    for row in rows:
        emit(0, row[0] + row[1])


@pytest.mark.parametrize(
    "numbers",
    [
        NUMBERS,
        NUMBERS[::-3],
        np.frombuffer(NUMBERS.tobytes(), NUMBERS.dtype),
        NUMBERS.astype(">i8"),
        NUMBERS.astype(np.float16),
        NUMBERS.tolist(),
        [1, 2, 0.5],
        range(50, 0, -7),
        [7],
    ],
    ids=[
        "array",
        "strided",
        "read-only",
        "big-endian",
        "float16",
        "list",
        "mixed",
        "range",
        "single",
    ],
)
def test_numbers_arrive_in_order(muscle, numbers):
    for chunks in (None, 1, 1000):
        assert ms.MapReduce(muscle(each_number)).run(numbers, chunks=chunks) == {0: list(numbers)}


@pytest.mark.parametrize(
    "rows",
    [np.asfortranarray(GRID), GRID.tolist(), list(map(tuple, GRID.tolist()))],
    ids=["fortran", "lists", "tuples"],
)
def test_rows_arrive_in_order(muscle, rows):
    assert ms.MapReduce(muscle(each_row)).run(rows, chunks=2) == {0: GRID.sum(axis=1).tolist()}


@pytest.mark.parametrize("nothing", [[], range(0), np.empty((0, 2)), ms.Text([])])
def test_no_input_gives_no_pairs_whatever_the_muscles_expect(muscle, nothing):
    first_parts = muscle(lambda a, b: (a[0] + b[0],))
    program = ms.MapReduce(muscle(each_row), muscle(lambda k, v: len(k)), combine=first_parts)
    assert program.run(nothing) == {}


def test_parts_are_cut_together_and_shared_ones_passed_whole(muscle):
    def weigh(row_numbers, rows, weights, offset, emit):
        for i in range(len(rows)):
            emit(row_numbers[i], (rows[i, 0] * weights[0] + rows[i, 1] * weights[1]) + offset)

    x = range(len(GRID)), GRID, ms.Shared([2, 3]), ms.Shared(1)
    result = ms.MapReduce(muscle(weigh), "sum").run(x, chunks=3)
    assert result == dict(enumerate(GRID @ [2, 3] + 1))


def test_split_may_give_anything(muscle):
    def count_up(start, stop, emit):
        for number in range(start, stop):
            emit(0, number)

    program = ms.MapReduce(muscle(count_up), split=lambda ends: iter(ends.items()))
    assert program.run({5: 7, 0: 2}) == {0: [5, 6, 0, 1]}


def test_split_may_give_pieces_of_several_types(muscle):
    program = ms.MapReduce(muscle(each_number), "sum", split=list)
    assert program.run([[1, 2], [], np.array([0.5]), range(3)]) == {0: 6.5}


def test_split_may_give_text(muscle):
    count_words = muscle(ms.apps.word_count().mapper.plain)
    program = ms.MapReduce(count_words, "sum", split=lambda text: text.split("|"))
    assert program.run("a b||b") == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        ({"a": 1}, TypeError, "split="),
        (np.array(1), TypeError, "cannot cut"),
        (([1, 2], [1]), ValueError, "equal lengths, not 2, 1"),
        (("text", [1]), ValueError, "ms.Shared"),
        (ms.Shared([1]), ValueError, "nothing to cut"),
        (([1], [1]), TypeError, "mapper with 2 parts"),
    ],
)
def test_input_that_cannot_be_cut(muscle, x, error, message):
    with pytest.raises(error, match=message):
        ms.MapReduce(muscle(each_number)).run(x)


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.ma.masked_equal([1, 2], 2), TypeError, "compressed"),
        ([2**64], ValueError, "64-bit"),
        ([2**53 + 1, 0.5], ValueError, "64-bit"),
        ([{"a": 1}], ms.CompileError, "Compiled code takes"),
    ],
)
def test_input_that_compiled_code_would_get_wrong(x, error, message):
    with pytest.raises(error, match=message):
        ms.MapReduce(ms.jit(each_number)).run(x)

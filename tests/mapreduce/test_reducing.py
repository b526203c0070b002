"""Keys, values, reducers and combiners, beyond what the stores' contract covers."""

import collections
import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest

import mrskel as ms
from tests.oracles import assert_same_pairs

NUMBERS = np.array([3, 1, 4, 1, 5, 9, 2, 6])


def by_parity(numbers, emit):
    for i in range(len(numbers)):
        emit(numbers[i] % 2, numbers[i])


def all_to_one(values, emit):
    for i in range(len(values)):
        emit(0, values[i])


def test_integers_beside_floats_are_not_truncated(muscle):
    def one_and_a_half(chunk, emit):
        emit(0, 1)
        emit(0, 0.5)

    assert ms.MapReduce(muscle(one_and_a_half), "sum").run([0]) == {0: 1.5}


def test_an_integer_key_is_not_rounded_to_a_float():
    @ms.jit
    def both_kinds(keys, emit):
        emit(keys[0], 1)
        emit(0.5, 1)

    with pytest.raises(OverflowError, match=r"2\*\*53"):
        ms.MapReduce(both_kinds).run([2**53 + 1])


@pytest.mark.parametrize(
    ("values", "name", "expected"),
    [
        (np.array([True, False, True]), "sum", 2),
        (np.array([True, False, True]), "min", False),
        (np.array([1, 2, 4]), "mean", 7 / 3),
        (np.full(3, 2**62), "mean", 2.0**62),
        (np.array([2**24, 1, 1], np.float32), "sum", 2.0**24 + 2),
        ([(1, 0.5), (2, 1.0)], "mean", (1.5, 0.75)),
        (np.full((300, 2), 200, np.uint8), "sum", np.array([60_000, 60_000])),
        (np.array([[1.0, math.nan], [2.0, 0.0]]), "max", np.array([2.0, math.nan])),
        (np.empty((2, 0), np.uint8), "sum", np.empty(0)),
    ],
)
def test_named_reducers(muscle, values, name, expected):
    result = ms.MapReduce(muscle(all_to_one), name).run(values, chunks=2)
    assert_same_pairs(result.items(), [(0, expected)])


@pytest.mark.parametrize(("name", "expected"), [("min", (1, math.nan)), ("max", (2, math.nan))])
def test_a_nan_in_a_tuple_wins_in_any_order(muscle, name, expected):
    for values in itertools.permutations([(1, 0.5), (1, math.nan), (2, 0.5), (2, math.nan)]):
        result = ms.MapReduce(muscle(all_to_one), name).run(list(values), chunks=2)
        assert_same_pairs(result.items(), [(0, expected)])


def test_a_sum_of_arrays_never_wraps_round(muscle):
    with pytest.raises(OverflowError):
        ms.MapReduce(muscle(all_to_one), "sum").run(np.full((3, 2), 2**62))


@pytest.mark.parametrize("chunks", [1, 3])
def test_a_plain_sum_is_exact_beyond_64_bits(chunks):
    assert ms.MapReduce(all_to_one, "sum").run(np.full(3, 2**62), chunks=chunks) == {0: 3 * 2**62}


def test_words_cannot_be_summed(muscle):
    with pytest.raises(TypeError, match="needs numbers"):
        ms.MapReduce(muscle(lambda chunk, emit: emit(0, "word")), "sum").run([0])


def test_count_takes_any_value(muscle):
    assert ms.MapReduce(muscle(lambda chunk, emit: emit(0, None)), "count").run([0]) == {0: 1}


def test_a_scratch_array_is_copied_at_each_emit(muscle):
    def reuse(numbers, emit):
        scratch = np.zeros(1)
        for number in numbers:
            scratch[0] = number
            emit(0, scratch)

    result = ms.MapReduce(muscle(reuse)).run(NUMBERS, chunks=1)
    assert np.concatenate(result[0]).tolist() == NUMBERS.tolist()


def test_a_scratch_array_in_a_tuple_is_copied_too():
    def reuse(numbers, emit):
        scratch = np.zeros(1)
        for scratch[0] in numbers:
            emit(0, (scratch, 1))

    assert ms.MapReduce(reuse, "sum").run(NUMBERS, chunks=1) == {0: (np.array([31]), 8)}


@pytest.mark.parametrize(
    ("reducer", "expected"),
    [
        (lambda key, values: (key, values.max(), values.mean()), [(0, 6, 4.0), (1, 9, 3.8)]),
        (lambda key, values: [each for each in values if each > 6], [[], [9]]),
        (lambda key, values: values[:2] * 2, [np.array([8, 4]), np.array([6, 2])]),
        (lambda key, values: "many" if len(values) > 3 else "few", ["few", "many"]),
    ],
    ids=["tuple", "list", "array", "string"],
)
def test_what_a_reducer_may_return(muscle, reducer, expected):
    for mapper in (by_parity, ms.jit(by_parity)):
        result = ms.MapReduce(mapper, muscle(reducer)).run(NUMBERS)
        assert result == dict(enumerate(expected))


@pytest.mark.parametrize(
    ("values", "reducer", "expected"),
    [
        (NUMBERS > 3, lambda key, values: values.sum(), 4),
        (np.eye(2), lambda key, values: values[:, 0].sum() + values.shape[1], 3),
        ([(1, 0.5), (2, 1.0)], lambda key, values: values[-1][1] + len(values), 3),
    ],
    ids=["booleans", "arrays", "tuples"],
)
def test_what_a_reducer_is_given(muscle, values, reducer, expected):
    assert ms.MapReduce(muscle(all_to_one), muscle(reducer)).run(values) == {0: expected}


def test_a_reducers_bounds_are_checked(muscle):
    with pytest.raises(IndexError):
        ms.MapReduce(muscle(by_parity), muscle(lambda k, values: values[len(values)])).run(NUMBERS)


@pytest.mark.parametrize("mapper", [by_parity, ms.jit(by_parity)])
@pytest.mark.parametrize(
    "reducer", [lambda k, v: v[0] * len(v), ms.jit(lambda k, v: v[0] * len(v))]
)
def test_a_reducer_gets_the_combiners_one_value(muscle, mapper, reducer):
    program = ms.MapReduce(mapper, reducer, combine=muscle(lambda a, b: a + b))
    assert program.run(NUMBERS) == {0: 12, 1: 19}


def test_a_combiner_may_work_in_place_on_arrays(muscle):
    def add_into(a, b):
        a += b
        return a

    rows = np.ones((50, 2))
    assert ms.MapReduce(muscle(all_to_one), combine=muscle(add_into)).run(rows) == {0: [50, 50]}
    assert (rows == 1).all()


def test_rounding_does_not_count_against_a_combiner(muscle):
    values = np.random.default_rng(4).normal(size=100) * 10.0 ** np.arange(-50, 50)
    result = ms.MapReduce(muscle(all_to_one), combine=muscle(lambda a, b: a + b)).run(values)
    assert result[0] == pytest.approx(values.sum())


@pytest.mark.parametrize("mapper", [by_parity, ms.jit(by_parity)])
@pytest.mark.parametrize(
    ("combine", "law"), [(lambda a, b: (a + b) / 2, "associative"), (lambda a, b: a - b, "commut")]
)
def test_an_unlawful_combiner_is_refused_with_a_counterexample(muscle, mapper, combine, law):
    with pytest.raises(ValueError, match=rf"must be {law}.* combine\(\d"):
        ms.MapReduce(mapper, combine=muscle(combine)).run(NUMBERS)


def test_plain_keys_and_values_may_be_anything():
    point, moment = collections.namedtuple("Point", "x y")(1, 2), np.datetime64(1, "ns")
    keys = [None, "a", b"a", frozenset("a"), point, Fraction(1, 3), 2**70, moment]
    result = ms.MapReduce(
        lambda chunk, emit: [emit(key, {1}) for key in chunk], combine=operator.or_
    ).run(keys * 2)
    assert {(type(key), key) for key in result} == {(type(key), key) for key in keys}
    assert list(result.values()) == [{1}] * len(keys)


@pytest.mark.parametrize("key", [2, -1, 0.5, "word"])
def test_a_plain_key_outside_the_range_is_named(key):
    with pytest.raises(ValueError, match=f"key {key!r},"):
        ms.MapReduce(lambda chunk, emit: emit(key, 1), keys=range(2)).run([0])


@pytest.mark.parametrize(
    ("reducer", "expected"),
    [(lambda key, values: (1 + values).sum(), 9), (lambda key, values: (values & 1).sum(), 2)],
)
def test_a_plain_reducer_does_arithmetic_as_a_compiled_one(reducer, expected):
    assert ms.MapReduce(to_one_key, reducer).run([1, 2, 3])[0] == expected


def test_adding_values_in_place_does_not_join_them():
    def doubled(key, values):
        values += values
        return values.sum()

    with pytest.raises(TypeError, match="could join lists"):
        ms.MapReduce(to_one_key, doubled).run([1, 2, 3])


def test_a_scratch_list_inside_a_value_is_copied():
    def mapper(chunk, emit):
        scratch = [0]
        for scratch[0] in chunk:
            emit(0, {"inside": [scratch]})

    values = ms.MapReduce(mapper).run([1, 2], chunks=1)[0]
    assert values == [{"inside": [[1]]}, {"inside": [[2]]}]


def test_signed_and_unsigned_arrays_are_summed_exactly():
    arrays = [np.array([1], np.uint64), np.array([2**60 + 1])]
    assert ms.MapReduce(to_one_key, "sum").run(arrays)[0].tolist() == [2**60 + 2]


def to_one_key(chunk, emit):
    for value in chunk:
        emit(0, value)


@ms.jit
def by_row(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


def many_rows():
    """Enough that most are folded on the spot, and not through the buffer."""
    random = np.random.default_rng(0)
    return random.integers(5, size=300_000), random.integers(-(10**6), 10**6, (300_000, 3))


@pytest.mark.parametrize(("name", "keys"), [("sum", None), ("mean", range(5)), ("max", None)])
def test_many_arrays_fold_as_numpy_does(name, keys):
    labels, rows = many_rows()
    result = ms.MapReduce(by_row, name, keys=keys).run((labels, rows))
    for key in range(5):
        assert np.allclose(result[key], getattr(rows[labels == key], name)(axis=0), rtol=1e-12)


def test_a_sum_of_many_arrays_does_not_wrap_round():
    with pytest.raises(OverflowError):
        ms.MapReduce(by_row, "sum").run((np.zeros(5000, int), np.full((5000, 3), 2**51)), chunks=1)


def test_a_combiner_folds_many_values_and_is_still_tried():
    labels, rows = many_rows()
    values = rows[:, 0].copy()
    result = ms.MapReduce(by_row, combine=ms.jit(lambda a, b: a ^ b)).run((labels, values))
    assert result == {key: np.bitwise_xor.reduce(values[labels == key]) for key in range(5)}
    with pytest.raises(ValueError, match="commutative"):  # one key, so the result is no sample
        ms.MapReduce(by_row, combine=ms.jit(lambda a, b: a)).run((labels * 0, values), chunks=1)

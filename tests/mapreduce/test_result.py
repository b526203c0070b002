import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import mrskel as ms
from tests.oracles import assert_same_pairs

LONG = "x" * 16


def emit_rows(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


@pytest.fixture
def result_of(muscle):
    def run(keys, values, reduce="max"):
        return ms.MapReduce(muscle(emit_rows), reduce).run((keys, values))

    return run


def test_top_puts_ties_in_key_order_and_nan_last(result_of):
    result = result_of([5, 4, 3, 2, 1, 0], [1.0, math.nan, 7.0, -math.inf, 1.0, math.nan])
    ranked = [(3, 7.0), (1, 1.0), (5, 1.0), (2, -math.inf), (0, math.nan), (4, math.nan)]
    for n in range(8):
        assert_same_pairs(result.top(n), ranked[:n])


def test_top_of_extreme_integers_and_long_words(result_of):
    keys, values = [f"{LONG}b", f"{LONG}a", LONG, "y", "z"], [0, 0, 0, -(2**63), 2**63 - 1]
    assert [key for key, _ in result_of(keys, values).top(4)] == ["z", *sorted(keys[:3])]


def test_top_refuses_what_it_cannot_do(result_of):
    with pytest.raises(ValueError, match="n must be"):
        result_of([1], [1]).top(-1)
    with pytest.raises(TypeError, match="arrays"):
        result_of([1, 2], np.eye(2)).top()


ODD_KEYS = [None, "b", LONG * 2, "\ud800", b"a", (), (1, 2, 3), ("a",), 0.25, 2**63, -(2**70), 1j]


@pytest.mark.parametrize(
    "keys",
    [
        [-1, 0, 2**53, 2**53 + 1],
        [0.0, 1.5, math.inf, math.nan],
        [False, True],
        ["", "a", "a\0", LONG, f"{LONG}é"],
        [(0, 0.0), (0, math.nan), (1, 0.0)],
    ],
)
def test_look_ups(result_of, keys):
    result = result_of(keys, list(range(len(keys))))
    for _ in range(4):  # the first few scan the arrays, and later ones use a dict
        assert [result[key] for key in keys] == list(range(len(keys)))
        assert not any(key in result for key in ODD_KEYS)
    with pytest.raises(KeyError, match="missing"):
        result["missing"]


def test_equal_keys_of_other_types_are_found(result_of):
    result = result_of([0.0, 1.0, math.nan], [10, 11, 12])
    keys = [-0.0, True, np.uint8(1), Fraction(1), float("nan"), np.float32("nan")]
    assert [result[key] for key in keys] == [10, 11, 11, 11, 12, 12]


def test_a_result_is_read_only(result_of):
    result = result_of([1], [2])
    with pytest.raises(TypeError):
        result[1] = 3
    result.columns()[1][0] = 3
    table = result.to_pandas()
    table.loc[0, "value"] = 3
    assert result[1] == 2


def test_columns_are_the_same_compiled_and_plain(result_of):
    first, second, values = result_of([(1, 0.5), (0, 2.0)], [7, 8]).columns()
    assert (first.tolist(), second.tolist(), values.tolist()) == ([0, 1], [2.0, 0.5], [8, 7])
    assert (first.dtype, second.dtype, values.dtype) == (np.int64, np.float64, np.int64)
    assert result_of([1, 0], np.eye(2)).columns()[1].tolist() == [[0, 1], [1, 0]]


def test_to_pandas(result_of):
    table = result_of(["b", "a"], [1, 2]).to_pandas()
    assert table.to_dict("list") == {"key": ["a", "b"], "value": [2, 1]}
    assert table["value"].dtype == np.int64
    table = result_of([1, 1, 0], [1, 2, 3], "list").to_pandas()
    assert table.to_dict("list") == {"key": [0, 1], "value": [[3], [1, 2]]}


def test_to_pandas_keeps_mixed_keys_apart():
    keys = [0.5, 2**53, 2**53 + 1]
    assert ms.MapReduce(emit_rows, "sum").run((keys, keys)).to_pandas()["key"].tolist() == keys


@pytest.mark.parametrize(
    ("keys", "values"),
    [([LONG * 2, "a"], [1, 2]), ([math.nan, 1.0], [math.nan, 2.0]), ([1, 2], np.eye(2))],
)
def test_equality_and_pickling(result_of, keys, values):
    result = result_of(keys, values)
    assert result == result_of(keys, values) == dict(zip(keys, values, strict=True))
    assert result != result_of(keys, values[::-1].copy())
    assert result != result_of(keys[:1], values[:1])
    assert result != keys
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert keys[0] in copy


def test_an_empty_result(result_of):
    result = result_of([], [])
    assert (len(result), result.top(), result.get(0), repr(result)) == (0, [], None, "Result({})")
    assert list(result.to_pandas().columns) == ["key", "value"]


def test_displays_are_short_and_escaped(result_of):
    result = result_of(["<script>", *(f"w{i}" for i in range(1999))], [1] * 2000)
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script>" not in result._repr_html_()
    assert "2,000 keys" in repr(result)
    assert len(repr(result)) < 200

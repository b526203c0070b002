from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from mrskel.measure.answers import first_difference


@dataclass
class Clusters:
    centers: np.ndarray
    iterations: int


class Plain:
    def __init__(self, value):
        self.value = value


def nan():
    return float("nan")


def ragged(*rows):
    return np.array([*map(np.array, rows)], dtype=object)


def record(number):
    return np.array([(1, number)], dtype=[("id", "i8"), ("x", "f8")])


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (0.1 + 0.2, 0.3),
        (nan(), nan()),
        (np.float32(1), np.float32(1.000001)),
        (np.int64(3), 3),
        (np.array([nan(), np.inf, 1e-17, 5.0]), np.array([nan(), np.inf, -1e-17, 5.0])),
        ({"cancels": 1e-17, "large": 5.0}, {"large": 5.0, "cancels": -1e-17}),
        ({nan(): 1, (nan(), 2): 3}, {nan(): 1, (nan(), 2): 3}),
        (Clusters(np.array([0.1 + 0.2]), 3), Clusters(np.array([0.3]), 3)),
        (Plain([nan()]), Plain([nan()])),
        (ragged([1], [2, 3]), ragged([1], [2, 3])),
        (record(nan()), record(nan())),
        (np.empty((0, 3)), np.empty((0, 3))),
        (pd.DataFrame({"a": [nan()], "b": ["x"]}), pd.DataFrame({"a": [nan()], "b": ["x"]})),
        ([None, {1, 2}, "text"], [None, {2, 1}, "text"]),
    ],
)
def test_answers_that_agree(a, b):
    assert first_difference(a, b) is None


@pytest.mark.parametrize(
    ("a", "b", "start"),
    [
        (2**53, 2**53 + 1, "result is 9007199254740992 in the first and 9007199254740993"),
        (np.array([2**62]), np.array([2**62 + 1]), "result[0] is"),
        (1.0, 1.000001, "result is 1.0 in the first and 1.000001 in the second"),
        (1e-30, 2e-30, "result is 1e-30"),
        (nan(), 0.0, "result is nan"),
        (np.array([np.inf, 1.0]), np.array([np.inf, 2.0]), "result[1] is 1.0"),
        (np.eye(2), np.ones((2, 2)), "result[0][1] is 0.0"),
        (np.zeros(2), np.zeros((1, 2)), "result.shape is (2,)"),
        (np.zeros(2), 0, "result is array"),
        (np.array(["a"]), np.array([1]), "result[0] is 'a'"),
        ([1, 2], [1, 2, 3], "len(result) is 2"),
        ([1, 2], [2, 1], "result[0] is 1"),
        ({"a": 1}, {"a": 1, "b": 2}, "result['b'] is missing from the first"),
        ({"a": 1, "b": 2}, {"a": 1}, "result['b'] is missing from the second"),
        ({"a": 0.5, "b": 2.0}, {"a": 0.5, "b": 2.5}, "result['b'] is 2.0"),
        (Clusters(np.zeros(1), 3), Clusters(np.zeros(1), 4), "result.iterations is 3"),
        (Plain(1), Plain(2), "result.value is 1"),
        (ragged([1], [2, 3]), ragged([1], [2, 4]), "result[1][1] is 3"),
        (record(1), record(2), "result['x'][0] is 1.0"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]}), "result[0][0] is 1"),
        (None, [], "result is None"),
    ],
)
def test_the_first_difference_is_named(a, b, start):
    assert first_difference(a, b).startswith(start)


def test_a_huge_difference_is_described_briefly():
    assert len(first_difference("a" * 10**6, "b" * 10**6)) < 200


def test_many_short_lists_are_compared_as_one_is():
    lists = [[1, "a"], [0.1 + 0.2, float("nan")], []]
    assert first_difference(lists, [[1, "a"], [0.3, float("nan")], []]) is None
    assert first_difference(lists, [[1, "b"], *lists[1:]]).startswith("result[0][1] is 'a'")

"""Muscles whose globals are lazy imports, or whose annotations name what does not exist."""

import pytest

import mrskel as ms

SOURCE = """
lazy import numpy as np
lazy from math import isqrt
import mrskel as ms

def root(x: Later, times: Later = 1) -> Later:
    return int(np.sqrt(x * times))

def whole_root(x):
    return isqrt(x)

def parities(numbers: Later, emit: ms.Emit):
    for number in numbers:
        emit(np.mod(number, 2), 1)

def wrong(a: Later, b: Later):
    return a
"""


@pytest.fixture
def cell():
    """Fresh names, with no lazy import resolved yet."""
    names = {"__name__": "__main__"}
    exec(compile(SOURCE, "<cell>", "exec"), names)
    return names


@pytest.mark.parametrize("backend", ["threads", "processes"])
@pytest.mark.parametrize("name", ["root", "whole_root"])
def test_a_plain_muscle(cell, name, backend):
    assert ms.Map(list, cell[name], list).run([4, 9], backend=backend) == [2, 3]


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_a_compiled_muscle(cell, backend):
    assert ms.Seq(ms.jit(cell["root"])).run(9, backend=backend) == 3


def test_a_call_with_keywords(cell):
    assert ms.jit(cell["root"])(4, times=4) == 4


def test_a_check(cell):
    assert ms.check(ms.MapReduce(ms.jit(cell["parities"]), "sum"), range(9)).ok


def test_a_wrong_arity_is_still_what_the_error_is_about(cell):
    with pytest.raises(TypeError, match=r"wrong\(a, b\) cannot be called"):
        ms.Seq(cell["wrong"])

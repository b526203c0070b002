"""Randomly nested programs, against a recursive interpreter that shares no code with them."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mrskel as ms
from mrskel.skeletons import DaC, Farm, For, Fork, If, Map, Phase, Pipe, Seq, While


def is_odd(x):
    return x % 2 == 1


def some_parts(x):
    return [x + i for i in range(x % 4)]


def two_parts(x):
    return [x, x + 7]


def is_large(x):
    return x > 30


def smaller_parts(x):
    return [x // 2, x // 3]


def ordered_digest(results):
    return sum(i * result for i, result in enumerate(results, start=2)) % 101


def affine(k):
    return lambda x: (3 * x + k) % 101


def digits(x):
    return np.array([x % 7, x % 5, x % 3, x % 2, 1])


def keep_last_odd(a, b):
    return b if b % 2 else a


def by_parity(numbers, emit):
    for number in numbers:
        emit(number % 2, number)


def slope(window):
    return window[2] - window[0]


def digest_of_array(array):
    return ordered_digest(array.tolist())


def stock_leaves(muscle):
    grouped = ms.MapReduce(muscle(by_parity), "sum")
    return {
        "reduce": Pipe(digits, ms.Reduce(muscle(keep_last_odd)), int),
        "scan": Pipe(digits, ms.Scan(muscle(keep_last_odd)), digest_of_array),
        "stencil": Pipe(digits, ms.Stencil(muscle(slope), edge="wrap"), digest_of_array),
        "mapreduce": Pipe(digits, grouped, lambda sums: ordered_digest([sums[1]])),
    }


LEAVES = {"plain": stock_leaves(lambda f: f), "compiled": stock_leaves(ms.jit)}
MEANINGS = {
    "reduce": lambda a: functools.reduce(keep_last_odd, a),
    "scan": lambda a: ordered_digest(itertools.accumulate(a, keep_last_odd)),
    "stencil": lambda a: ordered_digest(a[(i + 1) % 5] - a[i - 1] for i in range(5)),
    "mapreduce": lambda a: ordered_digest([sum(filter(is_odd, a))]),
}


def build(tree):
    match tree:
        case "pipe", a, b:
            return Pipe(build(a), build(b))
        case "farm", a, _:
            return Farm(Phase("farmed", build(a)))
        case "if", a, b:
            return If(is_odd, build(a), build(b))
        case "for", a, _:
            return For(2, build(a))
        case "while", a, _:
            step = Fork(lambda x: [x, x], [abs, build(a)], lambda r: r[0] // 2 - r[1] % 2)
            return While(is_large, step)
        case "map", a, _:
            return Map(some_parts, build(a), ordered_digest)
        case "fork", a, b:
            return Fork(two_parts, [build(a), build(b)], ordered_digest)
        case "dac", a, _:
            return DaC(is_large, smaller_parts, build(a), ordered_digest)
    return Seq(affine(tree)) if isinstance(tree, int) else LEAVES[tree[0]][tree[1]]


def interpret(tree, x):
    match tree:
        case "pipe", a, b:
            return interpret(b, interpret(a, x))
        case "farm", a, _:
            return interpret(a, x)
        case "if", a, b:
            return interpret(a if is_odd(x) else b, x)
        case "for", a, _:
            return interpret(a, interpret(a, x))
        case "while", a, _:
            return interpret(tree, x // 2 - interpret(a, x) % 2) if is_large(x) else x
        case "map", a, _:
            return ordered_digest([interpret(a, part) for part in some_parts(x)])
        case "fork", a, b:
            return ordered_digest(map(interpret, [a, b], two_parts(x), strict=True))
        case "dac", a, _:
            results = (interpret(tree, part) for part in smaller_parts(x))
            return ordered_digest(results) if is_large(x) else interpret(a, x)
    return affine(tree)(x) if isinstance(tree, int) else MEANINGS[tree[1]](digits(x).tolist())


KINDS = st.sampled_from(["pipe", "farm", "if", "for", "while", "map", "fork", "dac"])
TREES = st.recursive(st.integers(0, 9), lambda inner: st.tuples(KINDS, inner, inner), max_leaves=12)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(TREES, st.integers(0, 100), st.integers(1, 5))
def test_any_nesting_agrees_with_the_interpreter(tree, x, workers):
    program, expected = build(tree), interpret(tree, x)
    alone = program.trace(x, backend="sequential")
    together = program.trace(x, workers=workers)
    assert program.run(x, workers=workers) == alone.result == together.result == expected
    assert len(together.tasks) == len(alone.tasks)
    for task in together.tasks:
        assert all(together.tasks[earlier].end <= task.start for earlier in task.after)


@pytest.fixture(scope="session", params=["sequential", "threads", "processes", "dask"])
def backend(request):
    return request.getfixturevalue("client") if request.param == "dask" else request.param


STOCK = [(style, name) for style in LEAVES for name in MEANINGS]
MIXED = st.recursive(
    st.integers(0, 9) | st.sampled_from(STOCK),
    lambda inner: st.tuples(KINDS, inner, inner),
    max_leaves=5,
)
EVERY_LEAF = functools.reduce(lambda a, b: ("fork", a, b), STOCK)


@settings(max_examples=25)
@given(MIXED, st.integers(0, 100))
@example(EVERY_LEAF, 37)
def test_every_back_end_agrees_with_the_sequential_one(backend, tree, x):
    program = build(tree)
    expected = program.run(x, backend="sequential")
    assert program.run(x, backend=backend) == expected == interpret(tree, x)
    assert list(program.stream([x], backend=backend)) == [expected]


def test_every_back_end_counts_the_queens(backend):
    counts = ms.Farm(ms.apps.n_queens()).stream([8, 10, 12], backend=backend)
    assert list(counts) == [92, 724, 14_200]

"""What each skeleton means. Every test holds on every back end."""

import pickle
from functools import partial

import numpy as np
import pytest

from mrskel.native import jit
from mrskel.runtime import Options
from mrskel.skeletons import DaC, Farm, For, Fork, If, Map, Pipe, Seq, Skeleton, While, as_skeleton


@pytest.fixture(
    params=[{"backend": "sequential"}, {"workers": 1}, {"workers": 4}],
    ids=["sequential", "one thread", "four threads"],
)
def options(request):
    return request.param


def increment(x):
    return x + 1


def halves(items):
    return items[: len(items) // 2], items[len(items) // 2 :]


def nothing(x):
    return None


CASES = [
    (Seq(increment), 1, 2),
    (Pipe(increment, str, len), 99, 3),
    (Pipe(), "same", "same"),
    (Farm(increment, width=3), 1, 2),
    (If(bool, increment, str), 1, 2),
    (If(bool, increment, str), 0, "0"),
    (For(0, increment), 5, 5),
    (For(2, For(3, increment)), 0, 6),
    (While(lambda x: x < 5, increment), 0, 5),
    (While(lambda x: x < 5, increment), 9, 9),
    (Map(range, increment, list), 300, list(range(1, 301))),
    (Map(range, increment, repr), 0, "[]"),
    (Map(lambda n: (i for i in range(n)), Map(range, increment, sum), list), 4, [0, 1, 3, 6]),
    (Map(np.arange, int, list), 3, [0, 1, 2]),
    (Fork(halves, [min, Seq(max)], tuple), [2, 1, 3, 4], (1, 4)),
    (Fork(range, [], list), 0, []),
    (DaC(lambda x: len(x) > 1, halves, str.upper, "".join), "divide", "DIVIDE"),
    (DaC(lambda x: False, halves, len, sum), "whole", 5),
    (Pipe(nothing, repr), 1, "None"),
    (Map(range, nothing, list), 2, [None, None]),
    (Map(range, increment, nothing), 2, None),
]


@pytest.mark.parametrize(("program", "x", "expected"), CASES, ids=lambda value: repr(value)[:40])
def test_every_way_to_run_gives_the_result(program, x, expected, options):
    assert program.run(x, **options) == expected
    assert program.submit(x, **options).result() == expected
    assert program.trace(x, **options).result == expected
    assert program.submit_trace(x, **options).result().result == expected


def test_fork_with_the_wrong_number_of_parts_starts_none(options):
    started = []
    with pytest.raises(ValueError, match="it has 2, but its split gave 3"):
        Fork(range, [started.append] * 2, list).run(3, **options)
    assert started == []


def test_a_split_must_give_parts(options):
    with pytest.raises(TypeError, match="split must return an iterable of parts, not None"):
        Map(nothing, increment, list).run(1, **options)


def test_division_may_go_deep(options):
    count_down = DaC(bool, lambda n: [n - 1], abs, lambda results: results[0] + 1)
    assert count_down.run(5000, **options) == 5000


def test_a_split_that_never_shrinks_is_caught_depth_first(options):
    splits = []

    def split(x):
        splits.append(x)
        return [x, x]

    with pytest.raises(RecursionError, match="Does the split make its parts smaller") as caught:
        DaC(bool, split, abs, sum).run(1, **options)
    assert len(splits) <= 4 * 10_001
    assert caught.value.__notes__[0].startswith("Raised inside DaC (10,001 deep)\n")


def test_a_muscle_may_start_a_run(options):
    inner = partial(Map(range, increment, sum).run, **options)
    assert Map(range, inner, list).run(5, **options) == [0, 1, 3, 6, 10]


def test_numpy_error_settings_reach_the_muscles(options):
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        Map(np.zeros, np.log, list).run(3, **options)


def test_a_compiled_muscle_is_frozen_once_per_run(options):
    factor = np.array([2])

    @jit
    def scale(x):
        return x * factor[0]

    def change_the_factor(x):
        factor[0] = 5
        return x

    program = Pipe(scale, change_the_factor, scale)
    assert program.run(1, **options) == 2 * 2
    assert program.run(1, **options) == 5 * 5


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: as_skeleton(3), TypeError, "must be a skeleton or a function, not 3"),
        (lambda: Pipe([abs, str]), TypeError, "stage of a Pipe"),
        (lambda: Map(Seq(range), abs, sum), TypeError, "Map's split must be a function"),
        (lambda: Fork(range, abs, sum), TypeError, "bodies must be a list"),
        (lambda: If(True, abs, abs), TypeError, "If's condition"),
        (lambda: For(-1, abs), ValueError, "0 or more"),
        (lambda: For(2.0, abs), ValueError, "integer"),
        (lambda: Farm(abs, width=0), ValueError, "1 or more"),
    ],
)
def test_bad_arguments_are_refused_when_building(build, error, message):
    with pytest.raises(error, match=message):
        build()


def test_skeletons_are_immutable():
    bodies = [abs]
    fork = Fork(list, bodies, list)
    bodies.append(str)
    with pytest.raises(AttributeError, match="immutable"):
        fork.merge = sum
    with pytest.raises(AttributeError, match="immutable"):
        del fork.merge
    assert pickle.loads(pickle.dumps(fork)).run([-1]) == [1]


class Stored(Skeleton):
    uses_store = True

    def __init__(self, asked):
        self._set(asked=asked)

    def check_options(self, options):
        self.asked.append(options)

    def plan(self, x, run):
        return (yield from Seq(lambda x: run.options.buckets).plan(x, run))


def test_options_are_checked_by_every_skeleton_in_the_program():
    asked = []
    program = Pipe(abs, If(bool, Stored(asked), abs))
    assert program.run(1, buckets=16) == 16
    assert asked == [Options(buckets=16)]


@pytest.mark.parametrize("method", ["run", "submit", "trace", "submit_trace"])
def test_store_options_need_a_store(method):
    with pytest.raises(ValueError, match=r"\(store, buckets\) need a MapReduce"):
        getattr(Pipe(abs), method)(1, store="hash", buckets=4)

"""`ms.check` finds each kind of fault, names its muscle, and lets right programs be."""

import copy
import math
import operator
import random
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import mrskel as ms

TEXT = "to be or\nnot to be\nthat is\nthe question\n"
NOISE = np.random.default_rng(0).normal(size=2000)
SEEN, CALLS, GENERATOR = [], 0, np.random.default_rng(0)


def minus(a, b):
    return a - b


def halfway(a, b):
    return (a + b) / 2


def keeps_first(a, b):
    return a


def adds_length(total, word):
    return (total if isinstance(total, int) else len(total)) + len(word)


def each_number(numbers, emit):
    for number in numbers:
        emit(0, number)


def sorts(items):
    items.sort()
    return items[0]


def zeroes(chunk, emit):
    chunk[0] = 0
    emit(0, 1)


def remembers(x):
    SEEN.append(x)
    return x


def counts_late(x):
    global CALLS
    if x == 400:
        CALLS += 1
    return x


def with_a_closure():
    total = 0

    def accumulates(x):
        nonlocal total
        total += x
        return total

    return accumulates


def product_to(n):
    product = 1
    for i in range(1, n + 1):
        product *= i
    return product


helper = ms.jit(product_to)


def factorial(n):
    return helper(n)


@ms.jit
def doubles(x):
    return 2 * x


@ms.jit
def offsets(pixels, emit):
    for pixel in pixels:
        emit(256 + pixel, 1)


def squares(numbers):
    return [number * number for number in numbers]


def bigrams(text, emit):
    for pair in pairwise(ms.words(text)):
        emit(pair, 1)


def chunk_means(numbers, emit):
    emit(0, float(np.mean(numbers)))


def darts(throws, emit):
    for _ in throws:
        emit(0, random.random())


def draws(x):
    return GENERATOR.random()


@ms.jit
def opens(name):
    return len(open(name).name) if name else 0  # noqa: PTH123


def twice(x):
    return [x, x]


FAULTS = [
    (ms.Reduce(minus), [9, 5, 1], "associativity", "minus", "minus(minus(9, 5), 1) is 3"),
    (ms.Scan(ms.jit(halfway)), NOISE, "associativity", "halfway", "halfway(halfway("),
    (ms.Reduce(minus), [0] * 300 + [1, 2, 3], "associativity", "minus", "minus(0, minus("),
    (ms.Reduce(np.subtract), np.arange(9), "associativity", "subtract", "subtract(0, 1)"),
    (ms.Reduce(adds_length), TEXT.split(), "split", "adds_length", "its own results"),
    (
        ms.MapReduce(each_number, combine=keeps_first),
        [4, 7],
        *("commutativity", "keeps_first", "keeps_first(7, 4) is 7"),
    ),
    (ms.Map(list, sorts, sum), [[2, 1], [4, 3]], "changed input", "sorts", "caller's own"),
    (ms.MapReduce(zeroes, "sum"), np.ones(9), "changed input", "zeroes", "ndarray"),
    (ms.Pipe(list, ms.Map(twice, sorts, sum)), (2, 1), "changed input", "sorts", "Other parts"),
    (ms.Map(range, remembers, sum), 3, "shared state", "remembers", "`SEEN`"),
    (ms.Map(range, counts_late, sum), 500, "shared state", "counts_late", "`CALLS`"),
    (ms.Map(range, with_a_closure(), list), 3, "shared state", "accumulates", "`total`"),
    (ms.Map(range, SEEN.append, len), 3, "shared state", "append", "its list"),
    (ms.Map(range, factorial, list), 25, "wrap-round", "factorial", str(math.factorial(21))),
    (ms.While(lambda x: x < 10**30, doubles), 1, "wrap-round", "doubles", str(2**63)),
    (ms.MapReduce(offsets, "sum"), np.arange(9, dtype="u1"), "wrap-round", "offsets", "8 bits"),
    (ms.Seq(squares), np.array([2**40]), "wrap-round", "<listcomp>|squares", "number * number"),
    (ms.Reduce(np.multiply), range(1, 30), "wrap-round", "multiply", "64 bits"),
    (ms.MapReduce(bigrams, "sum"), TEXT, "split", "bigrams", "is missing in 2 chunks"),
    (ms.MapReduce(chunk_means, "mean"), [1, 2, 9], "split", "chunk_means", "4.0 in one piece"),
    (ms.MapReduce(darts, "sum"), range(9), "randomness", "darts", "seed=1"),
    (ms.Map(range, draws, sum), 3, "randomness", "draws", "`GENERATOR`"),
    (ms.Seq(opens), "", "compilation", "opens", "`open` is not available"),
]


@pytest.mark.parametrize(("program", "x", "kind", "muscle", "words"), FAULTS)
def test_a_fault_is_explained_and_leaves_no_mark(program, x, kind, muscle, words):
    before, generators = copy.deepcopy(x), (random.getstate(), GENERATOR.bit_generator.state)
    report = ms.check(program, x)
    (problem,) = report.problems
    assert (bool(report), report.ok, problem.kind) == (False, False, kind), report
    assert problem.muscle in muscle.split("|")
    assert words in str(report)
    assert len(str(report).splitlines()) <= 5
    assert np.array_equal(x, before)
    assert (SEEN, CALLS) == ([], 0)
    assert generators == (random.getstate(), GENERATOR.bit_generator.state)


def around_a_random_pivot(items):
    pivot = random.choice(items)
    return [
        [x for x in items if test(x, pivot)] for test in (operator.lt, operator.eq, operator.gt)
    ]


def drains(results):
    return sum(results.pop() for _ in range(len(results)))


@ms.jit
def adds_up(numbers, emit):
    total = 0.0
    for number in numbers:
        total += number
    emit(0, total)


def partial_sums(numbers, emit):
    emit(0, sum(numbers))


def joins_neighbours(a, b):
    return a[0], b[1], a[2] and b[2] and a[1] == b[0]


@dataclass(slots=True)
class Mass:
    grams: float


class Length:
    def __init__(self, metres):
        self.metres = metres

    def __eq__(self, other):
        return self.metres == other.metres


RIGHT = [
    (ms.Reduce(lambda a, b: Mass(a.grams + b.grams)), list(map(Mass, NOISE[:200]))),
    (ms.Reduce(lambda a, b: Length(a.metres + b.metres)), list(map(Length, NOISE[:200]))),
    (ms.Reduce(operator.add), list(map(pd.Series, NOISE[:40].reshape(-1, 2)))),
    (
        ms.MapReduce(each_number, combine=lambda a, b: Mass(a.grams + b.grams)),
        [*map(Mass, NOISE[:9])],
    ),
    (ms.Reduce(operator.add), NOISE - NOISE.mean()),
    (ms.Scan(np.add), NOISE.astype(np.float32)),
    (ms.MapReduce(adds_up, "sum"), NOISE.astype(np.float32)),
    (ms.Scan(operator.add), [1.0, math.nan, math.inf, 2.0]),
    (ms.Reduce(operator.add), TEXT.split()),
    (ms.Reduce(np.matmul), [np.ones((n, n + 1)) for n in range(1, 7)]),
    (ms.Reduce(joins_neighbours), [(i, i + 1, True) for i in range(9)]),
    (ms.MapReduce(each_number, combine=max), [3, 1, 4, 1, 5]),
    (ms.Pipe(list, sorts), (3, 1, 2)),
    (ms.Map(range, abs, drains), 300),
    (ms.Pipe(ms.MapReduce(partial_sums), lambda found: sum(found[0])), range(50)),
    (
        ms.DaC(lambda x: len(set(x)) > 1, around_a_random_pivot, list, lambda x: sum(x, [])),  # noqa: RUF017
        [5, 3, 8, 1, 9, 2],
    ),
    (ms.For(2, ms.Fork(twice, [ms.Scan(max), ms.Stencil(sum)], np.concatenate)), [1, 3, 2]),
    (ms.Pipe(lambda n: (i / 3 for i in range(n)), ms.Reduce(operator.add)), 9),
    (lambda n: ms.Map(range, doubles, sum).run(n), 5),
    (lambda n: map(str, range(n)), 5),
]


@pytest.mark.parametrize(("program", "x"), RIGHT)
def test_a_right_program_raises_no_alarm(program, x):
    report = ms.check(program, x)
    assert (bool(report), report.ok, report.problems) == (True, True, []), report


POINTS, MATRIX = NOISE[:120].reshape(40, 3), np.arange(16).reshape(4, 4)
APPLICATIONS = {
    "histogram": ((), np.arange(48, dtype=np.uint8).reshape(4, 4, 3)),
    "inverted_index": ((), ms.Text([TEXT, "to do"])),
    "kmeans": ((3,), POINTS),
    "life": ((2,), MATRIX % 3),
    "linear_regression": ((), POINTS),
    "mandelbrot": ((20,), 6),
    "matmul": ((), (MATRIX, MATRIX)),
    "merge_sort": ((4,), NOISE[:30]),
    "n_queens": ((), 6),
    "pca": ((), POINTS),
    "pi_digits": ((3,), 200),
    "quicksort": ((4,), NOISE[:30]),
    "strassen": ((2,), (MATRIX / 3, MATRIX / 7)),
    "string_match": (("be",), TEXT),
    "word_count": ((), TEXT),
}


@pytest.mark.parametrize("name", [name for name in ms.apps.__all__ if name.islower()])
def test_every_application_passes(name):
    arguments, x = APPLICATIONS[name]
    report = ms.check(getattr(ms.apps, name)(*arguments), x)
    assert report, report


def test_seeded_random_numbers_are_compared_across_workers_only():
    report = ms.check(ms.MapReduce(darts, "sum"), range(20), seed=1)
    assert report
    assert "only worker counts" in str(report)
    assert not ms.check(ms.MapReduce(bigrams, "sum"), TEXT, seed=1)


def test_an_exception_that_both_ways_raise_is_raised():
    with pytest.raises(ZeroDivisionError):
        ms.check(ms.Map(range, ms.jit(lambda x: 1 // x), sum), 3)


def test_a_large_input_is_sampled_or_refused_and_the_report_says_so():
    late_fault = [0] * 50 + [1, 2, 3]
    assert "40 of 53 items" in str(report := ms.check(ms.Reduce(minus), late_fault, limit=40))
    assert report
    assert not ms.check(ms.Reduce(minus), late_fault, limit=None)
    assert "1,000,000 of 1,000,000,000,000" in str(ms.check(len, range(10**12)))
    with pytest.raises(ValueError, match="limit=None"):
        ms.check(ms.apps.matmul(), (MATRIX, MATRIX), limit=9)
    with pytest.raises(TypeError, match=r"list\(x\)"):
        ms.check(ms.Reduce(max), iter([1, 2]))


def test_the_display_keeps_text_as_text():
    shown = ms.check(ms.Reduce(lambda a, b: f"<{a}{b}"), ["script>", "$x$", "y"])._repr_html_()
    assert "&lt;script&gt;" in shown
    assert "<script" not in shown
    assert "mathjax_ignore" in shown

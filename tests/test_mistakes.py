"""What beginners get wrong, and the few lines that they are told. More are in test_jit.py."""

import functools
import io
import math
import operator
import re
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mrskel as ms

TEXT, TOTAL, TABLE = "to be or\nnot to be\n", 0, np.zeros(3)


def count(text, emit):
    for word in ms.words(text):
        emit(word, 1)


def add(a, b):
    return a + b


def lacks_emit(text):
    return text


def emit_first(emit, text):
    emit(text, 1)


def returns(text, emit):
    return len(text)


def yields(text, emit):
    yield text, 1


def emits_a_pair(text, emit):
    emit((len(text), 1))


def value_first(text, emit):
    emit(1, "word")


def list_as_key(text, emit):
    emit([1, 2], 1)


def tallies(text, emit):
    emit(len(Counter(text)), 1)


def tallies_in_a_dict(text, emit):
    counts = {}
    counts[1] = counts.get(1, 0) + 1


def searches(text, emit):
    emit(len(re.findall("a", text)), 1)


def prints_text(text, emit):
    print(text)


def formats(text, emit):
    print(f"{len(text):5}")


def sets_a_global(text, emit):
    global TOTAL
    TOTAL += 1


def fills_a_global(text, emit):
    TABLE[len(text)] = 1


def misspells(text, emit):
    ms.word(text)


def forgets_return(x):
    abs(x)


WORDS = ms.MapReduce(count, "sum")
MAPPERS = [
    (lacks_emit, "Write def mapper(chunk, emit)"),
    (emit_first, "emit before its chunk"),
    (returns, "Call emit(key, value)"),
    (yields, "not yield its pairs"),
    (emits_a_pair, "two arguments: emit(key, value)"),
    (value_first, "The key comes first"),
    (list_as_key, "as a tuple"),
]
COMPILED_MAPPERS = [
    (tallies, "emit(key, 1)"),
    (tallies_in_a_dict, "emit(key, 1)"),
    (searches, "ms.words(text)"),
    (prints_text, "print(str(text))"),
    (formats, "print(a, b)"),
    (sets_a_global, "Emit or return the value"),
    (fills_a_global, "Emit or return the value"),
    (misspells, "    ms.word(text)"),
]
OTHERS = [
    (lambda: ms.MapReduce("sum", count), "which comes first"),
    (lambda: ms.MapReduce(add, count), "The mapper comes first"),
    (lambda: ms.MapReduce(count, TEXT), "run(x)"),
    (lambda: ms.MapReduce(count, ms.jit(add)), "combine="),
    (lambda: ms.MapReduce(count, lambda x, y: min(x, y)), "combine="),
    (lambda: ms.MapReduce(count, np.add), "combine="),
    (lambda: ms.MapReduce(count, lambda k, v: (yield k)), "must return"),
    (lambda: WORDS.run(__file__), "ms.read_text("),
    (lambda: WORDS.run(str(Path(__file__).parent)), "ms.read_text("),
    (lambda: WORDS.run("mislaid.txt"), "ms.read_text('mislaid.txt')"),
    (lambda: WORDS.run(ms.Text([__file__, __file__])), "ms.read_text("),
    (lambda: WORDS.run(Path(__file__)), "ms.read_text(path)"),
    (lambda: WORDS.run(io.StringIO(TEXT)), "ms.read_text(path)"),
    (lambda: WORDS.run(TEXT.encode()), "decode()"),
    (lambda: WORDS.run(TEXT.split()), "ms.Text(the_list)"),
    (lambda: WORDS.run(pd.DataFrame({"a": [1]})), "to_numpy()"),
    (lambda: WORDS.run(pd.Series(["a"])), "ms.Text(column)"),
    (lambda: WORDS.run(Image.new("P", (2, 2))), "ms.read_image(path)"),
    (lambda: WORDS.run((1, 2, 3)), "in a list"),
    (lambda: WORDS.run(iter([1])), "list(items)"),
    (lambda: WORDS.run(TEXT, worker=2), "Did you mean 'workers'"),
    (lambda: WORDS.run(TEXT, 2), "workers=2"),
    (lambda: WORDS(TEXT), ".run(x)"),
    (lambda: WORDS.stream(TEXT), "run(x) for one"),
    (lambda: ms.Farm(abs).stream(3), "run(x) for one"),
    (lambda: WORDS.run(TEXT)[0], "result.top(n)"),
    (lambda: WORDS.run(TEXT)[:2], "result.top(n)"),
    (lambda: WORDS.run(TEXT)["To"], "lower case"),
    (lambda: ms.Seq(abs(3)), "f, not f(x)"),
    (lambda: ms.Pipe([abs, str]), "no list around them"),
    (lambda: ms.Map(WORDS, abs, sum), "pass its .run"),
    (lambda: ms.Map(range, abs, add), "def merge(results)"),
    (lambda: ms.Map(range, ms.jit(add), sum), "a, b = x"),
    (lambda: ms.Reduce(sum), "lambda a, b: a + b"),
    (lambda: ms.Stencil(add), "def f(window)"),
    (lambda: ms.While(forgets_return, abs), "Put `return`"),
]


def running(mapper):
    return lambda: ms.MapReduce(mapper, "sum").run(TEXT)


MISTAKES = [
    *(
        (running(way(mapper)), remedy)
        for mapper, remedy in MAPPERS
        for way in (ms.jit, lambda f: f)
    ),
    *((running(ms.jit(mapper)), remedy) for mapper, remedy in COMPILED_MAPPERS),
    *OTHERS,
]


@pytest.mark.parametrize(("mistake", "remedy"), MISTAKES)
def test_a_mistake_gets_a_few_lines_with_the_remedy(mistake, remedy):
    with pytest.raises((TypeError, ValueError, KeyError)) as raised:
        mistake()
    told = "".join(traceback.format_exception_only(raised.value))
    assert remedy in told
    assert len(str(raised.value).splitlines()) <= 5
    assert not re.search(r"numba|<iv=|<locals>|opcode|Signature", str(raised.value))


def test_what_only_looks_like_a_mistake_works():
    assert WORDS.run("mislaid.txt\n") == {"mislaid": 1, "txt": 1}
    assert WORDS.run("a\0b") == {"a": 1, "b": 1}
    assert ms.MapReduce(count, lambda a, b: sum(b)).run("to to") == {"to": 2}
    opens = ms.MapReduce(lambda name, emit: emit(Path(name).exists(), 1), "sum", split=list)
    assert opens.run([__file__]) == {True: 1}
    assert list(ms.Seq(str.upper).stream("ab")) == ["A", "B"]


def given_a_ten(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(10, *args)

    return wrapper


class AddsTen:
    def __call__(self, *numbers):
        return 10 + sum(numbers)


@pytest.mark.parametrize(
    "adds_ten",
    [
        functools.partial(operator.add, 10),
        functools.partial(add, b=10),
        given_a_ten(add),
        lambda x, more=10: x + more,
        lambda *numbers: 10 + numbers[0],
        (10).__add__,
        AddsTen(),
        AddsTen().__call__,
        type("Sum", (), {"__new__": lambda cls, x: x + 10}),
    ],
)
def test_any_callable_that_works_is_a_muscle(adds_ten):
    assert ms.If(adds_ten, adds_ten, abs).run(1) == 11


@pytest.mark.parametrize("op", [max, np.add, math.gcd, AddsTen(), given_a_ten(lambda t, a, b: t)])
def test_any_callable_that_works_is_an_operator(op):
    assert ms.Reduce(op).run([4, 6]) == op(4, 6)


@pytest.mark.parametrize(
    "reduce",
    [
        lambda n, found: (n, found),
        lambda n, found: n * max(found),
        lambda n, found: n in found,
        lambda n, items: n * items,
        given_a_ten(lambda ten, key, values: ten),
    ],
)
def test_a_reducer_may_use_its_key(reduce):
    mapper = given_a_ten(lambda ten, chunk, emit: emit(2, ten))
    assert ms.MapReduce(mapper, reduce).run([0]) == {2: reduce(2, np.array([10]))}

import collections
import re
import types

import numpy as np
import pytest

import mrskel as ms

FACTOR = 2
TABLE = np.arange(3)
PATTERN = re.compile("a+")
ARTICLES = {"a", "the"}
SCORES = collections.Counter(a=1)


def helper(x):
    return x + 1


@ms.jit
def scaled(numbers, emit):
    for i in range(len(numbers)):
        emit(0, helper(numbers[i] * FACTOR + TABLE[1]))


def scaled_one():
    return ms.MapReduce(scaled, "sum").run([1])[0]


def test_each_run_sees_the_globals_as_they_are(monkeypatch):
    assert scaled_one() == 4
    monkeypatch.setitem(globals(), "FACTOR", 5)
    assert scaled_one() == 7
    monkeypatch.setitem(globals(), "TABLE", TABLE.copy())
    TABLE[1] = 10
    assert scaled_one() == 16
    monkeypatch.setitem(globals(), "helper", lambda x: -x)
    assert scaled_one() == -15


def test_each_call_sees_closures_modules_and_large_arrays_as_they_are():
    offset, settings, large = 1, types.ModuleType("settings"), np.zeros(10**6)
    settings.step = 10
    total = ms.jit(lambda i: offset + settings.step + large[i])
    assert total(0) == 11
    large[0] = 100
    assert total(0) == 111
    offset, settings.step = 2, 20
    assert total(0) == 122


def test_a_global_named_like_an_attribute_causes_no_compiling(monkeypatch):
    mapper = ms.apps.word_count().mapper
    frozen = mapper.freeze()
    monkeypatch.setitem(mapper.plain.__globals__, "words", ["unrelated"])
    assert mapper.freeze() is frozen


def test_calls_from_python():
    @ms.jit
    def power(base, exponent=2):
        return 1 if exponent == 0 else base * power(base, exponent - 1)

    assert (power(3), power(2, 10), power(exponent=1, base=7)) == (9, 1024, 7)
    assert power(2, 64) == 0  # it wraps round, so it did not run as Python
    assert ms.jit(power) is power
    assert ms.jit(lambda text: len(text))(ms.Text(["a", "b"])) == 3


def test_a_mapper_takes_a_python_emit():
    pairs = []
    scaled([1], lambda *pair: pairs.append(pair))
    assert pairs == [(0, 4)]


def last_plus_one(chunk):
    return chunk[len(chunk)]


@pytest.mark.parametrize(
    "mapper",
    [
        lambda chunk, emit: emit(0, chunk[len(chunk)]),
        lambda chunk, emit: emit(0, last_plus_one(chunk)),
    ],
)
def test_bounds_are_checked(mapper):
    with pytest.raises(IndexError):
        ms.MapReduce(ms.jit(mapper), "sum").run(np.arange(100))


def test_narrow_integers_are_widened():
    assert ms.jit(lambda pixels: 256 + pixels[0])(np.array([200], np.uint8)) == 456


def uses_a_library(text, emit):
    emit(len(re.findall("a", text)), 1)  # here


def uses_a_pattern(text, emit):
    emit(len(PATTERN.findall(text)), 1)  # here


def uses_a_dict(text, emit):
    emit(SCORES["a"], 1)  # here


def loops_over_a_set(text, emit):
    for word in ARTICLES:  # here
        emit(word, 1)


def uses_no_such_name(text, emit):
    emit(misspelt, 1)  # noqa: F821  # here


def imports(text, emit):
    import math  # here

    emit(math.pi, 1)


def splits(text, emit):
    emit(len(text.split()), 1)  # here


def loops_over_text(text, emit):
    for word in text:  # here
        emit(word, 1)


def indexes_a_word(text, emit):
    for word in ms.words(text):
        emit(word[0], 1)  # here


def capitalises(text, emit):
    for word in ms.words(text):
        emit(word.upper(), 1)  # here


def emits_one_thing(text, emit):
    emit((1, 2))  # here


def emits_a_list(text, emit):
    emit(1, [1, 2])  # here


def emits_two_kinds(text, emit):
    emit(1, 1)  # here
    emit("one", 1)  # here


def returns_pairs(text, emit):  # here
    return [(1, 1)]


def has_keywords(text, emit, *, n=1):  # here
    emit(n, 1)


def opens(name):
    return open(name)  # noqa: PTH123  # here


def calls_a_bad_helper(text, emit):
    emit(opens("notes"), 1)


def formats_a_float(text, emit):
    emit(f"{len(text) / 2}", 1)  # here


@pytest.mark.parametrize(
    ("mapper", "cause"),
    [
        (uses_a_library, "`re.findall` is not available"),
        (uses_a_pattern, "`PATTERN` is a Pattern"),
        (uses_a_dict, "`SCORES` is a Counter"),
        (loops_over_a_set, "use a tuple"),
        (uses_no_such_name, "`misspelt` is not defined"),
        (imports, "Move the import"),
        (splits, "ms.words(text)"),
        (loops_over_text, "ms.words(text)"),
        (indexes_a_word, "str(word)"),
        (capitalises, "no `upper`"),
        (emits_one_thing, "emit(key, value)"),
        (emits_a_list, "A compiled value must be"),
        (emits_two_kinds, "int64 and word"),
        (returns_pairs, "Call emit(key, value)"),
        (has_keywords, "among its parameters"),
        (calls_a_bad_helper, "`open` is not available"),
        (formats_a_float, "cannot write a float64 as text"),
    ],
)
def test_a_compile_error_is_short_and_shows_the_line_and_the_cause(mapper, cause):
    with pytest.raises(ms.CompileError) as raised:
        ms.MapReduce(ms.jit(mapper), "sum").run("some text")
    message = str(raised.value)
    assert cause in message
    assert f'File "{__file__}"' in message
    assert message.count("# here") == (2 if mapper is emits_two_kinds else 1)
    assert len(message.splitlines()) <= 6


def test_what_jit_and_compiled_code_cannot_take():
    with pytest.raises(TypeError, match="def or lambda"):
        ms.jit(len)
    with pytest.raises(ms.CompileError, match=r"not \{'a': 1\}"):
        ms.jit(lambda table: len(table))({"a": 1})


@pytest.mark.parametrize("array", [np.ones(2, "f2"), np.ones(2, ">f8"), np.ma.masked_all(2)])
def test_an_unusual_array_in_a_global_gets_its_remedy(array):
    with pytest.raises(ms.CompileError, match=r"astype\(float\).*filled\(value\)"):
        ms.jit(lambda i: array[i])(0)


def test_unusual_arrays_in_a_list():
    first = ms.jit(lambda arrays: arrays[0][0])
    assert first([np.ones(2, "f2")]) == first([np.ones(2, ">f4")]) == 1
    with pytest.raises(TypeError, match="filled"):
        first([np.ma.masked_all(2)])


def test_arithmetic_on_pixels_is_signed():
    @ms.jit
    def mixed(pixels, wide):
        a, b, total = pixels[0], pixels[1], pixels[0]
        total -= b
        return a - b, -a, (a + a) - b * b, total, wide[0] + a, (pixels + a).sum()

    found = mixed(np.array([3, 5], np.uint8), np.array([2**63], np.uint64))
    assert found == (-2, -3, -19, -2, 2**63 + 3, 14)

"""Natural first programs whose data is less regular than compiled code would like."""

import numpy as np
import pytest

import mrskel as ms

STOP_WORDS = [f"w{number}" for number in range(1500)]
SQUARES = [number**2 for number in range(1500)]


@ms.jit
def emit_records(records, emit):
    for key, value in records:
        emit(key, value)


@ms.jit
def emit_items(rows, emit):
    for row in rows:
        for item in row:
            emit(0, item)


def test_long_global_lists_compile():
    @ms.jit
    def mapper(text, emit):
        for word in ms.words(text):
            if word not in STOP_WORDS:
                emit(word, SQUARES[len(word)])

    assert dict(ms.MapReduce(mapper, "sum").run("w7 cat w1499 w1500")) == {"cat": 9, "w1500": 25}


def test_records_may_mix_integers_and_floats():
    assert ms.MapReduce(emit_records, "sum").run([("a", 1), ("a", 2.5)] * 100)["a"] == 350


@pytest.mark.parametrize("rows", [[[1], [], [1.5, 2.5]], [np.array([1]), np.arange(5.0)[1::2]]])
def test_rows_may_differ_in_length_and_type(rows):
    assert ms.MapReduce(emit_items, "sum").run(rows * 100)[0] == 500


def test_integers_are_never_rounded_to_share_a_type():
    with pytest.raises(ValueError, match="one 64-bit type"):
        ms.MapReduce(emit_items, "sum").run([[2**63, -1]])
    with pytest.raises(OverflowError, match="64-bit"):
        ms.apps.matmul().run(([[2**63 + 1, -(2**63)]], [[1], [1]]))


def test_a_list_of_documents_is_pointed_to_text():
    with pytest.raises(ms.CompileError, match=r"ms\.Text\(the_list\)"):
        ms.apps.word_count().run(["a b", "a"])


def test_adding_slices_of_values_is_not_guessed_at():
    rotate = ms.MapReduce(emit_records.plain, lambda key, values: values[1:] + values[:1])
    with pytest.raises(TypeError, match=r"list\(values\) or np\.array"):
        rotate.run([(0, 1), (0, 2)])


def test_store_options_go_to_the_compiled_stage_of_a_mixed_program():
    def by_count(pairs, emit):
        for word, count in pairs:
            emit(count, word)

    program = ms.Pipe(ms.apps.word_count(), lambda r: list(r.items()), ms.MapReduce(by_count))
    trace = program.trace("b a c a", store="phoenix")
    assert (trace.choices["store"], dict(trace.result)) == ("phoenix", {1: ["b", "c"], 2: ["a"]})


def test_a_long_word_is_looked_up_without_spelling_the_others():
    counts = ms.apps.word_count().run(" ".join(f"{'long' * 5}{n}" for n in [7, *range(500)]))
    assert (counts["long" * 5 + "7"], counts.get("long" * 6)) == (2, None)
    assert len(counts._keys.candidates("long" * 5 + "7")) == 1


def test_wide_arrays_do_not_multiply_into_a_large_buffer():
    @ms.jit
    def wide(numbers, emit):
        for _ in numbers:
            emit(0, np.ones(2**16))

    trace = ms.MapReduce(wide, "sum").trace(range(16), workers=1)
    assert (trace.result[0] == 16).all()
    assert trace.counters["peak_bytes"] < 32 * 8 * 2**16

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrskel as ms
from mrskel.inputs import text_cuts
from tests.oracles import lines_of, words_of
from tests.safety.fuzz import random_text

PIECES = ["\n", "\r", "\r\n", " ", "\x0b\x85\u2028", "word", "it's", "''", "e\u0301", "Я", "𝒳"]
documents = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4)


def lines_and_words(text, emit):
    for line in ms.lines(text):
        emit((text.document, "lines"), line)
        for word in ms.words(line):
            emit((text.document, "words of lines"), word)
    for word in ms.words(text):
        emit((text.document, "words"), word)


compiled_and_plain = pytest.mark.parametrize(
    "mapper", [ms.jit(lines_and_words), lines_and_words], ids=["compiled", "plain"]
)


def assert_nothing_is_lost(mapper, documents, chunk_counts):
    oracles = {"lines": lines_of, "words": words_of, "words of lines": words_of}
    expected = {
        (number, name): found
        for number, document in enumerate(documents)
        for name, oracle in oracles.items()
        if (found := oracle(document))
    }
    for chunks in chunk_counts:
        assert dict(ms.MapReduce(mapper).run(ms.Text(documents), chunks=chunks)) == expected


@compiled_and_plain
@given(documents, st.sampled_from([1, 3, text_cuts.LONG_LINE]))
def test_lines_and_words_at_every_chunk_count(mapper, documents, long_line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_cuts, "LONG_LINE", long_line)
        assert_nothing_is_lost(mapper, documents, [*range(1, 12), 1000])


@compiled_and_plain
def test_very_long_lines(mapper):
    line = "it's а-word " * 15_000
    text = f"short\r\n{line}\r\n{'x' * 10**6} y\r{line}"
    assert_nothing_is_lost(mapper, ["", text, "last"], [None, 1, 2, 50])


def chunks_of(text, **options):
    return ms.MapReduce(lambda chunk, emit: emit(0, str(chunk))).run(text, **options)[0]


def test_text_is_cut_at_line_ends():
    chunks = chunks_of("one two\r\n" * 100, chunks=7)
    assert len(chunks) == 7
    assert all(chunk.endswith("\r\n") for chunk in chunks)


def test_a_very_long_line_is_shared_out():
    assert len(chunks_of("word " * 200_000, chunks=4)) == 4


def test_default_cuts_do_not_depend_on_the_workers():
    novel = ms.datasets.novel()
    assert len(chunks_of(novel, workers=1)) > 1
    assert chunks_of(novel, workers=1) == chunks_of(novel, workers=7)


def test_a_pickled_text_is_read_at_its_own_addresses():
    text = ms.Text(["one two", "два"], names=["a", "b"])
    counts = ms.apps.word_count().run(text)
    copy = pickle.loads(pickle.dumps(text))
    assert copy.names == ("a", "b")
    assert copy.locations[0, 0] != text.locations[0, 0]
    assert ms.apps.word_count().run(copy) == counts


def test_what_is_not_text_is_refused():
    with pytest.raises(TypeError, match="must be a str"):
        ms.Text([b"bytes"])
    with pytest.raises(ValueError, match="2 names for 1 documents"):
        ms.Text("one", names=["a", "b"])
    with pytest.raises(TypeError, match="read from text"):
        ms.words(["a", "list"])


def test_plain_words_are_the_same_wherever_a_window_ends(monkeypatch):
    monkeypatch.setattr("mrskel.inputs.text._WINDOW", 5)
    for text in map(random_text, range(150)):
        assert list(ms.words(text)) == words_of(text)

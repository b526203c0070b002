import pytest

import mrskel as ms
from tests.oracles import assert_same_pairs, words_of

ODD = ["", "Éa e\u0301a, IT’S it's", "", "достопримечательность ba " * 3, "...", "ba"]
TEXT = ms.Text([*ms.generate.documents(40, 300, distinct=2000).documents, *ODD])


def expected(text):
    index = {}
    for number, document in enumerate(text.documents):
        for word in set(words_of(document)):
            index.setdefault(word, []).append(number)
    return sorted(index.items())


def test_every_store(general_store):
    index = ms.apps.inverted_index().run(TEXT, workers=3, chunks=7, **general_store)
    assert_same_pairs(index.items(), expected(TEXT))


def test_a_document_cut_into_many_chunks_is_listed_once():
    novels = ms.Text(each[:100_000] for each in ms.datasets.novels().documents)
    assert_same_pairs(ms.apps.inverted_index().run(novels, chunks=50).items(), expected(novels))


@pytest.mark.parametrize("text", ["", ms.Text([]), ms.Text(["", "?"])])
def test_no_words(text):
    assert ms.apps.inverted_index().run(text) == {}


def test_without_jit(without_jit):
    program = ms.apps.inverted_index()
    assert not program.program.is_compiled
    assert_same_pairs(program.run(TEXT, chunks=100).items(), expected(TEXT))

from collections import Counter

import pytest

import mrskel as ms
from tests.oracles import words_of

TEXT = ms.Text([str(ms.datasets.novel("emma"))[:200_000], "", "Достопримечательность İZ été"])
COUNTS = Counter(words_of(str(TEXT)))
FEW = ["Emma", "EMMA", "emma’s", "emm", "ДОСТОПРИМЕЧАТЕЛЬНОСТЬ", "İz", "e\u0301te\u0301"]


def expected(words):
    return [(word, COUNTS[words_of(word)[0]]) for word in words]


def found(words, **options):
    return list(ms.apps.string_match(words).run(TEXT, **options).items())


def test_every_store(general_store):
    assert found(FEW, **general_store) == expected(FEW)


@pytest.mark.parametrize("words", [[], ["zebra"], [*FEW, *list(COUNTS)[-500:-3]]], ids=len)
def test_any_number_of_words(words):
    assert found(iter(words)) == expected(words)


def test_a_string_is_one_word():
    assert found("Harriet") == expected(["Harriet"])


def test_other_words_need_no_compilation():
    found(FEW)
    assert ms.apps.string_match(["tea", "ball"]).trace(TEXT).compile_seconds == 0


@pytest.mark.parametrize("word", ["", "two words", "well-known", "?"])
def test_what_could_never_match_is_refused(word):
    with pytest.raises(ValueError, match="single words"):
        ms.apps.string_match([word])


def test_without_jit(without_jit):
    assert found(FEW) == expected(FEW)

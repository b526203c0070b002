import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrskel as ms
from mrskel.native.tokeniser import WINDOW, Tokeniser
from tests.oracles import words_of

PIECES = [
    *"aZ9 _-'’\n\0\xa0ßİıΣσςΑ≠=ǅ²Ⅷ\u2adc\u212b\u0958\u0344\u200d\xad\ufeff\ud800",
    *"e\u0301\u0323\u0338\u0345\u0316é",  # marks that NFC merges, reorders or leaves
    *"\u1100\u1161\u11a8가각",  # Hangul, as jamo and as syllables
    *"क\u093c\u094d\u093f\u0b47\u0b3e",  # Indic signs
    *"𝒳𐐀😀\U0001d15e\U0002f800",
    "\r\n",
    "fifteen15letter",
    "plain ASCII that fills a whole block of it's own ",
]
WIDENERS = ["", " é", " я", " 😀"]  # Python stores a string in 1, 2 or 4 bytes a character
awkward_text = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@ms.jit
def compiled_words(text):
    return list(ms.words(text))


def assert_right_words(text):
    expected = words_of(text)
    assert list(ms.words(text)) == expected
    assert compiled_words(text) == expected


def test_the_oracle_itself():
    assert words_of("'Tis E\u0301mile’s a''b_2 ΟΔΟΣ") == ["tis", "émile's", "a", "b", "2", "οδος"]


@pytest.mark.parametrize("gap", ["", " "])
def test_every_code_point(gap):
    assert_right_words(gap.join(map(chr, range(sys.maxunicode + 1))))


def test_every_early_code_point_in_a_window_of_its_own():
    """One delicate character sends its whole window to Python, and so would hide the others."""
    for code in range(0x3100):
        text = f"A{chr(code)}b {chr(code)}"
        assert compiled_words(text) == words_of(text)


@settings(max_examples=500)
@given(awkward_text)
def test_awkward_text(text):
    assert_right_words(text)


@settings(max_examples=200)
@given(awkward_text, st.integers(0, 30), st.sampled_from(["a", " ", "ab "]))
def test_awkward_text_across_the_edge_of_a_window(text, overlap, filler):
    assert_right_words((filler * WINDOW)[: WINDOW - overlap] + text + " end")


@pytest.mark.parametrize("widener", WIDENERS)
@pytest.mark.parametrize("piece", ["it's", "a''b", "a'''b", "a' 'b", "a'b'c'", "A\r\nB"])
def test_apostrophes_across_the_edges_of_blocks_and_windows(piece, widener):
    for start in [*range(70), *range(WINDOW - 8, WINDOW + 3)]:
        assert_right_words(" " * start + piece + widener)
        assert_right_words("x" * start + piece + widener)


@pytest.mark.parametrize("letter", ["A", "É", "Я", "𐐀", "İ", "e\u0301"])
def test_words_of_every_length(letter):
    assert_right_words(" ".join(letter * length for length in [*range(140), 10**6, 3]))


@pytest.mark.parametrize("unit", ["a ", "a''", "\u2adc", "'", "a'"])
def test_windows_with_the_most_words_and_the_fewest(unit):
    assert_right_words(unit * 3 * WINDOW)


def test_a_word_beyond_the_reach_of_its_edges_is_refused():
    with pytest.raises(ValueError, match="800 million"):
        Tokeniser().reserve(2**32)

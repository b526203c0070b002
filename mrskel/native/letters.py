"""What a word is, and the table of characters that the compiled tokeniser reads.

`split_words` is the definition. The table lets compiled code give the same answer for nearly
all text, and tells it which stretches to leave to the definition.
"""

import functools
import re
import sys
import unicodedata
from collections.abc import Iterable
from itertools import chain

import numpy as np

from mrskel.native.cache import kept

APOSTROPHES = "'’"
_ASCII_SEPARATORS = bytes(code for code in range(128) if not chr(code).isalnum()).replace(b"'", b"")
_AS_SPACES = bytes.maketrans(_ASCII_SEPARATORS, b" " * len(_ASCII_SEPARATORS))
_OUTER_APOSTROPHE = re.compile(r"'(?:(?<![^ ']')|(?![^ ']))")  # one that is not inside a word

# An entry of the table: up to four bytes of lower-case UTF-8, then these fields.
SIZE_SHIFT, CLASS_SHIFT = 32, 40  # how many bytes; the canonical combining class
KNOWN = 1 << 48  # entries are filled in when a text first needs them
SEPARATOR = 1 << 49  # stands as one zero byte
DELICATE = 1 << 50  # its neighbours may change it
UNSTABLE = 1 << 51  # NFC always replaces it
JOINS_BACK = 1 << 52  # NFC may merge it into the character before
JOINS_ON = 1 << 53  # NFC may merge the next character into it, or take it apart
SIGMA = 1 << 54  # capital sigma, whose lower case depends on its place in the word

TABLE = np.zeros(sys.maxunicode + 1, np.int64)  # only the pages in use take memory
_BLOCK = 128


def split_words(text: str) -> list[str]:
    """Runs of letters, marks and numbers, joined by single apostrophes, in lower-case NFC.

    >>> split_words("'Tis Émile’s 2nd_try")
    ['tis', "émile's", '2nd', 'try']
    """
    # Turning the separators into spaces is three times as quick as matching each word.
    if not text.isascii():
        text = _wide_separator().sub(" ", unicodedata.normalize("NFC", text).replace("’", "'"))
    spaced = text.encode().translate(_AS_SPACES).decode()
    return _OUTER_APOSTROPHE.sub(" ", spaced).lower().split()


def next_separator(text: str, start: int) -> int:
    """The first place from `start` on where a cut leaves every word whole."""
    found = _separator_pattern(text.isascii()).search(text, start)
    return found.start() if found else len(text)


def learn(characters: Iterable[str]) -> None:
    """Fill in the table for these characters and their neighbours."""
    for first in {ord(each) // _BLOCK * _BLOCK for each in characters if not TABLE[ord(each)]}:
        TABLE[first : first + _BLOCK] = [_entry(chr(first + i)) for i in range(_BLOCK)]


def _entry(character: str) -> int:
    category = unicodedata.category(character)[0]
    if category in "LMN":
        folded, flags = character.lower().encode(), KNOWN
    else:
        folded, flags = (b"'", KNOWN) if character in APOSTROPHES else (b"\0", KNOWN | SEPARATOR)
    combining_class = unicodedata.combining(character)
    if not character.isascii():
        flags |= UNSTABLE * (not unicodedata.is_normalized("NFC", character))
        flags |= JOINS_BACK * (character in _composing()[1])
        flags |= SIGMA * (character == "Σ")
        flags |= DELICATE * bool(combining_class or flags & (UNSTABLE | JOINS_BACK | SIGMA))
    if character.isascii() or character in _composing()[0] or combining_class:
        flags |= JOINS_ON
    flags |= JOINS_ON * (not unicodedata.is_normalized("NFD", character))
    sizes = len(folded) << SIZE_SHIFT | combining_class << CLASS_SHIFT
    return int.from_bytes(folded, "little") | sizes | flags


@kept
def _composing() -> tuple[set[str], set[str]]:
    """The characters that NFC may merge: those that can come first, and second."""
    firsts = set(map(chr, range(0x1100, 0x1113)))  # Hangul is composed by rule, not from a list
    seconds = set(map(chr, chain(range(0x1161, 0x1176), range(0x11A8, 0x11C3))))
    for character in filter(unicodedata.decomposition, _assigned()):
        parts = unicodedata.decomposition(character).split()
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.is_normalized("NFC", character):
            firsts.add(chr(int(parts[0], 16)))
            seconds.add(chr(int(parts[1], 16)))
    # A character that decomposes into one that merges backwards does so too.
    wholes = filter(unicodedata.decomposition, _assigned())
    return firsts, seconds | {c for c in wholes if unicodedata.normalize("NFD", c)[0] in seconds}


@functools.cache
def _assigned() -> str:
    """The planes that hold marks and composed characters. The rest are ideographs or private."""
    codes = np.r_[0:0xD800, 0xE000:0x20000, 0xE0000:0xE1000].astype("<u4")
    return str(codes.tobytes(), "utf-32-le")


@kept
def _marks() -> str:
    """The marks as ranges for a character class: `\\w` has letters and numbers, but not them."""
    codes = np.array([ord(each) for each in _assigned() if unicodedata.category(each)[0] == "M"])
    stretches = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1)
    return "".join(f"{chr(each[0])}-{chr(each[-1])}" for each in stretches)


@functools.cache
def _wide_separator() -> re.Pattern[str]:
    return re.compile(rf"[^\0-\x7f\w{_marks()}]")


@functools.cache
def _separator_pattern(is_ascii: bool) -> re.Pattern[str]:
    marks = "" if is_ascii else _marks()
    return re.compile(rf"[^\w{marks}{APOSTROPHES}]|_|[{APOSTROPHES}]{{2}}")


learn("a")  # blocks of ASCII are folded without the table, so nothing else would ask for it

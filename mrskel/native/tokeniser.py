"""From characters to words, a window of text at a time.

    window      It’s  "Über-Cool"
    fold        it's··· über·cool·        lower-case UTF-8, with a zero (·) between words
    cut         [it's] [über] [cool]      two lanes each

Folding reads the text and stays inside it. Cutting reads whole vectors, from a padded buffer.
"""

import functools
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self, cast

import numpy as np
from numba import types

from mrskel.native import letters
from mrskel.native.bits import (
    I64,
    bit_count,
    lowest_bit,
    scratch,
    store_unaligned,
)
from mrskel.native.compiler import inline, intrinsic, kernel, raise_if
from mrskel.native.letters import (
    CLASS_SHIFT,
    DELICATE,
    JOINS_BACK,
    JOINS_ON,
    KNOWN,
    SEPARATOR,
    SIGMA,
    SIZE_SHIFT,
    UNSTABLE,
)
from mrskel.native.lexicon import SHORT, Lexicon, spell, write_utf8
from mrskel.native.strings import code_point, length_of, part_of
from mrskel.native.structs import Array, Struct, struct_object
from mrskel.native.table import Allocate, Lanes
from mrskel.native.text_vectors import (
    ASCII_BLOCK,
    bytes_equal,
    first_bytes,
    fold_ascii,
    write_places,
)
from mrskel.native.thread_slots import ThreadSlot

WINDOW = 2048  # characters; a window then runs on to the end of a word
MOST_WORDS = WINDOW + 2
_PADDING = 136
_MOST_BYTES = 32 * 10**8  # with its spare quarter, `folded` then stays within the reach of `edges`
_MOST_EDGES = 2 * MOST_WORDS + 8
_APOSTROPHE = ord("'")
_NO_BYTES, _NO_EDGES, _NO_ADDRESSES = (np.empty(0, each) for each in ("u1", "u4", "i8"))
_UNGUARDED = nullcontext()

THREAD_KEY_SYMBOL = "mrskel_tokeniser_key"
_CURRENT = ThreadSlot(THREAD_KEY_SYMBOL)  # a word has no room for its lexicon's address


class Tokeniser(Struct):
    """One thread's means to make and read words. Compiled code uses the one it runs `with`."""

    characters: Array
    folded: Array
    edges: Array  # where the words in `folded` start and end, in turn
    size: int  # of what `fold_in_python` wrote
    lexicon: Lexicon
    earlier: Array  # addresses of other lexicons, whose words this one may meet

    def __init__(
        self,
        earlier: Sequence[Lexicon] = (),
        guard: AbstractContextManager[Any] | None = None,
        allocate: Allocate = np.empty,
    ) -> None:
        self.characters = letters.TABLE
        self.folded, self.edges = _NO_BYTES, _NO_EDGES  # many mappers meet no word
        self.lexicon = Lexicon(allocate, guard or _UNGUARDED)
        self.lexicons = [self.lexicon, *earlier]
        self.earlier = np.array([each.address for each in earlier]) if earlier else _NO_ADDRESSES

    def __enter__(self) -> Self:
        self._outer = _CURRENT.get()
        _CURRENT.set(self.address)
        return self

    def __exit__(self, *error: object) -> None:
        _CURRENT.set(self._outer)

    @staticmethod
    def current() -> Tokeniser:
        """The one that the calling thread runs with."""
        return cast(Tokeniser, struct_object(_CURRENT.get()))

    def spell(self, word: tuple[int, int]) -> str:
        return spell(np.array([word]), self.lexicons)[0]

    def reserve(self, size: int) -> None:
        """Make room for `size` folded bytes."""
        if size > _MOST_BYTES:
            raise ValueError("Compiled code cannot take a word of 800 million characters.")
        self.folded = np.empty(size + size // 4 + _PADDING, np.uint8)
        self.edges = np.empty(_MOST_EDGES, np.uint32)

    def learn(self, window: str) -> None:
        letters.learn(set(window))

    def fold_in_python(self, window: str) -> None:
        folded = "\0".join(letters.split_words(window)).encode()
        if len(folded) + _PADDING > len(self.folded):
            self.reserve(len(folded))
        self.folded[: len(folded)], self.size = np.frombuffer(folded, np.uint8), len(folded)

    @kernel
    def scan(self, text: str, start: int, words_out: Array) -> tuple[int, int]:
        """Find the words of the window at `start`. Gives their count, and the window's end."""
        stop = self._window_end(text, start)
        window = part_of(text, start, stop)
        if 4 * (stop - start) + _PADDING > len(self.folded):
            self.reserve(4 * (stop - start))
        while True:
            size, in_all, in_any = _fold(window, self.characters, self.folded)
            if in_all & KNOWN:
                break
            self.learn(window)
        if in_any & DELICATE and not _is_settled(window, self.characters):
            self.fold_in_python(window)
            size = self.size
        for at in range(size, size + _PADDING - 8, 8):
            store_unaligned(self.folded, at, 0)
        _drop_outer_apostrophes(self.folded, size)
        return self._cut(size, words_out), stop

    @inline
    def _window_end(self, text: str, start: int) -> int:
        previous = 0
        for at in range(start + WINDOW, length_of(text)):
            if not self.characters[code_point(text, at)]:
                self.learn(part_of(text, at, at + 1))
            entry = self.characters[code_point(text, at)]
            if entry & SEPARATOR or entry & 0xFF == previous & 0xFF == _APOSTROPHE:
                return at
            previous = entry
        return int(length_of(text))

    @inline
    def _cut(self, size: int, words_out: Array) -> int:
        """Every word is first taken for a short one, so that the loop has no branch to guess."""
        folded, edges, long_ones = self.folded, self.edges, scratch(MOST_WORDS)
        count, long_count = _find_edges(folded, size, edges) // 2, np.uint64(0)
        for i in range(count):
            start, stop = edges[np.uint64(2 * i)], edges[np.uint64(2 * i + 1)]
            length = np.int64(stop) - np.int64(start)
            words_out[i, 0], words_out[i, 1] = first_bytes(folded, start, min(length, SHORT))
            long_ones[long_count] = i
            long_count += np.uint64(length > SHORT)
        if long_count:
            self.lexicon.long_words(folded, edges, long_ones[:long_count], words_out)
        return count

    @kernel
    def word_of(self, text: str) -> Lanes:
        """The lanes of a string, just as it is."""
        if 4 * length_of(text) + _PADDING > len(self.folded):
            self.reserve(4 * length_of(text))
        size, has_zero = write_utf8(text, self.folded)
        if size <= SHORT and not has_zero:
            return first_bytes(self.folded, 0, size)
        return self.lexicon.long_word(self.folded, 0, size)

    @kernel
    def spelling(self, word: tuple[int, int]) -> tuple[int, int]:
        """The address and size of a long word's bytes."""
        found = self.lexicon.spelling(word)
        for i in range(len(self.earlier)):
            if found[1] == 0:
                found = _struct_at(self.earlier[i], self.lexicon).spelling(word)
        return found


@inline
def _fold(window: str, characters: Array, folded: Array) -> tuple[int, int, int]:
    """Gives the size, and the flags that all, and that any, of the characters have."""
    size, in_all, in_any, at, length = 0, KNOWN, 0, 0, length_of(window)
    while at < length:
        while at + ASCII_BLOCK <= length and fold_ascii(window, at, folded, size):
            size, at = size + ASCII_BLOCK, at + ASCII_BLOCK
        stop = min(at + ASCII_BLOCK, length)
        for each in range(at, stop):
            entry = characters[code_point(window, each)]
            store_unaligned(folded, size, entry)
            size += entry >> SIZE_SHIFT & 0xFF
            in_all &= entry
            in_any |= entry
        at = stop
    return size, in_all, in_any


@inline
def _drop_outer_apostrophes(folded: Array, size: int) -> None:
    for block in range(0, size, 64):
        apostrophes = bytes_equal(folded, block, _APOSTROPHE)
        while apostrophes:
            at = block + lowest_bit(apostrophes)
            apostrophes &= apostrophes - 1
            if at == 0 or folded[at - 1] == 0 or folded[at + 1] in (0, _APOSTROPHE):
                folded[at] = 0


@inline
def _find_edges(folded: Array, size: int, edges_out: Array) -> int:
    """Eight bytes at a time, from a table. A loop over each edge would end on a wrong guess."""
    count, after_gap = 0, 1
    for block in range(0, size + 1, 64):
        gaps = bytes_equal(folded, block, 0)
        changes, after_gap = gaps ^ (gaps << 1 | after_gap), gaps >> 63 & 1
        for offset in range(0, 64, 8):
            write_places(edges_out, count, changes >> offset & 0xFF, block, offset)
            count += bit_count(changes >> offset & 0xFF)
    return count


@inline
def _is_settled(window: str, characters: Array) -> bool:
    """Whether the window is surely in NFC, and folds one character at a time."""
    previous = SEPARATOR
    for at in range(length_of(window)):
        code = code_point(window, at)
        entry = characters[code]
        if entry & DELICATE and (
            entry & UNSTABLE
            or (entry & JOINS_BACK and previous & JOINS_ON)
            or (entry & SIGMA and not previous & SEPARATOR)
            or 0 < entry >> CLASS_SHIFT & 0xFF < previous >> CLASS_SHIFT & 0xFF
        ):
            return False
        previous = entry
    return True


@intrinsic
def _struct_at(_: Any, address: Any, like: Any) -> Any:
    return like(types.int64, like), lambda c, b, s, args: b.inttoptr(args[0], I64.as_pointer())


@functools.cache
def tokeniser_type() -> Any:
    return Tokeniser()._numba_type_


def current_tokeniser(context: Any, builder: Any) -> Any:
    """Generate the look-up of the calling thread's tokeniser."""
    record = _CURRENT.load(context, builder)
    is_missing = builder.icmp_unsigned("==", record, I64(0))
    raise_if(context, builder, is_missing, RuntimeError, "Words need @ms.jit, not numba.njit")
    return builder.inttoptr(record, I64.as_pointer())

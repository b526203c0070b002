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
    usually,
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
    GAP_BLOCK,
    bytes_equal,
    first_bytes,
    fold_ascii,
    length_to_gap,
)
from mrskel.native.thread_slots import ThreadSlot

WINDOW = 2048  # characters; a window then runs on to the end of a word
MOST_WORDS = WINDOW + 2
_PADDING = 136
_STARTS_AT_ONCE = 14
_APOSTROPHE = ord("'")
_NO_BYTES, _NO_NUMBERS = np.empty(0, np.uint8), np.empty(0, np.int64)
_UNGUARDED = nullcontext()

THREAD_KEY_SYMBOL = "mrskel_tokeniser_key"
_CURRENT = ThreadSlot(THREAD_KEY_SYMBOL)  # a word has no room for its lexicon's address


class Tokeniser(Struct):
    """One thread's means to make and read words. Compiled code uses the one it runs `with`."""

    characters: Array
    folded: Array
    starts: Array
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
        self.folded, self.starts = _NO_BYTES, _NO_NUMBERS  # many mappers meet no word
        self.lexicon = Lexicon(allocate, guard or _UNGUARDED)
        self.lexicons = [self.lexicon, *earlier]
        self.earlier = np.array([each.address for each in earlier]) if earlier else _NO_NUMBERS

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
        self.folded = np.empty(size + size // 4 + _PADDING, np.uint8)
        self.starts = np.empty(MOST_WORDS + _STARTS_AT_ONCE, np.int64)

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
        folded, starts, long_ones = self.folded, self.starts, scratch(MOST_WORDS)
        count, long_count = _find_starts(folded, size, starts), np.uint64(0)
        for i in range(count):
            length = length_to_gap(folded, starts[i])
            words_out[i, 0], words_out[i, 1] = first_bytes(folded, starts[i], min(length, SHORT))
            long_ones[long_count] = i
            long_count += np.uint64(length > SHORT)
        for each in range(long_count):
            i = long_ones[each]
            stop = starts[i] + SHORT
            while length_to_gap(folded, stop) == GAP_BLOCK:
                stop += GAP_BLOCK
            stop += length_to_gap(folded, stop)
            words_out[i, 0], words_out[i, 1] = self.lexicon.long_word(folded, starts[i], stop)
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
    size, in_all, in_any = 0, KNOWN, 0
    for block in range(0, length_of(window), ASCII_BLOCK):
        stop = min(block + ASCII_BLOCK, length_of(window))
        if stop - block == ASCII_BLOCK and fold_ascii(window, block, folded, size):
            size += ASCII_BLOCK
            continue
        for at in range(block, stop):
            entry = characters[code_point(window, at)]
            store_unaligned(folded, size, entry)
            size += entry >> SIZE_SHIFT & 0xFF
            in_all &= entry
            in_any |= entry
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
def _find_starts(folded: Array, size: int, starts_out: Array) -> int:
    """Where each word starts. A fixed number is written at a time, as a loop over only those
    that exist would end on a mispredicted branch in every block."""
    count, after_gap = 0, 1
    for block in range(0, size, 64):
        gaps = bytes_equal(folded, block, 0)
        starts = ~gaps & (gaps << 1 | after_gap)
        after_gap = gaps >> 63 & 1
        written, count = np.uint64(count), count + bit_count(starts)
        while True:
            for i in range(_STARTS_AT_ONCE):
                starts_out[written + np.uint64(i)] = block + lowest_bit(starts)
                starts &= starts - 1
            written += np.uint64(_STARTS_AT_ONCE)
            if usually(starts == 0):
                break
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

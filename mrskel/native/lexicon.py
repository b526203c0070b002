"""Words of any length in two lanes.

A word of up to 16 bytes of UTF-8 is those bytes, padded with zeros. A longer one is a marker
byte and a 120-bit fingerprint of its bytes, and a lexicon keeps its spelling, once. So pairs
have a fixed width and hold no address, and each worker has a lexicon of its own, with no lock.
Among a billion long words, the odds that any two share a fingerprint are below 1 in 10^18.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, Self

import numpy as np

from mrskel.native.atomics import load_acquire, store_release
from mrskel.native.bits import copy_memory, stirred, usually
from mrskel.native.compiler import inline, kernel
from mrskel.native.hints import prefetch
from mrskel.native.pairs import Layout, has_key, hash_key
from mrskel.native.strings import code_point, length_of
from mrskel.native.structs import Array, Struct
from mrskel.native.table import Allocate, Table
from mrskel.native.text_vectors import first_bytes

SHORT = 16
LONG_MARKER = 0xFF  # no UTF-8 has this byte

_ROUNDS_AT_ONCE = 3
_FIRST_LETTERS, _LEAST_LETTERS = 2**8, 2**17
_SPELLINGS = Layout(key_lanes=2, value_lanes=2)  # fingerprint -> start and end in `letters`
# Each has a 0xFF byte, so that no text can cancel one to zero.
_SALTS = (0x2D358DCCAA6C78FF, 0x4B33A62ED433D4FF, 0x4D5A2DA51DE1AAFF, 0x3C6EF372FE94F8FF)


def _cleared(allocate: Allocate, shape: Any, dtype: Any) -> Array:
    """Another thread may read a row that is being written, and must find nothing stale there."""
    array = allocate(shape, dtype)
    array.view(np.uint8).fill(0)
    return array


class _Spellings(Table):
    least_growth = 2**12  # a text with a few long words usually has thousands

    def __init__(self, allocate: Allocate, guard: AbstractContextManager[Any]) -> None:
        super().__init__(_SPELLINGS, partial(_cleared, allocate))
        self.guard = guard

    def grow(self) -> None:
        with self.guard:
            super().grow()


# Most lexicons never meet a long word. Until then they share these, which nobody writes to.
_NO_SPELLINGS, _NO_LETTERS = _Spellings(np.empty, nullcontext()), np.empty(0, np.uint8)


class Lexicon(Struct):
    """The spellings of the long words that one worker has met. They become part of the result.

    Another thread may read it while it holds `guard`, for then no array is moved.
    """

    table: _Spellings
    letters: Array
    used: int

    def __init__(self, allocate: Allocate, guard: AbstractContextManager[Any]) -> None:
        self.table, self.letters = _NO_SPELLINGS, _NO_LETTERS
        self.allocate, self.guard = allocate, guard

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.table.filled, self.letters[: self.used])

    def open(self) -> None:
        """Make room for the first few words."""
        with self.guard:
            self.letters = np.empty(_FIRST_LETTERS, np.uint8)
            self.table = _Spellings(self.allocate, self.guard)

    def reserve(self, size: int) -> None:
        """Make room for `size` more bytes. Room that is never written to takes no memory."""
        with self.guard:
            room = self.allocate(max(4 * (self.used + size), _LEAST_LETTERS), np.uint8)
            room[: self.used], self.letters = self.letters[: self.used], room

    @kernel
    def long_word(self, buffer: Array, start: int, stop: int) -> tuple[int, int]:
        """The lanes of `buffer[start:stop]`. Sixteen more bytes of the buffer must be readable."""
        word = _fingerprint(buffer, start, stop)
        self._keep(word, buffer, start, stop)
        return word

    @kernel
    def long_words(self, buffer: Array, edges: Array, which: Array, words_out: Array) -> None:
        """`long_word` for some of the words that `edges` bound. In three passes, so that the
        slots, and then the rows, all arrive from memory side by side."""
        index, rows = self.table.index, self.table.rows
        mask = np.uint64(len(index) - 1)
        for i in which:
            word = words_out[i, 0], words_out[i, 1] = _fingerprint(buffer, *_bounds(edges, i))
            prefetch(index, hash_key(word) & mask)
        for i in which:
            prefetch(rows, index[hash_key((words_out[i, 0], words_out[i, 1])) & mask])
        for i in which:
            word = words_out[i, 0], words_out[i, 1]
            row = index[hash_key(word) & mask]
            if not usually(row != 0 and has_key(self.table.layout, rows, row, word)):
                self._keep(word, buffer, *_bounds(edges, i))
                index, rows = self.table.index, self.table.rows  # they may have grown
                mask = np.uint64(len(index) - 1)

    @kernel
    def copy_from(self, other: Self, lanes: Array) -> None:
        """Keep those of `other`'s words that stand anywhere among `lanes`, which is flat."""
        for i in range(len(lanes) - 1):
            if lanes[i] & 0xFF == LONG_MARKER:  # a number that looks so is just not found
                word = lanes[i], lanes[i + 1]
                start, stop = other._place_of(word)
                if stop:
                    self._keep(word, other.letters, start, stop)

    @kernel
    def restore(self, rows: Array, letters: Array) -> None:
        for i in range(len(rows)):
            self._keep((rows[i, 0], rows[i, 1]), letters, rows[i, 2], rows[i, 3])

    @inline
    def _keep(self, word: tuple[int, int], buffer: Array, start: int, stop: int) -> None:
        if not len(self.letters):
            self.open()
        row, is_new = self.table.row_of(word)
        if is_new:
            if self.used + stop - start > len(self.letters):
                self.reserve(stop - start)
            used = self.used
            copy_memory(self.letters, used, buffer.ctypes.data + np.uint64(start), stop - start)
            self.used = used + stop - start
            self.table.rows[row, 2] = used
            store_release(self.table.rows[row], 3, self.used)  # until now a reader passes it by

    @inline
    def spelling(self, word: tuple[int, int]) -> tuple[int, int]:
        """The address and size of a long word's bytes: none if this lexicon has not met it."""
        start, stop = self._place_of(word)
        return self.letters.ctypes.data + start, stop - start

    @inline
    def _place_of(self, word: tuple[int, int]) -> tuple[int, int]:
        table = self.table
        row = table.index[table.slot_of(word)]
        stop = load_acquire(table.rows[row], 3)
        return table.rows[row, 2] if stop else 0, stop

    @kernel
    def find(self, words: Array, rows_out: Array) -> None:
        """Note each word's row in the table, or 0."""
        for i in range(len(words)):
            rows_out[i] = self.table.index[self.table.slot_of((words[i, 0], words[i, 1]))]


@inline
def _bounds(edges: Array, word: int) -> tuple[Any, Any]:
    return np.int64(edges[np.uint64(2 * word)]), np.int64(edges[np.uint64(2 * word + 1)])


@inline
def _fingerprint(buffer: Array, start: int, stop: int) -> tuple[int, int]:
    """Most words take one turn of the outer loop, whose end is then easy to guess."""
    a, b = _SALTS[0] + (stop - start), _SALTS[1]
    while True:
        for _ in range(_ROUNDS_AT_ONCE):
            size = min(SHORT, stop - start)
            x, y = first_bytes(buffer, start, size)
            a, b = stirred(x ^ _SALTS[0], y ^ a) + b, stirred(y ^ _SALTS[1], x ^ b) + a
            start += size
        if usually(start == stop):
            return stirred(a, _SALTS[2]) | LONG_MARKER, stirred(b, _SALTS[3])


def lexicon_for(arrays: Sequence[Array], lexicons: Sequence[Lexicon]) -> Lexicon:
    """One lexicon of just the long words in these arrays of lanes, to travel with them."""
    needed = Lexicon(np.empty, nullcontext())
    for lexicon in lexicons:
        for lanes in arrays if lexicon.used else ():
            needed.copy_from(lexicon, lanes.ravel())
    return needed


def _rebuilt(rows: Array, letters: Array) -> Lexicon:
    lexicon = Lexicon(np.empty, nullcontext())
    if len(rows):
        lexicon.restore(rows, letters)
    return lexicon


def spell(words: Array, lexicons: Sequence[Lexicon]) -> list[str]:
    """The strings that rows of two lanes stand for."""
    padded = np.zeros((len(words), SHORT + 1), np.uint8)
    padded[:, :SHORT] = np.ascontiguousarray(words).view(np.uint8)
    long = np.flatnonzero(padded[:, 0] == LONG_MARKER)
    padded[long] = 0
    keep = padded != 0
    keep[:, SHORT] = True  # one zero ends each word, so that a single split finds them all
    strings = str(padded[keep].tobytes(), errors="surrogatepass").split("\0")[:-1]
    for i, spelling in zip(long.tolist(), spell_long(words[long], lexicons), strict=True):
        strings[i] = spelling.decode(errors="surrogatepass")
    return strings


def spell_long(words: Array, lexicons: Sequence[Lexicon]) -> list[bytes]:
    """The UTF-8 of long words, from whichever lexicon has each."""
    spellings, missing = [b""] * len(words), np.arange(len(words))
    for lexicon in lexicons:
        if not len(missing):
            break
        rows = np.empty(len(missing), np.int64)
        lexicon.find(np.ascontiguousarray(words[missing]), rows)
        letters, places = lexicon.letters.data, lexicon.table.rows[rows[rows > 0], 2:].T.tolist()
        for i, start, stop in zip(missing[rows > 0].tolist(), *places, strict=True):
            spellings[i] = letters[start:stop].tobytes()
        missing = missing[rows == 0]
    return spellings


def short_lanes(string: str) -> Any:
    """The two lanes of a string that needs no lexicon, else None."""
    encoded = string.encode(errors="surrogatepass")
    if len(encoded) > SHORT or 0 in encoded:  # a zero byte would pass for padding
        return None
    return np.frombuffer(encoded.ljust(SHORT, b"\0"), np.int64).tolist()


@inline
def write_utf8(text: str, buffer: Array) -> tuple[int, bool]:
    """Encode `text` into `buffer`. Gives the size, and whether it has a zero byte."""
    size, has_zero = 0, False
    for i in range(length_of(text)):
        code = code_point(text, i)
        more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
        buffer[size] = (0xF0E0C000 >> 8 * more) & 0xFF | code >> 6 * more
        for later in range(more):
            buffer[size + more - later] = 0x80 | (code >> 6 * later) & 0x3F
        size += 1 + more
        has_zero |= code == 0
    return size, has_zero

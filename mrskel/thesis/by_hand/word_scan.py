"""Finds words in Latin and Cyrillic text, as one byte of ISO 8859-5 for each letter."""

import numpy as np

from mrskel.native import Array
from mrskel.native.bits import bit_count, lowest_bit
from mrskel.native.text_vectors import bytes_equal, first_bytes
from mrskel.native.write_hints import prefetch_to_write
from mrskel.thesis.by_hand.kernels import inline, kernel
from mrskel.thesis.by_hand.word_table import FULLEST, SLOT, U, count_all, home_of

ENCODING = "iso8859_5"
BLOCK = 2048  # so few words that their prefetched slots stay in the cache
PADDING = 192
SHORT = 16
EDGES_AT_ONCE = 24
SPACE, APOSTROPHE = ord(" "), ord("'")


@kernel
def count_piece(
    text: Array, table: Array, used: int, scratch: tuple[Array, ...], long_words: Array
) -> tuple[int, int, int]:
    """Count until `text` ends or `table` is full. Returns the units read and the new tallies."""
    lowered, letters, edges, words = scratch
    start = long_end = 0
    while start < len(text):
        end = word_end(text, start + BLOCK)
        if used + (end - start + 1) // 2 > FULLEST * len(table) / SLOT:
            break
        keep_letters(text[start:end], lowered, letters)
        found = find_edges(letters, end - start, edges)
        n, long_end = pack_words(letters, edges[:found], words, table, long_words, long_end)
        used += count_all(words, n, table)
        start = end
    return start, used, long_end


@kernel
def word_end(text: Array, at: int) -> int:
    while at < len(text) and text[at] > SPACE:
        at += 1
    return min(at, len(text))


@inline
def keep_letters(text: Array, lowered: Array, letters: Array) -> None:
    """Lower the case and make all else zero, apart from inner apostrophes. Both loops vectorise."""
    n = len(text)
    for i in range(n):
        lowered[i + 1] = lower(text[i])
    lowered[n + 1] = 0
    for i in range(n):
        inner = (lowered[i] > APOSTROPHE) & (lowered[i + 2] > APOSTROPHE)
        letters[i] = lowered[i + 1] * (inner | (lowered[i + 1] > APOSTROPHE))
    for i in range(PADDING):
        letters[U(n + i)] = 0


@inline
def lower(unit: int) -> np.uint8:
    """Products stand for conditions, since a branch here stops the vectoriser."""
    byte = np.uint8(unit)
    is_letter = np.uint8((byte | 32) - ord("a")) < 26
    is_kept = (np.uint8(byte - ord("0")) < 10) | (byte == APOSTROPHE)
    latin = np.uint8((byte | 32) * ((is_letter | is_kept) & (unit < 0x80)))
    cyrillic = np.uint8(byte + (0xF0 if byte < 0x10 else 0xC0 if byte < 0x30 else 0xA0))
    return np.uint8(latin | cyrillic * (np.uint16(unit - 0x400) < 0x60))


@inline
def find_edges(letters: Array, size: int, edges: Array) -> int:
    """Where words start and end, in turn. Writing a fixed number spares a mispredicted branch."""
    n, carry = 0, U(0)
    for base in range(0, size + 1, 64):
        bits = U(~bytes_equal(letters, base, 0))
        changes, carry = bits ^ (bits << U(1) | carry), bits >> U(63)
        at, n = n, n + bit_count(changes)
        while at < n:
            for i in range(EDGES_AT_ONCE):
                edges[U(at + i)] = base + lowest_bit(changes)
                changes &= changes - U(1)
            at += EDGES_AT_ONCE
    return n


@inline
def pack_words(
    letters: Array, edges: Array, words: Array, table: Array, long_words: Array, long_end: int
) -> tuple[np.int64, int]:
    n = U(0)
    for i in range(len(edges) // 2):
        at, length = edges[2 * i], edges[2 * i + 1] - edges[2 * i]
        if length > SHORT:
            long_end = copy_word(letters, at, long_words, long_end)
            continue
        first, second = first_bytes(letters, at, length)
        head, tail = U(first), U(second)
        words[n], words[n + U(1)] = head, tail
        prefetch_to_write(table, np.int64(home_of(table, head, tail)))
        n += U(2)
    return np.int64(n) // 2, long_end


@inline
def copy_word(letters: Array, at: int, long_words: Array, end: int) -> int:
    while letters[at]:
        long_words[end] = letters[at]
        at, end = at + 1, end + 1
    long_words[end] = SPACE
    return end + 1

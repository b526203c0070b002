"""Word count with a growing table for each thread. The rare long words go to a `Counter`.

It knows only Latin letters without accents, digits and Cyrillic, and does no normalising.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from mrskel.native import Array
from mrskel.thesis.by_hand import word_table
from mrskel.thesis.by_hand.word_scan import ENCODING, PADDING, SHORT, count_piece, word_end
from mrskel.thesis.by_hand.word_table import COUNT, SLOT, U

Pairs = list[tuple[str, int]]


def code_units(text: str) -> Array:
    """The input form: bytes when no letter is outside ASCII, or else UTF-16."""
    if any(character.isalnum() and not character.isascii() for character in set(text)):
        return np.frombuffer(text.encode("utf-16-le"), np.uint16)
    return np.frombuffer(text.encode(), np.uint8)


def word_count(text: Array, slots: int, pool: Executor, threads: int) -> Counts:
    """`slots`, a power of two, is the size at which each table starts."""
    cuts = [word_end(text, at) for at in range(0, len(text), len(text) // (16 * threads) + 1)]
    pieces = [text[start:end] for start, end in pairwise([0, *cuts[1:], len(text)])]
    count = partial(count_pieces, slots=slots, longest=max(map(len, pieces)))
    tables, long_words = zip(*pool.map(count, [iter(pieces)] * threads), strict=True)
    for earlier, later in combinations(tables, 2):
        shares = np.array_split(later.reshape(-1, SLOT), threads)
        list(pool.map(word_table.hand_over, shares, [earlier] * threads))
    return Counts(tables, Counter(b"".join(long_words).decode(ENCODING).split()), pool)


def count_pieces(pieces: Iterator[Array], slots: int, longest: int) -> tuple[Array, bytes]:
    table, used, spelled = word_table.empty_table(slots), 0, []
    room = longest + PADDING
    lowered, letters, long_words = np.empty((3, room), np.uint8)
    lowered[0] = 0
    scratch = lowered, letters, np.empty(room, np.int64), np.empty(room, U)
    for piece in pieces:
        while len(piece):
            read, used, long_end = count_piece(piece, table, used, scratch, long_words)
            spelled.append(long_words[:long_end].tobytes())
            piece = piece[read:]
            if len(piece):
                table = word_table.doubled(table)
    return table, b"".join(spelled)


class Counts:
    """Each short word has its whole count in one of the tables."""

    def __init__(self, tables: Iterable[Array], long_words: Counter[str], pool: Executor) -> None:
        self.tables, self.long_words, self.pool = tables, long_words, pool

    def __getitem__(self, word: str) -> int:
        if len(word) > SHORT:
            return self.long_words[word]
        head, tail = np.frombuffer(word.encode(ENCODING).ljust(SHORT, b"\0"), U)
        return sum(int(word_table.count_of(table, head, tail)) for table in self.tables)

    def items(self) -> Pairs:
        return self.with_long_words(pairs_from(table, least=1) for table in self.tables)

    def top(self, n: int) -> Pairs:
        leaders = self.with_long_words(self.pool.map(partial(leaders_of, n=n), self.tables))
        return sorted(leaders, key=lambda pair: (-pair[1], pair[0]))[:n]

    def with_long_words(self, groups: Iterable[Pairs]) -> Pairs:
        return [pair for group in (*groups, self.long_words.items()) for pair in group]


def leaders_of(table: Array, n: int) -> Pairs:
    return pairs_from(table, word_table.least_of_top(table.reshape(-1, SLOT), np.ones(n, U)))


def pairs_from(table: Array, least: int) -> Pairs:
    slots = table.reshape(-1, SLOT)[np.flatnonzero(table[COUNT::SLOT] >= least)]
    words = slots[:, :COUNT].copy().view(f"S{SHORT}").ravel().tolist()
    counts = slots[:, COUNT].tolist()
    return [(word.decode(ENCODING), n) for word, n in zip(words, counts, strict=True)]

"""Key order: numbers by size with NaN last, words by code point, tuples part by part."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from mrskel.native import Array
from mrskel.native.lexicon import LONG_MARKER, SHORT, Lexicon, spell_long


def order_of_objects(keys: list[Any]) -> Array:
    """The permutation that sorts plain keys. Keys of different types are grouped by type."""
    is_simple = set(map(type, keys)) in ({str}, {int})
    ranks = keys if is_simple else [_rank(key) for key in keys]
    try:
        order = sorted(range(len(keys)), key=ranks.__getitem__)
    except TypeError:  # they have no order, so any fixed one will do
        order = sorted(range(len(keys)), key=lambda i: repr(keys[i]))
    return np.array(order, np.int64)


def _rank(key: Any) -> tuple[Any, ...]:
    if isinstance(key, numbers.Real):
        return ("", 1) if key != key else ("", 0, key)
    if isinstance(key, tuple):
        return "tuple", *map(_rank, key)
    name = "str" if isinstance(key, str) else type(key).__name__  # a chunk of text is one too
    return ("None",) if key is None else (name, key)


def order_of_lanes(leaves: list[Array], lexicons: Sequence[Lexicon]) -> Array:
    """The permutation that sorts compiled keys, given as columns of numbers and of words."""
    first, *others = (
        column
        for leaf in leaves
        for column in (_word_columns(leaf, lexicons) if leaf.ndim == 2 else [leaf])
    )
    order = np.argsort(first)  # several times quicker than lexsort, which is left the ties
    if others:
        ordered = first[order]
        is_new = (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1])  # NaNs tie
        is_alone = np.append(True, is_new) & np.append(is_new, True)
        places = np.flatnonzero(~is_alone[: len(order)])
        tied = order[places]
        order[places] = tied[np.lexsort([each[tied] for each in (*reversed(others), first)])]
    return order


def _word_columns(words: Array, lexicons: Sequence[Lexicon]) -> list[Array]:
    """The first 16 bytes as two big-endian numbers, then a rank among the long words."""
    heads, ranks = np.array(words), np.zeros(len(words), np.int64)
    long = np.flatnonzero(heads[:, 0] & 0xFF == LONG_MARKER)
    spellings = spell_long(heads[long], lexicons)
    heads[long] = np.array(spellings, f"S{SHORT}").view(np.int64).reshape(-1, 2)
    rank_of = {spelling: rank for rank, spelling in enumerate(sorted(set(spellings)), 1)}
    ranks[long] = [rank_of[each] for each in spellings]
    return [*heads.view(">u8").astype(np.uint64).T, ranks]

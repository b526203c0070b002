"""The first few keys in key order. Showing a result must not cost a sort of all its keys."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np

from mrskel.mapreduce.columns import ALL, Column, LaneColumn
from mrskel.native import Array
from mrskel.native.lexicon import LONG_MARKER


def first_rows(keys: Column, n: int) -> Array:
    """`keys.order()[:n]`.

    >>> from mrskel.mapreduce.columns import ObjectColumn
    >>> first_rows(ObjectColumn(["to", "be", "or", "not"]), 2).tolist()
    [1, 3]
    """
    if len(keys) <= n:
        return keys.order()
    if isinstance(keys, LaneColumn):
        rows = _lane_contenders([array for _, array in keys._leaves(ALL)], n)
    else:
        rows = _object_contenders(keys.objects(), n)
    return rows[keys.order(rows)[:n]]


def _object_contenders(keys: list[Any], n: int) -> Array:
    """Python's own order is ours for strings, for integers, and for tuples that start with one."""
    if set(map(type, keys)) == {tuple} and all(keys):
        keys = [key[0] for key in keys]
    if set(map(type, keys)) not in ({str}, {int}):
        return np.arange(len(keys))
    return np.flatnonzero(np.fromiter(keys, object, len(keys)) <= _nth_least_object(keys, n))


def _nth_least_object(keys: list[Any], n: int) -> Array:
    return np.array(heapq.nsmallest(n, keys)[-1], object)


def _lane_contenders(leaves: list[Array], n: int) -> Array:
    """Each part of the key rules out some rows, and leaves the next part only the ties."""
    contenders: list[Array] = []
    tied: Any = ALL
    for leaf in leaves:
        if leaf.ndim == 2:  # A long word's lanes do not spell it, so it cannot be ruled out.
            is_long = leaf[tied, 0] & 0xFF == LONG_MARKER
            if is_long.any():
                contenders.append(_among(tied, is_long))
                tied = _among(tied, ~is_long)
        for column in _columns(leaf):
            is_before, is_tied = _against_nth_least(column[tied], n)
            contenders.append(_among(tied, is_before))
            tied = _among(tied, is_tied)
    return np.concatenate([*contenders, tied])


def _columns(leaf: Array) -> Iterator[Array]:
    """A number, or a word's two lanes read so that they sort as its bytes do."""
    yield from [leaf] if leaf.ndim == 1 else leaf.view(">u8").T


def _against_nth_least(numbers: Array, n: int) -> tuple[Array, Array]:
    if len(numbers) <= n:
        return np.ones(len(numbers), bool), np.zeros(len(numbers), bool)
    numbers = numbers.astype(numbers.dtype.newbyteorder("="), copy=False)
    nth = np.partition(numbers, n - 1)[n - 1]
    if nth != nth:  # NaN sorts last
        return numbers == numbers, numbers != numbers
    return numbers < nth, numbers == nth


def _among(rows: Any, mask: Array) -> Array:
    return np.flatnonzero(mask) if rows is ALL else rows[mask]

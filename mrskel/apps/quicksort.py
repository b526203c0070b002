"""Quicksort: the work is in the split, and the merge only joins. The first split is one task."""

from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array
from mrskel.apps.sorting import Part, Sorting, is_compilable, is_long, sort_directly


def quicksort(cutoff: int | None = None) -> ms.Skeleton:
    """A list or 1-D array -> a sorted copy. NaN goes last.

    Parts of up to `cutoff` items are sorted directly. By default each worker gets about one
    part of a long input, unless its items are Python objects, which gain nothing by that.

    >>> quicksort(cutoff=1).run(["pear", "fig", "apple"])
    ['apple', 'fig', 'pear']
    """
    return Sorting(ms.DaC(is_long, around_a_pivot, sort_directly, np.concatenate), cutoff)


def around_a_pivot(part: Part) -> list[Part]:
    """The items equal to the pivot are never divided again, so that every split makes progress."""
    items, cutoff = part
    below, equal, above = partition(items, choose_pivot(items))
    return [Part(below, cutoff), Part(equal, len(equal)), Part(above, cutoff)]


def choose_pivot(items: Array) -> Array:
    """The median of a random sample, which no pattern in the input misleads. An array of one."""
    size = 1 + min(len(items) // 16, 1000)
    sample = items[np.random.default_rng(len(items)).integers(len(items), size=size)]
    return np.sort(sample)[[size // 2]]


def partition(items: Array, pivot: Array) -> tuple[Array, Array, Array]:
    if is_compilable(items):
        below, equal, above = (np.empty(len(items), items.dtype) for _ in range(3))
        i, j, k = partition_numbers(items, pivot[0], below, equal, above)
        return below[:i], equal[:j], above[:k]
    is_below = items < pivot
    is_above = ~is_below & (pivot < items)
    return items[is_below], items[~is_below & ~is_above], items[is_above]


@ms.jit
def partition_numbers(
    items: Array, pivot: Any, below: Array, equal: Array, above: Array
) -> tuple[int, int, int]:
    """An item is written to all three, and kept in one. That is quicker than guessing an `if`."""
    i = j = k = 0
    for item in items:
        below[i] = equal[j] = above[k] = item
        i += int(item < pivot)
        j += int(item == pivot)
        k += int(item > pivot)
    return i, j, k

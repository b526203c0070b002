"""Merge sort: the split is free, and the work is in the merge. The last merge is one task."""

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array
from mrskel.apps.sorting import Part, Sorting, as_objects, is_compilable, is_long, sort_directly


def merge_sort(cutoff: int | None = None) -> ms.Skeleton:
    """A list or 1-D array -> a sorted copy. Equal items keep their order, and NaN goes last.

    Parts of up to `cutoff` items are sorted directly. By default each worker gets about one
    part of a long input, unless its items are Python objects, which gain nothing by that.

    >>> merge_sort(cutoff=1).run([3, 1.0, 2, 1])
    [1.0, 1, 2, 3]
    """
    return Sorting(ms.DaC(is_long, halves, sort_directly, merge), cutoff)


def halves(part: Part) -> list[Part]:
    items, cutoff = part
    middle = len(items) // 2
    return [Part(items[:middle], cutoff), Part(items[middle:], cutoff)]


def merge(runs: list[Array]) -> Array:
    left, right = runs
    if is_compilable(left):
        merged = np.empty(len(left) + len(right), left.dtype)
        merge_numbers(left, right, merged)
        return merged
    both = np.concatenate(runs)  # these sorts find the two runs, and merge them
    if both.dtype == object:
        return as_objects(sorted(both.tolist()))
    return np.sort(both, kind="stable")


@ms.jit
def merge_numbers(left: Array, right: Array, merged: Array) -> None:
    """Merge two halves from both ends at once, since the processor can overlap the two ends.

    Counting with a comparison, in place of an `if`, leaves it no branch to guess.
    """
    i, j, last_i, last_j = 0, 0, len(left) - 1, len(right) - 1
    for k in range(len(left)):
        a, b = left[i], right[j]
        merged[k] = min(a, b)  # of equals, the left goes first: the sort is stable
        i, j = i + int(a <= b), j + int(a > b)
        a, b = left[last_i], right[last_j]
        merged[-1 - k] = max(b, a)
        last_i, last_j = last_i - int(a > b), last_j - int(a <= b)
    if len(right) > len(left):  # an odd count leaves one item for the middle
        merged[len(left)] = left[i] if i == last_i else right[j]

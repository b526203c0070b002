"""A result's keys or values. They stay in arrays until someone asks for Python objects."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from mrskel.mapreduce.ordering import order_of_lanes, order_of_objects
from mrskel.native import Array
from mrskel.native.codec import Kind, is_array, is_tuple, lane_count, leaves
from mrskel.native.lexicon import Lexicon, short_lanes, spell
from mrskel.native.tokeniser import Tokeniser
from mrskel.native.words import WORD

Rows = Array | slice
ALL = slice(None)


class Column(ABC):
    """Each method works on the given rows, in their order."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def objects(self, rows: Rows = ALL) -> list[Any]: ...

    def arrays(self, rows: Rows = ALL) -> list[Array]:
        """One array, or one for each part of a tuple."""
        return _as_arrays(self.objects(rows))

    def order(self, rows: Rows = ALL) -> Array:
        """The permutation of these rows that sorts them."""
        return order_of_objects(self.objects(rows))

    def numbers(self) -> Array | None:
        """The column as one array, if it is of single numbers."""
        return None

    def candidates(self, key: Any) -> Rows:
        """Rows among which `key` is, if it is anywhere."""
        return ALL


def _as_arrays(items: list[Any]) -> list[Array]:
    """The arrays that a compiled mapper's items would be in, or else one of objects."""
    kinds = set(map(type, items))
    if kinds == {tuple} and len(set(map(len, items))) == 1 and items[0]:
        return [array for part in zip(*items, strict=True) for array in _as_arrays(list(part))]
    is_stackable = kinds == {np.ndarray} and len({each.shape for each in items}) == 1
    if is_stackable or kinds <= {bool, int, float}:
        array = np.array(items) if items else np.empty(0, np.int64)
        if is_stackable or int not in kinds or array.tolist() == items:  # no integer was rounded
            return [array]
    return [np.fromiter(items, object, len(items))]


class ObjectColumn(Column):
    def __init__(self, items: list[Any]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def objects(self, rows: Rows = ALL) -> list[Any]:
        if isinstance(rows, slice):
            return self.items[rows]
        return [self.items[i] for i in rows.tolist()]


class LaneColumn(Column):
    def __init__(self, kind: Kind, parts: list[Array], lexicons: Sequence[Lexicon]) -> None:
        self.kind, self.parts, self.lexicons = kind, parts, lexicons

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def _lanes(self, rows: Rows) -> Array:
        """The parts are joined when first needed, which they are not for rows that share one."""
        parts = self.parts
        if len(parts) > 1 and not isinstance(rows, slice) and len(rows):
            starts = np.cumsum([0, *map(len, parts)])
            first, last = np.searchsorted(starts, [rows.min(), rows.max()], "right") - 1
            if first == last:
                return parts[first][rows - starts[first]]  # type: ignore[no-any-return]
        if len(parts) > 1:
            parts = self.parts = [np.concatenate(parts)]
        return parts[0][rows]

    def _leaves(self, rows: Rows) -> Iterator[tuple[Kind, Array]]:
        return self._leaves_of(self._lanes(rows))

    def _leaves_of(self, lanes: Array) -> Iterator[tuple[Kind, Array]]:
        """Each number as an array of its own type, and each word as its two lanes."""
        at = 0
        if is_array(self.kind):
            yield self.kind.dtype, np.array(lanes).view(str(self.kind.dtype))
            return
        for leaf in leaves(self.kind):
            if leaf == WORD:
                yield leaf, lanes[:, at : at + 2]
            elif str(leaf) == "bool":
                yield leaf, lanes[:, at] != 0
            else:
                yield leaf, lanes[:, at].view(str(leaf))
            at += lane_count(leaf)

    def objects(self, rows: Rows = ALL) -> list[Any]:
        lists = (self._as_list(*leaf) for leaf in self._leaves(rows))
        return _zipped(self.kind, lists)

    def _as_list(self, leaf: Kind, array: Array) -> list[Any]:
        if leaf == WORD:
            return spell(array, self.lexicons)
        if array.ndim == 2:
            return list(array)
        numbers: list[Any] = array.tolist()
        if array.dtype.kind == "f" and np.isnan(array).any():  # one NaN, as a dict needs
            return [math.nan if each != each else each for each in numbers]
        return numbers

    def arrays(self, rows: Rows = ALL) -> list[Array]:
        return [
            np.array(spell(array, self.lexicons), object) if leaf == WORD else np.array(array)
            for leaf, array in self._leaves(rows)
        ]

    def order(self, rows: Rows = ALL) -> Array:
        return order_of_lanes([array for _, array in self._leaves(rows)], self.lexicons)

    def numbers(self) -> Array | None:
        is_number = not (is_array(self.kind) or is_tuple(self.kind) or self.kind == WORD)
        return next(self._leaves(ALL))[1] if is_number else None

    def candidates(self, key: Any) -> Rows:
        while isinstance(key, tuple) and key:
            key = key[0]
        is_number = isinstance(key, float) or (isinstance(key, int) and abs(key) < 2**63)
        if not is_number and leaves(self.kind)[0] != WORD:
            return ALL
        if leaves(self.kind)[0] == WORD:
            if not isinstance(key, str):
                return np.empty(0, np.int64)
            key = (short_lanes(key) or Tokeniser().word_of(key))[0]
        firsts = (next(self._leaves_of(part)) for part in self.parts)
        return np.flatnonzero(np.concatenate([_may_equal(*first, key) for first in firsts]))


def _may_equal(leaf: Kind, array: Array, key: Any) -> Any:
    """For a word, `key` is its first lane."""
    if leaf == WORD:
        return array[:, 0] == key
    return array != array if key != key else array == key


def _zipped(kind: Kind, lists: Iterator[list[Any]]) -> list[Any]:
    if is_tuple(kind):
        return list(zip(*[_zipped(part, lists) for part in kind], strict=True))
    return next(lists)


class ListColumn(Column):
    """A list of items in each row, or an array of them."""

    def __init__(self, items: LaneColumn, sizes: list[Array], as_arrays: bool = False) -> None:
        self.items, self.sizes, self.as_arrays = items, sizes, as_arrays

    def __len__(self) -> int:
        return sum(map(len, self.sizes))

    @cached_property
    def starts(self) -> Array:
        starts = np.concatenate([[0], *self.sizes])
        return np.cumsum(starts, out=starts)

    def _item_rows(self, rows: Rows) -> tuple[Array, Array]:
        """The rows of these rows' items, and where each row's begin among them."""
        starts = self.starts[:-1][rows]
        sizes = self.starts[1:][rows] - starts
        bounds = np.cumsum(np.concatenate([[0], sizes]))
        return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1]), bounds

    def objects(self, rows: Rows = ALL) -> list[Any]:
        item_rows, bounds = self._item_rows(rows)
        items = self.items.arrays(item_rows)[0] if self.as_arrays else self.items.objects(item_rows)
        return [items[start:stop] for start, stop in pairwise(bounds.tolist())]

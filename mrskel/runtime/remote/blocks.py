"""Arrays described as views of numbered blocks of bytes.

Both ends of a call number the blocks alike. So a view of an input comes home as a view of the
caller's own array, and what a later muscle does to it in place reaches that array too.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bytes = NDArray[np.uint8]
type Bounds = tuple[int, int]

_ALIGNMENT = 16
_SLACK_BYTES = 2**16


class View(NamedTuple):
    block: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    writeable: bool


class Blocks:
    """One end's blocks. `stand_ins` gives the array for each block that is only a copy of it."""

    def __init__(self) -> None:
        self.memory: list[Bytes] = []
        self.stand_ins: dict[int, Array] = {}
        self._numbers: dict[int, int] = {}  # by the owner's id, where a block is all that it owns

    def add(self, block: Bytes) -> int:
        self.memory.append(block)
        return len(self.memory) - 1

    def add_whole(self, owner: Array) -> int:
        """Make a block of all of `owner`, which any later view of it will refer to."""
        if id(owner) not in self._numbers:
            self._numbers[id(owner)] = self.add(bytes_of(owner))
        return self._numbers[id(owner)]

    def describe(self, arrays: Sequence[Array]) -> list[View]:
        """A view for each array, in new blocks where need be."""
        views: dict[int, View] = {}
        for owner, family in families(arrays):
            views.update(zip(map(id, family), self._describe_family(owner, family), strict=True))
        return [views[id(array)] for array in arrays]

    def rebuild(self, view: View) -> Array:
        block = self.memory[view.block]
        array: Array = np.ndarray(view.shape, view.dtype, block, view.offset, view.strides)
        if view.block in self.stand_ins:
            return _in_place_of(array, self.stand_ins[view.block], block)
        array.flags.writeable = view.writeable and block.flags.writeable
        return array

    def _describe_family(self, owner: Array, family: list[Array]) -> list[View]:
        number = self._numbers.get(id(owner))
        if number is None and (stretch := _stretch_around(family, owner)) is not None:
            number = self.add(stretch)
        if number is None:
            return [self._describe_copy(array) for array in family]
        return [_view(array, number, self.memory[number]) for array in family]

    def _describe_copy(self, array: Array) -> View:
        copy = np.array(array, order="C")
        number = self.add(bytes_of(copy))
        self.stand_ins[number] = array
        return _view(copy, number, self.memory[number])._replace(writeable=array.flags.writeable)


def owner_of(array: Array) -> Array:
    """The array that `array` is, in the end, a view of."""
    owner, base = array, array.base
    while base is not None:
        owner = base if isinstance(base, np.ndarray) else owner
        base = getattr(base, "base", None)
    return owner


def is_dense(owner: Array) -> bool:
    """Whether `bytes_of` can show it. Only a view of foreign memory may have gaps."""
    return (owner.flags.owndata or owner.flags.forc) and not owner.dtype.hasobject


def bytes_of(owner: Array) -> Bytes:
    return np.asarray(owner).ravel("K").view(np.uint8)


def families(arrays: Iterable[Array]) -> list[tuple[Array, list[Array]]]:
    """Each owner, with those of the arrays that are views of it."""
    found: dict[int, tuple[Array, list[Array]]] = {}
    for array in arrays:
        owner = owner_of(array)
        found.setdefault(id(owner), (owner, []))[1].append(array)
    return list(found.values())


def covered(owner: Array, family: list[Array]) -> list[Bounds]:
    """The stretches of the owner's bytes that its views lie in, in order. None touch."""
    origin, stretches = owner.ctypes.data, list[Bounds]()
    for start, end in sorted(map(byte_bounds, family)):
        start, end = start - origin, end - origin
        if stretches and start <= stretches[-1][1]:
            start, earlier_end = stretches.pop()
            end = max(end, earlier_end)
        stretches.append((start, end))
    return stretches


def _stretch_around(family: list[Array], owner: Array) -> Bytes | None:
    """The bytes that these views span, unless most of that is gaps, as with a few columns."""
    if not is_dense(owner):
        return None
    stretches = covered(owner, family)
    start, end = stretches[0][0] // _ALIGNMENT * _ALIGNMENT, stretches[-1][1]
    is_worth_it = end - start <= 2 * sum(array.nbytes for array in family) + _SLACK_BYTES
    return bytes_of(owner)[start:end] if is_worth_it else None


def _view(array: Array, number: int, block: Bytes) -> View:
    offset = array.ctypes.data - block.ctypes.data
    return View(number, offset, array.shape, array.strides, array.dtype, array.flags.writeable)


def _in_place_of(array: Array, original: Array, block: Bytes) -> Array:
    """A view of a stand-in. A change to a mere part of one would go nowhere, so it is barred."""
    is_whole = array.flags.c_contiguous and array.nbytes == block.nbytes
    if is_whole and (array.shape, array.dtype) == (original.shape, original.dtype):
        return original
    array.flags.writeable = False
    return array

"""Three ways to apply `op` to a chunk of items: in Python, by NumPy, and in a compiled loop.

These are the stock muscles of `Reduce` and `Scan`. Each gives a chunk, if only of one item,
so that its results can be joined and folded again.
"""

import functools
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from mrskel.native import Array, Frozen, Jit
from mrskel.native.arguments import as_sequence
from mrskel.native.folds import (
    Item,
    closed_under,
    compile_carry,
    compile_prefixes,
    compile_quarters,
    compile_total,
)
from mrskel.skeletons.arrays import NUMBERS, as_array, frozen, known_array, widened

_SAME_IN_PYTHON = (np.bool_, np.int64, np.uint64, np.float64, np.complex128)
_LONG_CHUNK = 2**16  # numbers, which are worth compiling a second loop for


@dataclass(frozen=True)
class Fold(ABC):
    """`gives_array` says that the input was an array, so that the result is NumPy's too."""

    op: Any
    gives_array: bool

    @abstractmethod
    def total(self, chunk: Any) -> Any:
        """The fold of all of `chunk`, as a chunk of one item."""

    @abstractmethod
    def prefixes(self, chunk: Any, out: Any = None) -> Any:
        """The fold of each prefix of `chunk`, in `out` if that is given."""

    @abstractmethod
    def carry(self, before: Any, chunk: Any) -> Any:
        """`op(before[0], item)` for each item, which may overwrite `chunk`."""

    @abstractmethod
    def join(self, chunks: list[Any]) -> Any:
        """The chunks, end to end."""

    @abstractmethod
    def result(self, chunk: Any) -> Any:
        """A chunk as the user gets it: an array or a list."""


class PythonFold(Fold):
    """Any op on any items, a pair at a time. Its chunks are lists.

    It has loops of its own, since `accumulate` would take an op's StopIteration for the end.
    """

    def total(self, chunk: Any) -> list[Any]:
        return [functools.reduce(_exact(self.op), _in_python(chunk))]

    def prefixes(self, chunk: Any, out: None = None) -> list[Any]:
        op, items = _exact(self.op), iter(_in_python(chunk))
        held = next(items)
        return [held] + [held := op(held, item) for item in items]

    def carry(self, before: list[Any], chunk: list[Any]) -> list[Any]:
        op, (first,) = _exact(self.op), before
        return [op(first, item) for item in chunk]

    def join(self, chunks: list[Any]) -> list[Any]:
        return list(chain.from_iterable(chunks))

    def result(self, chunk: list[Any]) -> Any:
        return as_array(chunk) if self.gives_array else chunk


class ObjectFold(PythonFold):
    """An array of objects gives one too."""

    def result(self, chunk: list[Any]) -> Any:
        return np.fromiter(chunk, object, len(chunk))


def _exact(op: Any) -> Any:
    """What to call for `op`. A compiled one raises where an int64 would wrap round."""
    muscle = frozen(op)
    return muscle.exact if isinstance(muscle, Frozen) else muscle


def _in_python(chunk: Any) -> Iterable[Any]:
    if not isinstance(chunk, np.ndarray):
        return list(chunk)
    array = chunk.astype(widened(chunk.dtype))
    return array.tolist() if array.ndim == 1 and array.dtype in _SAME_IN_PYTHON else array


@dataclass(frozen=True)
class ArrayFold(Fold):
    """Its chunks are arrays of one dtype, whose items all have the shape `row`."""

    item: Item
    row: tuple[int, ...]

    def empty(self, length: int) -> Array:
        """Room for a chunk of results."""
        return np.empty((length, *self.row), self.item.dtype)

    def join(self, chunks: list[Array]) -> Array:
        return np.concatenate(chunks)

    def result(self, chunk: Array) -> Any:
        if self.gives_array:
            return chunk
        return list(map(tuple, chunk.tolist())) if self.row else chunk.tolist()


class UfuncFold(ArrayFold):
    """A NumPy ufunc has its own loops, and they release the GIL."""

    def total(self, chunk: Any) -> Any:
        return self.op.reduce(_numbers(chunk), dtype=self.item.dtype, keepdims=True)

    def prefixes(self, chunk: Any, out: Array | None = None) -> Any:
        return self.op.accumulate(_numbers(chunk), dtype=self.item.dtype, out=out)

    def carry(self, before: Array, chunk: Array) -> Any:
        return self.op(before, chunk, out=chunk)


class CompiledFold(ArrayFold):
    """A compiled op on numbers, or on rows of them."""

    def total(self, chunk: Any) -> Array:
        if len(chunk) >= _LONG_CHUNK and not self.row:
            chunk = self._run(compile_quarters, chunk, self.empty(4))
        return self._run(compile_total, chunk, self.empty(1))

    def prefixes(self, chunk: Any, out: Array | None = None) -> Array:
        return self._run(compile_prefixes, chunk, self.empty(len(chunk)) if out is None else out)

    def carry(self, before: Array, chunk: Array) -> Array:
        return self._run(compile_carry, before, chunk)

    def _run(self, loop: Any, chunk: Any, out: Array) -> Array:
        could_be_changed = self.item.ndim and not self.item.width  # by an op that writes to a row
        items = np.array(
            _numbers(chunk), out.dtype, order="C", copy=True if could_be_changed else None
        )
        _exact(self.op).derive(loop, self.item)(np.require(items, requirements="A"), out)
        return out


def _numbers(chunk: Array | range) -> Array:
    if isinstance(chunk, range):
        return chunk.start + chunk.step * np.arange(len(chunk))
    return chunk


def choose_fold(op: Any, x: Any) -> tuple[Fold, Any]:
    """The quickest fold that suits `op` and `x`, and the items of `x` in the form that it takes."""
    items = _as_items(x)
    gives_array = isinstance(items, np.ndarray)
    is_ufunc = isinstance(op, np.ufunc) and (op.nin, op.nout, op.signature) == (2, 1, None)
    if len(items) and (is_ufunc or isinstance(op, Jit | Frozen)):
        numbers = _as_numbers(items, may_be_tuples=not is_ufunc)
        make = _ufunc_fold if is_ufunc else _compiled_fold
        if numbers is not None and (fold := make(op, gives_array, _numbers(numbers[:2]))):
            return fold, numbers
    has_objects = gives_array and items.dtype == object and items.ndim == 1
    return (ObjectFold if has_objects else PythonFold)(op, gives_array), items


def _as_items(x: Any) -> Any:
    """`x` as something with a length and slices."""
    if isinstance(x, list | tuple | range | str):
        return x
    if hasattr(x, "__array__") and np.ndim(x):
        return known_array(x)
    if isinstance(x, np.ndarray) or not isinstance(x, Iterable):
        raise TypeError(f"Reduce and Scan need a sequence or an array, not {reprlib.repr(x)}")
    return list(x)


def _as_numbers(items: Any, may_be_tuples: bool) -> Any:
    """An array or a range that holds exactly `items`, or None."""
    if isinstance(items, np.ndarray):
        return items if items.dtype.kind in NUMBERS else None
    if isinstance(items, range):
        return items if max(abs(items[0]), abs(items[-1]), abs(items.step)) < 2**62 else None
    if isinstance(items[0], int | float | complex | np.number | np.bool_):
        array = _exact_array(items if isinstance(items, list) else list(items))
        return array if array is not None and array.ndim == 1 else None
    if may_be_tuples and set(map(type, items)) == {tuple} and len(set(map(len, items))) == 1:
        flat = list(chain.from_iterable(items))
        array = _exact_array(flat) if set(map(type, flat)) in ({int}, {float}) else None
        return None if array is None else array.reshape(len(items), -1)
    return None


def _exact_array(numbers: list[Any]) -> Array | None:
    try:
        array = as_sequence(numbers)
    except ValueError:  # they fit no one type
        return None
    is_numeric = isinstance(array, np.ndarray) and array.dtype.kind in NUMBERS
    return known_array(array) if is_numeric else None


def _ufunc_fold(op: np.ufunc, gives_array: bool, sample: Array) -> Fold:
    dtype = op.reduce(sample[:1].astype(widened(sample.dtype)), keepdims=True).dtype
    return UfuncFold(op, gives_array, Item(dtype), sample.shape[1:])


def _compiled_fold(op: Any, gives_array: bool, sample: Array) -> Fold | None:
    """None if the op's results do not have the form of its arguments."""
    compiled, row = _exact(op), sample.shape[1:]
    given = Item(widened(sample.dtype), len(row), row[0] if row and not gives_array else 0)
    item = compiled.derive(closed_under, given)
    if item is None or (item.width and (item.width,) != row):
        return None
    if given.width and item != given:  # each place in a tuple keeps a type of its own
        return None
    can_be_tried = item.ndim and not item.width and len(sample) == 2
    if can_be_tried and compiled(*sample.astype(item.dtype, order="C")).shape != row:
        return None
    return CompiledFold(op, gives_array, item, row)

"""Wrap a user's compiled reducer or combiner, so that it reads and writes lanes.

Call the `compile_` functions through `Frozen.derive`, which does each once.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from mrskel.native.codec import Kind, decoder, encoder, is_array, kind_for, lane_count, viewer
from mrskel.native.compiler import ENTRY, INLINED, Dispatcher
from mrskel.native.errors import compile_error
from mrskel.native.guards import GuardedPipeline
from mrskel.native.muscles import Frozen
from mrskel.native.pairs import LANES
from mrskel.native.structs import Array, Struct
from mrskel.native.table import Allocate

_ROWS = types.Array(types.int64, 2, "C")
_NUMBERS = (types.int64, types.uint64, types.float64)


def compile_combiner(combine: Frozen, kind: Kind) -> tuple[Kind, Dispatcher]:
    """The kind that holds both the values and their folds, and the fold of two rows of lanes."""
    folded = _closed_under(combine.exact, kind)
    return folded, _folding(combine.exact.inlined, decoder(folded), encoder(folded))


def _closed_under(combine: Frozen, kind: Kind) -> Kind:
    returns = combine.inlined.compiled_for(kind, kind).signature.return_type
    both = kind_for(kind, returns)
    if both is None:
        cause = f"combine must return what it is given, which is {kind}, not {returns}."
        raise compile_error(combine.function, cause)
    return kind if both == kind else _closed_under(combine, both)


def _folding(combine: Any, decode: Any, encode_into: Any) -> Dispatcher:
    def fold(held: Array, new: Array) -> None:
        encode_into(combine(decode(held), decode(new)), held)

    return Dispatcher(fold, INLINED)


def compare(a: Any, b: Any, nan: int) -> int:
    """-1, 0 or 1. A NaN is below all else if `nan` is -1, and above if it is 1.

    Compiled code compares tuples so too. With `<`, their least would depend on where NaNs come.
    """
    return nan * (int(a != a) - int(b != b)) or int(a > b) - int(a < b)


@overload(compare, strict=False)
def _compare(a: Any, b: Any, nan: Any) -> Any:
    if not isinstance(a, types.BaseTuple):
        return compare
    if len(a) == 1:
        return lambda a, b, nan: compare(a[0], b[0], nan)
    return lambda a, b, nan: compare(a[0], b[0], nan) or compare(a[1:], b[1:], nan)


class Answers(Struct):
    """What a reducer returned for each key: the items, end to end, and where each key's start."""

    items: Array
    starts: Array
    used: int

    def __init__(self, keys: int, items: int, lanes: int, allocate: Allocate = np.empty) -> None:
        self.items = allocate((items, lanes), np.int64)
        self.starts = np.zeros(keys + 1, np.int64)

    def reserve(self, more: int) -> None:
        filled = self.items[: self.used]
        self.items = np.empty((2 * (self.used + more), filled.shape[1]), np.int64)
        self.items[: self.used] = filled


@dataclass(frozen=True)
class CompiledReducer:
    """A reducer that gives each key one `item`, or else a list or an array of them."""

    item: Kind
    container: type | None
    entry: Any

    def __call__(self, keys: Array, starts: Array, values: Array, allocate: Allocate) -> Answers:
        # A list is seldom longer than the values it came from, and unused room costs nothing.
        items = len(values) if self.container else len(keys)
        answers = Answers(len(keys), items, lane_count(self.item), allocate)
        self.entry(keys, starts, values, answers)
        return answers


def compile_reducer(reducer: Frozen, key: Kind, value: Kind) -> CompiledReducer:
    """The loop over keys that calls `reducer(key, values)`."""
    call = _calling(reducer.inlined, decoder(key), _values_of(value))
    item, container = _shape_of(reducer, call.compiled_for(LANES, _ROWS).signature.return_type)
    loop = _looping(call, encoder(item), container is not None)
    entry = loop.compile((_ROWS, LANES, _ROWS, Answers(0, 0, 0)._numba_type_))
    return CompiledReducer(item, container, entry)


def _shape_of(reducer: Frozen, returns: Any) -> tuple[Kind, type | None]:
    container: type | None
    if isinstance(returns, types.List):
        item, container = kind_for(returns.dtype), list
    elif is_array(returns) and returns.ndim == 1:
        item, container = kind_for(returns.dtype), np.ndarray
    else:
        item, container = kind_for(returns), None
    if item is None or is_array(item) or isinstance(returns, types.Optional):
        cause = (
            "A compiled reducer returns a number, a word, a tuple of those, "
            f"or a list or 1-D array of them. This one returns {returns}."
        )
        raise compile_error(reducer.function, cause)
    return item, container


def _values_of(kind: Kind) -> Any:
    """Numbers and arrays reach a reducer as an array. Words and tuples come as a list."""
    if kind in _NUMBERS or is_array(kind):
        return viewer(kind)
    if kind == types.boolean:
        return Dispatcher(
            lambda rows: np.array([rows[i, 0] != 0 for i in range(len(rows))]), INLINED
        )
    decode = decoder(kind)
    return Dispatcher(lambda rows: [decode(row) for row in rows], INLINED)


def _calling(reducer: Any, decode_key: Any, values_of: Any) -> Dispatcher:
    return Dispatcher(lambda key, rows: reducer(decode_key(key), values_of(rows)), INLINED)


def _looping(call: Any, encode_into: Any, has_many: bool) -> Dispatcher:
    def one_each(keys: Array, starts: Array, values: Array, answers: Answers) -> None:
        for i in range(len(keys)):
            encode_into(call(keys[i], values[starts[i] : starts[i + 1]]), answers.items[i])

    def many_each(keys: Array, starts: Array, values: Array, answers: Answers) -> None:
        for i in range(len(keys)):
            items = call(keys[i], values[starts[i] : starts[i + 1]])
            if answers.used + len(items) > len(answers.items):
                answers.reserve(len(items))
            room = answers.items[answers.used :]
            for place, item in enumerate(items):
                encode_into(item, room[place])
            answers.used += len(items)
            answers.starts[i + 1] = answers.used

    return Dispatcher(many_each if has_many else one_each, ENTRY, pipeline_class=GuardedPipeline)

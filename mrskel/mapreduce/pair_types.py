"""From what a compiled mapper emits, and how it is reduced, to the layout of a pair."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from numba import types

from mrskel.mapreduce.values import KEY_FIRST
from mrskel.native import Frozen, Layout, jit
from mrskel.native.codec import Kind, is_array, is_tuple, kind_for, lane_count, leaves, widened
from mrskel.native.compiler import Dispatcher
from mrskel.native.emit import Encoding
from mrskel.native.errors import compile_error
from mrskel.native.mappers import emit_calls
from mrskel.native.pairs import COMBINE, CUSTOM
from mrskel.native.probe import EmitCall
from mrskel.native.reducers import compare, compile_combiner
from mrskel.native.words import WORD

_MOST_COUNTED = 2**16  # no run is long enough for a sum of these to overflow
_ALLOWED = {
    "key": "a number, a word, a string or a tuple of those",
    "value": "a number, a word, a string, a tuple of those, or a 1-D array of numbers",
}
_SEVERAL = "Emit one item at a time in a loop, or several as a tuple: (a, b)."
# Words and tuples are ordered as wholes, which no step on a single lane can do.
_BY_COMPARING = {
    "min": jit(lambda a, b: b if compare(b, a, -1) < 0 else a),
    "max": jit(lambda a, b: b if compare(b, a, 1) > 0 else a),
}


@dataclass(frozen=True)
class PairTypes:
    encoding: Encoding
    layout: Layout
    is_counting: bool
    combiner: Dispatcher | None = None


# With no chunks there are no types, so nothing can be compiled against them.
NO_PAIRS = PairTypes(Encoding(types.int64, types.int64), Layout(1, 1), is_counting=False)


def pair_types(
    mapper: Frozen,
    chunk_types: frozenset[tuple[Any, ...]],
    fold_name: str | None,
    combine: Frozen | None,
    key_range: int | None,
) -> PairTypes:
    """Call it through `Frozen.derive`, which remembers the answer for as long as the mapper."""
    calls = [call for each in chunk_types for call in mapper.derive(emit_calls, each)]
    if not calls:
        return NO_PAIRS
    key = _key_kind(mapper, calls, key_range)
    if fold_name == "count":
        layout = Layout(lane_count(key), 1, ("sum int64",))
        return PairTypes(Encoding(key, types.int64, "one", key_range), layout, True)
    value, fold, combiner = _kind(mapper, calls, "value"), tuple[str, ...](), None
    if fold_name in _BY_COMPARING and (is_tuple(value) or value == WORD):
        combine = _BY_COMPARING[fold_name].freeze()
    if combine is not None:
        (value, combiner), fold = combine.derive(compile_combiner, value), CUSTOM
    elif fold_name is not None:
        value, fold = _folded_by_lane(mapper, calls, value, fold_name)
    is_mean = fold_name == "mean"
    encoding = Encoding(key, value, "value and one" if is_mean else "value", key_range)
    address = combiner.address_for(*COMBINE.args) if combiner else 0
    layout = Layout(lane_count(key), lane_count(value) + is_mean, fold, is_array(value), address)
    is_counting = fold_name == "sum" and all(_is_small_constant(call.value) for call in calls)
    return PairTypes(encoding, layout, is_counting, combiner)


def _key_kind(mapper: Frozen, calls: list[EmitCall], key_range: int | None) -> Kind:
    key = _kind(mapper, calls, "key")
    if key_range is not None and key not in (types.int64, types.uint64, types.boolean):
        cause = f"keys=range({key_range}) promises integer keys, but these are of type {key}."
        raise compile_error(mapper.function, cause, *(call.place for call in calls[:3]))
    return key


def _kind(mapper: Frozen, calls: list[EmitCall], role: str) -> Kind:
    """The kind that holds every key, or every value, that these calls emit."""
    of = attrgetter(role)
    for call in calls:
        alone = kind_for(of(call))
        if alone is None or (role == "key" and is_array(alone)):
            cause = f"A compiled {role} must be {_ALLOWED[role]}, not {of(call)}."
            cause += f"\n{_SEVERAL}" * isinstance(of(call), types.List | types.Array)
            raise compile_error(mapper.function, cause, call.place)
        if kind_for(of(calls[0]), of(call)) is None:
            cause = f"All {role}s must be of one kind, not {kind_for(of(calls[0]))} and {alone}."
            raise compile_error(mapper.function, cause, calls[0].place, call.place)
    return kind_for(*map(of, calls))


def _folded_by_lane(
    mapper: Frozen, calls: list[EmitCall], value: Kind, name: str
) -> tuple[Kind, tuple[str, ...]]:
    if WORD in leaves(value):
        cause = f"reduce={name!r} needs numbers, but these values have words. {KEY_FIRST}"
        raise compile_error(mapper.function, cause, calls[0].place)
    if name == "mean":
        return widened(value, types.float64), ("sum float64",) * (len(leaves(value)) + 1)
    if name == "sum":
        value = widened(value, types.uint8)  # True + True is 2
    numbers = (types.int64 if leaf == types.boolean else leaf for leaf in leaves(value))
    return value, tuple(f"{name} {number}" for number in numbers)


def _is_small_constant(value: Any) -> bool:
    return isinstance(value, types.IntegerLiteral) and 0 < value.literal_value <= _MOST_COUNTED

"""A set of strings as compiled code sees it, so that `word in STOP_WORDS` is one look-up."""

import operator
from typing import Any, TypeGuard

import numpy as np
from numba.core.imputils import lower_constant
from numba.extending import overload

from mrskel.native.bits import I64
from mrskel.native.compiler import inline
from mrskel.native.pairs import Layout
from mrskel.native.structs import Struct, StructType
from mrskel.native.table import Table
from mrskel.native.tokeniser import Tokeniser
from mrskel.native.words import lanes_of

_COUNTED_WORDS = Layout(key_lanes=2, value_lanes=1, fold=("sum int64",))


class WordSet(Struct):
    """Its table has the words' lanes but not their spellings, so it answers only `in`."""

    table: Table

    def __init__(self, strings: set[str] | frozenset[str]) -> None:
        self.strings, tokeniser = frozenset(strings), Tokeniser()
        self.table = Table(_COUNTED_WORDS, np.empty, keys=len(strings))
        self.table.fold(np.array([(*tokeniser.word_of(each), 1) for each in strings]), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordSet, (self.strings,)  # a copy has other addresses

    @inline
    def has(self, word: tuple[int, int]) -> bool:
        return bool(self.table.index[self.table.slot_of(word)])


def is_set_of_strings(value: Any) -> TypeGuard[set[str] | frozenset[str]]:
    is_filled_set = isinstance(value, set | frozenset) and len(value) > 0
    return is_filled_set and all(isinstance(each, str) for each in value)


@overload(operator.contains, strict=False)
def _contains(words: Any, word: Any) -> Any:
    if isinstance(words, StructType) and words.cls is WordSet:
        return lambda words, word: words.has(lanes_of(word))
    return None


@lower_constant(StructType)
def _as_global(context: Any, builder: Any, kind: Any, struct: Struct) -> Any:
    """The copy of a function that names the struct keeps it alive."""
    address = context.add_dynamic_addr(builder, struct.address, info=kind.name)
    return builder.bitcast(address, I64.as_pointer())

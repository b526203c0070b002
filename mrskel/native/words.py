"""The type of a word in compiled code, and what users can do with one."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_cast
from numba.core.typeconv import Conversion
from numba.core.typing import signature as signature_of
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    bound_function,
    infer_getattr,
    infer_global,
)
from numba.extending import box, models, overload, overload_method, register_model

from mrskel.native import word_bytes
from mrskel.native.bits import I64
from mrskel.native.compiler import call_linked, call_loaded, intrinsic
from mrskel.native.lexicon import short_lanes
from mrskel.native.pairs import hash_key
from mrskel.native.strings import decoded
from mrskel.native.tokeniser import Tokeniser, current_tokeniser, tokeniser_type
from mrskel.native.word_bytes import TWO_LANES, utf8_of


def is_string(kind: Any) -> bool:
    return isinstance(kind, types.UnicodeType | types.StringLiteral)


class WordType(types.Hashable):
    """Two lanes (see `lexicon.py`). A string becomes a word wherever it meets one."""

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if is_string(other) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if is_string(other) else None


class _WordOrNoneType(WordType):
    """For `==` and `bool` on a variable such as `previous = None`."""


WORD, _WORD_OR_NONE = WordType("word"), _WordOrNoneType("word or None")
_OPTIONAL_WORD = types.Optional(WORD)
_OPTIONAL_WORD._is_internal = False  # else numba answers `previous == "the"` itself, with False
_TWO_WORDS = TWO_LANES, TWO_LANES
_NONE_LANES = (0, 1)  # false, like the empty word, but no word has padding before a byte


@register_model(WordType)
@register_model(_WordOrNoneType)
class _WordModel(models.UniTupleModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, TWO_LANES)


@lower_cast(types.StringLiteral, WordType)
@lower_cast(types.UnicodeType, WordType)
def _from_string(context: Any, builder: Any, kind: Any, _: Any, string: Any) -> Any:
    if isinstance(kind, types.StringLiteral) and (lanes := short_lanes(kind.literal_value)):
        return cgutils.pack_array(builder, list(map(I64, lanes)))
    args = current_tokeniser(context, builder), context.cast(builder, string, kind, types.string)
    return call_loaded(context, builder, Tokeniser.word_of, (tokeniser_type(), types.string), args)


@lower_cast(types.Optional, _WordOrNoneType)
def _from_optional(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    optional = context.make_helper(builder, kind, value)
    lanes = cgutils.alloca_once_value(
        builder, cgutils.pack_array(builder, [*map(I64, _NONE_LANES)])
    )
    with builder.if_then(cgutils.as_bool_bit(builder, optional.valid)):
        builder.store(context.cast(builder, optional.data, kind.type, WORD), lanes)
    return builder.load(lanes)


@lower_cast(WordType, types.UnicodeType)
def _to_string(context: Any, builder: Any, kind: Any, _: Any, word: Any) -> Any:
    """numba asks for this to find a word in a set of strings."""
    return context.compile_internal(builder, lambda word: str(word), types.string(WORD), [word])


overload_method(WordType, "__str__")(lambda word: lambda word: decoded(utf8_of(word)))
overload_method(WordType, "__repr__")(lambda word: lambda word: repr(decoded(utf8_of(word))))


def _as_words(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    return [context.cast(builder, arg, kind, WORD) for kind, arg in zip(kinds, args, strict=True)]


def _may_be_none(kind: Any) -> bool:
    return isinstance(kind, types.Optional | _WordOrNoneType)


def _define_comparison(function: Any, symbol: str) -> None:
    is_equality = symbol in ("==", "!=")

    class Typing(AbstractTemplate):
        prefer_literal = True  # a string constant then becomes lanes at compile time

        def generic(self, args: Any, keywords: Any) -> Any:
            inner = [each.type if isinstance(each, types.Optional) else each for each in args]
            others = [each for each in inner if not isinstance(each, WordType)]
            if len(others) == len(inner) or not all(map(is_string, others)):
                return None
            return signature_of(types.boolean, *map(as_operand, args))

    def as_operand(kind: Any) -> Any:
        return _WORD_OR_NONE if is_equality and _may_be_none(kind) else WORD

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if is_equality:
            lanes = (cgutils.unpack_tuple(builder, each, 2) for each in args)
            order = builder.or_(*map(builder.xor, *lanes, strict=True))
        else:
            order = call_linked(context, builder, word_bytes.order, _TWO_WORDS, args)
        return builder.icmp_signed(symbol, order, I64(0))

    infer_global(function)(Typing)
    lower_builtin(function, WordType, WordType)(generate)


for _name, _symbol in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _define_comparison(getattr(operator, _name), _symbol)


def _define_measure(function: Any, returns: Any, generate: Any) -> None:
    class Typing(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            if len(args) != 1 or args[0] not in (WORD, _WORD_OR_NONE, _OPTIONAL_WORD):
                return None
            takes_none = function is bool and _may_be_none(args[0])
            return signature_of(returns, _WORD_OR_NONE if takes_none else WORD)

    infer_global(function)(Typing)
    lower_builtin(function, WordType)(lambda c, builder, s, args: generate(c, builder, args[0]))


_define_measure(
    len, types.int64, lambda c, b, word: call_linked(c, b, word_bytes.length, [TWO_LANES], [word])
)
_define_measure(
    bool, types.boolean, lambda c, b, word: cgutils.is_not_null(b, b.extract_value(word, 0))
)


@intrinsic
def lanes_of(_: Any, word: Any) -> Any:
    """The two lanes of a word or a string, or of None."""
    return TWO_LANES(
        _WORD_OR_NONE if _may_be_none(word) else WORD
    ), lambda c, builder, s, args: args[0]


overload_method(WordType, "__hash__")(lambda word: lambda word: np.int64(hash_key(lanes_of(word))))


@overload(operator.contains, strict=False)
def _among_no_words(items: Any, word: Any) -> Any:
    """An empty list reaches compiled code as an array of numbers."""
    return (lambda items, word: False) if isinstance(items, types.Array) and word == WORD else None


def _affixes(kind: Any) -> tuple[Any, ...]:
    """As for a `str`, the argument is one string or a tuple of them."""
    return tuple(kind) if isinstance(kind, types.BaseTuple) else (kind,)


def _affix_signature(args: Any) -> Any:
    if len(args) == 1 and all(each == WORD or is_string(each) for each in _affixes(args[0])):
        return signature_of(
            types.boolean, args[0] if isinstance(args[0], types.BaseTuple) else WORD
        )
    return None


@infer_getattr
class _Methods(AttributeTemplate):
    key = WordType

    @bound_function("word.startswith")
    def resolve_startswith(self, word: Any, args: Any, keywords: Any) -> Any:
        return _affix_signature(args)

    @bound_function("word.endswith")
    def resolve_endswith(self, word: Any, args: Any, keywords: Any) -> Any:
        return _affix_signature(args)


def _define_affix_test(name: str, test: Any) -> None:
    @lower_builtin(name, WordType, types.Any)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, found = signature.args[1], cgutils.false_bit
        given = args[1:] if kind == WORD else cgutils.unpack_tuple(builder, args[1], len(kind))
        for affix in _as_words(context, builder, _affixes(kind), given):
            matches = call_linked(context, builder, test, _TWO_WORDS, (args[0], affix))
            found = builder.or_(found, matches)
        return found


_define_affix_test("word.startswith", word_bytes.startswith)
_define_affix_test("word.endswith", word_bytes.endswith)


@box(WordType)
def _box(kind: Any, word: Any, c: Any) -> Any:
    owner = c.pyapi.unserialize(c.pyapi.serialize_object(spell_current))
    lanes = c.box(TWO_LANES, word)
    string = c.pyapi.call_function_objargs(owner, [lanes])
    c.pyapi.decref(lanes)
    c.pyapi.decref(owner)
    return string


def spell_current(lanes: tuple[int, int]) -> str:
    """A word that compiled code returns, as a `str`."""
    return Tokeniser.current().spell(lanes)

"""The parts of a MapReduce that its user wrote, checked when it is built."""

import inspect
import operator
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mrskel.inputs.cutting import Numbered, as_chunk, computed, cut
from mrskel.native import Jit
from mrskel.runtime import Options
from mrskel.runtime.options import did_you_mean
from mrskel.runtime.requests import muscle_name
from mrskel.skeletons.seq import as_function, as_muscle, as_operator
from mrskel.skeletons.signatures import (
    accepts,
    check_arity,
    code_of,
    explanation,
    parameters_of,
)

type Emit = Callable[[Any, Any], None]
"""The type of `emit`, for those who annotate their mappers."""

NAMED_REDUCERS = ("sum", "min", "max", "count", "mean", "list")

_EMIT_LAST = "Write def mapper(chunk, emit), and in it call emit(key, value) for each pair."
_PART_BY_PART = "A mapper has a parameter for each part of its input, and then emit."
_REDUCER = "A reducer is def reduce(key, values), and returns that key's answer."
_OPERATOR_CODES = {
    each.__code__.co_code
    for each in (lambda a, b: a + b, lambda a, b: a * b, lambda a, b: max(a, b))
}


@dataclass(frozen=True)
class Program:
    mapper: Callable[..., Any]
    reduce: str | Callable[..., Any] | None
    combine: Callable[..., Any] | None
    split: Callable[..., Any] | None
    keys: range | None

    def __post_init__(self) -> None:
        _check_mapper(self.mapper)
        _check_reduce(self.reduce)
        if self.combine is not None:
            as_operator(self.combine, "combine(a, b)")
            if isinstance(self.reduce, str):
                raise ValueError(
                    f"combine cannot go with reduce={self.reduce!r}. "
                    "Leave reduce out, and the fold is the result."
                )
        if self.split is not None:
            as_muscle(self.split, "split")
        keys = self.keys
        if keys is not None and not (isinstance(keys, range) and (keys.start, keys.step) == (0, 1)):
            raise ValueError(f"keys must be range(n), not {reprlib.repr(keys)}")

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.mapper, Jit)

    @property
    def fold_name(self) -> str | None:
        """The named reducer, if it is one that folds."""
        return self.reduce if isinstance(self.reduce, str) and self.reduce != "list" else None

    @property
    def reducer(self) -> Callable[..., Any] | None:
        """The user's own reducer."""
        return self.reduce if callable(self.reduce) else None

    @property
    def key_range(self) -> int | None:
        return None if self.keys is None else max(self.keys.stop, 0)

    @cached_property
    def _takes_several_parts(self) -> bool:
        return not accepts(self.mapper, 2)

    def chunks(self, x: Any, options: Options) -> list[Numbered]:
        """The chunks, with any Dask blocks in them computed."""
        return computed(self.lazy_chunks(x, options), self.is_compiled)

    def lazy_chunks(self, x: Any, options: Options) -> list[Numbered]:
        if self.split is None:
            chunks = cut(x, options.chunks, self.is_compiled)
        else:
            unpack = self._takes_several_parts
            chunks = [as_chunk(piece, unpack, self.is_compiled) for piece in self.split(x)]
        for parts in set(map(len, chunks)):
            form = "mapper(chunk, emit)" if parts == 1 else f"mapper with {parts} parts and emit"
            check_arity(self.mapper, parts + 1, form, _PART_BY_PART)
        return list(enumerate(chunks))


def _check_mapper(mapper: Any) -> None:
    as_function(mapper, "MapReduce's mapper, which comes first,")
    name = muscle_name(mapper)
    if inspect.isgeneratorfunction(inspect.unwrap(mapper)):
        fault = f"{name} must call emit(key, value), not yield its pairs."
        raise TypeError(explanation(mapper, fault, _EMIT_LAST))
    if not any(accepts(mapper, count) for count in range(2, 65)):
        check_arity(mapper, 2, "mapper(chunk, emit)", _EMIT_LAST)
    if parameters_of(mapper)[:1] == ("emit",):
        raise TypeError(explanation(mapper, f"{name} has emit before its chunk.", _EMIT_LAST))


def _check_reduce(reduce: Any) -> None:
    if callable(reduce):
        if (name := muscle_name(reduce)) in ("len", *NAMED_REDUCERS) and not _is_users_own(reduce):
            name = name.replace("len", "count")
            raise TypeError(f"Write reduce={name!r}, in quotes, or a function (key, values)")
        _check_reducer(as_function(reduce, "reduce"))
    elif reduce is not None and not (isinstance(reduce, str) and reduce in NAMED_REDUCERS):
        hint = did_you_mean(reduce, NAMED_REDUCERS) or " The input goes to run(x)."
        raise ValueError(
            f"reduce must be a function (key, values) or one of {', '.join(NAMED_REDUCERS)}, "
            f"not {reprlib.repr(reduce)}.{hint}"
        )


def _check_reducer(reduce: Any) -> None:
    name = muscle_name(reduce)
    if "emit" in parameters_of(reduce):
        fault = f"{name} takes emit, as a mapper does, but is given as the reducer."
        raise TypeError(explanation(reduce, fault, f"The mapper comes first. {_REDUCER}"))
    if inspect.isgeneratorfunction(inspect.unwrap(reduce)):
        raise TypeError(explanation(reduce, f"{name} must return, not yield.", _REDUCER))
    check_arity(reduce, 2, "reduce(key, values)", _REDUCER)
    if _is_operator(reduce):
        fault = f"{name} joins two values, but reduce is called with a key and all its values."
        raise TypeError(explanation(reduce, fault, 'Pass it as combine=, or write reduce="sum".'))


def _is_operator(function: Any) -> bool:
    """Such as `lambda a, b: a + b`, which would add each key to its values."""
    code, names = code_of(function), parameters_of(function)
    if code is None:
        return function in (operator.add, operator.mul) or isinstance(function, np.ufunc)
    is_alike = code.co_code in _OPERATOR_CODES and set(code.co_names) <= {"min", "max"}
    # Names such as (key, v) or (price, amounts) show that it is meant.
    return is_alike and not (names[0].startswith("k") or names[-1].endswith("s"))


def _is_users_own(function: Any) -> bool:
    """Whether the user wrote it, rather than took it from Python or NumPy."""
    return str(getattr(function, "__module__", "")).partition(".")[0] not in ("builtins", "numpy")

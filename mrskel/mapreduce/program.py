"""The parts of a MapReduce that its user wrote, checked when it is built."""

import inspect
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeAlias

from mrskel.inputs.cutting import Numbered, as_chunk, computed, cut
from mrskel.native import Jit
from mrskel.runtime import Options
from mrskel.runtime.options import did_you_mean
from mrskel.runtime.requests import muscle_name
from mrskel.skeletons.seq import as_muscle

Emit: TypeAlias = Callable[[Any, Any], None]
"""The type of `emit`, for those who annotate their mappers."""

NAMED_REDUCERS = ("sum", "min", "max", "count", "mean", "list")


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
            _check_arity(as_muscle(self.combine, "combine"), 2, "combine(a, b)")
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

    def chunks(self, x: Any, options: Options) -> list[Numbered]:
        """The chunks, with any Dask blocks in them computed."""
        return computed(self.lazy_chunks(x, options), self.is_compiled)

    def lazy_chunks(self, x: Any, options: Options) -> list[Numbered]:
        if self.split is None:
            chunks = cut(x, options.chunks, self.is_compiled)
        else:
            unpack = not _accepts(self.mapper, 2)
            chunks = [as_chunk(piece, unpack, self.is_compiled) for piece in self.split(x)]
        for parts in set(map(len, chunks)):
            form = "mapper(chunk, emit)" if parts == 1 else f"mapper with {parts} parts and emit"
            _check_arity(self.mapper, parts + 1, form)
        return list(enumerate(chunks))


def _check_mapper(mapper: Any) -> None:
    as_muscle(mapper, "MapReduce's mapper, which comes first,")
    if inspect.isgeneratorfunction(inspect.unwrap(mapper)):
        raise TypeError(f"{muscle_name(mapper)} must call emit(key, value), not yield its pairs")
    if not any(_accepts(mapper, count) for count in range(2, 65)):
        _check_arity(mapper, 2, "mapper(chunk, emit)")


def _check_reduce(reduce: Any) -> None:
    if callable(reduce):
        if (name := muscle_name(reduce)) in ("len", *NAMED_REDUCERS) and not _is_written(reduce):
            name = name.replace("len", "count")
            raise TypeError(f"Write reduce={name!r}, in quotes, or a function (key, values)")
        _check_arity(reduce, 2, "reduce(key, values)")
    elif reduce is not None and not (isinstance(reduce, str) and reduce in NAMED_REDUCERS):
        raise ValueError(
            f"reduce must be a function (key, values) or one of {', '.join(NAMED_REDUCERS)}, "
            f"not {reprlib.repr(reduce)}.{did_you_mean(reduce, NAMED_REDUCERS)}"
        )


def _is_written(function: Any) -> bool:
    """Whether the user wrote it, rather than took it from Python or NumPy."""
    return str(getattr(function, "__module__", "")).partition(".")[0] not in ("builtins", "numpy")


def _check_arity(function: Callable[..., Any], count: int, form: str) -> None:
    if not _accepts(function, count):
        written = f"{muscle_name(function)}{inspect.signature(function)}"
        raise TypeError(f"{written} cannot be called as {form}")


def _accepts(function: Callable[..., Any], count: int) -> bool:
    code = getattr(getattr(function, "plain", function), "__code__", None)
    if isinstance(function, Jit | FunctionType) and code and code.co_argcount == count:
        return True  # the usual case, without the cost of a signature
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return True
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True

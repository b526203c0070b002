"""The stock muscles of a MapReduce whose mapper is plain Python: the thesis's simplest form.

Each chunk's pairs go into a dict of lists, one thread joins the dicts, and reducers share the
keys. Read this file first: `compiled.py` gives the same results, faster.
"""

import contextlib
import functools
import reprlib
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from mrskel.inputs.cutting import Numbered, plain_calls
from mrskel.mapreduce.columns import ObjectColumn
from mrskel.mapreduce.combiner_check import Samples
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.seeds import chunk_seed, seeded_python
from mrskel.mapreduce.values import (
    SIMPLE,
    Values,
    canonical,
    divided,
    extreme,
    snapshot,
    total,
    widened,
)
from mrskel.native import Frozen, Jit
from mrskel.runtime import Run
from mrskel.skeletons import Phase, Skeleton
from mrskel.skeletons.signatures import code_of, explanation, names_read, parameters_of
from mrskel.stores.contract import key_outside

type Groups = dict[Hashable, list[Any]]

_NUMBERS = frozenset({int, float, bool})
_FORGOTTEN: Any = sentinel("_FORGOTTEN")


class PlainMuscles:
    """One instance serves one MapReduce of one run."""

    def __init__(self, program: Program, run: Run) -> None:
        self.program, self.run = program, run
        self.samples = Samples(program.combine)
        self.reduction = PlainReduction(program, run, self.samples)

    def split(self, x: Any) -> list[Numbered]:
        return self.program.chunks(x, self.run.options)

    def map(self, numbered: Numbered) -> Groups:
        (number, chunk), seed = numbered, self.run.options.seed
        groups: Groups = {}
        emit, returned = self._emitter(groups), None
        with contextlib.nullcontext() if seed is None else seeded_python(chunk_seed(seed, number)):
            for arguments in plain_calls(chunk):
                returned = self.program.mapper(*arguments, emit)
        if not groups and returned is not None:
            _check_returned(self.program.mapper, returned)
        self.run.count("pairs", sum(map(len, groups.values())))
        return {key: self.reduction.shortened(values) for key, values in groups.items()}

    map.runs_python = True  # type: ignore[attr-defined]  # so that a trace can blame the GIL

    def _emitter(self, groups: Groups) -> Callable[[Any, Any], None]:
        def emit(key: Any, value: Any = _FORGOTTEN) -> None:
            try:
                values = groups.get(key)
            except TypeError:
                raise _unhashable(key) from None
            if values is None:
                values = groups.setdefault(self._checked(key), [])
            values.append(value if type(value) in SIMPLE else _kept(value))

        return emit

    def _checked(self, key: Any) -> Hashable:
        self.run.check()
        checked, keys = key if type(key) is str else canonical(key), self.program.keys
        if keys is not None and not (isinstance(checked, int) and checked in keys):
            raise key_outside(checked, self.program.key_range)
        return checked

    def stays_solo(self) -> bool:
        return False

    def collect(self, groups_of_chunks: list[Groups]) -> list[Groups]:
        return groups_of_chunks

    def storing(self) -> Skeleton:
        return Phase("store", store)

    def partition(self, groups: Groups) -> list[list[tuple[Hashable, list[Any]]]]:
        self.run.count("distinct_keys", len(groups))
        items, size = list(groups.items()), len(groups) // (4 * self.run.workers) + 1
        return [items[start : start + size] for start in range(0, len(items), size)]

    def reduce(self, items: list[tuple[Hashable, list[Any]]]) -> dict[Hashable, Any]:
        return {key: self.reduction.answer(key, values) for key, values in items}

    def merge(self, parts: list[dict[Hashable, Any]]) -> Result:
        self.samples.check()
        keys = ObjectColumn([key for part in parts for key in part])
        return Result(keys, ObjectColumn([value for part in parts for value in part.values()]))

    def close(self) -> None:
        """Python's own collector frees the dicts."""


def store(groups_of_chunks: list[Groups]) -> Groups:
    joined: Groups = {}
    for groups in groups_of_chunks:
        for key, values in groups.items():
            joined.setdefault(key, []).extend(values)
    return joined


def _kept(value: Any) -> Any:
    if value is _FORGOTTEN:
        raise TypeError("Call emit with two arguments: emit(key, value).")
    return snapshot(value)


def _unhashable(key: Any) -> TypeError:
    return TypeError(
        f"A key must be hashable, and {reprlib.repr(key)} is not.\n"
        "Write a key of several parts as a tuple: emit((a, b), value), or emit(tuple(row), value)."
    )


def _check_returned(mapper: Any, returned: Any) -> None:
    """For a mapper that has emitted nothing, yet returned something."""
    code = code_of(mapper)
    ignores_emit = code and "emit" in parameters_of(mapper) and "emit" not in names_read(code)
    if ignores_emit or _looks_like_pairs(returned):
        remedy = "Call emit(key, value) for each pair."
        raise TypeError(explanation(mapper, "What a mapper returns is not used.", remedy))


def _looks_like_pairs(returned: Any) -> bool:
    """A lambda that calls `emit` may well return `False` or `[[], None]`, which is no mistake."""
    if isinstance(returned, list) and returned:
        returned = returned[0]
    return isinstance(returned, Iterator) or (isinstance(returned, tuple | dict) and bool(returned))


class PlainReduction:
    """What each form of `reduce` and `combine` means."""

    def __init__(self, program: Program, run: Run, samples: Samples) -> None:
        self.name, self.samples = program.fold_name, samples
        self.combine: Any = program.combine and run.frozen(program.combine)
        if isinstance(self.combine, Frozen):
            self.combine = self.combine.exact
        self.reducer: Any = program.reducer and run.frozen(program.reducer)
        self.is_reducer_compiled = isinstance(program.reducer, Jit)

    def shortened(self, values: list[Any]) -> list[Any]:
        """Some of one key's values, folded into one if they can be."""
        if self.name == "count":
            return [len(values)]
        if self.name == "sum" and _NUMBERS.issuperset(map(type, values)):
            return [sum(values)]  # the usual case, in a third of the time
        values = widened(values)
        return [(total(values), len(values))] if self.name == "mean" else self.joined(values)

    def joined(self, values: list[Any]) -> list[Any]:
        """What `shortened` gave for several chunks, folded into one value if it can be."""
        return [self._folded(values)] if self.name or self.combine else values

    def answer(self, key: Any, values: list[Any]) -> Any:
        """The result for a key, from its values or from what `shortened` made of them."""
        values = self.joined(values)
        if self.reducer:
            return self._reduced(key, values)
        if self.name == "mean":
            return divided(*values[0])
        return values[0] if self.name or self.combine else values

    def _folded(self, values: list[Any]) -> Any:
        if self.combine:
            self.samples.offer(values)
            return functools.reduce(self.combine, values)
        return extreme(self.name, values) if self.name in ("min", "max") else total(values)

    def _reduced(self, key: Any, values: list[Any]) -> Any:
        if not self.is_reducer_compiled:
            answer = self.reducer(key, Values(values))
            return list(answer) if type(answer) is Values else widened([answer])[0]
        is_numeric = isinstance(values[0], int | float | np.ndarray)
        return self.reducer(key, np.array(values) if is_numeric else values)

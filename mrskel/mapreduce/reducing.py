"""The reduce muscle of a compiled MapReduce: from a run with no key twice to its answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.mapreduce.columns import Column, LaneColumn, ListColumn, ObjectColumn
from mrskel.mapreduce.combiner_check import Samples
from mrskel.mapreduce.pair_types import NO_PAIRS
from mrskel.mapreduce.plain import PlainReduction
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.result import Result
from mrskel.memory import PairRun
from mrskel.memory.lists import folded_lists, list_starts
from mrskel.native import Array, Frozen, Jit
from mrskel.native.codec import Kind
from mrskel.native.emit import Encoding
from mrskel.native.lexicon import Lexicon
from mrskel.native.reducers import compile_reducer
from mrskel.stores import Job

_VALUES_AT_ONCE = 2**16  # as Python objects, which take several times the room of lanes


@dataclass(frozen=True)
class Part:
    """Some keys, and their answers: lanes or Python objects, in lists if there are `sizes`."""

    keys: Array
    answers: Any
    sizes: Array | None = None

    def copied(self) -> Part:
        """With no view of the heap, whose room the next share needs."""
        sizes = None if self.sizes is None else self.sizes.copy()
        return Part(self.keys.copy(), self.answers.copy(), sizes)


@dataclass(frozen=True)
class Form:
    """What the lanes of parts stand for. Without an `item`, answers are Python objects."""

    key: Kind
    item: Kind | None
    as_arrays: bool = False  # rather than as lists

    def result(self, parts: list[Part], lexicons: Sequence[Lexicon]) -> Result:
        if not parts:
            return Result(ObjectColumn([]), ObjectColumn([]))
        keys = LaneColumn(self.key, [part.keys for part in parts], lexicons)
        return Result(keys, self._answers(parts, lexicons))

    def _answers(self, parts: list[Part], lexicons: Sequence[Lexicon]) -> Column:
        if self.item is None:
            return ObjectColumn([answer for part in parts for answer in part.answers])
        items = LaneColumn(self.item, [part.answers for part in parts], lexicons)
        sizes = [part.sizes for part in parts if part.sizes is not None]
        return ListColumn(items, sizes, self.as_arrays) if sizes else items


class Reducing:
    def __init__(
        self,
        program: Program,
        job: Job,
        encoding: Encoding,
        reducer: Frozen | None,
        samples: Samples,
    ) -> None:
        self.program, self.job, self.encoding, self.samples = program, job, encoding, samples
        self.plain = self.compiled = None
        muscles = (program.combine, program.reducer)
        if any(each is not None and not isinstance(each, Jit) for each in muscles):
            self.plain = PlainReduction(program, job.run, samples)
            self.plain.combine = None if job.layout.fold else self.plain.combine  # done by now
        elif reducer is not None and encoding is not NO_PAIRS.encoding:
            self.compiled = reducer.derive(compile_reducer, encoding.key, encoding.value)

    def sample(self, pairs: Array, lexicons: Sequence[Lexicon]) -> None:
        """Keep a few of these pairs' values, to try the combiner on."""
        if places := self.samples.places_in(len(pairs)):
            values = pairs[places, self.job.layout.key_lanes :]
            self.samples.offer(LaneColumn(self.encoding.value, [values], lexicons).objects())

    def folded(self, run: PairRun) -> PairRun:
        """Values that fold may still be in lists, if they have been through the old space."""
        if not self.job.layout.fold or run.values is None:
            return run
        with self.job.folding():
            return PairRun(folded_lists(self.job.layout, run.rows, run.values, np.empty))

    def reduce(self, run: PairRun) -> Part:
        job, key_lanes, run = self.job, self.job.layout.key_lanes, self.folded(run)
        keys, values = run.rows[:, :key_lanes], run.values
        if values is None:
            values = run.rows[:, key_lanes:]
            if isinstance(self.program.combine, Jit):
                self.sample(run.rows, job.lexicons)
        if self.program.fold_name == "mean":
            sums = values.view(np.float64)
            return Part(keys, (sums[:, :-1] / sums[:, -1:]).view(np.int64))
        if not (self.plain or self.compiled):
            return Part(keys, values, None if job.layout.fold else _sizes(run))
        starts = np.arange(len(keys) + 1) if run.values is None else list_starts(run.rows)
        if self.plain:
            return Part(keys, self._reduce_in_python(self.plain, keys, starts, values))
        return self._reduce_compiled(run.rows, starts, np.ascontiguousarray(values))

    def _reduce_compiled(self, rows: Array, starts: Array, values: Array) -> Part:
        assert self.compiled is not None
        with self.job.with_words():
            answers = self.compiled(rows, starts, values, self.job.heap.allocate_outside)
        keys = rows[:, : self.job.layout.key_lanes]
        if self.compiled.container is None:
            return Part(keys, answers.items)
        return Part(keys, answers.items[: answers.used], np.diff(answers.starts))

    def _reduce_in_python(
        self, plain: PlainReduction, keys: Array, starts: Array, values: Array
    ) -> list[Any]:
        lexicons, answers = self.job.lexicons, list[Any]()
        names = LaneColumn(self.encoding.key, [keys], lexicons).objects()
        lists = ListColumn(LaneColumn(self.encoding.value, [values], lexicons), [np.diff(starts)])
        cuts = np.flatnonzero(np.diff(starts[:-1] // _VALUES_AT_ONCE)) + 1
        for batch in np.split(np.arange(len(keys)), cuts):
            self.job.run.check()
            groups = zip(names[batch[0] : batch[-1] + 1], lists.objects(batch), strict=True)
            answers += [plain.answer(*each) for each in groups]  # `map` would hide StopIteration
        return answers

    @property
    def form(self) -> Form:
        if self.compiled:
            is_array = self.compiled.container is np.ndarray
            return Form(self.encoding.key, self.compiled.item, is_array)
        return Form(self.encoding.key, None if self.plain else self.encoding.value)


def _sizes(run: PairRun) -> Array:
    return np.ones(len(run.rows), np.int64) if run.values is None else run.rows[:, -1]

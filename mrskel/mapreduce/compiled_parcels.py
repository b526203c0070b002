"""The two halves of a compiled MapReduce whose pairs cross between processes.

Each is the usual pipeline with one end changed. A `Sender` packs its groups instead of reducing
them, and a `Receiver` unpacks parcels instead of mapping chunks.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.inputs.cutting import Numbered
from mrskel.mapreduce.compiled import ChunkTypes, CompiledMuscles, records_of, types_among
from mrskel.mapreduce.reducing import Form, Part
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.terms import Terms
from mrskel.memory import Heap, PairRun
from mrskel.memory.batches import Outbox
from mrskel.memory.lists import as_lists, joined_lists, list_starts
from mrskel.memory.restoring import rows_between
from mrskel.memory.runs import PARTITIONS, partition
from mrskel.native.lexicon import Lexicon, lexicon_for
from mrskel.stores import Store
from mrskel.stores.hash import HashStore

_LEVEL = 3  # of the hash: other bits than the receiver's own partitions and tables use
_ROWS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Parcel:
    """One map task's pairs for one reduce task, folded or listed, with their long words."""

    run: PairRun
    lexicon: Lexicon


@dataclass(frozen=True)
class ReducedParts:
    """What a reduce task sends home."""

    form: Form
    parts: list[Part]
    lexicon: Lexicon


class Sender(CompiledMuscles):
    terms: Terms

    def split(self, x: list[Numbered]) -> list[Any]:
        chunks = self.typed(x)
        self.chunk_types: ChunkTypes = self.terms.chunk_types | types_among(chunks)
        self.open(self.chunk_types, len(chunks), records_of(chunks))
        return chunks

    def answered(self, run: PairRun) -> Any:
        """The run, partitioned for the receivers. What leaves is no longer in the heap."""
        layout, outside, count = self.job.layout, Heap(math.inf), self.terms.receivers
        if layout.fold:
            return partition(layout, self.reducing.folded(run).rows, count, outside, level=_LEVEL)
        lists = as_lists(layout, run, outside)
        assert lists.values is not None
        return joined_lists(layout, lists.rows, lists.values, outside, count, _LEVEL)

    def merge(self, parts: list[Any]) -> Any:
        receivers = range(self.terms.receivers)
        return [self._parcel(parts, each) if parts else None for each in receivers]

    def met(self) -> Terms:
        """The terms that this task's pairs were made under."""
        lengths, encodings = tuple(self.job.array_lengths[:1]), frozenset([self.encoding])
        encodings = encodings if self.chunk_types else frozenset()
        return Terms(self.terms.receivers, self.chunk_types, encodings, lengths)

    def _parcel(self, runs: list[PairRun], number: int) -> Parcel:
        lanes = [np.concatenate([_part(run.rows, run.row_bounds, number) for run in runs])]
        if not self.job.layout.fold:
            lanes += [np.concatenate([_part(run.values, run.value_bounds, number) for run in runs])]
        return Parcel(PairRun(*lanes), lexicon_for(lanes, self.job.lexicons))


def _part(lanes: Any, bounds: Any, number: int) -> Any:
    return lanes[bounds[number] : bounds[number + 1]]


class Receiver(CompiledMuscles):
    terms: Terms

    def split(self, x: list[Parcel | None]) -> list[Any]:
        parcels = [each for each in x if each and len(each.run.rows)]
        self.open(self.terms.chunk_types, len(parcels))
        for length in self.terms.array_lengths:
            self.job.settle_array_length(length)
        self.job.lexicons.append(_united([parcel.lexicon for parcel in parcels]))
        return list(enumerate(parcels))

    def new_store(self) -> Store:
        """The pairs are combined already, so whatever the scheme, only a merge is left."""
        return HashStore(self.job)

    def map(self, chunk: Any) -> None:
        (place, parcel), outbox = chunk, Outbox(self.job.young)
        outbox.begin_chunk(place)
        with self.job.heap.mapping():
            for run in self._copies(parcel.run):
                outbox.add(run)
                del run  # or the next collection could not free it
        outbox.end_chunk()
        self.grouping.generations.chunks_done += 1

    def merge(self, parts: list[Part | None]) -> Any:
        return ReducedParts(
            self.reducing.form, list(filter(None, parts)), _united(self.job.lexicons)
        )

    def _copies(self, run: PairRun) -> Iterator[PairRun]:
        """Into the heap, a block at a time. The parcel stays as it is, for a task run again."""
        layout, heap = self.job.layout, self.job.heap
        most = self.job.rows_for_a_block(_ROWS_AT_ONCE, width=2 * layout.width + 4)
        if run.values is None:
            for low in range(0, len(run.rows), most):
                yield partition(layout, run.rows[low : low + most], PARTITIONS, heap)
            return
        starts = list_starts(run.rows)
        for low in range(0, len(run.values), most):
            values = run.values[low : low + most]
            rows = rows_between(run.rows, starts, low, low + len(values), np.empty)
            yield joined_lists(layout, rows, values, heap, PARTITIONS)


def _united(lexicons: list[Lexicon]) -> Lexicon:
    whole = lexicon_for([], [])
    for each in lexicons:
        if each.used:
            whole.copy_from(each, each.table.filled.ravel())
    return whole


def result_of(answers: list[ReducedParts]) -> Result:
    parts = [part for each in answers for part in each.parts]
    return answers[0].form.result(parts, [each.lexicon for each in answers])

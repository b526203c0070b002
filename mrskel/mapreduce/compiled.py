"""The stock muscles of a MapReduce whose mapper is compiled."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, cast

from mrskel.inputs.cutting import Arguments, Numbered, compiled_call, records_in
from mrskel.mapreduce.choice import choose_store
from mrskel.mapreduce.combiner_check import Samples
from mrskel.mapreduce.grouping import Grouping, heap_for
from mrskel.mapreduce.pace import Pace
from mrskel.mapreduce.pair_types import pair_types
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reducing import Part, Reducing
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.seeds import seeded_compiled
from mrskel.memory import PairRun
from mrskel.memory.restoring import Share
from mrskel.native import Frozen, Jit
from mrskel.native.mappers import FusedMapper, fuse
from mrskel.native.tokeniser import Tokeniser
from mrskel.runtime import Plan, Run
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores import Job, Sink, Store

type ChunkTypes = frozenset[tuple[Any, ...]]


@dataclass(slots=True)
class _Chunk:
    place: int  # among the chunks of this process
    number: int  # in the whole input
    arguments: Arguments
    types: tuple[Any, ...]


@dataclass
class _Desk:
    """What a worker maps with. There are never more of these than tasks that ran at once."""

    sink: Sink
    tokeniser: Tokeniser
    mapper: FusedMapper | None = None
    chunk_types: tuple[Any, ...] = ()  # that `mapper` takes; nearly always the same for all chunks


class CompiledMuscles:
    """One instance serves one MapReduce of one run."""

    def __init__(self, program: Program, run: Run) -> None:
        self.program, self.run = program, run
        self.idle_desks: list[_Desk] = []
        self.samples = Samples(program.combine)

    def split(self, x: Any) -> list[_Chunk]:
        chunks = self.typed(self.program.chunks(x, self.run.options))
        self.open(types_among(chunks), len(chunks), records_of(chunks))
        return chunks

    def typed(self, chunks: list[Numbered]) -> list[_Chunk]:
        types_of = self.mapper.types_of
        return [
            _Chunk(place, number, each, types_of(compiled_call(each)))
            for place, (number, each) in enumerate(chunks)
        ]

    @cached_property
    def mapper(self) -> Frozen:
        return cast(Frozen, self.run.frozen(self.program.mapper))

    def open(self, chunk_types: ChunkTypes, chunks: int, records: int = 0) -> None:
        """Choose the store for what the mapper emits on chunks of these types."""
        program, run, mapper = self.program, self.run, self.mapper
        combine = self._frozen(program.combine)
        types = mapper.derive(
            pair_types, chunk_types, program.fold_name, combine, program.key_range
        )
        self.job = job = Job(
            run,
            heap_for(run),
            types.layout,
            program.key_range,
            types.is_counting,
            spare_lanes=int(program.fold_name == "mean"),
            chunks=chunks,
            records=records,
        )
        self.pace = Pace(mapper, job)
        self.encoding, self.combiner = types.encoding, types.combiner
        self.grouping = Grouping(job, self.new_store())
        is_crowded = job.workers < run.workers
        self.free_desks = threading.Semaphore(job.workers) if is_crowded else nullcontext()
        reducer = self._frozen(program.reducer)
        self.reducing = Reducing(program, self.job, self.encoding, reducer, self.samples)

    def new_store(self) -> Store:
        return choose_store(self.job)

    def stays_solo(self) -> bool:
        return self.pace.stays_solo()

    def map(self, chunk: _Chunk) -> None:
        with self.free_desks, self.job.heap.mapping():
            desk = self._take_desk()
            desk.sink.outbox.begin_chunk(chunk.place)
            with self.pace.timing():
                self._map_at(desk, chunk)
            desk.sink.outbox.end_chunk()
            self.idle_desks.append(desk)
        self.grouping.generations.chunks_done += 1

    def _map_at(self, desk: _Desk, chunk: _Chunk) -> None:
        if desk.mapper is None or desk.chunk_types != chunk.types:
            variant = self.encoding, desk.sink._numba_type_, chunk.types, self.combiner
            desk.mapper, desk.chunk_types = self.mapper.derive(fuse, *variant), chunk.types
        with seeded_compiled(self.run.options.seed, chunk.number), desk.tokeniser:
            desk.mapper(desk.sink, compiled_call(chunk.arguments, self.job.heap.allocate_outside))
            if isinstance(self.program.combine, Jit):
                self.reducing.sample(desk.sink.buffer[: desk.sink.used], desk.tokeniser.lexicons)
            desk.sink.end_chunk()

    def collect(self, _: list[None]) -> range:
        """The chunks' runs are in the young space by now. The sinks may hold more."""
        self.run.count("pairs", sum(desk.sink.pairs for desk in self.idle_desks))
        self.run.peak("pair_bytes", 8 * self.job.layout.width)
        self.job.has_mapped = True
        if len(self.idle_desks) == 1:
            self.job.partitions(1)  # a lone table has nobody to be joined with
        if self.idle_desks:
            self.pace.remember()
            self.job.crew.report_map(len(self.idle_desks))
        return range(len(self.idle_desks))

    def storing(self) -> Skeleton:
        return Pipe(Phase("map", Map(list, self.export, list)), self.store_skeleton())

    def store_skeleton(self) -> Skeleton:
        return _GroupingOnceKnown(lambda: self.grouping)

    def export(self, _: int) -> None:
        sink = self.idle_desks.pop().sink
        if sink.pairs:
            with self.job.heap.mapping():
                sink.outbox.begin_chunk(self.job.chunks)
                sink.hand_over(*sink.export())

    def partition(self, shares: list[Share]) -> list[Share]:
        return shares

    def reduce(self, share: Share) -> Part | None:
        with self.grouping.room_for(share):
            return self.answered(share.load())

    def answered(self, run: PairRun) -> Part | None:
        self.run.count("distinct_keys", len(run.rows))
        part = self.reducing.reduce(run) if len(run.rows) else None
        return part.copied() if part and self.grouping.was_collected else part

    def merge(self, parts: list[Part | None]) -> Result:
        self.samples.check()
        return self.reducing.form.result([part for part in parts if part], self.job.lexicons)

    def close(self) -> None:
        """After success, error or interrupt alike."""
        if "job" in vars(self):
            self.job.crew.leave()
        if "grouping" in vars(self):
            self.grouping.generations.close()
            self.job.heap.close()
            self.run.peak("peak_bytes", self.run.memory.peak)

    def _frozen(self, muscle: Any) -> Frozen | None:
        frozen = self.run.frozen(muscle)
        return frozen if isinstance(frozen, Frozen) else None

    def _take_desk(self) -> _Desk:
        try:
            return self.idle_desks.pop()
        except IndexError:
            tokeniser = Tokeniser(
                guard=self.job.heap.world, allocate=self.job.heap.allocate_outside
            )
            desk = _Desk(self.grouping.store.sink(), tokeniser)
            self.job.lexicons.append(desk.tokeniser.lexicon)
            return desk


def types_among(chunks: list[_Chunk]) -> ChunkTypes:
    return frozenset(types for types, _ in groupby(chunk.types for chunk in chunks))


def records_of(chunks: list[_Chunk]) -> int:
    return sum(records_in(chunk.arguments) for chunk in chunks)


class _GroupingOnceKnown(Skeleton):
    """The grouping, which is known only once the input has been split."""

    grouping: Callable[[], Grouping]
    label = ""

    def __init__(self, grouping: Callable[[], Grouping]) -> None:
        self._set(grouping=grouping)

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        return (yield from self.grouping().plan(run))

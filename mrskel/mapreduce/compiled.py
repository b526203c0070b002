"""The stock muscles of a MapReduce whose mapper is compiled."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mrskel.inputs.cutting import Arguments, compiled_call
from mrskel.mapreduce.choice import choose_store
from mrskel.mapreduce.laws import Samples
from mrskel.mapreduce.pair_types import pair_types
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reducing import Reducing
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.seeds import chunk_seed
from mrskel.memory import Heap, PairRun
from mrskel.native import Frozen, Jit
from mrskel.native.mappers import FusedMapper, fuse, seed_thread
from mrskel.native.tokeniser import Tokeniser
from mrskel.runtime import Plan, Run
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores import Job, Sink


@dataclass(frozen=True)
class _Chunk:
    number: int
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
        """Cut the input, and choose the store for what the mapper emits on such chunks."""
        program, run = self.program, self.run
        mapper = self._frozen(program.mapper)
        assert mapper is not None
        chunks = [
            _Chunk(number, each, mapper.types_of(compiled_call(each, sample=True)))
            for number, each in enumerate(program.chunks(x, run.options))
        ]
        chunk_types = frozenset(types for types, _ in groupby(chunk.types for chunk in chunks))
        combine = self._frozen(program.combine)
        types = pair_types(mapper, chunk_types, program.fold_name, combine, program.key_range)
        heap, spare_lanes = run.shared(Heap, Heap), int(program.fold_name == "mean")
        self.job = Job(run, heap, types.layout, program.key_range, types.is_counting, spare_lanes)
        self.mapper, self.encoding, self.store = mapper, types.encoding, choose_store(self.job)
        reducer = self._frozen(program.reducer)
        self.reducing = Reducing(program, self.job, self.encoding, reducer, self.samples)
        return chunks

    def map(self, chunk: _Chunk) -> list[PairRun]:
        desk = self._take_desk()
        if desk.mapper is None or desk.chunk_types != chunk.types:
            variant = self.encoding, desk.sink._numba_type_, chunk.types
            desk.mapper, desk.chunk_types = self.mapper.derive(fuse, *variant), chunk.types
        if self.run.options.seed is not None:
            seed_thread(chunk_seed(self.run.options.seed, chunk.number))
        with desk.tokeniser:
            desk.mapper(desk.sink, compiled_call(chunk.arguments))
            if isinstance(self.program.combine, Jit):
                self.reducing.sample(desk.sink.buffer[: desk.sink.used], desk.tokeniser.lexicons)
            runs = desk.sink.end_chunk()
        self.idle_desks.append(desk)
        return runs

    def collect(self, runs_of_chunks: list[list[PairRun]]) -> list[list[PairRun] | Sink]:
        """The chunks' runs in order, then the sinks, which may hold more."""
        desks, self.idle_desks = self.idle_desks, []
        self.run.count("pairs", sum(desk.sink.pairs for desk in desks))
        self.job.lexicons += [desk.tokeniser.lexicon for desk in desks]
        return [_flattened(runs_of_chunks), *(desk.sink for desk in desks if desk.sink.pairs)]

    def storing(self) -> Skeleton:
        export = Phase("map", Map(_taken, _export, _flattened))
        return Pipe(export, _Later(lambda: self.store.skeleton()))

    def partition(self, runs: list[PairRun]) -> list[PairRun]:
        self.run.count("distinct_keys", sum(len(run.rows) for run in runs))
        return [run for run in runs if len(run.rows)]

    def reduce(self, run: PairRun) -> Any:
        return self.reducing.reduce(run)

    def merge(self, parts: list[Any]) -> Result:
        self.samples.check()
        self.run.peak("peak_bytes", self.job.heap.peak_bytes)
        return self.reducing.result(parts)

    def _frozen(self, muscle: Any) -> Frozen | None:
        frozen = self.run.frozen(muscle)
        return frozen if isinstance(frozen, Frozen) else None

    def _take_desk(self) -> _Desk:
        try:
            return self.idle_desks.pop()
        except IndexError:
            return _Desk(self.store.sink(), Tokeniser(self.job.heap.allocate))


class _Later(Skeleton):
    """A skeleton that is known only once the mappers have run."""

    make: Callable[[], Skeleton]
    label = ""

    def __init__(self, make: Callable[[], Skeleton]) -> None:
        self._set(make=make)

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        return (yield from self.make().plan(x, run))


def _export(holder: list[PairRun] | Sink) -> list[PairRun]:
    return holder.export() if isinstance(holder, Sink) else holder


def _taken(items: list[Any]) -> list[Any]:
    """The items, out of a list that an enclosing skeleton would keep alive to its own end."""
    taken = items.copy()
    items.clear()
    return taken


def _flattened(lists: list[list[PairRun]]) -> list[PairRun]:
    return [run for runs in _taken(lists) for run in _taken(runs)]

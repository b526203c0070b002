"""A MapReduce whose workers are other processes, as the caller's process sees it.

    chunks 0-3  --map task-->  | a | b |  --.   .-->  a a  --reduce task-->  answers
                                             >-<
    chunks 4-7  --map task-->  | a | b |  --'   '-->  b b  --reduce task-->  answers

The parcels a and b hold combined pairs, and go from worker to worker. We hold tokens for them.
"""

import copy
import math
from dataclasses import replace
from typing import Any

from mrskel.inputs.cutting import Numbered, blocks_in, computed
from mrskel.inputs.dask_blocks import LARGE_BYTES, Block
from mrskel.mapreduce import plain_parcels
from mrskel.mapreduce.combiner_check import Samples
from mrskel.mapreduce.compiled import ChunkTypes, CompiledMuscles, types_among
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reports import enter
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.tasks import Delivery, OwnList, Remembered, Tasks, halves
from mrskel.mapreduce.terms import Terms
from mrskel.native import Jit
from mrskel.runtime import All, Call, Label, Options, Plan, Run
from mrskel.runtime.sizes import MIN_HEAP
from mrskel.skeletons.arrays import even_slices

type _Answered = tuple[list[Any], list[float]]  # what some calls gave, and when

_CHUNKS_FOR_A_TASK = 64  # default chunks have up to 4 MB, so a lost task is soon done again
_TURNS = 4  # tasks for each worker, where chunks may differ much in cost


class Across:
    """One instance serves one MapReduce of one run."""

    def __init__(self, program: Program, run: Run) -> None:
        self.program, self.run = program, run
        heaps = (run.options.heap or math.inf) / (MIN_HEAP * run.stores_at_once)
        self.at_once = max(1, int(min(run.workers, heaps)))

    def plan(self, x: Any) -> Plan[Result]:
        outer = yield Label("map")
        stretches, tasks = yield Call(self.split, x, here=True)
        sent, map_ends = yield from self._map(stretches, tasks)
        deliveries, reduce_ends = yield from self._reduce(sent, tasks)
        while deliveries and deliveries[0].answers is None:
            met = deliveries[0].terms
            tasks = replace(tasks, terms=replace(met, encodings=frozenset()))
            if len(met.encodings) > 1:  # Dask blocks, which we had not seen, differed in type
                sent, map_ends = yield from self._map(stretches, tasks)
            deliveries, reduce_ends = yield from self._reduce(sent, tasks)
        reports = [report for delivery in deliveries for report in delivery.reports]
        enter(reports, map_ends + reduce_ends, self.run)
        result: Result = yield Call(self.merge, deliveries, here=True)
        yield Label(outer)
        return result

    def split(self, x: Any) -> tuple[list[list[Numbered]], Tasks]:
        """The chunks of each map task, and what all tasks need to know."""
        program, options = self.program, self.run.options
        chunks = program.lazy_chunks(x, options)
        if isinstance(options.backend, str):  # only a cluster can compute blocks in its workers
            chunks = computed(chunks, program.is_compiled)
        cuts = even_slices(len(chunks), self._senders(chunks))
        travelling = chunks if program.split else _with_own_lists(chunks, x)
        stretches = [travelling[each] for each in cuts]
        receivers = min(len(stretches), self.at_once)
        terms = Terms(receivers, self._known_types(chunks))
        sharers = self.run.stores_at_once * self.at_once
        return stretches, Tasks(_for_workers(program), _for_one_task(options), sharers, terms)

    def merge(self, deliveries: list[Delivery]) -> Result:
        samples = Samples(self.program.combine)
        for report in (report for delivery in deliveries for report in delivery.reports):
            samples.offer(report.samples)
        samples.check()
        answers = [delivery.answers for delivery in deliveries]
        result: Result = (halves(self.program) if answers else plain_parcels).result_of(answers)
        return result

    def _map(self, stretches: list[list[Numbered]], tasks: Tasks) -> Plan[_Answered]:
        """Each answer is the tokens of one task's letters."""
        calls = [Call(tasks.map, _sent(each), keep=tasks.terms.receivers) for each in stretches]
        return self._side_by_side("map", calls)

    def _reduce(self, sent: list[list[Any]], tasks: Tasks) -> Plan[_Answered]:
        mailbags = [list(each) for each in zip(*sent, strict=True)]
        if tasks.terms.has_opaque_keys:  # one might equal any other, so one task must see all
            mailbags = [[token for tokens in sent for token in tokens]]
        return self._side_by_side("reduce", [Call(tasks.reduce, each) for each in mailbags])

    def _side_by_side(self, phase: str, calls: list[Call]) -> Plan[_Answered]:
        yield Label(phase)
        timed = yield All([self._timed(call) for call in calls])
        return [answer for answer, _ in timed], [end for _, end in timed]

    def _timed(self, call: Call) -> Plan[tuple[Any, float]]:
        answer = yield call
        return answer, self.run.memory.now()

    def _senders(self, chunks: list[Numbered]) -> int:
        """Few, since each combines its own pairs, and what they have in common is sent twice."""
        if self.at_once < self.run.workers:  # the heap has room for no more
            return self.at_once
        options = self.run.options
        if self.program.split or options.chunks or not self.program.is_compiled:
            turns = _TURNS
        else:
            turns = math.ceil(len(chunks) / (_CHUNKS_FOR_A_TASK * self.at_once))
        held_at_once = math.ceil(sum(block.size for block in blocks_in(chunks)) / LARGE_BYTES)
        count = max(turns * self.at_once, held_at_once)
        return count if self.program.split else min(count, options.chunks or count)

    def _known_types(self, chunks: list[Numbered]) -> ChunkTypes:
        if not self.program.is_compiled or blocks_in(chunks):
            return frozenset()
        return types_among(CompiledMuscles(self.program, self.run).typed(chunks))


def _with_own_lists(chunks: list[Numbered], x: Any) -> list[Numbered]:
    parts = x if isinstance(x, tuple) else (x,)
    return [(number, tuple(map(_marked, chunk, parts, strict=True))) for number, chunk in chunks]


def _marked(part: Any, whole: Any) -> Any:
    return OwnList(part) if isinstance(part, list) and isinstance(whole, list) else part


def _sent(chunks: list[Numbered]) -> list[Any]:
    """A back end computes the `dask.delayed` items of a list, so those stand apart."""
    bare = [(number, tuple(map(_without_graph, chunk))) for number, chunk in chunks]
    return [bare, *(block.delayed for block in blocks_in(chunks))]


def _without_graph(part: Any) -> Any:
    return replace(part, delayed=None) if isinstance(part, Block) else part


def _for_workers(program: Program) -> Program:
    sent = copy.copy(program)
    compiled = {name: Remembered(f) for name, f in vars(program).items() if isinstance(f, Jit)}
    vars(sent).update(compiled, split=None)
    return sent


def _for_one_task(options: Options) -> Options:
    return Options(**vars(options) | {"backend": "sequential", "progress": False})

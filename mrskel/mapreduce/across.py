"""A MapReduce whose workers are other processes, as the caller's process sees it.

    chunks 0-3  --map task-->  | a | b |  --.   .-->  a a  --reduce task-->  answers
                                             >-<
    chunks 4-7  --map task-->  | a | b |  --'   '-->  b b  --reduce task-->  answers

The parcels a and b hold combined pairs, and go from worker to worker. We hold tokens for them.
"""

import copy
import math
import operator
from dataclasses import replace
from functools import reduce
from typing import Any

from mrskel.inputs.cutting import Numbered, blocks_in, computed, even_slices
from mrskel.inputs.dask_blocks import LARGE_BYTES, Block
from mrskel.mapreduce import plain_parcels
from mrskel.mapreduce.compiled import ChunkTypes, CompiledMuscles, types_among
from mrskel.mapreduce.laws import Samples
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reports import Report, enter
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.tasks import Remembered, Tasks, halves
from mrskel.mapreduce.terms import Terms
from mrskel.native import Jit
from mrskel.runtime import All, Call, Label, Options, Plan, Run
from mrskel.runtime.sizes import MIN_HEAP

_CHUNKS_FOR_A_TASK = 64  # default chunks have up to 4 MB, so a lost task is soon done again
_TURNS = 4  # tasks for each worker, where chunks may differ much in cost


class Across:
    """One instance serves one MapReduce of one run."""

    def __init__(self, program: Program, run: Run) -> None:
        self.program, self.run, self.samples = program, run, Samples(program.combine)
        heaps = (run.options.heap or math.inf) / (MIN_HEAP * run.stores_at_once)
        self.at_once = max(1, int(min(run.workers, heaps)))

    def plan(self, x: Any) -> Plan[Result]:
        outer = yield Label("map")
        stretches, tasks = yield Call(self.split, x, here=True)
        parcels, terms = yield from self._mapped(stretches, tasks)
        if len(terms.encodings) > 1:  # Dask blocks, which we had not seen, differed in type
            tasks = replace(tasks, terms=replace(tasks.terms, chunk_types=terms.chunk_types))
            parcels, terms = yield from self._mapped(stretches, tasks)
        yield Label("reduce")
        reducing = replace(tasks, terms=terms).reduce
        deliveries = _deliveries(parcels, terms)
        outcomes = yield All([self._timed(Call(reducing, each)) for each in deliveries])
        result: Result = yield Call(self.merge, outcomes, here=True)
        yield Label(outer)
        return result

    def split(self, x: Any) -> tuple[list[list[Numbered]], Tasks]:
        """The chunks of each map task, and what all tasks need to know."""
        program, options = self.program, self.run.options
        chunks = program.lazy_chunks(x, options)
        if isinstance(options.backend, str):  # only a cluster can compute blocks in its workers
            chunks = computed(chunks, program.is_compiled)
        stretches = [chunks[each] for each in even_slices(len(chunks), self._senders(chunks))]
        receivers = min(len(stretches), self.at_once)
        terms = Terms(receivers, self._known_types(chunks))
        sharers = self.run.stores_at_once * self.at_once
        return stretches, Tasks(_for_workers(program), _for_one_task(options), sharers, terms)

    def merge(self, outcomes: list[tuple[tuple[Any, Report], float]]) -> Result:
        answers, reports = ([outcome[i] for outcome, _ in outcomes] for i in (0, 1))
        self._enter(reports, [end for _, end in outcomes])
        self.samples.check()
        result: Result = (halves(self.program) if answers else plain_parcels).result_of(answers)
        return result

    def _mapped(self, stretches: list[list[Numbered]], tasks: Tasks) -> Plan[tuple[Any, Terms]]:
        """The tokens of each map task's parcels, and the terms that the tasks met."""
        calls = (Call(tasks.map, _sent(each), keep=tasks.terms.receivers + 1) for each in stretches)
        sent = yield All(map(self._timed, calls), len(stretches))
        reports = (yield Call(collect, [tokens[-1] for tokens, _ in sent])) if sent else []
        terms = reduce(operator.or_, (each.terms for each in reports), tasks.terms)
        if len(terms.encodings) <= 1:
            self._enter(reports, [end for _, end in sent])
        return [tokens[:-1] for tokens, _ in sent], terms

    def _timed(self, call: Call) -> Plan[tuple[Any, float]]:
        answer = yield call
        return answer, self.run.memory.now()

    def _enter(self, reports: list[Report], ends: list[float]) -> None:
        enter(reports, ends, self.run)
        self.samples.offer([value for each in reports for value in each.samples])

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


def collect(reports: list[Report]) -> list[Report]:
    """Called with tokens, it brings home what they stand for."""
    return reports


def _sent(chunks: list[Numbered]) -> list[Any]:
    """A back end computes the `dask.delayed` items of a list, so those stand apart."""
    bare = [(number, tuple(map(_without_graph, chunk))) for number, chunk in chunks]
    return [bare, *(block.delayed for block in blocks_in(chunks))]


def _without_graph(part: Any) -> Any:
    return replace(part, delayed=None) if isinstance(part, Block) else part


def _deliveries(parcels: list[list[Any]], terms: Terms) -> list[list[Any]]:
    """An opaque key might equal any other, so then one task must see them all."""
    if terms.has_opaque_keys:
        return [[parcel for each in parcels for parcel in each]]
    return [list(each) for each in zip(*parcels, strict=True)]


def _for_workers(program: Program) -> Program:
    sent = copy.copy(program)
    compiled = {name: Remembered(f) for name, f in vars(program).items() if isinstance(f, Jit)}
    vars(sent).update(compiled, split=None)
    return sent


def _for_one_task(options: Options) -> Options:
    return Options(**vars(options) | {"backend": "sequential", "progress": False})

"""What a worker process does for a MapReduce: a map task or a reduce task, each a small run."""

import linecache
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from types import ModuleType
from typing import Any, NamedTuple

from mrskel.inputs.cutting import Numbered, filled
from mrskel.mapreduce import compiled_parcels, plain_parcels
from mrskel.mapreduce.phases import in_one_process
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reports import Report, TaskRun
from mrskel.mapreduce.terms import Terms
from mrskel.runtime import Options
from mrskel.runtime.launch import run_plan
from mrskel.runtime.remote.errands import unsendable
from mrskel.runtime.remote.pickling import Pickled, dump, load


class Letter(NamedTuple):
    """From a map task to a reduce task. The first reduce task takes the report home."""

    parcel: Any
    terms: Terms
    report: Report | None


class Delivery(NamedTuple):
    """From a reduce task to the caller. With no answers, it asks to start again on these terms."""

    terms: Terms
    answers: Any = None
    reports: Sequence[Report] = ()


@dataclass(frozen=True)
class Tasks:
    """It travels with every call. Neither task changes what it is given, so each may run twice."""

    program: Any  # a `Program`, once it has arrived
    options: Options
    heap_sharers: int
    terms: Terms

    def map(self, x: list[Any]) -> list[Letter]:
        """Some chunks and the values of their Dask blocks -> a letter for each reduce task."""
        chunks, blocks = list(map(_with_lists, x[0])), x[1:]
        sender = self._stock(halves(self.program).Sender, self.terms)
        first, *others = _run(sender, filled(chunks, blocks, self.program.is_compiled))
        terms, report = sender.met(), sender.run.report(sender.samples)
        return [Letter(first, terms, report), *(Letter(each, terms, None) for each in others)]

    def reduce(self, letters: list[Letter]) -> Delivery:
        """Letters in input order -> the answers for their keys."""
        terms = reduce(operator.or_, (each.terms for each in letters), self.terms)
        if not terms.can_be_met_under(self.terms):
            return Delivery(terms)
        receiver = self._stock(halves(self.program).Receiver, terms)
        answers = _run(receiver, [each.parcel for each in letters])
        reports = [each.report for each in letters if each.report]
        return Delivery(terms, answers, [*reports, receiver.run.report(receiver.samples)])

    def _stock(self, half: type, terms: Terms) -> Any:
        stock = half(self.program, TaskRun(self.options, self.heap_sharers))
        stock.terms = terms
        return stock


class OwnList(tuple[Any, ...]):
    """A stretch of a list, on its way. The mapper may sort it, which changes no list of the
    caller's on threads either, so the back end must not take that for a lost change."""


def _with_lists(numbered: Numbered) -> Numbered:
    number, chunk = numbered
    return number, tuple(list(each) if type(each) is OwnList else each for each in chunk)


def halves(program: Program) -> ModuleType:
    return compiled_parcels if program.is_compiled else plain_parcels


def _run(stock: Any, x: Any) -> Any:
    return run_plan(in_one_process(stock, x, stock.run), stock.run, traced=False)


class Remembered:
    """A compiled function that each worker unpickles once.

    Compiled code knows a large global array by its address, so each new copy would compile again.
    """

    def __init__(self, muscle: Any) -> None:
        try:
            self.pickled = dump(muscle)
        except Exception as error:
            raise unsendable(f"{muscle.__name__}, with the globals that it uses,", error) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, tuple(self.pickled)


def _arrived(data: bytes, sources: dict[str, Any]) -> Any:
    linecache.cache.update(sources)
    return _unpickled(data)


@lru_cache(maxsize=8)
def _unpickled(data: bytes) -> Any:
    return load(Pickled(data, {}))

"""What a worker process does for a MapReduce: a map task or a reduce task, each a small run."""

import linecache
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any

from mrskel.inputs.cutting import filled
from mrskel.mapreduce import compiled_parcels, plain_parcels
from mrskel.mapreduce.pipeline import in_one_process
from mrskel.mapreduce.program import Program
from mrskel.mapreduce.reports import Report, TaskRun
from mrskel.mapreduce.terms import Terms
from mrskel.runtime import Options
from mrskel.runtime.launch import run_plan
from mrskel.runtime.remote.errands import unsendable
from mrskel.runtime.remote.pickling import Pickled, dump, load


@dataclass(frozen=True)
class Tasks:
    """It travels with every call. Neither task changes what it is given, so each may run twice."""

    program: Any  # a `Program`, once it has arrived
    options: Options
    heap_sharers: int
    terms: Terms

    def map(self, x: list[Any]) -> list[Any]:
        """Some chunks and the values of their Dask blocks -> the parcels, then a report."""
        chunks, *blocks = x
        sender = self._stock(halves(self.program).Sender)
        parcels = _run(sender, filled(chunks, blocks, self.program.is_compiled))
        return [*parcels, sender.run.report(sender.samples, sender.met())]

    def reduce(self, parcels: list[Any]) -> tuple[Any, Report]:
        """Parcels in input order -> the answers for their keys, and a report."""
        receiver = self._stock(halves(self.program).Receiver)
        answers = _run(receiver, parcels)
        return answers, receiver.run.report(receiver.samples, self.terms)

    def _stock(self, half: type) -> Any:
        stock = half(self.program, TaskRun(self.options, self.heap_sharers))
        stock.terms = self.terms
        return stock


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

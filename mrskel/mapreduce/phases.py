"""A MapReduce as other skeletons, around one set of stock muscles."""

from contextlib import closing
from typing import Any

from mrskel.mapreduce.choice import choose_store
from mrskel.mapreduce.compiled import CompiledMuscles
from mrskel.mapreduce.grouping import heap_for
from mrskel.mapreduce.pace import PacedMap
from mrskel.mapreduce.plain import PlainMuscles
from mrskel.mapreduce.program import Program
from mrskel.native import Jit, Layout
from mrskel.native.pairs import CUSTOM
from mrskel.runtime import Plan, Run
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores import Job


def pipeline(stock: CompiledMuscles | PlainMuscles) -> Skeleton:
    return Pipe(
        Phase("map", PacedMap(stock.split, stock.map, stock.collect, stock.stays_solo)),
        stock.storing(),
        Phase("reduce", Map(stock.partition, stock.reduce, stock.merge)),
    )


def in_one_process(stock: CompiledMuscles | PlainMuscles, x: Any, run: Run) -> Plan[Any]:
    with closing(stock):
        return (yield from pipeline(stock).plan(x, run))


def without_input(program: Program, run: Run) -> Skeleton:
    """The pipeline for a diagram. Nothing is compiled."""
    return pipeline((_WithoutInput if program.is_compiled else PlainMuscles)(program, run))


class _WithoutInput(CompiledMuscles):
    def store_skeleton(self) -> Skeleton:
        """A store's skeleton depends on whether values fold, but not on how."""
        folds = self.program.fold_name or isinstance(self.program.combine, Jit)
        layout = Layout(1, 1, CUSTOM if folds else ())
        job = Job(self.run, heap_for(self.run), layout, self.program.key_range)
        return choose_store(job).skeleton()

"""A MapReduce as other skeletons, around one set of stock muscles."""

from contextlib import closing
from typing import Any

from mrskel.mapreduce.compiled import CompiledMuscles
from mrskel.mapreduce.plain import PlainMuscles
from mrskel.runtime import Plan, Run
from mrskel.skeletons import Map, Phase, Pipe


def in_one_process(stock: CompiledMuscles | PlainMuscles, x: Any, run: Run) -> Plan[Any]:
    pipeline = Pipe(
        Phase("map", Map(stock.split, stock.map, stock.collect)),
        stock.storing(),
        Phase("reduce", Map(stock.partition, stock.reduce, stock.merge)),
    )
    with closing(stock):
        return (yield from pipeline.plan(x, run))

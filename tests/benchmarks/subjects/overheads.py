"""What lies around a run: reading results, tracing, compiling, and memory's own speed."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

import mrskel as ms
from mrskel.stores import STORES
from tests.benchmarks.contest import Contender, compare, verdict
from tests.benchmarks.machine import CORES
from tests.benchmarks.subjects.sum_by_key import problem, sum_by_key
from tests.benchmarks.texts import english
from tests.benchmarks.timing import interleaved
from tests.benchmarks.word_counters import polars_split_first, rows_of, word_count


def main():
    text = english().text
    results(text)
    pairs = problem(1000)[:2]
    tenth = text[: len(text) // 10], tuple(each[: len(each) // 10] for each in pairs)
    print("\nBeside a plain run")
    beside(
        "Word count", word_count, text, tenth[0], [np.frombuffer(text.encode("utf-16-le"), "u2")]
    )
    beside("Sum by key", sum_by_key, pairs, tenth[1], pairs)
    first_calls()


def results(text):
    query = polars_split_first(pl.LazyFrame({"text": rows_of(text, 200)}))
    ours, theirs = partial(word_count.run, text), partial(query.collect, engine="streaming")
    expected = dict(theirs().iter_rows())

    def in_columns(table):
        return dict(zip(table.iloc[:, 0], table.iloc[:, 1], strict=True))

    for title, finish, finish_theirs, read in (
        ("dict(result)", dict, lambda table: dict(table.iter_rows()), dict),
        (
            "to_pandas(), sorted",
            ms.Result.to_pandas,
            lambda t: t.sort("word").to_pandas(),
            in_columns,
        ),
    ):
        mine = Contender("mrskel", lambda finish=finish: finish(ours()), read)
        peer = Contender("Polars", lambda finish=finish_theirs: finish(theirs()), read)
        compare(f"Word count, to {title}", expected, [mine], [peer], target=2, rounds=3)


def beside(title, program, x, tenth, arrays):
    """`arrays` hold as many bytes as the input does in memory."""
    shares = [share for each in arrays for share in np.array_split(each, CORES)]
    with ThreadPoolExecutor(CORES) as pool:
        jobs = [partial(program.run, x), partial(program.trace, x), partial(program.run, tenth)]
        jobs.append(lambda: list(pool.map(np.max, shares)))
        interleaved(jobs, 1)
        run, traced, small, reading = (each.median for each in interleaved(jobs, 21))
    tracing, growth = traced / run - 1, run / small
    print(f"  {title}: {run:.4f} s, which is {run / reading:.1f} times reading the input once")
    print(f"    tracing adds {tracing:.1%}, target 3%: {verdict(tracing < 0.03)}")
    print(f"    {growth:.1f} times the time of a tenth, target 12: {verdict(growth <= 12)}")


def first_calls():
    print("\nA new mapper's first call, with the engine cached")
    for number, store in enumerate(["auto", *STORES]):
        for is_timed in (False, True):  # the first brings this store's own kernels
            program = ms.MapReduce(new_mapper(2 * number + is_timed), "sum", keys=range(100))
            start = time.perf_counter()
            program.run(np.arange(100), store=store)
        print(f"  {store:46}{time.perf_counter() - start:8.2f} s")


def new_mapper(value):
    @ms.jit
    def mapper(keys, emit):
        for key in keys:
            emit(key, key + value)

    return mapper

"""Keys, values and reducers that nothing was tuned on, against Polars, which is their oracle."""

from functools import partial

import numpy as np
import polars as pl

import mrskel as ms
from tests.benchmarks.contest import Contender, compare

KEYS = 3000
VALUE = pl.col("value")


@ms.jit
def each_pair(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


@ms.jit
def by_two_keys(keys, others, values, emit):
    for i in range(len(keys)):
        emit((keys[i], others[i]), values[i])


@ms.jit
def spread(key, values):
    return values.max() - values.min()


@ms.jit
def either(a, b):
    return a | b


def main():
    for rows in (64, 500_000, 5_000_000):
        contest("Sum by key", rows, ms.MapReduce(each_pair, "sum"), VALUE.sum())
    rows = 5_000_000
    contest("Mean", rows, ms.MapReduce(each_pair, "mean"), VALUE.mean())
    contest("Maximum", rows, ms.MapReduce(each_pair, "max"), VALUE.max())
    contest("Lists", rows, ms.MapReduce(each_pair), VALUE)
    contest("A reducer", rows, ms.MapReduce(each_pair, spread), VALUE.max() - VALUE.min())
    contest("A combiner", rows, ms.MapReduce(each_pair, combine=either), VALUE.bitwise_or())
    contest("Float keys", rows, ms.MapReduce(each_pair, "sum"), VALUE.sum(), floats=True)
    tuple_keys(rows)
    array_values(rows // 4)


def columns(rows, floats=False):
    keys = ms.generate.keys(rows, KEYS, skew=0.5, scattered=not floats, seed=3)
    return keys / 7 if floats else keys, np.random.default_rng(1).integers(10**6, size=rows)


def contest(title, rows, program, aggregate, floats=False):
    keys, values = columns(rows, floats)
    query = pl.LazyFrame({"key": keys, "value": values}).group_by("key").agg(aggregate)
    race(f"{title}, {rows:,} rows", partial(program.run, (keys, values)), query, rows * 16)


def tuple_keys(rows):
    keys, values = columns(rows)
    x = keys % 60, values % 50, values
    query = pl.LazyFrame(dict(zip(("a", "b", "value"), x, strict=True))).group_by("a", "b").sum()
    ours = partial(ms.MapReduce(by_two_keys, "sum").run, x)
    race(f"Tuple keys, {rows:,} rows", ours, query, rows * 24, key_columns=2)


def array_values(rows):
    keys, values = columns(rows)
    table = values[:, np.newaxis] % np.arange(100, 108)
    query = pl.LazyFrame({"key": keys, **{str(i): table[:, i].copy() for i in range(8)}})
    ours = partial(ms.MapReduce(each_pair, "sum").run, (keys, table))
    race(f"Arrays of 8 as values, {rows:,} rows", ours, query.group_by("key").sum(), table.nbytes)


def race(title, ours, query, size, key_columns=1):
    def read(table):
        rows = ((row[:key_columns], row[key_columns:]) for row in table.iter_rows())
        return {key if key_columns > 1 else key[0]: np.ravel(value) for key, value in rows}

    engines = "streaming", "in-memory"
    peers = [Contender("Polars", partial(query.collect, engine=e), read, e) for e in engines]
    target, rounds = (2, 5) if size >= 10**7 else (1, 9)
    compare(
        title,
        read(peers[0].run()),
        [Contender("mrskel", ours)],
        peers,
        target,
        same=same,
        rounds=rounds,
    )


def same(answer, expected):
    is_close = partial(np.allclose, rtol=1e-12, atol=0)
    return len(answer) == len(expected) and all(is_close(answer[k], v) for k, v in expected.items())

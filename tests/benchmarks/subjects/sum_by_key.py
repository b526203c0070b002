"""A user's sum by key against Polars and DuckDB: all the sums, and one look-up."""

from functools import partial

import numpy as np
import polars as pl

import mrskel as ms
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.databases import duckdb_with

PAIRS = 20_000_000
TARGETS = {10**3: 3, 10**5: 3, 10**7: 2}


@ms.jit
def each_pair(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


sum_by_key = ms.MapReduce(each_pair, reduce="sum")


def main():
    for key_count, target in TARGETS.items():
        contest(key_count, target)


def contest(key_count, target):
    keys, values, expected = problem(key_count)
    wanted = int(keys[0])
    compare(
        f"Sum by key, {PAIRS:,} pairs drawn from {key_count:,} keys ({len(expected[0]):,} occur)",
        expected,
        ours=[by_mrskel(keys, values, wanted)],
        peers=[*by_polars(keys, values, wanted), *by_duckdb(keys, values, wanted)],
        target=target,
        extras=[to_pandas(keys, values, wanted)],
        rounds=5,
    )


def problem(key_count):
    """Keys, values and the answer, which the oracle sums by each key's rank, without hashing."""
    random = np.random.default_rng(0)
    pool = np.sort(random.integers(-(2**63), 2**63, key_count))
    ranks, values = random.integers(0, key_count, PAIRS), random.integers(1, 1000, PAIRS)
    sums = np.zeros(key_count, np.int64)
    np.add.at(sums, ranks, values)
    return pool[ranks], values, (pool[sums > 0], sums[sums > 0], sums[ranks[0]])


def by_mrskel(keys, values, wanted):
    def run():
        sums = sum_by_key.run((keys, values))
        return sums, sums[wanted]

    return Contender("mrskel", run, lambda result: (*result[0].columns(), result[1]))


def to_pandas(keys, values, wanted):
    def read(table):
        return table["key"], table["value"], table["value"][table["key"] == wanted].item()

    return Contender("mrskel to_pandas()", lambda: sum_by_key.run((keys, values)).to_pandas(), read)


def by_polars(keys, values, wanted):
    query = pl.DataFrame({"key": keys, "value": values}).lazy().group_by("key").sum()

    def run(engine):
        sums = query.collect(engine=engine)
        return sums, sums.filter(pl.col("key") == wanted)["value"].item()

    engines = "streaming", "in-memory"
    return [Contender("Polars", partial(run, engine), in_key_order, engine) for engine in engines]


def by_duckdb(keys, values, wanted):
    database = duckdb_with("pairs", {"key": keys, "value": values})
    query = "SELECT key, sum(value)::BIGINT AS value FROM pairs GROUP BY key"

    def into_table():
        database.execute(f"CREATE OR REPLACE TABLE sums AS {query}")
        found = database.execute("SELECT value FROM sums WHERE key = ?", [wanted]).fetchall()
        return database.table("sums"), found[0][0]

    def into_arrow():
        sums = database.sql(query).to_arrow_table()
        return sums, pl.DataFrame(sums).filter(pl.col("key") == wanted)["value"].item()

    settings = {"into a table": into_table, "into Arrow": into_arrow}
    return [Contender("DuckDB", run, in_key_order, name) for name, run in settings.items()]


def in_key_order(result):
    sums, found = result
    table = pl.DataFrame(sums).sort("key")
    return table["key"].to_numpy(), table["value"].to_numpy(), found

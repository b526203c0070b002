"""Word count by mrskel, Polars and DuckDB: all counts, the top ten and one look-up.

The peers are spared NFC and curly apostrophes, which change nothing in these texts.
"""

from functools import partial

import polars as pl

import mrskel as ms
from tests.benchmarks.contest import Contender
from tests.benchmarks.databases import duckdb_with
from tests.benchmarks.texts import TOP, WORD

POLARS_LINES_PER_ROW = 200  # up to twice as fast as a row for each line, which suits DuckDB


@ms.jit
def count(text, emit):
    for word in ms.words(text):
        emit(word, 1)


word_count = ms.MapReduce(count, reduce="sum")


def by_mrskel(corpus, name="mrskel", **options):
    def run():
        counts = word_count.run(corpus.text, **options)
        return counts, counts.top(TOP), counts[corpus.wanted]

    setting = " ".join(f"{key}={value}" for key, value in options.items() if key != "store")
    return Contender(name, run, reading(lambda counts: counts.items()), setting)


def reading(pairs_of):
    """Turn a contender's own table of counts into the oracle's dict."""
    return lambda result: (dict(pairs_of(result[0])), *result[1:])


def rows_of(text, lines_per_row):
    lines = text.split("\n")
    return [" ".join(lines[i : i + lines_per_row]) for i in range(0, len(lines), lines_per_row)]


def polars_regex(rows):
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD).explode()
    return rows.select(word=words).drop_nulls().group_by("word").agg(n=pl.len())


def polars_split_first(rows):
    """Count what stands between spaces, so that the regex sees each distinct piece only once."""
    pieces = rows.select(pl.col("text").str.split(" ").explode()).group_by("text").agg(n=pl.len())
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD)
    pairs = pieces.select("n", word=words).explode("word").drop_nulls()
    return pairs.group_by("word").agg(pl.col("n").sum())


def by_polars(corpus):
    rows = pl.DataFrame({"text": rows_of(corpus.text, POLARS_LINES_PER_ROW)})

    def run(query):
        counts = query(rows.lazy()).collect(engine="streaming")
        best = counts.top_k(TOP, by=["n", "word"], reverse=[False, True])
        top = best.sort(["n", "word"], descending=[True, False]).rows()
        return counts, top, counts.filter(pl.col("word") == corpus.wanted)["n"].item()

    queries = {"regex": polars_regex, "split first": polars_split_first}
    read = reading(pl.DataFrame.iter_rows)
    return [Contender("Polars", partial(run, query), read, name) for name, query in queries.items()]


DUCKDB_QUERIES = {
    "regex": """
        SELECT word, count(*) AS n
        FROM (SELECT unnest(regexp_extract_all(lower(text), $word)) AS word FROM corpus)
        GROUP BY word""",
    "split first": """
        WITH pieces AS (
            SELECT piece, count(*) AS n
            FROM (SELECT unnest(string_split(text, ' ')) AS piece FROM corpus) GROUP BY piece)
        SELECT word, sum(n)::BIGINT AS n
        FROM (SELECT unnest(regexp_extract_all(lower(piece), $word)) AS word, n FROM pieces)
        GROUP BY word""",
}


def by_duckdb(corpus):
    database = duckdb_with("corpus", {"text": corpus.text.split("\n")})

    def run(query):
        database.execute(f"CREATE OR REPLACE TABLE counts AS {query}", {"word": WORD})
        top = database.execute(f"FROM counts ORDER BY n DESC, word LIMIT {TOP}").fetchall()
        found = database.execute("SELECT n FROM counts WHERE word = ?", [corpus.wanted])
        return "counts", top, found.fetchall()[0][0]

    read = reading(lambda table: database.table(table).fetchall())
    queries = DUCKDB_QUERIES.items()
    return [Contender("DuckDB", partial(run, query), read, name) for name, query in queries]

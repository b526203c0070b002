"""The inverted index against Polars and DuckDB: every word's list, and one look-up."""

from collections import defaultdict
from functools import partial

import polars as pl
import regex

import mrskel as ms
from tests.benchmarks import texts
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.databases import duckdb_with
from tests.benchmarks.texts import WORD

DOCUMENTS = 6000


def main():
    corpus = texts.english()
    lines = corpus.text.split("\n")
    ends = [len(lines) * i // DOCUMENTS for i in range(DOCUMENTS + 1)]
    documents = [lines[ends[i] : ends[i + 1]] for i in range(DOCUMENTS)]
    index = expected_index(documents)
    compare(
        f"Inverted index, {corpus.name}, {DOCUMENTS:,} documents",
        (index, index[corpus.wanted]),
        ours=[by_mrskel(documents, corpus.wanted)],
        peers=[*by_polars(documents, corpus.wanted), *by_duckdb(documents, corpus.wanted)],
        target=5,
        rounds=5,
    )


def expected_index(documents):
    index = defaultdict(list)
    for number, lines in enumerate(documents):
        for word in set(regex.findall(WORD, " ".join(lines).lower())):
            index[word].append(number)
    return dict(index)


def by_mrskel(documents, wanted):
    text = ms.Text(map("\n".join, documents))

    def run():
        index = ms.apps.inverted_index().run(text)
        return index, index[wanted]

    return Contender("mrskel", run, lambda result: (dict(result[0].items()), result[1]))


def as_columns(documents):
    """Lines are joined by spaces, so that a peer may split at those alone."""
    return {"document": list(range(len(documents))), "text": list(map(" ".join, documents))}


def polars_regex(rows):
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD).list.unique()
    pairs = rows.select("document", word=words).explode("word").drop_nulls()
    return pairs.group_by("word").agg("document")  # each group keeps the rows' order


def polars_split_first(rows):
    """Index what stands between spaces, so that the regex sees each distinct piece only once."""
    pieces = rows.with_columns(pl.col("text").str.split(" ").list.unique()).explode("text")
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD)
    lists = pieces.group_by("text").agg("document").select("document", word=words)
    pairs = lists.explode("word").drop_nulls().explode("document")
    return pairs.group_by("word").agg(pl.col("document").unique().sort())


def by_polars(documents, wanted):
    rows = pl.DataFrame(as_columns(documents), {"document": pl.UInt32, "text": pl.String})

    def run(query):
        index = query(rows.lazy()).collect(engine="streaming")
        return index, index.filter(pl.col("word") == wanted)["document"].item().to_list()

    def read(result):
        return dict(result[0].iter_rows()), result[1]

    queries = {"regex": polars_regex, "split first": polars_split_first}
    return [Contender("Polars", partial(run, query), read, name) for name, query in queries.items()]


def by_duckdb(documents, wanted):
    database = duckdb_with("corpus", as_columns(documents))
    query = """
        CREATE OR REPLACE TABLE postings AS
        SELECT word, list_sort(list(document)) AS documents
        FROM (SELECT document, unnest(list_distinct(regexp_extract_all(lower(text), $word))) AS word
              FROM corpus)
        GROUP BY word"""

    def run():
        database.execute(query, {"word": WORD})
        found = database.execute("SELECT documents FROM postings WHERE word = ?", [wanted])
        return found.fetchall()[0][0]

    def read(found):
        return dict(database.table("postings").fetchall()), found

    return [Contender("DuckDB", run, read)]

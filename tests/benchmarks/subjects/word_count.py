"""The four-line word count against Polars and DuckDB."""

from tests.benchmarks import texts
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.word_counters import by_duckdb, by_mrskel, by_polars, word_count


def main():
    for load, target in ((texts.english, 8), (texts.russian, 3)):
        corpus = load()
        compare(
            f"Word count, {corpus.name}",
            texts.expected_counts(corpus),
            ours=[by_mrskel(corpus)],
            peers=[*by_polars(corpus), *by_duckdb(corpus)],
            target=target,
            extras=[to_pandas(corpus)],
        )


def to_pandas(corpus):
    def read(table):
        counts = dict(table.itertuples(index=False))
        top = table.sort_values("value", ascending=False, kind="stable").head(texts.TOP)
        return counts, list(top.itertuples(index=False, name=None)), counts[corpus.wanted]

    return Contender("mrskel to_pandas()", lambda: word_count.run(corpus.text).to_pandas(), read)

"""Text jobs that nothing was tuned on, against Polars, which is also their oracle."""

import re
import tempfile
import unicodedata
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import mrskel as ms
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.texts import WORD, installed
from tests.benchmarks.word_counters import count, polars_regex, polars_split_first, rows_of

ROUNDS = 3


@ms.jit
def bigrams(text, emit):
    for line in ms.lines(text):
        is_first = True
        for word in ms.words(line):
            if is_first:
                previous, is_first = word, False
            else:
                emit((previous, word), 1)
                previous = word


@ms.jit
def prefixed(text, emit):
    for word in ms.words(text):
        if word.startswith("un"):
            emit(word, 1)


def main():
    novels = "\n".join(ms.datasets.novels().documents).replace("’", "'")
    for title, text in (("1 kB", novels[:1000]), ("4 MB", novels), ("40 MB", novels * 10)):
        counting(f"Word count, novels, {title}", text, target=1 if len(text) < 10**7 else 2)
    counting("Word count, 40 MB on one line", (novels * 10).replace("\n", " "))
    counting("Word count, words of 20 to 40 letters, 20 MB", long_words())
    counting("Word count, German", fortunes("de", "fortunes-de") * 4)
    counting("Word count, Chinese", fortunes("chinese", "fortunes-zh") * 6)
    contest("Bigrams, 12 MB", bigrams, novels * 3, {"regex": polars_bigrams}, lines_per_row=1)
    contest("Words by prefix, 40 MB", prefixed, novels * 10, by_prefix())
    from_files(novels * 3, 10_000)
    from_files(novels * 10, 1)
    in_plain_python(novels)


def counting(title, text, target=2):
    queries = {"regex": polars_regex, "split first": polars_split_first}
    contest(title, count, text, queries, target=target)


def contest(title, mapper, text, queries, lines_per_row=200, target=2):
    rows = rows_of(text, lines_per_row) if "\n" in text else re.findall(r".{1,9000}(?: |$)", text)
    table, program = pl.DataFrame({"text": rows}), ms.MapReduce(mapper, "sum")
    engines = ["streaming"] if len(text) > 10**5 else ["streaming", "in-memory"]
    peers = [
        Contender("Polars", partial(query(table.lazy()).collect, engine=engine), as_dict, name)
        for name, query in queries.items()
        for engine in engines
    ]
    ours = Contender("mrskel", partial(program.run, text), dict)
    compare(title, as_dict(peers[0].run()), [ours], peers, target, rounds=ROUNDS)


def as_dict(table):
    return {key[0] if len(key) == 1 else tuple(key): n for *key, n in table.iter_rows()}


def polars_bigrams(rows):
    words = rows.with_row_index().select(
        "index", b=pl.col("text").str.to_lowercase().str.extract_all(WORD)
    )
    pairs = words.explode("b").with_columns(a=pl.col("b").shift(), same=pl.col("index").diff() == 0)
    return pairs.filter("same").group_by("a", "b").agg(n=pl.len())


def by_prefix():
    def filtered(query, rows):
        return query(rows).filter(pl.col("word").str.starts_with("un"))

    queries = {"regex": polars_regex, "split first": polars_split_first}
    return {name: partial(filtered, query) for name, query in queries.items()}


def long_words():
    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (50_000, 40), np.uint8)
    words = [each[: 20 + i % 21].tobytes().decode() for i, each in enumerate(letters)]
    drawn = [words[i] for i in ms.generate.keys(650_000, len(words), 1)]
    return "\n".join(" ".join(drawn[i : i + 8]) for i in range(0, len(drawn), 8))


def fortunes(name, package):
    path = installed(f"/usr/share/games/fortunes/{name}", package)
    files = [path] if path.is_file() else sorted(path.iterdir())
    texts = (each for each in files if each.is_file() and each.suffix not in (".dat", ".u8"))
    text = b"".join(map(Path.read_bytes, texts)).decode()
    return unicodedata.normalize("NFC", text).replace("’", "'")  # which Polars is spared


def from_files(text, count_of_files):
    lines, program = text.split("\n"), ms.MapReduce(count, "sum")
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(np.array_split(np.array(lines, object), count_of_files)):
            Path(folder, f"{number}.txt").write_text("\n".join(part), "utf-8")

        def by_polars():
            texts = [file.read_text("utf-8") for file in Path(folder).iterdir()]
            rows = [row for each in texts for row in re.findall(r"(?s).{1,9000}(?:\n|$)", each)]
            table = pl.LazyFrame({"text": rows}).select(pl.col("text").str.replace_all("\n", " "))
            return polars_split_first(table).collect(engine="streaming")

        def by_polars_lines():
            table = pl.scan_lines(f"{folder}/*", name="text")
            return polars_split_first(table).collect(engine="streaming")

        readers = {"read by Python": by_polars, "scan_lines": by_polars_lines}
        compare(
            f"From {count_of_files:,} files to counts, {len(text) / 1e6:.0f} MB",
            as_dict(by_polars()),
            [Contender("mrskel", lambda: program.run(ms.read_text(folder)), dict)],
            [Contender("Polars", run, as_dict, name) for name, run in readers.items()],
            target=2,
            rounds=ROUNDS,
        )


def in_plain_python(text):
    word = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
    peer = Contender("Counter over re.findall", lambda: Counter(word.findall(text.lower())), dict)
    ours = Contender("mrskel", partial(ms.MapReduce(count.plain, "sum").run, text), dict)
    compare("Word count in plain Python, 4 MB", peer.run(), [ours], [peer], 1 / 1.5, rounds=ROUNDS)

"""The wait for a picture, a table or the command's answer, beside the plain way to get each."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import mrskel as ms
from mrskel.plots import to_svg
from mrskel.widgets import Timeline
from tests.benchmarks import texts
from tests.benchmarks.contest import Contender, compare

ROUNDS = 3
TASKS, KEYS, SHOWN = 100_000, 1_000_000, 8

# It splits at spaces first, which is three times as fast as the regex on every line.
POLARS_SCRIPT = f"""
import sys
import polars as pl

lines = pl.scan_csv(sys.argv[1], has_header=False, separator="\\x1f", quote_char=None)
pieces = lines.select(piece=pl.first().str.split(" ").explode()).group_by("piece").len()
text = pl.col("piece").str.to_lowercase().str.replace_all("’", "'", literal=True)
words = pieces.select("len", word=text.str.extract_all({texts.WORD!r})).explode("word").drop_nulls()
counts = words.group_by("word").sum().sort(["len", "word"], descending=[True, False])
print(counts.head({texts.TOP}).collect(engine="streaming").write_csv())
"""


def main():
    sweep_plot()
    timeline()
    result_table()
    command()


def sweep_plot():
    stores = ["hash", "cached", "phoenix"]
    sweep = ms.sweep(ms.apps.word_count(), ms.datasets.novel("emma"), store=stores, workers=[1, 2])

    def by_pandas():
        figure, table = Figure(figsize=(10, 4)), sweep.table
        columns = "speedup", "seconds", "peak_bytes"
        for axes, column in zip(figure.subplots(1, 3), columns, strict=True):
            table.pivot(index="workers", columns="store", values=column).plot(ax=axes, marker="o")
        return svg_of(figure)

    def named(svg):
        return [store for store in stores if store in svg]

    ours = Contender("mrskel", lambda: to_svg(sweep.plot(predict=False), "Speedup"), named)
    peer = Contender("pandas", by_pandas, named)
    compare("A sweep's three panels, as SVG", stores, [ours], [peer], 1, rounds=ROUNDS)


def timeline():
    trace = ms.Map(range, abs, sum).trace(TASKS, workers=2)

    def by_matplotlib():
        """Rasterised, or the bars would be 100,000 paths."""
        figure = Figure(figsize=(10, 3))
        axes = figure.subplots()
        for worker in range(trace.workers):
            bars = [(task.start, task.seconds) for task in trace.tasks if task.worker == worker]
            axes.broken_barh(bars, (worker - 0.4, 0.8), rasterized=True)
        return svg_of(figure)

    def has_bars(svg):
        return "<image" in svg

    # A copy, since a trace remembers its critical path and its summary.
    ours = Contender("mrskel", lambda: Timeline(replace(trace)).picture.value, has_bars)
    peer = Contender("matplotlib", by_matplotlib, has_bars)
    compare(f"A Timeline of {TASKS:,} tasks", True, [ours], [peer], 1, rounds=1)


@ms.jit
def count(keys, emit):
    for key in keys:
        emit(key, 1)


def result_table():
    keys = ms.generate.keys(KEYS, KEYS, scattered=True)
    result = ms.MapReduce(count, "sum").run(keys)
    frame = pd.DataFrame({"key": keys, "value": 1})

    def ours():
        vars(result).pop("_first", None)  # A result remembers its first rows.
        return result._repr_html_()

    def shown(page):
        return [int(key) for key in re.findall(r"<td>(-?\d{4,})</td>", page)]

    peer = Contender("pandas", lambda: frame.nsmallest(SHOWN, "key")._repr_html_(), shown)
    title, first = f"The first of {KEYS:,} keys, as HTML", np.sort(keys)[:SHOWN].tolist()
    compare(title, first, [Contender("mrskel", ours, shown)], [peer], 1, rounds=ROUNDS)


def command():
    novels = "".join(ms.datasets.novels().documents)
    _, top, _ = texts.expected_counts(texts.Corpus("Novels", novels, "the"))
    flags = "--top", str(texts.TOP), "--format", "csv"
    for copies in 1, 25:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "novels.txt")).write_text(novels * copies, "utf-8")
            ours = partial(printed, "-m", "mrskel", "run", "word_count", file, *flags)
            compare(
                f"From a file of {file.stat().st_size / 1e6:.0f} MB to its commonest words, "
                "in a fresh process",
                [[word, str(copies * n)] for word, n in top],
                [Contender("mrskel run word_count", ours)],
                [Contender("Polars script", partial(printed, "-c", POLARS_SCRIPT, file))],
                target=1,
                rounds=1,  # or the whole would take over 20 s
            )


def printed(*arguments):
    """The rows of CSV that a new Python process prints, without their heading."""
    as_installed = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # or each would parse our source
    text = subprocess.check_output([sys.executable, *arguments], env=as_installed, text=True)
    return list(csv.reader(text.strip().splitlines()))[1:]


def svg_of(figure):
    figure.savefig(text := io.StringIO(), format="svg")
    return text.getvalue()

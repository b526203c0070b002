import csv
import io
import json
import os
import shlex
import stat
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import mrskel as ms
from mrskel import command
from mrskel.command.applications import APPLICATIONS
from mrskel.command.arguments import build_parser, parse, run_options

FILES = {
    "a.txt": "To be, or not\r\nto be",
    "b.txt": "Be café",
    "empty.txt": "",
    "points.csv": "name,x,y\np,0,1\nq,1,3\nr,10,21\ns,11,23\n",
    "gap.csv": "x,y\n1,2\n3,\n5,7\n",
    "typo.csv": "x,y\n1,2\n3,4o\n",
    "doubt.csv": "x;y\n1,234;2\n",
    "m.txt": "1 2\n3 4\n",
}


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_bytes(text.encode())
    Path("old.txt").write_text("café au lait", "cp1252")

    def run(line, *more):
        return Outcome(command.run([*shlex.split(line), *more]), *capsys.readouterr())

    return run


def test_words_are_listed_for_reading(run):
    assert run("word-count a.txt --top 2 b.txt") == (
        0,
        "8 words, 5 distinct. Showing 2; --top changes that.\n\n"
        "word  count\nbe        3\nto        2\n",
        "",
    )
    assert run("word_count empty.txt") == (0, "0 words, 0 distinct.\n", "")


def test_exports_hold_every_word(run):
    path = ms.datasets.path("books/persuasion.txt")
    expected = Counter(ms.words(path.read_text("utf-8")))
    assert dict(run("word_count --format json", str(path)).json["rows"]) == expected
    assert run("word_count -o out.CSV --store phoenix --buckets 64", str(path)) == (0, "", "")
    with Path("out.CSV").open(encoding="utf-8-sig", newline="") as file:
        head, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert (head, dict(rows)) == (["word", "count"], expected)


def test_an_index_names_files_and_an_empty_one_keeps_its_place(run):
    rows = run("inverted_index a.txt empty.txt b.txt --format json").json["rows"]
    assert rows[:3] == [["be", "a.txt"], ["be", "b.txt"], ["café", "b.txt"]]


def test_standard_input_is_a_file(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"be BE")))
    found = run("string_match - a.txt --words Be,x --words to --format json")
    assert found.json["rows"] == [["Be", 4], ["x", 0], ["to", 2]]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xff a")))
    assert run("word_count -").err.startswith("mrskel run: standard input is not utf-8")


def test_histograms_of_several_images_add_up(run):
    pixels = ms.generate.image(5, 7)
    Image.fromarray(pixels).save("a.png")
    counts = np.array(run("histogram a.png a.png --format json").json["rows"])
    for channel in range(3):
        expected = 2 * np.bincount(pixels[..., channel].ravel(), minlength=256)
        assert counts[:, channel + 1].tolist() == expected.tolist()
    Image.fromarray(pixels[..., 0]).save("grey.png")
    assert "240-255" in run("histogram grey.png").out
    assert "differ in channels" in run("histogram a.png grey.png").err


def test_applications_on_tables(run):
    clusters = run("kmeans points.csv -k 2 --format json").json
    assert clusters["columns"] == ["cluster", "points", "x", "y"]
    assert sorted(row[1:] for row in clusters["rows"]) == [[2, 0.5, 2], [2, 10.5, 22]]
    a, b, c, d = run("kmeans points.csv -k 2 --labels --format json").json["rows"]
    assert a[0] == b[0] != c[0] == d[0]
    assert d[1:] == [11, 23]
    fit = dict(run("linear_regression points.csv --columns y,1 --format json").json["rows"])
    assert fit == pytest.approx({"y": 0.5, "(intercept)": -0.5})
    first = run("pca points.csv points.csv --format json").json["rows"][0]
    assert first[2:] == pytest.approx([1, 0.2**0.5, 0.8**0.5])


def test_whole_numbers_are_multiplied_exactly_and_json_has_no_infinity(run):
    Path("big.csv").write_text(f"{2**31 + 1}")
    assert run("matmul big.csv big.csv --format json").json["rows"] == [[(2**31 + 1) ** 2]]
    assert run("matmul m.txt m.txt --format csv").out.splitlines()[1:] == ["7,10", "15,22"]
    Path("huge.csv").write_text("1e200")
    assert run("matmul huge.csv huge.csv --format json").json["rows"] == [[None]]


def test_a_warning_is_one_line_beside_the_answer(run):
    found = run("pca gap.csv --format json")
    assert found.json["points"] == 2
    assert (
        found.err == "mrskel run: warning: gap.csv: Left out 1 row with missing values (line 3).\n"
    )


@pytest.mark.skipif(os.name != "posix", reason="Windows forbids these names")
def test_names_stay_text(run):
    names = ["=1+1", "<script>", "\x1b[2J\n", "-a"]
    for name in names:
        Path(name).write_text("word")
    assert run("inverted_index --format json --", *names).json["files"] == names
    rows = list(csv.reader(io.StringIO(run("inverted_index --format csv --", *names).out)))
    assert [file for _, file in rows[1:]] == ["'=1+1", "<script>", r"\x1b[2J\n", "'-a"]
    assert "\x1b" not in run("inverted_index --", *names).out + run("pca", names[2]).err
    Path("t.csv").write_text("=x,@y\n-1,2\n")
    assert run("kmeans t.csv -k 1 --format csv").out.splitlines() == [
        '''"cluster","points","'=x","'@y"''',
        "0,1,-1.0,2.0",
    ]


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("", 2, "APP, FILE"),
        ("wordcount a.txt", 2, "Did you mean 'word_count'?"),
        ("word_count a.txt -k 3", 2, "word_count takes no -k"),
        ("word_count a.txt --top 0", 2, "--top"),
        ("word_count a.txt --workers 0", 2, "--workers must be"),
        ("word_count a.txt --heap 5", 2, "--heap 5 is too small"),
        ("word_count a.txt -o nowhere/out.csv", 2, "a folder that exists"),
        ("word_count a.txt --bypass --no-key-pool", 1, "--bypass needs the key pool"),
        ("word_count absent.txt", 1, "absent.txt: No such file"),
        ("word_count old.txt", 1, "--encoding 'cp1252'"),
        ("string_match a.txt", 1, "--words"),
        ("histogram a.txt", 1, "a.txt is not a readable image"),
        ("kmeans points.csv", 1, "Lower -k"),
        ("kmeans points.csv -k 0", 1, "-k must be"),
        ("pca typo.csv", 1, "with --columns."),
        ("pca doubt.csv", 1, "--decimal ','"),
        ("pca points.csv m.txt", 1, "m.txt has the columns"),
        ("linear_regression points.csv --columns x", 1, "columns of x"),
        ("matmul m.txt", 1, "two files"),
        ("matmul gap.csv m.txt", 1, "line 3 of gap.csv lacks a value"),
    ],
)
def test_bad_input_gives_one_line(run, line, code, cause):
    outcome = run(line)
    [message] = outcome.err.splitlines()
    assert (outcome.code, outcome.out) == (code, "")
    assert cause in message


def test_no_input_is_overwritten_and_a_failure_leaves_the_old_output(run):
    Path("link.txt").hardlink_to("a.txt")
    for line in ("word_count a.txt -o link.txt", "word_count . -o a.txt"):
        assert "one of the input files" in run(line).err
    assert run("word_count old.txt -o a.txt").code == 1
    assert Path("a.txt").read_bytes() == FILES["a.txt"].encode()


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(run):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert run("word_count a.txt -o pipe").code == 0
        assert pipe.read().startswith(b"6 words")
    assert stat.S_ISFIFO(Path("pipe").stat().st_mode)


def test_the_help_names_every_application_and_its_examples_parse():
    text = build_parser().format_help()
    assert all(name in text for name in APPLICATIONS)
    for example in text.split("examples:\n")[1].splitlines():
        assert parse(shlex.split(example.split("mrskel run")[1])).app in example


def test_run_options_are_passed_on():
    flags = parse(shlex.split("pca a --workers 3 --no-key-pool --heap inf --buckets keys --seed 0"))
    expected = {"workers": 3, "key_pool": False, "heap": np.inf, "buckets": "keys", "seed": 0}
    assert run_options(flags) == expected

"""`mrskel figures`, with made-up measurements but for one test."""

import base64
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mrskel.cli import main
from mrskel.thesis import EXPERIMENTS, LiveReproduction
from tests.thesis.made_up import made_up, timed


@pytest.fixture
def outcomes(monkeypatch):
    """By id, what a run gives or raises in place of agreeing data."""
    outcomes = {}

    def run(live, show):
        outcome = outcomes.get(live.experiment.id) or made_up(live.experiment.id)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    monkeypatch.setattr(LiveReproduction, "run", run)
    return outcomes


def figures(folder, *arguments):
    return main(["figures", str(folder), *arguments])


def verdicts(folder):
    page = (folder / "index.html").read_text("utf-8")
    return re.findall(r'<section id="(.*?)" data-verdict="(.*?)"', page)


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_real_run_writes_its_data_its_machine_and_its_progress(tmp_path, capsys):
    assert figures(tmp_path / "new" / "folder", "--quick", "6.11") == 0
    table = pd.read_csv(tmp_path / "new/folder/6.11.csv")
    np.testing.assert_allclose(table.seconds, table.filter(like="round_").median(axis=1))
    np.testing.assert_allclose(
        table.speedup * table.seconds, table.seconds[table.is_baseline].item()
    )
    assert f"numpy {np.__version__}" in (tmp_path / "new/folder/index.html").read_text("utf-8")
    assert re.search(r"\[1/1\] 6\.11 .* \.{6} ", capsys.readouterr().out)


def test_all_nine_go_into_one_page_that_needs_no_other_file(tmp_path, outcomes):
    assert figures(tmp_path) == 0
    files = {f"{id}.{kind}" for id in EXPERIMENTS for kind in ("png", "csv")}
    assert names(tmp_path) == {"index.html", *files}
    assert verdicts(tmp_path) == [(id, "holds") for id in EXPERIMENTS]
    page = (tmp_path / "index.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="([^#].*?)"', page)
    images = [base64.b64decode(each.removeprefix("data:image/png;base64,")) for each in sources]
    assert images == [(tmp_path / f"{id}.png").read_bytes() for id in EXPERIMENTS]
    assert "a &lt;made-up&gt; machine" in page
    with Image.open(tmp_path / "5.5.png") as image:
        assert image.width > 1000


def test_a_later_run_replaces_only_its_own_figures(tmp_path, outcomes):
    (tmp_path / "notes.txt").write_text("mine")
    figures(tmp_path, "6.11", "6.7")
    kept = (tmp_path / "6.7.png").stat().st_mtime_ns
    outcomes["6.11"] = made_up("6.11", {(0, "key pool and bypass"): timed(9, 9)})
    figures(tmp_path, "6.11", "--quick", "6.11")
    assert verdicts(tmp_path) == [("6.7", "holds"), ("6.11", "does not hold here")]
    assert (tmp_path / "6.7.png").stat().st_mtime_ns == kept
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_an_interrupted_run_keeps_what_it_finished(tmp_path, outcomes):
    outcomes["6.8"] = KeyboardInterrupt()
    assert figures(tmp_path, "6.7", "6.8", "6.9") == 130
    assert names(tmp_path) == {"index.html", "6.7.png", "6.7.csv"}
    assert verdicts(tmp_path) == [("6.7", "holds")]


def test_a_wrong_id_gives_one_line_before_anything_is_done(tmp_path, capsys):
    assert figures(tmp_path / "new", "6.11", "6.1") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "'6.1'" in line
    assert "6.1.1" in line
    assert not names(tmp_path)


@pytest.mark.parametrize(
    ("place", "reason"), [("", "did not write"), ("index.html", "not a folder")]
)
def test_someone_elses_file_is_not_overwritten(tmp_path, capsys, place, reason):
    (tmp_path / "index.html").write_text("my home page")
    assert figures(tmp_path / place) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line
    assert (tmp_path / "index.html").read_text() == "my home page"


def test_a_figure_draws_every_curve_against_one_baseline():
    (axes,) = made_up("5-manual", noise=0).plot().axes
    drawn = {each.get_label(): each.lines[0].get_ydata().tolist() for each in axes.containers}
    assert drawn == {"skeleton": [1, 2], "poor": [4 / 9, 4 / 5], "good": [4 / 3, 4 / 1.5]}

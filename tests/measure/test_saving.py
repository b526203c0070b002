import getpass
import json
import math
import os
import pickle
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import Point, Sweep, SweepPlan, describe_machine
from mrskel.plots import to_svg
from mrskel.stores import STORES

VERSION_1 = Path(__file__).with_name("sweep_version_1.json")


@pytest.fixture(scope="module")
def measured():
    text = ms.generate.text(60_000, distinct=500)
    options = {"store": "phoenix", "workers": [1, 2], "heap": ["2MB", math.inf]}
    return ms.sweep(ms.apps.word_count(), text, repeats=1, **options)


def drawn(figure):
    lines = [line.get_xydata().tolist() for axes in figure.axes for line in axes.lines]
    return lines, [text.get_text() for text in figure.texts]


def edited(tmp_path, edit):
    document = json.loads(VERSION_1.read_text())
    edit(document)
    (tmp_path / "edited.json").write_text(json.dumps(document))
    return tmp_path / "edited.json"


def test_a_loaded_sweep_has_the_same_table_and_plots(measured, tmp_path):
    measured.save(tmp_path / "a.json")
    json.loads((tmp_path / "a.json").read_text(), parse_constant=pytest.fail)
    loaded = ms.load_sweep(str(tmp_path / "a.json"))
    assert loaded == measured
    assert loaded.table.equals(measured.table)
    assert (loaded.machine, loaded.features.distinct_keys > 100) == (describe_machine(), True)
    assert loaded.rows[0].counters["pairs"] == 60_000
    for plot in Sweep.plot, Sweep.plot_laws, lambda each: each.rows[0].plot_memory():
        assert drawn(plot(loaded)) == drawn(plot(measured))


def test_version_1_stays_readable():
    old = ms.load_sweep(VERSION_1)
    raw = json.loads(VERSION_1.read_text())
    assert old.table[["heap", "workers"]].values.tolist() == [
        [heap, workers] for workers in (1, 2) for heap in (2e6, math.inf)
    ]
    assert [list(point.times) for point in old.points] == [p["times"] for p in raw["points"]]
    assert old.rows[0].memory.count("minor") > 0
    assert "<svg" in to_svg(old.plot_phases(), "phases")


def test_this_mrskel_writes_every_field_of_version_1(tmp_path):
    ms.load_sweep(VERSION_1).save(tmp_path / "again.json")
    old, new = (json.loads(path.read_text()) for path in (VERSION_1, tmp_path / "again.json"))
    assert_within(old, new)


def assert_within(old, new):
    if isinstance(old, dict | list):
        for place in old if isinstance(old, dict) else range(len(old)):
            assert_within(old[place], new[place])
    else:
        assert old == new


def test_unknown_fields_are_ignored(tmp_path):
    def extend(document):
        for part in document, document["machine"], document["features"], document["points"][0]:
            part["colour"] = {"of": ["magic"]}

    assert ms.load_sweep(edited(tmp_path, extend)) == ms.load_sweep(VERSION_1)


def test_live_objects_are_saved_as_their_text(tmp_path):
    options = {"store": STORES["hash"], "chunks": np.int64(3), "workers": 1}
    Sweep(SweepPlan.of([options]), (Point(options, (1.0,), 0),), 2).save(tmp_path / "a")
    (row,) = ms.load_sweep(tmp_path / "a").rows
    assert row.options == {"store": "HashStore", "chunks": 3, "workers": 1}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(version=2), "version 2.*Upgrade"),
        (lambda d: d.update(version="1"), "damaged: version"),
        (lambda d: d.pop("format"), "not a saved sweep"),
        (lambda d: d.pop("plan"), "plan is missing"),
        (lambda d: d["plan"].update(rows=[]), "needs a row"),
        (lambda d: d["plan"]["rows"][0].pop("workers"), "workers must be"),
        (lambda d: d["plan"]["rows"][0].update(heap="big"), "heap must be"),
        (lambda d: d["machine"].update(caches=[1]), "caches must have 3"),
        (lambda d: d["points"][1].update(times=["1"]), r"points\[1\].times\[0\] must be a number"),
        (lambda d: d["points"][1].update(times=[]), "above zero"),
        (lambda d: d["points"][1].update(times=[math.nan]), "NaN is not JSON"),
        (lambda d: d["points"].pop(0), "no point on one worker"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, edit, message):
    with pytest.raises(ValueError, match=message):
        ms.load_sweep(edited(tmp_path, edit))


def test_cut_and_foreign_files_are_refused(tmp_path):
    foreign = b"", b"[1]", b"a,b\n1,2", b"{\xff", pickle.dumps({}), b'{"a":' * 100_000
    cases = dict.fromkeys(foreign, "not a saved sweep") | {VERSION_1.read_bytes()[:900]: "damaged"}
    for content, message in cases.items():
        (tmp_path / "a").write_bytes(content)
        with pytest.raises(ValueError, match=message):
            ms.load_sweep(tmp_path / "a")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    sweep = ms.load_sweep(VERSION_1)
    (tmp_path / "a").write_text("old")
    with pytest.raises(FileNotFoundError, match=r"nowhere.b'$"):
        sweep.save(tmp_path / "nowhere" / "b")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        sweep.save(tmp_path / "a")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a", "old")]


def test_the_machine_is_described_without_its_owner():
    words = str(describe_machine()).replace(",", " ").split()
    assert np.__version__ in words
    assert not {socket.gethostname(), getpass.getuser()} & set(words)


def test_two_machines_keep_their_own_baselines_and_cores():
    def made_up(cores, seconds, processor):
        plan = SweepPlan.of([{"workers": count} for count in (1, 2, 4)])
        times = [seconds / min(row["workers"], cores) for row in plan.rows]
        points = tuple(Point(row, (t,), 0) for row, t in zip(plan.rows, times, strict=True))
        machine = replace(describe_machine(), cores=cores, processor=processor)
        return Sweep(plan, points, cores, "same answer", machine)

    figure = made_up(2, 8.0, "Small").plot(pinned=[made_up(4, 1.0, "Large")])
    lines = {line.get_gid(): list(line.get_ydata()) for line in figure.axes[0].lines}
    assert lines["speedup-curve-0"] == [1, 2, 2]
    assert lines["pinned-curve-1"] == [1, 2, 4]
    assert lines["ideal"] == [1, 2, 3, 4]
    assert "last-core" in lines
    assert not figure.axes[0].patches
    caption = " ".join(figure.texts[0].get_text().split())
    assert "Measured on Small, 2 cores. Faint lines: Large, 4 cores." in caption
    assert "Large, 4 cores" in [text.get_text() for text in figure.legends[0].get_texts()]

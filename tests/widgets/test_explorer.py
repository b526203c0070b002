import base64
import io
import math
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mrskel as ms
from mrskel.stores import STORES
from mrskel.widgets import APPLICATIONS, Application, Explorer, Outcome, explore

PATIENCE = 180


def small(make_skeleton=ms.apps.word_count, make_input=lambda: "to be or not to be", **choices):
    """It shows the Code view, which is the quickest to draw."""
    application = Application("Small", make_skeleton, make_input, "<script>")
    usual = {"store": "phoenix", "buckets": 16, "heap": [], "workers": 2, "view": "code"}
    return Explorer(applications=[application], repeats=1, **usual | choices)


def choose(explorer, **ticked):
    for name, wanted in ticked.items():
        for value, box in getattr(explorer.controls, name).boxes.items():
            box.value = value in wanted


def run_to_end(explorer):
    explorer.run_button.click()
    assert explorer.wait(PATIENCE)
    assert (explorer.run_button.disabled, explorer.cancel_button.disabled) == (False, True)
    return explorer.status.value


def text_of(widget):
    own = widget.value if isinstance(getattr(widget, "value", None), str) else ""
    return own + "".join(map(text_of, getattr(widget, "children", ())))


def look_at(explorer, view):
    explorer.plot.view.value = view
    assert explorer.wait(PATIENCE)
    return explorer.plot.picture.value


def repeated(code, **names):
    exec(code, names)
    return names["sweep"]


def test_points_arrive_one_by_one():
    explorer, counts = small(view="cores"), []
    explorer.plot.picture.observe(lambda _: counts.append(len(explorer.sweep.rows)), "value")
    assert "Done" in run_to_end(explorer)
    assert counts[:3] == [0, 1, 2]
    assert explorer.progress.value == explorer.progress.max == 2
    assert repr(explorer) == "<Explorer of Small on <script>: 2 of 2 points measured>"
    assert "no heap sizes" in look_at(explorer, "heap")
    explorer.plot.measure.value = "self_speedup"
    assert 'aria-label="Self-speedup against buckets"' in look_at(explorer, "buckets")
    assert 'id="phases"' in look_at(explorer, "phases")
    assert "on 2 workers" in explorer.plot.words.value
    explorer.plot.point.label = "phoenix, buckets=16, 1 worker"
    assert "Memory of phoenix, buckets=16, 1 worker" in look_at(explorer, "memory")
    assert "on 1 worker" in explorer.plot.words.value
    assert "<script>" not in text_of(explorer)


def test_the_downloads_hold_the_table_and_the_view():
    explorer = small(workers=1)
    run_to_end(explorer)
    links = re.findall(r'base64,([^"]+)', explorer.plot.downloads.value)
    table, picture = (io.BytesIO(base64.b64decode(each)) for each in links)
    assert list(pd.read_csv(table).seconds) == pytest.approx([explorer.sweep.rows[0].seconds])
    assert Image.open(picture).format == "PNG"


def test_a_failing_setting_costs_only_its_own_points_and_the_code_repeats_that():
    mine = small(buckets=[16, 2**20], heap="4 MB")
    mine._namespace = {"mine": mine}
    assert "6 of 8 points" in run_to_end(mine)
    assert "buckets=1048576, 4 MB heap, 2 workers). HeapFullError" in text_of(mine)
    with pytest.warns(UserWarning, match="HeapFullError"):
        again = repeated(mine.latest.code, mine=mine)
    assert [row.options for row in again.rows] == [row.options for row in mine.sweep.rows]
    assert 'aria-label="Speedup against heap size"' in look_at(mine, "heap")


def test_a_pinned_run_is_drawn_beside_the_next():
    explorer = small(workers=1)
    run_to_end(explorer)
    explorer.pin_button.click()
    choose(explorer, stores=["hash"])
    run_to_end(explorer)
    assert "pinned-curve" in look_at(explorer, "cores")
    assert explorer.latest.pinned["pin 1"].rows[0].options["store"] == "phoenix"
    explorer.unpin_button.click()
    assert "pinned-curve" not in look_at(explorer, "cores")


def test_nothing_is_loaded_or_drawn_while_another_explorer_measures():
    started, go, loads = threading.Event(), threading.Event(), []
    idle = small(make_input=lambda: loads.append(1) or "to be", workers=1)
    run_to_end(idle)
    before = idle.plot.picture.value
    busy = Explorer(lambda _: started.set() or go.wait(PATIENCE), None, workers=1, view="code")
    busy.run()
    try:
        assert started.wait(PATIENCE)
        idle.plot.view.value = "phases"
        idle.run()
        busy.controls.backends.boxes["processes"].value = True
        assert not idle.wait(0.5)
        assert (idle.plot.picture.value, loads) == (before, [1])
    finally:
        go.set()
    assert idle.wait(PATIENCE)
    assert busy.wait(PATIENCE)
    assert 'id="phases"' in idle.plot.picture.value
    assert loads == [1, 1]
    assert "processes" not in busy.latest.code


def test_your_own_file_is_read_with_its_warnings_and_its_name_stays_text(tmp_path):
    file = tmp_path / "a'); {size} <b>$x_$\n.csv"
    file.write_text("x,y,z\n0,1,0\n1,3,0\nNA,4,0\n2,5,0\n")
    choices = {"file": file, "reading": 'columns=["x", "y"]', "store": "auto", "workers": 1}
    explorer = Explorer(application="Linear regression", view="answer", repeats=1, **choices)
    assert "Done" in run_to_end(explorer)
    assert "Left out 1 row" in explorer.plot.words.value
    assert "<b>" not in text_of(explorer.plot.panel)
    with pytest.warns(UserWarning, match="Left out 1 row"):
        assert repeated(explorer.latest.code).answer.slope == pytest.approx(2)


def test_your_own_text_and_image_go_through_their_readers(tmp_path):
    (tmp_path / "a.txt").write_text("déjà vu", "utf-16")
    Image.new("RGB", (1, 1), (9, 8, 7)).quantize().save(tmp_path / "a.png")
    text, image = (
        Explorer(application=name, file=tmp_path / file).controls.choices().input_maker()()
        for name, file in [("Word count", "a.txt"), ("Histogram", "a.png")]
    )
    assert (text.documents, image.tolist()) == (("déjà vu",), [[[9, 8, 7]]])


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"data_set": "Your file"}, "Give the path"),
        ({"file": "no such file"}, "no such file"),
        ({"file": "x", "reading": "encoding=input()"}, "Write the reader"),
        ({"file": "x", "reading": "a=1) or print(b=1"}, "Write the reader"),
    ],
)
def test_a_bad_file_is_told_in_words(choices, words):
    assert words in run_to_end(Explorer(**choices))


def upload(explorer, name, content):
    file = {"name": name, "type": "", "size": len(content), "last_modified": 0}
    form = explorer.controls.input.own_file
    form.upload.set_state({"value": [{**file, "content": memoryview(content)}]})
    return form.path.value


def test_an_upload_is_read_as_any_file_and_replaces_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = Explorer(data_set="Your file", store="auto", workers=1, repeats=1, view="code")
    contents = b"first", "café Café".encode("utf-16"), b"first"
    paths = [Path(upload(explorer, "../mine.txt", each)) for each in contents]
    assert paths == [Path("uploads", f"mine{end}.txt") for end in ("", "-2", "")]
    upload(explorer, "mine.txt", contents[1])
    assert "Done" in run_to_end(explorer)
    assert dict(repeated(explorer.latest.code).answer) == dict(explorer.sweep.answer) == {"café": 2}


def test_an_upload_that_cannot_be_saved_leaves_no_older_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uploads").write_text("not a folder")
    explorer = Explorer(file="older.txt")
    assert upload(explorer, "mine.txt", b"words") == ""
    assert "FileExistsError" in text_of(explorer)


def test_a_heap_ticks_its_box_however_it_is_spelt():
    assert Explorer(heap=["4MB", 8e6, "5MB"]).controls.heaps.chosen == ["4 MB", "8 MB", "5MB"]


def test_your_file_has_heap_ticks_of_its_own():
    controls = Explorer(heap="8 MB").controls
    for data_set, heaps in ("Your file", []), ("Six novels", ["8 MB"]), ("Your file", []):
        controls.input.data_set.label = data_set
        assert controls.heaps.chosen == heaps
    controls.application.label = "Histogram"
    assert controls.heaps.chosen == ["8 MB"]
    assert Explorer(file="a.txt").controls.heaps.chosen == []
    assert Explorer(file="a.txt", heap="8 MB").controls.heaps.chosen == ["8 MB"]


def test_generated_data_has_the_size_and_skew_that_are_picked():
    explorer = Explorer(size=60_000, skew=2)
    words = str(explorer.controls.choices().input_maker()()).split()
    explorer.controls.input.skew.value = 0
    even = str(explorer.controls.choices().input_maker()()).split()
    assert len(words) == len(even) == 60_000
    assert words.count("ba") > 100 * even.count("ba")


def test_the_twin_gives_an_image_and_code_in_the_users_own_names():
    names = {"explore": explore, "total": ms.Map(range, abs, sum), "count": 1000}
    outcome = eval("explore(total, count, workers=2, repeats=1, seed=3)", names)
    assert isinstance(outcome, Outcome)
    assert outcome._repr_png_()[0].startswith(b"\x89PNG")
    assert repr(outcome).startswith("Map(range, Seq(abs), sum) on 1000")
    again = repeated(outcome.code, **names)
    assert again.plan.rows == outcome.sweep.plan.rows
    assert again.answer == outcome.sweep.answer == 499_500


def test_your_own_program_is_offered_what_it_accepts():
    plain = Explorer(sorted, [2, 1], backend=["threads", "processes"], workers=1)
    assert [row["backend"] for row in plain.controls.plan().rows] == ["threads", "processes"]
    assert plain.controls.stores.chosen == []
    assert "need a MapReduce with a compiled mapper" in text_of(plain)
    for program, is_dense in (ms.apps.word_count(), False), (ms.apps.histogram(), True):
        controls = Explorer(program, np.zeros((2, 2)), store=["hash", "dense"]).controls
        assert controls.stores.chosen == ["hash", "dense"][: 1 + is_dense]


@pytest.mark.parametrize("twin", [Explorer, explore])
@pytest.mark.parametrize(
    ("arguments", "choices", "words"),
    [
        ([sorted], {}, "both a skeleton and its data"),
        ([sorted, iter([])], {}, "make this iterator a list"),
        ([], {"stores": "hash"}, "Did you mean 'store'"),
        ([], {"store": "pheonix"}, "Did you mean 'phoenix'"),
        ([], {"application": "Wordcount"}, "Did you mean 'Word count'"),
        ([], {"buckets": [0]}, "buckets must be"),
        ([], {"view": "time"}, "view must be"),
    ],
)
def test_wrong_arguments_are_refused_at_once(twin, arguments, choices, words):
    with pytest.raises((TypeError, ValueError), match=words):
        twin(*arguments, **choices)


def test_young_shares_are_swept_only_under_a_heap():
    controls = small(young=[0.1, 0.6], heap="4 MB").controls
    assert {row["young"] for row in controls.plan().rows} == {0.1, 0.6}
    controls.heaps.boxes["4 MB"].value = False
    assert "young" not in controls.plan().option_names


def test_it_says_when_it_is_compiling():
    explorer, said = Explorer(ms.jit(lambda x: x + 1), 1, workers=1, view="code"), []
    explorer.status.observe(lambda change: said.append(change.new), "value")
    run_to_end(explorer)
    assert sum("Compiling" in each for each in said) == 1


def test_heap_sizes_are_measured_on_the_most_cores_beside_no_limit():
    explorer = small()
    choose(explorer, heaps=["4 MB", "16 MB"])
    rows = [(row["heap"], row["workers"]) for row in explorer.controls.plan().rows]
    assert rows == [(math.inf, 1), (math.inf, 2), (4_000_000, 2), (16_000_000, 2)]


def test_the_pool_and_the_collector_multiply_only_where_they_apply():
    explorer = Explorer()
    controls = explorer.controls
    controls.application.label = "Histogram"
    choose(explorer, stores=["hash", "dense"], key_pool=[False, True], collectors=["compacting"])
    settings = {(r["store"], r.get("key_pool"), r["collector"]) for r in controls.plan().rows}
    pools = ("hash", False), ("hash", True), ("dense", None)
    assert settings == {(*each, "compacting") for each in pools}

    choose(explorer, stores=["dense"])
    assert "any use for the pool" in text_of(explorer)
    controls.application.label = "Linear regression"
    assert controls.heaps.chosen == controls.collectors.chosen == []
    assert "too few pairs to fill a heap" in text_of(explorer)
    assert "nothing needs collecting" in text_of(explorer)


def test_bucket_sizes_multiply_only_the_stores_that_use_them():
    explorer = small()
    choose(explorer, stores=["auto", "phoenix"], buckets=[16, 256])
    rows = [tuple(row.values()) for row in explorer.controls.plan().rows if row["workers"] == 2]
    assert rows == [("auto", 2), ("phoenix", 16, 2), ("phoenix", 256, 2)]


def test_controls_that_do_not_apply_are_disabled_with_the_reason():
    explorer = Explorer()
    controls = explorer.controls
    choose(explorer, stores=["dense"], buckets=[16])
    assert controls.stores.chosen == controls.buckets.chosen == []
    assert "dense needs keys=range(n)" in text_of(explorer)
    assert "None of the ticked stores" in text_of(explorer)
    assert "Tick at least one store" in run_to_end(explorer)

    controls.application.label = "Histogram"
    choose(explorer, stores=["dense", "phoenix"], buckets=[16])
    assert (set(controls.stores.chosen), controls.buckets.chosen) == ({"dense", "phoenix"}, [16])
    assert "needs keys" not in text_of(explorer)


def test_each_application_starts_on_its_fine_grain():
    controls = Explorer().controls
    for name, fine in ("k-means", "point"), ("Matrix product", "cell"), ("k-means", "point"):
        controls.application.label = name
        assert (controls.chosen.name, controls.chosen.grain) == (name, fine)
        assert controls.chosen.about_input in text_of(controls.view)
        controls.grain.label = "grain: block"
        assert (controls.chosen.name, controls.chosen.grain) == (name, "block")
        assert controls.chosen.about_input in text_of(controls.view)
        assert controls.grain.layout.display is None
    controls.application.label = "PCA"
    assert (controls.chosen.name, controls.grain.layout.display) == ("PCA", "none")


def test_cancel_stops_a_run_under_way_and_run_works_again():
    started, endless = threading.Event(), [True]
    spin = ms.While(lambda x: started.set() or bool(endless), lambda x: x)
    explorer = small(lambda: ms.Pipe(spin, ms.apps.word_count()))
    explorer.run_button.click()
    assert started.wait(PATIENCE)
    assert (explorer.run_button.disabled, explorer.cancel_button.disabled) == (True, False)
    explorer.cancel_button.click()
    assert explorer.wait(PATIENCE)
    assert "Cancelled" in explorer.status.value
    endless.clear()
    assert "Done" in run_to_end(explorer)


def fail(*_):
    raise OSError("no <script> here")


@pytest.mark.parametrize(
    "fault", [{"make_input": fail}, {"make_skeleton": lambda: ms.Pipe(fail, ms.apps.word_count())}]
)
def test_errors_appear_in_the_widget_as_text(fault):
    explorer = small(**fault)
    assert "OSError: no &lt;script&gt; here" in run_to_end(explorer)
    assert "<script>" not in text_of(explorer)


@pytest.mark.parametrize("application", APPLICATIONS, ids=lambda each: each.name + each.grain)
def test_an_application_runs_under_exactly_the_stores_it_is_offered_with(application):
    skeleton, x = application.make_skeleton(), application.make_input()
    offered = [n for n, s in STORES.items() if application.has_key_range or not s.needs_key_range]
    offered *= application.has_store
    for name in set(STORES) - set(offered):
        with pytest.raises(ValueError, match=r"keys|Store options"):
            skeleton.run(x, store=name)
    for data_set in application.data_sets:
        if not data_set.takes("file") and data_set.name != "Penguins":  # which warns of gaps
            answer = skeleton.run(data_set.code(min(data_set.sizes, default=None))())
            assert answer is not None
    if offered:
        few = application.data_sets[0].code(min(application.data_sets[0].sizes, default=None))()
        assert len(ms.sweep(skeleton, few, repeats=1, store=offered, workers=1).rows) == len(
            offered
        )
        squeezed = skeleton.trace(x, store="serial", heap="4 MB", workers=2)
        assert bool(squeezed.collections) == application.fills_heap

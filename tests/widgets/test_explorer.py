import math
import threading
from dataclasses import replace

import pytest

import mrskel as ms
from mrskel.stores import STORES
from mrskel.widgets import APPLICATIONS, Application, Explorer

PATIENCE = 180


def small(make_skeleton=ms.apps.word_count, make_input=lambda: "to be or not to be"):
    explorer = Explorer(applications=[Application("Small", make_skeleton, make_input, "<script>")])
    choose(explorer, stores=["phoenix"], buckets=[16], heaps=[])
    explorer.controls.workers.value = 2
    return explorer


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


def test_points_arrive_one_by_one():
    explorer, counts = small(), []
    explorer.plot.picture.observe(lambda _: counts.append(len(explorer.sweep.rows)), "value")
    assert "Done" in run_to_end(explorer)
    assert counts == [0, 1, 2]
    assert explorer.progress.value == explorer.progress.max == 2
    explorer.plot.measure.value = "self_speedup"
    assert 'aria-label="Self-speedup' in explorer.plot.picture.value
    explorer.plot.view.value = "heap"
    assert "no heap sizes" in explorer.plot.picture.value


def test_the_memory_view_follows_the_newest_point_until_one_is_picked():
    explorer, shown = small(), []
    plot = explorer.plot
    choose(explorer, heaps=["4 MB"])
    plot.view.value = "memory"
    explorer.progress.observe(lambda _: shown.append(plot.point.index), "value")
    assert "Done" in run_to_end(explorer)
    assert shown == [0, 1, 2, 3]
    assert "Memory of phoenix, buckets=16, 4 MB heap, 2 workers" in plot.picture.value

    whole = explorer.sweep
    plot.show(replace(whole, points=whole.points[:2]))
    plot.point.index = 0
    plot.show(whole)
    assert "Memory of phoenix, buckets=16, no heap limit, 1 worker" in plot.picture.value
    plot.view.value = "heap"
    assert 'aria-label="Speedup against heap"' in plot.picture.value


def test_heap_sizes_are_measured_on_the_most_cores_beside_no_limit():
    explorer = small()
    choose(explorer, heaps=["4 MB", "16 MB"])
    rows = [(row["heap"], row["workers"]) for row in explorer.controls.plan().rows]
    assert rows == [(math.inf, 1), (math.inf, 2), (4_000_000, 2), (16_000_000, 2)]


def test_the_pool_and_the_collector_multiply_only_where_they_apply():
    explorer = Explorer()
    controls = explorer.controls
    controls.application.label = "Histogram"
    choose(explorer, stores=["hash", "dense"], key_pool=["off", "on"], collectors=["compacting"])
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
    assert len(ms.sweep(skeleton, x, repeats=1, store=offered, workers=1).table) == len(offered)
    for name in set(STORES) - set(offered):
        with pytest.raises(ValueError, match="keys"):
            skeleton.run(x, store=name)
    smallest = next(iter(Explorer().controls.heaps.boxes))
    squeezed = skeleton.trace(x, store="serial", heap=smallest, workers=2)
    assert bool(squeezed.collections) == application.fills_heap

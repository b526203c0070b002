import math
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from mrskel.measure import MemoryUse, Point, Sweep, SweepPlan, combinations
from mrskel.plots import PHASE_COLOURS, STORE_COLOURS, to_svg
from mrskel.plots.style import INK
from mrskel.runtime.memory_record import Collection
from mrskel.stores import STORES


def made_up(baseline=None, peak_bytes=1000, cores=2, **options):
    """Perfect scaling, with each run of "phoenix" twice as long as the others.

    Under a heap of 1 MB, a run takes twice as long again, and spills for half of it.
    """
    plan = SweepPlan.of(combinations(**options), baseline)

    def point(options):
        seconds = (2 if options.get("store") == "phoenix" else 1) / options["workers"]
        memory = MemoryUse(seconds)
        if options.get("heap") == 10**6:
            seconds, spill = 2 * seconds, Collection("spill", 0, seconds, 0, 0)
            memory = MemoryUse(seconds, collections=(spill,), spilled_bytes=5000)
        times = seconds / 2, seconds, seconds * 4
        return Point(options, times, peak_bytes * options["workers"], memory)

    return Sweep(plan, tuple(map(point, plan.schedule)), cores)


def with_records(sweep):
    """A quarter of each run is Store. Replayed, all but a quarter is shared by the workers."""

    def point(each):
        seconds, workers = each.seconds, each.options["workers"]
        counts = [count for count in (1, 2, 64) if count >= workers]
        return replace(
            each,
            phases={"map": 0.75 * seconds, "store": 0.25 * seconds},
            forecast=tuple((n, seconds * (0.25 + 0.75 * workers / n)) for n in counts),
            work=seconds,
            span=seconds / 4,
        )

    return replace(sweep, points=tuple(map(point, sweep.points)))


def drawn(figure, gid):
    return figure.findobj(lambda artist: (artist.get_gid() or "").startswith(gid))


def heights(lines):
    return [list(line.get_ydata()) for line in lines]


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_the_panels_show_the_measured_numbers():
    figure = made_up(store=["hash", "phoenix"], workers=[2, 1]).plot()
    speedup, time, memory = figure.axes
    assert heights(drawn(figure, "speedup-curve")) == [[1, 2], [0.5, 1]]
    assert heights(time.lines) == [[1, 0.5], [2, 1]]
    assert heights(memory.lines) == [[1000, 2000]] * 2
    assert speedup.collections[0].get_segments()[1].tolist() == [[2, 0.5], [2, 4]]
    assert time.collections[0].get_segments()[1].tolist() == [[2, 0.25], [2, 2]]
    assert figure.texts[0].get_text().startswith("Baseline: hash, 1 worker (1.0 s)")


def test_self_speedup_starts_every_curve_at_one():
    figure = made_up(store=["hash", "phoenix"], workers=[1, 2]).plot("self_speedup")
    assert heights(drawn(figure, "speedup-curve")) == [[1, 2], [1, 2]]
    assert "own setting on 1 worker" in figure.texts[0].get_text()


def test_several_heap_sizes_are_drawn_against_the_heap_on_the_most_workers():
    sweep = made_up(store=["hash", "phoenix"], heap=[math.inf, "1MB", "4MB"], workers=[1, 2])
    figure = sweep.plot()
    speedup, pauses, spills = figure.axes
    assert heights(drawn(figure, "speedup-curve")) == [[1, 2, 2], [0.5, 1, 1]]
    assert heights(pauses.lines) == [[0.5, 0, 0]] * 2
    assert heights(spills.lines) == [[5000, 0, 0]] * 2
    assert heights(drawn(figure, "ideal")) == [[2, 2]]
    assert [label.get_text() for label in speedup.get_xticklabels()] == ["1", "4", "none"]
    assert list(speedup.get_xticks()) == list(pauses.lines[0].get_xdata())
    assert "hash, no heap limit, 1 worker" in figure.texts[0].get_text()
    assert "Every point: 2 workers." in figure.texts[0].get_text()


def test_speedups_far_apart_get_a_logarithmic_axis_against_the_heap_only():
    sweep = made_up(heap=["1MB", "4MB"], workers=[1, 2])  # with whiskers from 0.25 to 4
    scales = [sweep.plot(against=each).axes[0].get_yscale() for each in ("heap", "workers")]
    assert scales == ["log", "linear"]


def test_against_workers_the_largest_heap_is_drawn():
    figure = made_up(heap=["1MB", "4MB"], workers=[1, 2]).plot(against="workers")
    assert heights(drawn(figure, "speedup-curve")) == [[1, 2]]
    assert "Every point: 4 MB heap" in figure.texts[0].get_text()


@pytest.mark.parametrize(("against", "words"), [("heap", "no heap sizes"), ("x", "'workers' or")])
def test_an_axis_that_the_sweep_lacks_is_refused(against, words):
    with pytest.raises(ValueError, match=words):
        made_up().plot(against=against)


def test_an_unknown_measure_is_refused():
    with pytest.raises(ValueError, match="'speedup' or 'self_speedup'"):
        made_up().plot("seconds")


def test_workers_beyond_the_cores_are_marked_and_raise_no_ideal():
    figure = made_up(workers=[1, 4]).plot()
    assert heights(drawn(figure, "ideal")) == [[1, 2, 2, 2]]
    assert len(drawn(figure, "oversubscribed")) == 3
    assert "oversubscribed" in legend_of(figure)
    assert not drawn(made_up(workers=[1, 2]).plot(), "oversubscribed")


def test_the_ideal_passes_through_a_parallel_baseline():
    figure = made_up({"workers": 2}, workers=[1, 2]).plot()
    assert heights(drawn(figure, "ideal")) == [[0.5, 1]]


def test_colour_tells_the_store_and_marker_the_buckets():
    figure = made_up(store=["phoenix", "hash"], buckets=[16, 256]).plot()
    looks = [(line.get_color(), line.get_marker()) for line in drawn(figure, "speedup-curve")]
    assert looks == [(STORE_COLOURS[s], marker) for s in ("phoenix", "hash") for marker in "os"]


def test_every_store_has_a_colour_of_its_own():
    assert set(STORES) <= set(STORE_COLOURS)
    assert len(set(STORE_COLOURS.values())) == len(STORE_COLOURS)


def test_a_program_without_a_store_has_no_memory_panel():
    assert len(made_up(peak_bytes=0).plot().axes) == 2


def test_the_legend_is_complete_before_any_point_is_measured():
    whole = with_records(made_up(store=["hash", "phoenix"]))
    empty = Sweep(whole.plan, (), whole.cores).plot()
    assert legend_of(empty) == legend_of(whole.plot())
    assert empty._repr_png_()[0].startswith(b"\x89PNG")


def test_a_users_names_stay_text_and_the_svg_follows_the_theme():
    stores = [type(name, (), {}) for name in ("$x_$", "--><script>", "_Mine")]
    figure = made_up(store=stores).plot()
    svg = to_svg(figure, '"><script>')
    assert legend_of(figure)[:3] == ["$x_$", "--><script>", "_Mine"]
    tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg).iter()}
    assert not tags & {"script", "style"}
    assert "currentColor" in svg
    assert not any(colour in svg for colour in (INK, "#000000", "#ffffff"))


@pytest.mark.parametrize(
    "options",
    [
        {"store": list(STORE_COLOURS), "buckets": [16, 256, 65536], "workers": [1, 4]},
        {"store": type("LongName" * 25, (), {}), "workers": [1, 64], "peak_bytes": 10**7},
        {"store": ["hash", "dense"], "workers": 1},
        {"store": "hash", "young": [1 / 3, 0.5], "heap": ["1MB", "1.1MB", "64GB", math.inf]},
    ],
)
def test_nothing_overflows_or_covers_the_panels(options, assert_tidy):
    sweep = with_records(made_up(**options))
    for figure in sweep.plot(), sweep.plot_phases(), sweep.plot_laws():
        assert_tidy(figure)


def test_predictions_are_a_dashed_band_with_a_caveat_and_nothing_else_is_dashed():
    sweep = with_records(made_up(buckets=[16, 256], workers=[1, 2]))
    figure = sweep.plot()
    dashed = [line for axes in figure.axes for line in axes.lines if line.get_linestyle() == "--"]
    assert dashed == drawn(figure, "predicted-edge")
    assert list(dashed[0].get_xdata()) == [1, 2, 64]
    assert heights(dashed)[0] == pytest.approx([1, 1.6, 1 / (0.25 + 0.75 / 64)])
    assert heights(dashed)[1] == pytest.approx([1, 2, 2 / (0.25 + 0.75 / 32)])
    assert figure.axes[0].get_xlim()[1] < 3
    assert "memory bandwidth" in figure.texts[0].get_text().replace("\n", " ")
    assert "predicted" in legend_of(figure)
    assert "predicted" not in legend_of(sweep.plot(predict=False))


def test_buckets_are_the_axis_when_nothing_else_is_swept():
    figure = made_up(store=["hash", "phoenix"], buckets=[65536, 16, None], workers=2).plot()
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["16", "64Ki"]
    assert heights(drawn(figure, "speedup-curve")) == [[2, 2]] * 2 + [[1, 1]] * 2
    assert legend_of(figure)[:2] == ["hash", "hash (default buckets)"]


@pytest.mark.parametrize(("answer", "speedups"), [(7, [0.5, 2]), (8, [1, 4])])
def test_a_pinned_sweep_is_fainter_and_shares_the_baseline_if_it_shares_the_answer(
    answer, speedups
):
    earlier = replace(made_up(store="phoenix", workers=[1, 4]), answer=answer)
    figure = replace(made_up(store="hash"), answer=7).plot(pinned={"before": earlier})
    (line,) = drawn(figure, "pinned-curve")
    assert (list(line.get_ydata()), line.get_color()) == (speedups, STORE_COLOURS["phoenix"])
    assert line.get_alpha() < 1
    assert figure.axes[0].get_xlim()[1] > 4
    assert "before: phoenix" in legend_of(figure)
    assert ("of its own: before" in figure.texts[0].get_text()) == (answer == 8)


def test_only_sweeps_can_be_pinned():
    with pytest.raises(TypeError, match="pinned must hold sweeps"):
        made_up().plot(pinned=[3])


def test_each_row_is_a_bar_of_its_phases():
    sweep = with_records(made_up(store="phoenix", workers=[1, 4]))
    figure = sweep.plot_phases()
    bars = [[path.get_extents().x1 for path in bar.get_paths()] for bar in drawn(figure, "phases")]
    assert bars == [[1.5, 2], [0.375, 0.5]]
    assert PHASE_COLOURS["store"] in to_svg(figure, "")
    assert figure.axes[0].get_yticklabels()[1].get_text() == "4 workers (oversubscribed)"
    assert not drawn(replace(sweep, points=()).plot_phases(), "phases")


def test_the_laws_are_drawn_where_there_are_points_enough():
    sweep = with_records(made_up(workers=[1, 2, 4, 8]))
    assert "Universal Scalability Law" not in legend_of(sweep.plot_laws())
    figure = sweep.plot_laws(oversubscribed=True)
    assert [each[-1] for each in heights(drawn(figure, "law"))] == pytest.approx([4, 64, 64, 64])
    assert heights(drawn(figure, "karp-flatt")) == [[0, 0, 0]]


def test_a_figure_displays_as_an_image_without_pyplot():
    code = (
        "import sys; from mrskel.measure import sweep;"
        "from IPython.core.formatters import DisplayFormatter;"
        "shown, _ = DisplayFormatter().format(sweep(abs, 1).plot());"
        "print('image/png' in shown, 'matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True False"


def test_buckets_by_the_count_of_keys_are_a_level_among_the_numbers():
    figure = made_up(store="phoenix", buckets=[16, 256, "keys"], workers=2).plot()
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels[:2] == ["phoenix", "phoenix, buckets=keys"]

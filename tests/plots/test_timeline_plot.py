from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb

from mrskel.measure import time_stream
from mrskel.plots import phase_colour, to_svg
from mrskel.plots.lanes import Bars, busy_shares
from mrskel.runtime import Task, Trace
from mrskel.runtime.memory_record import Collection


def trace_of(tasks, workers, **more):
    seconds = max((task.end for task in tasks), default=0.0)
    return Trace(None, seconds, 0.0, workers, tuple(tasks), {}, {}, **more)


def halves(pieces):
    """Worker 0 maps from 0 to 2 s and reduces until 4 s. Worker 1 maps until 1 s."""
    stretches = ("map", 0, 0, 2), ("map", 1, 0, 1), ("reduce", 0, 2, 4)
    tasks = []
    for phase, worker, start, end in stretches:
        edges = np.linspace(start, end, pieces + 1).tolist()
        tasks += [Task("f", phase, worker, *edges[i : i + 2], ()) for i in range(pieces)]
    return trace_of(tasks, 2)


def colour_at(figure, time, lane, panel=0):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    x, y = figure.axes[panel].transData.transform((time, lane))
    return np.asarray(canvas.buffer_rgba())[-round(y), round(x), :3] / 255


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize("pieces", [1, 1000])
def test_each_task_is_painted_at_its_time_in_its_workers_row(pieces):
    figure = halves(pieces).plot()
    assert bool(figure.axes[0].images) == (pieces > 1)
    for time, lane, phase in (1.5, 0, "map"), (0.5, 1, "map"), (3, 0, "reduce"):
        assert colour_at(figure, time, lane) == pytest.approx(to_rgb(phase_colour(phase)), abs=0.01)
    assert colour_at(figure, 3, 1).min() > 0.9
    assert [text.get_text() for text in figure.axes[0].texts] == ["0% idle", "75% idle"]


def test_a_window_has_its_own_idle_shares_and_a_pause_is_not_idle():
    trace = replace(halves(1), collections=(Collection("minor", 1.25, 0.25, 9, 3),))
    figure = trace.plot("muscle", window=(0.5, 1.5))
    assert [text.get_text() for text in figure.axes[0].texts] == ["0% idle", "25% idle"]
    assert legend(figure) == ["f", "idle", "held up", "on the critical path"]
    assert colour_at(figure, 1.4, 1, panel=1) == pytest.approx(
        to_rgb(phase_colour("collecting")), abs=0.01
    )


def test_the_critical_path_follows_the_longest_chain():
    short, long = Task("f", "reduce", 0, 0, 1, ()), Task("f", "map", 1, 0, 3, ())
    figure = trace_of([short, long, Task("f", "join", 0, 3, 4, (0, 1))], 2).plot()
    for time, phase in (0.5, "map"), (3.5, "join"):
        expected = to_rgb(phase_colour(phase))
        assert colour_at(figure, time, 0, panel=1) == pytest.approx(expected, abs=0.01)


def test_busy_shares_are_the_overlaps_of_bars_and_columns():
    random = np.random.default_rng(0)
    start, end = np.sort(random.uniform(2, 7, (2, 50)), axis=0)
    bars = Bars(random.integers(3, size=50), start, end, random.integers(2, size=50))
    expected, edges = np.zeros((2, 3, 10)), np.linspace(2, 7, 11)
    for lane, start, end, series in zip(*bars, strict=True):
        expected[series, lane] += np.diff(edges.clip(start, end)) / 0.5
    assert busy_shares(bars, (2, 3, 10), (2, 7)) == pytest.approx(expected)


@pytest.mark.parametrize("workers", [1, 16, 64, 1024])
def test_many_tasks_names_and_workers_stay_small_and_tidy(workers, assert_tidy):
    count = 100_000 if workers == 64 else 3000
    starts = (np.arange(count) // workers + np.random.default_rng(0).random(count) / 2).tolist()
    tasks = [
        Task(f"$x_$ {i % 30} {'long' * 20}", None, i % workers, start, start + 0.4, ())
        for i, start in enumerate(starts)
    ]
    figure = trace_of(tasks, workers).plot()
    assert_tidy(figure)
    assert legend(figure)[9] == "all others"
    assert len(to_svg(figure, "")) < 300_000


def test_a_prediction_says_so_and_an_empty_trace_draws():
    figure = halves(4).replay(8).plot()
    assert figure.axes[0].get_title("left") == "Predicted, not measured: 8 workers"
    assert "memory bandwidth" in figure.texts[0].get_text()
    assert "predicted time" in halves(4).replay(8)._repr_html_()
    assert "<svg" in trace_of([], 1)._repr_html_()


def test_a_trace_shows_its_summary_and_advice_as_text():
    trace = trace_of([Task("--><script>", None, 0, 0, 1, ())], 1, advice="Mind <the> GIL")
    page = trace._repr_html_()
    assert "<script>" not in page
    assert "went to --&gt;&lt;script&gt;" in page
    assert "Mind &lt;the&gt; GIL" in page


@pytest.mark.parametrize("options", [{"colour": "red"}, {"window": (2, 1)}, {"window": 3}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        halves(1).plot(**options)


@pytest.mark.parametrize("width", [2, 16])
def test_a_stream_plot_has_the_measured_and_the_textbook_throughputs(width, assert_tidy):
    stages = [("$x_$ " + "W" * 40, 0.001, width), ("<script>", 0.008, 2), ("c", 0.001)]
    timed = time_stream(stages, seconds=0.01)
    figure = timed.plot()
    assert_tidy(figure)
    assert [bar.get_width() for bar in figure.axes[1].patches] == pytest.approx(
        [timed.pipeline.throughput, 250, timed.normal_form.throughput, 100 * (width + 3)]
    )
    assert "The bottleneck is <script>" in figure.texts[0].get_text()

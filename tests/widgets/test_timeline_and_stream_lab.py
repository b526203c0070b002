import pytest

import mrskel as ms
from mrskel.widgets import StreamLab, Timeline
from mrskel.widgets.zoom import Zoom

PROGRAM = ms.Map(range, abs, sum)


def test_a_muscles_error_appears_as_text_and_the_next_run_works():
    problems = [ValueError("<b>bad</b>")]

    def fail_once(x):
        if problems:
            raise problems.pop()

    timeline = Timeline(fail_once, 1)
    with pytest.raises(RuntimeError, match="No run has finished"):
        timeline.plot()
    assert "ValueError: &lt;b&gt;bad" in timeline.runner.status.value
    timeline.workers.value = 3
    timeline.run()
    assert timeline.plot().axes[0].get_title("left") == "Measured: 3 workers"


def test_wrong_arguments_are_refused_at_once():
    trace = PROGRAM.trace(3)
    for arguments, options in ((PROGRAM,), {}), ((trace, 3), {}), ((trace,), {"workers": 2}):
        with pytest.raises(TypeError, match="Use Timeline"):
            Timeline(*arguments, **options)
    with pytest.raises(TypeError, match="iterator"):
        Timeline(sum, iter([1]))
    with pytest.raises(ValueError, match="workers"):
        Timeline(PROGRAM, 3, workers=0)
    with pytest.raises(ValueError, match="1 to 6 stages"):
        StreamLab([])


def test_the_twin_has_the_widgets_view():
    trace = PROGRAM.trace(9)
    timeline = Timeline(trace)
    timeline.predicted_workers.value = 64
    timeline.zoom.slider.value = 0.25, 0.5
    seconds = trace.predict(64)
    assert timeline.plot().axes[0].get_xlim() == pytest.approx((seconds / 4, seconds / 2))
    assert "Predicted, not measured: 64" in timeline.picture.value
    assert repr(timeline) == f"Timeline({trace!r})"


def test_zoom_stays_within_the_run_and_never_closes():
    zoom = Zoom(lambda: None)
    zoom.slider.value = 1, 1
    assert zoom.shares[0] < zoom.shares[1] == 1
    zoom.shift(5)
    assert zoom.shares[1] == 1
    zoom.scale(1e9)
    assert zoom.shares == (0, 1)


def test_stages_are_added_and_removed_within_the_limits():
    lab = StreamLab([("stage 2", 0.01)])
    for _ in range(9):
        lab.add_button.click()
    assert len({stage.name for stage in lab.model.stages}) == 6
    for row in [*lab.rows, *lab.rows]:
        row.remove_button.click()
    assert repr(lab) == "StreamLab([('stage 7', 0.02, 1)])"


def test_the_stream_labs_twin_measures_the_stages_as_they_are_set():
    lab = StreamLab([("a", 0.001, 16)])
    lab.run()
    assert "1 ms / width 16" in lab.wait() * lab.textbook.value
    lab.rows[0].width.value = 15
    assert "earlier stages" in lab.staleness.value
    assert "on 15 workers" in lab.plot().texts[0].get_text()

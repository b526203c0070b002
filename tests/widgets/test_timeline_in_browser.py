"""The Timeline, StreamLab and rich displays in JupyterLab. Screenshots go to the test's folder."""

import base64

TIMELINE = """
import time
from pathlib import Path

import mrskel as ms
from mrskel.widgets import StreamLab, Timeline

def nap(number):
    while Path("hold-timeline").exists():
        time.sleep(0.01)
    time.sleep(0.002 * (1 + number % 5))
    return number

def total(numbers):
    time.sleep(0.01)
    return sum(numbers)

nap.__name__, total.__name__ = "<script>", "$x_$"
timeline = Timeline(ms.Map(range, nap, total), 24, workers=2)
timeline
"""
DISPLAYS = (
    "timeline.plot()",
    "timeline.trace",
    "ms.MapReduce(lambda chunk, emit: emit('$x_$ <script>', 1), 'sum').run([1])",
)
STREAM_LAB = """
from mrskel.widgets import StreamLab

lab = StreamLab([("<script>", 0.01), ("$x_$", 0.06, 2), ("write", 0.02)])
lab
"""
HOLD_THE_STOPWATCH = """
import threading
from mrskel.measure.stopwatch import Stopwatch

has_turn, release = threading.Event(), threading.Event()

def hold():
    with Stopwatch().turn():
        has_turn.set()
        release.wait()

threading.Thread(target=hold, daemon=True).start()
has_turn.wait()
lab.add_button.on_click(lambda _: release.set())
"""


def check_themes(notebook, ink, folder):
    for theme in "Dark", "Light":
        notebook.use_theme(theme)
        notebook.page.locator(".jp-OutputArea-output > .widget-vbox").screenshot(
            path=folder / f"{theme}.png"
        )
        assert not notebook.overflows()
        stroke = notebook.page.locator(ink).first.evaluate("e => getComputedStyle(e).stroke")
        assert ("255, 255, 255" in stroke) == (theme == "Dark")


def saved_outputs(notebook, cell):
    cells = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    return cells[cell]["outputs"][0]["data"]


def test_timeline_runs_cancels_predicts_and_zooms(open_notebook, lab, tmp_path):
    notebook, hold = open_notebook(TIMELINE, *DISPLAYS), lab[2] / "hold-timeline"
    page = notebook.page
    assert base64.b64decode(saved_outputs(notebook, 1)["image/png"]).startswith(b"\x89PNG")
    page.get_by_role("cell", name="'$x_$ <script>'").wait_for()
    page.get_by_text("to <script>").wait_for()
    page.get_by_role("img", name="Measured: 2 workers").wait_for()

    hold.touch()
    notebook.press("Run")
    page.get_by_text("Running").wait_for()
    notebook.press("Predicted")
    page.get_by_role("img", name="Predicted, not measured: 8 workers").wait_for()
    page.get_by_label("Workers", exact=True).fill("3")
    notebook.press("Cancel")
    page.get_by_text("Cancelled.").wait_for()
    hold.unlink()

    notebook.press("Run")
    page.get_by_text("Done.").wait_for()
    check_themes(notebook, ".widget-html #critical-path path", tmp_path)
    notebook.press("Measured")
    picture = page.get_by_role("img", name="Measured: 3 workers")
    whole = picture.element_handle()
    notebook.press("In")
    whole.wait_for_element_state("hidden")
    assert "<!-- 0 ms -->" in whole.inner_html()
    assert "<!-- 0 ms -->" not in picture.inner_html()
    assert page.locator(".jp-OutputArea mjx-container").count() == 0


def test_stream_lab_runs_cancels_and_runs_other_stages(open_notebook, tmp_path):
    notebook = open_notebook(STREAM_LAB, HOLD_THE_STOPWATCH)
    page = notebook.page
    page.get_by_text("The bottleneck is $x_$: 60 ms / width 2").wait_for()
    notebook.press("Run")
    page.get_by_text("Waiting for any other measurement").wait_for()
    page.get_by_label("Time (ms)").first.fill("40")
    page.keyboard.press("Tab")
    page.get_by_text("The bottleneck is <script>: 40 ms").wait_for()
    notebook.press("Cancel")
    page.get_by_text("Cancelled.").wait_for()

    notebook.press("Add a stage")  # also lets go of the stopwatch
    page.get_by_placeholder("Name").nth(3).wait_for()
    notebook.press("Run")
    page.get_by_text("Done:").wait_for()
    page.get_by_role("img", name="The bottleneck is <script>").wait_for()
    check_themes(notebook, "#textbook-0 path", tmp_path)

    page.get_by_role("button", name="Remove").first.click()
    page.get_by_text("The plot is of earlier stages").wait_for()
    assert page.locator(".jp-OutputArea mjx-container").count() == 0

"""The Thesis widget and its notebook. Screenshots go to the test's folder."""

import json

import pytest

from mrskel.measure.stopwatch import Stopwatch
from mrskel.shipped import NOTEBOOKS
from mrskel.thesis import EXPERIMENTS, LiveReproduction
from mrskel.widgets import Thesis
from tests.thesis.made_up import made_up


def test_each_experiment_keeps_its_figure(monkeypatch):
    monkeypatch.setattr(LiveReproduction, "run", lambda live, *_, **__: made_up(live.experiment.id))
    thesis = Thesis("6.7")
    thesis.run()
    assert thesis.wait(60)
    assert "6.7: holds" in thesis.runner.status.value
    thesis.choice.value = "5.5"
    assert "<svg" not in thesis.report.value
    assert len(thesis.plot().axes) == 2
    thesis.choice.value = "6.7"
    assert "<svg" in thesis.report.value
    assert EXPERIMENTS["6.7"].title in thesis.report.value
    assert list(thesis.done) == ["6.7", "5.5"]


def test_cancel_leaves_no_figure():
    thesis = Thesis()
    with Stopwatch().turn():
        thesis.run()
        thesis.cancel()
        assert thesis.wait(60)
    assert "Cancelled." in thesis.runner.status.value
    assert not thesis.done


def test_a_wrong_id_lists_the_right_ones():
    with pytest.raises(ValueError, match="5-schemes"):
        Thesis("7")


def test_the_notebook_is_saved_without_outputs():
    cells = json.loads((NOTEBOOKS / "09_thesis.ipynb").read_text("utf-8"))["cells"]
    assert not any(cell.get("outputs") for cell in cells)


def test_the_notebook_shows_two_figures_and_a_third_on_request(open_notebook, tmp_path):
    notebook = open_notebook(name="09_thesis.ipynb")
    page, outputs = notebook.page, notebook.run_all()
    assert sum("<img" in str(each.get("data", {}).get("text/html")) for each in outputs) == 2
    page.locator(".jp-Cell").last.scroll_into_view_if_needed()
    widget = page.locator(".jp-OutputArea-output > .widget-vbox")
    widget.locator("select").select_option(index=list(EXPERIMENTS).index("6.11"))
    widget.get_by_text("skipping the store").wait_for()
    notebook.press("Run")
    widget.get_by_text("Done. The verdict on 6.11").wait_for()
    assert widget.get_by_role("img", name="Bypassing the store").is_visible()
    widget.screenshot(path=tmp_path / "widget.png")
    assert not notebook.overflows()

"""The Explorer, used as a student uses it. Screenshots go to the test's temporary folder."""

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

POINTS = ".mrskel-picture:not(.mrskel-stale) svg [id^=speedup-curve] use"

TWO_EXPLORERS = """
import pathlib, time
import mrskel as ms
from mrskel.widgets import Explorer

calls = []

def held(name):
    calls.append(name)
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return name

first, second = (Explorer(held, name, workers=2, repeats=2) for name in "ab")
display(first, second)
"""


DISPLAYS = """
import time
import mrskel as ms
from IPython.display import Markdown
from mrskel.widgets import Explorer, Timeline

def muscle(x):
    time.sleep(0.2)  # long enough for the summary to name it

muscle.__name__ = dollars = "$x_$ and $y$"
trace = ms.Seq(muscle).trace(1)
result = ms.MapReduce(lambda chunk, emit: emit(dollars, dollars)).run([1])
store = type(dollars, (ms.stores.hash.HashStore,), {})
sweep = ms.sweep(ms.apps.word_count(), "a", store=store, workers=1, repeats=1)
tuning = ms.tune(ms.apps.word_count(), "a", budget=0.1, store=store)
display(ms.Seq(muscle), trace, result, sweep, tuning, Timeline(trace), Explorer(abs, dollars))
Markdown("$z$")
"""


def pick(page, label):
    lists = page.locator(".mrskel-explorer select")
    lists.filter(has=page.get_by_text(label, exact=True)).select_option(label=label)


def download(page, label):
    with page.expect_download() as started:
        page.locator(".mrskel-download", has_text=label).click()
    return started.value.path()


def check_theme(notebook, theme, folder):
    page = notebook.page
    notebook.use_theme(theme)
    page.locator(".mrskel-explorer").screenshot(path=folder / f"{theme}.png")
    assert not notebook.overflows()
    ink = page.locator(".mrskel-picture #ideal path").evaluate("e => getComputedStyle(e).stroke")
    assert ("255, 255, 255" in ink) == (theme == "Dark")


def test_the_first_notebook_and_its_explorer(open_notebook, tmp_path):
    notebook = open_notebook(name="00_explorer.ipynb")
    page = notebook.page
    shown = [each["data"] for each in notebook.run_all() if "data" in each]
    assert "('the', " in shown[0]["text/plain"]
    assert sum("image/png" in each for each in shown) == 3

    for size in "256", "65536":  # Makes the sweep long, so that it cannot end before we cancel.
        notebook.tick(size)
    notebook.press("Run")
    page.locator(POINTS).first.wait_for(state="attached")
    pick(page, "Six novels")
    notebook.press("Answer")
    page.get_by_role("img", name="What the program computed").get_by_text(
        "the", exact=True
    ).wait_for()
    page.get_by_text("Word count on Jane Austen's six novels, five times over").wait_for()
    notebook.press("Cancel")
    page.get_by_text("Cancelled.").wait_for()
    notebook.press("Pin")

    (mine := tmp_path / "<b>$x_$.txt").write_bytes("café au lait".encode("cp1252"))
    pick(page, "Your file")
    with page.expect_file_chooser() as asking:
        page.locator(".mrskel-explorer .widget-upload").click()
    asking.value.set_files(mine)
    expect(page.get_by_placeholder("Path of your file")).to_have_value(f"uploads/{mine.name}")
    notebook.press("Run")
    page.get_by_text("ValueError").filter(has_text=mine.name).wait_for()
    page.locator(".mrskel-explorer").screenshot(path=tmp_path / "upload.png")

    pick(page, "Six novels")
    expect(page.get_by_role("checkbox", name="4 MB", exact=True)).to_be_checked()
    for size in "16", "256", "65536", "4 MB", "16 MB":
        notebook.tick(size, False)
    notebook.press("Cores")
    notebook.press("Run")
    page.get_by_text("Done: all 4 points").wait_for()
    assert list(pd.read_csv(download(page, "CSV")).store) == ["auto"] * 2 + ["phoenix"] * 2
    assert Image.open(download(page, "PNG")).width > 1500
    assert page.locator(POINTS).count() == 4
    assert page.locator(".mrskel-picture [id^=pinned-curve] use").count() > 0
    check_theme(notebook, "Dark", tmp_path)
    notebook.press("Unpin")
    page.get_by_text("pin 1:").wait_for(state="detached")
    check_theme(notebook, "Light", tmp_path)
    assert page.locator(".mrskel-explorer").bounding_box()["height"] < 760


def test_dollar_signs_stay_text_in_every_display(open_notebook):
    page = open_notebook(DISPLAYS).page
    page.locator(".mrskel-explorer").wait_for(state="attached")
    page.locator(".jp-RenderedMarkdown mjx-container").wait_for(state="attached")
    assert page.locator("mjx-container").count() == 1  # Markdown's, which shows that MathJax ran
    assert page.locator(".jp-OutputArea-output", has_text="$x_$ and $y$").count() == 6


def test_two_explorers_take_turns(open_notebook, lab):
    notebook = open_notebook(TWO_EXPLORERS)
    page = notebook.page
    first, second = (page.locator(".mrskel-explorer").nth(number) for number in range(2))
    first.get_by_role("button", name="Run").click()
    first.get_by_text("Measuring point 1").wait_for()
    second.get_by_role("button", name="Run").click()
    second.get_by_text("Waiting for another sweep").wait_for()
    (lab[-1] / "go").touch()
    second.get_by_text("Done: all 2 points").wait_for()
    calls = page.evaluate(
        """async () => {
            const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
            const user_expressions = {calls: '"".join(calls)'};
            const reply = await kernel.requestExecute({code: "", user_expressions}).done;
            return reply.content.user_expressions.calls.data['text/plain'];
        }"""
    )
    assert calls == repr("a" * 6 + "b" * 6)

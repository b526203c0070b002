"""The first notebook, used as a student uses it. Screenshots go to the test's temporary folder."""

POINTS = ".widget-html svg [id^=speedup-curve] use"


def command(page, name, **arguments):
    page.evaluate(
        "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
    )


def press(page, name):
    page.locator("button.jupyter-button").get_by_text(name, exact=True).click()


def tick(page, name, ticked=True):
    page.get_by_role("checkbox", name=name, exact=True).set_checked(ticked)


def wait_for_points(page, more_than):
    page.locator(POINTS).nth(more_than).wait_for(state="attached")
    return page.locator(POINTS).count()


def run_notebook(page):
    command(page, "notebook:run-all-cells")
    cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output["output_type"] == "error"] == []
    top_words, plot, memory, _ = (
        o["data"] for o in outputs if o["output_type"] == "execute_result"
    )
    assert "('the', " in top_words["text/plain"]
    assert "image/png" in plot
    assert "image/png" in memory
    page.get_by_text("Press Run to measure.").scroll_into_view_if_needed()


def check_theme(page, theme, screenshot):
    command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
    page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    explorer = page.locator(".jp-OutputArea-output > .widget-vbox")
    explorer.screenshot(path=screenshot)
    assert explorer.evaluate(
        "root => [root, ...root.querySelectorAll('.widget-box, .widget-html')]"
        ".every(box => box.scrollWidth <= box.clientWidth + 1)"
    )
    ink = page.locator(".widget-html svg #ideal path").evaluate("e => getComputedStyle(e).stroke")
    assert ("255, 255, 255" in ink) == (theme == "Dark")


def test_run_the_notebook_then_run_cancel_and_run_the_explorer(lab_page, tmp_path):
    page = lab_page
    run_notebook(page)

    for size in "256", "65536":  # Makes the sweep long, so that it cannot end before we cancel.
        tick(page, size)
    press(page, "Run")
    seen = wait_for_points(page, more_than=0)
    seen = wait_for_points(page, more_than=seen)
    press(page, "Cancel")
    page.get_by_text("Cancelled.").wait_for()
    assert page.locator(POINTS).count() >= seen

    for size in "16", "256", "65536", "4 MB":
        tick(page, size, False)
    press(page, "Run")
    done = page.get_by_text("Done:").inner_text()
    assert f"all {2 * page.locator(POINTS).count()} points" in done  # Half have a heap limit.
    check_theme(page, "Light", tmp_path / "Light.png")

    press(page, "Against heap size")
    press(page, "Self-speedup")
    page.get_by_role("img", name="Self-speedup against heap").wait_for()
    check_theme(page, "Dark", tmp_path / "Dark.png")

    press(page, "Memory over time")
    page.get_by_role("img", name="16 MB heap").locator("#heap-limit").wait_for(state="attached")

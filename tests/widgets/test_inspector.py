import re

import pytest

import mrskel as ms
from mrskel.widgets import StoreInspector

# What JupyterLab does to the outputs of a notebook that is not trusted.
LOST_TO_THE_SANITISER = """html => {
    const sanitizer = jupyterapp.shell.currentWidget.content.rendermime.sanitizer
    const parts = text => [...new DOMParser().parseFromString(text, 'text/html').body
        .querySelectorAll('*')].flatMap(e => [
            `${e.tagName} ${e.open}`, ...e.style.cssText.split(';').map(part => part.trim())])
    const kept = new Set(parts(sanitizer.sanitize(html)))
    return [...new Set(parts(html))].filter(part => !kept.has(part))
}"""


def test_stepping_stops_at_both_ends():
    inspector = StoreInspector("a b a", "serial")
    inspector.move(-1)
    assert (inspector.step.number, inspector.back.disabled) == (0, True)
    inspector.move(1000)
    assert inspector.next.disabled
    inspector.move(-1)
    assert inspector.picture.value == ms.inspect_store("a b a", "serial")[-2]._repr_html_()
    assert repr(inspector) == "StoreInspector('a b a', store='serial', workers=2, buckets=16)"


def test_controls_follow_the_scheme():
    inspector = StoreInspector(cache_slots=2)
    assert len(inspector.step.panels["caches"].rows[0].cells) == 2
    inspector.move(20)
    inspector.store.value = "phoenix"
    inspector.buckets.value, inspector.threads.value = 3, 4
    assert inspector.cache_slots.disabled
    assert [len(row.cells) for row in inspector.step.panels["arrays"].rows] == [3] * 4
    assert inspector.step.number == 0


@pytest.mark.parametrize("name", ["4.3", "4.4", "4.5", "4.6"])
def test_a_diagram_by_name_is_its_blocking_twin(name):
    assert StoreInspector(diagram=name).picture.value == ms.thesis_diagram(name)._repr_html_()


def test_a_tick_that_arrives_after_a_button_does_not_undo_it():
    inspector = StoreInspector()
    from_browser = inspector.play.set_state
    from_browser({"playing": True})
    from_browser({"value": 3})
    assert inspector.step.number == 3
    inspector.show_diagram("4.6")
    from_browser({"value": 4})
    assert inspector.picture.value == ms.thesis_diagram("4.6")._repr_html_()
    assert inspector.play.value == inspector.step.number

    from_browser({"value": 0})  # Stop
    assert inspector.step.number == 0
    from_browser({"playing": True, "value": 1})
    from_browser({"playing": False, "value": 2})  # a busy kernel gets a tick and Pause as one
    assert inspector.step.number == 2


def test_too_long_a_text_is_refused_in_words_and_then_forgotten():
    inspector = StoreInspector()
    inspector.move(3)
    inspector.text.value = "word " * 61
    inspector.show_diagram("4.6")
    assert "has 61 words" in inspector.picture.value
    assert inspector.step is None
    inspector.text.value = "word"
    assert inspector.recording.result == {"word": 1}


def test_in_jupyterlab(open_notebook, tmp_path):
    notebook = open_notebook(
        "import mrskel as ms\nfrom mrskel.widgets import StoreInspector\nStoreInspector()",
        "ms.apps.word_count().diagram('phoenix', key_pool=True)",
        "ms.apps.kmeans(3)",
    )
    page = notebook.page
    widget = page.locator(".jp-OutputArea-output > .widget-vbox")

    def see(text):
        widget.get_by_text(text).first.wait_for()

    notebook.press("Next")
    see("Step 1. Miss")
    notebook.press("Back")
    see("Step 0.")
    widget.locator("select").last.select_option("fast")
    widget.locator(".widget-play button").first.click()
    see(re.compile(r"Step ([2-9]|\d\d)\."))

    for theme, diagram, text in (
        ("Dark", "4.6 join", "round 2"),
        ("Light", "4.3 cache", "Eviction:"),
    ):
        notebook.use_theme(theme)
        notebook.press(diagram)
        see(text)
        widget.screenshot(path=tmp_path / f"{theme}.png")
        assert not notebook.overflows()

    widget.get_by_role("textbox").fill("<script>x</script> $x_$ " + "long" * 99)
    widget.get_by_role("textbox").press("Enter")
    see("The mapper gives 5 pairs")
    notebook.press("4.5 pipeline")
    see("Done: 5 pairs")
    assert not notebook.overflows()
    assert widget.locator(".mrskel").evaluate("e => e.scrollWidth <= e.clientWidth + 1")

    drawn = [*map(ms.thesis_diagram, ["4.3", "4.5", "4.6"]), ms.apps.kmeans(3).diagram("cached")]
    assert page.evaluate(LOST_TO_THE_SANITISER, "".join(each._repr_html_() for each in drawn)) == []

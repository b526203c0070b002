"""A step of a store's work, as HTML: far quicker to redraw than a figure, and its text stays text.

Styles are inline and of the few kinds that JupyterLab's sanitiser keeps. Text takes the page's
colour and fills are translucent, which suits light and dark themes.
"""

import re
from html import escape

from mrskel.measure.inspecting import Cell, Entry, Panel, Recording, Row, Step
from mrskel.plots.style import store_colour
from mrskel.skeletons.boxes import LINE, WASH, div, name, page, tint

# Paul Tol's colours, so that no event looks like a store. Each also has its word and its line.
_MARKS = {
    "new": ("#c9a916", "2px solid"),
    "miss": ("#c9a916", "2px solid"),
    "hit": ("#44aa99", "2px solid"),
    "locked": ("#cc6677", "2px solid"),
    "evicted": ("#cc6677", "2px dashed"),
    "merged": ("#8877dd", "3px double"),
}
_CELLS_ON_A_LINE = 8
_WRAP = "display:flex;flex-wrap:wrap"
_CHIP = "margin:1px;padding:0 4px;border-radius:4px;min-width:0;word-break:break-all"


def draw_step(step: Step) -> str:
    """The phases, the step's sentence, the counts so far, and every panel.

    >>> from mrskel import inspect_store
    >>> "no words" in draw_step(inspect_store("")[0])
    True
    """
    return page(_picture(step))


def draw_recording(recording: Recording) -> str:
    """The last step, with the sentences of all steps folded away below it."""
    items = "".join(div("", f"{step.number}. {_prose(step.sentence)}") for step in recording)
    steps = f'<details><summary style="cursor:pointer">Every step</summary>{items}</details>'
    return page(_picture(recording[-1]) + steps)


def _picture(step: Step) -> str:
    colour = store_colour(step.setting.store)
    sentence = div(
        f"margin:6px 0;padding:4px 10px;min-height:2.8em;font-size:16px;display:flex;"
        f"align-items:center;border-left:5px solid {colour};background-color:{tint(colour, 0.12)}",
        div("", f"<b>Step {step.number}.</b> {_prose(step.sentence)}"),
    )
    panels = "".join(_panel(panel, colour) for panel in step.panels.values())
    pipeline = ""
    if step.pipeline:
        pipeline = _title("The skeletons that did this") + step.pipeline.boxes()
    return _heading(step, colour) + sentence + panels + pipeline


def _heading(step: Step, colour: str) -> str:
    def phase(label: str) -> str:
        is_now = label == step.phase
        now = f"font-weight:bold;border:2px solid {colour};background-color:{tint(colour, 0.25)}"
        look = now if is_now else f"border:2px solid {WASH};opacity:0.75"
        return div(f"margin:0 4px;padding:0 8px;border-radius:12px;{look}", label)

    store = div("margin-right:8px;font-size:16px;font-weight:bold", escape(step.setting.store))
    phases = div(f"{_WRAP};align-items:center", store, "→".join(map(phase, step.phases)))
    counts = (f"{key.replace('_', ' ')}&nbsp;<b>{n}</b>" for key, n in step.counters.items())
    style = f"{_WRAP};align-items:center;justify-content:space-between;margin-top:8px"
    return div(style, phases, div("padding:2px 0", " · ".join(counts)))


def _title(text: str) -> str:
    return div("margin:8px 0 2px 0;font-weight:bold", escape(text))


def _panel(panel: Panel, colour: str) -> str:
    return _title(panel.title) + "".join(_row(row, colour) for row in panel.rows)


def _row(row: Row, colour: str) -> str:
    spans = sum(cell.span for cell in row.cells)
    is_slots = any(cell.label.startswith("slot") for cell in row.cells)
    width = 100 / min(max(spans, 4 if is_slots else 1), _CELLS_ON_A_LINE)
    cells = (_cell(cell, width * cell.span, colour) for cell in row.cells)
    return div(
        "display:flex;align-items:center;margin-bottom:3px",
        div("width:84px;flex-shrink:0", escape(row.label)),
        div(f"{_WRAP};flex-grow:1;width:0", *cells),
    )


def _cell(cell: Cell, percent: float, colour: str) -> str:
    marks = [entry.mark for entry in cell.entries if entry.mark not in ("", "done")]
    fill = f";background-color:{tint(colour, 0.12)}" if marks and cell.label else ""
    label, place, height = escape(cell.label), "margin:4px 3px 4px 0", 31
    entries = [_entry(entry, colour, _word(entry.mark)) for entry in cell.entries]
    if percent < 15:  # a narrow cell keeps one height, so that the picture does not jump
        place, height = "width:100%", 47
        if len(entries) == 1 and marks and (word := _word(marks[0])):
            label, entries = f"{label.split()[-1]}:{word}", [_entry(cell.entries[0], colour, "")]
    return div(
        f"{_WRAP};align-items:center;align-content:flex-start;box-sizing:border-box;"
        f"min-height:{height}px;width:{percent - 0.005:.2f}%;padding:1px 3px;"
        f"border:1px solid {LINE}{fill}",
        label and div(f"{place};font-size:12px;opacity:0.85", label),
        *entries,
    )


def _word(mark: str) -> str:
    return f' <i style="white-space:nowrap">{mark}</i>' if mark in _MARKS else ""


def _entry(entry: Entry, store: str, word: str) -> str:
    look = f"border:2px solid transparent;background-color:{WASH}"
    if entry.mark == "done":
        look = "border:2px solid transparent;opacity:0.5"
    elif entry.mark:
        colour, line = _MARKS.get(entry.mark, (store, "2px solid"))
        look = f"border:{line} {colour};background-color:{tint(colour, 0.3)}"
    value = f'<span style="white-space:nowrap">{entry.value_text}</span>'
    colon = ":" if isinstance(entry.value, int) else ""  # the key may be a number too
    return div(f"{_CHIP};{look}", f"<b>{name(entry.key, 20)}</b>{colon} {value}{word}")


def _prose(sentence: str) -> str:
    """A quoted word that runs from right to left must not take its neighbours with it."""
    return re.sub("“(.*?)”", r"“<bdi>\1</bdi>”", escape(sentence))

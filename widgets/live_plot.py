"""An outcome's views inside a widget, and the switches that choose among them."""

import warnings
from dataclasses import replace

import ipywidgets as w
import matplotlib as mpl

from mrskel.measure import Sweep
from mrskel.measure.wording import describe
from mrskel.plots import to_svg
from mrskel.widgets.downloads import download_links
from mrskel.widgets.outcome import SPEEDUP_VIEWS, Outcome
from mrskel.widgets.parts import as_html, error_report, note, show_if, wrapping_row
from mrskel.widgets.quiet import when_quiet

_VIEWS = {
    "Cores": ("cores", "Speedup against cores"),
    "Buckets": ("buckets", "Speedup against buckets"),
    "Heap": ("heap", "Speedup against heap size"),
    "Phases": ("phases", "Time by phase"),
    "Memory": ("memory", "Memory over time"),
    "Answer": ("answer", "What the program computed"),
    "Code": ("code", "The code that repeats this sweep"),
}
_MEASURES = {"Speedup": "speedup", "Self-speedup": "self_speedup"}
_CODE_STYLE = "font-family: var(--jp-code-font-family, monospace); user-select: all"
_NOTE_STYLE = "border-left: 4px solid var(--jp-warn-color1, orange); padding: 0 8px; margin: 2px 0"


class LivePlot:
    """Shows `outcome` in the way that the switches say. It draws only while nothing is measured."""

    def __init__(self) -> None:
        self.outcome: Outcome | None = None
        self.pinned: dict[str, Outcome] = {}
        self._is_final = False
        self.view = w.ToggleButtons(
            options=[(label, view) for label, (view, _) in _VIEWS.items()],
            tooltips=[about for _, about in _VIEWS.values()],
            style={"button_width": "auto"},
        )
        self.measure = w.Dropdown(options=list(_MEASURES.items()), layout={"width": "auto"})
        self.measure.tooltip = "Against one baseline for all, or each setting on one worker"
        self.predict = w.Checkbox(
            True, description="Predict", indent=False, layout={"width": "auto"}
        )
        self.point = w.Dropdown(options=[("Newest point", None)], layout={"flex": "1 0 130px"})
        self.point.tooltip = "The point whose time is explained"
        self.title, self.picture, self.words, self.downloads = (w.HTML() for _ in range(4))
        self.picture.add_class("mrskel-picture")
        self.downloads.layout.margin = "0 0 0 auto"
        switches = self.view, self.measure, self.predict, self.point
        heading = wrapping_row(self.title, self.downloads)
        self.panel = w.VBox([wrapping_row(*switches), heading, self.picture, self.words])
        for switch in switches:
            switch.observe(lambda _: self.redraw(), "value")
        self._offer_switches()
        show_if(self.panel, False)

    def show(self, outcome: Outcome) -> None:
        """Take the outcome so far. Call this between points, and `catch_up` after it."""
        self.outcome, self._is_final = outcome, False
        names = [describe(point.options) for point in outcome.sweep.points]
        picked = self.point.value
        self.point.options = [("Newest point", None), *((name, name) for name in names)]
        self.point.label = picked if picked in names else "Newest point"
        self.redraw()

    def finish(self) -> None:
        """No more points will come, so the downloads are worth making."""
        self._is_final = True
        self.redraw()

    def pin(self) -> None:
        """Keep the points so far, to be drawn faintly beside later runs."""
        if self.outcome and self.outcome.sweep.rows and not self._is_pinned(self.outcome.sweep):
            self.pinned = {**self.pinned, f"pin {len(self.pinned) + 1}": _light(self.outcome)}
            self.redraw()

    def unpin(self) -> None:
        self.pinned = {}
        self.redraw()

    def redraw(self) -> None:
        """Until it is redrawn, the picture is dimmed: it does not match the switches."""
        self._offer_switches()
        if self.outcome:
            self.picture.add_class("mrskel-stale")
            self.downloads.value = ""
            when_quiet(self._draw)

    def as_shown(self) -> Outcome | None:
        """The outcome, with the switches' settings."""
        if (outcome := self.outcome) is None:
            return None
        names = [describe(point.options) for point in outcome.sweep.points]
        view, picked, points = self.view.value, self.point.value, outcome.sweep.points
        pins = {name: each.sweep for name, each in self.pinned.items()}
        return outcome.showing(
            "cores" if view == "code" else view,
            measure=self.measure.value,
            predict=self.predict.value,
            point=names.index(picked) if picked in names else None,
            pinned={name: each for name, each in pins.items() if each.points is not points},
        )

    def _is_pinned(self, sweep: Sweep) -> bool:
        return any(each.sweep.points is sweep.points for each in self.pinned.values())

    def _offer_switches(self) -> None:
        show_if(self.measure, self.view.value in SPEEDUP_VIEWS)
        show_if(self.predict, self.view.value == "cores")
        show_if(self.point, self.view.value not in ("answer", "code"))

    def _draw(self) -> None:
        if (shown := self.as_shown()) is None:
            return
        show_if(self.panel, True)
        self.title.value = as_html(shown.title, "font-weight: bold")
        self.words.value = self._words(shown)
        try:
            self.picture.value = self._picture(shown)
            self.picture.remove_class("mrskel-stale")
            if self._is_final and shown.sweep.rows:
                self.downloads.value = download_links(shown)
        except Exception as error:  # A view that fails must not end the sweep.
            self.picture.value = error_report(error)
            self.picture.remove_class("mrskel-stale")

    def _picture(self, shown: Outcome) -> str:
        if self.view.value == "code":
            return as_html(shown.code, _CODE_STYLE)
        if reason := shown.why_empty():
            return note(reason)
        if shown.view != "answer":
            return to_svg(shown.figure(), _description(shown))
        # The browser has letters for the words of any language, which matplotlib's font lacks.
        with mpl.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(action="ignore"):
            return to_svg(shown.figure(), _description(shown))

    def _words(self, shown: Outcome) -> str:
        has_summary = self.view.value not in ("answer", "code") and shown.summary
        pins = "; ".join(f"{name}: {each.title}" for name, each in self.pinned.items())
        notes = "".join(as_html(each, _NOTE_STYLE) for each in shown.notes)
        return (as_html(shown.summary) if has_summary else "") + note(pins) + notes


def _description(shown: Outcome) -> str:
    if shown.view == "memory" and shown.chosen_point:
        return f"Memory of {describe(shown.chosen_point.options)}"
    about = dict(_VIEWS.values())[shown.view]
    return about.replace("Speedup", "Self-speedup") if shown.measure == "self_speedup" else about


def _light(outcome: Outcome) -> Outcome:
    """Without the input and the answer, which may be large, or rows that were never measured."""
    sweep = outcome.sweep
    plan = replace(sweep.plan, rows=tuple(row.options for row in sweep.rows))
    return replace(outcome, data=None, sweep=replace(sweep, plan=plan, answer=None))

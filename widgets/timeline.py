"""The Timeline: who ran what and when, in a real run or in its replay on other workers."""

import threading
from typing import Any

import ipywidgets as w
from matplotlib.figure import Figure

from mrskel.measure import LiveTrace
from mrskel.plots import to_svg
from mrskel.plots.timeline import TimelinePlot
from mrskel.runtime import Trace, usable_cores
from mrskel.runtime.options import MAX_WORKERS
from mrskel.skeletons import SkeletonLike
from mrskel.tables import counted
from mrskel.widgets.parts import error_report, labelled, note
from mrskel.widgets.runner import Job, MeasuringWidget, Runner
from mrskel.widgets.zoom import Zoom

_NO_INPUT: Any = sentinel("_NO_INPUT")
_USAGE = "Use Timeline(trace), or Timeline(skeleton, x, **options) to run and trace it"
_PREDICTED_WORKERS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)


class Timeline(MeasuringWidget):
    """A row for each worker of a trace, or of a run of `Timeline(skeleton, x, **options)`.

    That run starts at once, in the background. `trace` holds the latest one.

    >>> import mrskel as ms
    >>> timeline = Timeline(ms.Map(range, abs, sum), 8, workers=2)
    >>> timeline.wait(), timeline.trace.result
    (True, 28)
    >>> timeline.predicted_workers.value = 16
    >>> timeline.plot().axes[0].get_title("left")
    'Predicted, not measured: 16 workers'
    """

    def __init__(self, source: Trace | SkeletonLike, x: Any = _NO_INPUT, **options: Any) -> None:
        if isinstance(source, Trace) != (x is _NO_INPUT) or (x is _NO_INPUT and options):
            raise TypeError(_USAGE)
        self.trace: Trace | None = None
        self._plots: dict[int | None, TimelinePlot] = {}  # by predicted workers
        self._drawing = threading.RLock()  # A run may end while a control is being obeyed.
        self._source, self._x, self._options = source, x, options
        self.picture = w.HTML()
        first = source if isinstance(source, Trace) else LiveTrace(source, x, options)
        self.workers = w.BoundedIntText(
            first.workers, min=1, max=MAX_WORKERS, description="Workers", layout={"width": "160px"}
        )
        self.workers.disabled = options.get("backend") == "sequential"
        self.runner = Runner(self._prepare, self.workers)
        rows = [] if isinstance(source, Trace) else [self.runner.view]
        super().__init__([*rows, *self._make_view_controls(), self.picture])
        if isinstance(source, Trace):
            self._show(source)
        else:
            self.run()

    def run(self) -> None:
        """Trace the skeleton again and return at once, as the Run button does."""
        if isinstance(self._source, Trace):
            raise TypeError(f"This Timeline has no skeleton to run. {_USAGE}")
        super().run()

    def plot(self) -> Figure:
        """The present view as an ordinary image, once any run has ended."""
        self.wait()
        if self.trace is None:
            raise RuntimeError("No run has finished, so there is nothing to plot")
        return self._figure(self.trace)

    def __repr__(self) -> str:
        return f"Timeline({self.trace or self._source!r})"

    def _make_view_controls(self) -> list[w.Widget]:
        self.kind = _switch(Measured=False, Predicted=True)
        self.predicted_workers = w.SelectionSlider(
            options=_PREDICTED_WORKERS, value=8, description="Cores", continuous_update=False
        )
        self.colour = _switch(Phase="phase", Muscle="muscle")
        self._colour_remark, self.zoom = w.HTML(), Zoom(self._redraw)
        self.predicted_workers.observe(lambda _: self._predict(), "value")
        for control in self.kind, self.colour:
            control.observe(lambda _: self._redraw(), "value")
        return [
            labelled("Show", self.kind, self.predicted_workers),
            labelled("Colour by", self.colour, self._colour_remark),
            self.zoom.view,
        ]

    def _prepare(self) -> Job:
        assert not isinstance(self._source, Trace)
        live = LiveTrace(self._source, self._x, self._options | {"workers": self.workers.value})
        self.runner.say("Running, once any other measurement has finished…")
        return Job(lambda: _closing_words(live.run(self._show)), live.cancel)

    def _show(self, trace: Trace) -> None:
        with self._drawing:
            self.trace, self._plots = trace, {None: TimelinePlot(trace)}
            has_phases = any(task.phase for task in trace.tasks)
            self.colour.disabled = not has_phases
            self._colour_remark.value = note("" if has_phases else "This program has no phases.")
            if not has_phases:
                self.colour.value = "muscle"
            if trace.is_predicted:
                self.kind.options = {"As given": False, "Predicted again": True}
            self._redraw()

    def _predict(self) -> None:
        if self.kind.value:
            self._redraw()
        else:
            self.kind.value = True

    def _redraw(self) -> None:
        with self._drawing:
            if self.trace is None:
                return
            try:
                figure = self._figure(self.trace)
                self.picture.value = to_svg(figure, figure.axes[0].get_title("left"))
            except Exception as error:  # ipywidgets would leave it in a log that nobody opens.
                self.picture.value = error_report(error)

    def _figure(self, trace: Trace) -> Figure:
        workers = self.predicted_workers.value if self.kind.value else None
        if workers is not None and workers not in self._plots:  # Only the latest is kept.
            self._plots = {None: self._plots[None], workers: TimelinePlot(trace.replay(workers))}
        plot, (low, high) = self._plots[workers], self.zoom.shares
        seconds = plot.trace.seconds
        return plot.draw(self.colour.value, (low * seconds, high * seconds) if seconds else None)


def _closing_words(trace: Trace) -> str:
    cores = usable_cores()
    crowded = f" Oversubscribed: {trace.workers} workers on {counted(cores, 'core')}."
    return f"Done.{crowded * (trace.workers > cores)}"


def _switch(**options: Any) -> w.ToggleButtons:
    return w.ToggleButtons(options=options, style={"button_width": "120px"})

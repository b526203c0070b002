"""The StreamLab: lay out a pipeline of farms, and see it measured beside the textbook."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets as w
from matplotlib.figure import Figure

from mrskel.measure import LiveStreams, StreamComparison, StreamModel
from mrskel.measure import stream_model as limits
from mrskel.measure.stream_model import SleepingStage, milliseconds
from mrskel.plots import to_svg
from mrskel.widgets.parts import as_html, button, labelled, note, wrapping_row
from mrskel.widgets.runner import Job, MeasuringWidget, Runner

_OPENING_STAGES = (("read", 0.01), ("blur", 0.06, 2), ("write", 0.02))
_STALE = "The plot is of earlier stages. Press Run to measure those above."
_ABOUT = "Each stage sleeps for its time over every item. A width above 1 makes it a farm."


class StreamLab(MeasuringWidget):
    """Set stage times and farm widths; press Run; compare throughput with the textbook's.

    `stages` are `(name, seconds)` or `(name, seconds, width)`. `timed` holds the latest results.

    >>> lab = StreamLab([("read", 0.01), ("blur", 0.06, 2)])
    >>> lab.model.verdict
    'The bottleneck is blur: 60 ms / width 2 gives a result every 30 ms.'
    """

    def __init__(self, stages: Iterable[Sequence[Any]] = _OPENING_STAGES) -> None:
        self.timed: StreamComparison | None = None
        self.rows = [self._new_row(stage) for stage in StreamModel.of(stages).stages]
        self._form, self.textbook = w.VBox(), w.HTML()
        self.staleness, self.picture = w.HTML(), w.HTML()
        self.add_button = button("Add a stage", "plus", self._add)
        self.progress = w.FloatProgress(max=1, layout={"flex": "1", "min_width": "80px"})
        self.runner = Runner(self._prepare, self.add_button, self.progress)
        form = [w.HTML(note(_ABOUT)), self._form, labelled("Textbook", self.textbook)]
        super().__init__([*form, self.runner.view, self.staleness, self.picture])
        self._refresh()

    @property
    def model(self) -> StreamModel:
        """The stages as they are set now."""
        return StreamModel.of(row.stage for row in self.rows)

    def plot(self) -> Figure:
        """The stages as they are set now, as an ordinary image. It measures them if need be."""
        self.wait()
        is_current = self.timed and self.timed.pipeline.model == self.model
        return (self.timed if self.timed and is_current else LiveStreams(self.model).run()).plot()

    def __repr__(self) -> str:
        return f"StreamLab({[tuple(stage) for stage in self.model.stages]})"

    def _new_row(self, stage: SleepingStage) -> StageRow:
        return StageRow(stage, on_change=self._refresh, on_remove=self._remove)

    def _add(self) -> None:
        if len(self.rows) < limits.MOST_STAGES:
            taken = {row.name.value for row in self.rows}
            names = (f"stage {len(self.rows) + more}" for more in range(1, len(taken) + 2))
            name = next(name for name in names if name not in taken)
            self.rows.append(self._new_row(SleepingStage(name, 0.02)))
            self._refresh()

    def _remove(self, row: StageRow) -> None:
        if row in self.rows and len(self.rows) > 1:  # A double click arrives twice.
            self.rows.remove(row)
            self._refresh()

    def _refresh(self) -> None:
        model = self.model
        self._form.children = [row.view for row in self.rows]
        self.add_button.disabled = len(self.rows) == limits.MOST_STAGES
        for row in self.rows:
            row.remove_button.disabled = len(self.rows) == 1
        normal = f"{milliseconds(model.latency)} / width {model.workers}"
        self.textbook.value = as_html(
            f"{model.verdict}\nNormal form, one farm of all the stages: "
            f"{normal} gives a result every {milliseconds(model.normal_form.service_time)}."
        )
        self._mark_if_stale()

    def _mark_if_stale(self) -> None:
        is_stale = self.timed and self.timed.pipeline.model != self.model
        self.staleness.value = note(_STALE if is_stale else "")

    def _prepare(self) -> Job:
        live = LiveStreams(self.model)
        self.progress.value = 0
        self.runner.say("Waiting for any other measurement to finish…")
        return Job(lambda: _closing_words(live.run(self._report, self._show)), live.cancel)

    def _report(self, form: str, share: float) -> None:
        self.progress.value = share
        self.runner.say(f"Measuring the {form}…")

    def _show(self, timed: StreamComparison) -> None:
        self.timed = timed
        self.picture.value = to_svg(timed.plot(), f"Throughput. {timed.pipeline.model.verdict}")
        self._mark_if_stale()


def _closing_words(timed: StreamComparison) -> str:
    first, second = len(timed.pipeline.arrivals), len(timed.normal_form.arrivals)
    return f"Done: {first:,} items through the pipeline, {second:,} through its normal form."


class StageRow:
    """The controls of one stage."""

    def __init__(
        self,
        stage: SleepingStage,
        on_change: Callable[[], None],
        on_remove: Callable[[StageRow], None],
    ) -> None:
        self.name = w.Text(stage.name, placeholder="Name", layout={"width": "120px"})
        self.milliseconds = w.BoundedFloatText(
            round(1000 * stage.seconds, 9),
            min=1000 * limits.LEAST_SECONDS,
            max=1000 * limits.MOST_SECONDS,
            step=1,
            description="Time (ms)",
            layout={"width": "170px"},
        )
        self.width = w.IntSlider(stage.width, min=1, max=limits.MOST_WIDTH, description="Width")
        self.remove_button = button("Remove", "times", lambda: on_remove(self))
        self.view = wrapping_row(self.name, self.milliseconds, self.width, self.remove_button)
        for control in self.name, self.milliseconds, self.width:
            control.observe(lambda _: on_change(), "value")

    @property
    def stage(self) -> SleepingStage:
        return SleepingStage(self.name.value, self.milliseconds.value / 1000, self.width.value)

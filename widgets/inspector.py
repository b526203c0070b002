"""The StoreInspector: a form for `inspect_store`, and buttons that move through its steps."""

from functools import partial
from typing import Any

import ipywidgets as w

from mrskel.measure.inspecting import SCHEMES, THESIS_DIAGRAMS, Recording, Step, inspect_store
from mrskel.measure.inspecting.diagrams import find_diagram
from mrskel.measure.inspecting.schemes import (
    MOST_SLOTS,
    MOST_THREADS,
    MOST_WORDS,
    SENTENCE,
    checked_setting,
)
from mrskel.plots.store_steps import draw_step
from mrskel.widgets.parts import button, error_report, labelled, note

_PACES = {"slow": 3000, "medium": 1500, "fast": 400}  # milliseconds for a step


class StoreInspector(w.VBox):  # type: ignore[misc]  # ipywidgets has no type hints
    """Type a sentence, pick a scheme, and step or play as its pairs go through the real store.

    The arguments are those of `inspect_store`. `diagram="4.6"` opens on one of the thesis's
    diagrams instead. `step` is the step on show, which a cell can keep as ordinary output.

    >>> inspector = StoreInspector("to be or not to be", "phoenix")
    >>> inspector.move(1)
    >>> inspector.step.sentence
    'Thread 0 puts “to” in bucket ..., which was empty.'
    """

    def __init__(
        self,
        text: str = SENTENCE,
        store: str = "cached",
        *,
        workers: int = 2,
        buckets: int | None = None,
        cache_slots: int | None = None,
        diagram: str | None = None,
    ) -> None:
        checked_setting(text, store, workers, buckets, cache_slots)
        self.recording: Recording | None = None
        self._is_filling_in = self._is_halted = False
        self.about, self.unused, self.picture = w.HTML(), w.HTML(), w.HTML()
        super().__init__([*self._form(text), *self._player(), self.picture])
        if diagram is None:
            self._fill_in(store, workers, buckets, cache_slots)
        else:
            self.show_diagram(diagram)

    @property
    def step(self) -> Step | None:
        """The step on show, unless an error is."""
        return self.recording[self.position.value] if self.recording else None

    def move(self, steps: int) -> None:
        """Go forwards or back, as the buttons do."""
        self._halt()
        self.position.value += steps

    def show_diagram(self, name: str) -> None:
        """Go to the thesis's diagram "4.3", "4.4", "4.5" or "4.6" of the sentence."""
        diagram = find_diagram(name)
        self._fill_in(**diagram.options)
        if self.recording:
            self.position.value = diagram.step_in(self.recording).number

    def __repr__(self) -> str:
        setting = self.recording.setting.options if self.recording else {}
        options = "".join(f", {name}={value!r}" for name, value in setting.items())
        return f"StoreInspector({self.text.value!r}{options})"

    def _form(self, text: str) -> list[w.Widget]:
        self.text = w.Text(
            text,
            placeholder=f"Up to {MOST_WORDS} words, then Enter",
            continuous_update=False,
            layout={"flex": "1"},
        )
        self.store = w.ToggleButtons(options=list(SCHEMES), style={"button_width": "auto"})
        self.threads = _number("Threads", MOST_THREADS)
        self.buckets = _number("Buckets", MOST_SLOTS)
        self.cache_slots = _number("Cache slots", MOST_SLOTS)
        for control in self.text, self.store, self.threads, self.buckets, self.cache_slots:
            control.observe(self._on_change, "value")
        sizes = labelled("Sizes", self.threads, self.buckets, self.cache_slots, self.unused)
        scheme = labelled("Scheme", self.store)
        return [labelled("Sentence", self.text), scheme, labelled("", self.about), sizes]

    def _player(self) -> list[w.Widget]:
        self.position = w.IntSlider(layout={"flex": "1", "min_width": "160px"})
        self.play = w.Play(interval=_PACES["medium"], show_repeat=False)
        pace = w.Dropdown(options=_PACES, value=self.play.interval, layout={"width": "auto"})
        self.back = button("Back", "step-backward", partial(self.move, -1), least="0")
        self.next = button("Next", "step-forward", partial(self.move, 1), least="0")
        self.position.observe(self._draw, "value")
        self.play.observe(self._on_tick, "value")
        self._links = [
            w.dlink((self.position, "value"), (self.play, "value")),
            w.dlink((self.position, "max"), (self.play, "max")),
            w.dlink((pace, "value"), (self.play, "interval")),
        ]
        diagrams = (
            button(f"{number} {diagram.title}", "", partial(self.show_diagram, number), least="0")
            for number, diagram in THESIS_DIAGRAMS.items()
        )
        steps = labelled("Step", self.back, self.next, self.play, pace, self.position)
        return [labelled("Thesis", *diagrams), steps]

    def _halt(self) -> None:
        self.play.playing, self._is_halted = False, True

    def _on_tick(self, change: dict[str, Any]) -> None:
        """The player ticks in the browser, so a tick can arrive after a button has halted it."""
        self._is_halted &= not self.play.playing
        if self._is_halted and change["new"] > 0:  # zero comes from the player's own Stop
            self.play.value = self.position.value
        else:
            self.position.value = change["new"]

    def _on_change(self, change: dict[str, Any]) -> None:
        if self._is_filling_in:
            return
        if change["owner"] is self.store:
            self._fill_in(self.store.value, self.threads.value)
        else:
            self._record()

    def _fill_in(
        self, store: str, workers: int, buckets: int | None = None, cache_slots: int | None = None
    ) -> None:
        """Set the whole form, and record only once."""
        scheme, self._is_filling_in = SCHEMES[store], True
        self.store.value, self.threads.value = store, workers
        self.threads.disabled = store == "serial"
        self.buckets.description = scheme.buckets_label
        _offer(self.buckets, buckets or scheme.usual_buckets)
        _offer(self.cache_slots, cache_slots or scheme.usual_cache_slots)
        self.unused.value = note("" if scheme.usual_cache_slots else 'Only "cached" has a cache.')
        self.about.value, self._is_filling_in = note(scheme.about), False
        self._record()

    def _record(self) -> None:
        self._halt()
        self.recording, self.position.value = None, 0
        try:
            self.recording = inspect_store(
                self.text.value,
                self.store.value,
                workers=self.threads.value,
                buckets=None if self.buckets.disabled else self.buckets.value,
                cache_slots=None if self.cache_slots.disabled else self.cache_slots.value,
            )
        except Exception as error:
            self.picture.value = error_report(error)
        self.position.max = len(self.recording) - 1 if self.recording else 0
        self._draw()

    def _draw(self, _: object = None) -> None:
        self.back.disabled = self.position.value == 0
        self.next.disabled = self.position.value == self.position.max
        if step := self.step:
            self.picture.value = draw_step(step)


def _number(label: str, most: int) -> w.Dropdown:
    style, layout = {"description_width": "initial"}, {"width": "auto"}
    return w.Dropdown(options=range(1, most + 1), description=label, style=style, layout=layout)


def _offer(control: w.Dropdown, value: int | None) -> None:
    control.disabled, control.value = value is None, value

"""The top of the Explorer's form: which program, and on what input."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w

from mrskel.widgets.catalogue import Application
from mrskel.widgets.choices import Choices
from mrskel.widgets.data_sets import SKEWS
from mrskel.widgets.file_form import FileForm
from mrskel.widgets.parts import labelled, note, show_if


class InputForm:
    """Each list offers what suits the one before it. `on_change` hears of a new application."""

    def __init__(
        self, applications: Sequence[Application], start: Choices, on_change: Callable[[], None]
    ) -> None:
        self._applications = tuple(applications)
        names = dict.fromkeys(each.name for each in applications)
        self.application = _dropdown("Application", list(names), start.application.name)
        self.grain, self.data_set = _dropdown("Grain"), _dropdown("Data set")
        self.size = _dropdown("Size")
        skews = [(f"skew: {each:g}", each) for each in sorted({*SKEWS, start.skew})]
        self.skew = _dropdown(
            "Zipf's law: 0 is even, 1 is prose, 2 has one hot key", skews, start.skew
        )
        self.own_file = FileForm(start.file, start.reading)
        self.about = w.HTML()
        lists = self.application, self.grain, self.data_set, self.size, self.skew
        self.rows = labelled("Program", *lists, self.about), self.own_file.view
        self._offer_grains()
        self.grain.value = start.application
        self._offer_data_sets()
        self.data_set.value = start.data_set
        self._offer_details(size=start.size)
        self.application.observe(lambda _: self._offer_grains(), "value")
        self.grain.observe(lambda _: self._offer_data_sets(), "value")
        self.grain.observe(lambda _: on_change(), "value")
        self.data_set.observe(lambda _: self._offer_details(), "value")
        self.size.observe(lambda _: self._describe(), "value")
        self.skew.observe(lambda _: self._describe(), "value")

    def values(self) -> dict[str, Any]:
        """This part of `Choices`."""
        return {
            "application": self.grain.value,
            "data_set": self.data_set.value,
            "size": self.size.value,
            "skew": self.skew.value,
            "file": self.own_file.path.value.strip(),
            "reading": self.own_file.reading.value,
        }

    def _offer_grains(self) -> None:
        grains = [each for each in self._applications if each.name == self.application.value]
        _offer(self.grain, [(f"grain: {each.grain}", each) for each in grains], grains[0])

    def _offer_data_sets(self) -> None:
        """Stay with the same data set, if the new program can read it."""
        offered, before = self.grain.value.data_sets, self.data_set.value
        kept = before if before in offered else next(iter(offered), None)
        _offer(self.data_set, [(each.name, each) for each in offered], kept)

    def _offer_details(self, size: int | None = None) -> None:
        data_set = self.data_set.value
        sizes = data_set.sizes if data_set else ()
        size = (size or data_set.usual_size) if sizes else None
        sizes = sorted({*sizes, size}) if size else []
        _offer(self.size, [(f"size: {each:,}", each) for each in sizes], size)
        show_if(self.skew, bool(data_set and data_set.takes("skew")))
        self.own_file.suit(data_set)
        self._describe()

    def _describe(self) -> None:
        data_set, size = self.data_set.value, self.size.value
        if data_set is None:
            about = self.grain.value.about_input
        elif data_set.takes("file"):
            about = "Drop a file of over 10 MB on the file browser, and give its path."
        else:
            about = data_set.about.format(size=size or 0, skew=self.skew.value)
        self.about.value = note(about)


def _dropdown(tooltip: str, options: Sequence[Any] = (), value: Any = None) -> w.Dropdown:
    return w.Dropdown(options=options, value=value, tooltip=tooltip, layout={"width": "auto"})


def _offer(dropdown: w.Dropdown, options: Sequence[tuple[str, Any]], value: Any) -> None:
    dropdown.options = options
    dropdown.value = value
    show_if(dropdown, len(options) > 1)

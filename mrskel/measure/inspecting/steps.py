"""What a store held at one moment, as plain values: panels of rows of cells of entries."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

lazy from mrskel.plots.store_steps import draw_recording, draw_step
lazy from mrskel.skeletons.diagram import Diagram

_MOST_VALUES_SHOWN = 5


@dataclass(frozen=True)
class Entry:
    """A key with its list of values, or with one value. `mark` is what just happened to it.

    >>> print(Entry("the", (1, 1), "hit"))
    the [1 1] <hit>
    """

    key: str
    value: int | tuple[int, ...]
    mark: str = ""

    @property
    def value_text(self) -> str:
        if isinstance(self.value, int):
            return str(self.value)
        if len(self.value) > _MOST_VALUES_SHOWN and len(set(self.value)) == 1:
            return f"[{self.value[0]} \N{MULTIPLICATION SIGN} {len(self.value)}]"
        return f"[{' '.join(map(str, self.value))}]"

    def __str__(self) -> str:
        return f"{self.key} {self.value_text}" + (f" <{self.mark}>" if self.mark else "")


@dataclass(frozen=True)
class Cell:
    """A slot, a bucket or a list, as wide as `span` others."""

    label: str
    entries: tuple[Entry, ...] = ()
    span: int = 1


@dataclass(frozen=True)
class Row:
    """What one thread owns, or what all share."""

    label: str
    cells: tuple[Cell, ...]

    @property
    def entries(self) -> list[Entry]:
        return [entry for cell in self.cells for entry in cell.entries]

    def __str__(self) -> str:
        filled = (cell for cell in self.cells if cell.entries)
        cells = (f"{c.label and c.label + ': '}{', '.join(map(str, c.entries))}" for c in filled)
        return f"{self.label} | {' | '.join(cells)}"


@dataclass(frozen=True)
class Panel:
    """One kind of structure, such as the caches."""

    title: str
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Setting:
    """What was recorded. An option that the store does not have is `None`."""

    text: str
    store: str
    threads: int
    buckets: int | None
    cache_slots: int | None

    @property
    def options(self) -> dict[str, Any]:
        """The options of the same run, made in the usual way."""
        sizes = {"buckets": self.buckets, "cache_slots": self.cache_slots}
        given = {name: size for name, size in sizes.items() if size}
        return {"store": self.store, "workers": self.threads, **given}


@dataclass(frozen=True, repr=False)
class Step:
    """One thing that a store did, and all that it held afterwards. A notebook draws it."""

    setting: Setting
    number: int
    phase: str
    phases: tuple[str, ...]
    sentence: str
    panels: Mapping[str, Panel]
    counters: Mapping[str, int]
    pipeline: Diagram | None = None

    def __repr__(self) -> str:
        lines = [f"{self.setting.store}, step {self.number} ({self.phase}): {self.sentence}"]
        for panel in self.panels.values():
            lines += [panel.title, *(f"  {row}" for row in panel.rows)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return draw_step(self)


@dataclass(frozen=True, repr=False)
class Recording:
    """Every step from the pairs to the `result`. `recording[n]` is step n."""

    setting: Setting
    steps: tuple[Step, ...]
    result: Mapping[Any, int]

    def __getitem__(self, number: int) -> Step:
        if not -len(self) <= number < len(self):
            raise IndexError(f"There is no step {number}: the steps are 0 to {len(self) - 1}")
        return self.steps[number]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __repr__(self) -> str:
        return "\n".join(f"{step.number:3}  {step.sentence}" for step in self)

    def _repr_html_(self) -> str:
        return draw_recording(self)

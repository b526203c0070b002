"""The thesis's diagrams of the stores, each found among the steps of a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mrskel.measure.inspecting.schemes import SENTENCE, inspect_store
from mrskel.measure.inspecting.steps import Recording, Step


def _marks(step: Step, mark: str, panel: str) -> int:
    rows = step.panels[panel].rows if panel in step.panels else ()
    return sum(entry.mark == mark for row in rows for entry in row.entries)


def _fullest_column(step: Step) -> tuple[int, int, int]:
    rows = step.panels["column"].rows if "column" in step.panels else ()
    keys = len(rows[0].entries) if rows else 0
    return len(rows), keys, _marks(step, "merged", "column")


@dataclass(frozen=True)
class ThesisDiagram:
    """The options of a recording, and how well each of its steps would serve as the diagram."""

    title: str
    options: dict[str, Any]
    merit: Callable[[Step], Any]

    def step_in(self, recording: Recording) -> Step:
        return max(reversed(recording.steps), key=self.merit)


THESIS_DIAGRAMS = {
    "4.3": ThesisDiagram(
        "cache",
        {"store": "cached", "workers": 2},
        lambda step: (_marks(step, "evicted", "table"), step.phase == "store"),
    ),
    "4.4": ThesisDiagram(
        "hash array", {"store": "phoenix", "workers": 1}, lambda step: step.phase == "store"
    ),
    "4.5": ThesisDiagram("pipeline", {"store": "phoenix", "workers": 2}, lambda step: step.number),
    "4.6": ThesisDiagram("join", {"store": "phoenix", "workers": 4, "buckets": 2}, _fullest_column),
}


def find_diagram(name: str) -> ThesisDiagram:
    """A diagram, by its number or its title."""
    for number, diagram in THESIS_DIAGRAMS.items():
        if str(name) in (number, diagram.title):
            return diagram
    names = ", ".join(f"{number!r} ({each.title!r})" for number, each in THESIS_DIAGRAMS.items())
    raise ValueError(f"The diagrams are {names}, not {name!r}")


def thesis_diagram(name: str, text: str = SENTENCE) -> Step:
    """One of the thesis's diagrams, as a step of a real store's work on `text`.

    They are "4.3" or "cache", "4.4" or "hash array", "4.5" or "pipeline", and "4.6" or "join".

    >>> [row.label for row in thesis_diagram("4.6").panels["column"].rows]
    ['column ...', 'round 1', 'round 2']
    """
    diagram = find_diagram(name)
    return diagram.step_in(inspect_store(text, **diagram.options))

"""Drive a store's real structures one pair at a time, and read them back after each.

`recorder` maps the sentence and keeps the steps. `tables`, `phoenix` and `folding` know where
each scheme keeps its pairs, but never where a pair should go: the store decides that.
"""

from mrskel.measure.inspecting.recording import (
    SCHEMES,
    THESIS_DIAGRAMS,
    inspect_store,
    thesis_diagram,
)
from mrskel.measure.inspecting.steps import Cell, Entry, Panel, Recording, Row, Setting, Step

__all__ = [
    "SCHEMES",
    "THESIS_DIAGRAMS",
    "Cell",
    "Entry",
    "Panel",
    "Recording",
    "Row",
    "Setting",
    "Step",
    "inspect_store",
    "thesis_diagram",
]

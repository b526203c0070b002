"""Drive a store's real structures one pair at a time, and read them back after each.

`recorder` maps the sentence and keeps the steps. `one_table`, `phoenix` and `folding` know
where each scheme keeps its pairs, but never where a pair should go: the store decides that.
"""

from mrskel.measure.inspecting.diagrams import THESIS_DIAGRAMS, thesis_diagram
from mrskel.measure.inspecting.schemes import SCHEMES, inspect_store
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

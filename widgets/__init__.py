"""Notebook widgets: controls and wiring. `mrskel.measure` measures and `mrskel.plots` draws."""

from mrskel.widgets.catalogue import APPLICATIONS, Application
from mrskel.widgets.explorer import Explorer, explore
from mrskel.widgets.inspector import StoreInspector
from mrskel.widgets.outcome import Outcome
from mrskel.widgets.stream_lab import StreamLab
from mrskel.widgets.thesis import Thesis
from mrskel.widgets.timeline import Timeline

__all__ = [
    "APPLICATIONS",
    "Application",
    "Explorer",
    "Outcome",
    "StoreInspector",
    "StreamLab",
    "Thesis",
    "Timeline",
    "explore",
]

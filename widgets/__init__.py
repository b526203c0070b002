"""Notebook widgets: controls and wiring. `mrskel.measure` measures and `mrskel.plots` draws."""

from mrskel.widgets.catalogue import APPLICATIONS, Application
from mrskel.widgets.explorer import Explorer

__all__ = ["APPLICATIONS", "Application", "Explorer"]

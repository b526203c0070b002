"""Records in, matplotlib Figure out. Nothing here measures, and nothing uses pyplot."""

from mrskel.plots.figures import to_svg
from mrskel.plots.laws import plot_laws
from mrskel.plots.memory import plot_memory
from mrskel.plots.phases import plot_phases
from mrskel.plots.streams import plot_streams
from mrskel.plots.style import PHASE_COLOURS, STORE_COLOURS, phase_colour
from mrskel.plots.sweeps import plot_sweep
from mrskel.plots.timeline import plot_timeline
from mrskel.plots.trace_display import trace_html

__all__ = [
    "PHASE_COLOURS",
    "STORE_COLOURS",
    "phase_colour",
    "plot_laws",
    "plot_memory",
    "plot_phases",
    "plot_streams",
    "plot_sweep",
    "plot_timeline",
    "to_svg",
    "trace_html",
]

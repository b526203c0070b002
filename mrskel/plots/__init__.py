"""Records in, matplotlib Figure out. Nothing here measures, and nothing uses pyplot."""

from mrskel.plots.figures import to_svg
from mrskel.plots.laws import plot_laws
from mrskel.plots.memory import plot_memory
from mrskel.plots.phases import plot_phases
from mrskel.plots.style import PHASE_COLOURS, STORE_COLOURS, phase_colour
from mrskel.plots.sweeps import plot_sweep

__all__ = [
    "PHASE_COLOURS",
    "STORE_COLOURS",
    "phase_colour",
    "plot_laws",
    "plot_memory",
    "plot_phases",
    "plot_sweep",
    "to_svg",
]

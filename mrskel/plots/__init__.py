"""Records in, matplotlib Figure out. Nothing here measures, and nothing uses pyplot."""

from mrskel.plots.figures import to_svg
from mrskel.plots.memory import plot_memory
from mrskel.plots.style import STORE_COLOURS
from mrskel.plots.sweeps import plot_sweep

__all__ = ["STORE_COLOURS", "plot_memory", "plot_sweep", "to_svg"]

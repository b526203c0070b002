"""Where intermediate data lives: one counted allocator, and the runs that stores export."""

from mrskel.memory.heap import Heap
from mrskel.memory.runs import PairRun

__all__ = ["Heap", "PairRun"]

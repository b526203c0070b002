"""Where intermediate data lives: a bounded heap, its generations and collectors, and spilling."""

from mrskel.memory.heap import Heap, HeapFullError
from mrskel.memory.runs import PairRun

__all__ = ["Heap", "HeapFullError", "PairRun"]

"""Measure how a program's speed and memory depend on the options of its run."""

from mrskel.measure import laws
from mrskel.measure.memory_use import MemoryUse
from mrskel.measure.plan import SweepPlan, combinations
from mrskel.measure.records import Measure, Point, Sweep
from mrskel.measure.sweeping import AnswerMismatchError, LiveSweep, sweep

__all__ = [
    "AnswerMismatchError",
    "LiveSweep",
    "Measure",
    "MemoryUse",
    "Point",
    "Sweep",
    "SweepPlan",
    "combinations",
    "laws",
    "sweep",
]

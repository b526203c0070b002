"""Measure how a program's speed and memory depend on the options of its run."""

from mrskel.measure import laws
from mrskel.measure.features import Features
from mrskel.measure.live_trace import LiveTrace
from mrskel.measure.machine import Machine, describe_machine
from mrskel.measure.memory_use import MemoryUse
from mrskel.measure.plan import SweepPlan, combinations
from mrskel.measure.saving import load_sweep
from mrskel.measure.stream_model import StreamModel
from mrskel.measure.stream_timing import LiveStreams, StreamComparison, time_stream
from mrskel.measure.sweep_results import Measure, Point, Sweep
from mrskel.measure.sweeping import AnswerMismatchError, LiveSweep, sweep
from mrskel.measure.tolerant import TolerantSweep
from mrskel.measure.tuning import LearnedTuner, Tuning, learn, training_sweeps, tune
from mrskel.measure.workloads import Workload

__all__ = [
    "AnswerMismatchError",
    "Features",
    "LearnedTuner",
    "LiveStreams",
    "LiveSweep",
    "LiveTrace",
    "Machine",
    "Measure",
    "MemoryUse",
    "Point",
    "StreamComparison",
    "StreamModel",
    "Sweep",
    "SweepPlan",
    "TolerantSweep",
    "Tuning",
    "Workload",
    "combinations",
    "describe_machine",
    "laws",
    "learn",
    "load_sweep",
    "sweep",
    "time_stream",
    "training_sweeps",
    "tune",
]

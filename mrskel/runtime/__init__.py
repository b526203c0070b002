"""Where muscles run: the options of a run, one scheduler, and the record it keeps."""

from mrskel.runtime.cores import single_threaded_blas, usable_cores
from mrskel.runtime.launch import RunFuture
from mrskel.runtime.options import Options
from mrskel.runtime.requests import All, Call, Label, Muscle, Plan
from mrskel.runtime.run import Cancelled, Run
from mrskel.runtime.stages import Stage
from mrskel.runtime.streams import Stream
from mrskel.runtime.trace import Task, Trace

__all__ = [
    "All",
    "Call",
    "Cancelled",
    "Label",
    "Muscle",
    "Options",
    "Plan",
    "Run",
    "RunFuture",
    "Stage",
    "Stream",
    "Task",
    "Trace",
    "single_threaded_blas",
    "usable_cores",
]

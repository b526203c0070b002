"""Algorithmic skeletons and shared-memory MapReduce.

>>> import mrskel as ms
>>> ms.Map(str.split, len, max).run("to be or not")
3
"""

from mrskel import datasets, generate, shipped, tables
from mrskel.inputs import Shared, Text, lines, read_image, read_points, read_text, words
from mrskel.mapreduce import Emit, MapReduce, Result
from mrskel.memory import HeapFullError
from mrskel.native import CompileError, jit, nearest
from mrskel.native.hints import prefetch
from mrskel.runtime import Stream, Trace, single_threaded_blas
from mrskel.skeletons import (
    DaC,
    Farm,
    For,
    Fork,
    If,
    Map,
    Pipe,
    Reduce,
    Scan,
    Seq,
    Skeleton,
    Stencil,
    While,
)
lazy from mrskel import apps
lazy from mrskel.checking import check
lazy from mrskel.measure import Sweep, laws, learn, load_sweep, sweep, tune
lazy from mrskel.measure.inspecting import inspect_store, thesis_diagram

shipped.link_checkout_folders()

__all__ = [
    "CompileError",
    "DaC",
    "Emit",
    "Farm",
    "For",
    "Fork",
    "HeapFullError",
    "If",
    "Map",
    "MapReduce",
    "Pipe",
    "Reduce",
    "Result",
    "Scan",
    "Seq",
    "Shared",
    "Skeleton",
    "Stencil",
    "Stream",
    "Sweep",
    "Text",
    "Trace",
    "While",
    "apps",
    "check",
    "datasets",
    "generate",
    "inspect_store",
    "jit",
    "laws",
    "learn",
    "lines",
    "load_sweep",
    "nearest",
    "prefetch",
    "read_image",
    "read_points",
    "read_text",
    "single_threaded_blas",
    "sweep",
    "tables",
    "thesis_diagram",
    "tune",
    "words",
]

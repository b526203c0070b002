"""The experiments of "A MapReduce Skeleton for Skandium", each with a test of its claim.

schemes, manual, buckets, pooling, collecting   the nine definitions, listed in `catalogue`
experiment, workloads, heaps, scale, by_hand    what they are made of
rounds, records                                 how they are measured
verdicts, findings                              how they are judged
reproduction, drawing, page, folder             how they are shown
"""

from mrskel.thesis.catalogue import EXPERIMENTS
from mrskel.thesis.experiment import Experiment
from mrskel.thesis.findings import Finding
from mrskel.thesis.folder import write_figures
from mrskel.thesis.reproduction import LiveReproduction, Reproduction, reproduce
from mrskel.thesis.scale import Scale
from mrskel.thesis.verdicts import Verdict

__all__ = [
    "EXPERIMENTS",
    "Experiment",
    "Finding",
    "LiveReproduction",
    "Reproduction",
    "Scale",
    "Verdict",
    "reproduce",
    "write_figures",
]

"""What each skeleton means, written once as a plan that any back end can run."""

from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.control import For, If, While
from mrskel.skeletons.data_parallel import DaC, Fork, Map
from mrskel.skeletons.phase import Phase
from mrskel.skeletons.reduce_scan import Reduce, Scan
from mrskel.skeletons.seq import Seq, SkeletonLike, as_skeleton
from mrskel.skeletons.stencil import Stencil
from mrskel.skeletons.task_parallel import Farm, Pipe

__all__ = [
    "DaC",
    "Farm",
    "For",
    "Fork",
    "If",
    "Map",
    "Phase",
    "Pipe",
    "Reduce",
    "Scan",
    "Seq",
    "Skeleton",
    "SkeletonLike",
    "Stencil",
    "While",
    "as_skeleton",
]

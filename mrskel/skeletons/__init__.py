"""What each skeleton means, written once as a plan that any back end can run."""

from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.control import For, If, While
from mrskel.skeletons.data_parallel import DaC, Fork, Map
from mrskel.skeletons.phase import Phase
from mrskel.skeletons.seq import Seq, SkeletonLike, as_skeleton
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
    "Seq",
    "Skeleton",
    "SkeletonLike",
    "While",
    "as_skeleton",
]

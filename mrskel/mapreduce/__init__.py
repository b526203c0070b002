"""The MapReduce skeleton, the stock muscles that it is made of, and its result."""

from mrskel.mapreduce.program import Emit
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.skeleton import MapReduce

__all__ = ["Emit", "MapReduce", "Result"]

"""How large an experiment is on this machine, and which points it measures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mrskel.runtime import usable_cores
from mrskel.runtime.sizes import default_heap
from mrskel.thesis.verdicts import LEAST_ROUNDS

_ROUNDS = 12
_LARGEST_SIZE = 8  # Beyond it, the runs on one worker would take most of an hour.
_BYTES_FOR_A_SIZE = 500e6
_MOST_WORKER_COUNTS = 32
_LEAST_HEAP, _LEAST_HEAP_FOR_A_CORE, _HEAP_RANGE = 4e6, 1e6, 40
_BYTES_FOR_A_BUCKET = 8


@dataclass(frozen=True)
class Scale:
    """Inputs are in proportion to `size`, which is 1 for a full run on two cores.

    >>> Scale.of(cores=16, memory=8e9).workers
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    """

    cores: int
    memory: float
    size: float
    rounds: int
    is_quick: bool

    @classmethod
    def here(cls, quick: bool = False) -> Self:
        """The scale for this machine's cores and free memory."""
        return cls.of(usable_cores(), default_heap(), quick)

    @classmethod
    def of(cls, cores: int, memory: float, quick: bool = False) -> Self:
        """Each core gets the same work on any machine, as far as memory and patience allow."""
        size = max(1, min(cores / 2, _LARGEST_SIZE, memory // _BYTES_FOR_A_SIZE))
        if quick:
            return cls(cores, memory, size / 3, LEAST_ROUNDS, quick)
        return cls(cores, memory, size, _ROUNDS, quick)

    @property
    def workers(self) -> list[int]:
        """The numbers of workers to measure, evenly spread from one to all the cores."""
        counts = np.linspace(1, self.cores, min(self.cores, _MOST_WORKER_COUNTS))
        return [round(count) for count in counts]

    def heaps(self, roomy: float) -> list[int]:
        """Sizes in equal steps of a logarithm, up to one that is `roomy` enough not to fill."""
        least = max(_LEAST_HEAP, _LEAST_HEAP_FOR_A_CORE * self.cores, roomy / _HEAP_RANGE)
        sizes = np.geomspace(least, max(roomy, 4 * least), 3 if self.is_quick else 5)
        return [int(float(f"{size:.2g}")) for size in sizes]

    @property
    def buckets(self) -> list[int]:
        """From Phoenix's 256 up to arrays far beyond the caches, if the memory holds them."""
        most = max(2**16, self.memory / 3 / _BYTES_FOR_A_BUCKET / self.cores)
        return [2**bits for bits in range(8, 25, 4 if self.is_quick else 2) if 2**bits <= most]

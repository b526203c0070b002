"""The textbook laws of speedup. `workers` may be a number or an array.

>>> import mrskel as ms
>>> float(ms.laws.amdahl(serial=0.1, workers=9))
5.0
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.optimize import nnls

LEAST_COUNTS_FOR_SCALABILITY = 3  # beyond one worker; two would fit its two parameters exactly


def amdahl(serial: float, workers: ArrayLike) -> Any:
    """The speedup on a fixed input, if the share `serial` of one worker's time cannot be divided.

    >>> amdahl(0.5, [1, 3]).tolist()
    [1.0, 1.5]
    """
    return _counts(workers) / (1 + _share(serial) * (_counts(workers) - 1))


def gustafson(serial: float, workers: ArrayLike) -> Any:
    """The speedup if the parallel part of the input grows with the workers.

    >>> float(gustafson(0.5, 9))
    5.0
    """
    return _share(serial) + (1 - serial) * _counts(workers)


def karp_flatt(speedup: ArrayLike, workers: ArrayLike) -> Any:
    """The serial share for which Amdahl's law gives this speedup. NaN on one worker.

    If it rises with the workers, overhead is growing. If it is level, serial work is the limit.

    >>> float(karp_flatt(speedup=1.5, workers=3))
    0.5
    """
    counts = _counts(workers)
    return (counts / _speedups(speedup) - 1) / np.where(counts > 1, counts - 1, np.nan)


def work_span_bounds(work: float, span: float, workers: ArrayLike) -> tuple[Any, Any]:
    """The least speedup of any scheduler that keeps workers busy, and the most of any at all.

    >>> [float(bound) for bound in work_span_bounds(work=9, span=1, workers=4)]
    [3.0, 4.0]
    """
    if not 0 < span <= work:
        raise ValueError(f"span must be above 0 and at most the work, {work!r}, not {span!r}")
    return amdahl(span / work, workers), np.minimum(_counts(workers), work / span)


def fit_amdahl(workers: ArrayLike, speedups: ArrayLike) -> float:
    """The serial share, from 0 to 1, that best explains the times behind these speedups.

    >>> round(fit_amdahl([1, 3, 9], [1, 2.5, 5]), 6)
    0.1
    """
    counts, excess = _excess_times(workers, speedups, least=1)
    divisible = 1 - 1 / counts
    return float(np.clip(divisible @ excess / (divisible @ divisible), 0, 1))


class Scalability(NamedTuple):
    """The Universal Scalability Law: Amdahl's, and a cost for each pair of workers.

    >>> law = Scalability(contention=0.0, coherence=0.01)
    >>> law.peak, round(float(law.speedup(10)), 2)
    (10.0, 5.26)
    """

    contention: float
    coherence: float

    def speedup(self, workers: ArrayLike) -> Any:
        """The speedup on that many workers."""
        n = _counts(workers)
        return n / (1 + self.contention * (n - 1) + self.coherence * n * (n - 1))

    @property
    def peak(self) -> float:
        """The number of workers beyond which more make it slower."""
        if self.contention >= 1:
            return 1.0
        ratio = (1 - self.contention) / self.coherence if self.coherence else math.inf
        return max(1.0, math.sqrt(ratio))


def fit_scalability(workers: ArrayLike, speedups: ArrayLike) -> Scalability:
    """The law that best explains the times behind these speedups, with no negative cost.

    >>> counts = [2, 4, 8, 16]
    >>> round(fit_scalability(counts, Scalability(0.1, 0.01).speedup(counts)).coherence, 6)
    0.01
    """
    counts, excess = _excess_times(workers, speedups, LEAST_COUNTS_FOR_SCALABILITY)
    return Scalability(*nnls(np.c_[1 - 1 / counts, counts - 1], excess)[0].tolist())


def _excess_times(workers: ArrayLike, speedups: ArrayLike, least: int) -> tuple[Any, Any]:
    """The counts, and each time beyond the ideal. Both laws are linear in their costs there."""
    counts, measured = _counts(workers).ravel(), _speedups(speedups).ravel()
    if len(counts) != len(measured):
        raise ValueError(f"There are {len(counts)} numbers of workers but {len(measured)} speedups")
    if (given := len(set(counts[counts > 1]))) < least:
        raise ValueError(f"This fit needs {least} or more numbers of workers above 1, not {given}")
    return counts, 1 / measured - 1 / counts


def _counts(workers: ArrayLike) -> NDArray[np.float64]:
    counts = np.asarray(workers, float)
    if not (np.isfinite(counts) & (counts >= 1)).all():
        raise ValueError(f"workers must be finite and 1 or more, not {workers!r}")
    return counts


def _speedups(speedups: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(speedups, float)
    if not (values > 0).all():
        raise ValueError(f"A speedup must be above 0, not {speedups!r}")
    return values


def _share(serial: float) -> float:
    if not 0 <= serial <= 1:
        raise ValueError(f"serial must be a share from 0 to 1, not {serial!r}")
    return serial

"""Stretches of a run's time, such as its pauses, and how much of them lies in another stretch."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Times = NDArray[np.float64]


class Intervals:
    """The union of some (start, end) pairs.

    >>> pauses = Intervals([(1, 3), (2, 4), (10, 11)])
    >>> pauses.seconds, pauses.within([0, 3], [2, 20]).tolist()
    (4.0, [1.0, 2.0])
    """

    def __init__(self, pairs: Iterable[tuple[float, float]]) -> None:
        merged: list[list[float]] = []
        for start, end in sorted(pairs):
            if merged and start <= merged[-1][1]:
                merged[-1][1] = max(merged[-1][1], end)
            elif start < end:
                merged.append([start, end])
        self.pairs = [(start, end) for start, end in merged]
        self.starts, self.ends = np.array(merged, float).reshape(-1, 2).T
        self.lengths = self.ends - self.starts
        self.seconds = float(self.lengths.sum())

    def before(self, times: ArrayLike) -> Times:
        """For each time, the seconds of ours that had passed by then."""
        passed = np.cumsum(self.lengths)
        corners = np.c_[self.starts, self.ends].ravel()
        heights = np.c_[passed - self.lengths, passed].ravel()
        times = np.asarray(times, float)
        return np.interp(times, corners, heights) if self.seconds else np.zeros_like(times)

    def within(self, starts: ArrayLike, ends: ArrayLike) -> Times:
        """For each start and end, the seconds of ours between them."""
        return self.before(ends) - self.before(starts)

"""One muscle over very many parts, at the cost of a loop rather than of a task for each.

Workers share the loop's counter, so they still take parts singly and stay balanced.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

from mrskel.runtime.requests import Muscle, muscle_name
from mrskel.runtime.run import Run

_STRETCHES = 100  # steps of the progress bar
_LEAST_PARTS = 256


class SharedLoop:
    """Call it with each of its `stops`, on any workers, and `results` fills up."""

    def __init__(self, muscle: Muscle, parts: Sequence[Any], run: Run) -> None:
        self.__name__ = muscle_name(muscle)
        self._muscle, self._parts, self._run = muscle, parts, run
        self._numbers = iter(range(len(parts)))
        self.results: list[Any] = [None] * len(parts)
        milestones = range(0, len(parts), len(parts) // _STRETCHES + 1)
        self.stops = [*milestones, *[len(parts)] * run.workers]

    @staticmethod
    def suits(parts: Sequence[Any], run: Run) -> bool:
        """A trace needs a task for each part, and other processes cannot share a counter."""
        return len(parts) >= _LEAST_PARTS and not (run.is_traced or run.backend.is_remote)

    def __call__(self, stop: int) -> None:
        muscle, run = self._run.frozen(self._muscle), self._run
        parts, results = self._parts, self.results
        try:
            for number in self._numbers:
                results[number] = muscle(parts[number])
                if number >= stop or run.stopped:
                    break
        except BaseException:
            deque(self._numbers, maxlen=0)  # in a stream the run goes on, but this item must not
            raise

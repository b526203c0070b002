"""One muscle over very many parts, at the cost of a loop rather than of a task for each.

Workers share the loop's counter, so they still take parts singly and stay balanced.
"""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Any

from mrskel.runtime.requests import Muscle, muscle_name
from mrskel.runtime.run import Run

_STRETCHES = 100  # steps of the progress bar
_LEAST_PARTS = 256


class SharedLoop:
    """Call it with each of its `stretches`, on any workers, and `results` fills up."""

    def __init__(self, muscle: Muscle, parts: Sequence[Any], run: Run) -> None:
        self.__name__ = muscle_name(muscle)
        self._muscle, self._numbered, self._run = muscle, enumerate(parts), run
        self.results: list[Any] = [None] * len(parts)
        # The last are for all that is left, so that no worker leaves before the end.
        self.stretches = [len(parts) // _STRETCHES] * _STRETCHES + [len(parts)] * run.workers

    @staticmethod
    def suits(parts: Sequence[Any], run: Run) -> bool:
        """A trace needs a task for each part, and other processes cannot share a counter."""
        return len(parts) >= _LEAST_PARTS and not (run.is_traced or run.backend.is_remote)

    def __call__(self, stretch: int) -> None:
        muscle, run, results = self._run.frozen(self._muscle), self._run, self.results
        try:
            for number, part in islice(self._numbered, stretch):
                results[number] = muscle(part)
                if run.stopped:
                    break
        except BaseException:
            deque(self._numbered, maxlen=0)  # in a stream the run goes on, but this item must not
            raise

"""Finds out, on one worker, which plain muscles would keep other workers waiting for the GIL.

A thread naps while a plain muscle runs. If the muscle has let go of the GIL, as NumPy and
`sleep` do, the thread wakes on time. If not, it must wait until Python forces a switch.
"""

import sys
from collections import defaultdict
from time import perf_counter, sleep

from mrskel.runtime import threads
from mrskel.runtime.requests import Muscle, muscle_name

_NAP_SECONDS = 0.003


class GilProbe:
    """Its thread leaves when it wakes to find no muscle, so no run needs to stop it."""

    def __init__(self) -> None:
        self.muscle: Muscle | None = None
        self._is_watching = False
        self._naps: list[tuple[str, float, bool]] = []

    def watch(self, muscle: Muscle) -> None:
        """Watch `muscle`, until `self.muscle` is reset."""
        self.muscle = muscle
        if not self._is_watching:
            self._is_watching = True
            threads.start(threads.Job(self._nap_and_wake, lambda: None))

    def shares(self) -> dict[str, float]:
        """For each muscle that was seen, the part of its time in which it held the GIL."""
        seen, held = defaultdict[str, float](float), defaultdict[str, float](float)
        for name, seconds, was_held in self._naps.copy():
            seen[name] += seconds
            held[name] += seconds * was_held
        return {name: held[name] / seen[name] for name in seen}

    def _nap_and_wake(self) -> None:
        while True:
            start = perf_counter()
            sleep(_NAP_SECONDS)
            seconds, muscle = perf_counter() - start, self.muscle
            if muscle is None:
                self._is_watching = False
                return
            is_late = seconds > _NAP_SECONDS + 0.9 * sys.getswitchinterval()
            self._naps.append((muscle_name(muscle), seconds, is_late))

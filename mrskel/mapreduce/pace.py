"""Maps a very short job on one worker, since a second would cost more than it saves.

The mapper's last run tells whether to try. This run's own first chunks tell whether to go on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter, thread_time
from typing import Any
from weakref import WeakKeyDictionary

from mrskel.native import Frozen
from mrskel.native.clock import compile_seconds
from mrskel.runtime import All, Call, Muscle, Plan, Run
from mrskel.skeletons import Map
from mrskel.stores import Job

SHORT_SECONDS = 0.002  # a second worker must wake, make a table and have it joined

_seconds_per_record: WeakKeyDictionary[Frozen, float] = WeakKeyDictionary()


class Pace:
    """The time that one job's mapper takes."""

    def __init__(self, mapper: Frozen, job: Job) -> None:
        self._mapper, self._job = mapper, job
        self._seconds: list[float] = []
        self._started = perf_counter()
        expected = _seconds_per_record.get(mapper, float("inf")) * max(job.records, 1)
        job.crew.is_solo = job.run.options.store == "auto" and expected < SHORT_SECONDS

    def stays_solo(self) -> bool:
        self._job.crew.is_solo &= perf_counter() - self._started < 2 * SHORT_SECONDS
        return self._job.crew.is_solo

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = thread_time() - compile_seconds()
        yield
        self._seconds.append(max(thread_time() - compile_seconds() - start, 0.0))

    def remember(self) -> None:
        _seconds_per_record[self._mapper] = sum(self._seconds) / max(self._job.records, 1)


class PacedMap(Map):
    """A `Map` that takes its parts in turn for as long as `stays_solo()`."""

    stays_solo: Callable[[], bool]
    label = "Map"

    def __init__(
        self, split: Muscle, body: Muscle, merge: Muscle, stays_solo: Callable[[], bool]
    ) -> None:
        super().__init__(split, body, merge)
        self._set(stays_solo=stays_solo)

    def __repr__(self) -> str:
        return repr(Map(self.split, self.body, self.merge))

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        parts = yield Call(self.split, x)
        results: list[Any] = []
        while len(results) < len(parts) and self.stays_solo():
            results.append((yield from self.body.plan(parts[len(results)], run)))
        if rest := parts[len(results) :]:
            results += yield All((self.body.plan(part, run) for part in rest), len(rest))
        return (yield Call(self.merge, results))

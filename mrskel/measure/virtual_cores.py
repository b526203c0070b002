"""The rules of `runtime/scheduler.py`, on cores that only add up seconds.

- Steps that become ready together are a fork. The worker that released them takes the first.
- A worker that releases nothing takes its next sibling, or else a step of the newest fork.
- One worker at a time holds the GIL.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from mrskel.measure.task_graph import Step


class _Fork(deque[int]):
    """Sibling steps that have not started, inside the fork `outer`."""

    outer: _Fork


class Schedule:
    """Which worker runs each step, and when it ends. `order` lists the steps as they end.

    >>> steps = [Step(0, gap=0, seconds=each, locked=0, after=()) for each in (1, 1, 3)]
    >>> schedule = Schedule(steps, workers=2)
    >>> schedule.workers, schedule.ends
    ([0, 1, 0], [1.0, 1.0, 4.0])
    """

    def __init__(self, steps: Sequence[Step], workers: int) -> None:
        self.steps, self.order = steps, list[int]()
        self.workers, self.ends = [0] * len(steps), [0.0] * len(steps)
        self._idle = list(reversed(range(min(workers, len(steps)))))
        self._running: list[tuple[float, int, _Fork]] = []
        self._forks: list[_Fork] = []
        self._now = self._gil_free = 0.0
        self._play()

    def _play(self) -> None:
        forks = _forks_of(self.steps)
        root = _Fork(forks.pop((), []))
        root.outer = root
        self._forks.append(root)
        self._call_in_helpers()
        waiting, waits = list(forks.values()), [len(after) for after in forks]
        followers = _followers(forks)
        while self._running:
            self._now, ended, fork = heappop(self._running)
            self.order.append(ended)
            released = []
            for follower in followers.get(ended, ()):
                waits[follower] -= 1
                if not waits[follower]:
                    released += waiting[follower]
            self._go_on(self.workers[ended], fork, released)

    def _go_on(self, worker: int, fork: _Fork, released: list[int]) -> None:
        if released and len(self.steps[released[0]].after) > 1:  # A join resumes the parent.
            fork = fork.outer
        if len(released) == 1:
            self._start(released[0], worker, fork)
        elif released:
            inner = _Fork(released)
            inner.outer = fork
            self._forks.append(inner)
            self._idle.append(worker)
            self._call_in_helpers()
        elif fork:
            self._start(fork.popleft(), worker, fork)
        else:
            self._idle.append(worker)
            self._call_in_helpers()

    def _call_in_helpers(self) -> None:
        while self._idle and self._forks:
            if newest := self._forks[-1]:
                self._start(newest.popleft(), self._idle.pop(), newest)
            else:
                self._forks.pop()

    def _start(self, number: int, worker: int, fork: _Fork) -> None:
        _, gap, seconds, locked, _ = self.steps[number]
        start = self._now
        if locked:
            start = max(start, self._gil_free)
            self._gil_free = start + locked
        self.workers[number], self.ends[number] = worker, start + gap + seconds
        heappush(self._running, (self.ends[number], number, fork))


def _forks_of(steps: Sequence[Step]) -> dict[tuple[int, ...], list[int]]:
    """The steps, grouped by what they wait for."""
    forks = defaultdict(list)
    for number, step in enumerate(steps):
        forks[step.after].append(number)
    return forks


def _followers(afters: Iterable[tuple[int, ...]]) -> dict[int, list[int]]:
    """For each step, the groups that wait for it."""
    followers = defaultdict(list)
    for group, after in enumerate(afters):
        for earlier in after:
            followers[earlier].append(group)
    return followers

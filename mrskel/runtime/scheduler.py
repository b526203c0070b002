"""The one loop that runs every plan, on every back end.

A worker steps a strand, calling its muscles, until the strand forks or ends.

- At a fork the strand is parked. Its worker takes the first child and calls in others.
- At an end the worker takes the next sibling. If it ended the last, it resumes the parent.
- With neither, it takes a child of the newest fork that has one left, or else leaves.

So no worker waits for another, nothing recurses, and the tree is walked depth first. A run
that stops unwinds by the same steps, each plan being closed instead of stepped. A parent's
`finally` therefore runs only when all its children have ended.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any

from mrskel.runtime import threads
from mrskel.runtime.convoys import convoy_size, travel
from mrskel.runtime.cores import limit_blas, release_blas
from mrskel.runtime.interrupts import interrupt
from mrskel.runtime.notes import explain
from mrskel.runtime.requests import All, Plan
from mrskel.runtime.run import Run
from mrskel.runtime.strands import Siblings, Strand
from mrskel.runtime.trace_recorder import Recorder

BATCH = 64  # siblings made ready at once; they are still taken singly, which keeps the balance

current_run: ContextVar[Run | None] = ContextVar("current_run", default=None)


class Scheduler:
    """Takes one plan to its end, on up to `run.workers` workers. `Pipeline` takes many."""

    def __init__(self, plan: Plan[Any] | None, run: Run, traced: bool) -> None:
        self.run, run.is_traced = run, traced
        run.memory.is_sampled |= traced
        self.ended = threading.Event()  # set when the last worker has left
        self.when_ended: Callable[[], None] | None = None
        self.parts_known = self.parts_ended = 0
        self._recorder = Recorder(run.memory.origin) if traced else None
        self._lock = threading.RLock()
        self._root = Siblings(None, All([] if plan is None else [plan]))
        self._forks = {self._root: None}  # that may have children left to start, oldest first
        self._absent = list(reversed(range(run.workers)))  # the workers not now at work
        self._threads: dict[int, int] = {}  # of the workers at work, until they are interrupted
        self._context = copy_context()  # so that np.errstate and the like reach the workers
        self._context.run(current_run.set, run)

    @property
    def has_workers(self) -> bool:
        """Whether any worker is at work, or on its way."""
        return len(self._absent) < self.run.workers

    def start(self) -> None:
        """Set the run going on another thread."""
        self._call_in_worker()

    def work_here(self) -> None:
        """Do the whole of a one-worker run on this thread."""
        self._context.run(self._work, self._absent.pop())

    def take_result(self) -> Any:
        """The result, or the trace, of a run that ended well. We keep no hold on it."""
        result = self._root.results.pop()
        return self._recorder.trace(result, self.run) if self._recorder else result

    def interrupt_muscles(self) -> None:
        """Pass Ctrl-C on, once to each worker. The lock keeps them from leaving for other runs."""
        with self._lock:
            for worker, thread in list(self._threads.items()):
                if interrupt(thread):
                    del self._threads[worker]

    def _work(self, worker: int) -> None:
        strand, self._threads[worker] = None, threading.get_ident()
        try:
            while strand := strand or self._take_any_or_leave(worker):
                strand = self._step(strand, worker)
        except BaseException as error:  # between steps: Ctrl-C on the caller's own thread, say
            self._abandon(strand, worker, error)

    def _step(self, strand: Strand, worker: int) -> Strand | None:
        """Take `strand` as far as it goes, and give the strand to go on with."""
        children = None
        try:
            children = strand.advance(self.run, self._recorder, worker)
        except BaseException as error:
            self._fail(strand, error)
        if children:
            return self._fork(children)
        if self.run.stopped or strand.siblings.tree.dropped:
            self._close(strand)
        elif strand.call:
            return self._stand(strand, worker)
        return self._end(strand)

    def _stand(self, strand: Strand, worker: int) -> Strand | None:
        """Go on to a sibling who might join `strand`'s convoy, or else send the convoy."""
        siblings = strand.siblings
        with self._lock:
            siblings.standing.append(strand)
            size = convoy_size(siblings, self.run.workers)
            if len(siblings.standing) < size and (other := self._take_ready(siblings)):
                self._forks[siblings] = None
                return other
            convoy, siblings.standing = siblings.standing[:size], siblings.standing[size:]
        if failure := travel(convoy, self.run, self._recorder, worker):
            self._fail(*failure)
        if len(convoy) > 1:
            with self._lock:
                siblings.ready.extendleft(reversed(convoy[1:]))
                self._forks[siblings] = None
                self._call_in_helpers(len(convoy) - 1, siblings)
        return convoy[0]

    def _fork(self, children: Siblings) -> Strand | None:
        with self._lock:
            self.parts_known += children.expected
            if not self._draw(children):
                return children.wake_parent()
            self._forks[children] = None
            return children.ready.popleft()

    def _end(self, strand: Strand) -> Strand | None:
        siblings = strand.siblings
        siblings.last_tasks.extend(strand.after)
        self.parts_ended += 1  # without the lock: only the progress bar reads it
        if following := self._take(siblings):
            # Its end will report ours too. A lock per tiny part would have workers queueing.
            following.reports += strand.reports
            return following
        with self._lock:
            siblings.unfinished -= strand.reports
            if siblings.unfinished:
                return None
            self._forks.pop(siblings, None)
        self._joined(siblings)
        return siblings.wake_parent()

    def _joined(self, siblings: Siblings) -> None:
        if siblings.depth == 1:  # the root goes on alone, so its muscles may have every core
            release_blas(self)

    def _share_blas(self, muscles: int) -> None:
        """Divide our budget of threads among muscles that are about to run side by side."""
        if muscles > 1 and not self.run.backend.is_remote:
            limit_blas(self, self.run.cores, muscles)

    def _take(self, siblings: Siblings) -> Strand | None:
        """The next of these siblings to go on with, if any is left."""
        if strand := self._take_ready(siblings):
            return strand
        with self._lock:
            return siblings.standing.pop() if siblings.standing else None

    def _take_ready(self, siblings: Siblings) -> Strand | None:
        while True:
            try:
                return siblings.ready.popleft()
            except IndexError:
                pass
            with self._lock:
                if not siblings.ready and not self._draw(siblings):
                    return None

    def _draw(self, siblings: Siblings) -> int:
        """Make a batch ready, and call in a worker for each beyond the one we will take."""
        drawn = 0
        try:
            if not (self.run.stopped or siblings.tree.dropped):
                drawn = siblings.draw(max(BATCH, self.run.workers))
        except Exception as error:
            self._fail(siblings.parent, error)
        if drawn > 1:
            self._call_in_helpers(drawn - 1, siblings)
        return drawn

    def _call_in_helpers(self, most: int, siblings: Siblings) -> None:
        helpers = min(most, len(self._absent))
        try:
            self._share_blas(self.run.workers - len(self._absent) + helpers)
            for _ in range(helpers):
                self._call_in_worker()
        except Exception as error:
            self._fail(siblings.parent, error)

    def _call_in_worker(self) -> None:
        with self._lock:
            work = partial(self._context.copy().run, self._work, self._absent[-1])
            threads.start(threads.Job(work, self.run.stop))
            self._absent.pop()  # only now, since the system may refuse us a thread

    def _take_any_or_leave(self, worker: int) -> Strand | None:
        with self._lock:
            if strand := self._take_any():
                return strand
            self._threads.pop(worker, None)
            self._absent.append(worker)
            is_last = not self.has_workers
        if is_last:
            self._finish()
        return None

    def _take_any(self) -> Strand | None:
        while self._forks:
            newest = next(reversed(self._forks))
            if strand := self._take(newest):
                return strand
            del self._forks[newest]
        return None

    def _finish(self) -> None:
        release_blas(self)
        try:
            self.run.drop_shared()
        except Exception as error:  # the back end could not settle, so the result is not whole
            self.run.stop(error)
        if self.run.stopped:
            self._root.results.clear()
        self.ended.set()
        when_ended, self.when_ended = self.when_ended, None
        if when_ended:
            current_run.set(None)  # a run that a future's callback starts is not inside ours
            when_ended()

    def _fail(self, strand: Strand | None, error: BaseException) -> None:
        if self.run.stop(error) and strand:
            explain(error, strand, extend=self.run.has_inner_runs)

    def _close(self, strand: Strand) -> None:
        """Run the plan's `finally` blocks. The run already has the error it will report."""
        with suppress(Exception):
            strand.plan.close()

    def _abandon(self, strand: Strand | None, worker: int, error: BaseException) -> None:
        """Leave a run whose counts can no longer be trusted."""
        self.run.stop(error)
        if strand and self.run.workers == 1:  # otherwise a child may still be running
            for each in strand.lineage():
                self._close(each)
        with self._lock:
            self._forks.clear()
            if worker in self._absent:
                self._absent.remove(worker)
        self._take_any_or_leave(worker)

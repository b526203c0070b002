"""A run in progress is a tree. Its nodes are strands: plans, each with its place in the tree.

    Strand (parked at All)
      └─ Siblings ── Strand (ended)
                  ├─ Strand (a worker is stepping it)
                  └─ Strand (ready)

A strand belongs to one worker at a time, so it needs no lock.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from operator import length_hint
from time import thread_time
from typing import Any

from mrskel.runtime.gil import is_plain
from mrskel.runtime.requests import All, Call, Label, Plan, muscle_name
from mrskel.runtime.run import Run
from mrskel.runtime.trace import Task
from mrskel.runtime.trace_recorder import Recorder

MAX_DEPTH = 10_000


class Tree:
    """What all strands under one root share. A stream has a tree for each item."""

    dropped = False  # they unwind as if the run had stopped, while other trees go on


class Strand:
    """A plan and how far it has got."""

    __slots__ = (
        *("after", "answer", "call", "calling", "index"),
        *("phase", "plan", "reports", "siblings"),
    )

    def __init__(self, plan: Plan[Any], siblings: Siblings, index: int) -> None:
        self.plan = plan
        self.siblings = siblings
        self.index = index
        self.phase = siblings.phase
        self.after = siblings.after  # the tasks that our next task waits for, when tracing
        self.answer: Any = None  # to the request at which the plan stands
        self.call: Call | None = None  # at which it stands, until a convoy takes it
        self.calling: object = None  # the muscle now running, which an error should name
        self.reports = 1  # how many siblings' ends, ours included, we must report

    def advance(self, run: Run, recorder: Recorder | None, worker: int) -> Siblings | None:
        """Serve requests until the plan forks (giving its children), stands, ends or is stopped."""
        send, tree = self.plan.send, self.siblings.tree
        answer, self.answer = self.answer, None
        while not (self.call or run.stopped or tree.dropped):
            try:  # around the plan alone: a muscle's StopIteration is an error like any other
                request = recorder.watch(send, answer) if recorder else send(answer)
            except StopIteration as end:
                self.siblings.results[self.index] = end.value
                break
            if isinstance(request, Call):
                if run.backend.is_remote and run.backend.takes_company(request):
                    self.call = request
                elif recorder:
                    answer = self._record(request, run, recorder, worker)
                else:
                    answer = self._call(request, run)
            elif isinstance(request, All):
                return self._fork(request, recorder, worker)
            elif isinstance(request, Label):
                answer, self.phase = self.phase, request.phase
            else:
                raise TypeError(f"A plan must yield Call, All or Label, not {request!r}")
        return None

    def note(
        self,
        call: Call,
        recorder: Recorder,
        worker: int,
        start: float,
        end: float,
        cpu_seconds: float | None = None,
    ) -> None:
        """Record a call as a task, for which our next one waits."""
        name = muscle_name(call.muscle)
        task = Task(name, self.phase, worker, start, end, self.after, cpu_seconds)
        self.after = (recorder.add(task),)

    def lineage(self) -> Iterator[Strand]:
        """This strand, its parent, and so on up to the root."""
        strand: Strand | None = self
        while strand is not None:
            yield strand
            strand = strand.siblings.parent

    def _fork(self, request: All, recorder: Recorder | None, worker: int) -> Siblings:
        if self.siblings.depth >= MAX_DEPTH:
            raise RecursionError(
                f"The input was divided to a depth of more than {MAX_DEPTH:,}. Does the split "
                "make its parts smaller, and does the condition ever turn false?"
            )
        if recorder and len(self.after) > 1:
            # With an empty task between them, n tasks before m need n + m edges, not n * m.
            now = recorder.now()
            self.after = (recorder.add(Task("join", self.phase, worker, now, now, self.after)),)
        return Siblings(self, request)

    def _call(self, call: Call, run: Run) -> Any:
        self.calling = call.muscle
        result = run.backend.call(call, run)
        self.calling = None
        return result

    def _record(self, call: Call, run: Run, recorder: Recorder, worker: int) -> Any:
        # Only a muscle with siblings can be kept waiting by them for the GIL.
        is_timed = self.siblings.parent is not None and is_plain(call.muscle)
        start, cpu_before = recorder.now(), thread_time() if is_timed else 0.0
        result = recorder.watch(lambda call: self._call(call, run), call)
        cpu = thread_time() - cpu_before if is_timed else None
        self.note(call, recorder, worker, start, recorder.now(), cpu)
        return result


class Siblings:
    """The children of one `All`. The root is an only child with no parent."""

    def __init__(self, parent: Strand | None, request: All) -> None:
        self.parent = parent
        self.tree: Tree = parent.siblings.tree if parent else Tree()
        self.depth: int = parent.siblings.depth + 1 if parent else 0
        self.phase: str | None = parent.phase if parent else None
        self.after: tuple[int, ...] = parent.after if parent else ()
        self.expected = request.count or length_hint(request.plans)
        self.ready: deque[Strand] = deque()  # drawn, but not yet started
        self.standing: list[Strand] = []  # each at a call that waits for a convoy
        self.pace = 1  # how many calls a convoy should take
        self.unfinished = 0  # drawn, but not yet reported as ended
        self.results: list[Any] = []
        self.last_tasks: list[int] = []
        self._plans = iter(request.plans)

    def draw(self, most: int) -> int:
        """Make the next few plans ready, and say how many. Call under the scheduler's lock."""
        plans = enumerate(islice(self._plans, most), start=len(self.results))
        strands = [Strand(plan, self, index) for index, plan in plans]
        self.results += [None] * len(strands)
        self.unfinished += len(strands)
        self.ready.extend(strands)  # last, since workers take from it without the lock
        return len(strands)

    def wake_parent(self) -> Strand | None:
        """Hand the results to the parent, now that every child has ended."""
        if self.parent is not None:
            self.parent.answer = self.results
            if self.last_tasks:
                self.parent.after = tuple(sorted(set(self.last_tasks)))
        return self.parent

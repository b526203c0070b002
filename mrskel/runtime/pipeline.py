"""The scheduler of a stream, which moves items along a row of stages.

In each stage an item is one more root plan for the usual loop. Between stages it waits at a
gate, as data: no worker waits with it, so any row runs on one worker.
"""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from typing import Any

from mrskel.runtime.cores import release_blas
from mrskel.runtime.notes import explain
from mrskel.runtime.requests import All
from mrskel.runtime.run import Run
from mrskel.runtime.scheduler import Scheduler
from mrskel.runtime.stages import Stage
from mrskel.runtime.strands import Siblings, Strand

Deliver = Callable[[tuple[int, Any, BaseException | None]], None]  # number, result, error


class _Item(Siblings):
    """The root of one item's tree. Its only result is the item as the last stage left it."""

    def __init__(self, number: int, x: Any) -> None:
        super().__init__(None, All(()))
        self.number, self.stage = number, 0
        self.results.append(x)


class _Gate:
    """Lets the oldest items into a stage, as far as there is room."""

    def __init__(self, width: int) -> None:
        self.room = width
        self.is_strict = width == 1  # a lone replica may have state, so it lets none overtake
        self.entered = 0
        self.waiting: list[tuple[int, _Item]] = []  # a heap

    def admit(self, admitted: list[tuple[int, _Item]]) -> None:
        while self.room and self.waiting:
            if self.is_strict and self.waiting[0][0] != self.entered:
                return
            self.room, self.entered = self.room - 1, self.entered + 1
            heappush(admitted, heappop(self.waiting))


class Pipeline(Scheduler):
    """Takes items through `stages`, and delivers each outcome once. It ends when the run stops."""

    def __init__(self, stages: Sequence[Stage], run: Run, deliver: Deliver) -> None:
        super().__init__(None, run, traced=False)
        self._stages, self._deliver = stages, deliver
        self._gates = [_Gate(stage.width) for stage in stages]
        self._places = min(sum(stage.width for stage in stages), run.workers)
        self._admitted: list[tuple[int, _Item]] = []  # a heap of those who lack only a worker
        self._items: dict[int, _Item] = {}  # all that are under way
        self._has_failed = self._has_ended = self._is_help_coming = False

    def add(self, number: int, x: Any) -> bool:
        """Take in the next item. False if no more are wanted."""
        with self._lock:
            if self.run.stopped or self._has_failed:
                return False
            self._items[number] = item = _Item(number, x)
            self._queue(item)
            if self.run.options.backend != "sequential":
                self._call_for_help()
            return True

    def wind_down(self) -> None:
        """Stop. The last worker to leave ends the run, and if none is at work then we do."""
        self.run.stop()
        self._finish()

    def _queue(self, item: _Item) -> None:
        if item.stage == len(self._gates):
            del self._items[item.number]
            self._deliver((item.number, item.results.pop(), None))
        else:
            gate = self._gates[item.stage]
            heappush(gate.waiting, (item.number, item))
            gate.admit(self._admitted)

    def _call_for_help(self) -> None:
        """Have one worker on its way. It calls the next, so tiny items wake few threads."""
        if self._admitted and self._absent and not self._is_help_coming:
            self._share_blas(self._places)  # from the first item on, since others will follow
            try:
                self._call_in_worker()
                self._is_help_coming = True
            except RuntimeError as error:  # the system has no more threads for us
                self.run.stop(error)

    def _end(self, strand: Strand) -> Strand | None:
        item = strand.siblings
        if not isinstance(item, _Item):
            return super()._end(strand)
        with self._lock:
            gate = self._gates[item.stage]
            gate.room += 1
            gate.admit(self._admitted)
            if not (self.run.stopped or item.tree.dropped):
                item.stage += 1
                self._queue(item)
            return self._take_admitted()

    def _take_any(self) -> Strand | None:
        self._is_help_coming = False
        return self._take_admitted() or super()._take_any()

    def _take_admitted(self) -> Strand | None:
        if not self._admitted or self.run.stopped:
            return None
        _, item = heappop(self._admitted)
        self._call_for_help()
        x, item.results[0] = item.results[0], None
        return Strand(self._stages[item.stage].plan(x, self.run), item, 0)

    def _joined(self, siblings: Siblings) -> None:
        """Other items may still be running, so BLAS keeps its limit until all workers rest."""
        if self._places == 1:
            super()._joined(siblings)

    def _fail(self, strand: Strand | None, error: BaseException) -> None:
        """Drop this item and all later ones. The earlier ones go on to their end."""
        assert strand is not None
        *_, root = strand.lineage()
        failed = root.siblings
        assert isinstance(failed, _Item)
        with self._lock:
            if self.run.stopped or failed.tree.dropped:
                return
            self._has_failed = True
            explain(error, strand, extend=self.run.has_inner_runs)
            for item in self._items.values():
                item.tree.dropped |= item.number >= failed.number
            self._deliver((failed.number, None, error))

    def _finish(self) -> None:
        with self._lock:
            if self.has_workers or self._has_ended:
                return
            release_blas(self)
            if not self.run.stopped:  # the workers only rest, until the source gives more
                return
            self._has_ended = True
            for held in (self._items, self._admitted, self._gates):
                held.clear()
        super()._finish()

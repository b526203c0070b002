"""The two ends of a stream.

    source ──▶ reader thread ──▶ pipeline ──▶ outcomes, in any order ──▶ consumer, in order
                    ▲                                                       │
                    └───────────── a ticket for each result taken ──────────┘

The reader has a thread of its own, so that a slow source holds up no result. A list, tuple
or range is never slow, so the consumer reads it, which spares a switch of threads.
"""

import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self

from mrskel.runtime import progress, threads, tracebacks
from mrskel.runtime.pipeline import Pipeline
from mrskel.runtime.run import Run
from mrskel.runtime.scheduler import current_run
from mrskel.runtime.stages import Stage

SOURCE_GRACE_SECONDS = 0.25  # how long closing waits for a source that is in mid-item
_END: Any = sentinel("_END")
_NEVER_SLOW = {type(iter([0])), type(iter((0,))), type(iter(range(0)))}


class Stream:
    """The results of `skeleton.stream(items)`, in order. Closing or dropping it stops the work.

    `stages`, `workers` and `look_ahead` say how it is laid out.

    >>> import itertools
    >>> import mrskel as ms
    >>> with ms.Farm(lambda x: x * x).stream(itertools.count()) as squares:
    ...     list(itertools.islice(squares, 4))
    [0, 1, 4, 9]
    """

    def __init__(
        self, source: Iterator[Any], stages: Sequence[Stage], run: Run, look_ahead: int
    ) -> None:
        self.stages, self.workers, self.look_ahead = tuple(stages), run.workers, look_ahead
        self._flow = _Flow(source, stages, run, look_ahead)  # its threads do not refer to us
        self._taking = threading.Lock()
        weakref.finalize(self, self._flow.abandon).atexit = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            with self._taking:
                result = self._flow.take()
        except BaseException as error:
            self._flow.close_after(error)
            tracebacks.hide_entrance(error)
            raise
        if result is _END:
            self.close()
            raise StopIteration
        return result

    def close(self) -> None:
        """Start no more muscles, and wait for those that are running.

        >>> import mrskel as ms
        >>> results = ms.Seq(abs).stream([-1, -2])
        >>> next(results)
        1
        >>> results.close()
        >>> list(results)
        []
        """
        self._flow.close(wait=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._flow.close_after(error)


class _Flow:
    def __init__(
        self, source: Iterator[Any], stages: Sequence[Stage], run: Run, look_ahead: int
    ) -> None:
        self._source, self._run, self._look_ahead = source, run, look_ahead
        self._is_sequential = run.options.backend == "sequential"
        self._has_reader = not self._is_sequential and type(source) not in _NEVER_SLOW
        self._tickets: SimpleQueue[None] = SimpleQueue()
        self._outcomes: SimpleQueue[tuple[int, Any, BaseException | None]] = SimpleQueue()
        self._early: dict[int, tuple[int, Any, BaseException | None]] = {}
        self._pipeline = Pipeline(stages, run, self._outcomes.put)
        self._given = self._taken = 0  # items to the pipeline, and results from it
        self._has_started = self._is_closed = False
        self._outer: Run | None = None
        self._bar: Any = None
        self._reader_gone = threading.Event()
        self._reader_gone.set()

    def take(self) -> Any:
        """The next result, or `_END`."""
        if self._is_closed:
            return _END
        if not self._has_started:
            self._start()
        if self._is_sequential and self._read():
            self._pipeline.work_here()
        result = self._await(self._taken)
        if result is not _END:
            self._run.backend.settle()
            self._run.memory.collections.clear()  # kept only for traces, and would grow for ever
            self._taken += 1
            if self._has_reader:
                self._tickets.put(None)
            elif not self._is_sequential:
                self._read()
            if self._bar is not None:
                self._bar.update()
        return result

    def close(self, wait: bool) -> None:
        was_closed, self._is_closed = self._is_closed, True
        self._stop()
        if not was_closed:
            self._pipeline.wind_down()
            self._let_go()
        if wait and current_run.get() is not self._run:  # a muscle cannot wait for itself
            progress.wait(self._pipeline, bar=False)
            if not was_closed:
                self._reader_gone.wait(SOURCE_GRACE_SECONDS)

    def close_after(self, error: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            progress.interrupt(self._pipeline)
        self.close(wait=not isinstance(error, KeyboardInterrupt))

    def abandon(self) -> None:
        """Called by Python's collector, on a thread that may hold any lock."""
        if not self._is_closed:
            self._stop()
            threads.start(threads.Job(partial(self.close, wait=False), self._stop))

    def _start(self) -> None:
        self._has_started, self._outer = True, current_run.get()
        if self._outer:
            self._outer.adopt(self._run)
        if self._run.options.progress:
            self._bar = progress.item_bar()
        if self._has_reader:
            threads.start(threads.Job(partial(copy_context().run, self._feed), self._stop))
        elif not self._is_sequential:
            while self._given < self._look_ahead and self._read():
                pass

    def _stop(self) -> None:
        self._run.stop()
        self._tickets.put(None)  # wakes the reader

    def _let_go(self) -> None:
        self._source = iter(())
        self._early.clear()
        with suppress(Empty):
            while True:
                self._outcomes.get_nowait()
        if self._outer:
            self._outer.disown(self._run)
        if self._bar is not None:
            self._bar.close()

    def _feed(self) -> None:
        self._reader_gone.clear()
        try:
            while self._read():
                if self._given >= self._look_ahead:
                    self._tickets.get()
        finally:
            self._reader_gone.set()

    def _read(self) -> bool:
        """Move one item from the source to the pipeline. False if that was the end."""
        if self._run.stopped:
            return False
        number, self._given = self._given, self._given + 1
        try:
            if (x := next(self._source, _END)) is not _END:
                return self._pipeline.add(number, x)
            self._outcomes.put((number, _END, None))
        except BaseException as error:
            if not self._has_reader:  # Ctrl-C, or a source with no earlier item under way
                raise
            self._outcomes.put((number, None, error))
        return False

    def _await(self, number: int) -> Any:
        while (outcome := self._early.pop(number, None)) is None:
            if self._run.stopped:
                return self._why_stopped()
            try:
                arrival = self._outcomes.get(timeout=progress.TICK_SECONDS)
            except Empty:
                continue
            self._early[arrival[0]] = arrival
        _, result, error = outcome
        if isinstance(error, StopIteration):  # as itself, it would pass for the stream's end
            raise RuntimeError("A muscle raised StopIteration") from error
        if error is not None:
            raise error
        return result

    def _why_stopped(self) -> Any:
        if self._is_closed:  # by another thread, while we waited
            return _END
        raise self._run.take_error()

"""The two ways to start a run: wait for it, or get a future."""

import threading
from concurrent.futures import Future
from functools import partial
from typing import Any

from mrskel.runtime import progress, tracebacks
from mrskel.runtime.requests import Plan
from mrskel.runtime.run import Run
from mrskel.runtime.scheduler import Scheduler, current_run


class RunFuture[T](Future[T]):
    """The future of a run. Unlike most futures, it can be cancelled while it is running.

    >>> import mrskel as ms
    >>> future = ms.While(lambda x: True, abs).submit(1)
    >>> future.cancel(), future.wait_stopped()
    (True, True)
    """

    def __init__(self, run: Run, ended: threading.Event) -> None:
        super().__init__()
        self._ended = ended
        # To the base class we stay pending until the run ends, so its cancel() accepts.
        self.add_done_callback(lambda future: future.cancelled() and run.stop())

    def running(self) -> bool:
        """A run starts at once, so it is running until it is done."""
        return not self.done()

    def result(self, timeout: float | None = None) -> T:
        """Wait for the result. A muscle's exception comes with the muscle's own traceback."""
        try:
            return super().result(timeout)
        except BaseException as error:
            tracebacks.hide_entrance(error)
            raise

    def wait_stopped(self, timeout: float | None = None) -> bool:
        """Wait until no muscle of this run is running. False if `timeout` came first."""
        return self._ended.wait(timeout)


def run_plan(plan: Plan[Any], run: Run, traced: bool) -> Any:
    """Run `plan` to its end, and give its result or its trace."""
    scheduler = Scheduler(plan, run, traced)
    outer = current_run.get()
    try:
        if outer:
            outer.adopt(run)
        _see_through(scheduler)
    except BaseException:  # Ctrl-C
        progress.interrupt(scheduler)
        run.take_error()
        raise
    finally:
        if outer:
            outer.disown(run)
    if run.stopped:
        raise run.take_error()
    return scheduler.take_result()


def submit_plan(plan: Plan[Any], run: Run, traced: bool) -> RunFuture[Any]:
    """Start `plan` in the background, whatever the back end."""
    scheduler = Scheduler(plan, run, traced)
    future: RunFuture[Any] = RunFuture(run, scheduler.ended)
    scheduler.when_ended = partial(_settle, future, scheduler)
    scheduler.start()
    if run.options.progress:
        progress.show_from_another_thread(scheduler)
    return future


def _see_through(scheduler: Scheduler) -> None:
    options = scheduler.run.options
    if bar := progress.wants_bar(options.progress):
        progress.prepare_bar()
    if options.backend != "sequential":
        scheduler.start()
        progress.wait(scheduler, bar)
    elif bar:
        wait_until_gone = progress.show_from_another_thread(scheduler)
        scheduler.work_here()
        wait_until_gone()
    else:
        scheduler.work_here()


def _settle(future: RunFuture[Any], scheduler: Scheduler) -> None:
    if not future.set_running_or_notify_cancel():
        scheduler.run.take_error()  # nobody wants it, and it would keep the input alive
    elif scheduler.run.stopped:
        future.set_exception(scheduler.run.take_error())
    else:
        future.set_result(scheduler.take_result())

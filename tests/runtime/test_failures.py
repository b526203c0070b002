"""Errors, cancelling, and what a run leaves behind."""

import concurrent.futures
import dataclasses
import gc
import threading
import time
import weakref
from contextlib import suppress

import pytest

from mrskel.runtime import All, Call, Cancelled
from mrskel.skeletons import For, Fork, If, Map, Phase, Pipe, Seq, Skeleton, While

PATIENCE = 30  # seconds after which a test gives up; one that passes never waits this long


@pytest.fixture(params=[{"backend": "sequential"}, {"workers": 3}], ids=["sequential", "threads"])
def options(request):
    return request.param


class Custom(Skeleton):
    """A skeleton made from a bare generator function."""

    def __init__(self, steps):
        self._set(steps=steps)

    def plan(self, x, run):
        return (yield from self.steps(x, run))


def headlines(notes):
    return [note.splitlines()[0] for note in notes]


def raising(error):
    def fail(x):
        raise error

    return fail


@dataclasses.dataclass(frozen=True)
class FrozenError(Exception):
    code: int


@pytest.mark.parametrize(
    "error",
    [KeyError(1), StopIteration(1), GeneratorExit(), SystemExit(), Cancelled(), FrozenError(1)],
    ids=repr,
)
def test_an_error_arrives_as_itself_with_one_note(error, options):
    program = Pipe(abs, Phase("map", Map(range, For(2, raising(error)), list)))
    for _ in range(2):
        assert program.submit(5, **options).exception() is error
        try:
            program.run(5, **options)
        except BaseException as caught:
            notes = caught is error and caught.__notes__
        assert headlines(notes) == ["Raised inside Pipe > map phase > Map > For > Seq > fail"]


def broken_parts(x):
    yield x
    raise ValueError


@pytest.mark.parametrize(
    ("program", "where"),
    [
        (Pipe(Map(broken_parts, abs, sum)), "Pipe > Map > broken_parts"),
        (Map(range, abs, raising(ValueError())), "Map > fail"),
        (If(raising(ValueError()), abs, abs), "If > fail"),
        (Map(range, Pipe(Fork(range, [abs], sum)), sum), "Map > Pipe > Fork"),
        (Map(range, Pipe(raising(ValueError())).run, sum), "Map > Seq > run > Pipe > Seq > fail"),
    ],
)
def test_the_note_says_where(program, where, options):
    with pytest.raises(ValueError, match="Raised inside") as caught:
        program.run(1, **options)
    assert headlines(caught.value.__notes__) == [f"Raised inside {where}"]


def test_the_muscles_own_notes_are_kept(options):
    error = KeyError()
    error.add_note("mine")
    Seq(raising(error)).submit(1, **options).exception()
    assert headlines(error.__notes__) == ["mine", "Raised inside Seq > fail"]


def test_a_failure_starts_no_more_parts():
    started = []
    with pytest.raises(ZeroDivisionError):
        Map(range, lambda i: started.append(i) or 1 / (3 - i), list).run(1000, workers=1)
    assert started == [0, 1, 2, 3]


def test_a_faulty_plan_fails_the_run(options):
    def bad_request(x, run):
        yield x

    def bad_children(x, run):
        yield All(Seq(abs).plan(1 / (100 - i), run) for i in range(200))

    with pytest.raises(TypeError, match="must yield Call, All or Label"):
        Custom(bad_request).run(1, **options)
    with pytest.raises(ZeroDivisionError):
        Custom(bad_children).run(1, **options)


def test_a_parent_cleans_up_only_after_its_children():
    events, both_running = [], threading.Barrier(2, timeout=PATIENCE)

    def child(fails, run):
        def work(x):
            both_running.wait()
            while not fails and not run.stopping[0]:
                time.sleep(0.001)
            run.check()
            raise KeyError

        try:
            yield Call(work, None)
        finally:
            events.append("child")

    def parent(x, run):
        try:
            yield All([child(True, run), child(False, run)])
        finally:
            events.append("parent")

    with pytest.raises(KeyError):
        Custom(parent).run(None, workers=2)
    assert events == ["child", "child", "parent"]


def test_cancel_is_immediate_and_the_workers_can_be_awaited(options):
    running, release, events = threading.Event(), threading.Event(), []

    def steps(x, run):
        try:
            yield Call(lambda x: running.set() or release.wait(PATIENCE), x)
            events.append("went on")
        finally:
            events.append("cleaned up")

    future = Custom(steps).submit_trace(None, **options)
    assert running.wait(PATIENCE)
    assert future.running()
    assert future.cancel()
    with pytest.raises(Cancelled):
        future.result()
    assert not future.wait_stopped(timeout=0)
    release.set()
    assert future.wait_stopped(PATIENCE)
    assert events == ["cleaned up"]
    assert concurrent.futures.wait([future], PATIENCE).done == {future}


def test_cancel_reaches_a_run_that_a_muscle_started(options):
    running = threading.Event()
    endless = While(lambda x: True, lambda x: running.set())
    future = Seq(endless.run).submit(None, **options)
    assert running.wait(PATIENCE)
    assert future.cancel()
    assert future.wait_stopped(PATIENCE)


def test_a_finished_run_cannot_be_cancelled(options):
    future = Seq(abs).submit(-1, **options)
    assert future.result() == 1
    assert not future.cancel()


def test_a_failed_futures_callback_may_start_a_run():
    release, retried = threading.Event(), concurrent.futures.Future()
    future = Pipe(release.wait, raising(KeyError())).submit(PATIENCE)
    future.add_done_callback(lambda future: retried.set_result(Seq(abs).run(-1)))
    release.set()
    assert retried.result(PATIENCE) == 1


class Data:
    pass


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("no_collector")
@pytest.mark.parametrize("method", ["run", "trace", "submit"])
@pytest.mark.parametrize("body", [lambda x: x, lambda x: x.missing], ids=["succeeds", "fails"])
def test_nothing_outlives_a_run(method, body, options):
    def share(x, run):
        run.shared("key", lambda: x)
        return (yield Call(body, x))

    data = Data()
    gone = threading.Event()
    weakref.finalize(data, gone.set)
    outcome = None
    with suppress(AttributeError):
        outcome = getattr(Map(lambda x: [x] * 200, Custom(share), list), method)(data, **options)
    if method == "submit":
        outcome.exception()
    del data, outcome
    assert gone.wait(PATIENCE)

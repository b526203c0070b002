"""Streams: their meaning, their two ends, and how they stop."""

import gc
import itertools
import threading
import time
import weakref
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrskel as ms
from mrskel.runtime import Cancelled, Options, threads
from mrskel.runtime.backend import Backend
from mrskel.skeletons import Farm, For, If, Map, Phase, Pipe, Seq, Skeleton, While

PATIENCE = 30  # seconds after which a test gives up; one that passes never waits this long
SETTINGS = [{"backend": "sequential"}, {"workers": 1}, {"workers": 3}, {}]


@pytest.fixture(params=SETTINGS, ids=["sequential", "one", "three", "default"])
def options(request):
    return request.param


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)
    return condition()


def same(x):
    return x


class Gauge:
    """A muscle that notes its items, and the most calls that were under way at once."""

    def __init__(self):
        self.lock, self.now, self.most, self.seen = threading.Lock(), 0, 0, []

    def __call__(self, x):
        with self.lock:
            self.seen.append(x)
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(0.001 * (x % 3 == 0))
        with self.lock:
            self.now -= 1
        return x


def meeting(parties):
    """A muscle that returns only when `parties` calls are under way together."""
    barrier = threading.Barrier(parties, timeout=PATIENCE)
    return lambda x: (barrier.wait(), x)[1]


def nestings(inner):
    """Pairs of a skeleton and a plain function with the same meaning."""
    return st.one_of(
        st.builds(lambda a, b: (Pipe(a[0], b[0]), lambda x: b[1](a[1](x))), inner, inner),
        st.builds(lambda a, w: (Farm(a[0], w), a[1]), inner, st.sampled_from([None, 1, 3])),
        inner.map(lambda a: (Phase("p", a[0]), a[1])),
        inner.map(lambda a: (For(2, a[0]), lambda x: a[1](a[1](x)))),
        inner.map(lambda a: (If(lambda x: x % 2, a[0], same), lambda x: a[1](x) if x % 2 else x)),
        inner.map(lambda a: (Map(lambda x: [x, 1], a[0], sum), lambda x: a[1](x) + a[1](1))),
    )


leaves = st.sampled_from([(Seq(f), f) for f in (lambda x: x + 1, lambda x: 3 * x % 101)])


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.recursive(leaves, nestings, max_leaves=6), st.sampled_from(SETTINGS), st.integers(0, 40))
def test_any_nesting_gives_what_map_gives(pair, options, count):
    program, meaning = pair
    for source in (range(count), (i for i in range(count))):  # only the second needs a reader
        assert list(program.stream(source, **options)) == list(map(meaning, range(count)))


def test_odd_programs_and_items(options):
    assert list(Pipe().stream([None, 1], **options)) == [None, 1]
    loop = While(lambda x: x < 5, Pipe(same, Farm(lambda x: x + 2)))
    assert list(loop.stream(range(4), **options)) == [6, 5, 6, 5]


@pytest.mark.parametrize(
    ("build", "places"),
    [
        (lambda f: Pipe(f, f, f), 3),
        (lambda f: Pipe(f, Pipe(f, Phase("p", Pipe(f, f)))), 4),
        (lambda f: Farm(f, 5), 5),
        (lambda f: Farm(Farm(f, 2), 3), 6),
        (lambda f: Farm(Pipe(f, f), 3), 6),
        (lambda f: Pipe(Farm(f, 3), Farm(f, 3)), 6),
        (lambda f: For(2, Farm(f, 3)), 3),
        (lambda f: While(lambda x: x is not None, Farm(f, 3)), 3),
        (lambda f: If(lambda _: True, Pipe(f, f), same), 2),
        (lambda f: If(lambda _: False, same, Farm(f, 3)), 3),
    ],
)
def test_every_replica_of_every_stage_works_at_once(build, places):
    lock, full, gauge = threading.Lock(), threading.Event(), Counter()

    def work(x):
        with lock:
            gauge["now"] += 1
            gauge["most"] = max(gauge["most"], gauge["now"])
            if gauge["now"] == places:
                full.set()
        full.wait(0.005)
        with lock:
            gauge["now"] -= 1

    source = itertools.takewhile(lambda _: not full.is_set(), range(2000))
    list(build(Seq(work)).stream(source))  # one Seq object, as several stages
    assert gauge["most"] == places


def test_a_stage_takes_one_item_at_a_time_in_order_even_after_a_farm(options):
    first, farmed, last = Gauge(), Gauge(), Gauge()
    results = list(Pipe(first, Farm(farmed, 3), last).stream(range(60), **options))
    assert results == first.seen == last.seen == list(range(60))
    assert (first.most, last.most) == (1, 1)
    assert farmed.most <= 3


def test_what_is_outside_the_farm_of_an_if_or_a_loop_keeps_its_order(options):
    test, odd, looped = Gauge(), Gauge(), Gauge()
    choice = If(lambda x: test(x) % 2, odd, Farm(Gauge(), 3))
    program = Pipe(choice, For(1, Pipe(Farm(Gauge(), 3), looped)))
    assert list(program.stream(range(30), **options)) == test.seen == looped.seen == [*range(30)]
    assert odd.seen == [*range(1, 30, 2)]
    assert (test.most, odd.most, looped.most) == (1, 1, 1)


def test_a_farm_has_one_replica_for_each_worker_by_default():
    assert list(Farm(meeting(5)).stream(range(10), workers=5)) == list(range(10))
    assert Farm(same).stream([]).workers == Options().workers


def test_explicit_workers_bound_the_muscles():
    gauge = Gauge()
    list(Pipe(gauge, Farm(gauge, 8), gauge).stream(range(60), workers=2))
    assert gauge.most <= 2


def test_replicas_of_a_pipe_do_not_wait_for_one_another():
    overtaken = threading.Event()
    program = Farm(Pipe(lambda x: x or overtaken.wait(PATIENCE), lambda x: overtaken.set() or x), 2)
    assert list(program.stream([0, 7])) == [True, 7]


def test_the_parts_of_a_stage_run_side_by_side():
    assert list(Pipe(same, Map(range, meeting(3), sum)).stream([3, 3], workers=3)) == [3, 3]


def test_mapreduces_that_overlap_share_the_heap():
    class Stored(Skeleton):
        uses_store = True

        def plan(self, x, run):
            return (yield from Seq(lambda x: run.stores_at_once).plan(x, run))

    program = Pipe(Farm(Stored(), 3), same, Stored())
    assert [next(program.stream([0], workers=n)) for n in (1, 2, 8)] == [1, 2, 4]


def test_a_mapreduce_is_a_stage():
    texts = [f"to be {'or not ' * n}" for n in range(8)]
    results = Pipe(Farm(ms.apps.word_count(), 2), dict).stream(texts, heap="16MB")
    assert list(results) == [Counter(text.split()) for text in texts]


def test_a_stream_runs_in_other_processes(remote):
    results = Pipe(abs, Farm(lambda x: 6 // x, 2)).stream([-1, 2, 3, 0, 6], backend=remote)
    assert list(itertools.islice(results, 3)) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError) as caught:
        next(results)
    assert [entry.name for entry in caught.traceback][1:] == ["<lambda>"]


def test_options_are_checked_at_the_call_and_nothing_starts():
    read = []
    source = (read.append(i) for i in range(5))
    with pytest.raises(TypeError, match="Did you mean 'workers'"):
        Seq(same).stream(source, worker=2)
    with pytest.raises(ValueError, match="need a MapReduce"):
        Seq(same).stream(source, buckets=2)
    with pytest.raises(ValueError, match="look_ahead must be"):
        Seq(same).stream(source, look_ahead=0)
    with pytest.raises(TypeError, match="takes an iterable"):
        Seq(same).stream(3)
    with Seq(same).stream(source) as results:
        time.sleep(0.01)
    assert (read, list(results)) == ([], [])


def test_an_endless_source_is_read_only_so_far_ahead():
    gauge = Gauge()
    source = map(gauge, itertools.count())
    with Farm(same).stream(source, look_ahead=5) as results:
        assert list(itertools.islice(results, 3)) == [0, 1, 2]
        assert eventually(lambda: len(gauge.seen) >= 8)
        time.sleep(0.02)
    assert next(source) == 8


def test_a_range_too_is_read_only_so_far_ahead():
    source = iter(range(10**12))
    with Farm(same).stream(source, look_ahead=5) as results:
        assert list(itertools.islice(results, 3)) == [0, 1, 2]
    assert next(source) == 8


class Data:
    pass


def test_an_endless_stream_keeps_no_old_items(options):
    alive = weakref.WeakSet()

    def make(_):
        alive.add(data := Data())
        return data

    with Pipe(make, Farm(make), Map(lambda x: [x, x], same, make)).stream(
        itertools.count(), **options
    ) as results:
        most = max(len(alive) for _ in itertools.islice(results, 1000))
    assert most <= results.look_ahead + 3 * results.workers + 1
    assert eventually(lambda: not alive)


def test_a_result_does_not_wait_for_the_source(options):
    answered = threading.Semaphore(0)

    def questions():
        for i in range(3):
            yield i
            assert answered.acquire(timeout=PATIENCE)

    results = Farm(same).stream(questions(), **options)
    assert [(x, answered.release())[0] for x in results] == [0, 1, 2]


def test_closing_does_not_hang_on_a_blocked_source():
    release, gauge = threading.Event(), Gauge()
    source = (i for i in range(2) if not i or release.wait(PATIENCE))
    with Seq(gauge).stream(source) as results:
        next(results)
    release.set()
    time.sleep(0.01)
    assert gauge.seen == [0]


@pytest.fixture
def backend_events(monkeypatch):
    events = []

    class Spy(Backend):
        def settle(self):
            events.append("settle")

        def close(self):
            events.append("close")

    monkeypatch.setattr(Options, "new_backend", lambda self: Spy())
    return events


def test_the_back_end_settles_before_each_result_and_closes_once(backend_events, options):
    for x in Farm(same).stream(range(2), **options):
        backend_events.append(x)
    assert backend_events == ["settle", 0, "settle", 1, "close"]


@pytest.mark.parametrize("how", ["close", "drop", "collect"])
def test_an_abandoned_stream_leaves_nothing_running(how, backend_events):
    busy_before = len(threads._busy)
    endless = While(bool, same)
    results = Pipe(same, Farm(endless, 2), same).stream(itertools.count())
    assert next(results) == 0
    if how == "close":
        results.close()
        assert backend_events[-1] == "close"
    elif how == "collect":
        results.cycle = results
    del results
    if how == "collect":
        gc.collect()
    assert eventually(lambda: backend_events[-1] == "close" and len(threads._busy) <= busy_before)


def test_a_failure_comes_at_its_place(options):
    last = Gauge()
    results = Pipe(Farm(Map(lambda x: [x, x], lambda x: x + 0 // (x - 5), min), 3), last).stream(
        itertools.count(), **options
    )
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert (list(results), last.seen) == ([], [0, 1, 2, 3, 4])


def test_earlier_items_outlive_a_later_failure_and_the_earliest_failure_wins():
    failed = threading.Event()

    def work(x):
        if x == 2:
            failed.set()
            raise KeyError
        assert failed.wait(PATIENCE)
        time.sleep(0.01)
        return 1 / (1 - x)

    results = Pipe(Farm(work, 3), Map(lambda x: [x, x], same, sum)).stream(range(3))
    assert next(results) == 2
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_failing_source_raises_after_its_items(options):
    results = Farm(same).stream((6 // i for i in (3, 2, 0)), **options)
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_muscles_stop_iteration_is_not_taken_for_the_end(options):
    with pytest.raises(RuntimeError, match="StopIteration") as caught:
        list(Seq(next).stream([iter([])], **options))
    assert isinstance(caught.value.__cause__, StopIteration)


def test_streams_chain_and_nest(options):
    inner = Seq(lambda n: sum(Farm(same).stream(range(n), **options)))
    assert list(inner.stream(Seq(abs).stream([-3, 4], **options), **options)) == [3, 6]


def test_cancel_reaches_a_stream_in_a_muscle(options):
    running = threading.Event()
    stage = Seq(lambda x: running.set())
    future = Seq(lambda items: any(stage.stream(items, **options))).submit(itertools.count())
    assert running.wait(PATIENCE)
    assert future.cancel()
    assert future.wait_stopped(PATIENCE)


def test_another_thread_may_close_a_stream_that_is_awaited():
    results = While(bool, same).stream([1])
    threading.Timer(0.01, results.close).start()
    assert list(results) == []


def test_one_inputs_failure_or_cancelling_leaves_the_others_alone():
    release = threading.Event()
    program = Farm(lambda x: release.wait(PATIENCE) and 6 // x)
    futures = [program.submit(x) for x in (1, 0, 2, 3)]
    assert futures[2].cancel()
    release.set()
    assert isinstance(futures[1].exception(), ZeroDivisionError)
    assert [futures[0].result(), futures[3].result()] == [6, 2]
    with pytest.raises(Cancelled):
        futures[2].result()


def test_a_bar_counts_items_when_asked(capsys):
    list(Seq(same).stream(range(3), progress=True))
    assert "items" in capsys.readouterr().err

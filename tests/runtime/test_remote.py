"""What must hold wherever muscles run in other processes."""

import array
import collections
import dataclasses
import functools
import logging
import os
import random
import signal
import threading
import time
import traceback
from types import SimpleNamespace
from typing import NamedTuple

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import mrskel as ms
from mrskel.runtime import All, Call
from mrskel.runtime.remote.backend import RemoteBackend
from mrskel.runtime.remote.pickling import dump, load

SIZES = pytest.mark.parametrize("size", [12, 120_000], ids=["small", "large"])


def shuffled(size):
    return np.random.default_rng(0).permutation(size)


def test_muscles_run_elsewhere(remote):
    assert os.getpid() not in ms.Map(range, lambda _: os.getpid(), set).run(8, backend=remote)


def test_lambdas_closures_and_redefined_functions(remote):
    notebook = {"__name__": "__main__", "ms": ms}
    for decorator in ["", "@ms.jit"]:
        exec(f"{decorator}\ndef scaled(x): return helper(x) * K", notebook)
        program = ms.Seq(notebook["scaled"])
        exec("K = 2\ndef helper(x): return x", notebook)
        assert program.run(10, backend=remote) == 20
        exec("K = 5\ndef helper(x): return x + 1", notebook)
        assert program.run(10, backend=remote) == 55
    offset = 7
    assert ms.Seq(lambda x: x + offset).run(1, backend=remote) == 8


def test_a_class_from_a_notebook_comes_back_as_itself(remote):
    @dataclasses.dataclass
    class Point:
        x: int

        def moved(self):
            return Point(self.x + step)

    step = 1
    assert ms.Seq(Point.moved).run(Point(1), backend=remote) == Point(2)
    step = 5
    assert Point(1).moved() == ms.Seq(Point.moved).run(Point(1), backend=remote) == Point(6)


@pytest.mark.parametrize(
    "x",
    [
        np.arange(6).reshape(2, 3).T,
        np.arange(200_000)[::-3],
        np.zeros((0, 3)),
        np.array(3.5),
        np.array([(1, 2.5)], dtype=[("a", ">i2"), ("b", "f8")]),
        np.array(["2020-01-01", "NaT"], dtype="M8[D]"),
        np.array(["a", None], dtype=object),
        np.broadcast_to(np.arange(3), (4, 3)),
        np.frombuffer(bytes(range(256)) * 2000, np.uint16, 200_000, offset=1),
        np.lib.stride_tricks.sliding_window_view(np.arange(50_000), 3),
        np.ma.array([1, 2], mask=[0, 1]),
    ],
    ids=lambda x: f"{x.dtype}{x.shape}",
)
def test_arrays_of_every_kind_travel_both_ways(remote, x):
    same, copy, seen = ms.Seq(lambda a: (a, a.copy(), repr(a))).run(x, backend=remote)
    assert repr(same) == repr(copy) == seen == repr(x)
    assert same.tolist() == copy.tolist() == x.tolist()


@SIZES
def test_an_array_sorted_in_place_is_sorted_here(remote, size):
    x = shuffled(size)
    assert ms.Seq(lambda a: a.sort()).run(x, backend=remote) is None
    assert np.array_equal(x, np.arange(size))


@SIZES
@pytest.mark.parametrize("cut", [list, lambda a: list(a.T)], ids=["rows", "columns"])
def test_views_that_a_split_makes_are_views_of_the_callers_array(remote, size, cut):
    x, expected = shuffled(size).reshape(-1, 4)[:6], shuffled(size).reshape(-1, 4)[:6]
    program = ms.Map(cut, lambda view: view.sort(), len)
    program.run(expected, backend="sequential")
    program.run(x, backend=remote)
    assert np.array_equal(x, expected)


@SIZES
def test_muscles_may_write_to_different_places_of_one_array(remote, size):
    def write(job):
        job[0][job[1]] = job[1] + 1

    fresh = ms.Pipe(np.zeros, lambda a: (a, a[:8]))
    fill = ms.Fork(
        list, [np.asarray, ms.Map(lambda a: [(a, i) for i in range(8)], write, len)], list
    )
    whole, _ = ms.Pipe(fresh, fill).run(size, backend=remote)
    assert whole[:9].tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 0]


@SIZES
def test_a_captured_array_is_written_through(remote, size):
    out = np.zeros(size)
    program = ms.Map(range, lambda i: out.put(i, i), len)
    if remote != "processes" and size > 12:
        with pytest.raises(ValueError, match="read-only"):
            program.run(10, backend=remote)
    else:
        program.run(10, backend=remote)
        assert out.sum() == 45


def test_a_muscle_with_a_large_global_is_not_compiled_for_each_call(remote):
    table = np.arange(200_000) + 1
    look_up = ms.jit(lambda i: table[i])
    program = ms.For(8, lambda seen: [*seen, (look_up(0), os.getpid(), id(look_up.freeze()))])
    seen = program.run([], backend=remote)
    assert len(set(seen)) == len({pid for _, pid, _ in seen})


@settings(max_examples=15)
@given(st.data())
def test_a_change_to_any_view_reaches_those_cells_alone(remote, data):
    shape = data.draw(st.sampled_from([(7, 5), (300, 200)]))
    index = data.draw(arrays.basic_indices(shape, min_dims=1))
    x, expected = (shuffled(shape[0] * shape[1]).reshape(shape) for _ in range(2))
    expected[index] += 1000
    result = ms.Seq(lambda view: np.add(view, 1000, out=view)).run(x[index], backend=remote)
    assert np.array_equal(x, expected)
    assert np.array_equal(result, expected[index])


@SIZES
def test_a_read_only_array_stays_read_only(remote, size):
    x = shuffled(size)
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ms.Seq(lambda a: a.sort()).run(x, backend=remote)


@pytest.mark.parametrize(
    ("x", "change"),
    [
        ([3, 1, 2], list.sort),
        (("nested", [{"a": 1}]), lambda x: x[1][0].update(a=2)),
        ({1}, set.pop),
        (collections.deque([1]), collections.deque.pop),
        (bytearray(b"ab"), bytearray.reverse),
        (SimpleNamespace(a=1), lambda x: setattr(x, "a", 2)),
        (SimpleNamespace(), lambda x: setattr(x, "new", 2)),
        (array.array("i", [1, 2]), lambda a: a.reverse()),
        (pd.DataFrame({"a": [1]}), lambda table: table.insert(1, "b", 2)),
        (pd.DataFrame({"a": [1], "b": [2]}), lambda table: table.__setitem__("a", 5)),
        (np.array(["b", "a"], dtype=object), lambda a: a.sort()),
    ],
)
def test_a_change_that_cannot_come_home_is_an_error(remote, x, change):
    with pytest.raises(RuntimeError, match="changed its input"):
        ms.Seq(change).run(x, backend=remote)


def test_a_change_that_is_returned_is_not_lost(remote):
    def sort(items):
        items.sort()
        return items, len(items)

    assert ms.Seq(sort).run([2, 1], backend=remote) == ([1, 2], 2)


def stateful_muscles():
    total, seen, generator, numbers = 0, [], np.random.default_rng(0), iter(range(9))

    def add(x):
        nonlocal total
        total += x

    class Tally:
        def __init__(self):
            self.calls = 0

        def __call__(self, _):
            self.calls += 1

    notebook = {"__name__": "__main__", "counts": collections.Counter()}
    exec("def bump(x): counts[x] += 1\ndef count(x): bump(x)", notebook)
    exec("class Counting:\n def __call__(self, x): counts[x] += 1", notebook)
    drawing = [generator.random, lambda _: next(numbers)]
    return [add, seen.append, Tally(), notebook["count"], notebook["Counting"](), *drawing]


@pytest.mark.parametrize("muscle", stateful_muscles())
def test_a_muscle_that_keeps_state_is_refused(remote, muscle):
    with pytest.raises(RuntimeError, match="keeps between calls"):
        list(ms.Seq(muscle).stream([1, 2], backend=remote))


def test_a_change_to_a_class_is_refused(remote):
    class Node:
        made, seen, _memo = 0, [], {}
        sizes = np.zeros(1)

        def count(self):
            type(self).made += 1

        def remember(self):
            self._memo[1] = self.sizes[0] = 2

    for muscle in (
        Node.count,
        lambda node: node.seen.append(1),
        lambda _: setattr(Node, "sizes", np.ones(1)),
    ):
        with pytest.raises(RuntimeError, match="keeps between calls"):
            ms.Seq(muscle).run(Node(), backend=remote)
    ms.Seq(Node.remember).run(Node(), backend=remote)
    assert (Node.made, Node.seen, Node.sizes.tolist()) == (0, [], [2])


def test_a_class_that_another_call_fills_anew_has_not_changed(remote):
    class Settings:
        rate, names = 0.5, ["a", "b"]

        def copy(self):
            return Settings()

    sent = dump(Settings)
    assert ms.Seq(lambda _: load(sent) is Settings).run(0, backend=remote)


def test_a_librarys_own_bookkeeping_is_not_taken_for_state(remote):
    log, double = logging.getLogger("muscles"), numba.njit(lambda x: 2 * x)
    program = ms.Seq(lambda x: log.getChild("new").debug(x) or double(x))
    assert program.run(4, backend=remote) == 8


def test_a_muscle_may_use_up_a_random_generator(remote):
    program = ms.Map(lambda seed: np.random.default_rng(seed).spawn(3), lambda g: g.random(), list)
    assert program.run(1, backend=remote) == program.run(1)


def test_an_error_arrives_as_itself_with_its_cause_and_its_frames(remote):
    class PickyError(Exception):
        def __init__(self, code, *, where):
            super().__init__(f"{code} at {where}")
            self.code = code

    def parse(text):
        try:
            return int(text)
        except ValueError as error:
            raise PickyError(7, where=text) from error

    with pytest.raises(PickyError, match="7 at x") as caught:
        ms.Map(list, parse, sum).run("1x2", backend=remote)
    assert caught.value.code == 7
    assert isinstance(caught.value.__cause__, ValueError)
    assert "raise PickyError(7" in "".join(traceback.format_exception(caught.value))


def test_an_error_that_cannot_be_unpickled_is_described(remote):
    class OneWayError(Exception):
        def __reduce__(self):
            return int, ("no number",)

    def fail(_):
        raise OneWayError("lost")

    with pytest.raises(RuntimeError, match="OneWayError: lost"):
        ms.Seq(fail).run(0, backend=remote)
    assert ms.Seq(lambda _: None).run(0, backend=remote) is None


def test_an_error_that_cannot_travel_is_described(remote):
    def fail(_):
        error = KeyError("lost key")
        error.lock = threading.Lock()
        raise error

    with pytest.raises(RuntimeError, match="KeyError: 'lost key'"):
        ms.Seq(fail).run(0, backend=remote)
    assert ms.Seq(abs).run(-1, backend=remote) == 1


@pytest.mark.parametrize("kind", [StopIteration, SystemExit])
def test_errors_that_pools_mistake_for_their_own(remote, kind):
    def fail(_):
        raise kind

    with pytest.raises(kind):
        ms.Map(range, fail, list).run(3, backend=remote)


def test_what_cannot_be_sent_is_named(remote):
    lock = threading.Lock()
    for muscle, x, what in [
        (lambda _: lock.locked(), 0, "with the globals that it uses"),
        (bool, lock, "The input of bool"),
        (lambda _: threading.Lock(), 0, "result"),
    ]:
        with pytest.raises(TypeError, match=f"{what}.* cannot be sent"):
            ms.Seq(muscle).run(x, backend=remote)


def test_a_muscle_may_start_a_run_of_its_own(remote):
    inner = ms.Map(range, abs, sum)
    assert ms.Map(range, inner.run, list).run(5, backend=remote) == [0, 0, 1, 3, 6]


def test_kept_parts_go_from_worker_to_worker(remote):
    def ask(call):
        return (yield call)

    class Transposed(ms.Skeleton):
        def plan(self, x, run):
            rows = yield All([ask(Call(list, row, keep=2)) for row in x])
            assert not any(isinstance(token, str) for row in rows for token in row)
            assert (yield Call(lambda _: os.getpid(), None, here=True)) == os.getpid()
            return (yield All([ask(Call("".join, list(each))) for each in zip(*rows, strict=True)]))

    assert Transposed().run(["ab", "cd", "ef"], backend=remote) == ["ace", "bdf"]


def test_compiling_in_a_worker_is_counted(remote):
    trace = ms.Seq(ms.jit(lambda x: x + 12_345)).trace(1, backend=remote)
    assert 0 < trace.compile_seconds <= trace.seconds


def test_quick_calls_share_trips(remote, monkeypatch):
    trips, call_all = [], RemoteBackend.call_all
    monkeypatch.setattr(RemoteBackend, "call_all", lambda *a: trips.append(1) or call_all(*a))
    trace = ms.Map(range, ms.Pipe(abs, str), list).trace(3000, backend=remote)
    assert trace.result == list(map(str, range(3000)))
    assert len(trace.tasks) == 6002
    assert len(trips) < 300
    assert all(trace.tasks[i].end <= task.start for task in trace.tasks for i in task.after)


def test_slow_calls_are_handed_back_and_each_is_made_once(remote, tmp_path):
    def note(i):
        time.sleep(0.12 if 90 <= i < 94 else 0)
        (tmp_path / str(i)).touch(exist_ok=False)
        return i

    assert ms.Map(range, note, list).run(300, backend=remote) == list(range(300))


def test_an_error_in_mid_convoy_names_its_own_muscle(remote):
    def refuse(i):
        raise KeyError(i)

    with pytest.raises(KeyError, match="777") as caught:
        ms.Map(range, ms.If(lambda i: i == 777, refuse, abs), sum).run(2000, backend=remote)
    assert "Map > If > Seq > refuse" in caught.value.__notes__[0]
    files = [frame.filename for frame in traceback.extract_tb(caught.value.__traceback__)]
    assert [file for file in files if "runtime/remote" in file] == []
    assert files[-1] == __file__


def test_a_merge_may_use_up_its_list(remote):
    assert ms.Map(range, lambda i: [i], lambda x: x.pop().pop()).run(3, backend=remote) == 2


def test_a_stream_sees_each_filling_of_a_reused_array(remote):
    frames = np.zeros((6, 50_000))

    def source():
        for number, frame in enumerate(frames):
            frame[:] = number
            yield frame

    results = ms.Farm(lambda a: np.add(a, 1, out=a)).stream(source(), backend=remote)
    assert [set(frame) for frame in results] == [{number + 1} for number in range(6)]


def test_a_notebook_class_with_slots_comes_home_and_is_watched(remote):
    @dataclasses.dataclass(slots=True)
    class Point:
        x: int

    class Pair(NamedTuple):
        point: Point

    assert ms.Pipe(Point, Pair).run(1, backend=remote) == Pair(Point(1))
    with pytest.raises(RuntimeError, match="changed its input"):
        ms.Seq(lambda point: setattr(point, "x", 2)).run(Point(1), backend=remote)


def test_caches_are_neither_unsendable_nor_state(remote):
    @functools.cache
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    class Lazy:
        @functools.cached_property
        def value(self):
            return fibonacci(80)

    assert ms.Seq(lambda x: x.value).run(Lazy(), backend=remote) == 23_416_728_348_467_685


def test_reading_a_table_is_no_change(remote):
    table = pd.DataFrame({"key": ["a", "b", "a"], "n": [1, 2, 3]}).assign(m=1)
    program = ms.Seq(lambda t: (t.groupby("key").n.sum()["a"], t.values.shape, t.T.shape))
    assert program.run(table, backend=remote) == (4, (3, 3), (3, 3))


@pytest.mark.parametrize("draw", [random.random, np.random.rand], ids=["python", "numpy"])
def test_an_imported_random_function_draws_afresh(remote, draw):
    assert len(ms.Map(range, lambda _: draw(), set).run(20, backend=remote)) == 20


def test_a_stream_sees_the_change_to_a_large_global_that_is_returned():
    frame = np.zeros(120_000)
    program = ms.Seq(lambda value: frame.fill(value) or frame)
    assert [next(program.stream([n], backend="processes"))[0] for n in (1, 2)] == [1, 2]


def test_a_local_cluster_outlives_ctrl_c(client):
    ms.Seq(abs).run(1, backend=client)
    assert set(client.run(signal.getsignal, signal.SIGINT).values()) == {signal.SIG_IGN}


def test_a_local_cluster_is_awaited_while_it_starts_but_not_once_it_has_ended():
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with Client(n_workers=0, threads_per_worker=1, **local) as client:
        client.cluster.scale(1)
        assert ms.Seq(abs).run(-1, backend=client) == 1
        while not client.cluster.workers:  # it lists a worker a little after that takes tasks
            time.sleep(0.01)
        (nanny,) = client.cluster.workers.values()
        client.sync(nanny.close)
        while client.nthreads():
            time.sleep(0.01)
        with pytest.raises(RuntimeError, match="workers have ended"):
            ms.Seq(abs).submit(-1, backend=client).cancel()


def test_a_look_up_in_a_defaultdict_is_no_change(remote):
    edges = collections.defaultdict(list, a=["b"], b=[])
    assert ms.Map(list, lambda node: len(edges[node]), sum).run("abc", backend=remote) == 1
    for node in "bc":
        with pytest.raises(RuntimeError, match="keeps between calls"):
            ms.Seq(lambda node: edges[node].append("a")).run(node, backend=remote)

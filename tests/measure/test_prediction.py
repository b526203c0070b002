import heapq
import sys
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrskel as ms
from mrskel.measure.prediction import work_and_span
from mrskel.runtime import Task
from mrskel.runtime.memory_record import Collection
from tests.measure.graphs import a_map, in_turn, trace_of

quick = settings(max_examples=60, deadline=None, derandomize=True)


@st.composite
def graphs(draw):
    steps = []
    for position in range(draw(st.integers(1, 25))):
        after = draw(st.sets(st.integers(0, position - 1), max_size=3)) if position else ()
        steps.append((draw(st.integers(1, 9)), sorted(after)))
    return in_turn(*steps)


def test_parts_are_taken_in_order_and_not_longest_first():
    trace = a_map([1, 1, 1, 1, 4])
    assert [trace.predict(workers) for workers in (1, 2, 4, 5, 1024)] == [10, 8, 7, 6, 6]


@quick
@given(st.lists(st.integers(1, 50), min_size=1, max_size=40), st.integers(1, 9))
def test_a_map_takes_as_long_as_a_queue_at_several_tills(parts, workers):
    tills = [0] * workers
    for seconds in parts:
        heapq.heapreplace(tills, tills[0] + seconds)
    assert a_map(parts).predict(workers) == 2 + max(tills)


def test_a_worker_finishes_its_own_fork_before_it_helps_with_a_newer_one():
    left = [(1, [0]), (3, [1]), (1, [1]), (1, [2, 3])]
    right = [(2, [0]), (5, [5]), (7, [5]), (1, [6, 7])]
    tasks = in_turn((1, []), *left, *right, (1, [4, 8])).replay(2).tasks
    assert [task.seconds for task in tasks if task.worker == 0] == [1, 1, 3, 1, 1, 7, 1, 1]


@quick
@given(graphs(), st.integers(1, 6))
def test_a_replay_is_a_schedule_within_the_bounds_of_work_and_span(trace, workers):
    replay, work, span = trace.replay(workers), trace.work, trace.span
    assert replay.is_predicted
    assert not trace.is_predicted
    assert (replay.workers, replay.work, replay.span) == (workers, work, span)
    assert replay.seconds == trace.predict(workers) == max(task.end for task in replay.tasks)
    assert max(work / workers, span) <= replay.seconds <= (work - span) / workers + span + 1e-9
    for position, task in enumerate(replay.tasks):
        assert task.worker in range(workers)
        assert all(i < position and replay.tasks[i].end <= task.start for i in task.after)
    in_lanes = sorted(replay.tasks, key=lambda task: (task.worker, task.start))
    assert all(a.worker != b.worker or a.end <= b.start for a, b in pairwise(in_lanes))


@quick
@given(graphs())
def test_the_critical_path_is_a_chain_as_long_as_the_span(trace):
    path = trace.critical_path
    assert sum(trace.tasks[position].seconds for position in path) == trace.span
    assert all(earlier in trace.tasks[later].after for earlier, later in pairwise(path))


def test_time_between_tasks_counts_and_does_not_overlap():
    trace = a_map([1] * 100, gap=1)
    assert trace.predict(1) == trace.seconds == 204
    assert trace.predict(64) == 2 + 101 + 2


def test_waiting_for_a_task_is_not_time_between_tasks():
    times = [(0, 0, 1, ()), (0, 1, 2, (0,)), (1, 1, 6, (0,)), (0, 6, 7, (1, 2))]
    trace = trace_of([Task("f", None, *each) for each in times], workers=2, seconds=7.5)
    assert [trace.predict(1), trace.predict(2)] == [8.5, 7.5]


def test_compiling_is_left_out_of_tasks_and_of_the_time_between():
    tasks = [Task("f", None, 0, 5, 9, (), compile_seconds=3), Task("f", None, 0, 9, 10, ())]
    trace = trace_of(tasks, compile_seconds=8, compiling=((0, 5), (5, 8)))
    assert [trace.predict(1), trace.predict(2), trace.replay(2).compile_seconds] == [2, 1, 0]


def test_a_real_trace_knows_which_task_compiled():
    trace = ms.Map(range, ms.jit(lambda x: x + 1), sum).trace(3, workers=1)
    assert trace.tasks[1].compile_seconds == pytest.approx(trace.compile_seconds)
    assert trace.predict(1) == pytest.approx(trace.seconds - trace.compile_seconds)


@pytest.mark.parametrize(("name", "seconds"), [("store_row", 2 + 2), ("export", 2 + 8)])
def test_a_workers_share_of_the_pairs_is_cut_finer_for_more_workers(name, seconds):
    stored = {"name": name, "phase": "store"}
    trace = in_turn((1, []), (8, [0], stored), (1, [1], {"phase": "reduce"}))
    assert trace.predict(4) == trace.replay(4).seconds == seconds
    assert work_and_span(trace) == (10, 10 if name == "export" else 2 + 8 / 64)


@pytest.mark.parametrize("store", ["phoenix", "concurrent", "cached"])
def test_the_replay_of_a_staged_store_shares_the_storing_as_a_real_run_does(store):
    def storing_tasks(trace):
        return sum(task.name.startswith("store_") for task in trace.tasks)

    program, text = ms.apps.word_count(), ms.datasets.novel()
    one, three = (program.trace(text, store=store, workers=count) for count in (1, 3))
    assert storing_tasks(one.replay(3)) == storing_tasks(three) == 3


def test_a_pause_stops_every_worker():
    pauses = Collection("minor", 2, 4, 9, 1), Collection("spill", 3, 2, 9, 1)  # one in the other
    trace = a_map([8, 2, 2, 2], collections=pauses)
    assert [trace.predict(1), trace.predict(4)] == pytest.approx([16, 10])
    replay = trace.replay(4)
    assert [each.start for each in replay.collections] == pytest.approx([1.25, 2.25])
    assert [task.seconds for task in replay.tasks] == pytest.approx([1, 8, 8, 8, 8, 1])


@pytest.mark.parametrize(
    ("share", "cpu", "seconds"), [(1, 2, 10), (0, 2, 4), (1, 0, 4), (0.5, 2, 7)]
)
def test_muscles_take_turns_for_as_long_as_they_hold_the_gil(share, cpu, seconds):
    trace = a_map([2] * 4, each={"cpu_seconds": cpu}, gil_shares={"f": share})
    assert trace.predict(4) == seconds


def test_muscles_that_waited_for_the_gil_are_replayed_without_the_wait():
    tasks = [Task("f", None, worker, 0, 2, (), cpu_seconds=1) for worker in range(2)]
    trace = trace_of(tasks, workers=2, advice="The GIL...")
    assert [trace.predict(1), trace.predict(16)] == [2, 2]


def test_one_worker_finds_out_which_muscle_holds_the_gil():
    def spin(seconds):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            pass

    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.1)  # far longer than a busy machine keeps a thread waiting
    try:
        shares = ms.Fork(list, [time.sleep, spin], len).trace([0.4, 0.5], workers=1).gil_shares
    finally:
        sys.setswitchinterval(usual)
    assert shares["sleep"] < 0.5 < shares["spin"]


def test_a_run_without_tasks_has_a_prediction_too():
    trace = ms.For(0, abs).trace(1)
    assert trace.predict(8) == trace.seconds
    assert (trace.replay(8).tasks, trace.critical_path) == ((), ())
    assert "between tasks" in trace.summary


@pytest.mark.parametrize("workers", [0, -1, 2.0, True, "2", None, 1025])
def test_workers_must_be_a_number_that_a_run_could_have(workers):
    with pytest.raises(ValueError, match="workers must be an integer from 1 to 1,024"):
        a_map([1]).predict(workers)

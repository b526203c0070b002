import threading
import time

import pytest

from mrskel.native.clock import compiling
from mrskel.runtime import All, Call, Task, Trace
from mrskel.skeletons import For, Map, Phase, Pipe, Seq, Skeleton


def test_tasks_form_the_programs_graph():
    trace = Pipe(Map(range, Pipe(abs, str), len), float).trace(2, workers=1)
    assert [(task.name, task.after) for task in trace.tasks] == [
        ("range", ()),
        ("abs", (0,)),
        ("str", (1,)),
        ("abs", (0,)),
        ("str", (3,)),
        ("len", (2, 4)),
        ("float", (5,)),
    ]
    assert all(0 <= task.start <= task.end <= trace.seconds for task in trace.tasks)


def test_a_merge_of_no_parts_waits_for_the_split():
    assert Map(range, abs, sum).trace(0).tasks[1].after == (0,)


def test_edges_stay_linear_when_one_fork_follows_another():
    class Rounds(Skeleton):
        def plan(self, n, run):
            for _ in range(2):
                yield All(Seq(abs).plan(i, run) for i in range(n))

    assert sum(len(task.after) for task in Rounds().trace(100).tasks) == 200


def test_the_innermost_phase_labels_a_task():
    program = Pipe(abs, For(2, Phase("outer", Map(range, Phase("inner", abs), len))), str)
    trace = program.trace(1)
    assert [task.phase for task in trace.tasks] == [None, *["outer", "inner", "outer"] * 2, None]
    assert list(trace.phases) == ["outer", "inner"]


def test_work_span_and_phases_of_a_known_graph():
    tasks = (
        Task("split", "map", 0, 0, 1, ()),
        Task("short", "map", 0, 1, 3, (0,)),
        Task("long", "map", 1, 2, 7, (0,)),
        Task("merge", "merge", 1, 7, 8, (1, 2)),
        Task("again", "map", 1, 8, 9, (3,)),
    )
    trace = Trace("result", 9.0, 0.0, 2, tasks, {}, {})
    assert (trace.work, trace.span, trace.phases) == (10, 8, {"map": 8, "merge": 1})
    assert repr(trace) == "<Trace: 9.00 s, 5 tasks on 2 workers, work 10.00 s, span 8.00 s>"


def test_counters_and_choices_come_from_the_run():
    class Chooser(Skeleton):
        def plan(self, x, run):
            run.choices["store"] = "hash"
            run.count("probes", (yield Call(abs, x)))

    trace = Chooser().trace(-3)
    assert trace.choices == {"store": "hash"}
    always = "pairs distinct_keys peak_bytes minor_collections major_collections spilled_bytes"
    assert trace.counters == dict.fromkeys(always.split(), 0) | {"probes": 3}


@pytest.mark.parametrize("backend", ["sequential", "threads"])
def test_only_this_runs_compiling_counts(backend):
    def compile_something(x):
        with compiling():
            time.sleep(0.001)

    assert Seq(compile_something).trace(None, backend=backend).compile_seconds > 0
    assert Map(range, abs, sum).trace(9, backend=backend).compile_seconds == 0


def test_workers_that_compile_together_count_once():
    together = threading.Barrier(4, timeout=30)

    def compile_something(x):
        with compiling():
            together.wait()
            time.sleep(0.01)

    trace = Map(range, compile_something, list).trace(4, workers=4)
    assert 0 < trace.compile_seconds < trace.seconds

import time

import pytest

import mrskel as ms
from mrskel.runtime import Task, gil, usable_cores


def spin(_):
    end = time.thread_time() + 0.05
    while time.thread_time() < end:
        pass


def side_by_side(cpu_seconds):
    return [Task("parse", None, worker, 0, 1, (), cpu_seconds) for worker in range(2)]


def test_the_mark_of_the_gil_is_one_core_for_several_muscles(monkeypatch):
    monkeypatch.setattr(gil, "usable_cores", lambda: 2)
    advice = gil.gil_advice(side_by_side(0.5))
    assert all(word in advice for word in ["GIL", "parse", "@ms.jit", 'backend="processes"'])
    assert not gil.gil_advice(side_by_side(0.95))
    assert not gil.gil_advice(side_by_side(0.01))
    assert not gil.gil_advice(side_by_side(None))
    assert not gil.gil_advice(side_by_side(1.0)[:1])


@pytest.mark.skipif(usable_cores() == 1, reason="no remedy would help")
@pytest.mark.parametrize(
    "program",
    [ms.Map(list, spin, list), ms.MapReduce(lambda x, emit: spin(x), split=list)],
    ids=["Map", "MapReduce"],
)
def test_a_trace_of_busy_plain_muscles_says_so(program):
    # Other processes can take the cores for a while, which hides the mark.
    assert any("GIL" in repr(program.trace([[0]] * 4, workers=2)) for _ in range(50))


def test_other_traces_do_not():
    assert not ms.Map(range, spin, list).trace(2, workers=1).advice
    assert not ms.Map(range, spin, list).trace(2, backend="processes").advice
    assert not ms.Map(list, time.sleep, list).trace([0.05] * 2, workers=2).advice
    assert not gil.is_plain(ms.jit(lambda x: x))

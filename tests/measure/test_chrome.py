import json
from itertools import pairwise

import pytest

import mrskel as ms
from mrskel.runtime import Task, Trace
from mrskel.runtime.memory_record import Collection, MemorySample


def exported(trace, tmp_path):
    trace.to_chrome(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_bytes())["traceEvents"]
    return {kind: [event for event in events if event["ph"] == kind] for kind in "XMC"}


def test_tasks_pauses_and_memory_arrive_in_microseconds_on_named_threads(tmp_path):
    tasks = Task('"é\ud800', "map", 1, 0.5, 2.0, ()), Task("g", None, 0, 0.0, 0.25, ())
    pauses = Collection("minor", 1.0, 0.25, 9, 3), Collection("major", 1.125, 0.5, 9, 3)
    trace = Trace(None, 2.0, 0.0, 2, tasks, {}, {}, (MemorySample(1.0, 1, 2, 3),), pauses)
    events = exported(trace, tmp_path)
    names = {e["tid"]: e["args"]["name"] for e in events["M"] if e["name"] == "thread_name"}
    assert [(names[e["tid"]], e["name"], e["cat"], e["ts"], e["dur"]) for e in events["X"]] == [
        ("worker 1", '"é\ud800', "map", 500_000, 1_500_000),
        ("worker 0", "g", "task", 0, 250_000),
        ("minor", "minor", "pause", 1_000_000, 750_000),
        ("major", "major", "pause", 1_125_000, 500_000),
    ]
    assert [event["args"]["critical"] for event in events["X"][:2]] == [True, False]
    assert [(e["ts"], e["args"]) for e in events["C"]] == [
        (1_000_000, {"young": 1, "old": 2, "working": 3})
    ]


@pytest.mark.parametrize("is_predicted", [False, True])
def test_the_events_of_a_thread_never_overlap(is_predicted, tmp_path):
    trace = ms.Map(range, abs, sum).trace(500, workers=3)
    events = exported(trace.replay(5) if is_predicted else trace, tmp_path)
    assert ("predicted" in events["M"][0]["args"]["name"]) == is_predicted
    slices = sorted((e["tid"], e["ts"], round(e["ts"] + e["dur"], 3)) for e in events["X"])
    assert len(slices) == 502
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(slices))

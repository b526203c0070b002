import pytest

from mrskel.measure.summary import time_by_phase
from mrskel.runtime.memory_record import Collection
from tests.measure.graphs import a_map


def test_one_worker_is_told_its_longest_chain():
    assert a_map([2, 2, 2], merge=3).summary == (
        "Of 10.00 s on 1 worker, 60% went to f, 30% to merge and 10% to split; "
        "its longest serial chain is 60% of the work."
    )


def test_several_workers_are_told_their_idle_time():
    assert a_map([2, 2], split=0.25, merge=1.75).replay(2).summary == (
        "Of a predicted 4.00 s on 2 workers, 50% went to f and 44% to merge; "
        "one task ran alone for 50% of the time, and workers were idle for 25% of theirs."
    )


def test_pauses_compiling_and_gaps_are_taken_out_of_the_phases():
    pause = Collection("minor", 4, 2, 9, 1)
    trace = a_map([8], each={"phase": "map"}, gap=1, collections=(pause,), compiling=((7, 10),))
    expected = {"split": 1, "map": 3, "merge": 1, "collecting": 2, "compiling": 3}
    assert time_by_phase(trace) == pytest.approx(expected | {"between tasks": 3})


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"collections": (Collection("spill", 2, 6, 9, 1),)}, "60% went to 1 pause for memory"),
        ({"compiling": ((1, 8),), "compile_seconds": 7}, "70% went to compiling"),
        ({"advice": "The GIL..."}, "the GIL kept plain Python muscles from overlapping"),
        ({"gil_shares": {"f": 1.0}}, "f holds the GIL, so use @ms.jit"),
    ],
)
def test_what_held_the_run_back_is_named(fields, words):
    each = {"cpu_seconds": 8}
    assert words in a_map([8], each=each, **fields).summary
    assert words not in a_map([8], each=each).summary

"""The experiments on real runs, of tiny inputs. No test here depends on a time."""

import math
from collections import Counter
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import AnswerMismatchError
from mrskel.measure.stopwatch import Stopwatch
from mrskel.thesis import EXPERIMENTS, LiveReproduction, Scale
from mrskel.thesis.by_hand import histogram, word_count
from mrskel.thesis.experiment import ByHand, Contest
from mrskel.thesis.rounds import measure
from mrskel.thesis.workloads import Workload

TINY = Scale(cores=2, memory=1e7, size=0.01, rounds=1, is_quick=True)


def race(curves, rounds=2):
    contest = Contest(Workload("Job", "a list", ms.Seq(sum), [1, 2]), curves)
    experiment = replace(EXPERIMENTS["6.11"], contests=lambda _: [contest])
    return measure(experiment, replace(TINY, rounds=rounds), Stopwatch(), print)


@pytest.mark.parametrize("id", EXPERIMENTS)
def test_every_setting_of_an_experiment_is_valid_on_a_large_machine(id):
    experiment, scale = EXPERIMENTS[id], replace(TINY, cores=16, memory=8e9)
    for workload, curves, _ in experiment.contests(scale):
        places = experiment.places(workload, scale)
        assert len(places) == {"workers": 16, "heap": 3, "buckets": 5}[experiment.against]
        assert places[-1]["workers"] == 16
        for curve in curves.values():
            for place in places * (not isinstance(curve, ByHand)):
                workload.skeleton.new_run({**curve, **place})


def test_sizes_follow_the_cores_and_the_memory():
    assert Scale.of(16, 8e9).size == 8 * Scale.of(2, 8e9).size
    assert Scale.of(16, 1e9).size < Scale.of(16, 8e9).size
    assert Scale.of(1, 1e8).workers == [1]
    assert Scale.of(256, 1e12).workers[::31] == [1, 256]


def test_a_real_heap_fills_and_its_pauses_are_recorded():
    done = LiveReproduction("5.5", replace(TINY, size=1 / 3)).run()
    assert done.verdict != "not tested"
    for panel in done.panels:
        small, *_, large = panel.timings
        assert small.spent("minor collections") > 0 == large.spent("minor collections")
        assert panel.baseline.options["heap"] == math.inf
    assert done.table.groupby("application")["is_baseline"].sum().tolist() == [1, 1]


def test_curves_take_turns_within_each_round():
    calls = []

    def program(name):
        return ByHand(lambda workers: calls.append(f"{name}{workers}"))

    (panel,) = race({"a": program("a"), "b": program("b")})
    warm_up, first, second = "a1 b1 a2 b2", "a1 b1 a1 b2 a2", "a1 a1 b1 a2 b2"
    assert calls == f"{warm_up} {first} {second}".split()
    assert [len(timing.laps) for timing in panel.timings] == [2] * 4
    assert panel.baseline.median == min(curve[0].median for curve in panel.curves.values())


def test_a_wrong_answer_is_never_timed():
    with pytest.raises(AnswerMismatchError, match=r"skeleton.*wrong.*3 in the first and 4"):
        race({"skeleton": {}, "wrong": ByHand(lambda _: 4)})


def test_cancelling_ends_an_experiment():
    live = LiveReproduction("6.11", TINY)
    with pytest.raises(CancelledError):
        live.run(lambda _: live.cancel())


def test_the_programs_by_hand_are_right():
    words = ["it's", "A", "x" * 40, *(f"w{number}" for number in range(3000))] * 3
    image = ms.generate.image(37, 41)
    with ThreadPoolExecutor(3) as pool:
        counts = word_count.word_count(word_count.code_units(", ".join(words)), 2**11, pool, 3)
        assert dict(counts.items()) == Counter(map(str.lower, words))
        for count in histogram.by_bytes, histogram.by_pairs:
            expected = [np.bincount(each.ravel(), minlength=256) for each in image.T]
            np.testing.assert_array_equal(histogram.histogram(image, count, pool, 3), expected)

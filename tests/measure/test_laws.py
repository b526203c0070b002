import math

import pytest

from mrskel import laws
from mrskel.measure import Point, Sweep, SweepPlan, combinations


def made_up(cores, contention=0.1, coherence=0.0):
    plan = SweepPlan.of(combinations(chunks=[8, 16], workers=[2, 4, 8, 16]))

    def point(options):
        n = options["workers"]
        seconds = 1 / n + contention * (1 - 1 / n) + coherence * (n - 1)
        return Point(options, (seconds * options["chunks"],), 0, work=6, span=2)

    return Sweep(plan, tuple(map(point, plan.schedule)), cores)


def test_the_laws_give_the_textbook_figures():
    assert laws.amdahl(0.05, [1, 8, 10**9]) == pytest.approx([1, 5.926, 20], rel=1e-3)
    assert laws.gustafson(0.05, 64) == pytest.approx(60.85)
    assert laws.karp_flatt([1.82, 3.08, 4.71], [2, 4, 8]) == pytest.approx([0.1] * 3, abs=2e-3)
    assert laws.work_span_bounds(100, 10, 20) == pytest.approx((100 / (90 / 20 + 10), 10))


def test_a_sweep_finds_the_costs_that_made_its_times():
    table = made_up(cores=16, coherence=0.001).laws()
    assert table["chunks"].tolist() == [8, 16]
    found = table[["parallelism", "contention", "coherence", "peak_workers"]].to_numpy()
    assert found.ravel() == pytest.approx([3, 0.1, 0.001, 30] * 2)
    assert made_up(cores=16).table["karp_flatt"].tolist() == pytest.approx([0.1] * 8)


def test_oversubscribed_points_are_fitted_only_on_request():
    sweep = made_up(cores=2, coherence=0.01)
    assert sweep.laws()["serial_fraction"][0] == pytest.approx(0.12)
    assert math.isnan(sweep.laws()["coherence"][0])
    assert sweep.laws(oversubscribed=True)["coherence"][0] == pytest.approx(0.01)
    assert sweep.table["oversubscribed"].tolist() == [False, True, True, True] * 2
    assert math.isnan(made_up(cores=1).laws()["serial_fraction"][0])


def test_fits_stay_within_what_the_laws_can_mean():
    assert [laws.fit_amdahl([2], [speedup]) for speedup in (2.5, 0.5)] == [0, 1]
    law = laws.fit_scalability([2, 4, 8], [3, 6, 12])
    assert (*law, law.peak) == (0, 0, math.inf)


@pytest.mark.parametrize(
    ("law", "arguments", "words"),
    [
        (laws.amdahl, (5, 2), "share from 0 to 1"),
        (laws.gustafson, (0.1, 0), "1 or more"),
        (laws.karp_flatt, (0, 2), "above 0"),
        (laws.work_span_bounds, (1, 2, 4), "at most the work"),
        (laws.fit_amdahl, ([1, 2], [1]), "but 1 speedups"),
        (laws.fit_scalability, ([1, 2, 2, 4], [1, 2, 2, 3]), "3 or more"),
    ],
)
def test_nonsense_is_refused(law, arguments, words):
    with pytest.raises(ValueError, match=words):
        law(*arguments)

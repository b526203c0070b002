"""Each claim's test, on made-up data that agree with it, contradict it, or cannot tell."""

import numpy as np
import pytest

from mrskel.thesis import EXPERIMENTS, Verdict
from mrskel.thesis.collecting import share_collecting
from mrskel.thesis.verdicts import Ratio
from tests.thesis.made_up import lap, made_up, squeezed, storing, timed

CONTRARY = {
    "the shared map scales best": ("5-schemes", 0, "concurrent", storing(12, 4)),
    "the cache is slower": ("5-schemes", 0, "cached", storing(9, 6)),
    "the skeleton wins": ("5-manual", 0, "skeleton", timed(4, 1)),
    "the share falls": (
        *("5.5", 0, "phoenix"),
        [lap(9, 9, paused=3), lap(6, 2, paused=5), lap(3, store=2)],
    ),
    "the share grows, to little harm": (
        *("5.5", 0, "phoenix"),
        [lap(3.6, 9, paused=3), lap(3, 2, paused=2), lap(3, store=2)],
    ),
    "one size suits both": ("6.1.1", 0, "phoenix", timed(2, 1, 9)),
    "a huge array is harmless": ("6.1.1", 1, "phoenix", timed(4, 2, 2.2)),
    "the pool never pays": ("6.2.1", 0, "key pool", squeezed(12, 5, 3)),
    "the pool never costs": ("6.2.1", 0, "key pool", squeezed(6, 3, 1)),
    "the pool pays in one heap": ("6.7", 0, "key pool", squeezed(9, 3, 3)),
    "a large young space is slower": ("6.8", 0, "old:young 1:1", squeezed(12, 5, 2)),
    "copying always wins": ("6.9", 0, "compacting", squeezed(12, 4, 2)),
    "compacting always wins": ("6.9", 0, "compacting", squeezed(6, 2, 2)),
    "the index prefers copying": ("6.9", 1, "compacting", squeezed(18, 8, 2)),
    "the index prefers compacting": ("6.9", 1, "compacting", squeezed(5, 2, 2)),
    "the bypass beats only the pool": ("6.11", 0, "key pool and bypass", timed(4, 3.2)),
}
FLAWS = [
    *((id, {"minor_collections": 0}) for id in ("5.5", "6.2.1", "6.7", "6.8")),
    *((id, {"pooled_keys": 5}) for id in ("6.2.1", "6.8", "6.9")),
    *((id, {"distinct_keys": 999}) for id in ("5-schemes", "6.7", "6.11")),
    ("5.5", {"minor_collections": 1}),
    ("6.9", {"major_collections": 0}),
    ("6.11", {"bypasses": 0}),
]


@pytest.mark.parametrize("id", EXPERIMENTS)
def test_a_claim_holds_on_agreeing_data(id):
    assert made_up(id).verdict == "holds"


@pytest.mark.parametrize("case", CONTRARY)
def test_a_claim_fails_on_contrary_data_and_names_the_statement(case):
    id, panel, label, laps = CONTRARY[case]
    done = made_up(id, {(panel, label): laps})
    assert done.verdict == "does not hold here"
    assert [finding.verdict for finding in done.findings].count(Verdict.FAILS) == 1


def test_every_claim_has_contrary_data():
    assert {id for id, *_ in CONTRARY.values()} == set(EXPERIMENTS)


@pytest.mark.parametrize("id", EXPERIMENTS)
def test_wild_timings_decide_nothing(id):
    assert made_up(id, noise=2).verdict == "within noise"


@pytest.mark.parametrize(("id", "counters"), FLAWS)
def test_an_experiment_that_missed_its_conditions_gives_no_verdict(id, counters):
    assert made_up(id, counters=counters).verdict == "not tested"


def test_threads_that_never_ran_at_once_do_not_clear_the_shared_map():
    changes = {(0, "phoenix"): storing(6, 6), (0, "concurrent"): storing(5, 4)}
    assert made_up("5-schemes", changes).verdict == "within noise"


def test_storing_inside_a_pause_is_not_counted_as_collecting():
    (panel,) = made_up("5.5", noise=0).panels
    shares = [share_collecting(panel, timing)[0] for timing in panel.timings]
    assert shares == pytest.approx([(8 - 2) / 9, (3 - 2) / 4, 0])


def test_a_cause_names_the_part_that_differs():
    stored = [lap(4, map=1, store=3), lap(3, map=1, store=2)]
    bypassed = [lap(2, map=2), lap(1.5, map=1.5)]
    done = made_up("6.11", {(0, "no key pool"): stored, (0, "key pool and bypass"): bypassed})
    assert "widest in “store”" in done.findings[-1].cause


def test_a_slow_moment_that_hits_both_sides_cancels():
    host = np.array([1, 3, 1, 2, 5, 1])
    assert Ratio.of(1.2 * host, host).above(1) == "holds"


def test_a_few_stalls_are_set_aside_but_not_many():
    assert Ratio.of(np.array([0.1] * 2 + [2] * 10), np.ones(12)).above(1) == "holds"
    assert Ratio.of(np.array([0.1] * 3 + [2] * 9), np.ones(12)).above(1) == "within noise"


def test_a_steady_sliver_or_too_few_rounds_decide_nothing():
    assert Ratio.of(np.full(12, 1.04), np.ones(12)).above(1) == "within noise"
    assert Ratio.of(np.full(4, 9.0), np.ones(4)).above(1) == "within noise"


@pytest.mark.parametrize("rounds", [5, 12])
@pytest.mark.parametrize("truth", [0.9, 1, 1.1])
def test_noisy_runs_that_also_drift_hardly_ever_give_opposite_verdicts(rounds, truth):
    random = np.random.default_rng(0)

    def verdict():
        ratios = truth * random.lognormal(0, 0.04) * random.lognormal(0, 0.1, rounds)
        return Ratio.of(ratios, np.ones(rounds)).above(1)

    opposed = sum({verdict(), verdict()} == {Verdict.HOLDS, Verdict.FAILS} for _ in range(1000))
    assert opposed <= 2

import sys
from dataclasses import replace

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import Features, Point, Sweep, SweepPlan, Workload, describe_machine
from mrskel.measure.features import sample_features
from mrskel.measure.tuning import training_sweeps
from mrskel.runtime.caches import Caches

WORDS = ms.apps.word_count()


def made_up(keys, cores=2, level2=2**20, stores=("hash", "partitioned"), **options):
    """A world in which the first store wins while its table fits the level 2 cache."""
    fits = keys * 24 < level2
    costs = {stores[0]: 1.0 if fits else 4.0, stores[1]: 2.0, "auto": 2.5}
    rows = [{"store": s, "workers": n, **options} for s in costs for n in (1, cores)]
    plan = SweepPlan.of(rows)
    points = [Point(o, (costs[o["store"]] / o["workers"],), 0) for o in plan.schedule]
    machine = replace(describe_machine(), cores=cores, caches=Caches(level2=level2))
    features = Features(10**7, keys, 0.0, 24, True, None, 64)
    return Sweep(plan, tuple(points), cores, None, machine, features)


def test_it_learns_the_cache_from_two_machines_and_applies_it_to_a_third(tmp_path):
    for cores, level2 in (2, 2**18), (16, 2**22):
        for power in range(6, 23):
            made_up(2**power, cores, level2).save(tmp_path / f"{cores}-{power}.json")
    tuner = ms.learn(tmp_path)
    question, above, _, below = repr(tuner).splitlines()
    assert question.startswith("if table size in level 2 caches > 1.")
    assert (above.split()[0], below.split()[0]) == ("partitioned", "hash")
    regret = tuner.regret([made_up(30_000, 4), made_up(90_000, 4)])
    assert regret[["choice", "learned", "rule"]].values.tolist() == [
        ["hash", 1.0, 2.5],
        ["partitioned", 1.0, 1.25],
    ]


def test_a_run_follows_the_tree_and_the_fixed_options():
    tuner = ms.learn([replace(made_up(keys), machine=describe_machine()) for keys in (9, 10**6)])
    few, many = (ms.generate.text(100_000, keys, skew=0) for keys in (9, 100_000))
    assert tuner.options(WORDS, few) == {"store": "hash"}
    assert tuner.options(WORDS, many, workers=1) == {"store": "partitioned", "workers": 1}
    assert tuner.options(WORDS, many, store="serial") == {"store": "serial"}
    assert tuner.run(WORDS, few) == WORDS.run(few)
    assert (tuner.run(WORDS, ""), tuner.run(sorted, [2, 1])) == ({}, [1, 2])


def test_a_setting_that_the_program_cannot_take_is_passed_over():
    tuner = ms.learn(made_up(9, stores=("dense", "hash")))
    assert repr(tuner).startswith("dense")
    assert tuner.options(WORDS, "to be")["store"] == "hash"


def test_what_cannot_be_learned_from_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="no sweep"):
        ms.learn(tmp_path)
    with pytest.raises(ValueError, match="index 1 has no features"):
        ms.learn([made_up(9), replace(made_up(9), features=None)])
    with pytest.raises(ValueError, match="leaves heap"):
        ms.learn(made_up(9, heap="2MB"))
    monkeypatch.setitem(sys.modules, "sklearn.tree", None)
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        ms.learn(made_up(9))


def test_training_sweeps_are_saved_and_can_be_learned(tmp_path):
    jobs = [Workload(2000, keys, kind="words") for keys in (3, 9)]
    sweeps = training_sweeps(jobs, tmp_path / "new", [{"store": "hash"}], repeats=1)
    assert [ms.load_sweep(path) for path in sorted((tmp_path / "new").iterdir())] == sweeps
    assert [each.features.distinct_keys for each in sweeps] == [3, 9]
    assert repr(ms.learn(tmp_path / "new")).count("hash")


@pytest.mark.parametrize("keys", [1, 300, 40_000])
def test_a_sample_estimates_even_keys(keys):
    features = sample_features(WORDS, ms.generate.documents(700, 500, keys, skew=0))
    assert features.pairs == pytest.approx(350_000, rel=0.05)
    assert features.distinct_keys == pytest.approx(keys, rel=0.3)
    assert features.skew < 0.2


def test_a_sample_sees_skew():
    assert sample_features(WORDS, ms.generate.text(200_000, 5000, skew=1)).skew > 0.8


def test_a_sample_is_spread_over_the_input_and_leaves_shared_parts_whole():
    @ms.jit
    def look_up(rows, names, emit):
        for row in rows:
            emit(names[row], 0.5)
            emit(names[row], 1.5)

    names = np.arange(2**20) // 2**18
    program = ms.MapReduce(look_up, keys=range(4))
    features = sample_features(program, (range(len(names)), ms.Shared(names)))
    assert features == Features(2**21, 4, 0.0, 16, False, 4, features.chunks)


def test_a_mapper_that_writes_to_its_input_is_not_sampled():
    @ms.jit
    def bump(rows, emit):
        rows += 1
        emit(0, rows.sum())

    rows = np.zeros(100, np.int64)
    assert sample_features(ms.MapReduce(bump, "sum"), rows) is None
    assert not rows.any()

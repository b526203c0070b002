import os
import random
import threading
import time

import pytest

import mrskel as ms
from mrskel.measure.tuning import Trial, Tuning, duel
from mrskel.measure.tuning.neighbours import Space


class Scripted(ms.Skeleton):
    """Calls `behave(options)`, so a test decides what each setting costs and answers."""

    def __init__(self, behave, uses_store=True):
        self._set(behave=behave, uses_store=uses_store)

    def plan(self, x, run):
        return (yield from ms.Seq(lambda _: self.behave(run)).plan(x, run))


def nap(run, seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end and not run.stopped:
        time.sleep(0.001)


def remarks(tuning):
    return {trial.name: trial.remark for trial in tuning.trials}


ONLY_THE_STORE = {"workers": 1, "buckets": 64, "key_pool": False}


def test_it_finds_a_faster_setting_but_none_that_fails_or_answers_otherwise():
    def behave(run):
        store = run.options.store
        if store == "serial":
            raise MemoryError("no room")
        nap(run, {"partitioned": 0.04, "concurrent": 0, "phoenix": 600}.get(store, 0.12))
        return store == "concurrent"

    tuning = ms.tune(Scripted(behave), None, budget=60, **ONLY_THE_STORE)
    assert tuning == {**ONLY_THE_STORE, "store": "partitioned"}
    said = remarks(tuning)
    assert said["partitioned"] == "chosen"
    assert said["phoenix"].startswith("cut short")
    assert said["serial"] == "failed: MemoryError: no room"
    assert said["concurrent"].startswith("gave another answer")
    assert "as fast as the default" in repr(tuning)
    assert list(tuning.table.setting) == list(said)


def test_a_setting_that_was_only_lucky_is_not_chosen():
    luck = [0.0] * 3

    def behave(run):
        is_hash = run.options.store == "hash"
        nap(run, (luck.pop() if luck else 0.04) if is_hash else 0.02)

    tuning = ms.tune(Scripted(behave), None, budget=60, **ONLY_THE_STORE)
    assert len(luck) < 3
    assert tuning == ONLY_THE_STORE


def test_noise_seldom_wins_a_duel_and_a_real_gain_does():
    noise = random.Random(0)

    def wins(speedup, rounds):
        def times(mean):
            return [mean * noise.lognormvariate(0, 0.1) for _ in range(rounds)]

        return sum(duel.wins(times(1), times(1 / speedup)) for _ in range(500)) / 500

    assert all(wins(1, rounds) < 0.05 for rounds in range(10))
    assert wins(1.4, 9) > 0.95


@pytest.mark.parametrize("stuck_store", ["auto", "hash"])
def test_the_budget_holds_even_if_a_muscle_cannot_be_stopped(stuck_store):
    release = threading.Event()
    program = Scripted(lambda run: run.options.store == stuck_store and release.wait(60))
    try:
        tuning = ms.tune(program, None, budget=0.5, **ONLY_THE_STORE)
    finally:
        release.set()
    assert tuning.seconds < 10
    assert tuning == ONLY_THE_STORE
    assert "A larger budget" in tuning.verdict


def varied(skeleton, **fixed):
    return {name for each in Space(skeleton, fixed, 100).neighbours({}) for name in each}


def test_what_is_varied():
    words, workers = ms.apps.word_count(), {"workers"} if os.cpu_count() > 1 else set()
    stores = {"store", "buckets", "key_pool"}
    assert varied(words) - workers == stores
    assert varied(words, workers=2, heap="8MB") == stores | {"young", "collector"}
    assert varied(words, workers=2, store="cached", key_pool=False) == {"buckets", "cache_slots"}
    assert varied(ms.Map(range, abs, sum)) - workers == {"backend"}
    assert "dense" not in [each.get("store") for each in Space(words, {}, 9).neighbours({})]


def test_the_options_of_a_real_search_run():
    words, text = ms.apps.word_count(), ms.generate.text(20_000, distinct=300)
    expected = words.run(text, store="hash")
    tuning = ms.tune(words, text, budget=60, store="hash", key_pool=False, heap="2MB")
    assert words.run(text, **tuning) == expected
    assert tuning["heap"] == "2MB"
    assert any("collector" in trial.setting for trial in tuning.trials)


def test_bad_arguments_and_the_programs_own_errors_are_raised():
    for budget in 0, -1, "5", float("nan"), None:
        with pytest.raises(ValueError, match="budget must be"):
            ms.tune(abs, 1, budget)
    with pytest.raises(TypeError, match="Did you mean 'workers'"):
        ms.tune(abs, 1, worker=1)
    with pytest.raises(TypeError, match="iterator"):
        ms.tune(sum, iter([1]))
    with pytest.raises(ZeroDivisionError):
        ms.tune(lambda x: 1 / x, 0)


def test_text_stays_text():
    page = Tuning({"store": "<b>"}, (Trial({}, [], "<i>"),), "<u>", 1, 0.5)._repr_html_()
    assert not any(tag in page for tag in ("<b>", "<i>", "<u>"))
    assert "0.50 s went to compiling" in page
